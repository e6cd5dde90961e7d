"""The places in a student's syntax tree where an edit can go, and the edits themselves."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.code.names import FUNCTIONS

_SKIPPED_FIELDS = ("annotation", "returns", "decorator_list", "bases")


@dataclass(frozen=True)
class Slot:
    """A field of a node, or one item of a field that holds a list."""

    parent: ast.AST
    field: str
    index: int | None = None

    def get(self) -> Any:
        held = getattr(self.parent, self.field)
        return held if self.index is None else held[self.index]

    def swap(self, new: Any) -> Any:
        """Put `new` here, and return what was here."""
        old = getattr(self.parent, self.field)
        if self.index is None:
            setattr(self.parent, self.field, new)
            return old
        items, old = old, old[self.index]
        items[self.index] = new
        return old


@dataclass(frozen=True)
class VisibleNames:
    """The names that an edit inside one function may use."""

    variables: list[str]
    """Parameters first, then local variables and `self.x` attributes."""
    parameters: list[str]
    unused: list[str]
    """The variables that nothing reads."""


@dataclass(frozen=True)
class Site:
    """An expression or a statement, and where it is."""

    node: Any
    slot: Slot
    statement: ast.stmt
    """The innermost statement that holds the node, or the node itself."""
    scope: VisibleNames
    definition: int
    """Which of the searched functions and top-level statements it is in."""
    block: int = -1
    """The number of the innermost block around it that counts steps, if any."""


@dataclass(frozen=True)
class Edit:
    """New contents for some slots, which are nearly always on one line."""

    site: Site
    changes: list[tuple[Slot, Any]]
    note: str = ""
    """Describes an edit that the changed line alone would not show."""
    last_line: int = 0
    """Where the edit ends, if it moves the next statement too."""
    also: Sequence[Site] = ()
    """The sites in other statements that it changes."""

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        """Change the tree in place, which is far quicker than copying it, and change it back."""
        originals = [(slot, slot.swap(new)) for slot, new in self.changes]
        try:
            yield
        finally:
            for slot, old in reversed(originals):
                slot.swap(old)

    def describe(self) -> str:
        """Return the line as it is after the edit."""
        if self.note:
            return self.note
        is_statement = self.site.node is self.site.statement
        with self.applied():
            changed = self.changes[0][1] if is_statement else self.site.statement
            line = ast.unparse(changed).partition("\n")[0]
        return line.replace("1e309", "float('inf')")  # how `unparse` writes infinity


def replace(site: Site, new: ast.AST, note: str = "") -> Edit:
    """Return the edit that puts `new` in the place of the site's node."""
    return Edit(site, [(site.slot, located(new, site.node))], note)


def located(new: Any, old: ast.AST) -> Any:
    """Return `new`, with the position of `old` on the new nodes in it, as `compile` demands."""
    pending = [new]
    while pending:
        node = pending.pop()
        if "lineno" in node._attributes and not hasattr(node, "lineno"):
            ast.copy_location(node, old)
        pending += [child for child in ast.iter_child_nodes(node) if not hasattr(child, "lineno")]
    return new


def fill(template: str, *values: ast.AST) -> Any:
    """Return the expression `template`, with `values` in the place of `_0`, `_1` and so on."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return values[int(node.id[1])] if node.id[:1] == "_" and node.id[1:].isdigit() else node

    return Filler().visit(ast.parse(template, mode="eval").body)


def sites_in(tree: ast.stmt, definition: int, data: Sequence[str] = ()) -> list[Site]:
    """Return a statement's sites in the order of its text. `data` are the variables around it."""
    return list(_sites_below(tree, tree, VisibleNames(list(data), [], []), definition, -1))


def attributes_set_in(tree: ast.stmt) -> list[str]:
    """Return each `self.x` that a class assigns."""
    stores = (n for n in ast.walk(tree) if isinstance(getattr(n, "ctx", None), ast.Store))
    return list(dict.fromkeys(name for name in map(variable_name, stores) if "." in name))


def _sites_below(
    node: ast.AST, statement: ast.stmt, scope: VisibleNames, at: int, block: int
) -> Iterator[Site]:
    if isinstance(node, FUNCTIONS):
        scope = _scope_of(node, scope)
    for field, value in ast.iter_fields(node):
        if field in _SKIPPED_FIELDS:
            continue
        children = list(enumerate(value)) if isinstance(value, list) else [(None, value)]
        inner = getattr(children[0][1], "block", block) if children else block
        for index, child in children:
            if not isinstance(child, ast.AST) or _is_inert(child):
                continue
            holder = child if isinstance(child, ast.stmt) else statement
            if isinstance(child, (ast.stmt, ast.expr)):
                yield Site(child, Slot(node, field, index), holder, scope, at, inner)
            if not isinstance(child, (ast.Raise, ast.JoinedStr)):
                yield from _sites_below(child, holder, scope, at, inner)


def is_step(node: ast.AST) -> bool:
    """Return whether `node` is a statement that was added to count steps."""
    return hasattr(node, "block")


def _is_inert(node: ast.AST) -> bool:
    """Return whether `node` is a docstring or a step of the counter."""
    if not isinstance(node, ast.Expr):
        return False
    return isinstance(node.value, ast.Constant) or is_step(node)


def _scope_of(
    function: ast.FunctionDef | ast.AsyncFunctionDef, outer: VisibleNames
) -> VisibleNames:
    parameters = [a.arg for a in (*function.args.args, *function.args.kwonlyargs)]
    parameters = [name for name in parameters if name != "self"]
    stored, read = [], set()
    for node in ast.walk(function):
        if name := variable_name(node):
            if isinstance(node.ctx, ast.Store) or "." in name:  # type: ignore[attr-defined]
                stored.append(name)
            if isinstance(node.ctx, ast.Load):  # type: ignore[attr-defined]
                read.add(name)
    variables = [n for n in dict.fromkeys([*parameters, *stored, *outer.variables]) if n != "_"]
    unused = [name for name in variables if name not in read and name not in outer.variables]
    return VisibleNames(variables, parameters, unused)


def variable_name(node: ast.AST) -> str:
    """Return 'x' or 'self.x' if that is what `node` is, and otherwise nothing."""
    if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self":
        return f"self.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
