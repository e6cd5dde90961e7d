"""Pair the rows of two tables that are laid out alike, and compare their cells."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import arrays
from ..difference import Difference, Mismatch, unsure, worst
from ..display import label, show
from ..fingerprint import fingerprint
from ..matching import pair_rows
from ..rules import WHOLE, Rules
from .column import is_missing
from .labels import has_real_labels, is_renumbered
from .layout import Arranged
from .order import differs_at_cut_off, order_problem
from .table import Table

_MOST_CELLS = 200


class Rows:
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
        place = place_of(self.table, column - self.keys, self.where)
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


def place_of(table: Table, column: int, where: str) -> str:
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
