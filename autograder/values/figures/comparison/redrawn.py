"""Recognise our data in a figure whose marks could not be paired with ours."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...difference import Difference, unsure
from ...fingerprint import fingerprint
from ...rules import Rules
from ...same_values import holds
from ...topics import Topic
from ..plot import ENTRY, SIZE, Mark, Plot
from .leftovers import BY_HAND, is_baseline

_MEASURED = {"point": [1], "line": [1], "box": [2, 3, 4], "slice": [1], "guide": [0]}
_MEASURED |= {"error bar": [1, 2], "area": [1, 2]}
"""The columns of each kind of mark that hold its values, as opposed to its place."""
_TOPICS = {"point": Topic.POINTS, "line": Topic.LINES, "bar": Topic.BARS, "box": Topic.BOXES}
_TOPICS |= {"stacked bar": Topic.STACKED, "slice": Topic.PIE}


def redrawn(got: list[Plot], expected: list[Plot]) -> Difference | None:
    """Return a doubt if the plots show all of our values, wherever and by whichever marks."""
    ours = [mark for plot in expected for mark in plot.marks if not is_baseline(mark)]
    theirs = [mark for plot in got for mark in plot.marks]
    kinds = {mark.kind for mark in theirs}
    if any(mark.kind not in kinds and not len(_values(mark)) for mark in ours):
        return None
    wanted = np.concatenate([[], *map(_values, ours)])
    wanted = wanted[np.isfinite(wanted) & (wanted != 0)]
    flat = (mark.rows[:, 0] for mark in theirs if mark.axes == "yxx")  # levels of level strokes
    shown = np.concatenate([[], *map(_values, theirs), *flat, *_totals(got)])
    if not holds(shown, wanted, 1e-4 * np.abs(wanted)):
        return None
    reason = "The figure shows our values in another form, so we cannot check their places"
    named = [
        (plot.legend[entry], mark.rows)
        for plot in got
        for mark in plot.marks
        if (entry := int(mark.styles[0, ENTRY])) >= 0
    ]
    return unsure(reason, "draw it as the question says", fingerprint(got, named))


def has_other_form(as_drawn: Plot, got: Plot, expected: Plot, rules: Rules) -> bool:
    """Return whether marks may be unpaired for a kind that nobody asked for, or for unread ticks.

    `got` is `as_drawn` in the expected plot's coordinates.
    """
    have, want = ({mark.kind for mark in plot.marks} for plot in (got, expected))
    if lacking := want - have:
        topics = _TOPICS | ({"bar": Topic.UNSTACKED} if "stacked bar" in have else {})
        is_asked = any(rules.asks_for(topics[kind]) for kind in lacking & topics.keys())
        # Areas and strokes may be any kind of mark, drawn by hand.
        return bool(have - want) and (not is_asked or have - want <= set(BY_HAND))
    if sum(len(line.rows) <= 4 for line in expected.of_kind("line")) > 4:
        return True  # the links of a tree or a graph, whose places are only a layout
    theirs, ours, written = (plot.axes["x"] for plot in (got, expected, as_drawn))
    if not written.ticks and written.period is None:
        return False
    places = np.unique(as_drawn.coordinates("x"))
    counts_marks = np.array_equal(places, np.arange(len(places)))
    if counts_marks and 0 < len(set(written.ticks) & set(places)) < len(places):
        return True  # only some of them are named
    return (bool(theirs.ticks), theirs.period is None) != (bool(ours.ticks), ours.period is None)


def rebinned(got: Plot, expected: Plot, rules: Rules) -> Difference | None:
    """Return a doubt if a histogram is of our data, in bins or units that were left open."""
    have, want = got.bars, expected.bars
    if not rules.asks_for(Topic.HISTOGRAM) or min(len(have), len(want)) < 2:
        return None
    same_bins = len(have) == len(want) and np.allclose(have[:, 0], want[:, 0])
    same_total = np.isclose(have[:, 1].sum(), want[:, 1].sum())
    if (same_bins and same_total) or not (
        (same_bins or rules.leaves_open(Topic.BINS))
        and (same_total or rules.leaves_open(Topic.COUNTS))
    ):
        return None
    means = [at @ heights / heights.sum() for at, heights in (have.T, want.T)]
    width = max(np.median(np.diff(np.unique(bars[:, 0]))) for bars in (have, want))
    if not abs(means[0] - means[1]) <= width / 4:
        return None
    reason = "The histogram has other bins or units than ours"
    return unsure(reason, "draw it as the question says", fingerprint(got))


def _values(mark: Mark) -> np.ndarray:
    if mark.kind in ("bar", "stacked bar"):
        return mark.rows[:, 1] - mark.rows[:, 2]
    if mark.kind == "image":
        return mark.cells.ravel()
    if mark.kind == "line" and mark.styles[0, SIZE]:  # a staircase may repeat its first level
        return np.unique(mark.rows[:, 1])
    return mark.rows[:, _MEASURED.get(mark.kind, [])].ravel()


def _totals(plots: list[Plot]) -> Iterator[np.ndarray]:
    """Yield the heights of the stacks in each plot."""
    for plot in plots:
        if plot.of_kind("stacked bar"):
            at, heights = plot.bars.T
            yield np.bincount(np.unique(at.round(9), return_inverse=True)[1], heights)
