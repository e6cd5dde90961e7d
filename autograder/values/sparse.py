"""SciPy sparse matrices. The format does not matter, and a dense array may stand for one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .display import sentence, show
from .snapshot import Mismatch, Opaque, Snapshot, has_nan, is_array, is_instance

if TYPE_CHECKING:
    from .compare import Comparison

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

    def conform(self, got: Any, comparison: Comparison, where: str) -> SparseMatrix:
        if not isinstance(got, SparseMatrix):
            dense = comparison.as_array(got, self, where)
            if not is_array(np.asarray(dense), "biufc", 2):
                raise comparison.wrong_type(got, self, where)
            rows, columns = np.nonzero(dense)
            starts = np.searchsorted(rows, np.arange(len(dense) + 1))
            got = SparseMatrix(starts, columns, dense[rows, columns], dense.shape[1], False)
        if got.shape != self.shape and not comparison.any_shape:
            raise Mismatch(sentence(f"{where} should have shape {self.shape}, not {got.shape}."))
        return SparseMatrix(got.row_starts, got.columns, got.values, got.width, self.is_matrix)

    def differ(self, got: SparseMatrix, comparison: Comparison, where: str) -> str | None:
        positions = np.union1d(got._positions(), self._positions())
        theirs, ours = got._values_at(positions), self._values_at(positions)
        wrong = np.flatnonzero(~comparison.agree(theirs, ours))
        if not len(wrong):
            return None
        place = list(divmod(int(positions[wrong[0]]), self.width))
        return (
            f"{len(wrong)} of the {self.shape[0] * self.width} entries of {where} differ. "
            f"At {place} you have {show(theirs[wrong[0]])}, not {show(ours[wrong[0]])}."
        )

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
