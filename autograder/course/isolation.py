"""Run an author's code in this process without leaving anything behind."""

from __future__ import annotations

import contextlib
import importlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

MAX_SECONDS = 120


class TooSlow(KeyboardInterrupt):
    """Raised after MAX_SECONDS. It is a KeyboardInterrupt, as `observe` lets nothing else out."""

    def __str__(self) -> str:
        return f"this was still running after {MAX_SECONDS} s. Is a loop endless?"


@contextlib.contextmanager
def time_limit() -> Iterator[None]:
    """Raise TooSlow after MAX_SECONDS of CPU time, where the platform and thread allow it."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def give_up(*_: object) -> None:
        raise TooSlow

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def working_seconds() -> float:
    """Return a clock that, where the system tells, stands still while we queue for a core."""
    try:
        queued = int(Path("/proc/thread-self/schedstat").read_text().split()[1]) / 1e9
    except OSError:
        queued = 0.0
    return time.monotonic() - queued


@contextlib.contextmanager
def in_folder(folder: Path) -> Iterator[None]:
    """Make `folder` the working folder for a while."""
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


@contextlib.contextmanager
def imports_from(folder: Path) -> Iterator[None]:
    """Let code import from `folder`, and afterwards forget the modules that are not libraries."""
    path, known = list(sys.path), set(sys.modules)
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path[:] = path
        sys.path_importer_cache.pop(str(folder), None)
        new = {name: sys.modules[name] for name in sys.modules.keys() - known}
        for name in [name for name, module in new.items() if _is_authors(module)]:
            del sys.modules[name]


def _is_authors(module: object) -> bool:
    spec = getattr(module, "__dict__", {}).get("__spec__")
    places = [spec.origin] if spec and spec.has_location else []
    places = places or list(getattr(spec, "submodule_search_locations", None) or ())
    return any(not is_library_file(place) for place in places)


def is_library_file(path: str) -> bool:
    """Return whether a file belongs to Python, an installed library, this package or the system."""
    package = os.path.dirname(os.path.dirname(__file__))
    homes = (os.path.dirname(os.__file__), "/proc/", "/sys/", "/dev/", "/usr/share/")
    own = path.startswith(package + os.sep) and f"{os.sep}builtin{os.sep}" not in path
    return own or path.startswith(homes) or "site-packages" in path or "dist-packages" in path
