"""What one matplotlib Axes shows."""

from __future__ import annotations

import copy
from collections.abc import Sized
from dataclasses import dataclass

import numpy as np

from ..snapshot import Snapshot, is_array, is_list


@dataclass(frozen=True)
class Plot(Snapshot):
    """One pair of axes. Coordinates are arrays of shape (n, 2), in the units of the data.

    A plot of horizontal bars or boxes is turned upright, axes and all.
    """

    tag = "plot"

    lines: list[np.ndarray]
    """A line right across the axes, as `axhline` draws, runs from -inf to inf."""
    points: np.ndarray
    bars: np.ndarray
    """The centre and the height of each bar."""
    stacked: bool
    """Whether some bar stands on another."""
    boxes: np.ndarray
    """For each box: its centre, lower whisker, three quartiles and upper whisker."""
    slices: np.ndarray
    """The number and the share of each slice of a pie. Their labels are the `xticks`."""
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
    series: dict[str, np.ndarray]
    """The mean and standard deviation of the heights that each label of the legend stands for."""
    groups: list[np.ndarray]
    """The points of each colour, or of each marker if they all have one colour."""
    period: float | None = None
    """None unless x is a date, counted in days from 1970. Then it is 0, or the days that each x
    stands for if pandas drew whole periods, such as months, at their starts."""

    def is_valid(self) -> bool:
        texts = [self.xscale, self.yscale, self.xlabel, self.ylabel, self.title]
        return (
            all(is_list(part, str) for part in (texts, self.other, self.legend))
            and (self.period is None or type(self.period) is float)
            and type(self.stacked) is bool
            and all(is_list(part) for part in (self.lines, self.images, self.groups))
            and all(_has_columns(xy, 2) for xy in (self.slices, *self.groups, *self.coordinates()))
            and _has_columns(self.boxes, 6)
            and all(len(line) > 1 for line in self.lines)
            and all(is_array(image, "f") for image in self.images)
            and type(self.series) is dict
            and all(is_array(pair, "f") and pair.shape == (2,) for pair in self.series.values())
            and all(
                type(ticks) is dict
                and is_list(list(ticks), float)
                and is_list(list(ticks.values()), str)
                for ticks in (self.xticks, self.yticks)
            )
        )

    def coordinates(self) -> list[np.ndarray]:
        """Return the points, the bars and each line."""
        return [self.points, self.bars, *self.lines]

    def counts(self) -> dict[str, int]:
        """Return how many lines, points and so on there are, by their noun."""
        drawn: list[Sized]
        drawn = [self.lines, self.points, self.bars, self.boxes, self.slices, self.images]
        return dict(zip(("line", "point", "bar", "box", "slice", "image"), map(len, drawn)))

    def restore(self) -> Plot:
        return copy.deepcopy(self)

    def describe(self) -> str:
        parts = [count(number, noun) for noun, number in self.counts().items() if number]
        return " and ".join(parts) or "no lines, points, bars or images"


def _has_columns(array: np.ndarray, number: int) -> bool:
    return is_array(array, "f", 2) and array.shape[1] == number


def count(number: int, noun: str) -> str:
    """Return a phrase such as '1 line' or '3 boxes'."""
    plural = "es" if noun.endswith("x") else "s"
    return f"{number} {noun}{plural * (number != 1)}"
