"""Runs other programs."""

import os
import resource
import subprocess
from collections.abc import Mapping
from pathlib import Path

TIMEOUT_S = 120

Arg = str | Path


class BuildError(Exception):
    """A tool or a package is missing."""


def require(*command: Arg, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Run a command that has to succeed and return what it printed."""
    line = " ".join(map(str, command))
    try:
        done = subprocess.run(
            command, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, text=True
        )
    except OSError as error:
        raise BuildError(f"`{line}` did not start: {error}") from error
    if done.returncode:
        raise BuildError(f"`{line}` failed:\n{done.stderr[-2000:]}")
    return done.stdout


def attempt(*command: Arg, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> bool:
    """Run a command that may well reject its input."""
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            timeout=TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def resources(*command: Arg) -> resource.struct_rusage | None:
    """What a command uses, if it succeeds."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return None if child.returncode else usage


def cpu_seconds(*command: Arg) -> float | None:
    """The user and system time of a command, if it succeeds."""
    usage = resources(*command)
    return usage.ru_utime + usage.ru_stime if usage else None
