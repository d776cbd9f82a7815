"""Specializes modules with both tools: a prepared module in process, beside spirv-opt."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from .measure import optimize
from .module import integer_spec_constants, size
from .process import require

HEADINGS = ("Set", "Variants", "Instructions", "Ours, ms each", "spirv-opt, ms each", "Speed-up")


def settings(module: Path) -> list[str]:
    """The defaults, and the defaults with each boolean flipped. Other values might be nonsense."""
    constants = integer_spec_constants(module)

    def setting(flips: bool) -> str:
        shown = (
            str(value != flips).lower() if isinstance(value, bool) else value for value in constants.values()
        )
        return " ".join(f"{spec_id}:{value}" for spec_id, value in zip(constants, shown, strict=True))

    return sorted({setting(False), setting(True)}) if constants else []


def rows(timer: Path, folders: Sequence[Path]) -> list[list[str]]:
    """A row for each set that has specialization constants, and one for all."""
    sets: dict[str, list[tuple[int, int, float, float]]] = {}
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        for folder in folders:
            for module in sorted(folder.rglob("*.spv")):
                for setting in settings(module):
                    flags = [
                        "--skip-validation",
                        "--set-spec-const-default-value",
                        setting,
                        "--freeze-spec-const",
                        "-O",
                    ]
                    if peer := optimize(["spirv-opt", *flags], module, scratch):
                        seconds = float(require(timer, module, scratch / "variant.spv", setting))
                        figures = (
                            size(scratch / "variant.spv").instructions,
                            peer.size.instructions,
                            seconds,
                            peer.seconds,
                        )
                        sets.setdefault(folder.resolve().name, []).append(figures)

    def cells(name: str, variants: Sequence[tuple[int, int, float, float]]) -> list[str]:
        ours, peer, seconds, peer_seconds = map(sum, zip(*variants, strict=True))
        each = (f"{1000 * total / len(variants):.2f}" for total in (seconds, peer_seconds))
        return [name, str(len(variants)), f"{ours / peer:.3f}", *each, f"{peer_seconds / seconds:.1f}"]

    everything = [variant for variants in sets.values() for variant in variants]
    return [cells(name, variants) for name, variants in [*sets.items(), ("All", everything)] if variants]
