"""SciPy sparse matrices. The format does not matter, and a dense array may stand for one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import as_array
from .difference import Difference, Mismatch, wrong_type
from .display import show
from .rules import Rules
from .snapshot import Opaque, Snapshot, has_nan, is_array, is_instance

_MOST_DENSE_ENTRIES = 2**23


@dataclass(frozen=True)
class SparseMatrix(Snapshot):
    """A matrix in compressed sparse row form, with each position stored at most once."""

    tag = "sparse"
    library = "scipy.sparse"

    row_starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    width: int
    is_matrix: bool
    """Whether `*` is the matrix product, as for csr_matrix but not csr_array."""

    @classmethod
    def capture(cls, value: Any) -> Any:
        if not is_instance(value, "scipy.sparse", "spmatrix", "sparray"):
            return None
        if value.ndim != 2:
            return value.toarray()
        rows = value.tocsr(copy=True)
        rows.sum_duplicates()
        is_matrix = is_instance(value, "scipy.sparse", "spmatrix")
        return cls(rows.indptr, rows.indices, rows.data, rows.shape[1], is_matrix)

    def is_valid(self) -> bool:
        starts, columns = self.row_starts, self.columns
        return (
            is_array(starts, "i", 1)
            and is_array(columns, "i", 1)
            and is_array(self.values, "biufc", 1)
            and type(self.is_matrix) is bool
            and type(self.width) is int
            and 0 <= self.width < 2**36
            and starts[0] == 0
            and starts[-1] == len(columns) == len(self.values)
            and bool(np.all(starts[:-1] <= starts[1:]))
            and bool(np.all((columns >= 0) & (columns < np.int64(self.width))))
            and bool(np.all(np.diff(self._positions()) > 0))
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.row_starts) - 1, self.width

    def _positions(self) -> np.ndarray:
        """Return where each stored value would be in the flattened dense matrix."""
        rows = np.repeat(np.arange(self.shape[0], dtype=np.int64), np.diff(self.row_starts))
        return rows * self.width + self.columns

    def restore(self) -> Any:
        from scipy import sparse

        make = sparse.csr_matrix if self.is_matrix else sparse.csr_array
        return make((self.values, self.columns, self.row_starts), self.shape, copy=True)

    def for_judge(self) -> Any:
        return self.restore()

    def simplify(self, like: Any = None) -> Any:
        fits = getattr(like, "shape", None) == self.shape or isinstance(like, (list, tuple))
        if not fits or self.shape[0] * self.width > _MOST_DENSE_ENTRIES:
            return Opaque(self.describe())
        dense = np.zeros(self.shape, self.values.dtype)
        dense.flat[self._positions()] = self.values
        return dense

    def _values_at(self, positions: np.ndarray) -> np.ndarray:
        values = np.zeros(len(positions), self.values.dtype)
        values[np.searchsorted(positions, self._positions())] = self.values
        return values

    def has_nan(self) -> bool:
        return has_nan(self.values)

    def describe(self) -> str:
        return f"a sparse matrix of shape {self.shape}"

    def show(self) -> str:
        return f"{self.describe()} with {np.count_nonzero(self.values)} non-zero entries"


def conform(got: Any, expected: SparseMatrix, rules: Rules, where: str) -> SparseMatrix:
    """Return a sparse or dense matrix as a sparse one of the expected shape, or raise Mismatch."""
    if not isinstance(got, SparseMatrix):
        dense = as_array(got, expected, where)
        if not is_array(np.asarray(dense), "biufc", 2):
            raise wrong_type(got, expected, where)
        rows, columns = np.nonzero(dense)
        starts = np.searchsorted(rows, np.arange(len(dense) + 1))
        got = SparseMatrix(starts, columns, dense[rows, columns], dense.shape[1], False)
    if got.shape != expected.shape and not rules.any_shape:
        raise Mismatch(Difference(f"{where} should have shape {expected.shape}, not {got.shape}."))
    return SparseMatrix(got.row_starts, got.columns, got.values, got.width, expected.is_matrix)


def differ(got: Any, expected: SparseMatrix, rules: Rules, where: str) -> Difference | None:
    """Return how a matrix differs from the expected one, or None."""
    got = conform(got, expected, rules, where)
    positions = np.union1d(got._positions(), expected._positions())
    theirs, ours = got._values_at(positions), expected._values_at(positions)
    wrong = np.flatnonzero(~rules.agree(theirs, ours))
    if not len(wrong):
        return None
    place = list(divmod(int(positions[wrong[0]]), expected.width))
    return Difference(
        f"{len(wrong)} of the {expected.shape[0] * expected.width} entries of {where} differ. "
        f"At {place} you have {show(theirs[wrong[0]])}, not {show(ours[wrong[0]])}."
    )
