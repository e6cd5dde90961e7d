"""Answer `open("/proc/self/maps")` with the list of loaded shared libraries.

scikit-learn reads that file, through threadpoolctl, to find BLAS and OpenMP. A child inherits
its Landlock rules from a process with another id, so no rule can name the child's own file.
"""

from __future__ import annotations

import builtins
import ctypes
import functools
import io
import os
from typing import Any

_MAPS = "/proc/self/maps"
_open = io.open


class _SharedObject(ctypes.Structure):
    """The first fields of the C library's `dl_phdr_info`."""

    _fields_ = [("address", ctypes.c_void_p), ("path", ctypes.c_char_p)]


_Visitor = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(_SharedObject), ctypes.c_size_t, ctypes.c_void_p
)


def install() -> None:
    # A partial, because a plain function would turn into a method when stored on a class.
    builtins.open = io.open = functools.wraps(_open)(functools.partial(_open_or_list))


def _open_or_list(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
    if isinstance(file, (str, os.PathLike)) and os.fspath(file) == _MAPS:
        return io.BytesIO(_listing()) if "b" in mode else io.StringIO(os.fsdecode(_listing()))
    return _open(file, mode, *arguments, **options)


def _listing() -> bytes:
    """Return a line for each shared library, in the kernel's format, with no real addresses."""
    paths: list[bytes] = []
    visitor = _Visitor(lambda found, size, data: paths.append(found.contents.path) or 0)  # type: ignore[func-returns-value]
    ctypes.PyDLL(None).dl_iterate_phdr(visitor, None)
    files = (os.path.realpath(path) for path in paths if path and path.startswith(b"/"))
    return b"".join(b"0-0 r-xp 00000000 00:00 0 %s\n" % file for file in files)
