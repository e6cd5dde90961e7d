"""Compare two plots: their data, then their scales, labels and legends.

Each function returns None or the end of a sentence that starts "The plot".
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..display import show
from ..matching import unmatched_row
from . import ticks
from .lines import lines_problem
from .plot import Plot, count

if TYPE_CHECKING:
    from ..compare import Comparison

_LOG_ATOL = 1e-12
"""A log scale tells apart values that the usual absolute tolerance would not."""


def plot_problem(got: Plot, expected: Plot, comparison: Comparison) -> str | None:
    """Return how `got` differs from the expected plot, or None."""
    if expected.period is not None or got.period is not None:
        got, expected = ticks.with_dates_read(got), ticks.with_dates_read(expected)
    if expected.period is not None and got.period is not None:
        got = ticks.on_dates_of(got, expected)
        # The relative tolerance on a count of days from 1970 would let two days pass.
        if len(absent := np.setdiff1d(ticks.dates(expected), ticks.dates(got))):
            return f"should show data for {ticks.date_text(absent[0])}"
    if "log" in (expected.xscale, expected.yscale):
        comparison = replace(comparison, atol=min(comparison.atol, _LOG_ATOL))
    with np.errstate(all="ignore"):
        return (
            _data_problem(got, expected, comparison)
            or _axes_problem(got, expected)
            or _groups_problem(got, expected)
            or _legend_problem(got, expected, comparison)
        )


def _axes_problem(got: Plot, expected: Plot) -> str | None:
    for axis in "xy":
        have, want = (getattr(plot, f"{axis}scale") for plot in (got, expected))
        if have != want:
            return f"should have a {want} scale on its {axis} axis, not a {have[:20]} one"
    for axis in "xy":
        if getattr(expected, f"{axis}label") and not getattr(got, f"{axis}label"):
            may_be_turned = len(expected.bars) or len(expected.boxes)
            return f"has no label on {'one of its axes' if may_be_turned else f'its {axis} axis'}"
    return None


def _groups_problem(got: Plot, expected: Plot) -> str | None:
    """Return whether points look alike that the expected plot's legend tells apart."""
    if not len(expected.points) or not 1 < len(expected.groups) <= len(expected.series):
        return None
    wanted = [_rounded(group) for group in expected.groups]
    known = set().union(*wanted)
    shown = [_rounded(group) & known for group in got.groups]
    if len(shown) > 1 and all(any(own <= group for group in wanted) for own in shown):
        return None
    return "has the right points, but does not colour them by the right groups"


def _rounded(points: np.ndarray) -> set[tuple[float, ...]]:
    return set(map(tuple, points.astype(np.float32).tolist()))


def _legend_problem(got: Plot, expected: Plot, comparison: Comparison) -> str | None:
    """Return which of the expected labels stands for the data of another, if any does."""
    for name in expected.series.keys() & got.series.keys():
        same = [
            n for n, s in expected.series.items() if comparison.agree(got.series[name], s).all()
        ]
        if same and name not in same:
            return "has the right data, but its legend mixes up the labels"
    return None


def _data_problem(got: Plot, expected: Plot, comparison: Comparison) -> str | None:
    for noun, number in expected.counts().items():
        if number and not got.counts()[noun]:
            return f"should show {expected.describe()}, but it shows {got.describe()}"
    theirs, ours, names = got, expected, []
    # The ticks of an image only name its rows and columns, which are compared in order.
    only_images = sum(expected.counts().values()) == len(expected.images)
    for axis in () if only_images else (1, 0):
        names = ticks.categories(expected, axis)
        if names and set(ticks.categories(got, axis)) != set(names):
            return f"should have the categories {show(names)} along an axis"
        theirs, ours = ticks.by_tick(theirs, axis, names), ticks.by_tick(ours, axis, names)
    problem = _drawing_problem(theirs, ours, comparison, names)
    # Ticks that only reword the positions, such as "2k" for 2000, must not fail a right plot.
    if problem and not (expected.xticks or expected.yticks):
        return _drawing_problem(got, expected, comparison, []) and problem
    return problem


def _drawing_problem(
    got: Plot, expected: Plot, comparison: Comparison, names: list[str]
) -> str | None:
    marked = not len(expected.points) and _are_on_lines(got.points, got.lines)
    sets = {"bar": (got.bars, expected.bars)}
    if not marked:
        sets["point"] = got.points, expected.points
    for noun, pair in (
        ("box", (got.boxes, expected.boxes)),
        ("slice", (got.slices, expected.slices)),
    ):
        sets[noun] = pair if names else (_numbered(pair[0]), _numbered(pair[1]))
    for noun, (theirs, ours) in sets.items():
        if problem := _set_problem(theirs, ours, noun, comparison, names):
            return problem
    if got.stacked != expected.stacked:
        return f"should {'' if expected.stacked else 'not '}have its bars stacked"
    if comparison.ordered and not comparison.agree(got.bars, expected.bars).all():
        return "has the right bars, but in another order"
    return lines_problem(got, expected, comparison) or _images_problem(got, expected, comparison)


def _numbered(rows: np.ndarray) -> np.ndarray:
    """Return boxes or slices with their positions replaced by 1, 2, 3..."""
    return np.column_stack([np.arange(len(rows)) + 1.0, rows[np.argsort(rows[:, 0]), 1:]])


def _set_problem(
    got: np.ndarray, expected: np.ndarray, noun: str, comparison: Comparison, names: list[str]
) -> str | None:
    if len(got) != len(expected):
        remark = " (a bar of height 0, such as an empty bin, is not counted)" * (noun == "bar")
        return f"shows {count(len(got), noun)}, but should show {len(expected)}{remark}"
    row = unmatched_row(list(got.T), list(expected.T), comparison.agree)
    if row is None:
        return None
    x, *heights = expected[row].tolist()
    place, y = show(names[int(x)] if x in range(len(names)) else x), show(heights[0])
    if noun == "bar":
        return f"should have a bar of height {y} at {place}"
    if noun == "box":
        return f"should have a box at {place} whose whiskers and quartiles are {show(heights)}"
    if noun == "slice":
        return f"should have a slice of {heights[0]:.1%}" + (f" for {place}" if names else "")
    if unmatched_row(list(got.T[::-1]), list(expected.T), comparison.agree) is None:
        return "has its x and y swapped"
    return f"should have a point at x = {place}, y = {y}"


def _images_problem(got: Plot, expected: Plot, comparison: Comparison) -> str | None:
    # An image behind points or lines, such as a model's regions, is a background.
    if not expected.images:
        return None
    if len(got.images) != len(expected.images):
        return f"shows {count(len(got.images), 'image')}, but should show {len(expected.images)}"
    for theirs, ours in zip(got.images, expected.images):
        if problem := comparison.problem(theirs, ours, "the image"):
            return f"shows the wrong values. {problem.rstrip('.')}"
    return None


def _are_on_lines(points: np.ndarray, lines: list[np.ndarray]) -> bool:
    vertices = {tuple(point) for line in lines for point in line.tolist()}
    return all(tuple(point) in vertices for point in points.tolist())
