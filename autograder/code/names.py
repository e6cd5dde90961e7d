"""The names that one statement binds or changes, and the parts of a graded name."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
CHANGES = ("set", "call")


class GradedName(NamedTuple):
    """`hw.knn.Near.fast` as `hw.knn`, `Near` and `fast`. The first and last may be empty."""

    module: str
    top: str
    method: str


def split_name(name: str, modules: Collection[str]) -> GradedName:
    """Return the parts of a graded name, given the dotted names of the assignment's modules."""
    parts = name.split(".")
    length = next((n for n in range(len(parts) - 1, 0, -1) if ".".join(parts[:n]) in modules), 0)
    return GradedName(".".join(parts[:length]), parts[length], ".".join(parts[length + 1 :]))


class Bound(NamedTuple):
    """One name that a statement binds or changes."""

    name: str
    how: str
    """It is bound by def, module, import, assign or loop. Or its object is changed, by set (an
    item or attribute) or by call."""
    origin: str = ""
    """For an import, the dotted name, with any leading dots. For `name.f()`, the method `f`."""
    value: ast.expr | None = None
    """The right side of `name = value`."""


def bound_by(node: ast.stmt) -> Iterator[Bound]:
    """Yield what a statement itself binds and changes, leaving out the statements inside it."""
    if isinstance(node, DEFINITIONS):
        yield Bound(node.name, "def")
    elif isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield Bound(alias.asname or top, "module", alias.name if alias.asname else top)
    elif isinstance(node, ast.ImportFrom):
        module = "." * node.level + (f"{node.module}." if node.module else "")
        for alias in node.names:
            yield Bound(alias.asname or alias.name, "import", module + alias.name)
    elif not (isinstance(node, ast.AnnAssign) and node.value is None):
        yield from _assigned(node)
    yield from (change for change in _changed(node) if change.name)


def _assigned(statement: ast.stmt) -> Iterator[Bound]:
    values: dict[ast.AST, ast.expr | None] = {}
    if isinstance(statement, (ast.Assign, ast.AnnAssign)):
        for target in _targets(statement):
            values[target] = statement.value
            parts = [getattr(side, "elts", ()) for side in (target, statement.value)]
            values.update(zip(*parts) if len(parts[0]) == len(parts[1]) else ())
    looped = set(ast.walk(statement.target)) if isinstance(statement, ast.For) else ()
    pending = list(ast.iter_child_nodes(statement))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                yield Bound(node.id, "loop" if node in looped else "assign", "", values.get(node))
        elif not isinstance(node, (ast.stmt, ast.Lambda, *COMPREHENSIONS)):
            pending += ast.iter_child_nodes(node)


def _changed(node: ast.stmt) -> Iterator[Bound]:
    for decorator in getattr(node, "decorator_list", []):
        # @add_to_class(Model) attaches a method; @table.register changes the table.
        for argument in getattr(decorator, "args", []):
            yield Bound(root_name(argument), "set")
        if isinstance(getattr(decorator, "func", decorator), ast.Attribute):
            yield Bound(root_name(decorator), "call")
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Delete)):
        for part in (
            part for target in _targets(node) for part in getattr(target, "elts", [target])
        ):
            if isinstance(part, (ast.Attribute, ast.Subscript)):
                yield Bound(root_name(part), "set")
            elif isinstance(node, ast.AugAssign):
                yield Bound(root_name(part), "call")
    elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        if isinstance(call.func, ast.Attribute):
            on_a_result = isinstance(call.func.value, ast.Call)
            yield Bound(root_name(call.func), "call", "" if on_a_result else call.func.attr)
        elif call.args and root_name(call.func) == "setattr":
            yield Bound(root_name(call.args[0]), "set")


def _targets(node: ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Delete) -> list[ast.expr]:
    return node.targets if isinstance(node, (ast.Assign, ast.Delete)) else [node.target]


def root_name(node: ast.AST) -> str:
    """Return the name that a chain of attributes, items and calls starts from."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", "")


def changes_to_arguments(function: ast.stmt) -> Iterator[tuple[ast.stmt, str]]:
    """Yield each statement that visibly changes an argument in place, with the name it uses."""
    given = {one.arg for one in function.args.args} if isinstance(function, FUNCTIONS) else set()
    for node in list(nested_statements(function))[1:]:
        named = getattr(getattr(node, "value", None), "keywords", ())
        is_in_place = any(k.arg == "inplace" and ast.unparse(k.value) == "True" for k in named)
        for name, how, _, value in bound_by(node):
            if getattr(value, "id", "") in given:
                given.add(name)  # another name for the same object
            elif how not in CHANGES:
                given.discard(name)  # it may be a copy from here on
            elif name in given and (how == "set" or is_in_place):
                yield node, name


def absolute_name(name: str, package: str) -> str:
    """Return the dotted name that `name`, which may begin with dots, means inside a package."""
    dots, parts = len(name) - len(name.lstrip(".")), package.split(".")
    above = parts[: len(parts) - dots + 1] if dots else []
    return ".".join(filter(None, [*above, name[dots:]]))


def nested_statements(top: ast.stmt, into_definitions: bool = True) -> Iterator[ast.stmt]:
    """Yield a statement and those inside it, in order. Unlike `ast.walk`, it skips expressions."""
    pending: list[ast.AST] = [top]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.stmt):
            yield node
        has_blocks = hasattr(node, "body") or isinstance(node, ast.Match)
        if has_blocks and (into_definitions or not isinstance(node, DEFINITIONS)):
            for block in ("cases", "finalbody", "orelse", "handlers", "body"):
                pending += reversed(getattr(node, block, ()))


def methods_of(node: ast.AST) -> dict[str, ast.FunctionDef | ast.AsyncFunctionDef]:
    """Return a class's methods by name; nothing for any other node."""
    members = node.body if isinstance(node, ast.ClassDef) else ()
    return {member.name: member for member in members if isinstance(member, FUNCTIONS)}
