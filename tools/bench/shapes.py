"""Shaders of any size, each of which grows in one way."""

from collections.abc import Callable

PRELUDE = """#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { float f[]; } data;
layout(std430, binding = 1) buffer Out { vec4 v[]; } result;
"""


def main_of(body: str, before: str = "") -> str:
    return f"{PRELUDE}{before}void main() {{ float x = data.f[0];\n{body}result.v[0].x = x; }}\n"


def if_chain(n: int) -> str:
    return main_of(
        "".join(f"if (x > data.f[{i}]) {{ x = x * 0.5 + {i}.0; data.f[{i + 1}] = x; }}\n" for i in range(n))
    )


def many_locals(n: int) -> str:
    declare = "".join(f"float a{i} = data.f[{i}];\n" for i in range(n))
    update = "".join(f"if (x > {i}.0) a{i} = sin(x); x += a{(i * 7) % n};\n" for i in range(n))
    return main_of(declare + update)


def many_calls(n: int) -> str:
    functions = "".join(
        f"float f{i}(float x) {{ if (x < {i}.0) return x; data.f[{i}] = x; return x * 0.5; }}\n"
        for i in range(n)
    )
    return main_of("".join(f"x = f{i}(x);\n" for i in range(n)), functions)


def many_stores(n: int) -> str:
    return main_of(
        "".join(f"result.v[{i // 4 + 1}][{i % 4}] = x; x = x * x + {i}.0;\n" for i in range(4 * n))
    )


def many_loops(n: int) -> str:
    loop = "for (int i = 0; i < int(data.f[{0}]); i++) {{ if (x > 9.0) break; x += data.f[i]; }}\n"
    return main_of("".join(loop.format(i) for i in range(n)))


def wide_switch(n: int) -> str:
    cases = "".join(f"case {i}: x = x * {i}.5 + data.f[{i}]; break;\n" for i in range(n))
    return main_of(f"switch (int(data.f[1])) {{\n{cases}}}\n")


def deep_nesting(n: int) -> str:
    depth = n // 5
    return main_of(
        "".join(f"if (x > data.f[{i}]) {{ x = x * 0.5 + {i}.0; data.f[{i}] = x;\n" for i in range(depth))
        + "}" * depth
    )


def doubling_calls(n: int) -> str:
    """Inlining everything would double the code at each level."""
    depth = n // 25
    functions = "".join(
        f"float f{i + 1}(float x) {{ return f{i}(f{i}(x) + {i}.5); }}\n" for i in range(depth)
    )
    return main_of(f"x = f{depth}(x);\n", "float f0(float x) { return sin(x); }\n" + functions)


def const_selectors(n: int) -> str:
    """As in an uber-shader: each call picks one case of a large switch."""
    count = n // 5
    cases = "".join(f"case {i}: return sin(x) * {i}.5;\n" for i in range(count))
    function = f"float f(int mode, float x) {{ switch (mode) {{\n{cases}}} return 0.0; }}\n"
    return main_of("".join(f"x = f({i}, x);\n" for i in range(count)), function)


def call_chain(n: int) -> str:
    functions = "".join(
        f"float f{i + 1}(float x) {{ data.f[{i}] = x; return f{i}(x * {i}.5) + 1.0; }}\n" for i in range(n)
    )
    return main_of(f"x = f{n}(x);\n", "float f0(float x) { return sin(x); }\n" + functions)


def many_breaks(n: int) -> str:
    exits = "".join(f"x = x * x; result.v[1].x = x; if (x < {i}.0) break;\n" for i in range(2 * n))
    return main_of(f"for (int i = 0; i < int(data.f[1]); i++) {{\n{exits}}}\n")


SHAPES: list[Callable[[int], str]] = [
    if_chain,
    many_locals,
    many_calls,
    many_stores,
    many_loops,
    wide_switch,
    deep_nesting,
    doubling_calls,
    const_selectors,
    call_chain,
    many_breaks,
]
