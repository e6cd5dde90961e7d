"""Take the expected values out of a table of cases that the experiment loops over."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import Any

from autograder.importing.lifting.sides import CannotLift, Side, Sides
from autograder.importing.lifting.syntax import (
    called_name,
    expression,
    names_bound,
    names_read,
    rewrite,
    walk,
)


def with_rows_unpacked(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Rewrite `for row in TABLE: f(row["x"]) == row["y"]` with a variable for each column."""
    tables: dict[str, ast.expr] = {}
    result = []
    for node in statements:
        if isinstance(node, ast.For):
            node = _unpacked(node, tables.get(getattr(node.iter, "id", ""), node.iter))
        for name in names_bound(node) | names_read(node):
            tables.pop(name, None)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            tables[node.targets[0].id] = node.value
        result.append(node)
    return result


def _unpacked(loop: ast.For, table: ast.expr) -> ast.For:
    name = getattr(loop.target, "id", None)

    def column_of(node: Any) -> Any:
        picks = isinstance(node, ast.Subscript) and getattr(node.value, "id", "") == name
        return node.slice.value if picks and isinstance(node.slice, ast.Constant) else None

    picked = [column_of(node) for node in walk(loop.body) if column_of(node) is not None]
    uses = sum(getattr(node, "id", "") == name for node in walk(loop.body))
    rows = [_cells(row) for row in getattr(table, "elts", ())]
    if not (picked and rows) or uses != len(picked) or any(set(picked) - r.keys() for r in rows):
        return loop
    names = {
        c: f"{name}_{c}" if f"_{c}".isidentifier() else f"{name}_{picked.index(c)}" for c in picked
    }
    body = rewrite(
        loop.body, lambda n: n if column_of(n) is None else expression(names[column_of(n)])
    )
    target = _row([ast.Name(variable, ast.Store()) for variable in names.values()])
    items = ast.List([_row([row[column] for column in names]) for row in rows], ast.Load())
    return ast.For(target, items, body, loop.orelse)


def _cells(row: ast.expr) -> dict[Any, ast.expr]:
    if isinstance(row, ast.Dict):
        return {getattr(key, "value", None): value for key, value in zip(row.keys, row.values)}
    if isinstance(row, ast.Call) and called_name(row) == "dict":
        return {keyword.arg: keyword.value for keyword in row.keywords}
    return dict(enumerate(getattr(row, "elts", ())))


def only_columns(
    target: ast.expr,
    items: ast.expr,
    unwanted: set[str],
    literals: Mapping[str, ast.expr],
    sides: Sides,
) -> tuple[ast.expr, ast.expr]:
    """Return the target and items of the same loop without the variables in `unwanted`.

    `for x, y in [(1, 2), (3, 4)]` without `y` is `for x in [1, 3]`.
    """
    if not names_bound(target) & unwanted or sides.of(items) is Side.SANDBOX:
        return target, items
    items = literals.get(getattr(items, "id", ""), items)
    names: list[ast.expr] = getattr(target, "elts", [target])
    kept = [n for n, name in enumerate(names) if names_bound(name) - unwanted]
    whole = not any(names_bound(names[n]) & unwanted for n in kept)
    if isinstance(items, ast.Call) and called_name(items) == "enumerate" and len(names) == 2:
        inner, rows = only_columns(names[1], items.args[0], unwanted, literals, sides)
        numbered = ast.Call(items.func, [rows, *items.args[1:]], items.keywords)
        return _row([names[0], inner]), numbered
    if isinstance(items, ast.Call) and called_name(items) == "zip" and kept and whole:
        columns = [items.args[n] for n in kept]
        zipped = columns[0] if len(kept) == 1 else ast.Call(items.func, columns, [])
        return _row([names[n] for n in kept]), zipped
    if isinstance(items, ast.Call) and called_name(items) == "items":
        table = items.func.value  # type: ignore[attr-defined]
        table = literals.get(getattr(table, "id", ""), table)
        if isinstance(table, ast.Dict):
            items = ast.List([_row([k, v]) for k, v in zip(table.keys, table.values) if k])
    if isinstance(items, (ast.List, ast.Tuple)) and not kept:
        return ast.Name("_", ast.Store()), expression(f"range({len(items.elts)})")
    if isinstance(items, (ast.List, ast.Tuple)) and whole:
        cases: list[list[ast.expr]] = [getattr(row, "elts", []) for row in items.elts]
        if all(len(case) == len(names) for case in cases):
            rows = ast.List([_row([case[n] for n in kept]) for case in cases], ast.Load())
            return _row([names[n] for n in kept]), rows
    raise CannotLift("its inputs and expected values come from one table")


def _row(items: list[ast.expr]) -> ast.expr:
    return items[0] if len(items) == 1 else ast.Tuple(items, ast.Load())
