"""The normal form of one matplotlib Axes: its marks in data space, and the words around them."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..snapshot import Snapshot, is_array, is_list

LAYOUTS = {
    "point": ("xy", "xyz"),
    "line": ("xy", "xyz"),
    "guide": ("x", "y"),  # a vertical or horizontal line, whose length says nothing
    "bar": ("xyy", "yxx"),  # position, top, base
    "stacked bar": ("xyy", "yxx"),  # position, height, 0
    "error bar": ("xyy", "yxx"),  # position, low, high
    "area": ("xyy", "yxx"),  # position, low, high, for each of its vertices
    "box": ("xyyyyy", "yxxxxx"),  # position, whisker, three quartiles, whisker
    "violin": ("xy-", "yx-"),  # position, value, width
    "slice": ("x-",),  # number, share
    "image": ("xy",),  # the centres of the first and the last cell
    "contour": ("xy-",),  # points on its lines, with their level; first, two corners of its grid
    "shape": ("xy", "xyz"),  # the vertices of anything else
    "unreadable part": ("x",),
}
"""The kinds of mark, and the axis that each of their columns is measured on."""
ONE_PER_ROW = ("point", "guide", "bar", "stacked bar", "error bar", "box", "slice")
AT_CATEGORIES = ("bar", "stacked bar", "box", "violin", "slice")
MOST_VERTICES = 3000
"""Contours and shapes are thinned to this many."""
RGB, PATTERN, SIZE, SHADE, DASHED, ENTRY = slice(0, 3), 3, 4, 5, 6, 7
"""A style's colour, marker or dashes, size, colour's value, whether it is dashed, and legend entry.

SIZE is a point's area, whether a line has steps, whether a bar is hidden, a box's outliers, whether
a violin is a half, and the share of an image's cells that lie beyond the limits of its colours.
An image has the colour of its lowest cell, as SHADE the brightness of its highest, and as PATTERN
the share of the colour map that it uses.
"""


@dataclass(frozen=True, eq=False)
class Mark(Snapshot):
    """What one artist shows: a line, an area, or several points or bars."""

    tag = "mark"

    kind: str
    axes: str
    rows: np.ndarray
    styles: np.ndarray
    """One for each row if each is a mark by itself, or else just one."""
    values: np.ndarray | None = None
    """An image's cells, the levels of dashed contours, or what a shape's colours stand for."""
    is_random: bool = False
    """Whether it may be a bootstrap's, which seaborn draws unasked and differently each time."""

    def is_valid(self) -> bool:
        return (
            type(self.is_random) is bool
            and self.axes in LAYOUTS.get(self.kind, ())
            and is_array(self.rows, "f", 2)
            and is_array(self.styles, "f", 2)
            and self.rows.shape[1] == len(self.axes)
            and len(self.rows) >= (1 if self.kind in (*ONE_PER_ROW, "shape") else 2)
            and self.styles.shape == (len(self), ENTRY + 1)
            and bool(np.isfinite(self.rows).all() and np.isfinite(self.styles[:, ENTRY]).all())
            and (self.values is None or is_array(self.values, "f"))
            and (self.kind != "contour" or len(self.rows) <= 2 + MOST_VERTICES)
            and (self.kind != "image" or (self.cells.ndim in (2, 3) and self.cells.size > 0))
        )

    def __len__(self) -> int:
        return len(self.rows) if self.kind in ONE_PER_ROW else 1

    @property
    def cells(self) -> np.ndarray:
        return np.empty(0) if self.values is None else self.values

    def on(self, axis: str) -> np.ndarray:
        """Return which columns are measured on an axis."""
        return np.array([letter == axis for letter in self.axes])

    def moved(self, axis: str, move: Callable[[np.ndarray], np.ndarray]) -> Mark:
        """Return the mark with a function applied to its coordinates on an axis."""
        rows = self.rows.copy()
        rows[:, self.on(axis)] = move(rows[:, self.on(axis)])
        return replace(self, rows=rows)

    def turned(self) -> Mark:
        """Return the mark with x and y exchanged."""
        axes = self.axes.translate(str.maketrans("xy", "yx"))
        if axes in LAYOUTS[self.kind]:
            return replace(self, axes=axes)
        values = np.swapaxes(self.cells, 0, 1) if self.kind == "image" else self.values
        return replace(self, rows=self.rows[:, [1, 0, *range(2, len(axes))]], values=values)


@dataclass(frozen=True, eq=False)
class Axis(Snapshot):
    tag = "axis"

    label: str
    scale: str
    limits: np.ndarray
    ticks: dict[float, str]
    """The text at each position, if the axis has categories or labels of the author's choice."""
    period: float | None = None
    """None unless it shows dates, counted in days from 1970. Then it is 0, or the days that each
    one stands for if whole periods, such as months, are drawn at their starts."""
    is_opposite: bool = False
    """Whether it stands at the right or the top, as the second of twin axes does."""
    is_limited: bool = False
    """Whether its limits were chosen, rather than fitted to the data."""

    def is_valid(self) -> bool:
        return (
            is_list([self.label, self.scale], str)
            and is_array(self.limits, "f", 1)
            and len(self.limits) == 2
            and type(self.ticks) is dict
            and len(self.ticks) <= 1000
            and all(type(at) is float and type(text) is str for at, text in self.ticks.items())
            and (self.period is None or type(self.period) is float)
            and type(self.is_opposite) is type(self.is_limited) is bool
        )


@dataclass(frozen=True, eq=False)
class Plot(Snapshot):
    """One pair of axes. A plot of horizontal bars or boxes is turned upright, axes and all."""

    tag = "plot"

    marks: list[Mark]
    axes: dict[str, Axis]
    projection: str
    title: str
    legend: list[str]
    has_colour_bar: bool
    notes: list[str]
    """The other texts, such as annotations."""
    note_places: np.ndarray
    """The x and y of each note, which are NaN unless it stands at a point of the data."""
    place: list[int]
    """Its figure's number, and how many rows and columns of plots that has."""
    looks: list[str]
    """The topics, such as dashes, whose style it has."""
    is_turned: bool = False

    def is_valid(self) -> bool:
        return (
            is_list(self.marks, Mark)
            and type(self.axes) is dict
            and list(self.axes) in (["x", "y"], ["x", "y", "z"])
            and is_list(list(self.axes.values()), Axis)
            and all(
                is_list(p, str) for p in ([self.projection, self.title], self.legend, self.notes)
            )
            and type(self.has_colour_bar) is type(self.is_turned) is bool
            and is_array(self.note_places, "f", 2)
            and self.note_places.shape == (len(self.notes), 2)
            and is_list(self.place, int)
            and is_list(self.looks, str)
            and all(set(mark.axes) <= {*self.axes, "-"} for mark in self.marks)
            and all(mark.styles[:, ENTRY].max() < len(self.legend) for mark in self.marks)
        )

    def of_kind(self, *kinds: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.kind in kinds]

    def coordinates(self, axis: str, *kinds: str) -> np.ndarray:
        """Return every coordinate on an axis, of these kinds of mark or else of all."""
        marks = self.of_kind(*kinds) if kinds else self.marks
        return np.concatenate([[], *(mark.rows[:, mark.on(axis)].ravel() for mark in marks)])

    def moved(self, axis: str, move: Callable[[np.ndarray], np.ndarray], **changes: Any) -> Plot:
        """Return the plot with a function applied to its coordinates on an axis."""
        axes = {**self.axes, axis: replace(self.axes[axis], **changes)}
        return replace(self, marks=[mark.moved(axis, move) for mark in self.marks], axes=axes)

    def turned(self) -> Plot:
        axes = {**self.axes, "x": self.axes["y"], "y": self.axes["x"]}
        marks = [mark.turned() for mark in self.marks]
        places, is_turned = self.note_places[:, ::-1], not self.is_turned
        return replace(self, marks=marks, axes=axes, note_places=places, is_turned=is_turned)

    def restore(self) -> Plot:
        return copy.deepcopy(self)

    def meaning(self) -> Any:
        marks: dict[str, list[Any]] = {}
        for mark in self.marks:
            parts = mark.rows.tolist() if mark.kind in ONE_PER_ROW else [mark.rows.ravel().tolist()]
            marks.setdefault(mark.kind, []).extend(parts)
        rows = {kind: np.concatenate(sorted(parts)) for kind, parts in marks.items()}
        words = [
            (bool(axis.label), axis.scale, axis.ticks, axis.is_opposite)
            for axis in self.axes.values()
        ]
        return rows, [mark.values for mark in self.marks if mark.values is not None], words

    def describe(self) -> str:
        return describe_marks(self.marks) or "nothing"

    # What a judge reads.

    xlabel = property(lambda self: self.axes["x"].label)
    ylabel = property(lambda self: self.axes["y"].label)
    xscale = property(lambda self: self.axes["x"].scale)
    yscale = property(lambda self: self.axes["y"].scale)

    @property
    def points(self) -> np.ndarray:
        return np.concatenate([np.empty((0, 2)), *(m.rows[:, :2] for m in self.of_kind("point"))])

    @property
    def bars(self) -> np.ndarray:
        """The centre and the height of each bar, from the left."""
        rows = [(at, a - b) for m in self.of_kind("bar", "stacked bar") for at, a, b in m.rows]
        return np.array(sorted(rows, key=lambda row: row[0])).reshape(-1, 2)

    @property
    def lines(self) -> list[np.ndarray]:
        """Each line's points. A horizontal or vertical one runs from -inf to inf."""
        guides = [
            np.array([[at, -np.inf], [at, np.inf]])[:, :: 1 if mark.axes == "x" else -1]
            for mark in self.of_kind("guide")
            for at in mark.rows[:, 0]
        ]
        return [mark.rows[:, :2] for mark in self.of_kind("line")] + guides

    @property
    def groups(self) -> list[np.ndarray]:
        """The points of each colour, or of each marker if they all have one colour."""
        styles = [mark.styles for mark in self.of_kind("point")]
        numbers = groups_of(np.concatenate(styles)) if styles else np.empty(0)
        return [self.points[numbers == number] for number in np.unique(numbers)]

    @property
    def images(self) -> list[np.ndarray]:
        return [mark.cells for mark in self.of_kind("image")]


def groups_of(styles: np.ndarray) -> np.ndarray:
    """Return a number for each style: one for each colour, or for each pattern if need be."""
    colours = np.unique(styles[:, RGB].round(3), axis=0, return_inverse=True)[1].ravel()
    return colours if colours.any() else np.unique(styles[:, PATTERN], return_inverse=True)[1]


def describe_marks(marks: list[Mark]) -> str:
    """Return a phrase such as '3 boxes and 1 line'."""
    counts: Counter[str] = Counter()
    for mark in marks:
        counts[mark.kind] += len(mark)
    return " and ".join(count(number, kind) for kind, number in counts.items())


def like(mark: Mark, marks: list[Mark]) -> list[Mark]:
    """Return those of the marks that have one mark's kind and direction."""
    return [other for other in marks if (other.kind, other.axes) == (mark.kind, mark.axes)]


def noun(kind: str, number: int = 1) -> str:
    """Return what readers call one mark of a kind, or several."""
    name = {"guide": "guide line", "contour": "contour plot"}.get(kind, kind)
    return name + ("es" if name.endswith("x") else "s") * (number != 1)


def count(number: int, kind: str) -> str:
    """Return a phrase such as '1 line' or '3 boxes'."""
    return f"{number} {noun(kind, number)}"
