"""Find box plots among the lines and patches of an Axes. matplotlib keeps no record of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..plot import SIZE, Mark
from .styles import styles_of


def find_boxes(axes: Any) -> tuple[list[Mark], list[Any]]:
    """Return the boxes, and all the artists that they are made of, outliers too."""
    from matplotlib.patches import PathPatch

    lines = [line for line in axes.lines if line.get_transform() is axes.transData]
    paths: dict[Any, Any] = {line: np.asarray(line.get_xydata(), float) for line in lines}
    paths |= {p: p.get_path().vertices for p in axes.patches if type(p) is PathPatch}
    outlines = [one for one, xy in paths.items() if 5 <= len(xy) <= 12 and (xy[0] == xy[-1]).all()]
    for flat in (False, True) if outlines else ():
        order = slice(None, None, -1 if flat else 1)
        boxes: list[Mark] = []
        parts: list[Any] = []
        for outline in outlines:
            corners = paths[outline][:, order]
            left, right = corners[:, 0].min() - 1e-9, corners[:, 0].max() + 1e-9
            inside = {
                artist: xy[:, order]
                for artist, xy in paths.items()
                if np.all((left <= xy[:, int(flat)]) & (xy[:, int(flat)] <= right))
            }
            if box := _box(corners, [xy for xy in inside.values() if len(xy) == 2]):
                layout = "yxxxxx" if flat else "xyyyyy"
                style, heights = styles_of(outline), np.concatenate([*inside.values()])[:, 1]
                style[:, SIZE] = np.count_nonzero((heights < box[1]) | (box[5] < heights))
                boxes.append(Mark("box", layout, np.array([box]), style))
                parts += inside
        if boxes:
            return boxes, parts
    return [], []


def _box(outline: np.ndarray, segments: list[np.ndarray]) -> list[float] | None:
    """Return the box with this outline, if whiskers and a median are among the segments."""
    centre = (outline[:, 0].min() + outline[:, 0].max()) / 2
    # The quartiles are the level edges of the outline. A notch may reach beyond them.
    edges = outline[1:, 1][np.diff(outline[:, 1]) == 0]
    low, high = edges.min(initial=np.inf), edges.max(initial=-np.inf)
    upright = [xy[:, 1] for xy in segments if np.allclose(xy[:, 0], centre)]
    below, above = ([end for start, end in upright if start == edge] for edge in (low, high))
    level = [xy for xy in segments if xy[0, 1] == xy[1, 1] and low <= xy[0, 1] <= high]
    if not (below and above and level):
        return None
    # A whisker of no length has its cap on the box, but a cap is narrower than the median.
    median = max(level, key=lambda xy: abs(xy[1, 0] - xy[0, 0]))[0, 1]
    return [centre, min(below), low, median, high, max(above)]
