"""The small changes to a statement that undo the usual slips."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Iterator

from autograder.code.mutations import mutated_nodes, with_fields
from autograder.code.names import FUNCTIONS
from autograder.debugging.edits.expressions import more_operators
from autograder.debugging.edits.sites import (
    Edit,
    Site,
    Slot,
    fill,
    is_step,
    located,
    replace,
)

_BLOCKS = (ast.For, ast.While, ast.If)
_REMOVED = "(the line is removed)"


def statement_edits(site: Site, numpy: str) -> Iterator[Edit]:
    """Yield edits to a whole statement. `numpy` is the student's name for NumPy, if any."""
    node = site.node
    if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Pass)):
        return
    for new in (*mutated_nodes(node), *_rewrites(site, numpy)):
        yield replace(site, new, _REMOVED if isinstance(new, ast.Pass) else "")
    if isinstance(node, (ast.Assign, ast.If, ast.Assert)):
        note = "(the whole `if` is removed)" if isinstance(node, ast.If) else _REMOVED
        yield replace(site, ast.Pass(), note)
    if isinstance(node, ast.If) and len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
        second = node.orelse[0]
        at_elif = Site(second, Slot(node, "orelse", 0), second, site.scope, site.definition)
        statements = [with_fields(node, orelse=[]), second]
        yield _splice(site, at_elif, 0, 1, statements, f"if {ast.unparse(second.test)}:")
    yield from _moves(site)


def _rewrites(site: Site, numpy: str) -> Iterator[ast.stmt]:
    node = site.node
    if isinstance(node, ast.Break):
        yield ast.Continue()
    elif isinstance(node, (ast.Continue, ast.Return)):
        yield from (ast.Break(), ast.Continue())
        if isinstance(value := getattr(node, "value", None), ast.Call):
            yield ast.Raise(value, None)  # an exception that is returned
    elif isinstance(node, ast.If) and not node.orelse:
        yield ast.While(node.test, node.body, [])
    elif isinstance(node, ast.Assign) and len(node.targets) == 1:
        target = node.targets[0]
        if isinstance(target, (ast.Name, ast.Attribute, ast.Subscript)):
            yield from (ast.AugAssign(target, op(), node.value) for op in (ast.Add, ast.Sub))
    elif isinstance(node, ast.AugAssign):
        yield from (with_fields(node, op=operator) for operator in more_operators(node.op))
        yield ast.Assign([node.target], node.value)
        old_value = with_fields(node.target, ctx=ast.Load())
        yield ast.Assign([node.target], ast.BinOp(old_value, node.op, node.value))
        if numpy and isinstance(node.target, ast.Subscript) and isinstance(node.op, ast.Add):
            parts = node.target.value, node.target.slice, node.value
            yield ast.Expr(fill(f"{numpy}.add.at(_0, {numpy}.s_[_1], _2)", *parts))
    elif isinstance(node, ast.Expr):
        is_print = getattr(getattr(node.value, "func", None), "id", "") == "print"
        printed = node.value.args[-1:] if is_print else []  # type: ignore[attr-defined]
        yield ast.Return(printed[0] if printed else node.value)
        # A result that is dropped, as in `x.reshape(-1)` or `np.append(x, 1)`.
        dropped = [n for n in ast.walk(node.value) if getattr(n, "id", "") in site.scope.variables]
        for name in dropped[:6]:
            yield ast.Assign([with_fields(name, ctx=ast.Store())], node.value)
    if isinstance(node, ast.Return) and isinstance(site.slot.parent, _BLOCKS):
        yield ast.Pass()


def _moves(site: Site) -> Iterator[Edit]:
    """Yield the edits that indent a statement differently, or swap it with the next."""
    node = site.node
    siblings = getattr(site.slot.parent, site.slot.field)
    assert site.slot.index is not None
    following = siblings[site.slot.index + 1 : site.slot.index + 2]
    if following and not isinstance(following[0], ast.Return):
        swap = _splice(site, site, 0, 2, [following[0], node], "(the two statements are swapped)")
        yield dataclasses.replace(swap, last_line=following[0].end_lineno)
    if not isinstance(node, _BLOCKS):
        return
    body = [s for s in node.body if not is_step(s)]
    if len(body) > 1:
        for moved, before in ((body[-1], False), (body[0], True)):
            rest = with_fields(node, body=[s for s in node.body if s is not moved])
            statements = [moved, rest] if before else [rest, moved]
            note = f"(moved out of its block, to {'before' if before else 'after'} it)"
            yield _splice(site, _beside(site, moved), 0, 1, statements, note)
    if following:
        longer = with_fields(node, body=[*node.body, following[0]])
        note = "(moved into the block above it)"
        yield _splice(site, _beside(site, following[0]), 0, 2, [longer], note)
    previous = siblings[site.slot.index - 1] if site.slot.index else None
    if isinstance(previous, ast.Assign):
        longer = with_fields(node, body=[previous, *node.body])
        note = "(moved into the block below it)"
        yield _splice(site, _beside(site, previous), -1, 1, [longer], note)


def _beside(site: Site, statement: ast.stmt) -> Site:
    return Site(statement, site.slot, statement, site.scope, site.definition)


def _splice(
    site: Site, blamed: Site, start: int, stop: int, new: list[ast.stmt], note: str
) -> Edit:
    """Return the edit that replaces the statements from `start` to `stop`, counted from `site`."""
    siblings, at = getattr(site.slot.parent, site.slot.field), site.slot.index or 0
    new = [located(statement, site.node) for statement in new]
    spliced = [*siblings[: at + start], *new, *siblings[at + stop :]]
    return Edit(blamed, [(Slot(site.slot.parent, site.slot.field), spliced)], note)
