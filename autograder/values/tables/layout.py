"""Lay an answer out as the expected table is, wherever pandas put its keys and values."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..difference import Difference, Mismatch, unsure, wrong_type
from ..display import label, show
from ..rules import Rules
from ..snapshot import Snapshot, is_array, is_list
from ..topics import Topic
from .column import Column
from .labels import has_real_labels, has_unnamed_integers, input_tables
from .table import Table


@dataclass(frozen=True, eq=False)
class _Field:
    """A column, or a level of the row labels."""

    name: Any
    column: Column
    position: int | None
    """Its place among the columns; None for row labels."""
    name_counts: bool
    """The name of a Series or of an index is pandas' choice more often than the student's."""

    @property
    def parts(self) -> set[Any]:
        return set(self.name if isinstance(self.name, tuple) else [self.name]) - {"", None}


@dataclass(frozen=True)
class Arranged:
    table: Table
    """The answer, with the expected table's columns and levels of row labels."""
    positions: list[int | None]
    """Where each column stands in the answer as it was given."""
    doubts: list[Difference]


def arrange(got: Any, expected: Table, rules: Rules, where: str) -> Arranged:
    """Return the answer in the expected layout, or raise Mismatch. Its rows keep their order."""
    keyed = has_real_labels(expected, rules)
    doubts: list[Difference] = []
    if not isinstance(got, Table):
        got, doubts = _as_table(got, expected, keyed, rules, where)
    elif rules.dtypes and _layout(got) != _layout(expected):
        raise _wrong_columns(got, expected, where)
    elif expected.columns is None and len(got) == 1 < len(expected) == len(got.data):
        cells = [column.cells().tolist()[0] for column in got.data]  # one row, as `nlargest` gives
        got, doubts = _as_table(
            dict(zip(map(label, got.columns or ()), cells)), expected, keyed, rules, where
        )
    theirs, ours = _fields(got, not got.numbered), _fields(expected, keyed)
    found = _by_name(theirs, ours)
    left = [field for field in theirs if field not in found.values()]
    for field in sorted(ours, key=lambda one: one.position is not None):
        if field not in found and (other := _stand_in(field, left, got)):
            found[field] = other
            left = [one for one in left if one is not other]
            if field.name_counts and other.name_counts:
                reason = "A column has another name than ours"
                detail = f"It has {show(other.name)} for {show(field.name)}."
                doubts.append(unsure(reason, "use the question's names", other.name, detail))
    counts = [list(range(first, first + len(got))) for first in (0, 1)]
    is_numbering = has_unnamed_integers(got) or got.row_labels() in counts
    extra = [field.name for field in left if field.position is not None or not is_numbering]
    kept = _may_be_kept(expected, rules)
    if len(found) < len(ours) or sum(n not in kept for n in extra) > max(1, len(ours) // 2):
        raise _wrong_columns(got, expected, where)
    if extra:
        detail = f"They are {show(extra)}."
        doubts.append(unsure("The table has extra columns", "leave them out", extra, detail))
    places = [found[field].position or 0 for field in ours if field.position is not None]
    if rules.asks_for(Topic.COLUMN_ORDER) and places != sorted(places):
        doubts.append(unsure("The columns are in another order than ours", "reorder them"))
    index, data = ([found[f] for f in ours if (f.position is None) == key] for key in (True, False))
    table = replace(expected, data=[field.column for field in data], numbered=False)
    if keyed:
        table = replace(table, index=[field.column for field in index])
    elif has_unnamed_integers(got) or extra:
        table = replace(table, index=got.index, index_names=got.index_names, numbered=got.numbered)
    else:
        table = _numbered(table, len(got))
    return Arranged(table, [field.position for field in data], doubts)


def _may_be_kept(expected: Table, rules: Rules) -> set[Any]:
    """Return the input's columns if ours are all new, so that they may have been added to it."""
    given = {label(name) for table in input_tables(rules) for name in table.columns or ()}
    return given if expected.columns and given.isdisjoint(map(label, expected.columns)) else set()


def _layout(table: Table) -> tuple[int, set[Any] | None]:
    return len(table.index), None if table.columns is None else set(map(label, table.columns))


def _fields(table: Table, with_index: bool) -> list[_Field]:
    names = table.names[:1] if table.columns is None else table.columns
    levels = zip(table.index_names, table.index) if with_index else ()
    return [_Field(label(name), level, None, False) for name, level in levels] + [
        _Field(label(name), column, position, table.columns is not None)
        for position, (name, column) in enumerate(zip(names, table.data))
    ]


def _by_name(theirs: list[_Field], ours: list[_Field]) -> dict[_Field, _Field]:
    """Pair fields of the same name. ('mpg', 'mean') is 'mean' too, if nothing else could be."""
    found: dict[_Field, _Field] = {}
    by_name: dict[Any, list[_Field]] = {}
    for field in reversed(theirs):
        by_name.setdefault(field.name, []).append(field)
    for field in ours:
        if field.name is not None and (same := by_name.get(field.name)):
            # A Series of counts may have the name of its own index.
            same.sort(key=lambda one: (one.position is None) == (field.position is None))
            if field.position is None or field.name_counts or same[-1].position is not None:
                found[field] = same.pop()
    left = [field for same in by_name.values() for field in same if field.parts]
    for field in [one for one in ours if one not in found and one.parts][:200]:
        alike = [one for one in left if one.parts <= field.parts or field.parts <= one.parts]
        if len(alike) == 1 and (field.name_counts or field.position is None):
            found[field] = alike[0]
            left.remove(alike[0])
    return found


def _stand_in(field: _Field, left: list[_Field], got: Table) -> _Field | None:
    """Return the answer's field that plays the part of an expected one that no name matched."""
    labels = [one for one in left if one.position is None]
    columns = [one for one in left if one.position is not None]
    if field.position is None:
        if (len(columns) > 1 or (columns and len(got.data) > 1)) and (
            not labels or has_unnamed_integers(got)
        ):
            return columns[0]
        if not labels and len(got.index) == 1 and got.numbered:
            return _Field(None, got.index[0], None, False)  # cluster 0, 1, 2 may be the labels
        return labels[0] if labels else None
    wanted = set(field.column.labels())
    same = [one for one in columns + labels if set(one.column.labels()) == wanted]
    return next(iter(same or columns), None)


def _as_table(
    got: Any, expected: Table, keyed: bool, rules: Rules, where: str
) -> tuple[Table, list[Difference]]:
    """Return a dict or an array as a table. An array is taken to have the expected labels."""
    if isinstance(got, dict) and len(expected.data) == 1:
        keys = [label(key) for key in got]
        is_split = is_list(keys, tuple) and {len(key) for key in keys} == {len(expected.index)}
        index = [Column.of_plain(list(level)) for level in (zip(*keys) if is_split else [keys])]
        values = Column.of_plain(list(got.values()))
        return Table(None, index, [values], [None] * len(index), [None]), []
    items = got.simplify() if isinstance(got, Snapshot) else got
    items = np.asarray(items) if isinstance(items, np.ndarray) else items
    if is_array(items, "biufcU", 2):
        data = [Column.of_plain(np.ascontiguousarray(column)) for column in items.T[:1000]]
    else:
        data = [Column.of_plain(list(items) if isinstance(items, tuple) else items)]
    if len(data) != len(expected.data) or not all(column.is_valid() for column in data):
        raise wrong_type(got, expected, where)
    table = replace(expected, data=data)
    if not data or len(data[0]) != len(expected):
        if not (data and rules.any_shape):
            raise wrong_type(got, expected, where)
        return _numbered(table, len(data[0])), []
    named_rows = keyed and expected.row_labels() != list(range(len(expected)))
    if named_rows or (len(data) > 1 and expected.columns != list(range(len(data)))):
        return table, [unsure("The answer has no labels", f"give {expected.noun()} with labels")]
    return table, []


def _numbered(table: Table, rows: int) -> Table:
    index = [Column.of_plain(np.arange(rows))]
    return replace(table, index=index, index_names=[None], numbered=True)


def _wrong_columns(got: Table, expected: Table, where: str) -> Mismatch:
    if got.columns is None or expected.columns is None:
        return wrong_type(got, expected, where)
    names, wanted = ([label(name) for name in part] for part in (got.columns, expected.columns))
    problem = what_differs(names, wanted, "column") or "its row labels have the wrong levels"
    outline = "The table does not have the right columns."
    return Mismatch(Difference(f"{where} has the wrong columns: {problem}.", outline))


def what_differs(labels: list[Any], wanted: list[Any], noun: str) -> str:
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
