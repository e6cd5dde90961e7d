"""Compare the order of bars and boxes, which is free unless it was asked for."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...difference import Difference, plainly, unsure
from ...rules import Rules
from ...tables.order import sort_keys
from ...topics import Topic
from ..plot import AT_CATEGORIES, Plot


def order_problems(
    as_drawn: Plot, got: Plot, ours_as_drawn: Plot, expected: Plot, rules: Rules
) -> Iterator[Difference]:
    """Yield how the order differs. `got` and `expected` are in common coordinates."""
    theirs, ours = _order(as_drawn, got), _order(ours_as_drawn, expected)
    if rules.ordered and theirs != ours:
        if theirs == ours[::-1] and as_drawn.is_turned != ours_as_drawn.is_turned:
            yield unsure("The bars are in our order only if read upwards", "reverse them")
        else:
            yield plainly("has the right bars, but in another order")
    if rules.ordered is False or not ours_as_drawn.axes["x"].ticks:
        return
    have, want = _steps_as_read(as_drawn), _steps_as_read(ours_as_drawn)
    # Whole numbers may come from `value_counts`, which sorts without being asked.
    if (expected.bars[:, 1] % 1).any() and _is_ranked(ours_as_drawn) and not _is_ranked(as_drawn):
        yield unsure("The bars are not sorted by size", "sort them")
    elif rules.asks_for(Topic.SORTING) and have != want:
        reason = "The bars are in another order than ours"
        yield unsure(reason, "sort them as the question says", sorted(set(have)))


def _way_of_reading(plot: Plot) -> int:
    """Return 1 if x rises from the left or, where bars lie flat, from the top. Otherwise -1."""
    low, high = plot.axes["x"].limits
    return 1 if (low < high) != plot.is_turned else -1


def _steps_as_read(plot: Plot) -> list[float]:
    """Return whether each bar is higher or lower than the one before it."""
    (at, heights), ticks = plot.bars.T, np.sort(list(plot.axes["x"].ticks))
    slots = np.searchsorted((ticks[1:] + ticks[:-1]) / 2, at) if len(ticks) > 1 else at.round()
    totals = np.bincount(np.unique(slots, return_inverse=True)[1], heights)
    return np.sign(np.diff(totals[:: _way_of_reading(plot)]).round(9)).tolist()


def _is_ranked(plot: Plot) -> bool:
    """Return whether bars, too many for chance, rise or fall in height or in absolute size."""
    heights = plot.bars[:, 1]
    return len(heights) > 3 and bool(sort_keys([heights, np.abs(heights)]))


def _order(drawn: Plot, moved: Plot) -> list[float]:
    """Return the categories in the order in which a reader meets them."""
    before, after = (plot.coordinates("x", *AT_CATEGORIES) for plot in (drawn, moved))
    order = np.argsort(before * _way_of_reading(drawn), kind="stable")
    return list(dict.fromkeys(after[order].round(6).tolist()))
