"""Compare how two plots show their marks: scales, limits and style."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...difference import Difference, plainly, unsure
from ...rules import Rules
from ...topics import Topic
from ..plot import AT_CATEGORIES, Plot
from .units import shows_logarithms


def view_problems(got: Plot, expected: Plot, rules: Rules) -> Iterator[Difference]:
    for look in expected.looks:
        if look not in got.looks and rules.asks_for(Topic[look]):
            reason = f"The plot lacks the {look.casefold().replace('_', ' ')} that ours has"
            yield unsure(reason, "style it as the question says")
    if rules.asks_for(Topic.ORIENTATION) and got.is_turned != expected.is_turned:
        yield unsure("The plot is turned, unlike ours", "turn it as the question says")
    for name, ours in expected.axes.items():
        theirs = got.axes[name]
        is_asked = rules.asks_for(Topic.LIMITS) and ours.is_limited and not ours.ticks
        if is_asked and not np.allclose(theirs.limits, ours.limits, 0, 0.03 * np.ptp(ours.limits)):
            yield unsure(f"The {name} axis has other limits than ours", "set them as asked")
        if theirs.scale != ours.scale == "linear" and not shows_logarithms(got, expected, name):
            yield unsure(
                f"The {name} axis has another scale than ours", "make it linear", theirs.scale[:20]
            )
        elif theirs.scale != ours.scale and not shows_logarithms(got, expected, name):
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
