"""Judge the marks that pairing left over: the expected ones that are missing, and the extra."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...difference import Difference, plainly, unsure
from ...display import label
from ...fingerprint import fingerprint
from ...rules import Rules
from ...topics import Topic
from ..plot import Mark, Plot, describe_marks, like, noun
from . import wording
from .curves import is_diagonal
from .fields import is_sampled
from .frame import Frame, sample

_MOST_EXTRAS = 100
_OPAQUE = ("shape", "unreadable part")
BY_HAND = ("area", "error bar", "shape")
"""Patches and strokes, from which a student may have built any kind of mark."""


def missing_problems(
    missing: list[Mark], extra: list[Mark], got: Plot, expected: Plot, frame: Frame, rules: Rules
) -> Iterator[Difference]:
    """Yield that each mark is missing, or a doubt if it is a detail or may be shown otherwise."""
    for ours in missing:
        rivals, others = like(ours, extra), [mark for mark in extra if mark.kind != ours.kind]
        problem = wording.missing(ours, rivals, got, expected, frame)
        is_open = _is_detail(ours) or _may_be_one_boundary(ours, others)
        is_open |= all(mark.kind in BY_HAND for mark in others)
        may_be_replaced = is_open and len(missing) < len(expected.marks)
        if ours.kind in _OPAQUE or any(mark.kind in _OPAQUE for mark in others):
            reason = f"We cannot tell whether the plot shows our {noun(ours.kind)}"
        elif may_be_replaced and others and not rivals:
            reason = f"The plot shows {describe_marks(others)} in place of our {noun(ours.kind)}"
        elif (is_baseline(ours) and (extra or not rules.asks_for(Topic.BASELINE))) or (
            not rivals and _may_be_bootstrap(ours, expected)
        ):
            reason = f"The plot lacks {wording.one(ours.kind)} that ours has"
        elif ours.kind == "guide" and not rivals and rules.leaves_open(Topic.GUIDES):
            reason = "The plot lacks a guide line that ours has"
        else:
            yield problem
            continue
        doubt = unsure(reason, "draw all that the question asks for, as it says", _trait(extra))
        yield doubt.with_detail(wording.as_sentence(problem))


def extra_problem(extra: list[Mark], got: Plot, expected: Plot) -> Difference | None:
    """Return a doubt about marks that nobody asked for, unless they are customary."""
    paired = [mark for mark in got.of_kind("line") if mark not in extra[:_MOST_EXTRAS]]
    extra = [mark for mark in extra if mark.kind not in ("guide", "error bar")]
    if len(extra) <= _MOST_EXTRAS:
        extra = [mark for mark in extra if not _is_trimming(mark, paired, got)]
        if not len(expected.bars):
            extra = [m for m in extra if not any(_shades_steps(m, line.rows) for line in paired)]
    if not extra:
        return None
    if len(expected.bars) and any(mark.kind in ("bar", "stacked bar") for mark in extra):
        return plainly("has bars that should not be there")
    return unsure(f"The plot also shows {describe_marks(extra)}", "leave that out", _trait(extra))


def _trait(marks: list[Mark]) -> str:
    return fingerprint([(mark.rows, mark.values) for mark in marks])


def _is_detail(mark: Mark) -> bool:
    return mark.kind in ("guide", "error bar", "area") or (mark.kind == "point" and len(mark) < 4)


def _may_be_one_boundary(ours: Mark, others: list[Mark]) -> bool:
    """Return whether other marks may show our regions, or other contours our line between them."""
    if ours.kind == "line":
        return any(mark.kind == "contour" for mark in others)
    return ours.kind == "contour" or (ours.kind == "image" and is_sampled(ours))


def is_baseline(mark: Mark) -> bool:
    """Return whether a mark is a line at zero, or the diagonal."""
    return mark.kind in ("guide", "line") and (not mark.rows.any() or is_diagonal(mark.rows))


def _may_be_bootstrap(ours: Mark, expected: Plot) -> bool:
    """Return whether an interval is random or lopsided, as those that seaborn adds are."""
    data = [mark.rows[:, :2] for mark in expected.of_kind("bar", "line", "point")]
    if ours.is_random or ours.kind not in ("error bar", "area") or not data:
        return ours.is_random
    (x, y), (at, low, high) = np.concatenate(data).T, sample(ours.rows).T[..., None]
    inside = np.isclose(x, at) & (low < y) & (y < high)
    centred = inside & (np.abs(y - (low + high) / 2) < 1e-6 * (high - low))
    return bool((inside.any(axis=1) & ~centred.any(axis=1)).any())


def _is_trimming(mark: Mark, lines: list[Mark], got: Plot) -> bool:
    """Return whether a mark is the diagonal, an area's edge, markers, or a band on a line."""
    if mark.kind == "line":
        edges = (area.rows[:, :2] for area in got.of_kind("area"))
        return is_diagonal(mark.rows) or any(np.array_equal(mark.rows, edge) for edge in edges)
    if mark.kind == "point":
        tops = [bars.rows[:, :2] for bars in got.of_kind("bar") if bars.axes == "xyy"]
        marked = {label(tuple(xy)) for rows in (*tops, *(m.rows for m in lines)) for xy in rows}
        return all(label(tuple(xy)) in marked for xy in mark.rows)
    return mark.kind == "area" and any(_surrounds(mark, line.rows) for line in lines)


def _shades_steps(bars: Mark, line: np.ndarray) -> bool:
    """Return whether bars are the area under a staircase, which is read as a histogram is."""
    if (bars.kind, bars.axes) != ("bar", "xyy") or line.shape[1] != 2 or bars.rows[:, 2].any():
        return False
    at, top, _ = sample(bars.rows).T[..., None]
    (x0, y0), (x1, y1) = line[:-1].T, line[1:].T
    under = ((at - x0) * (at - x1) <= 0) & np.isclose(y0, top) & np.isclose(y1, top)
    return bool(under.any(axis=1).all())


def _surrounds(band: Mark, line: np.ndarray) -> bool:
    at, low, high = band.rows.T
    line = line[np.argsort(line[:, 0])]
    heights, slack = np.interp(at, line[:, 0], line[:, 1]), 1e-6 * np.ptp(band.rows[:, 1:])
    return bool(np.mean((low - slack <= heights) & (heights <= high + slack)) > 0.9)
