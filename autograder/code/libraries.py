"""Which libraries an assignment allows: those that it lists, and all that they require."""

from __future__ import annotations

import ast
import importlib.util
import re
import sys
from collections.abc import Iterable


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


def with_dependencies(modules: Iterable[str]) -> set[str]:
    """Return the top-level names of these libraries and of all that they require."""
    from importlib import metadata

    names, seen = set(modules), set()
    pending = sorted(names)
    while pending:
        wanted = pending.pop()
        if wanted in seen or wanted in sys.stdlib_module_names:
            continue
        seen.add(wanted)
        try:
            distribution = metadata.distribution(wanted)
        except metadata.PackageNotFoundError:
            if wanted in names and importlib.util.find_spec(wanted):
                pending += metadata.packages_distributions().get(wanted, [])
            continue
        listed = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or ""
        names.update(re.findall(r"^([^\W\d][^/,\n]*)", listed, re.M))
        # Not `.requires`, which parses megabytes of licence text as mail headers.
        about = distribution.read_text("METADATA") or ""
        required = re.findall(r"^Requires-Dist: ([\w.-]+)(?!.*extra ?==)", about, re.M)
        pending += (
            required if about else [re.split(r"[^\w.-]", r)[0] for r in distribution.requires or ()]
        )
    return {name for name in names if name != "__pycache__" and not name.endswith("-info")}
