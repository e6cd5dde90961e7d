"""Recognise an axis in other units, and undo that."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...difference import Difference, unsure
from ...rules import rounded_to
from ..plot import LAYOUTS, Plot
from .coordinates import is_same_quantity
from .frame import Frame
from .words import words_in

_UNITS = words_in(
    "kg g lb lbs pound pounds ton tons tonnes km m cm mm mile miles ft feet inch inches l litres"
    " liters gal kw mph kph celsius fahrenheit c f kelvin ms sec seconds min minutes h hours days"
    " weeks months years dollars usd eur degrees radians"
)


def in_expected_units(got: Plot, expected: Plot, frame: Frame) -> tuple[Plot, list[Difference]]:
    """Undo a change of units, or allow for rounding, on each axis. Also return those excuses."""
    excuses = []
    for axis in expected.axes:
        sizes = [[len(p.coordinates(axis, kind)) for p in (got, expected)] for kind in LAYOUTS]
        kinds = [kind for kind, (a, b) in zip(LAYOUTS, sizes) if a == b > 0]
        if not kinds:
            continue
        have, want = (np.sort(plot.coordinates(axis, *kinds)) for plot in (got, expected))
        limit = frame.tolerance[axis] * np.ptp(want)
        if np.abs(have - want).max() <= limit or len(np.unique(have)) < 2:
            continue
        if (decimals := rounded_to(have, want)) is not None:
            frame.tolerance[axis] += 10.0**-decimals / 2 / frame.spread[axis]
            excuses.append(
                unsure("The plot's data seems to be rounded", "do not round it", decimals)
            )
        elif reason := _conversion(have, want, got, expected, axis):
            got = got.moved(axis, partial(_interpolated, have=have, want=want))
            label = words_in(got.axes[axis].label)
            detail = f"Its label is {got.axes[axis].label[:80]!r}."
            excuses.append(
                unsure(f"The {axis} axis {reason}", "draw the values as they are", label, detail)
            )
    return got, excuses


def _interpolated(values: np.ndarray, have: np.ndarray, want: np.ndarray) -> np.ndarray:
    slope = np.ptp(want) / np.ptp(have)
    return np.interp(values, have, want) + slope * (values - np.clip(values, have[0], have[-1]))


def _conversion(have: np.ndarray, want: np.ndarray, got: Plot, expected: Plot, axis: str) -> str:
    """Return the fair way, if any, in which sorted coordinates stand for the expected ones."""
    theirs, ours = got.axes[axis], expected.axes[axis]
    if (theirs.period is None) != (ours.period is None):
        counts_rows = np.array_equal(np.unique(have), np.arange(len(np.unique(have))))
        is_even = np.corrcoef(have, want)[0, 1] > 0.999
        return "shows dates in another form" if is_even and not counts_rows else ""
    if ours.scale != theirs.scale and "log" in (ours.scale, theirs.scale):
        logs, plain = (have, np.log(want)) if ours.scale == "log" else (want, np.log(have))
        if np.corrcoef(logs, plain)[0, 1] > 1 - 1e-9:
            return "shows logarithms in another way"
    factor, shift = np.polyfit(want, have, 1) if np.ptp(want) else (0, 0)
    if (
        not np.allclose(want * factor + shift, have, 0, 1e-4 * np.ptp(have))
        or ours.period is not None
    ):
        return ""
    shift = 0 if abs(shift) < 1e-4 * np.ptp(have) else shift
    units = (set(words_in(theirs.label)) - set(words_in(ours.label))) & set(_UNITS)
    if units or is_same_quantity(factor, shift):
        return "seems to be in other units"
    step = np.diff(np.unique(want)).min()
    # Epochs count from 0 or from 1, and a bin may be drawn at its edge.
    off_by_one = want[0] in (0, 1) and np.isclose(abs(shift), 1) and step == 1
    if axis == "x" and np.isclose(factor, 1) and (off_by_one or np.isclose(abs(shift), step / 2)):
        return "is shifted a little"
    return ""


def shows_logarithms(got: Plot, expected: Plot, axis: str) -> bool:
    """Return whether one plot draws the logarithms where the other has a log scale."""
    have, want = (np.sort(plot.coordinates(axis, "point", "line")) for plot in (got, expected))
    if len(have) != len(want) or len(have) < 3 or np.allclose(have, want, 1e-3):
        return False
    return "logarithms" in _conversion(have, want, got, expected, axis)
