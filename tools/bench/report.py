"""Writes the figures as a Markdown table and as a chart."""

from collections.abc import Mapping, Sequence
from html import escape
from statistics import geometric_mean

from .measure import Figures

HEADINGS = (
    "Set",
    "Modules",
    "Instructions",
    "Without hints",
    "Bytes",
    "Larger",
    "Speed-up",
    "In one process",
)
COLOURS = ("#2a6fb0", "#d9822b")


def total(sets: Sequence[Figures]) -> Figures:
    """Sizes weigh each set alike, and times each second."""
    return Figures(
        name="All",
        modules=sum(own.modules for own in sets),
        instructions=geometric_mean(own.instructions for own in sets),
        unhinted_instructions=geometric_mean(own.unhinted_instructions for own in sets),
        bytes=geometric_mean(own.bytes for own in sets),
        larger=[(growth, f"{own.name}/{name}") for own in sets for growth, name in own.larger],
        peer_seconds=sum(own.peer_seconds for own in sets),
        seconds=sum(own.seconds for own in sets),
        batch_seconds=sum(own.batch_seconds for own in sets),
    )


def printable(name: str) -> str:
    return repr(name)[1:-1]


def markdown(headings: Sequence[str], body: Sequence[Sequence[str]]) -> str:
    rows = [headings, ["---", *["--:"] * (len(headings) - 1)], *([*map(printable, row)] for row in body)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)


def table(sets: Sequence[Figures]) -> str:
    def cells(own: Figures) -> list[str]:
        sizes = (own.instructions, own.unhinted_instructions, own.bytes)
        speedups = (own.peer_seconds / max(seconds, 1e-6) for seconds in (own.seconds, own.batch_seconds))
        return [
            own.name,
            str(own.modules),
            *(f"{ratio:.3f}" for ratio in sizes),
            str(len(own.larger)),
            *(f"{speedup:.1f}" for speedup in speedups),
        ]

    whole = total(sets)
    lines = [markdown(HEADINGS, [cells(own) for own in [*sets, whole]])]
    if losses := sorted(whole.larger, reverse=True)[:5]:
        listed = ", ".join(f"`{printable(name)}` ({growth:.2f})" for growth, name in losses)
        lines += ["", f"Most instructions beside spirv-opt: {listed}."]
    return "\n".join(lines)


def chart(levels: Mapping[str, Sequence[Figures]]) -> str:
    """Instructions at `-O` and bytes at `-Os`, as an SVG image."""
    series = [
        (f"{'bytes' if level == '-Os' else 'instructions'} at {level}", level, [*sets, total(sets)])
        for level, sets in levels.items()
    ]
    left, unit, top, pitch = 110, 420, 50, 30
    bottom = top + pitch * len(series[0][2])
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="620" height="{bottom + 10}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<path d="M{left + unit} {top - 8}V{bottom}" stroke="#555" stroke-dasharray="3"/>',
        f'<text x="{left + unit}" y="{top - 14}" text-anchor="middle">spirv-opt = 1</text>',
    ]
    for index, (title, level, sets) in enumerate(series):
        colour = COLOURS[index]
        parts.append(f'<rect x="{left + 160 * index}" y="12" width="10" height="10" fill="{colour}"/>')
        parts.append(f'<text x="{left + 160 * index + 15}" y="21">{title}</text>')
        for row, own in enumerate(sets):
            ratio, y = own.bytes if level == "-Os" else own.instructions, top + pitch * row + 12 * index
            parts.append(f'<rect x="{left}" y="{y}" width="{ratio * unit:.0f}" height="11" fill="{colour}"/>')
            parts.append(
                f'<text x="{left + ratio * unit + 4:.0f}" y="{y + 10}" font-size="11">{ratio:.2f}</text>'
            )
            if index == 0:
                parts.append(
                    f'<text x="{left - 8}" y="{y + 16}" text-anchor="end">{escape(printable(own.name))}</text>'
                )
    return "\n".join([*parts, "</svg>\n"])
