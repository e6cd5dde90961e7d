"""Decide which libraries are imported before a child is forked.

The answer depends only on the names asked for, never on what earlier submissions asked for.
"""

from __future__ import annotations

import functools
import importlib.util
import os
import re
import sys
from collections.abc import Collection, Iterable

Stage = tuple[str, ...]
"""Modules that one fork server imports, on top of what its parent has."""

COMMON = (
    *("pandas", "matplotlib", "scipy", "sklearn", "seaborn", "statsmodels", "sympy", "networkx"),
    *("xgboost", "torch", "torchvision", "plotly", "datascience", "nltk", "skimage", "ipywidgets"),
)
"""Slow libraries, the most used first, so that different plans share their first servers."""

MAX_SUBMODULES = 40
_ENTRY_POINTS = {"matplotlib": "matplotlib.pyplot"}
_PUBLIC_NAME = re.compile(r"[A-Za-z]\w{0,60}", re.ASCII)
_PROGRAMS = {"tests", "testing", "conftest", "setup", "experimental", "backends"}


def import_stages(libraries: Iterable[str], allowed: Collection[str] | None) -> tuple[Stage, ...]:
    """Return a stage for each allowed library among `libraries`, then one for their submodules.

    `libraries` are dotted names from a student's code. Whatever is not a public module of an
    allowed library is left out, and the child imports it for itself.
    """
    permitted = COMMON if allowed is None else allowed
    modules = {
        _installed_part(name[:200])
        for name in libraries
        if (top := name.partition(".")[0]) in permitted
        and top != "numpy"
        and top not in sys.stdlib_module_names
    } - {""}
    tops = {module.partition(".")[0] for module in modules}
    ordered = [top for top in COMMON if top in tops] + sorted(tops - set(COMMON))
    first = [_ENTRY_POINTS.get(top, top) for top in ordered]
    submodules = tuple(sorted(modules - tops - set(first))[:MAX_SUBMODULES])
    return (*((module,) for module in first), *([submodules] if submodules else []))


@functools.lru_cache(maxsize=4096)
def _installed_part(name: str) -> str:
    """Return the longest start of a dotted name that is a public module, importing nothing."""
    top, *parts = name.split(".")
    spec = importlib.util.find_spec(top)
    if not spec:
        return ""
    found, folders = [top], list(spec.submodule_search_locations or ())
    for part in parts[:3]:
        if not _PUBLIC_NAME.fullmatch(part) or part in _PROGRAMS:
            break
        folders = [os.path.join(folder, part) for folder in folders]
        if not any(os.path.isdir(path) or os.path.isfile(f"{path}.py") for path in folders):
            break
        found.append(part)
    return ".".join(found)
