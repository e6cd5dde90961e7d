"""One column of a table, or one level of its row labels."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..display import label
from ..objects import ObjectArray, object_array
from ..snapshot import Snapshot, is_array, is_instance, is_list, restore
from ..times import Time, TimeArray

# pandas reads files and allocates memory for some names of types, and a name comes from a sandbox.
_SAFE_DTYPE = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|boolean|string|period\[[A-Z-]{1,9}\]")
_TIME_ZONE = re.compile(r"datetime64\[\w+, ([A-Z][\w/:+-]{1,40})\]")


@dataclass(frozen=True)
class Column(Snapshot):
    tag = "column"

    dtype: str
    """The pandas name of the type; empty if it is not known."""
    values: np.ndarray | TimeArray | list[Any]
    codes: np.ndarray | None = None
    """If given, `values` are the distinct ones, and row i has `values[codes[i]]`; -1 is missing."""
    offsets: np.ndarray | None = None
    """For times in a zone, `values` are in UTC, and the zone is this many minutes ahead."""

    @classmethod
    def capture(cls, value: Any) -> Any:
        """Return a pandas Index or extension array as a NumPy array, and a dtype as its name."""
        if isinstance(value, np.dtype) or is_instance(
            value, "pandas.api.extensions", "ExtensionDtype"
        ):
            return str(value)
        if is_instance(value, "pandas", "Index") or is_instance(
            value, "pandas.api.extensions", "ExtensionArray"
        ):
            return np.asarray(value)
        return None

    @classmethod
    def of(cls, series: Any) -> Column:
        """Return the column that holds the values of a Series or a one-level Index."""
        import pandas as pd

        dtype, array = series.dtype, series.array
        if isinstance(dtype, pd.DatetimeTZDtype):
            utc = array.tz_convert(None)
            minutes = np.nan_to_num((array.tz_localize(None) - utc).total_seconds()) // 60
            return cls(str(dtype), np.asarray(utc), offsets=minutes.astype(np.int16))
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            return cls(str(dtype), series.to_numpy())
        if isinstance(dtype, pd.CategoricalDtype):
            name = "ordered category" if dtype.ordered else "category"
            return cls(name, list(dtype.categories), array.codes)
        try:
            codes, distinct = pd.factorize(series)
        except TypeError:  # cells that hold lists or arrays
            return cls(str(dtype), list(array))
        numeric = getattr(dtype, "kind", "O") in "biuf"
        values = np.array(distinct.tolist()) if numeric else list(distinct)
        return cls(str(dtype), values, codes.astype(np.int32))

    @classmethod
    def of_plain(cls, values: Any) -> Column:
        """Return the column that holds a vector or list of unpacked values."""
        if is_array(values, "U"):
            values = values.tolist()
        return cls("", values)

    def is_valid(self) -> bool:
        values = self.values.ticks if isinstance(self.values, TimeArray) else self.values
        if type(self.dtype) is not str or not (is_array(values, "biufc", 1) or is_list(values)):
            return False
        if self.offsets is not None:
            times = isinstance(self.values, TimeArray) and self.values.dtype.startswith("<M")
            if not (times and is_array(self.offsets, "i", 1) and len(self.offsets) == len(values)):
                return False
        return self.codes is None or (
            is_array(self.codes, "i", 1)
            and not isinstance(self.values, TimeArray)
            and bool(np.all((self.codes >= -1) & (self.codes < np.int64(len(values)))))
        )

    def __len__(self) -> int:
        if self.codes is not None:
            return len(self.codes)
        return len(self.values.ticks if isinstance(self.values, TimeArray) else self.values)

    def take(self, rows: np.ndarray) -> Column:
        """Return the given rows, in that order."""
        if self.codes is not None:
            return replace(self, codes=self.codes[rows])
        if isinstance(self.values, TimeArray):
            times = replace(self.values, ticks=self.values.ticks[rows])
            offsets = None if self.offsets is None else self.offsets[rows]
            return replace(self, values=times, offsets=offsets)
        if isinstance(self.values, list):
            return replace(self, values=[self.values[row] for row in rows])
        return replace(self, values=self.values[rows])

    def cells(self) -> np.ndarray:
        """Return a numeric vector, with NaN where missing, or else one of objects, with None."""
        values = self.values
        if isinstance(values, TimeArray):
            texts = self._time_texts(values).astype(object)
            return np.where(texts == "NaT", None, texts)  # type: ignore[call-overload]
        if isinstance(values, list):
            items = [_cell(item) for item in values]
            numeric = all(item is None or isinstance(item, (int, float)) for item in items)
            values = object_array(items)
            if numeric:
                values = np.array([np.nan if item is None else item for item in items])
        if self.codes is None:
            return values
        if np.any(self.codes < 0):
            values = np.append(values, object_array([None]) if values.dtype == object else np.nan)
        return values[self.codes]

    def _time_texts(self, times: TimeArray) -> np.ndarray:
        """Return the times in ISO format, as the clocks of their zone show them."""
        if self.offsets is None:
            return times.simplify()
        local = times.restore() + self.offsets.astype("m8[m]")
        texts = TimeArray(local.dtype.str, local.astype(np.int64)).simplify().tolist()
        zones = [f"{'+-'[m < 0]}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in self.offsets.tolist()]
        return np.array([text + zone * (text != "NaT") for text, zone in zip(texts, zones)], str)

    def labels(self) -> list[Any]:
        """Return the cells as hashable values, which are equal where the cells are."""
        return [label(cell) for cell in self.cells().tolist()]

    def missing(self) -> np.ndarray:
        """Return, for each row, whether it is NaN, NaT, NA or None."""
        return is_missing(self.cells())

    def holds_dates(self) -> bool:
        if isinstance(self.values, list):
            return any(isinstance(item, Time) and item.kind != "Period" for item in self.values)
        return isinstance(self.values, TimeArray)

    def type_name(self) -> str:
        """Return the dtype, with one name for the ways in which pandas versions store text."""
        texts = isinstance(self.values, list) and is_list(self.values, str)
        return "text" if texts and "category" not in self.dtype else self.dtype

    def restore(self) -> Any:
        """Return the values as a pandas Series."""
        import pandas as pd

        values = restore(self.values)
        if "category" in self.dtype and self.codes is not None:
            ordered = self.dtype != "category"
            return pd.Series(pd.Categorical.from_codes(self.codes.copy(), values, ordered=ordered))
        if self.codes is not None:
            values = object_array([*values, np.nan])[self.codes]
        elif isinstance(values, list):
            values = object_array(values)
        series = pd.Series(values, dtype=values.dtype)
        if zone := _TIME_ZONE.fullmatch(self.dtype):
            return series.dt.tz_localize("UTC").dt.tz_convert(zone[1])
        if self.dtype == "str":  # before pandas 3, that name would turn NaN into text
            return series.astype(pd.Series([""]).dtype)
        if _SAFE_DTYPE.fullmatch(self.dtype):
            return series.astype(self.dtype)
        return series if self.dtype == "object" else series.infer_objects()

    def simplify(self, like: Any = None) -> Any:
        if isinstance(self.values, TimeArray):
            return self._time_texts(self.values)
        cells = self.cells()
        if cells.dtype != object:
            return cells
        items = [np.nan if cell is None else cell for cell in cells.tolist()]
        return ObjectArray([len(items)], items).simplify()


def is_missing(cells: np.ndarray) -> np.ndarray:
    """Return, for each of a column's `cells()`, whether it is missing."""
    if cells.dtype == object:
        return np.array([cell is None for cell in cells.tolist()], bool)
    return cells != cells


def _cell(item: Any) -> Any:
    if isinstance(item, Time):
        return item.moment()
    if isinstance(item, Snapshot):
        return item.simplify()
    return None if isinstance(item, float) and item != item else item
