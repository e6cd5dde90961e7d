"""A DataFrame or Series as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..display import label, printable, show
from ..snapshot import Snapshot, is_instance, is_list, restore
from . import comparing
from .column import Column

if TYPE_CHECKING:
    from ..compare import Comparison

_SHOWN_ROWS, _SHOWN_COLUMNS, _CELL_WIDTH = 6, 7, 18


@dataclass(frozen=True)
class Table(Snapshot):
    """A DataFrame, or a Series if `columns` is None."""

    tag = "table"
    library = "pandas"

    columns: list[Any] | None
    index: list[Column]
    """The row labels, with a Column for each level."""
    data: list[Column]
    index_names: list[Any] = field(default_factory=list)
    names: list[Any] = field(default_factory=list)
    """The name of a Series, or of each level of a DataFrame's column labels."""
    numbered: bool = False
    """Whether the row labels are only pandas' own count of the rows, from 0."""

    @classmethod
    def capture(cls, value: Any) -> Table | None:
        if not is_instance(value, "pandas", "Series", "DataFrame"):
            return None
        index = value.index
        levels = [Column.of(index.get_level_values(level)) for level in range(index.nlevels)]
        numbered = (
            is_instance(index, "pandas", "RangeIndex")
            and index.name is None
            and range(index.start, index.stop, index.step) == range(len(index))
        )
        if value.ndim == 1:
            return cls(None, levels, [Column.of(value)], list(index.names), [value.name], numbered)
        data = [Column.of(column) for _, column in value.items()]
        names = list(value.columns.names)
        return cls(list(value.columns), levels, data, list(index.names), names, numbered)

    @classmethod
    def from_fields(cls, *fields: Any) -> Table:
        if len(fields) != 3:
            return cls(*fields)
        # Version 1.0 kept plain lists, and took any integer row labels for a count of the rows.
        columns, labels, data = fields
        levels = list(zip(*labels)) if labels and is_list(labels, tuple) else [labels]
        index = [Column.of_plain(list(level)) for level in levels]
        data = [Column.of_plain(values) for values in data]
        return cls(columns, index, data, [None] * len(index), [None], is_list(labels, int))

    def is_valid(self) -> bool:
        return (
            (self.columns is None or is_list(self.columns))
            and all(is_list(part, Column) for part in (self.index, self.data))
            and all(is_list(part) for part in (self.index_names, self.names))
            and type(self.numbered) is bool
            and len(self.data) == (1 if self.columns is None else len(self.columns))
            and len(self.index) == len(self.index_names) > 0 < len(self.names)
            and all(part.is_valid() and len(part) == len(self) for part in self.index + self.data)
        )

    def __len__(self) -> int:
        return len(self.index[0])

    def row_labels(self) -> list[Any]:
        """Return a hashable label for each row: a tuple if there are several levels."""
        levels = [level.labels() for level in self.index]
        return levels[0] if len(levels) == 1 else list(zip(*levels))

    def take(self, rows: np.ndarray) -> Table:
        """Return the given rows, in that order."""
        index, data = ([column.take(rows) for column in part] for part in (self.index, self.data))
        return replace(self, index=index, data=data, numbered=False)

    def restore(self) -> Any:
        import pandas as pd

        levels, level_names = [level.restore() for level in self.index], restore(self.index_names)
        if self.numbered and np.array_equal(levels[0], np.arange(len(self))):
            index = pd.RangeIndex(len(self))
        elif len(levels) == 1:
            index = pd.Index(levels[0], name=level_names[0])
        else:
            index = pd.MultiIndex.from_arrays(levels, names=level_names)
        names = restore(self.names)
        if self.columns is None:
            table = self.data[0].restore()
            table.name = names[0]
        else:
            data = {position: column.restore() for position, column in enumerate(self.data)}
            table = pd.DataFrame(data, pd.RangeIndex(len(self)))
            table.columns = pd.Index(restore(self.columns), tupleize_cols=len(names) > 1)
            if table.columns.nlevels == len(names):
                table.columns.names = names
        table.index = index
        return table

    def for_judge(self) -> Any:
        return self.restore()

    def simplify(self, like: Any = None) -> Any:
        columns = [column.simplify() for column in self.data]
        if self.columns is None:
            values = columns[0]
            return dict(zip(self.row_labels(), values)) if isinstance(like, dict) else values
        if columns and all(column.cells().dtype != object for column in self.data):
            return np.column_stack(columns)
        columns = [column if isinstance(column, list) else column.tolist() for column in columns]
        return [list(row) for row in zip(*columns)]

    def conform(self, got: Any, comparison: Comparison, where: str) -> Table:
        if self.columns is None and not isinstance(got, Table):
            got = self._series_from(got, comparison, where)
        if not isinstance(got, Table) or (got.columns is None) != (self.columns is None):
            raise comparison.wrong_type(got, self, where)
        return comparing.align(got, self, comparison, where)

    def _series_from(self, got: Any, comparison: Comparison, where: str) -> Table:
        """Return a dict or a vector as a Series. A vector is taken to have this one's labels."""
        if isinstance(got, dict):
            labels = [label(key) for key in got]
            tuples = is_list(labels, tuple) and {len(key) for key in labels} == {len(self.index)}
            index = [
                Column.of_plain(list(level)) for level in (zip(*labels) if tuples else [labels])
            ]
            values = Column.of_plain(list(got.values()))
            return Table(None, index, [values], [None] * len(index), self.names)
        items = got.simplify() if isinstance(got, Snapshot) else got
        if isinstance(items, np.ndarray):
            items = np.asarray(items).ravel() if type(items) is not np.ndarray else items
        column = Column.of_plain(list(items) if isinstance(items, tuple) else items)
        if not column.is_valid() or (len(column) != len(self) and not comparison.any_shape):
            raise comparison.wrong_type(got, self, where)
        if len(column) == len(self):
            return replace(self, data=[column])
        return Table(None, [Column.of_plain(np.arange(len(column)))], [column], [None], [None])

    def differ(self, got: Table, comparison: Comparison, where: str) -> str | None:
        return comparing.differ(got, self, comparison, where)

    def has_nan(self) -> bool:
        return any(column.missing().any() for column in self.data)

    def warning(self) -> str | None:
        for name, column in zip(self.columns or [None], self.data):
            if len(column) and column.missing().all():
                what = "a Series" if self.columns is None else f"a column {show(name)}"
                return f"{what} in which every value is missing"
        return None

    def describe(self) -> str:
        rows = f"{len(self)} row{'s' * (len(self) != 1)}"
        return f"a Series of {rows}" if self.columns is None else f"a DataFrame of {rows}"

    def show(self) -> str:
        head = self.take(np.arange(min(len(self), _SHOWN_ROWS)))
        grid = [["", *head.row_labels()]]
        for name, column in zip(self.columns or [""], head.data[:_SHOWN_COLUMNS]):
            grid.append([name, *column.cells().tolist()])
        texts = [[_cell_text(cell) for cell in column] for column in grid]
        padded = [[text.rjust(max(map(len, column))) for text in column] for column in texts]
        lines = ["  ".join(row).rstrip() for row in zip(*padded)]
        title = self.describe()
        if self.columns is not None:
            title += f" and {len(self.columns)} column{'s' * (len(self.columns) != 1)}"
        cut = len(self) > _SHOWN_ROWS or len(self.data) > _SHOWN_COLUMNS
        return printable(
            "\n".join([title + (", which starts" if cut else ""), *filter(None, lines)])
        )


def _cell_text(cell: Any) -> str:
    text = cell if isinstance(cell, str) else "NaN" if label(cell) is None else show(cell, 2)
    text = " ".join(text[:100].split())
    return text if len(text) <= _CELL_WIDTH + 1 else text[: _CELL_WIDTH - 2] + "..."
