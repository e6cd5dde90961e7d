"""A DataFrame or Series as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..display import label, printable, show
from ..snapshot import Snapshot, is_instance, is_list, restore
from .column import Column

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

    def meaning(self) -> Any:
        labels = [] if self.numbered else self.index
        by_name = sorted(zip(map(str, self.columns or [""]), self.data), key=lambda pair: pair[0])
        return [level.simplify() for level in labels], [(n, c.simplify()) for n, c in by_name]

    def has_nan(self) -> bool:
        return any(column.missing().any() for column in self.data)

    def warning(self) -> str | None:
        for name, column in zip(self.columns or [None], self.data):
            if len(column) and column.missing().all():
                what = "a Series" if self.columns is None else f"a column {show(name)}"
                return f"{what} in which every value is missing"
        return None

    def describe(self) -> str:
        return f"{self.noun()} of {len(self)} row{'s' * (len(self) != 1)}"

    def noun(self) -> str:
        return "a Series" if self.columns is None else "a DataFrame"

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
