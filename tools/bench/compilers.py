"""The shader compilers. The last argument of each is the module to write."""

import ctypes
import os
import threading
from collections.abc import Sequence
from pathlib import Path

from .packages import first
from .process import Arg, attempt


def glslang(source: Path, flags: Sequence[str], out: Path) -> None:
    if not attempt("glslang", "-Od", *flags, source.name, "-o", out, cwd=source.parent):
        out.unlink(missing_ok=True)


def glslang_text(text: str, stage: str, flags: Sequence[str], out: Path) -> None:
    source = out.with_name(f"shader.{stage}")
    source.write_text(text, encoding="utf-8")
    glslang(source, flags, out)


def glslc(source: Path, flags: Sequence[str], out: Path) -> None:
    attempt("glslc", "-O0", *flags, source.name, "-o", out, cwd=source.parent)


def naga(program: Arg, text: str, flags: Sequence[str], out: Path) -> None:
    out.with_name("shader.wgsl").write_text(text, encoding="utf-8")
    attempt(program, *flags, "shader.wgsl", out, cwd=out.parent)


class Slang:
    """The Slang compiler library in the slangpy wheel, driven like `slangc`."""

    def __init__(self, slangpy: Path) -> None:
        self._lib = lib = ctypes.CDLL(str(first(slangpy, "libslang-compiler.so*")))
        lib.spCreateSession.restype = lib.spCreateCompileRequest.restype = ctypes.c_void_p
        self._session = ctypes.c_void_p(lib.spCreateSession(None))
        self._lock = threading.Lock()

    def compile(self, source: Path, flags: Sequence[str], out: Path) -> None:
        args = ["-target", "spirv", "-O0", *flags, "-lang", "slang", str(source)]
        argv = (ctypes.c_char_p * len(args))(*map(os.fsencode, args))
        with self._lock:
            request = ctypes.c_void_p(self._lib.spCreateCompileRequest(self._session))
            if self._lib.spProcessCommandLineArguments(request, argv, len(args)) >= 0:
                if self._lib.spCompile(request) >= 0:
                    self._save(request, out)
            self._lib.spDestroyCompileRequest(request)

    def _save(self, request: ctypes.c_void_p, out: Path) -> None:
        size = ctypes.c_size_t()
        self._lib.spGetCompileRequestCode.restype = ctypes.c_void_p
        code = self._lib.spGetCompileRequestCode(request, ctypes.byref(size))
        if code:
            out.write_bytes(ctypes.string_at(code, size.value))
