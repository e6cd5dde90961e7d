"""Decide whether the right rows in another order are still in the order that was asked for."""

from __future__ import annotations

import numpy as np

from ..difference import Difference, unsure
from ..rules import Rules
from ..topics import Topic

Columns = list[np.ndarray]


def order_problem(
    got: Columns, expected: Columns, rules: Rules, where: str, as_read: bool = False
) -> Difference | None:
    """Return what is wrong with an order of rows that is not the expected one, or None.

    The asked order is taken to be that of whichever columns the expected table is sorted by,
    unless its rows stand `as_read`: data that came sorted shows no wish for an order.
    """
    if rules.ordered is False:
        return None
    keys = sort_keys(expected)
    kept = [n for n in keys if _same_order(got[n], expected[n], rules)]
    may_be_unasked = as_read and not set(keys) & set(sort_keys(got))  # not just the wrong way round
    may_be_unasked |= rules.leaves_open(Topic.ORDER)
    if not kept and ((keys and not may_be_unasked) or rules.ordered):
        text = f"{where} has the right rows, but in another order."
        return Difference(text, "The rows are not in the right order.")
    if not kept:
        return unsure("The rows are right, but in another order", "keep the order of the rows")
    tied = np.all([_steps(expected[n]) == 0 for n in kept], axis=0)
    others = [n for n in range(len(expected)) if n not in kept]
    while breakers := [n for n in others if _breaks_ties(expected[n], tied)]:
        obeyed = [n for n in breakers if _same_order(got[n], expected[n], rules)]
        if not obeyed:  # or else a stable sort only kept the order that the data had
            reason = "Rows that tie are in another order than ours"
            return unsure(reason, "break ties as the question says")
        tied &= _steps(expected[obeyed[0]]) == 0
    return None


def _breaks_ties(column: np.ndarray, tied: np.ndarray) -> bool:
    """Return whether a column is sorted among tied rows, more than chance would have it."""
    steps = _steps(column)[tied]
    steps = steps[steps != 0]
    by_name = column.dtype == object and len(steps) > 0 and (steps > 0).all()
    return bool(by_name or (len(steps) > 2 and abs(steps.sum()) == len(steps)))


def differs_at_cut_off(got: Columns, expected: Columns, wrong: np.ndarray, rules: Rules) -> bool:
    """Return whether the only `wrong` rows are others that tie for the last place in a ranking."""
    return any(
        expected[n].dtype != object
        and _same_order(got[n], expected[n], rules)
        and (expected[n][wrong] == expected[n][-1]).all()
        and any(
            a.dtype == object and set(map(str, a[wrong])) - set(map(str, b))
            for a, b in zip(got, expected)
        )
        for n in sort_keys(expected)
    )


def sort_keys(columns: Columns) -> list[int]:
    """Return the columns that only rise or only fall."""
    directions = [set(_steps(column).tolist()) - {0} for column in columns]
    return [n for n, found in enumerate(directions) if len(found) == 1]


def _same_order(got: np.ndarray, expected: np.ndarray, rules: Rules) -> bool:
    if object in (got.dtype, expected.dtype):
        return list(map(str, got)) == list(map(str, expected))
    return bool(rules.agree(got, expected).all() or rules.near_miss(got, expected))


def _steps(column: np.ndarray) -> np.ndarray:
    """Return -1, 0 or 1 for each step from a row to the next. A missing number makes no step."""
    if column.dtype == object:
        column = np.array([str(cell)[:100] for cell in column.tolist()], str)
    return (column[1:] > column[:-1]).astype(int) - (column[1:] < column[:-1])
