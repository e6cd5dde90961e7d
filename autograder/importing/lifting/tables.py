"""Take the expected values out of a table of cases that the experiment loops over."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from autograder.importing.lifting.sides import CannotLift, Side, Sides
from autograder.importing.lifting.syntax import called_name, expression, names_bound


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
