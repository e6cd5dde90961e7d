"""Move a plot's data to where its ticks say it is, so that two plots have one coordinate system."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from .plot import Plot

_SECOND = 1 / 86_400
"""In days."""
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")


def categories(plot: Plot, axis: int) -> list[str]:
    """Return the names along an axis in the order drawn, or none if they are all numbers."""
    ticks = (plot.xticks, plot.yticks)[axis]
    names = [ticks[position].casefold() for position in sorted(ticks)]
    return names if any(_number(name) is None for name in names) else []


def by_tick(plot: Plot, axis: int, names: list[str]) -> Plot:
    """Return the plot with each position on a tick replaced by what the tick says.

    A category becomes its place in `names`. Bars and boxes belong to the nearest tick.
    """
    ticks = (plot.xticks, plot.yticks)[axis]
    positions = np.array(sorted(ticks))
    texts = [ticks[position].casefold() for position in positions.tolist()]
    values = [names.index(text) if names else _number(text) for text in texts]
    if not values or None in values:
        return plot

    def moved(rows: np.ndarray, reach: float) -> np.ndarray:
        nearest = np.searchsorted((positions[:-1] + positions[1:]) / 2, rows[:, axis])
        near = np.abs(rows[:, axis] - positions[nearest]) < reach
        rows = rows.copy()
        rows[near, axis] = np.array(values)[nearest[near]]
        return rows

    reach = 0.5 if names else 1e-9  # points on categories are often jittered
    lines = [moved(line, 1e-9) for line in plot.lines]
    plot = replace(plot, lines=lines, points=moved(plot.points, reach))
    if axis:
        return plot
    reach = max(1, np.diff(positions).min(initial=np.inf)) / 2 if names else 0.5
    bars, boxes, slices = (moved(rows, reach) for rows in (plot.bars, plot.boxes, plot.slices))
    return replace(plot, bars=bars, boxes=boxes, slices=slices)


def with_dates_read(plot: Plot) -> Plot:
    """Return the plot with x in days, if its ticks are dates that were drawn as text."""
    if not plot.xticks or not all(map(_DATE.fullmatch, plot.xticks.values())):
        return plot
    try:
        seconds = np.array(list(plot.xticks.values()), "M8[s]").astype(float)
    except ValueError:  # no such day
        return plot
    in_days = dict(zip(plot.xticks, map(str, (seconds / 86_400).tolist())))
    return replace(by_tick(replace(plot, xticks=in_days), 0, []), xticks={}, period=0.0)


def dates(plot: Plot) -> np.ndarray:
    """Return the distinct x values of a plot, in order."""
    x = np.concatenate([xy[:, 0] for xy in plot.coordinates()])
    return np.unique(x[np.isfinite(x)])


def on_dates_of(plot: Plot, expected: Plot) -> Plot:
    """Return the plot with each date moved to the expected one of the same period, if any."""
    wanted = dates(expected)
    if not len(wanted):
        return plot
    before, after = expected.period or 0, plot.period or 0
    if before and after:
        before = after = 0

    def moved(xy: np.ndarray) -> np.ndarray:
        xy = xy.copy()
        first = np.searchsorted(wanted, xy[:, 0] - _SECOND)
        if before:
            first = np.searchsorted(wanted, xy[:, 0] + _SECOND) - 1
        nearest = wanted[np.clip(first, 0, len(wanted) - 1)]
        gap = nearest - xy[:, 0]
        near = (np.abs(gap) <= _SECOND) | ((_SECOND - before < gap) & (gap < after - _SECOND))
        xy[near, 0] = nearest[near]
        return xy

    lines = [moved(line) for line in plot.lines]
    return replace(plot, lines=lines, points=moved(plot.points), bars=moved(plot.bars))


def date_text(days: float) -> str:
    return str(np.datetime64(round(days / _SECOND), "s")).replace("T00:00:00", "")


def _number(text: str) -> float | None:
    try:
        return float(text.replace("\u2212", "-"))
    except ValueError:
        return None
