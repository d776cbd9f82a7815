"""Specializes modules with both tools: a prepared module in process, beside spirv-opt."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from .measure import optimize
from .module import integer_spec_constants, size
from .process import BuildError, require

HEADINGS = ("Set", "Variants", "Instructions", "Ours, ms each", "spirv-opt, ms each", "Speed-up", "Median")

# Our instructions and spirv-opt's, then our seconds and spirv-opt's.
Variant = tuple[int, int, float, float]


def settings(module: Path) -> list[str]:
    """The defaults, and the defaults with each boolean flipped. Other values might be nonsense."""
    constants = integer_spec_constants(module)

    def setting(flips: bool) -> str:
        shown = (
            str(value != flips).lower() if isinstance(value, bool) else value for value in constants.values()
        )
        return " ".join(f"{spec_id}:{value}" for spec_id, value in zip(constants, shown, strict=True))

    return sorted({setting(False), setting(True)}) if constants else []


def compare(timer: Path, module: Path, setting: str, scratch: Path) -> Variant | None:
    flags = ["--skip-validation", "--set-spec-const-default-value", setting, "--freeze-spec-const", "-O"]
    try:
        seconds = float(require(timer, module, scratch / "variant.spv", setting))
    except BuildError as error:
        print(f"left out, since {error}", file=sys.stderr)
        return None
    peer = optimize(["spirv-opt", *flags], module, scratch)
    if peer is None:
        return None
    return size(scratch / "variant.spv").instructions, peer.size.instructions, seconds, peer.seconds


def rows(timer: Path, folders: Sequence[Path]) -> list[list[str]]:
    """A row for each set that has specialization constants, and one for all."""
    sets: dict[str, list[Variant]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for folder in folders:
            for module in sorted(folder.rglob("*.spv")):
                variants = (compare(timer, module, setting, Path(scratch)) for setting in settings(module))
                sets.setdefault(folder.resolve().name, []).extend(filter(None, variants))

    def cells(name: str, variants: Sequence[Variant]) -> list[str]:
        ours, peer, seconds, peer_seconds = map(sum, zip(*variants, strict=True))
        each = (f"{1000 * total / len(variants):.2f}" for total in (seconds, peer_seconds))
        speedups = peer_seconds / seconds, median(theirs / own for _, _, own, theirs in variants)
        return [name, str(len(variants)), f"{ours / peer:.3f}", *each, *(f"{x:.1f}" for x in speedups)]

    everything = [variant for variants in sets.values() for variant in variants]
    return [cells(name, variants) for name, variants in [*sets.items(), ("All", everything)] if variants]
