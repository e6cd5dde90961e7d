"""Compare the lines of two plots by the paths that they follow."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..display import show
from .plot import Plot, count

if TYPE_CHECKING:
    from ..compare import Comparison

_SMOOTH_POINTS = 20
"""A curve through this many evenly spaced points may be drawn through another number of them."""


def lines_problem(got: Plot, expected: Plot, comparison: Comparison) -> str | None:
    """Return which line is missing or should not be there, as the end of a sentence, or None."""
    has_data = len(expected.points) > 0 or any(
        _ends_if_straight(line, comparison) is None for line in expected.lines
    )
    left = list(got.lines)
    for line in expected.lines:
        same = (n for n, own in enumerate(left) if _same_line(own, line, has_data, comparison))
        match = next(same, None)
        if match is None:
            return _missing_line(line, left, comparison)
        del left[match]
    extra = [line for line in left if not _is_guide(line)]
    return f"shows {count(len(extra), 'line')} that should not be there" if extra else None


def _is_guide(line: np.ndarray) -> bool:
    """Return whether a line is horizontal, vertical or y = x, and so not to be taken for data."""
    return _level(line, 0) is not None or _level(line, 1) is not None or np.allclose(*line.T)


def _same_line(got: np.ndarray, expected: np.ndarray, is_fit: bool, comparison: Comparison) -> bool:
    """Return whether two lines follow one path. A straight fit to data may end elsewhere."""
    for axis in (0, 1):
        theirs, ours = _level(got, axis), _level(expected, axis)
        if theirs is not None and ours is not None:
            spans = [np.sort(line[:, 1 - axis])[[0, -1]] for line in (got, expected)]
            long_enough = np.isinf(spans).any() or (is_fit and axis == 1 and _covers(*spans))
            same_span = long_enough or comparison.agree(*spans).all()
            return bool(same_span and comparison.agree(theirs, ours))
    if _same_points(got, expected, comparison):
        return True
    theirs, ours = (_ends_if_straight(line, comparison) for line in (got, expected))
    if theirs is not None and ours is not None:
        if is_fit and _covers(theirs[:, 0], ours[:, 0]):
            slope = (theirs[1, 1] - theirs[0, 1]) / (theirs[1, 0] - theirs[0, 0])
            heights = theirs[0, 1] + slope * (ours[:, 0] - theirs[0, 0])
            theirs = np.column_stack([ours[:, 0], heights])
        return _same_points(theirs, ours, comparison)
    return _same_points(_corners(got), _corners(expected), comparison) or _same_curve(
        got, expected, comparison
    )


def _same_points(got: np.ndarray, expected: np.ndarray, comparison: Comparison) -> bool:
    return got.shape == expected.shape and any(
        comparison.agree(way, expected).all() for way in (got, got[::-1])
    )


def _covers(got: np.ndarray, expected: np.ndarray) -> bool:
    """Return whether one range of x covers at least half of another."""
    shared = min(got[1], expected[1]) - max(got[0], expected[0])
    return bool(shared >= (expected[1] - expected[0]) / 2)


def _ends_if_straight(line: np.ndarray, comparison: Comparison) -> np.ndarray | None:
    """Return the left and right ends of a straight line that is not vertical, or else None."""
    ends = line[np.argsort(line[:, 0])[[0, -1]]]
    if ends[0, 0] == ends[1, 0] or not np.isfinite(ends).all():
        return None
    return ends if comparison.agree(line[:, 1], np.interp(line[:, 0], *ends.T)).all() else None


def _corners(line: np.ndarray) -> np.ndarray:
    """Return a line without the points at which it goes straight on."""
    if not np.isfinite(line).all():
        return line
    line = line[np.append(True, np.diff(line, axis=0).any(axis=1))]
    if len(line) < 3:
        return line
    steps = np.diff(line, axis=0)
    one, other = steps[:-1, 0] * steps[1:, 1], steps[:-1, 1] * steps[1:, 0]
    onwards = np.isclose(one, other, rtol=1e-9, atol=0) & ((steps[:-1] * steps[1:]).sum(axis=1) > 0)
    return line[np.concatenate([[True], ~onwards, [True]])]


def _same_curve(got: np.ndarray, expected: np.ndarray, comparison: Comparison) -> bool:
    """Return whether two lines are one smooth curve, sampled at different numbers of points."""
    if len(got) == len(expected) or not (_is_sampled(got) and _is_sampled(expected)):
        return False
    if not comparison.agree(got[[0, -1]], expected[[0, -1]]).all():
        return False
    coarse, fine = sorted((got, expected), key=len)
    height = np.ptp(expected[:, 1])
    # Straight segments cut the curve's bends, the coarse line's more than the fine one's.
    return all(
        np.abs(points[:, 1] - np.interp(points[:, 0], *line.T)).max() <= share * height
        for points, line, share in ((coarse, fine, 0.002), (fine, coarse, 0.02))
    )


def _is_sampled(line: np.ndarray) -> bool:
    steps = np.diff(line[:, 0])
    return len(line) >= _SMOOTH_POINTS and steps[0] > 0 and np.allclose(steps, steps[0], 1e-3, 0)


def _missing_line(line: np.ndarray, drawn: list[np.ndarray], comparison: Comparison) -> str:
    for axis, direction in enumerate(("vertical line at x", "horizontal line at y")):
        if (level := _level(line, axis)) is not None:
            return f"should have a {direction} = {show(level)}"
    alike = [other for other in drawn if other.shape == line.shape]
    if not alike:
        ends = _ends_if_straight(line, comparison)
        kind = f"line through {len(line)} points," if ends is None else "straight line"
        first, last = (show(tuple(xy.tolist())) for xy in (line if ends is None else ends)[[0, -1]])
        return f"should have a {kind} from {first} to {last}"
    nearest = max(alike, key=lambda other: int(comparison.agree(other, line).sum()))
    row = int(np.argmin(comparison.agree(nearest, line).all(axis=1)))
    have, want = (show(tuple(points[row].tolist())) for points in (nearest, line))
    return f"has a line whose point {row + 1} is {have}, not {want}"


def _level(line: np.ndarray, axis: int) -> Any:
    """Return the coordinate that all of a line's points share on an axis, or None."""
    return line[0, axis] if np.all(line[:, axis] == line[0, axis]) else None
