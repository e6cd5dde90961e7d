"""Notice which files an author's code reads, wherever they lie, so that the key can follow them."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.course.isolation import is_library_file
from autograder.files import digest

_EVENTS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}
_watchers: list[dict[str, bool]] = []
"""An audit hook cannot be removed, so it reports to whoever is in this list."""


@contextlib.contextmanager
def watch_reads() -> Iterator[list[str]]:
    """Yield a list that, afterwards, holds the files and folders that were read and not written."""
    _install_hook()
    written: dict[str, bool] = {}
    paths: list[str] = []
    _watchers.append(written)
    try:
        yield paths
    finally:
        _watchers.pop()
    paths += sorted(p for p in written if not written[p] and "autograder-master-" not in p)


def content_digest(path: str) -> str:
    """Return a digest of a file's bytes or a folder's names; nothing if it cannot be read."""
    try:
        if os.path.isdir(path):
            return digest(sorted(name for name in os.listdir(path) if name != "__pycache__"))
        return digest(Path(path).read_bytes()) if os.path.isfile(path) else ""
    except OSError:
        return ""


@functools.cache
def _install_hook() -> None:
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watchers or event not in _EVENTS or not isinstance(arguments[0], (str, os.PathLike)):
        return
    path = os.path.abspath(arguments[0])
    # The import system lists every folder on its path, whatever the checks read.
    if is_library_file(path) or (event != "open" and path in map(os.path.abspath, sys.path)):
        return
    writes = event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
    if path.endswith(".pyc") and not writes:
        with contextlib.suppress(ValueError):
            path = importlib.util.source_from_cache(path)
    _watchers[-1][path] = writes or _watchers[-1].get(path, False)
