"""Measures the time that the library takes for one module, at `-O`."""

from collections.abc import Sequence
from pathlib import Path

from .module import size
from .process import require

HEADINGS = ("Module", "Instructions", "Time, ms")
RANKS = {"Median": 0.5, "90th percentile": 0.9, "Slowest": 1.0}


def rows(timer: Path, folders: Sequence[Path]) -> list[list[str]]:
    modules = [module for folder in folders for module in folder.rglob("*.spv")]
    times = sorted((float(require(timer, module)), module) for module in modules)
    picked = ((name, *times[round(rank * (len(times) - 1))]) for name, rank in RANKS.items() if times)
    return [
        [name, str(size(module).instructions), f"{1000 * seconds:.2f}"] for name, seconds, module in picked
    ]
