"""Describe a failing trial: its values as text, its tables as grids, and its call as code."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..records.feedback import EXPECTED, RETURNED, Failure, Grid
from ..records.questions import Check
from ..values.display import label, printable, show
from ..values.tables import Table
from .failure_code import trial_code

SHOWN_ROWS, SHOWN_COLUMNS, CELL_WIDTH = 8, 10, 28
_NOTHING: Any = object()


def describe_failure(
    check: Check, trial: int, problem: str, got: Any = _NOTHING, where: str = ""
) -> Failure:
    """Return one trial's failure. Without `got`, the trial gave no value."""
    inputs, results = check.inputs[trial], {}
    if got is not _NOTHING:
        results[RETURNED] = got
        if not (check.judge or check.choices or check.asserts):
            results[EXPECTED] = check.expected[trial]
    texts = {name: show(value) for name, value in results.items()}
    if texts.get(EXPECTED) == texts.get(RETURNED):  # the problem names what these do not show
        texts.pop(EXPECTED, None)
    return Failure(
        printable(str(problem)),
        trial,
        check.call,
        {name: show(value) for name, value in inputs.items()},
        texts.get(RETURNED, ""),
        texts.get(EXPECTED, ""),
        where,
        # Only staff read a hidden check's failure, and `explain` gives them a script.
        "" if check.hidden else trial_code(check, trial),
        _grids({**inputs, **results}, getattr(problem, "cells", ())),
    )


def _grids(values: Mapping[str, Any], cells: Sequence[tuple[int, int]]) -> dict[str, Grid]:
    tables = {name: value for name, value in values.items() if isinstance(value, Table)}
    grids = {name: _grid(table) for name, table in tables.items()}
    if cells and (got := tables.get(RETURNED)):
        rows, columns = [row for row, _ in cells], [column for _, column in cells]
        grids[RETURNED] = _grid(got, rows, columns, cells)
        if expected := tables.get(EXPECTED):
            rows = _counterparts(rows[:SHOWN_ROWS], got.row_labels(), expected.row_labels())
            columns = _counterparts(columns[:100], got.columns or [], expected.columns or [])
            grids[EXPECTED] = _grid(expected, rows, columns)
    return grids


def _counterparts(positions: list[int], labels: list[Any], others: list[Any]) -> list[int]:
    """Return where the labels at `positions` stand among `others`."""
    found = {label(other): position for position, other in enumerate(others)}
    wanted = (label(labels[position]) for position in positions if position < len(labels))
    return [found[each] for each in wanted if each in found]


def _grid(
    table: Table,
    rows: Iterable[int] = (),
    columns: Iterable[int] = (),
    cells: Sequence[tuple[int, int]] = (),
) -> Grid:
    """Return these rows and columns of a table, and its first ones as far as there is room."""
    rows = _chosen(rows, len(table), SHOWN_ROWS)
    columns = _chosen(columns, len(table.data), SHOWN_COLUMNS)
    part = table.take(np.array(rows, int))
    names = table.columns if table.columns is not None else [table.names[0] or ""]
    corner = ", ".join(str(name) for name in table.index_names if name is not None)
    by_column = [
        [corner, *part.row_labels()],
        *([names[column], *part.data[column].cells().tolist()] for column in columns),
    ]
    caption = table.describe()
    if len(rows) < len(table):
        caption += f"; {len(rows)} are shown"
    if len(columns) < len(table.data):
        caption += f"; {len(columns)} of its {len(table.data)} columns are shown"
    marked = [
        (rows.index(row) + 1, columns.index(column) + 1)
        for row, column in cells
        if row in rows and column in columns
    ]
    return Grid(caption, [[_cell(cell) for cell in row] for row in zip(*by_column)], marked)


def _chosen(wanted: Iterable[int], count: int, limit: int) -> list[int]:
    positions = [int(position) for position in wanted if 0 <= position < count]
    return sorted(list(dict.fromkeys([*positions, *range(min(count, limit))]))[:limit])


def _cell(cell: Any) -> str:
    text = cell if isinstance(cell, str) else "NaN" if label(cell) is None else show(cell, 2)
    return printable(" ".join(text[:200].split()), CELL_WIDTH)
