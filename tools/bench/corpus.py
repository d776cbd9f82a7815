"""Builds the corpus. Its modules keep the licences of their sources, so none is committed."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from .packages import Packages
from .process import BuildError, attempt
from .sets import SETS, CorpusSet, Job, digest


def make_module(env: str, job: Job) -> bytes | None:
    """The job's module, if it compiles and is valid."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "module.spv")
        job.build(out)
        if out.exists() and attempt("spirv-val", *env.split(), out):
            return out.read_bytes()
    return None


def select_modules(recipe: CorpusSet, jobs: Iterable[Job]) -> dict[bytes, str]:
    """Distinct modules with their names.

    Candidates are tried in the order of their names' digests: an unbiased
    sample that is the same on every run, whatever the number of workers.
    """
    ordered = sorted(jobs, key=lambda job: digest(job.name))
    modules: dict[bytes, str] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        built = pool.map(partial(make_module, recipe.env), ordered)
        for job, module in zip(ordered, built, strict=True):
            if module is not None:
                modules.setdefault(module, re.sub(r"[^\w.-]", "_", job.name))
            if len(modules) == recipe.count:
                pool.shutdown(cancel_futures=True)
                return modules
    raise BuildError(
        f"{recipe.name} has {len(modules)} of {recipe.count} modules: are the tools the pinned ones?"
    )


def build(root: Path) -> list[Path]:
    """Builds the sets that are missing, and returns the folder of each."""
    with tempfile.TemporaryDirectory() as scratch:
        packages = Packages(Path(scratch))
        for recipe in SETS:
            folder = root / recipe.name
            # The note goes last, so that an interrupted set is built again.
            if not (folder / "source").exists():
                print(f"building {recipe.name}: {recipe.source}", file=sys.stderr)
                modules = select_modules(recipe, recipe.jobs(packages))
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True)
                for module, name in modules.items():
                    (folder / f"{name}.spv").write_bytes(module)
                (folder / "source").write_text(f"{recipe.source}\n")
    return [root / recipe.name for recipe in SETS]
