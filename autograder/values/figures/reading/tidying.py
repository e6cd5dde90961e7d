"""Settle what marks mean among each other, and drop those that are only another's style."""

from __future__ import annotations

from dataclasses import replace
from itertools import permutations

import numpy as np

from ..plot import RGB, SIZE, Mark


def tidied(marks: list[Mark], named: str) -> list[Mark]:
    """Return the marks of one plot in their normal form. `named` are the axes with named ticks."""
    marks = [_as_half_violin(mark) if mark.axes[-1] in named else mark for mark in marks]
    marks = _stacked(
        _with_guides(_without_trimmings(_joined_areas(_without_insides_of_violins(marks))))
    )
    return _visible_bars(marks if named else _undodged(marks))


def _as_half_violin(mark: Mark) -> Mark:
    """Return a smooth area as a violin if it has a straight edge at a category."""
    edges = [edge for edge in mark.rows.T[1:] if np.ptp(edge) < 1e-9]
    if mark.kind != "area" or len(mark.rows) < 100 or not edges:
        return mark
    at, low, high = mark.rows.T
    rows = np.c_[np.full(len(at), edges[0][0].round()), at, (high - low) / (high - low).max()]
    styles = mark.styles.copy()
    styles[:, SIZE] = 1
    return Mark("violin", "xy-" if mark.axes == "yxx" else "yx-", rows, styles)


def _without_insides_of_violins(marks: list[Mark]) -> list[Mark]:
    """Drop the box, the quartiles or the extremes that each library draws inside a violin."""
    violins = [mark for mark in marks if mark.kind == "violin"]
    if not violins:
        return marks
    axis, centres = violins[0].axes[0], np.array([violin.rows[0, 0] for violin in violins])
    reach = 0.45 if len(set(centres)) < len(centres) else 1e-6  # halves have theirs to one side

    def is_inside(mark: Mark) -> bool:
        places = mark.rows[:, mark.on(axis)].mean(axis=1) if axis in mark.axes else np.nan
        is_small = mark.kind == "error bar" or (mark.kind == "point" and len(mark) == 1)
        return is_small and bool(np.isclose(places, centres, atol=reach).any())

    return [mark for mark in marks if not is_inside(mark)]


def _joined_areas(marks: list[Mark]) -> list[Mark]:
    """Join areas of one colour that share an edge, since the reader sees one."""
    for lower, upper in permutations([mark for mark in marks if mark.kind == "area"][:20], 2):
        alike = np.array_equal(lower.styles[:, RGB], upper.styles[:, RGB])
        if alike and np.array_equal(lower.rows[:, [0, 2]], upper.rows[:, :2]):
            whole = replace(lower, rows=np.c_[lower.rows[:, :2], upper.rows[:, 2]])
            return _joined_areas([whole if m is lower else m for m in marks if m is not upper])
    return marks


def _without_trimmings(marks: list[Mark]) -> list[Mark]:
    """Drop a marker on every vertex of a line, and a line along the top of an area."""
    lines = [mark.rows for mark in marks if mark.kind == "line"]
    tops = [mark.rows[:, [0, 2]] for mark in marks if (mark.kind, mark.axes) == ("area", "xyy")]
    hosts = {"point": lines, "line": tops}
    return [m for m in marks if not any(np.array_equal(m.rows, xy) for xy in hosts.get(m.kind, ()))]


def _with_guides(marks: list[Mark]) -> list[Mark]:
    """Tell the strokes that mark a level, as `vlines` draws, from those that span an interval."""
    for layout in ("xyy", "yxx"):
        strokes = [mark for mark in marks if (mark.kind, mark.axes) == ("error bar", layout)]
        data = [m for m in marks if m.kind in ("bar", "point", "line") and len(m.axes) > 1]
        if len(strokes) > 3 or any(_spans(s, d, len(strokes)) for s in strokes for d in data):
            continue
        guides = {id(s): Mark("guide", layout[0], s.rows[:, :1], s.styles) for s in strokes}
        marks = [guides.get(id(mark), mark) for mark in marks]
    return marks


def _spans(stroke: Mark, data: Mark, strokes: int) -> bool:
    """Return whether a stroke passes through a bar's top, or through one of several points."""
    at, low, high = stroke.rows[0]
    place, value = (data.rows[:, data.axes.index(axis)] for axis in stroke.axes[:2])
    through = np.isclose(place, at, rtol=1e-9) & (low < value) & (value < high)
    return bool(through.any()) and (strokes > 1 or (data.kind == "bar" and low != 0))


def _stacked(marks: list[Mark]) -> list[Mark]:
    """Give bars that stand on each other their heights, since the order of a stack is free."""
    rows = [row for mark in marks if mark.kind == "bar" for row in mark.rows.round(9).tolist()]
    tops = {(at, top) for at, top, base in rows if top != base}
    raised = [(at, base) for at, top, base in rows if base and top != base]
    if not raised or len(set(raised)) < len(raised) or not tops.issuperset(raised):
        return marks
    heights = np.array([[1, 0, 0], [0, 1, 0], [0, -1, 0]])
    return [
        replace(mark, kind="stacked bar", rows=mark.rows @ heights) if mark.kind == "bar" else mark
        for mark in marks
    ]


def _undodged(marks: list[Mark]) -> list[Mark]:
    """Move series of bars that stand side by side, with their error bars, to common places."""
    series = [mark for mark in marks if mark.kind == "bar"]
    if len(series) < 2 or max(map(len, series)) < 2:
        return marks
    longest = max(series, key=len).rows[:, 0]
    pitch = np.diff(np.unique(longest)).min(initial=np.inf)
    places = np.unique(np.concatenate([mark.rows[:, 0] for mark in series]))
    # Within a group, the series always follow each other in one order, at one distance.
    step = np.diff(places).min(initial=np.inf)
    if (places == places.round()).all() or not 1e-9 * pitch < step * len(series) <= pitch * (
        1 + 1e-9
    ) < np.inf:
        return marks
    shifts = (np.arange(len(series)) - (len(series) - 1) / 2) * step
    series.sort(key=_past_whole_number)
    if not np.allclose([*map(_past_whole_number, series)], shifts):
        series.sort(key=lambda mark: _offset(mark.rows[:, 0], longest))
    moves = {
        round(at, 9): at - shift for mark, shift in zip(series, shifts) for at in mark.rows[:, 0]
    }
    if len(np.unique(np.round([*moves.values()], 6))) == len(places):
        return marks
    move = np.vectorize(lambda at: moves.get(round(at, 9), at), otypes=[float])
    axis = series[0].axes[0]
    return [m.moved(axis, move) if m.kind in ("bar", "error bar") else m for m in marks]


def _visible_bars(marks: list[Mark]) -> list[Mark]:
    kept = []
    for mark in marks:
        if mark.kind in ("bar", "stacked bar"):
            # One call may draw a bar many times over, as for each row of a table.
            last = len(mark) - 1 - np.unique(mark.rows[::-1], return_index=True, axis=0)[1]
            shown = np.isin(np.arange(len(mark)), last) & (mark.rows[:, 1] != mark.rows[:, 2])
            mark = replace(mark, rows=mark.rows[shown], styles=mark.styles[shown])
        kept += [mark] if len(mark) else []
    return kept


def _past_whole_number(bars: Mark) -> float:
    return float(bars.rows[0, 0] - bars.rows[0, 0].round())


def _offset(places: np.ndarray, others: np.ndarray) -> float:
    """Return how far a series stands from another, going by their first bars if both are whole."""
    if len(places) == len(others):
        return float(places.min() - others.min())
    gaps = places[0] - others
    return float(gaps[np.argmin(np.abs(gaps))])
