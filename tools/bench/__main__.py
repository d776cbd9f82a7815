"""Prints size and time beside spirv-opt, for the project's corpus or for your own modules."""

import argparse
import sys
from pathlib import Path

from . import corpus, report, variants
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
    parser.add_argument("--variants", action="store_true", help="measure specialization instead")
    args = parser.parse_args()
    try:
        folders = args.folders or corpus.build(PROJECT / "target/corpus")
        if args.variants:
            require(*BUILD, "--example", "timer", cwd=PROJECT)
            print(report.markdown(variants.HEADINGS, variants.rows(TIMER, folders)))
            return
        if not args.program:
            require(*BUILD, cwd=PROJECT)
    except BuildError as error:
        sys.exit(f"error: {error}")
    program = (args.program or PROJECT / "target/release/spv-nir-opt").resolve()
    levels = {}
    for level in [f"-{args.level}"] if args.level else ["-O", "-Os"]:
        levels[level] = [measure(program, level, folder) for folder in folders]
        print(f"### {level}\n\n{report.table(levels[level])}\n", flush=True)
    if args.chart:
        args.chart.write_text(report.chart(levels), encoding="utf-8")


main()
