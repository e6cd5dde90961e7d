"""Bring two plots into one coordinate system: that of what their ticks tell the reader."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...difference import Difference, Mismatch, unsure
from ...display import show
from ..plot import AT_CATEGORIES, Plot
from .words import match_names, tick_values

Move = Callable[[np.ndarray], np.ndarray]
SECOND = 1 / 86_400
"""In days."""


def in_common_coordinates(got: Plot, expected: Plot) -> tuple[Plot, Plot, list[Difference]]:
    """Return both plots moved so that equal things have equal coordinates, or raise Mismatch."""
    doubts: list[Difference] = []
    for axis in "xy" if not expected.images else "":  # an image's ticks name rows and columns
        if axis == "x" and all(map(_is_one_distribution, (got, expected))):
            got, expected = (p.moved("x", np.zeros_like, ticks={}) for p in (got, expected))
        got, expected = _by_numbers(got, axis), _by_numbers(expected, axis)
        if got.axes[axis].ticks or expected.axes[axis].ticks:
            got, expected = _by_names(got, expected, axis, doubts)
        got = _at_expected_places(_at_expected_dates(got, expected, axis), expected, axis)
    return got, expected, doubts


def _is_one_distribution(plot: Plot) -> bool:
    """Return whether a plot has a single box or violin, whose place and name say nothing."""
    return len(plot.of_kind("box", "violin")) == 1 and len(plot.of_kind(*AT_CATEGORIES)) == 1


def is_same_quantity(factor: float, shift: float) -> bool:
    """Return whether a linear change only rewords numbers, as thousands or a century do."""
    if np.isclose(factor, 1) and abs(round(shift, 6)) in (1900, 2000):
        return True
    return (
        factor > 0 and abs(shift) < 1e-6 and np.isclose(np.log10(factor), round(np.log10(factor)))
    )


def _snap(sources: np.ndarray, targets: np.ndarray, reach: float) -> Move:
    """Return a function that sends whatever is within reach of a source to its target."""
    order = np.argsort(sources)
    sources, targets = sources[order], targets[order]

    def move(values: np.ndarray) -> np.ndarray:
        nearest = np.searchsorted((sources[:-1] + sources[1:]) / 2, values)
        return np.where(np.abs(values - sources[nearest]) < reach, targets[nearest], values)

    return move


def _half_gap(places: np.ndarray) -> float:
    return float(np.diff(np.unique(places)).min() / 2) if len(np.unique(places)) > 1 else 0.5


def _ticks_name_data(plot: Plot, axis: str) -> bool:
    """Return whether the marks stand at the ticks, rather than anywhere along a scale."""
    ticks, data = np.array(list(plot.axes[axis].ticks)), plot.coordinates(axis, "point", "line")
    places = [mark.rows[:, 0] for mark in plot.of_kind(*AT_CATEGORIES) if mark.axes[0] == axis]
    if not len(ticks) or not (places or len(data)):
        return False
    if places:
        # The ticks of a histogram may stand at the edges of its bars, or at only a few of them.
        data = np.concatenate(places)
        reach = min(_half_gap(ticks), max(0.5, _half_gap(data))) * 0.99
        return bool(np.isin(_snap(ticks, ticks, reach)(data), ticks).all())
    jitter = 0.45 if _half_gap(ticks) == 0.5 and not plot.of_kind("line") else 1e-9
    return bool(np.isin(_snap(ticks, ticks, jitter)(data), ticks).all())


def _by_numbers(plot: Plot, axis: str) -> Plot:
    """Return the plot with its marks at the numbers or dates that its ticks say, if they do."""
    ticks = plot.axes[axis].ticks
    if axis == "y" and len(plot.bars):  # in a scatter matrix, those beside a histogram are a row's
        return plot.moved(axis, np.positive, ticks={})
    read = tick_values(list(ticks.values())) if ticks else None
    if not read:
        return plot
    places, (numbers, period) = np.array(list(ticks)), read
    changes: dict[str, Any] = {
        "ticks": {},
        "period": plot.axes[axis].period if period is None else period,
    }
    names_data = _ticks_name_data(plot, axis)
    if len(places) > 1:
        factor, shift = np.polyfit(places, numbers, 1)
        is_linear = np.allclose(places * factor + shift, numbers, 0, 1e-6 * np.ptp(numbers))
        counts_slots = (
            names_data and np.array_equal(places, np.arange(len(places))) and factor > 1.5
        )
        if is_linear and is_same_quantity(factor, shift) and not (counts_slots or shift > 1):
            numbers = places
        elif is_linear and not names_data:
            return plot.moved(axis, lambda values: values * factor + shift, **changes)
    move = _snap(places, numbers, _half_gap(places) if names_data else 0)
    return plot.moved(axis, move, **changes)


def _by_names(got: Plot, expected: Plot, axis: str, doubts: list[Difference]) -> tuple[Plot, Plot]:
    """Return both plots with each category at the place where the expected plot has it."""
    theirs, ours = got.axes[axis].ticks, expected.axes[axis].ticks
    named = [_ticks_name_data(plot, axis) for plot in (got, expected)]
    if not named[1] and (ours or not named[0]):
        return got, expected  # the words only decorate a scale
    lacking = Difference(
        f"should have the categories {show(list(ours.values()))} along an axis",
        "does not have the right categories along its axis",
    )
    if named[1]:
        places = np.array(list(ours))
        expected = expected.moved(axis, _snap(places, places, _half_gap(places)))
    else:
        ours = _unnamed(expected, axis)
    if not theirs and (got.legend or got.notes or _holds_codes(got, axis)):
        theirs = _unnamed(got, axis)
    sources, targets = np.array(list(theirs)), np.array(list(ours))
    found = match_names(list(theirs.values()), list(ours.values())) if all(ours.values()) else {}
    shifts = {targets[b] - sources[a] for a, b in found.items()}
    if not named[0] and len(shifts) == 1 and len(found) > 1:  # pandas names only some of many
        return got.moved(axis, lambda values: values + min(shifts)), expected
    left = [n for n in _by_size(got, axis, sources) if n not in found]
    wanted = [n for n in _by_size(expected, axis, targets) if n not in found.values()]
    if wanted and len(left) != len(wanted):
        if named[1] and not (found and not left):
            raise Mismatch(lacking)
    elif wanted:
        words = sorted(theirs[sources[n]].casefold() for n in left)
        reason = "We cannot match the names along an axis with ours"
        doubts.append(
            unsure(reason, "use the names in the data", words, f"They are {show(words)}.")
        )
        found |= dict(zip(left, wanted))
    elif left and not named[1]:
        return got, expected
    places = np.array([targets[found[n]] if n in found else -1e6 - n for n in range(len(sources))])
    moved = got.moved(axis, _snap(sources, places, _half_gap(sources))) if found else got
    return (_left_to_right(moved), _left_to_right(expected)) if axis == "x" else (moved, expected)


def _left_to_right(plot: Plot) -> Plot:
    """Return the plot with its lines sorted, since categories may stand in any order."""
    marks = [
        replace(mark, rows=mark.rows[np.argsort(mark.rows[:, 0], kind="stable")])
        if mark.kind in ("line", "area")
        else mark
        for mark in plot.marks
    ]
    return replace(plot, marks=marks)


def _holds_codes(plot: Plot, axis: str) -> bool:
    """Return whether an axis shows numbers that are more than pyplot's count of the marks."""
    places = np.unique(plot.coordinates(axis, *AT_CATEGORIES))
    return len(places) == 2 or not np.array_equal(places, np.arange(len(places)))


def _unnamed(plot: Plot, axis: str) -> dict[float, str]:
    places = plot.coordinates(axis, *AT_CATEGORIES)
    return dict.fromkeys(np.unique(places if len(places) else plot.coordinates(axis)).tolist(), "")


def _by_size(plot: Plot, axis: str, places: np.ndarray) -> list[int]:
    """Return the categories in the order of what is drawn at them, which no wording changes."""
    marks = [m for m in plot.marks if m.axes[0] == axis and len(m.axes) > 1]
    marks = [mark for mark in marks if mark.kind in AT_CATEGORIES] or marks
    rows = np.concatenate([np.empty((0, 2)), *(mark.rows[:, :2] for mark in marks)])
    reach, places = _half_gap(places), places[:1000]
    sizes = [rows[np.abs(rows[:, 0] - place) < reach, 1] for place in places]
    return sorted(range(len(places)), key=lambda n: sizes[n].mean() if len(sizes[n]) else 0)


def _at_expected_dates(got: Plot, expected: Plot, axis: str) -> Plot:
    """Move each date to the expected one of the same period. Only one may be at its start."""
    before, after = (_period(plot, axis) for plot in (expected, got))
    wanted = np.unique(expected.coordinates(axis))
    if before is None or after is None or bool(before) == bool(after) or not len(wanted):
        return got

    def move(dates: np.ndarray) -> np.ndarray:
        index = np.searchsorted(wanted, dates + (SECOND if before else -SECOND)) - bool(before)
        found = wanted[np.clip(index, 0, len(wanted) - 1)]
        within = (dates - found) * np.sign(before - after)
        return np.where((within > -SECOND) & (within < before + after - SECOND), found, dates)

    return got.moved(axis, move)


def _period(plot: Plot, axis: str) -> float | None:
    """Return an axis's `period`, also if the starts of months or years were drawn as dates."""
    period, days = plot.axes[axis].period, np.unique(plot.coordinates(axis))
    if period != 0 or len(days) < 3 or (days != days.round()).any():
        return period
    dates = days.astype(np.int64).astype("M8[D]")
    are_starts = (dates == dates.astype("M8[M]")).all()
    return float(min(np.diff(days).min() + 3, 366)) if are_starts else period


def _at_expected_places(got: Plot, expected: Plot, axis: str) -> Plot:
    """Move bars within their slots, and years within their century."""
    wanted, have = np.unique(expected.coordinates(axis)), got.coordinates(axis)
    if not len(wanted) or not len(have):
        return got
    centuries = round((np.median(have) - np.median(wanted)) / 100) * 100
    if abs(centuries) in (1900, 2000) and min(wanted.max(), have.max()) < 101:
        got = got.moved(axis, lambda values: values - centuries)
    slots = [mark.rows[:, 0] for mark in expected.of_kind(*AT_CATEGORIES) if mark.axes[0] == axis]
    if not slots:
        return got
    places = np.unique(np.concatenate(slots).round(9))
    move = _snap(places, places, 0.95 * _half_gap(places))
    movable = (*AT_CATEGORIES, "error bar")
    marks = [m.moved(axis, move) if m.kind in movable else m for m in got.marks]
    return replace(got, marks=marks)
