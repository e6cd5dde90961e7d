"""What the names in a student's source stand for, found without running it."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from .names import CHANGES, DEFINITIONS, absolute_name, bound_by

LOOPS = (ast.For, ast.AsyncFor, ast.While)
_CHANGING_METHODS = ("append", "extend", "insert", "add", "update", "setdefault", "fit")


class TopLevel(Protocol):
    """A top-level statement, with the name and the whole text of its cell or file."""

    @property
    def node(self) -> ast.stmt: ...
    @property
    def label(self) -> str: ...
    @property
    def source(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Binding:
    """One place where a name gets a value, or where its value is changed."""

    node: ast.AST
    scope: Scope
    origin: TopLevel
    order: int
    """It sees the bindings of its scope that have a lower number."""
    certain: bool = True
    """False inside an `if`, a `try` or a loop."""
    loops: tuple[ast.AST, ...] = ()
    """The loops that it stands in."""
    changes: bool = False
    """Whether it adds to the name's earlier value, as `table[k] = v` does."""
    imported: str = ""
    """The dotted name that an import gives it."""
    value: ast.expr | None = None
    """The right side of `name = value`."""


class Scope:
    """The names that a module, function or comprehension binds."""

    def __init__(self, parent: Scope | None = None, function: str = "", package: str = "") -> None:
        self.parent, self.function = parent, function
        self.module: Scope = parent.module if parent else self
        self.package: str = parent.package if parent else package
        self.bindings: dict[str, list[Binding]] = defaultdict(list)
        self.size = 0

    def look_up(self, name: str, before: int | None = None) -> list[Binding]:
        """Return the bindings that may give `name` its value. `before` limits the module's."""
        if self.parent:
            own = [binding for binding in self.bindings.get(name, ()) if not binding.changes]
            return own or self.parent.look_up(name, before)
        found = []
        for binding in reversed(self.bindings.get(name, ())):
            if before is None or binding.order < before:
                found.append(binding)
                if binding.certain and not binding.changes:
                    break
        return found

    def add_statements(self, statements: Sequence[ast.stmt], origin: TopLevel) -> None:
        """Record what the statements bind."""
        pending: list[tuple[ast.AST, bool, tuple[ast.AST, ...]]]
        pending = [(node, True, ()) for node in reversed(reachable(statements))]
        while pending:
            node, certain, loops = pending.pop()
            self.size += 1
            if isinstance(node, LOOPS):
                certain, loops = False, (*loops, node)
            for name, how, what, value in bound_by(node) if isinstance(node, ast.stmt) else ():
                if how == "call" and what not in _CHANGING_METHODS:
                    continue
                changes = how in CHANGES or name == "*" or isinstance(node, ast.AugAssign)
                imported = (
                    "" if how in CHANGES else absolute_name(what.removesuffix(".*"), self.package)
                )
                self.bindings[name].append(
                    Binding(node, self, origin, self.size, certain, loops, changes, imported, value)
                )
            if not isinstance(node, DEFINITIONS):
                inner = [n for n in children(node) if not isinstance(n, ast.expr)]
                always = certain and isinstance(node, ast.With)
                pending += [(child, always, loops) for child in reversed(inner)]

    def add_parameters(self, names: Sequence[str], origin: TopLevel) -> None:
        """Record names whose values come from elsewhere, and hide those of outer scopes."""
        for name in names:
            self.bindings[name].append(Binding(ast.Pass(), self, origin, 0))


def reachable(block: Sequence[ast.stmt]) -> Sequence[ast.stmt]:
    """Return a block's statements, without any that stand below its `return` or `raise`."""
    ends = (n for n, node in enumerate(block, 1) if isinstance(node, (ast.Return, ast.Raise)))
    return block[: next(ends, len(block))]


def children(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the parts of a node that can run: no annotations, and nothing under `if False:`."""
    for field, value in ast.iter_fields(node):
        parts = value if isinstance(value, list) else [value]
        if isinstance(node, ast.If) and isinstance(node.test, ast.Constant):
            parts = parts if field == ("body" if node.test.value else "orelse") else []
        if field not in ("annotation", "returns"):
            yield from (part for part in reachable(parts) if isinstance(part, ast.AST))


def stored_names(node: ast.AST) -> list[str]:
    """Return the names that an assignment's or a loop's target binds."""
    return [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
