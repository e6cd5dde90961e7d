"""Which modules may be imported, and the files that they need."""

from __future__ import annotations

import glob
import importlib.util
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

PACKAGE = str(Path(__file__).resolve().parents[2])
_SYSTEM = (
    *("/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo", "/usr/lib/locale"),
    *("/dev/urandom", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
    # How many cores there are, and how busy; nothing about any one process.
    *("/proc/stat", "/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us"),
    *("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "/etc/mime.types", "/etc/os-release"),
    *("/usr/share/fonts", "/usr/local/share/fonts"),
)


def readable_paths(names: set[str] | None, hide: Iterable[str]) -> list[str]:
    """Return the paths of Python, the system's shared libraries and `names` (None for all)."""
    own = {os.path.dirname(os.__file__), *(p for p in sys.path if p.endswith(("dynload", "DLLs")))}
    sites = [path for path in sys.path if path not in own]
    roots = {*own, *_SYSTEM}
    if os.path.exists("/proc/self/maps"):
        mapped = re.findall(r" (/\S+)/[^/\s]+\.so\S*$", Path("/proc/self/maps").read_text(), re.M)
        roots |= {folder for folder in mapped if "-packages" not in folder}
        roots |= set() if sys.base_prefix == "/usr" else {os.path.join(sys.base_prefix, "lib")}
    closed = [PACKAGE, *hide, *sites, *(os.path.join(site, "autograder") for site in sites)]
    for root in roots:
        closed += glob.glob(f"{root}/*-packages") + glob.glob(f"{root}/python*/*-packages")
    for name in names or ():
        roots.update(os.path.join(site, name) for site in sites)
        if name.isidentifier() and (spec := importlib.util.find_spec(name)):
            roots.update(spec.submodule_search_locations or [spec.origin or ""])
    closed = [os.path.realpath(path) for path in closed]
    found = {os.path.realpath(root) for root in roots if os.path.exists(root)}
    found |= set() if names is not None else set(map(os.path.realpath, sites))
    return sorted({path for root in found - {PACKAGE} for path in _around(root, closed)})


def _around(root: str, closed: list[str]) -> Iterator[str]:
    """Yield `root`, or if a closed folder lies inside it, everything else in it."""
    inside = [path for path in closed if path.startswith(root + os.sep)]
    if not inside:
        yield root
        return
    for entry in os.scandir(root):
        if entry.path not in inside and not entry.is_symlink():
            yield from _around(entry.path, inside)
