"""Downloads the pinned packages that the corpus is built from."""

import os
import re
import shutil
import sys
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from .process import Arg, BuildError, require

NAGA_VERSION = "30.0.1"


class Packages:
    """Downloads and unpacks packages under one scratch folder, each only once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._ready: set[str] = set()

    def _once(self, key: str, fill: Callable[[Path], object]) -> Path:
        folder = self.root / re.sub(r"[^\w.-]", "_", key)
        if key not in self._ready:
            folder.mkdir(exist_ok=True)
            fill(folder)
            self._ready.add(key)
        return folder

    def crate(self, name: str, version: str) -> Path:
        def fill(folder: Path) -> None:
            # Unlike `cargo fetch`, `cargo info` downloads no dependencies.
            require("cargo", "info", f"{name}@{version}", cwd=folder)
            home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
            untar(first(home, f"registry/cache/*/{name}-{version}.crate"), folder)

        return self._once(f"crate-{name}", fill) / f"{name}-{version}"

    def wheel(self, name: str, version: str) -> Path:
        def fill(folder: Path) -> None:
            options = "--no-deps --only-binary=:all: --python-version=3.11 --dest=.".split()
            require(sys.executable, "-m", "pip", "download", *options, f"{name}=={version}", cwd=folder)
            with zipfile.ZipFile(first(folder, "*.whl")) as archive:
                archive.extractall(folder)

        return self._once(f"wheel-{name}", fill) / name

    def npm(self, name: str, version: str) -> Path:
        def fill(folder: Path) -> None:
            require("npm", "pack", f"{name}@{version}", cwd=folder)
            untar(first(folder, "*.tgz"), folder)

        return self._once(f"npm-{name}", fill) / "package"

    def deb(self, name: str, version: str) -> Path:
        def fill(folder: Path) -> None:
            require("apt-get", "download", f"{name}={version}", cwd=folder)
            require("dpkg-deb", "--extract", first(folder, "*.deb"), folder)

        return self._once(f"deb-{name}", fill)

    def deb_source(self, name: str, version: str) -> Path:
        def fill(folder: Path) -> None:
            options = apt_options(self._once("apt", index_debian_sources))
            require("apt-get", *options, "source", "--download-only", f"{name}={version}", cwd=folder)
            untar(first(folder, "*.orig.tar.*z"), folder / "tree")

        return first(self._once(f"source-{name}", fill), "tree/*")

    def naga(self) -> Arg:
        """The pinned naga: the installed one if it matches, else a fresh build."""
        installed = shutil.which("naga")
        if installed and require(installed, "--version").strip() == NAGA_VERSION:
            return installed

        def fill(folder: Path) -> None:
            options = ["--locked", "--debug", "--root", str(folder)]
            # With debug assertions, naga adds names that a release build leaves out.
            env = {f"CARGO_PROFILE_DEV_{key}": "false" for key in ("DEBUG", "DEBUG_ASSERTIONS")}
            require("cargo", "install", *options, f"naga-cli@{NAGA_VERSION}", cwd=folder, env=env)

        return self._once("naga", fill) / "bin/naga"


def first(folder: Path, pattern: str) -> Path:
    found = min(folder.glob(pattern), default=None)
    if found is None:
        raise BuildError(f"nothing matches {folder / pattern}")
    return found


def untar(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as tar:
        tar.extractall(folder, (member for member in tar if member.isfile()), filter="data")


def apt_options(state: Path) -> list[str]:
    """Options that keep apt's lists in `state`, away from the system's own."""
    return [
        f"-oDir::Etc::SourceList={state}/sources.list",
        f"-oDir::Etc::SourceParts={state}/none",
        f"-oDir::State::Lists={state}/lists",
        f"-oDir::Cache={state}/cache",
    ]


def index_debian_sources(state: Path) -> None:
    """Index the source packages of the Debian mirror that apt already uses."""
    query = ("Origin: Debian", "Codename: bookworm", "Component: main")
    mirrors = require("apt-get", "indextargets", "--format=$(REPO_URI)", *query).split()
    if not mirrors:
        raise BuildError("apt knows no Debian 12 mirror: run `apt-get update`")
    for name in ("none", "lists/partial", "cache/archives/partial"):
        (state / name).mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text(f"deb-src {mirrors[0]} bookworm main\n")
    require("apt-get", *apt_options(state), "update")
