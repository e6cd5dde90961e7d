"""Compare lines, areas and violins by the paths that they follow, however those are sampled.

Rows are in the units of a Frame.
"""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from .frame import sample

_SMOOTH_POINTS = 20
"""A curve through this many points may be drawn through another number of them."""
_CUT_CORNERS = 0.02
"""How far straight segments may stray from the smooth curve that they stand for."""
_NEAR_WIDTH = 0.15
"""Bands and error bars whose ends are within this share of their width may be a bootstrap's."""


class Match(IntEnum):
    OTHER = 0
    NEAR = 1
    SAME = 2


def match_lines(got: np.ndarray, ours: np.ndarray, tolerance: np.ndarray, is_fit: bool) -> Match:
    """Return whether two lines follow one path. A fit to other marks may end elsewhere."""
    for way in (got, got[::-1]) if got.shape == ours.shape else ():
        gaps = np.abs(way - ours)
        if (gaps <= tolerance).all():
            return Match.SAME
    if any(_is_tail(a, b, tolerance) for a, b in ((got, ours), (ours, got))):
        return Match.NEAR
    got, ours, limit = _in_order(got, tolerance), _in_order(ours, tolerance), tolerance.max()
    if got.shape == ours.shape and np.allclose(got[:, 0], ours[:, 0], 0, tolerance[0]):
        if np.abs(got - ours).max() <= limit:
            return Match.SAME
        if len(ours) > 2:  # the same x, and so other data
            return Match.OTHER
    if max(_stray(_with_midpoints(got), ours), _stray(_with_midpoints(ours), got)) <= limit:
        # Dates have a tolerance far below a pixel.
        ends = [(line[:, 0].min(), line[:, 0].max()) for line in (got, ours)]
        if np.allclose(ends[0], ends[1], 0, tolerance[0]):
            return Match.SAME
    functions = [(np.diff(line[:, 0]) >= 0).all() for line in (got, ours)]
    if functions[0] != functions[1]:  # points joined out of order
        return Match.OTHER
    smooth = [len(line) >= _SMOOTH_POINTS or len(line) == 2 for line in (got, ours)]
    if not (all(functions) and got.shape[1] == 2):
        close = max(_stray(got, ours), _stray(ours, got)) <= _CUT_CORNERS
        tame = max(_stray(_with_midpoints(got), ours), _stray(_with_midpoints(ours), got)) <= 0.1
        return Match.NEAR if close and tame and min(len(got), len(ours)) > 2 else Match.OTHER
    found = _match_functions(got, ours, limit, is_fit) if all(smooth) else Match.OTHER
    return found or Match(len(ours) >= _SMOOTH_POINTS and _has_same_shape(got, ours))


def _has_same_shape(got: np.ndarray, curve: np.ndarray) -> bool:
    """Return whether a line follows a finely drawn curve, but for a jump or a coarser grid."""
    low, high = curve[[0, -1], 0]
    inside = got[(low <= got[:, 0]) & (got[:, 0] <= high)]
    if len(inside) < 4 or np.ptp(inside[:, 0]) < (high - low) / 2:
        return False
    return any(
        np.mean(np.abs(np.interp(points[:, 0], *line.T) - points[:, 1]) <= _CUT_CORNERS / 2) >= 0.95
        for points, line in ((inside, curve), (curve, got))
    )


def _is_tail(short: np.ndarray, long: np.ndarray, tolerance: np.ndarray) -> bool:
    """Return whether one line is the other without a first point that moves it, such as (0, 0)."""
    is_tail = len(long) == len(short) + 1 > 3 and (np.abs(long[1:] - short) <= tolerance).all()
    return bool(is_tail and (np.abs(long[0] - long[1]) > tolerance).all())


def _match_functions(got: np.ndarray, ours: np.ndarray, limit: float, is_fit: bool) -> Match:
    start, end = max(got[0, 0], ours[0, 0]), min(got[-1, 0], ours[-1, 0])
    if end - start < (ours[-1, 0] - ours[0, 0]) / 2:
        return Match.OTHER
    grid = np.linspace(start, end, 50)
    if len(got) == len(ours) == 2:
        gap = np.abs(np.interp(grid, *got.T) - np.interp(grid, *ours.T)).max()
        if gap > limit:
            return Match.OTHER
    inside = [line[(start <= line[:, 0]) & (line[:, 0] <= end)] for line in (got, ours)]
    # The vertices of the coarser line lie on the finer one. The reverse holds only roughly.
    coarse, fine = sorted([_stray(inside[0], ours), _stray(inside[1], got)])
    if fine > _CUT_CORNERS or (min(len(got), len(ours)) == 2 and fine > limit):
        return Match.OTHER
    beyond = np.concatenate(
        [line[(line[:, 0] < start) | (end < line[:, 0])] for line in (got, ours)]
    )
    edges = np.clip(beyond[:, 0], start, end)
    short = np.abs(beyond[:, 0] - edges) <= _CUT_CORNERS / 2
    level = np.abs(beyond[:, 1] - np.interp(edges, *ours.T)) <= _CUT_CORNERS
    # More points on the same grid are more data, such as more epochs, and not a longer curve.
    same_grid = len(inside[0]) == len(inside[1]) > 2 and np.allclose(inside[0], inside[1], 0, limit)
    same_range = (short | level).all() and not (same_grid and len(beyond))
    return Match.SAME if coarse <= 3 * limit and (is_fit or same_range) else Match.NEAR


def match_areas(got: np.ndarray, ours: np.ndarray, tolerance: np.ndarray, is_fit: bool) -> Match:
    """Return whether two areas have the same lower and upper edge."""
    edges = [match_lines(got[:, [0, n]], ours[:, [0, n]], tolerance[:2], is_fit) for n in (1, 2)]
    if min(edges) == Match.SAME:
        return Match.SAME
    there = np.column_stack([np.interp(ours[:, 0], got[:, 0], got[:, n]) for n in (1, 2)])
    is_painted = edges[1] and not got[:, 1].any()  # a stack may be painted from the top down
    return (
        Match.NEAR
        if min(edges) or is_painted or have_near_ends(there, ours[:, 1:])
        else Match.OTHER
    )


def have_near_ends(got: np.ndarray, ours: np.ndarray) -> bool:
    """Return whether intervals differ no more than two bootstraps, or two kinds of deviation."""
    return bool(np.abs(got - ours).mean() <= _NEAR_WIDTH * np.abs(np.diff(ours)).mean())


def match_violins(got: np.ndarray, ours: np.ndarray, tolerance: np.ndarray, is_fit: bool) -> Match:
    """Return whether two violins show one density. Libraries cut its tails at different places."""
    start, end = max(got[0, 1], ours[0, 1]), min(got[-1, 1], ours[-1, 1])
    longer = max(np.ptp(got[:, 1]), np.ptp(ours[:, 1]))
    if abs(got[0, 0] - ours[0, 0]) > tolerance[0] or end - start < longer / 5:
        return Match.OTHER
    grid = np.linspace(start, end, 50)
    widths = [np.interp(grid, rows[:, 1], rows[:, 2]) for rows in (got, ours)]
    gaps = np.abs(widths[0] - widths[1])
    return Match.SAME if gaps.max() < 0.02 else Match.NEAR if gaps.mean() < 0.12 else Match.OTHER


def is_diagonal(rows: np.ndarray) -> bool:
    """Return whether a line, in the units of the data, is y = x."""
    return rows.shape[1] == 2 and bool(np.allclose(*rows.T))


def _in_order(line: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    """Return a line from left to right, and a straight one as just its ends."""
    ends = line[np.argsort(line[:, 0])[[0, -1]]]
    if line.shape[1] == 2 and np.abs(line[:, 1] - np.interp(line[:, 0], *ends.T)).max() <= min(
        tolerance[1], 1e-6
    ):
        return ends
    return line[::-1] if line[0, 0] > line[-1, 0] else line


def _with_midpoints(line: np.ndarray) -> np.ndarray:
    return np.concatenate([line, (line[1:] + line[:-1]) / 2])


def _stray(points: np.ndarray, line: np.ndarray) -> float:
    """Return how far the furthest of the points is from a line."""
    line = line[np.unique(np.r_[: len(line) : len(line) // 5000 + 1, len(line) - 1])]
    steps, offsets = np.diff(line, axis=0), sample(points)[:, None] - line[:-1]
    along = np.clip((offsets * steps).sum(axis=2) / ((steps**2).sum(axis=1) + 1e-300), 0, 1)
    squares = ((offsets - along[..., None] * steps) ** 2).sum(axis=2)
    return float(np.sqrt(squares.min(axis=1).max(initial=0)))
