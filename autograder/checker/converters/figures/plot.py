"""What one matplotlib Axes shows, and how two of them are compared."""

from __future__ import annotations

import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...display import show
from ...snapshot import Snapshot, is_array, is_list
from ..matching import unmatched_row

if TYPE_CHECKING:
    from ...compare import Comparison

_SECOND = 1 / 86_400
"""In days."""


@dataclass(frozen=True)
class Plot(Snapshot):
    """One pair of axes. Coordinates are arrays of shape (n, 2), in the units of the data."""

    tag = "plot"

    lines: list[np.ndarray]
    """A line right across the axes, as `axhline` draws, runs from -inf to inf."""
    points: np.ndarray
    bars: np.ndarray
    """The centre and the height of each bar. Horizontal bars are turned upright, axes and all."""
    images: list[np.ndarray]
    """The values of each image or heat map."""
    other: list[str]
    """The classes of what else is drawn, which is not compared."""
    xticks: dict[float, str]
    """The text at each position, if the axis has categories or labels of the author's choice."""
    yticks: dict[float, str]
    xscale: str
    yscale: str
    xlabel: str
    ylabel: str
    title: str
    legend: list[str]
    period: float | None = None
    """None unless x is a date, counted in days from 1970. Then it is 0, or the days that each x
    stands for if pandas drew whole periods, such as months, at their starts."""

    def is_valid(self) -> bool:
        texts = [self.xscale, self.yscale, self.xlabel, self.ylabel, self.title]
        return (
            all(is_list(part, str) for part in (texts, self.other, self.legend))
            and (self.period is None or type(self.period) is float)
            and all(is_list(part) for part in (self.lines, self.images))
            and all(is_array(xy, "f", 2) and xy.shape[1] == 2 for xy in self._coordinates())
            and all(len(line) > 1 for line in self.lines)
            and all(is_array(image, "f") for image in self.images)
            and all(
                type(ticks) is dict
                and is_list(list(ticks), float)
                and is_list(list(ticks.values()), str)
                for ticks in (self.xticks, self.yticks)
            )
        )

    def _coordinates(self) -> list[np.ndarray]:
        return [self.points, self.bars, *self.lines]

    def restore(self) -> Plot:
        return copy.deepcopy(self)

    def describe(self) -> str:
        counts = {"line": self.lines, "point": self.points, "bar": self.bars, "image": self.images}
        parts = [_count(len(drawn), noun) for noun, drawn in counts.items() if len(drawn)]
        return " and ".join(parts) or "no lines, points, bars or images"

    def problem(self, got: Plot, comparison: Comparison) -> str | None:
        """Return how `got` differs from this expected plot, as the end of a sentence, or None."""
        if self.period is not None and got.period is not None:
            got = got._on_dates_of(self)
            # The relative tolerance on a count of days from 1970 would let two days pass.
            if len(absent := np.setdiff1d(self._dates(), got._dates())):
                return f"should show data for {_date_text(absent[0])}"
        problem = self._data_problem(got, comparison)
        if problem:
            return problem
        for axis in "xy":
            have, want = (getattr(plot, f"{axis}scale") for plot in (got, self))
            if have != want:
                return f"should have a {want} scale on its {axis} axis, not a {have[:20]} one"
        for axis in "xy":
            if getattr(self, f"{axis}label") and not getattr(got, f"{axis}label"):
                which = "one of its axes" if len(self.bars) else f"its {axis} axis"
                return f"has no label on {which}"
        return None

    def _dates(self) -> np.ndarray:
        x = np.concatenate([xy[:, 0] for xy in self._coordinates()])
        return np.unique(x[np.isfinite(x)])

    def _on_dates_of(self, expected: Plot) -> Plot:
        """Return this plot with each date moved to the expected one of the same period, if any."""
        dates = expected._dates()
        if not len(dates):
            return self
        before, after = expected.period or 0, self.period or 0
        if before and after:
            before = after = 0

        def moved(xy: np.ndarray) -> np.ndarray:
            xy = xy.copy()
            first = np.searchsorted(dates, xy[:, 0] - _SECOND)
            if before:
                first = np.searchsorted(dates, xy[:, 0] + _SECOND) - 1
            nearest = dates[np.clip(first, 0, len(dates) - 1)]
            gap = nearest - xy[:, 0]
            near = (np.abs(gap) <= _SECOND) | ((_SECOND - before < gap) & (gap < after - _SECOND))
            xy[near, 0] = nearest[near]
            return xy

        lines = [moved(line) for line in self.lines]
        return replace(self, lines=lines, points=moved(self.points), bars=moved(self.bars))

    def _data_problem(self, got: Plot, comparison: Comparison) -> str | None:
        theirs, ours, categories = got, self, []
        # The ticks of an image only name its rows and columns, which are compared in order.
        for axis in (1, 0) if any(map(len, self._coordinates())) else ():
            categories = self._categories(axis)
            if categories and set(got._categories(axis)) != set(categories):
                return f"should have the categories {show(categories)} along an axis"
            theirs, ours = theirs._by_tick(axis, categories), ours._by_tick(axis, categories)
        problem = ours._drawing_problem(theirs, comparison, categories)
        # Ticks that only reword the positions, such as "1" for 1000, must not fail a right plot.
        if problem and not (self.xticks or self.yticks):
            return self._drawing_problem(got, comparison, []) and problem
        return problem

    def _categories(self, axis: int) -> list[str]:
        """Return the names along an axis in the order drawn, or none if they are all numbers."""
        ticks = (self.xticks, self.yticks)[axis]
        names = [ticks[position].casefold() for position in sorted(ticks)]
        return names if any(_number(name) is None for name in names) else []

    def _by_tick(self, axis: int, categories: list[str]) -> Plot:
        """Return this plot with each position on a tick replaced by what the tick says.

        A category becomes its place in `categories`. Bars belong to the nearest tick.
        """
        ticks = (self.xticks, self.yticks)[axis]
        positions = np.array(sorted(ticks))
        names = [ticks[position].casefold() for position in positions.tolist()]
        values = [categories.index(name) if categories else _number(name) for name in names]
        if not values or None in values:
            return self

        def moved(xy: np.ndarray, reach: float) -> np.ndarray:
            nearest = np.searchsorted((positions[:-1] + positions[1:]) / 2, xy[:, axis])
            near = np.abs(xy[:, axis] - positions[nearest]) < reach
            xy = xy.copy()
            xy[near, axis] = np.array(values)[nearest[near]]
            return xy

        reach = 0.5 if categories else 1e-9  # points on categories are often jittered
        bars = self.bars if axis else moved(self.bars, 0.5)
        lines = [moved(line, 1e-9) for line in self.lines]
        return replace(self, lines=lines, points=moved(self.points, reach), bars=bars)

    def _drawing_problem(self, got: Plot, comparison: Comparison, names: list[str]) -> str | None:
        for noun in ("lines", "points", "bars", "images"):
            if len(getattr(self, noun)) and not len(getattr(got, noun)):
                return f"should show {self.describe()}, but it shows {got.describe()}"
        marked = not len(self.points) and _are_on_lines(got.points, got.lines)
        return (
            _set_problem(got.bars, self.bars, "bar", comparison, names)
            or (not marked and _set_problem(got.points, self.points, "point", comparison, names))
            or _lines_problem(got.lines, self.lines, comparison)
            or _images_problem(got.images, self.images, comparison)
            or _order_problem(got.bars, self.bars, comparison)
        )


def _set_problem(
    got: np.ndarray, expected: np.ndarray, noun: str, comparison: Comparison, names: list[str]
) -> str | None:
    if len(got) != len(expected):
        return f"shows {_count(len(got), noun)}, but should show {len(expected)}"
    row = unmatched_row(list(got.T), list(expected.T), comparison.agree)
    if row is None:
        return None
    if (
        noun == "point"
        and unmatched_row(list(got.T[::-1]), list(expected.T), comparison.agree) is None
    ):
        return "has its x and y swapped"
    x, y = expected[row].tolist()
    place = show(names[int(x)] if x in range(len(names)) else x)
    if noun == "bar":
        return f"should have a bar of height {show(y)} at {place}"
    return f"should have a point at x = {place}, y = {show(y)}"


def _order_problem(got: np.ndarray, expected: np.ndarray, comparison: Comparison) -> str | None:
    if comparison.ordered and not comparison.agree(got, expected).all():
        return "has the right bars, but in another order"
    return None


def _lines_problem(
    got: list[np.ndarray], expected: list[np.ndarray], comparison: Comparison
) -> str | None:
    left = list(got)
    for line in expected:
        match = next(
            (n for n, drawn in enumerate(left) if _same_line(drawn, line, comparison)), None
        )
        if match is None:
            return _missing_line(line, left, comparison)
        del left[match]
    # Guides such as a zero line, and error bars, add nothing that the data could be mistaken for.
    extra = [line for line in left if _level(line, 0) is None and _level(line, 1) is None]
    return f"shows {_count(len(extra), 'line')} that should not be there" if extra else None


def _same_line(got: np.ndarray, expected: np.ndarray, comparison: Comparison) -> bool:
    for axis in (0, 1):
        theirs, ours = _level(got, axis), _level(expected, axis)
        if theirs is not None and ours is not None:
            spans = [np.sort(line[:, 1 - axis])[[0, -1]] for line in (got, expected)]
            same_span = np.isinf(spans).any() or comparison.agree(*spans).all()
            return bool(same_span and comparison.agree(theirs, ours))
    if len(expected) == 2 or len(got) == 2:
        got, expected = _ends_if_straight(got, comparison), _ends_if_straight(expected, comparison)
    return got.shape == expected.shape and any(
        comparison.agree(way, expected).all() for way in (got, got[::-1])
    )


def _missing_line(line: np.ndarray, drawn: list[np.ndarray], comparison: Comparison) -> str:
    for axis, direction in enumerate(("vertical line at x", "horizontal line at y")):
        if (level := _level(line, axis)) is not None:
            return f"should have a {direction} = {show(level)}"
    alike = [other for other in drawn if other.shape == line.shape]
    if not alike:
        first, last = (show(tuple(point.tolist())) for point in line[[0, -1]])
        return f"should have a line through {len(line)} points, from {first} to {last}"
    nearest = max(alike, key=lambda other: int(comparison.agree(other, line).sum()))
    row = int(np.argmin(comparison.agree(nearest, line).all(axis=1)))
    have, want = (show(tuple(points[row].tolist())) for points in (nearest, line))
    return f"has a line whose point {row + 1} is {have}, not {want}"


def _images_problem(
    got: list[np.ndarray], expected: list[np.ndarray], comparison: Comparison
) -> str | None:
    # An image behind points or lines, such as a model's regions, is a background.
    if not expected:
        return None
    if len(got) != len(expected):
        return f"shows {_count(len(got), 'image')}, but should show {len(expected)}"
    for theirs, ours in zip(got, expected):
        if problem := comparison.problem(theirs, ours, "the image"):
            return f"shows the wrong values. {problem.rstrip('.')}"
    return None


def _level(line: np.ndarray, axis: int) -> Any:
    """Return the coordinate that all of a line's points share on an axis, or None."""
    return line[0, axis] if np.all(line[:, axis] == line[0, axis]) else None


def _ends_if_straight(line: np.ndarray, comparison: Comparison) -> np.ndarray:
    ends = line[np.argsort(line[:, 0])[[0, -1]]]
    straight = comparison.agree(line[:, 1], np.interp(line[:, 0], *ends.T)).all()
    return ends if straight else line


def _are_on_lines(points: np.ndarray, lines: list[np.ndarray]) -> bool:
    vertices = {tuple(point) for line in lines for point in line.tolist()}
    return all(tuple(point) in vertices for point in points.tolist())


def _number(text: str) -> float | None:
    try:
        return float(text.replace("\u2212", "-"))
    except ValueError:
        return None


def _date_text(days: float) -> str:
    return str(np.datetime64(round(days / _SECOND), "s")).replace("T00:00:00", "")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
