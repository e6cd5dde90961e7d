"""Dates, durations, periods and intervals. Each is compared by its text."""

from __future__ import annotations

import contextlib
import datetime
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from .display import printable
from .snapshot import Snapshot, is_array, is_instance, is_list, restore

_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d)?)?)?")
_QUARTER = re.compile(r"(\d{4})[ -]?Q([1-4])|Q([1-4])[ -](\d{4})", re.ASCII)
_TIME_DTYPE = re.compile(r"<[Mm]8\[(Y|M|W|D|h|m|s|ms|us|ns)\]")
_ISO_CLASSES: dict[str, Any] = {
    "datetime": datetime.datetime,
    "date": datetime.date,
    "time": datetime.time,
}


@dataclass(frozen=True)
class Time(Snapshot):
    """One date, time of day, duration or period."""

    tag = "time"

    kind: str
    text: str
    frequency: str = ""
    """For a period."""

    @classmethod
    def capture(cls, value: Any) -> Time | float | None:
        if type(value).__name__ in ("NaTType", "NAType"):
            return float("nan")
        if is_instance(value, "pandas", "Timestamp"):
            return cls("Timestamp", value.isoformat())
        if is_instance(value, "pandas", "Period"):
            return cls("Period", str(value), value.freqstr)
        if isinstance(value, datetime.timedelta):
            return cls("timedelta", duration_text(value.total_seconds()))
        kinds = [kind for kind, base in _ISO_CLASSES.items() if isinstance(value, base)]
        return cls(kinds[0], value.isoformat()) if kinds else None

    def is_valid(self) -> bool:
        known = ("Timestamp", "Period", "timedelta", *_ISO_CLASSES)
        short = all(type(text) is str and len(text) < 60 for text in vars(self).values())
        # pandas would read other text, such as "now", as a time too.
        return short and self.kind in known and self.text.lstrip("-")[:1].isdigit()

    def restore(self) -> Any:
        if self.kind in _ISO_CLASSES:
            return _ISO_CLASSES[self.kind].fromisoformat(self.text)
        if self.kind == "timedelta":
            return datetime.timedelta(seconds=float(self.text.partition(" ")[0]))
        import pandas as pd

        if self.kind == "Period":
            return pd.Period(self.text, self.frequency)
        return pd.Timestamp(self.text)

    def simplify(self, like: Any = None) -> str | int:
        if isinstance(like, Time) and like.moment() == self.moment():
            return like.simplify()
        is_year = self.kind == "Period" and self.text.isdecimal()
        return int(self.text) if is_year and not isinstance(like, str) else self.text

    def moment(self) -> str | int:
        """Return what is compared: a date is its midnight, and a period of a year its number."""
        return f"{self.text}T00:00:00" if self.kind == "date" else self.simplify()

    def is_written_as(self, text: str) -> bool:
        """Return whether a text spells this time. A month stands for its first or last day."""
        ours, theirs = (instant(str(one)) for one in (self.moment(), text))
        if ours is None or theirs is None:
            return False
        month, other = sorted((ours, theirs), key=lambda one: one.dtype != "M8[M]")
        ends = month.dtype == "M8[M]" and other == month + 1 - np.timedelta64(1, "D")
        return bool(ours == theirs or ends)

    def describe(self) -> str:
        return f"a {self.kind}"

    def show(self) -> str:
        return printable(self.text)


@dataclass(frozen=True)
class TimeArray(Snapshot):
    """NumPy dates or durations."""

    tag = "times"

    dtype: str
    ticks: np.ndarray

    @classmethod
    def capture(cls, value: Any) -> TimeArray | None:
        numpy_value = isinstance(value, (np.ndarray, np.generic))
        if not numpy_value or not _TIME_DTYPE.fullmatch(value.dtype.str):
            return None
        return cls(value.dtype.str, np.asarray(value).astype(np.int64))

    def is_valid(self) -> bool:
        return bool(_TIME_DTYPE.fullmatch(self.dtype)) and is_array(self.ticks, "i")

    def restore(self) -> Any:
        return self.ticks.astype(self.dtype)[()]

    def simplify(self, like: Any = None) -> Any:
        if isinstance(like, Time) and not self.ticks.ndim:
            return Time("Timestamp", self.simplify().item()).simplify(like)
        times = self.ticks.astype(self.dtype).ravel()
        if times.dtype.kind == "m":
            seconds = times.astype("m8[us]") / np.timedelta64(1, "s")
            texts = [duration_text(length) for length in seconds.tolist()]
        else:
            texts = np.datetime_as_string(times.astype("M8[us]")).tolist()
            texts = [text.replace(".000000", "") for text in texts]
        return np.array(texts, str).reshape(self.ticks.shape)

    def for_judge(self) -> Any:
        return self.restore()

    def has_nan(self) -> bool:
        return bool(np.isnat(self.ticks.astype(self.dtype)).any())


@dataclass(frozen=True)
class Interval(Snapshot):
    """A pandas Interval, such as `pd.cut` gives."""

    tag = "interval"

    left: float | Time
    right: float | Time
    closed: str

    @classmethod
    def capture(cls, value: Any) -> Interval | None:
        if not is_instance(value, "pandas", "Interval"):
            return None
        return cls(value.left, value.right, value.closed)

    def is_valid(self) -> bool:
        ends = all(isinstance(end, (int, float, Time)) for end in (self.left, self.right))
        return ends and type(self.closed) is str

    def restore(self) -> Any:
        import pandas as pd

        return pd.Interval(restore(self.left), restore(self.right), self.closed)

    def simplify(self, like: Any = None) -> str:
        left, right = (
            end.text if isinstance(end, Time) else f"{end:.10g}" for end in (self.left, self.right)
        )
        opener = "[" if self.closed in ("left", "both") else "("
        closer = "]" if self.closed in ("right", "both") else ")"
        return f"{opener}{left}, {right}{closer}"


def instant(text: str) -> Any:
    """Return the NumPy month, day or time that a text spells without a zone, or None."""
    if quarter := _QUARTER.fullmatch(text):
        number, year = sorted(filter(None, quarter.groups()), key=len)
        return np.datetime64(f"{year}-{3 * int(number) - 2:02}")
    for spelling in ("%b %Y", "%B %Y") if text[:1].isalpha() else ():
        with contextlib.suppress(ValueError):
            return np.datetime64(datetime.datetime.strptime(text, spelling), "M")
    with contextlib.suppress(ValueError):  # no such day
        return np.datetime64(text) if _ISO_DATE.fullmatch(text) else None
    return None


def name_same_periods(got: list[Any], expected: list[Any], is_period: bool) -> bool:
    """Return whether labels name the expected months or quarters, in any of their usual forms.

    Other times may be unparsed text, so they count only if one side `is_period`.
    """
    theirs, ours = _months(got), _months(expected)
    if theirs is None or ours is None:
        times = [instant(str(text)) for text in (*got, *expected)]
        known = is_period and all(time is not None for time in times)
        return known and all(a == b for a, b in zip(times, times[len(got) :]))
    if _is_month_name(expected[0]):  # the author took trouble over them
        return False
    if is_list(got, int) or is_list(expected, int) or _is_month_name(got[0]):
        return np.array_equal(theirs % 12, ours % 12)
    step = 3 if len(ours) > 2 and not (np.diff(ours) % 3).any() else 1
    return np.array_equal(theirs // step, ours // step)


def _months(labels: list[Any]) -> np.ndarray | None:
    """Return a count of months for numbers, names, months, or their first or last days."""
    if is_list(labels, int):
        return np.subtract(labels, 1) if set(labels) <= set(range(1, 13)) else None
    times = [instant(f"{one} 1970" if _is_month_name(one) else str(one)) for one in labels]
    if any(time is None for time in times):
        return None
    moments = np.array(times, "M8[s]")
    months = moments.astype("M8[M]")
    are_ends = (moments == months).all() or (moments == (months + 1).astype("M8[D]") - 1).all()
    return months.astype(np.int64) if are_ends else None


def _is_month_name(label: Any) -> bool:
    return str(label).isalpha()


def duration_text(seconds: float) -> str:
    return "NaT" if seconds != seconds else f"{round(seconds, 6)} seconds"
