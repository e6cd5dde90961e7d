"""Find box plots among the lines and patches of an Axes. matplotlib keeps no record of them."""

from __future__ import annotations

from typing import Any

import numpy as np


def find_boxes(axes: Any) -> tuple[list[list[float]], bool, list[Any]]:
    """Return the rows of `Plot.boxes`, whether the boxes lie flat, and their artists."""
    from matplotlib.patches import PathPatch

    paths: dict[Any, Any] = {line: np.asarray(line.get_xydata(), float) for line in axes.lines}
    paths |= {
        patch: patch.get_path().vertices for patch in axes.patches if type(patch) is PathPatch
    }
    outlines = [xy for xy in paths.values() if 5 <= len(xy) <= 12 and np.array_equal(xy[0], xy[-1])]
    for flat in (False, True) if outlines else ():
        order = slice(None, None, -1 if flat else 1)
        boxes: list[list[float]] = []
        parts: list[Any] = []
        for outline in (xy[:, order] for xy in outlines):
            left, right = outline[:, 0].min() - 1e-9, outline[:, 0].max() + 1e-9
            inside = {
                artist: xy[:, order]
                for artist, xy in paths.items()
                if np.all((left <= xy[:, int(flat)]) & (xy[:, int(flat)] <= right))
            }
            if box := _box(outline, [xy for xy in inside.values() if len(xy) == 2]):
                boxes.append(box)
                parts += inside
        if boxes:
            return sorted(boxes), flat, parts
    return [], False, []


def _box(outline: np.ndarray, segments: list[np.ndarray]) -> list[float] | None:
    """Return the box with this outline, if whiskers and a median are among the segments."""
    (left, low), (right, high) = outline.min(axis=0), outline.max(axis=0)
    centre = (left + right) / 2
    upright = [xy[:, 1] for xy in segments if np.allclose(xy[:, 0], centre)]
    below, above = ([end for start, end in upright if start == edge] for edge in (low, high))
    level = [xy for xy in segments if xy[0, 1] == xy[1, 1] and low <= xy[0, 1] <= high]
    if not (below and above and level):
        return None
    # A whisker of no length has its cap on the box, but a cap is narrower than the median.
    median = max(level, key=lambda xy: abs(xy[1, 0] - xy[0, 0]))[0, 1]
    return [centre, min(below), low, median, high, max(above)]
