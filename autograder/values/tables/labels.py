"""Tell row labels that mean something from row numbers that filtering or sorting left over.

Only integers with no name are in doubt, and pandas does not record where they came from.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from ..rules import Rules
from ..snapshot import is_array, is_list, leaves
from .table import Table

_MANY_LABELS = 20


def has_real_labels(table: Table, rules: Rules) -> bool:
    """Return False if the row labels are row numbers, perhaps left over from a larger table."""
    if table.columns is None and table.names[0] in ("count", "proportion"):
        return True  # from value_counts
    if table.numbered:
        return False
    if not has_unnamed_integers(table):
        return True
    labels = table.row_labels()
    if _are_input_values(labels, rules):
        return True
    if table.columns is not None or table.names != [None]:
        return False
    # A Series with no name was not a column. Its labels are row numbers if an input has them too.
    if rules.is_variable:  # nobody writes a long and uneven run of labels by hand
        return len(labels) < _MANY_LABELS or _is_even(labels)
    return not any(set(labels) <= set(t.row_labels()) for t in input_tables(rules))


def _are_input_values(labels: list[int], rules: Rules) -> bool:
    """Return whether labels are among the values of a function's inputs, and are no row numbers."""
    tables, wanted = input_tables(rules), set(labels)
    if any(wanted <= set(table.row_labels()) for table in tables):
        return False
    vectors = [column.cells() for table in tables for column in table.data]
    for value in (value for trial in rules.inputs or () for value in trial.values()):
        if is_list(value, int) or is_array(value, "iu", 1):
            vectors.append(np.asarray(value))
    return any(
        vector.dtype.kind in "iu"
        and max(labels, default=0) >= len(vector)
        and wanted <= set(vector.tolist())
        for vector in vectors
    )


def input_tables(rules: Rules) -> list[Table]:
    return [value for value in leaves(rules.inputs) if isinstance(value, Table)]


def has_unnamed_integers(table: Table) -> bool:
    return table.index_names == [None] and table.index[0].cells().dtype.kind in "iu"


def is_renumbered(got: Table, expected: Table, rules: Rules) -> bool:
    """Return whether `got` had its index reset where `expected` has left-over row numbers."""
    if has_real_labels(expected, rules) or _may_be_typed(expected, rules):
        return False
    labels, wanted = got.row_labels(), expected.row_labels()
    # Sorting after the reset shuffles the new numbers.
    if set(labels) == set(range(len(got))) or labels == list(range(1, len(got) + 1)):
        return True
    if rules.inputs is None or not has_unnamed_integers(got):
        return False
    # A reset at an earlier step leaves other numbers. It does not shuffle the same ones, and it
    # shifts them only down, when they run on without a gap.
    shifts = {a - b for a, b in zip(labels, wanted)}
    may_shift = min(shifts, default=0) < 0 and _is_even(wanted) and abs(wanted[1] - wanted[0]) == 1
    shifted = len(labels) > 2 and len(shifts) == 1
    return set(labels) != set(wanted) and (may_shift or not shifted)


def _may_be_typed(table: Table, rules: Rules) -> bool:
    """Return whether a few rising labels are all that names rows of numbers, as values of k do."""
    if not table.columns or len(table) >= _MANY_LABELS or input_tables(rules):
        return False
    labels = table.row_labels()
    is_rising = labels == sorted(labels) != list(range(len(labels)))
    return is_rising and all(column.cells().dtype != object for column in table.data)


def with_labels_settled(table: Table, sources: list[Any]) -> Table:
    """Return the reference's table, marked with what its `sources` show about its integer labels.

    The sources are the real tables and arrays that it may have been made from. A Series with the
    labels of a filtered DataFrame gets a name, as a column has, so that they count as row numbers.
    An even run past the rows of every source, such as years, gets a named index, and must be kept.
    """
    if table.numbered or not has_unnamed_integers(table) or len(table) < 2:
        return table
    labels = table.row_labels()
    frames = [source for source in sources if hasattr(source, "columns")]
    if table.columns is None and table.names == [None]:
        indexes = (frame.index for frame in frames if len(frame) == len(labels))
        if not _is_even(labels) and any(i.name is None and set(i) == set(labels) for i in indexes):
            return replace(table, names=[""])
    for source in sources:
        most_rows = source.size if hasattr(source, "ndim") else len(source)  # as after `melt`
        if most_rows > max(labels) or (hasattr(source, "loc") and labels[-1] in source.index):
            return table
    return replace(table, index_names=[""]) if _is_even(labels) else table


def _is_even(labels: list[int]) -> bool:
    return len(set(np.diff(labels).tolist())) == 1
