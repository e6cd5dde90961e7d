"""Read the dicts and lists that spell out a DataFrame."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..display import label
from ..snapshot import is_list
from .column import Column
from .table import Table

_MOST_CELLS = 200_000


def from_nested(value: Any, like: Table) -> Table | None:
    """Return a list of records, a dict of lists or a dict of dicts as a table, or else None.

    The keys of a dict are the columns, unless they are more like the rows of `like`.
    """
    parts = list(value.values()) if isinstance(value, dict) else value
    if like.columns is None or not isinstance(parts, (list, tuple)) or not parts:
        return None
    parts = [part.simplify({}) if isinstance(part, Table) else part for part in parts]
    outer = [label(key) for key in value] if isinstance(value, dict) else None
    names = set(map(label, like.columns))
    if not all(isinstance(part, dict) for part in parts):
        if outer is None or names.isdisjoint(outer):  # each list may be one row's cell
            return None
        columns = [Column.of_plain(list(p) if isinstance(p, tuple) else p) for p in parts]
        if not all(c.is_valid() and len(c) == len(columns[0]) for c in columns):
            return None
        return _table(outer, columns, None)
    records = [{label(key): cell for key, cell in part.items()} for part in parts]
    inner = list(dict.fromkeys(key for record in records for key in record))
    if not 0 < len(inner) * len(records) <= _MOST_CELLS:
        return None
    if outer is None or len(names.intersection(inner)) > len(names.intersection(outer)):
        return _table(inner, [Column.of_plain([r.get(k) for r in records]) for k in inner], outer)
    return _table(outer, [Column.of_plain([r.get(k) for k in inner]) for r in records], inner)


def index_of(labels: list[Any], levels: int) -> list[Column]:
    """Return a dict's keys as row labels. Tuples of that many levels are taken apart."""
    tuples = is_list(labels, tuple) and {len(key) for key in labels} == {levels}
    return [Column.of_plain(list(level)) for level in (zip(*labels) if tuples else [labels])]


def _table(names: list[Any], data: list[Column], labels: list[Any] | None) -> Table:
    if labels is None:
        return Table(names, [Column.of_plain(np.arange(len(data[0])))], data, [None], [None], True)
    index = index_of(labels, max(1, len(labels[0])) if is_list(labels, tuple) else 1)
    return Table(names, index, data, [None] * len(index), [None])
