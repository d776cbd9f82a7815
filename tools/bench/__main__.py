"""Prints size and time beside spirv-opt, for the project's corpus or for your own modules."""

import argparse
import sys
from pathlib import Path

from . import corpus, latency, report, scale, variants
from .measure import measure
from .process import BuildError, require

PROJECT = Path(__file__).resolve().parents[2]
BUILD = ("cargo", "build", "--release", "--locked", "--target-dir", "target")
TIMER = PROJECT / "target/release/examples/timer"


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/benchmark", description=__doc__)
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        metavar="FOLDER",
        help="each is one set of .spv files; by default, the corpus",
    )
    parser.add_argument("--level", choices=["O", "Os"], help="measure only this level")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the sizes as SVG")
    parser.add_argument("--program", type=Path, help="by default, a fresh release build")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--variants", action="store_true", help="measure specialization instead")
    instead.add_argument("--latency", action="store_true", help="time single modules in process instead")
    instead.add_argument("--scale", action="store_true", help="measure growth with size instead")
    try:
        run(parser.parse_args())
    except BuildError as error:
        sys.exit(f"error: {error}")


def release(program: Path | None) -> Path:
    if not program:
        require(*BUILD, cwd=PROJECT)
    return (program or PROJECT / "target/release/spv-nir-opt").resolve()


def run(args: argparse.Namespace) -> None:
    if args.scale:
        print(scale.summary(release(args.program)))
        return
    folders = args.folders or corpus.build(PROJECT / "target/corpus")
    if args.variants or args.latency:
        require(*BUILD, "--example", "timer", cwd=PROJECT)
        table = variants if args.variants else latency
        print(report.markdown(table.HEADINGS, table.rows(TIMER, folders)))
        return
    program = release(args.program)
    levels = {}
    for level in [f"-{args.level}"] if args.level else ["-O", "-Os"]:
        levels[level] = [measure(program, level, folder) for folder in folders]
        print(f"### {level}\n\n{report.table(levels[level])}\n", flush=True)
    if args.chart:
        args.chart.write_text(report.chart(levels), encoding="utf-8")


main()
