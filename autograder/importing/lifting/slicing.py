"""Keep only the statements that the required ones depend on."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable
from typing import Any

from autograder.importing.lifting.syntax import (
    DEFINITIONS,
    arguments_of,
    names_bound,
    names_read,
    root_name,
    walk,
)

_BLOCKS = (ast.For, ast.If, ast.With, ast.Try)


def names_changed(node: ast.stmt, libraries: frozenset[str] = frozenset()) -> set[str]:
    """Return the variables that a statement may change without binding them."""
    changed = set()
    for part in [] if isinstance(node, DEFINITIONS) else walk(node):
        if isinstance(part, (ast.Attribute, ast.Subscript)) and not isinstance(part.ctx, ast.Load):
            changed.add(root_name(part))
        elif isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute):
            changed.add(root_name(part.func))
        elif isinstance(part, ast.Call) and getattr(part.func, "id", "") == "next":
            changed.update(map(root_name, part.args))
        elif isinstance(part, ast.Expr) and isinstance(part.value, ast.Call):
            changed.update(map(root_name, arguments_of(part.value)))
    return changed - libraries - {"", "code"}


def backward_slice(
    statements: list[ast.stmt],
    is_required: Callable[[ast.stmt], bool],
    wanted: set[str],
    libraries: frozenset[str] = frozenset(),
) -> tuple[list[ast.stmt], set[str]]:
    """Return the statements that are required or lead to `wanted`, and the names they need."""
    kept: list[ast.stmt] = []
    # A function reads its globals when it is called, which may be long after it is defined.
    late = {n for s in statements if isinstance(s, DEFINITIONS) for n in names_read(s)}
    late &= {s.name for s in statements if isinstance(s, DEFINITIONS)}
    live = wanted | late
    for node in reversed(statements):
        if is_required(node) or not isinstance(node, _BLOCKS):
            touched = names_bound(node) | names_changed(node, libraries)
            if is_required(node) or live & touched:
                certain = isinstance(node, (ast.Assign, *DEFINITIONS))
                live = (live - names_bound(node) if certain else live) | names_read(node)
                kept.append(node)
            continue
        block: Any = copy.copy(node)
        fields = [name for name in ("body", "orelse", "finalbody") if hasattr(node, name)]
        before, wanted_below = None, set(live)
        while before != live:  # One pass of a loop may need what another pass made.
            before = set(live)
            for name in fields:
                inner, needed = backward_slice(getattr(node, name), is_required, live, libraries)
                setattr(block, name, inner)
                live = live | needed if isinstance(node, ast.For) else live
        leaves_variable = isinstance(node, ast.For) and names_bound(node.target) & wanted_below
        if leaves_variable or any(getattr(block, name) for name in fields):
            block.body = block.body or [ast.Pass()]
            if isinstance(block, ast.Try) and not (block.handlers or block.finalbody):
                block.finalbody = [ast.Pass()]
            live = (live - names_bound(node.target) if isinstance(node, ast.For) else live) | (
                names_read(block)
            )
            kept.append(block)
    return kept[::-1], live
