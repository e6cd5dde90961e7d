"""Compare two plots: their marks, then their colours, scales and limits.

A problem that is sure is the end of a sentence that starts "The plot".
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from ...arrays import are_orthogonal
from ...difference import Difference, Mismatch, badness, plainly, unsure, worst
from ...fingerprint import fingerprint
from ...rules import Rules, rounded_to
from ...tables.order import sort_keys
from ...topics import Topic
from ..plot import AT_CATEGORIES, LAYOUTS, Plot
from .colours import colour_problems
from .coordinates import in_common_coordinates, is_same_quantity
from .fields import has_labels_exchanged
from .frame import Frame
from .marks import MarkPairing
from .redrawn import has_other_form, rebinned, redrawn
from .wording import as_sentence
from .words import words_in

SWAPPED = unsure("The plot has our x as its y", "exchange them")
_UNITS = words_in(
    "kg g lb lbs pound pounds ton tons tonnes km m cm mm mile miles ft feet inch inches l litres"
    " liters gal kw mph kph celsius fahrenheit c f kelvin ms sec seconds min minutes h hours days"
    " weeks months years dollars usd eur degrees radians"
)


def plot_problem(got: Plot, expected: Plot, rules: Rules) -> Difference | None:
    """Return how `got` differs from the expected plot, apart from its labels, or None."""
    if got.projection != expected.projection or len(got.axes) != len(expected.axes):
        return plainly(f"should have {expected.projection} axes")
    with np.errstate(all="ignore"):
        problem = _content_problem(got, expected, rules)
        may_be_swapped = badness(problem) == 2 and got.of_kind("point", "line")
        if may_be_swapped and not _content_problem(got.turned(), expected, rules):
            if rules.leaves_open(Topic.DIRECTION) and has_labels_exchanged(got, expected):
                return SWAPPED
            return plainly("has its x and y swapped")
        if badness(problem) == 2 and _shows_components(expected):
            problem = _mirrored(got, expected, rules) or problem
        return worst([problem, *_view_problems(got, expected, rules)])


def _shows_components(plot: Plot) -> bool:
    """Return whether the points are centred and uncorrelated, as principal components are."""
    points = plot.points
    return len(points) > 10 and are_orthogonal(
        np.c_[points / points.std(axis=0), np.ones(len(points))]
    )


def _mirrored(got: Plot, expected: Plot, rules: Rules) -> Difference | None:
    """Return a doubt if the plot is ours with the sign of one axis changed, or of both."""
    for axes in ("x", "y", "xy"):
        mirror = got
        for axis in axes:
            mirror = mirror.moved(axis, np.negative)
        if badness(rest := _content_problem(mirror, expected, rules)) < 2:
            reason = "A component has the opposite sign to ours"
            return worst([rest, unsure(reason, "compute it as the question says")])
    return None


def _content_problem(got: Plot, expected: Plot, rules: Rules) -> Difference | None:
    as_drawn, ours_as_drawn = got, expected
    try:
        got, expected, doubts = in_common_coordinates(got, expected)
    except Mismatch as mismatch:
        doubt = redrawn([got], [expected]) if got.axes["x"].ticks else None
        return doubt.with_detail(as_sentence(mismatch.difference)) if doubt else mismatch.difference
    pairing, problem = _paired(got, expected, rules)
    if problem and not problem.unsure:
        may_be_redrawn = has_other_form(as_drawn, got, expected, rules)
        doubt = redrawn([as_drawn], [ours_as_drawn]) if may_be_redrawn else None
        doubt = doubt or rebinned(as_drawn, ours_as_drawn, rules)
        return doubt.with_detail(as_sentence(problem)) if doubt else problem
    if rules.ordered and _order(as_drawn, got) != _order(expected, expected):
        return plainly("has the right bars, but in another order")
    if rules.ordered is not False and expected.axes["x"].ticks:
        have, want = _heights_as_read(as_drawn), _heights_as_read(ours_as_drawn)
        # Whole numbers may come from `value_counts`, which sorts without being asked.
        if (want % 1).any() and _is_ranked(expected) and not _is_ranked(as_drawn):
            doubts.append(unsure("The bars are not sorted by size", "sort them"))
        elif rules.asks_for(Topic.SORTING) and _steps(have) != _steps(want):
            doubts.append(unsure("The bars are in another order than ours", "sort them as asked"))
    return worst([problem, *colour_problems(got, expected, pairing.styles, rules), *doubts])


def _paired(got: Plot, expected: Plot, rules: Rules) -> tuple[MarkPairing, Difference | None]:
    """Pair the marks as they are, or else in other units, or else roughly, with that as a doubt."""
    frame = Frame(expected, rules)
    pairing = MarkPairing(got, expected, frame, rules)
    problem = pairing.problem()
    if not problem or problem.unsure:
        return pairing, problem
    converted, excuses = _in_expected_units(got, expected, frame)
    other = MarkPairing(converted, expected, frame, rules)
    if excuses and badness(remaining := other.problem()) < 2:
        return other, worst([remaining, *excuses])
    frame.loosen(expected)
    other = MarkPairing(converted, expected, frame, rules)
    if not rules.fixed_atol and badness(remaining := other.problem()) < 2:
        reason = "The plot's marks are close to ours, but not the same"
        doubt = unsure(reason, "compute them as the question says", fingerprint(got))
        return other, worst([remaining, *excuses, doubt.with_detail(as_sentence(problem))])
    return pairing, problem


def _heights_as_read(plot: Plot) -> np.ndarray:
    """Return the heights at each category from the left or, if bars lie flat, from the top."""
    (at, heights), (low, high) = plot.bars.T, plot.axes["x"].limits
    totals = np.bincount(np.unique(at.round(), return_inverse=True)[1], heights)
    return totals[:: 1 if (low < high) != plot.is_turned else -1]


def _steps(heights: np.ndarray) -> list[float]:
    return np.sign(np.diff(heights).round(9)).tolist()


def _is_ranked(plot: Plot) -> bool:
    """Return whether bars, too many for chance, rise or fall in height or in absolute size."""
    heights = plot.bars[:, 1]
    return len(heights) > 3 and bool(sort_keys([heights, np.abs(heights)]))


def _order(drawn: Plot, moved: Plot) -> list[float]:
    """Return the categories in the order in which they were drawn along the axis."""
    before, after = (plot.coordinates("x", *AT_CATEGORIES) for plot in (drawn, moved))
    return list(dict.fromkeys(after[np.argsort(before, kind="stable")].round(6).tolist()))


def _in_expected_units(got: Plot, expected: Plot, frame: Frame) -> tuple[Plot, list[Difference]]:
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


def _view_problems(got: Plot, expected: Plot, rules: Rules) -> Iterator[Difference]:
    if rules.asks_for(Topic.ORIENTATION) and got.is_turned != expected.is_turned:
        yield unsure("The plot is turned, unlike ours", "turn it as the question says")
    for name, ours in expected.axes.items():
        theirs = got.axes[name]
        is_asked = rules.asks_for(Topic.LIMITS) and ours.is_limited and not ours.ticks
        if is_asked and not np.allclose(theirs.limits, ours.limits, 0, 0.03 * np.ptp(ours.limits)):
            yield unsure(f"The {name} axis has other limits than ours", "set them as asked")
        if theirs.scale != ours.scale == "linear" and not _shows_logarithms(got, expected, name):
            yield unsure(f"The {name} axis has another scale than ours", "make it linear")
        elif theirs.scale != ours.scale and not _shows_logarithms(got, expected, name):
            text = f"should have a {ours.scale} scale on its {name} axis"
            yield Difference(f"{text}, not a {theirs.scale[:20]} one", text)
        is_scale = not (ours.ticks or theirs.ticks or expected.of_kind(*AT_CATEGORIES))
        is_scale &= bool(got.images) == bool(expected.images)
        if is_scale and (theirs.limits[0] > theirs.limits[1]) != (ours.limits[0] > ours.limits[1]):
            yield unsure(f"The {name} axis runs the other way", "reverse it")
    (shown, filled), (wanted, usual) = _view(got), _view(expected)
    if shown < wanted / 2:
        yield plainly("has axis limits that hide most of its data")
    elif abs(shown - wanted) > 0.02 or filled < usual / 20:
        limits = [axis.limits.round(3).tolist() for axis in got.axes.values()]
        yield unsure(
            "The axis limits show another part of the data than ours",
            "check them",
            limits if shown < 1 else "",
        )


def _shows_logarithms(got: Plot, expected: Plot, axis: str) -> bool:
    """Return whether one plot draws the logarithms where the other has a log scale."""
    have, want = (np.sort(plot.coordinates(axis, "point", "line")) for plot in (got, expected))
    if len(have) != len(want) or len(have) < 3 or np.allclose(have, want, 1e-3):
        return False
    return "logarithms" in _conversion(have, want, got, expected, axis)


def _view(plot: Plot) -> tuple[float, float]:
    """Return the share of the main marks within the limits, and of an axis that they fill."""
    kinds = next(
        filter(lambda k: plot.of_kind(*k), [AT_CATEGORIES[:3], ("point",), ("line",)]), None
    )
    if kinds is None:
        return 1.0, 1.0
    marks, inside, filled = plot.of_kind(*kinds), [], 1.0
    for name, axis in plot.axes.items():
        values = np.concatenate([m.rows[:, m.axes.index(name)] for m in marks])
        low, high = np.sort(axis.limits)
        slack = 1e-9 * (high - low)
        inside.append((low - slack <= values) & (values <= high + slack))
        if np.ptp(values) and kinds != AT_CATEGORIES[:3] and axis.scale == "linear":
            filled = min(filled, np.ptp(values) / (high - low))
    return float(np.all(inside, axis=0).mean()), filled
