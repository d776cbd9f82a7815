"""Runs both optimizers on a set of modules, one after the other, in the same run."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .module import Size, size, without_unroll_hints
from .process import Arg, cpu_seconds


@dataclass(frozen=True)
class Result:
    size: Size
    seconds: float


@dataclass(frozen=True)
class Pair:
    path: Path
    ours: Result
    peer: Result


@dataclass(frozen=True)
class Figures:
    """For one set at one level. Ratios are our total over that of spirv-opt."""

    name: str
    modules: int
    instructions: float
    unhinted_instructions: float
    bytes: float
    larger: list[tuple[float, str]]
    peer_seconds: float
    seconds: float
    batch_seconds: float


def optimize(command: Sequence[Arg], module: Path, scratch: Path) -> Result | None:
    output = scratch / "out.spv"
    seconds = cpu_seconds(*command, module, "-o", output)
    if seconds is None:
        print(f"left out, since {Path(command[0]).name} fails: {str(module)!r}", file=sys.stderr)
        return None
    return Result(size(output), seconds)


def compare(program: Path, level: str, module: Path, scratch: Path) -> Pair | None:
    ours = optimize([program, level], module, scratch)
    # Without validation, spirv-opt does the same work as we do.
    peer = ours and optimize(["spirv-opt", level, "--skip-validation"], module, scratch)
    return Pair(module, ours, peer) if ours and peer else None


def compare_unhinted(program: Path, level: str, pair: Pair, scratch: Path) -> Pair:
    unhinted = without_unroll_hints(pair.path)
    if unhinted is None:
        return pair
    (scratch / "unhinted.spv").write_bytes(unhinted)
    return compare(program, level, scratch / "unhinted.spv", scratch) or pair


def ratio(pairs: Sequence[Pair], figure: Callable[[Size], int]) -> float:
    return sum(figure(pair.ours.size) for pair in pairs) / max(
        sum(figure(pair.peer.size) for pair in pairs), 1
    )


def time_batch(program: Path, level: str, modules: Sequence[Path], scratch: Path) -> float:
    """One process for all. The modules get numbers for names, since theirs may clash."""
    links = [scratch / f"{index}.spv" for index in range(len(modules))]
    for link, module in zip(links, modules, strict=True):
        link.symlink_to(module.resolve())
    seconds = cpu_seconds(program, level, *links, "--out-dir", scratch / "batch")
    if seconds is None:
        sys.exit("error: modules that are optimized one by one fail together")
    return seconds


def measure(program: Path, level: str, folder: Path) -> Figures:
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        modules = sorted(folder.rglob("*.spv"))
        pairs = [pair for module in modules if (pair := compare(program, level, module, scratch))]
        if not pairs:
            sys.exit(f"error: {str(folder)!r} holds no .spv file that both optimizers take")
        unhinted = [compare_unhinted(program, level, pair, scratch) for pair in pairs]
        growths = ((ratio([pair], lambda size: size.instructions), pair.path.name) for pair in pairs)
        return Figures(
            name=folder.resolve().name,
            modules=len(pairs),
            instructions=ratio(pairs, lambda size: size.instructions),
            unhinted_instructions=ratio(unhinted, lambda size: size.instructions),
            bytes=ratio(pairs, lambda size: size.bytes),
            larger=[(growth, name) for growth, name in growths if growth > 1],
            peer_seconds=sum(pair.peer.seconds for pair in pairs),
            seconds=sum(pair.ours.seconds for pair in pairs),
            batch_seconds=time_batch(program, level, [pair.path for pair in pairs], scratch),
        )
