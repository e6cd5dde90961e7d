"""Compare two tables: their columns, their row labels, then their cells.

Row labels are compared unless they only number the rows. Columns may come in any order, and rows
too if the check says `ordered=False`.
"""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..display import label, sentence, show
from ..matching import unmatched_row
from ..snapshot import Mismatch
from ..times import TimeArray
from .column import Column, is_missing
from .labels import has_real_labels, is_renumbered

if TYPE_CHECKING:
    from ..compare import Comparison
    from .table import Table


def align(got: Table, expected: Table, comparison: Comparison, where: str) -> Table:
    """Return `got` with its columns, and its labelled rows, in the expected order."""
    got = _align_columns(got, expected, where)
    for place, theirs, ours in _paired_columns(got, expected, where):
        _check_type(theirs, ours, comparison.dtypes, place)
    if comparison.any_shape:
        return got
    if has_real_labels(expected, comparison):
        return _align_rows(got, expected, comparison, where)
    if len(got) != len(expected):
        raise Mismatch(sentence(f"{where} has {len(got)} rows, but should have {len(expected)}."))
    return got


def differ(got: Table, expected: Table, comparison: Comparison, where: str) -> str | None:
    """Return how the cells of an aligned table differ from the expected ones, or None."""
    if not expected.numbered and not is_renumbered(got, expected, comparison):
        try:
            got = _align_rows(got, expected, comparison, where)
        except Mismatch as mismatch:
            return str(mismatch)
    problem = _differ_in_place(got, expected, comparison, where)
    if not problem:
        return None
    theirs, ours = _cell_columns(got, expected, has_real_labels(expected, comparison))
    unmatched = unmatched_row(theirs, ours, lambda a, b: _agree(a, b, comparison))
    if comparison.ordered is not False:
        in_other_order = sentence(f"{where} has the right rows, but in another order.")
        return in_other_order if unmatched is None else problem
    if unmatched is None:
        return None
    if has_real_labels(expected, comparison):
        return problem
    names = expected.columns or ["value"]
    cells = [f"{show(name)}: {show(column[unmatched], 2)}" for name, column in zip(names, ours)]
    return sentence(f"{where} should have a row with {', '.join(cells[:10])}, in any position.")


def _align_columns(got: Table, expected: Table, where: str) -> Table:
    if got.columns is None or expected.columns is None:
        return got
    names, wanted = ([label(name) for name in part] for part in (got.columns, expected.columns))
    if problem := _difference(names, wanted, "column"):
        in_index = set(map(label, got.index_names)) & set(wanted) - set(names)
        advice = f" {show(min(in_index, key=repr))} is in its index." if in_index else ""
        raise Mismatch(sentence(f"{where} has the wrong columns: {problem}.{advice}"))
    order = _positions(names, wanted)
    return replace(got, columns=expected.columns, data=[got.data[place] for place in order])


def _align_rows(got: Table, expected: Table, comparison: Comparison, where: str) -> Table:
    labels, wanted = got.row_labels(), expected.row_labels()
    if labels == wanted:
        return got
    if problem := _difference(labels, wanted, "label"):
        if len(labels) != len(wanted):
            problem += f". It has {len(labels)} rows, but should have {len(wanted)}"
        raise Mismatch(f"The row labels of {where} are wrong: {problem}.")
    ties_swapped = comparison.ordered is None and _only_ties_swapped(got, expected, comparison)
    if comparison.ordered is not False and not ties_swapped:
        raise Mismatch(f"The row labels of {where} should be in the order {show(wanted)}.")
    return got.take(np.array(_positions(labels, wanted), int))


def _only_ties_swapped(got: Table, expected: Table, comparison: Comparison) -> bool:
    """Return whether the labels differ in order only among equal rows, as in `value_counts`."""
    rows = list(zip(*(column.labels() for column in expected.data)))
    labels = expected.row_labels()
    places = _positions(labels, got.row_labels())
    if not rows or any(rows[place] != row for place, row in zip(places, rows)):
        return False
    # Ties that stand in alphabetical order were probably meant to.
    ties = [(labels[n], labels[n + 1]) for n in range(len(rows) - 1) if rows[n] == rows[n + 1]]
    by_name = all(isinstance(a, str) and isinstance(b, str) and a < b for a, b in ties)
    return not by_name and not _differ_in_place(got, expected, comparison, "")


def _difference(labels: list[Any], wanted: list[Any], noun: str) -> str:
    """Return which labels are missing and which are extra, or nothing if there are none."""
    have, want = Counter(labels), Counter(wanted)
    parts = [
        f"it {verb} the {noun} {show(found[0])}"
        if len(found) == 1
        else f"it {verb} the {noun}s {show(found)}"
        for verb, found in (("lacks", list(want - have)), ("should not have", list(have - want)))
        if found
    ]
    if parts and sorted(map(str, labels)) == sorted(map(str, wanted)):
        kind = "text" if all(isinstance(name, str) for name in wanted) else "numbers, not text"
        return f"the {noun}s should be {kind}, as in {show(wanted)}"
    return ", and ".join(parts)


def _positions(labels: list[Any], wanted: list[Any]) -> list[int]:
    """Return where each wanted label is among `labels`. Repeated labels keep their order."""
    places: dict[Any, deque[int]] = defaultdict(deque)
    for place, name in enumerate(labels):
        places[name].append(place)
    return [places[name].popleft() for name in wanted]


def _paired_columns(got: Table, expected: Table, where: str) -> list[tuple[str, Column, Column]]:
    if expected.columns is None:
        return [(where, got.data[0], expected.data[0])]
    suffix = "" if where == "the result" else f" of {where}"
    places = [f"column {show(name)}{suffix}" for name in expected.columns]
    return list(zip(places, got.data, expected.data))


def _check_type(got: Column, expected: Column, exact: bool, where: str) -> None:
    if exact and expected.dtype and got.type_name() != expected.type_name():
        have = f"it is {got.type_name()[:40]}" if got.dtype else "it is not a pandas column"
        raise Mismatch(
            sentence(f"{where} should have the type {expected.type_name()}, but {have}.")
        )
    have, want = _contents(got), _contents(expected)
    # Version 1.0 recorded dates as text or as nanoseconds.
    if have and want and have != want and (expected.dtype or have != "dates or times"):
        raise Mismatch(sentence(f"{where} should hold {want}, but it holds {have}."))


def _contents(column: Column) -> str:
    """Return what sort of values a column holds, or nothing if all are missing."""
    cells = column.cells()
    if is_missing(cells).all():
        return ""
    if column.holds_dates():
        return "dates or times"
    return "text or other objects" if cells.dtype == object else "numbers"


def _differ_in_place(got: Table, expected: Table, comparison: Comparison, where: str) -> str | None:
    for place, got_column, expected_column in _paired_columns(got, expected, where):
        ours = expected_column.cells()
        theirs = _cells_like(got_column, ours)
        wrong = np.flatnonzero(~_agree(theirs, ours, comparison))
        if len(wrong):
            row = wrong[0]
            have, want = (
                "a missing value" if is_missing(cells[[row]])[0] else show(cells[row])
                for cells in (theirs, ours)
            )
            return (
                f"{len(wrong)} of the {len(ours)} entries of {place} differ. In row "
                f"{show(got.take(wrong[:1]).row_labels()[0])} you have {have}, not {want}."
            )
    return None


def _cells_like(column: Column, expected_cells: np.ndarray) -> np.ndarray:
    if isinstance(column.values, TimeArray) and expected_cells.dtype.kind == "i":
        times = column.values.restore()
        return times.astype(f"{times.dtype.kind}8[ns]").astype(np.int64)
    return column.cells()


def _cell_columns(
    got: Table, expected: Table, with_labels: bool
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Return the cells of both tables, column by column, and last those of the labels if asked."""
    pairs = [
        *zip(got.data, expected.data),
        *(zip(got.index, expected.index) if with_labels else ()),
    ]
    ours = [column.cells() for _, column in pairs]
    return [_cells_like(pair[0], cells) for pair, cells in zip(pairs, ours)], ours


def _agree(got: np.ndarray, expected: np.ndarray, comparison: Comparison) -> np.ndarray:
    """Return, for each row, whether the cells agree. `expected` may be one cell, for all rows."""
    if got.dtype != object and expected.dtype != object:
        return comparison.agree(got, expected)
    pairs = zip(got.tolist(), np.broadcast_to(expected, got.shape).tolist())
    return np.array([_same_cell(theirs, ours, comparison) for theirs, ours in pairs], bool)


def _same_cell(got: Any, expected: Any, comparison: Comparison) -> bool:
    if type(expected) is str:
        return type(got) is str and got == expected
    if label(got) is None or label(expected) is None:
        return label(got) is label(expected)
    return not comparison.problem(got, expected)
