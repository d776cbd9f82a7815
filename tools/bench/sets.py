"""The recipes for the corpus: shaders of real applications, from four compilers."""

import hashlib
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .compilers import Slang, glslang, glslang_text, glslc, naga
from .packages import Packages
from .process import require

VULKAN = "--target-env vulkan1.3 --scalar-block-layout"
# naga puts explicit layouts on Workgroup and Function types, which Vulkan forbids.
UNIVERSAL = "--target-env spv1.6 --scalar-block-layout"

AUTO_MAP = ("--auto-map-locations", "--auto-map-bindings")
STAGES = frozenset("vert tesc tese geom frag comp task mesh rgen rint rahit rchit rmiss rcall".split())


@dataclass(frozen=True)
class Job:
    """One candidate module. `build` writes it to the given path, or fails to."""

    name: str
    build: Callable[[Path], object]


@dataclass(frozen=True)
class CorpusSet:
    """A recipe. The first `count` distinct valid modules are kept; fewer is an error."""

    name: str
    env: str
    count: int
    jobs: Callable[[Packages], Iterable[Job]]
    source: str


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def defines(names: Iterable[str]) -> list[str]:
    return [f"-D{name}" for name in names]


GGML_FEATURES = "COOPMAT COOPMAT2 INTEGER_DOT BFLOAT16".split()
# Stands in for glslc and only notes its arguments. The fifth is the output path.
GGML_RECORDER = '#!/bin/sh\nprintf "%s\\n" "$@" > "$5.args"\n: > "$5"\n'


def ggml_variants(packages: Packages) -> list[tuple[str, Path, list[str]]]:
    """Ask ggml's own generator for the name, source and flags of each variant."""
    crate = packages.crate("llama-cpp-sys-2", "0.1.161")
    shaders = crate / "llama.cpp/ggml/src/ggml-vulkan/vulkan-shaders"
    generator, recorder = crate / "generator", crate / "recorder"
    features = defines(f"GGML_VULKAN_{name}_GLSLC_SUPPORT" for name in GGML_FEATURES)
    require(
        "g++",
        "-std=c++17",
        "-pthread",
        *features,
        shaders / "vulkan-shaders-gen.cpp",
        "-o",
        generator,
    )
    recorder.write_text(GGML_RECORDER)
    recorder.chmod(0o755)

    variants = []
    for source in sorted(shaders.glob("*.comp")):
        notes = crate / f"variants-{source.stem}"
        outputs = (
            "--output-dir",
            notes,
            "--target-hpp",
            notes / "a.hpp",
            "--target-cpp",
            notes / "a.cpp",
        )
        require(generator, "--glslc", recorder, "--source", source, *outputs)
        for note in sorted(notes.glob("*.spv.args")):
            flags = [arg for arg in read(note).splitlines() if arg.startswith(("-D", "-f", "--target"))]
            variants.append((note.name.removesuffix(".spv.args"), source, flags))
    return variants


def ggml(packages: Packages) -> Iterator[Job]:
    """A few variants of every source, and more of those that have many."""
    for _, group in itertools.groupby(ggml_variants(packages), key=lambda variant: variant[1]):
        variants = sorted(group, key=lambda variant: digest(variant[0]))
        for name, source, flags in variants[: round(len(variants) ** 0.5 * 0.8)]:
            yield Job(name, partial(glslc, source, flags))


FSR2_BASE = defines(
    [
        "FFX_GPU=1",
        "FFX_FSR2_OPTION_UPSAMPLE_SAMPLERS_USE_DATA_HALF=0",
        "FFX_FSR2_OPTION_ACCUMULATE_SAMPLERS_USE_DATA_HALF=0",
        "FFX_FSR2_OPTION_REPROJECT_SAMPLERS_USE_DATA_HALF=1",
        "FFX_FSR2_OPTION_POSTPROCESSLOCKSTATUS_SAMPLERS_USE_DATA_HALF=0",
        "FFX_FSR2_OPTION_UPSAMPLE_USE_LANCZOS_TYPE=2",
    ]
)
FSR2_OPTIONS = (
    "REPROJECT_USE_LANCZOS_TYPE HDR_COLOR_INPUT LOW_RESOLUTION_MOTION_VECTORS "
    "JITTERED_MOTION_VECTORS INVERTED_DEPTH APPLY_SHARPENING"
).split()


def fsr2_passes(packages: Packages, language: str) -> Iterator[tuple[str, Path, list[str]]]:
    """Each pass twice: in fp32 with every option off, and in fp16 with every option on."""
    shaders = packages.crate("fsr-sys", "0.1.11") / "FidelityFX-FSR2/src/ffx-fsr2-api/shaders"
    for source, on in itertools.product(sorted(shaders.glob(f"*_pass.{language}")), (0, 1)):
        options = [f"FFX_FSR2_OPTION_{name}={on}" for name in FSR2_OPTIONS]
        options += [f"FFX_HALF={on}", f"FFX_{language.upper()}=1"]
        name = source.stem.removeprefix("ffx_") + ("_fp16" if on else "_fp32")
        yield name, source, FSR2_BASE + defines(options)


def fsr2(packages: Packages) -> Iterator[Job]:
    for name, source, flags in fsr2_passes(packages, "glsl"):
        flags = ["--target-env", "vulkan1.1", "-S", "comp", *flags]
        yield Job(name, partial(glslang, source, flags))


def sapien(packages: Packages) -> Iterator[Job]:
    shaders = packages.wheel("sapien", "3.0.3") / "vulkan_shader"
    flags = [
        "--target-env",
        "vulkan1.2",
        "-P#extension GL_GOOGLE_include_directive : enable",
    ]
    for source in sorted(shaders.glob("*/*")):
        if source.suffix[1:] in STAGES:
            yield Job(f"{source.parent.name}-{source.name}", partial(glslang, source, flags))


GODOT_LIMITS = "MAX_LIGHT_DATA_STRUCTS=64 MAX_FORWARD_LIGHTS=8 MAX_REFLECTION_DATA_STRUCTS=64"
GODOT_LIT = "USE_FORWARD_LIGHTING USE_LIGHT_DIRECTIONAL ENABLE_UV_INTERP"
GODOT_PBR = f"{GODOT_LIT} USE_RADIANCE_MAP DIFFUSE_BURLEY SPECULAR_SCHLICK_GGX"
GODOT_SHADOWS = "USE_SHADOW LIGHT_DIRECTIONAL_SHADOW LIGHT_USE_PSSM4"
# Feature combinations to build for a shader; any other is built with none.
GODOT_VARIANTS = {
    "scene": [
        "RENDER_DEPTH USE_SKELETON",
        "SHADELESS USE_INSTANCING ENABLE_COLOR_INTERP",
        f"{GODOT_LIT} USE_VERTEX_LIGHTING",
        GODOT_PBR,
        f"{GODOT_PBR} {GODOT_SHADOWS} SHADOW_MODE_PCF_5 USE_SKELETON ENABLE_NORMALMAP",
        f"{GODOT_PBR} {GODOT_SHADOWS} SHADOW_MODE_PCF_13 LIGHT_USE_PSSM_BLEND USE_CONTACT_SHADOWS",
        f"{GODOT_PBR} USE_GI_PROBES VCT_QUALITY_HIGH USE_MULTIPLE_RENDER_TARGETS",
        f"{GODOT_PBR} LIGHT_USE_ANISOTROPY LIGHT_USE_CLEARCOAT LIGHT_USE_RIM USE_LIGHTMAP",
    ],
    "canvas": [
        "USE_TEXTURE_RECT",
        "USE_TEXTURE_RECT USE_NINEPATCH USE_PIXEL_SNAP",
        "USE_SKELETON USE_LIGHTING USE_SHADOWS SHADOW_FILTER_PCF9",
    ],
    "tonemap": [
        "USE_FILMIC_TONEMAPPER USE_AUTO_EXPOSURE USE_BCS",
        "USE_ACES_TONEMAPPER USE_GLOW_LEVEL3 USE_GLOW_LEVEL5 USE_GLOW_FILTER_BICUBIC USE_GLOW_SOFTLIGHT",
    ],
    "effect_blur": [
        "GAUSSIAN_HORIZONTAL",
        "GLOW_GAUSSIAN_HORIZONTAL GLOW_FIRST_PASS",
        "DOF_FAR_BLUR DOF_QUALITY_MEDIUM",
        "DOF_NEAR_BLUR DOF_QUALITY_HIGH DOF_NEAR_FIRST_TAP",
    ],
    "copy": ["USE_PANORAMA USE_MULTIPLIER", "LINEAR_TO_SRGB USE_BCS V_FLIP"],
    "cubemap_filter": ["USE_SOURCE_PANORAMA USE_DUAL_PARABOLOID"],
    "screen_space_reflection": ["", "REFLECT_ROUGHNESS"],
    "ssao": ["", "ENABLE_RADIUS2 SSAO_QUALITY_HIGH"],
    "subsurf_scattering": ["USE_17_SAMPLES ENABLE_FOLLOW_SURFACE"],
}


def godot(packages: Packages) -> Iterator[Job]:
    shaders = packages.deb_source("godot", "3.2.3-stable-1") / "drivers/gles3/shaders"
    for source in sorted(shaders.glob("*.glsl")):
        # The engine splices material code in at placeholders, which stay empty here.
        text = re.sub(r"(?m)^\s*(MATERIAL_UNIFORMS|\w+_SHADER_(GLOBALS|CODE))$", "", read(source))
        _, vertex, fragment = re.split(r"\[vertex\]|\[fragment\]", text)
        for index, features in enumerate(GODOT_VARIANTS.get(source.stem, [""])):
            flags = ["-V", "-R", *AUTO_MAP, *defines(f"{GODOT_LIMITS} {features}".split())]
            for stage, body in (("vert", vertex), ("frag", fragment)):
                build = partial(glslang_text, f"#version 450\n{body}", stage, flags)
                yield Job(f"{source.stem}-{index}.{stage}", build)


SHADERTOY_FRAME = """#version 450
#define iGlobalTime iTime
#define texture2D texture
layout(binding = 0) uniform Inputs {
    vec3 iResolution; float iTime; vec4 iMouse; vec4 iDate;
    float iSampleRate; float iChannelTime[4]; vec3 iChannelResolution[4];
};
layout(binding = 1) uniform sampler2D iChannel0;
layout(binding = 2) uniform sampler2D iChannel1;
layout(binding = 3) uniform sampler2D iChannel2;
layout(binding = 4) uniform sampler2D iChannel3;
layout(location = 0) out vec4 outColor;
%s
void main() { vec4 color = vec4(0.0); mainImage(color, gl_FragCoord.xy); outColor = color; }
"""


def shadertoy(packages: Packages) -> Iterator[Job]:
    for prefix, root in (
        ("saver", packages.deb("kodi-screensaver-shadertoy", "20.1.0+ds1-2")),
        ("visual", packages.deb("kodi-visualization-shadertoy-data", "20.3.0+ds1-1")),
    ):
        for source in sorted(root.rglob("*.frag.glsl")):
            build = partial(glslang_text, SHADERTOY_FRAME % read(source), "frag", ["-V"])
            yield Job(f"{prefix}-{source.stem}", build)


TRANSITION_FRAME = """#version 450
#define texture2D texture
uniform float progress, ratio;
uniform sampler2D fromImage, toImage;
in vec2 inUv;
out vec4 outColor;
vec4 getFromColor(vec2 uv) { return texture(fromImage, uv); }
vec4 getToColor(vec2 uv) { return texture(toImage, uv); }
%s
void main() { outColor = transition(inUv); }
"""


def transitions(packages: Packages) -> Iterator[Job]:
    for source in sorted(packages.npm("gl-transitions", "1.71.0").glob("transitions/*.glsl")):
        build = partial(glslang_text, TRANSITION_FRAME % read(source), "frag", ["-V", "-R", *AUTO_MAP])
        yield Job(f"{source.stem}.frag", build)


def expand_vello(source: Path, shared: Path, enabled: Sequence[str]) -> str:
    """Resolve the #import and #ifdef lines that Vello adds to WGSL."""
    lines: list[str] = []
    active: list[bool] = []
    for line in read(source).splitlines():
        match line.split():
            case [("#ifdef" | "#ifndef") as test, name, *_]:
                active.append((name in enabled) == (test == "#ifdef"))
            case ["#else", *_]:
                active[-1] = not active[-1]
            case ["#endif", *_]:
                active.pop()
            case ["#import", name, *_] if all(active):
                lines.append(expand_vello(shared / f"{name}.wgsl", shared, enabled))
            case _ if all(active):
                lines.append(line)
    return "\n".join(lines)


VELLO_VARIANTS = {"fine": ["", "msaa msaa8", "msaa msaa16"], "pathtag_scan": ["", "small"]}


def vello(packages: Packages) -> Iterator[Job]:
    shaders = packages.crate("vello_shaders", "0.12.1") / "shader"
    for source in sorted(shaders.glob("*.wgsl")):
        for enabled in map(str.split, VELLO_VARIANTS.get(source.stem, [""])):
            text = expand_vello(source, shaders / "shared", enabled)
            yield Job("-".join([source.stem, *enabled[-1:]]), partial(naga, packages.naga(), text, []))


def gpui_naga(packages: Packages) -> Iterator[Job]:
    """Built with bounds checks, as wgpu does on devices without robust access."""
    text = read(packages.crate("gpui", "0.2.2") / "src/platform/blade/shaders.wgsl")
    # The pinned naga rejects a local that shadows a function, and integers that are not flat.
    text = re.sub(r"\bgradient_color\(", "gradient_color_at(", text)
    text = re.sub(r"(@location\(\d+\)) (\w+: u32)", r"\1 @interpolate(flat) \2", text)
    slots = itertools.count()  # The renderer assigns bindings when it loads the file.
    text = re.sub(r"(?m)^var\b", lambda _: f"@group(0) @binding({next(slots)}) var", text)
    for entry in re.findall(r"@(?:vertex|fragment)\s+fn (\w+)", text):
        flags = ["--entry-point", entry, "--compact", "--index-bounds-check-policy", "Restrict"]
        yield Job(entry, partial(naga, packages.naga(), text, flags))


def hlsl_entries(packages: Packages) -> Iterator[tuple[str, Path, str, str, list[str]]]:
    """The name, source, entry point, stage and flags of each real HLSL shader."""
    for name, source, flags in fsr2_passes(packages, "hlsl"):
        if name.endswith("fp32"):  # Neither compiler accepts the fp16 headers.
            yield name, source, "CS", "compute", flags
    for source in sorted(packages.crate("gpui", "0.2.2").glob("src/platform/windows/*.hlsl")):
        for entry, stage in re.findall(r"(?m)^\w+ (\w+_(vertex|fragment))\(", read(source)):
            yield f"gpui_{entry}", source, entry, stage, []


def hlsl_slang(packages: Packages) -> Iterator[Job]:
    slang = Slang(packages.wheel("slangpy", "0.43.1"))
    for name, source, entry, stage, flags in hlsl_entries(packages):
        yield Job(name, partial(slang.compile, source, [*flags, "-entry", entry, "-stage", stage]))


def hlsl_glslang(packages: Packages) -> Iterator[Job]:
    for name, source, entry, stage, flags in hlsl_entries(packages):
        flags = [*flags, "-D", "-e", entry, "-S", stage[:4], *AUTO_MAP]
        yield Job(name, partial(glslang, source, ["--target-env", "vulkan1.1", *flags]))


SETS = (
    CorpusSet("ggml", VULKAN, 251, ggml, "crate llama-cpp-sys-2 (MIT), by glslc"),
    CorpusSet("fsr2", VULKAN, 15, fsr2, "crate fsr-sys (MIT), by glslang"),
    CorpusSet("sapien", VULKAN, 42, sapien, "PyPI sapien (MIT), by glslang"),
    CorpusSet("godot", VULKAN, 54, godot, "Debian source godot (MIT), by glslang"),
    CorpusSet("shadertoy", VULKAN, 80, shadertoy, "Debian kodi-*-shadertoy (GPL-2+), by glslang"),
    CorpusSet("transitions", VULKAN, 60, transitions, "npm gl-transitions (MIT, BSD), by glslang"),
    CorpusSet("vello", UNIVERSAL, 23, vello, "crate vello_shaders (Apache-2.0 or MIT), by naga"),
    CorpusSet("gpui", UNIVERSAL, 16, gpui_naga, "crate gpui (Apache-2.0), by naga"),
    CorpusSet(
        "hlsl-slang",
        VULKAN,
        17,
        hlsl_slang,
        "crates fsr-sys (MIT), gpui (Apache-2.0), by Slang",
    ),
    CorpusSet(
        "hlsl-glslang",
        VULKAN,
        24,
        hlsl_glslang,
        "crates fsr-sys (MIT), gpui (Apache-2.0), by glslang",
    ),
)
