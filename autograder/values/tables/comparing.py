"""Compare two tables: lay the answer out as expected, pair the rows, then compare the cells."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from typing import Any

import numpy as np

from .. import arrays
from ..difference import Difference, Mismatch, plainly, unsure, worst
from ..display import label, show
from ..fingerprint import fingerprint
from ..matching import pair_rows
from ..rules import WHOLE, Rules
from ..same_values import in_another_form
from ..snapshot import leaves
from ..times import name_same_periods
from ..topics import Topic
from .column import Column, is_missing
from .facts import restated
from .labels import has_real_labels, is_renumbered
from .layout import Arranged, arrange, what_differs
from .order import differs_at_cut_off, order_problem
from .table import Table

_MOST_CELLS, _MOST_CODES = 200, 12


def conform(got: Any, expected: Table, rules: Rules, where: str) -> Table:
    """Return the answer in the expected layout, and with its labelled rows in that order."""
    arranged = arrange(got, expected, rules, where)
    table = arranged.table
    _check_types(table, expected, rules, where)
    if not rules.any_shape:
        _check_rows(table, expected, rules, where)
        if has_real_labels(expected, rules) and table.row_labels() != expected.row_labels():
            rows = _Rows(arranged, expected, rules, where)
            if problem := order_problem(rows.got, rows.expected, rules, where):
                raise Mismatch(problem)
            table = table.take(rows.pairing())
    if doubt := worst(arranged.doubts):
        raise Mismatch(doubt)
    return table


def differ(got: Any, expected: Table, rules: Rules, where: str) -> Difference | None:
    """Return how an answer differs from the expected table, or None."""
    if rules.ordered is None and expected.columns and expected.columns == expected.row_labels():
        rules = replace(rules, ordered=False)  # a matrix of correlations, whose columns are free
    try:
        is_numbered = isinstance(got, Table) and got.numbered
        arranged = _relabelled(arrange(got, expected, rules, where), expected, rules, is_numbered)
        if arranged.doubts:  # the types may differ only because other columns stand in for ours
            _check_types(arranged.table, expected, rules, where)
        _check_rows(arranged.table, expected, rules, where)
    except Mismatch as mismatch:
        if found := _in_another_layout(got, expected, rules, where):
            return found.with_detail(mismatch.difference) if found.unsure else found
        raise
    _check_types(arranged.table, expected, rules, where)
    problem = _Rows(arranged, expected, rules, where).problem()
    if problem and not problem.unsure and problem.cells:
        # What is no table was laid out by a guess, and numbers such as a cluster's are free.
        is_unsettled = _is_nested(got) or _are_codes(expected, rules)
        if is_unsettled and (doubt := in_another_form(got, expected, rules)):
            return doubt.with_detail(problem)
        if arranged.doubts:
            return restated(got, expected, rules) or _renamed(got, expected, problem, where)
        # A function's names come from its inputs, but a student types those of a table of results.
        if rules.is_variable and all(
            column == arranged.positions[0] and expected.data[0].cells().dtype == object
            for _, column in problem.cells
        ):
            return restated(arranged.table, expected, rules) or problem
    return worst([problem, *arranged.doubts])


def _in_another_layout(got: Any, expected: Table, rules: Rules, where: str) -> Difference | None:
    """Return what more can be said of a table that we cannot lay out as ours: mostly, a doubt."""
    if not isinstance(got, Table) or rules.dtypes:
        return None
    is_transposed = set(expected.row_labels()) == set(map(label, got.columns or ()))
    if is_transposed and expected.names != [None] and rules.asks_for(Topic.ROWS):
        return plainly(f"{where} has its rows and columns exchanged.")
    if doubt := restated(got, expected, rules):
        return doubt
    names = [label(name) for name in expected.columns or ()]
    have = {label(name) for name in (*got.index_names, *(got.columns or got.names))}
    asked = {name for name in names if rules.may_want_column(name)}
    kept = [n for n, name in enumerate(names) if name in have]
    # The columns of a pivot table or of an encoding are data, which no question lists.
    others = (set(column.labels()) for n, column in enumerate(expected.data) if n not in kept)
    are_data = expected.names != [None] or all(cells <= {0, 1} for cells in others)
    if 0 < len(kept) < len(names) and asked <= have and not are_data:
        columns, data = ([part[n] for n in kept] for part in (names, expected.data))
        lacking = sorted(map(str, set(names) - have))
        doubt = unsure("The table lacks some of our columns", "keep them", fingerprint(lacking))
        with contextlib.suppress(Mismatch):
            rest = differ(got, replace(expected, columns=columns, data=data), rules, where)
            return worst([rest, doubt])
    fields = [len(t.data) + len(t.index) * has_real_labels(t, rules) for t in (got, expected)]
    is_unselected = bool(names) and asked == set(names) <= have and fields[0] > fields[1]
    if len(got) > len(expected) or fields[0] < fields[1] or is_unselected:
        return None
    return in_another_form(got, expected, rules)


def _is_nested(value: Any) -> bool:
    parts = list(value.values()) if isinstance(value, dict) else value
    return isinstance(parts, (list, tuple)) and len(leaves(parts)) > len(parts)


def _are_codes(table: Table, rules: Rules) -> bool:
    """Return whether a variable's rows are labelled 0, 1, 2 and so on, as a few clusters are."""
    is_few = rules.is_lab_work and len(table) <= _MOST_CODES and not table.numbered
    return is_few and table.row_labels() == list(range(len(table)))


def _renamed(got: Any, expected: Table, problem: Difference, where: str) -> Difference:
    """Return that the columns are wrong if their names differ too, or else the cells' problem."""
    if isinstance(got, Table) and got.columns and expected.columns:
        have = [label(name) for name in (*got.index_names, *got.columns)]
        if missing := [name for name in map(label, expected.columns) if name not in have]:
            text = f"{where} has the wrong columns: it lacks {show(missing)}."
            return Difference(text, "The table does not have the right columns.")
    return problem


class _Rows:
    """The cells of an arranged answer and of the expected table: the keys, then the values."""

    def __init__(self, arranged: Arranged, expected: Table, rules: Rules, where: str) -> None:
        self.arranged, self.table, self.rules, self.where = arranged, expected, rules, where
        self.keys = len(expected.index) * has_real_labels(expected, rules)
        self.got, self.expected = (
            [column.cells() for column in (*table.index[: self.keys], *table.data)]
            for table in (arranged.table, expected)
        )
        self.atols = [rules.atol_for(column) for column in self.expected]

    def agree(self, column: int, got: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """Return, for each row, whether the cells agree. `expected` may be one cell for all."""
        if got.dtype != object and expected.dtype != object:
            return self.rules.agree(got, expected, self.atols[column])
        pairs = zip(got.tolist(), np.broadcast_to(expected, got.shape).tolist())
        return np.array([_same_cell(a, b, self.rules) for a, b in pairs], bool)

    def pairing(self) -> np.ndarray:
        """Return the answer's row for each expected one. Text and integers identify a row best."""
        columns = list(range(len(self.expected)))
        columns.sort(key=lambda n: n >= self.keys and self.expected[n].dtype.kind == "f")
        got, expected = ([side[n] for n in columns] for side in (self.got, self.expected))
        return pair_rows(got, expected, lambda n, a, b: self.agree(columns[n], a, b))

    def wrong_cells(self, order: np.ndarray) -> np.ndarray:
        pairs = enumerate(zip(self.got, self.expected))
        agreeing = [self.agree(n, got[order], expected) for n, (got, expected) in pairs]
        return ~np.array(agreeing, bool).reshape(len(self.got), len(order)).T

    def problem(self) -> Difference | None:
        in_place = np.arange(len(self.table))
        wrong = self.wrong_cells(in_place)
        if not wrong.any():
            return self._row_numbers()
        as_given = self._describe(in_place, wrong)
        if as_given.unsure:
            return as_given
        order = self.pairing()
        still_wrong = self.wrong_cells(order)
        paired = self._describe(order, still_wrong) if still_wrong.any() else None
        if not paired or paired.unsure:
            as_read = self._is_in_order_of_data(order)
            misplaced = order_problem(self.got, self.expected, self.rules, self.where, as_read)
            return worst([misplaced, paired])
        if differs_at_cut_off(
            self.got, self.expected, np.flatnonzero(still_wrong.any(axis=1)), self.rules
        ):
            reason = "Other rows than ours stand in the last place, for which several may tie"
            trait = fingerprint(self.arranged.table)
            return unsure(reason, "break ties as the question says", trait).with_detail(paired)
        return paired if self.keys or still_wrong.sum() < wrong.sum() else as_given

    def _is_in_order_of_data(self, order: np.ndarray) -> bool:
        """Return whether our rows stand as in the data, going by the numbers that both kept."""
        if self.keys or self.rules.ordered:
            return False
        numbers = self.table.row_labels()
        return numbers == sorted(numbers) == self.arranged.table.take(order).row_labels()

    def _row_numbers(self) -> Difference | None:
        """Return a doubt if integer labels that may be more than row numbers are not ours."""
        got, expected = self.arranged.table, self.table
        if self.keys or expected.numbered or got.row_labels() == expected.row_labels():
            return None
        if is_renumbered(got, expected, self.rules):
            return None
        detail = f"They should be {show(expected.row_labels())}."
        trait = fingerprint(got.row_labels())
        return unsure("The row labels are not ours", "keep each row's label", trait, detail)

    def _excuse(self, column: int, order: np.ndarray) -> Difference | None:
        """Return why a column may be acceptable, by itself or as one of a matrix of floats."""
        got, expected, rules = self.got[column][order], self.expected[column], self.rules
        if column < self.keys:
            return None
        if doubt := rules.near_miss(got, expected) or arrays.by_convention(got, expected, rules):
            return doubt
        floats = [n for n, cells in enumerate(self.expected) if cells.dtype.kind == "f"]
        if column not in floats or any(self.got[n].dtype.kind != "f" for n in floats):
            return None
        got, expected = (np.transpose([s[n] for n in floats]) for s in (self.got, self.expected))
        return arrays.other_signs(got[order], expected) if rules.is_lab_work else None

    def _describe(self, order: np.ndarray, wrong: np.ndarray) -> Difference:
        """Return the first column that differs, as a doubt if every such column nearly agrees."""
        columns = np.flatnonzero(wrong.any(axis=0)).tolist()
        doubts = [self._excuse(n, order) for n in columns]
        column = next((n for n, doubt in zip(columns, doubts) if not doubt), columns[0])
        rows = np.flatnonzero(wrong[:, column])
        have, want = (
            "a missing value" if is_missing(cell)[0] else show(cell[0])
            for cell in (self.got[column][order[rows[:1]]], self.expected[column][rows[:1]])
        )
        place = _place(self.table, column - self.keys, self.where)
        count = f"{len(rows)} of the {len(order)} entries of {place} differ"
        row = self.arranged.table.take(order[rows[:1]]).row_labels()[0]
        is_ours = row in self.table.row_labels()  # or else it is text that the student chose
        positions = [None] * self.keys + self.arranged.positions
        cells = [
            (int(order[r]), positions[n]) for r, n in np.argwhere(wrong)[:_MOST_CELLS].tolist()
        ]
        difference = Difference(
            f"{count}. In row {show(row)} you have {have}, not {want}.",
            f"{count}, first in row {show(row)}." if is_ours else f"{count}.",
            cells=[(row, column) for row, column in cells if column is not None],
        )
        doubt = worst(doubts) if all(doubts) else None
        return doubt.with_detail(difference) if doubt else difference


def _place(table: Table, column: int, where: str) -> str:
    if table.columns is None or column < 0:
        return where
    return f"column {show(table.columns[column])}" + ("" if where == WHOLE else f" of {where}")


def _same_cell(got: Any, expected: Any, rules: Rules) -> bool:
    if type(expected) is str:
        return type(got) is str and got == expected
    if label(got) is None or label(expected) is None:
        return label(got) is label(expected)
    try:
        ours = arrays.as_array(expected, expected, "")
        return bool(rules.agree(arrays.conform(got, ours, rules, ""), ours).all())
    except Mismatch:
        return fingerprint(got) == fingerprint(expected)


def _check_types(got: Table, expected: Table, rules: Rules, where: str) -> None:
    for position, (theirs, ours) in enumerate(zip(got.data, expected.data)):
        have, want = _contents(theirs), _contents(ours)
        if rules.dtypes and theirs.type_name() != ours.type_name():
            found = f"it is {theirs.type_name()[:40]}" if theirs.dtype else "it has none"
            problem = f"should have the type {ours.type_name()}, but {found}"
        elif have and want and have != want and theirs.dtype:
            problem = f"should hold {want}, but it holds {have}"
        else:
            continue
        place = _place(expected, position, where)
        raise Mismatch(Difference(f"{place} {problem}.", f"{place} has the wrong type of values."))


def _contents(column: Column) -> str:
    """Return what sort of values a column holds, or nothing if all are missing."""
    cells = column.cells()
    if is_missing(cells).all():
        return ""
    if column.holds_dates():
        return "dates or times"
    return "text or other objects" if cells.dtype == object else "numbers"


def _check_rows(got: Table, expected: Table, rules: Rules, where: str) -> None:
    count = f"has {len(got)} rows, but should have {len(expected)}"
    if has_real_labels(expected, rules):
        if problem := what_differs(got.row_labels(), expected.row_labels(), "label"):
            problem += f". It {count}" * (len(got) != len(expected))
            text = f"The row labels of {where} are wrong: {problem}."
            raise Mismatch(Difference(text, "The row labels are not the right ones."))
    elif len(got) != len(expected):
        raise Mismatch(Difference(f"{where} {count}.", "The table has the wrong number of rows."))


def _relabelled(arranged: Arranged, expected: Table, rules: Rules, is_numbered: bool) -> Arranged:
    """Return the answer with the expected row labels, and a doubt, if it words them otherwise.

    Bins, months and codes have many spellings. Row numbers are none of them, and neither is
    another row's label.
    """
    got = arranged.table
    if len(got) != len(expected) or not has_real_labels(expected, rules):
        return arranged
    index, is_reworded = list(got.index), False
    for level, ours in enumerate(expected.index):
        have, want = index[level].labels(), ours.labels()
        one_to_one = len(set(zip(have, want))) == len(set(have)) == len(set(want))
        shared = set(have) & set(want)
        moved = any(a != b and {a, b} & shared for a, b in zip(have, want))
        counts_rows = is_numbered and have == list(range(len(have)))
        if one_to_one and have != want and not moved and not counts_rows:
            is_period = any(c.dtype.startswith("period") for c in (index[level], ours))
            is_free = name_same_periods(have, want, is_period)
            is_free &= not rules.asks_for(Topic.FORM_OF_DATES)
            index[level], is_reworded = ours, is_reworded or not is_free
    if all(a is b for a, b in zip(index, got.index)):
        return arranged
    have, want = got.row_labels(), expected.row_labels()
    reason, detail = (
        "The rows are labelled otherwise than ours",
        f"It has {show(have)} for {show(want)}.",
    )
    doubt = unsure(reason, "label them as the question says", fingerprint(have), detail)
    doubts = arranged.doubts + [doubt] * is_reworded
    relabelled = Arranged(replace(got, index=index), arranged.positions, doubts)
    problem = _Rows(relabelled, expected, rules, "").problem()
    return arranged if problem and not problem.unsure else relabelled
