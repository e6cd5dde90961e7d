"""Which libraries an assignment allows: those that it lists, and all that they require."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import Distribution

_PIP_NAMES = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml"}
"""The commonest libraries that are installed by another name, which saves a search."""


def imported_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the top-level names of the modules that the absolute imports among `nodes` load."""
    found: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            found.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found.add(node.module)
    return {name.partition(".")[0] for name in found}


def required_imports(statement: ast.AST) -> set[str]:
    """Return the top-level names that a statement imports outside any `try`."""
    nodes = list(ast.walk(statement))
    optional = {node for block in nodes if isinstance(block, ast.Try) for node in block.body}
    return imported_names(node for node in nodes if node not in optional)


def pip_name(library: str) -> str:
    """Return the name that a library is installed by, given the one that it is imported by."""
    from importlib import metadata

    name = _PIP_NAMES.get(library, library)
    if _distribution(name) is None:
        # Not `packages_distributions`, which on Python 3.10 misses most libraries.
        providers = (d for d in metadata.distributions() if library in _top_level_names(d))
        name = next((provider.metadata["Name"] for provider in providers), name)
    return normalised(name)


def normalised(name: str) -> str:
    """Return the one spelling of a name that pip takes in several."""
    return re.sub(r"[-_.]+", "-", name).lower()


def installed_version(name: str) -> str:
    """Return a library's version without a local part such as +cpu; nothing if it is missing."""
    distribution = _distribution(name)
    found = distribution and re.search(r"^Version: *([^+\s]+)", _headers(distribution), re.M)
    return found[1] if found else ""


def supported_pythons(name: str) -> list[str]:
    """Return the minor versions of Python that an installed library says it is published for."""
    about = _headers(distribution) if (distribution := _distribution(name)) else ""
    return re.findall(r"^Classifier: Programming Language :: Python :: (3\.\d\d)\b", about, re.M)


def with_dependencies(modules: Iterable[str]) -> set[str]:
    """Return the top-level names of these libraries and of all that they require."""
    names = set(modules)
    for distribution in required_by(map(pip_name, names - sys.stdlib_module_names)).values():
        names |= _top_level_names(distribution)
    return {name for name in names if name != "__pycache__" and not name.endswith("-info")}


def required_by(names: Iterable[str]) -> dict[str, Distribution]:
    """Return, by pip's name, the installed ones of these libraries and of all that they require."""
    found: dict[str, Distribution] = {}
    pending = list(names)
    while pending:
        name = normalised(pending.pop())
        if name not in found and (distribution := _distribution(name)):
            found[name] = distribution
            about = distribution.read_text("METADATA")
            lines = (
                re.findall(r"^Requires-Dist: (.*)", about, re.M) if about else distribution.requires
            )
            needed = (line for line in lines or () if not re.search("extra ?==", line))
            pending += (re.split(r"[^\w.-]", line)[0] for line in needed)
    return found


def _distribution(name: str) -> Distribution | None:
    from importlib import metadata

    return next(iter(metadata.distributions(name=name)), None)


def _headers(distribution: Distribution) -> str:
    """Return the metadata as text. `.metadata` parses megabytes of licences as mail headers."""
    return distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""


def _top_level_names(distribution: Distribution) -> set[str]:
    listed = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or ""
    files = set(re.findall(r"^([^\W\d][^/,\n]*)", listed, re.M))
    return files | {name.partition(".")[0] for name in files if name.endswith((".py", ".so"))}
