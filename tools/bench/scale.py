"""Measures how time and memory grow when a shader is ten times as large."""

import sys
import tempfile
from pathlib import Path

from . import report
from .process import require, resources
from .shapes import SHAPES

HEADINGS = ("Shape", "Input, KiB", "Time, ms", "Growth")
SIZES = (500, 5000)
RUNS = 5


def cost(program: Path, text: str, scratch: Path) -> tuple[float, float, float]:
    """The KiB of the module, and the least seconds and the most MiB that optimizing it takes."""
    source, module = scratch / "shader.comp", scratch / "shader.spv"
    source.write_text(text, encoding="utf-8")
    require("glslang", "-V", source, "-o", module)
    runs = [resources(program, "-O", module, "-o", scratch / "out.spv") for _ in range(RUNS)]
    used = [run for run in runs if run]
    if len(used) < RUNS:
        sys.exit("error: a generated shader is refused")
    seconds = min(run.ru_utime + run.ru_stime for run in used)
    return module.stat().st_size / 1024, seconds, max(run.ru_maxrss for run in used) / 1024


def summary(program: Path) -> str:
    rows, peak = [], 0.0
    for shape in SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            (_, small, _), (kib, large, mib) = (cost(program, shape(size), Path(scratch)) for size in SIZES)
        name = shape.__name__.replace("_", " ")
        rows.append([name, f"{kib:.0f}", f"{1000 * large:.0f}", f"{large / small:.1f}"])
        peak = max(peak, mib)
    # Linux counts our own memory towards a child's peak, which hides that of the smaller shapes.
    return f"{report.markdown(HEADINGS, rows)}\n\nPeak memory of any shape: {peak:.0f} MiB."
