"""Paths that lead to the assignment's data only on the student's own machine."""

from __future__ import annotations

import ast
import copy
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import PureWindowsPath

from .statements import Statement


def paths_by_name(paths: Collection[str]) -> dict[str, str]:
    """Return the path of each data file by its name, unless two files share that name."""
    names = Counter(map(posixpath.basename, paths))
    found = {posixpath.basename(path): path for path in paths if not path.endswith(".py")}
    return {name: path for name, path in found.items() if names[name] == 1 and "." in name}


def with_data_paths(
    statement: Statement, data: Mapping[str, str], usable: Collection[str]
) -> Statement:
    """Return a statement that reads `data/cars.csv` where this one says `C:/lab/cars.csv`.

    `data` is from `paths_by_name`. Paths that are `usable` stay as they are.
    """
    if not any(name in statement.source for name in data) or not statement.code:
        return statement
    try:
        node = copy.deepcopy(statement.node)
    except RecursionError:  # a sum of a thousand terms
        return statement
    is_changed = False
    for literal, text in _whole_strings(node):
        path = data.get(PureWindowsPath(text).name)  # it splits at either kind of slash
        if path and posixpath.normpath(text) not in usable:
            literal.value, is_changed = path, True
    return Statement(node, statement.label, statement.source) if is_changed else statement


def strings_in(nodes: Collection[ast.stmt]) -> set[str]:
    """Return the strings that could be paths in these statements."""
    return {posixpath.normpath(text) for node in nodes for _, text in _whole_strings(node)}


def _whole_strings(node: ast.AST) -> Iterator[tuple[ast.Constant, str]]:
    """Yield the string literals that are not pieces of a longer string or path."""
    for parent in ast.walk(node):
        is_join = getattr(getattr(parent, "func", None), "attr", "") in ("join", "joinpath")
        if not (is_join or isinstance(parent, (ast.BinOp, ast.JoinedStr))):
            for child in ast.iter_child_nodes(parent):
                if isinstance(child, ast.Constant) and isinstance(child.value, str):
                    yield child, child.value
