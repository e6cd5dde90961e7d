"""Read how an artist looks, and so which marks each entry of a legend stands for."""

from __future__ import annotations

import zlib
from collections import Counter
from typing import Any

import numpy as np

from ..plot import DASHED, ENTRY, PATTERN, RGB, SHADE, SIZE, Mark

NO_STYLE = ("None", "none", "", " ", None)
_LINES = ("line", "guide")


def styles_of(artist: Any, number: int = 1) -> np.ndarray:
    """Return a style for each of the first `number` things that an artist draws."""
    from matplotlib.colors import to_rgba_array
    from matplotlib.markers import MarkerStyle

    styles = np.zeros((number, ENTRY + 1))
    styles[:, SHADE], styles[:, ENTRY] = np.nan, -1
    if hasattr(artist, "get_xydata"):
        marker = MarkerStyle(artist.get_marker())
        shape = _shape(marker.get_path().transformed(marker.get_transform()))
        colours = [artist.get_markerfacecolor(), artist.get_markeredgecolor()]
        if is_joined(artist):
            colours = [artist.get_color()]
            shape += zlib.crc32(artist.get_linestyle().encode())
            styles[:, SIZE] = artist.get_drawstyle() != "default"
        styles[:, PATTERN] = shape
    elif hasattr(artist, "get_facecolor"):
        if hasattr(artist, "get_sizes"):
            artist.update_scalarmappable()
            _read_markers(artist, styles)
        styles[:, PATTERN] += zlib.crc32((artist.get_hatch() or "").encode())
        colours = [artist.get_facecolor(), artist.get_edgecolor()]
    else:
        colours = []
    if hasattr(artist, "get_linestyle"):
        styles[:, DASHED] = np.resize(dashes_of(artist), number)
    # Hollow markers and bars have the colour of their edges.
    visible = (rgba for rgba in map(to_rgba_array, colours) if rgba[:, 3].any())
    styles[:, RGB] = np.resize(next(visible, np.zeros((1, 4))), (number, 4))[:, :3]
    return styles


def dashes_of(artist: Any) -> list[bool]:
    """Return whether an artist's stroke, or each of a collection's, is dashed or dotted."""
    style = artist.get_linestyle()
    if isinstance(style, list):  # of offsets and patterns, and a solid line has no pattern
        return [pattern is not None for _, pattern in style]
    return [style not in ("-", "solid", *NO_STYLE)]


def is_joined(line: Any) -> bool:
    return line.get_linestyle() not in NO_STYLE and line.get_linewidth() > 0


def _read_markers(collection: Any, styles: np.ndarray) -> None:
    number, shades = len(styles), collection.get_array()
    if len(collection.get_sizes()):
        shapes = [_shape(path) for path in collection.get_paths()[:number]]
        styles[:, PATTERN] = np.resize(shapes, number)
        styles[:, SIZE] = np.resize(collection.get_sizes(), number)
    if shades is not None and shades.size == number:
        styles[:, SHADE] = np.ma.filled(shades.astype(float), np.nan).ravel()


def _shape(path: Any) -> int:
    return zlib.crc32((path.vertices.round(3) + 0.0).tobytes())


def name_marks(marks: list[Mark], legend: Any) -> None:
    """Write into each style the entry of the legend that looks like it."""
    looks = [styles_of(handle)[0] for handle in legend.legend_handles]
    alike = Counter((type(h), *look[:SIZE]) for h, look in zip(legend.legend_handles, looks))
    for entry, handle in reversed(list(enumerate(legend.legend_handles))):
        look = looks[entry]
        if alike[(type(handle), *look[:SIZE])] > 1:  # the reader cannot tell them apart either
            continue
        if hasattr(handle, "get_xydata"):
            sort = "line" if is_joined(handle) else "point"
        else:
            sort = "point" if hasattr(handle, "get_sizes") else "patch"
        # Of the marks of its colour, it names those that are most like it.
        scores = [
            np.isclose(mark.styles[:, RGB], look[RGB], atol=0.004).all(axis=1)
            * (
                1
                + (2 * (_sort(mark) == sort) + (mark.styles[:, PATTERN] == look[PATTERN]))
                * (mark.kind != "error bar")  # it belongs to the line, point or bar that is named
            )
            for mark in marks
        ]
        best = max((score.max() for score in scores), default=0)
        for mark, score in zip(marks, scores) if best else ():
            mark.styles[score == best, ENTRY] = entry


def shade_points(marks: list[Mark], colour_bar: Any) -> None:
    """Give points that have only colours the values that the colour bar tells the reader."""
    for mesh in (one for one in colour_bar.collections if hasattr(one, "get_coordinates")):
        values = np.ravel(mesh.get_array())
        colours = mesh.to_rgba(values)[:, :3]
        for mark in (m for m in marks if m.kind == "point" and np.isnan(m.styles[:, SHADE]).all()):
            own, which = np.unique(mark.styles[:, RGB], return_inverse=True, axis=0)
            gaps = np.abs(own[:1000, None] - colours).max(axis=2)
            if len(own) <= 1000 and gaps.min(axis=1).max() < 0.02:
                mark.styles[:, SHADE] = values[gaps.argmin(axis=1)][which.ravel()]


def _sort(mark: Mark) -> str:
    return "point" if mark.kind == "point" else "line" if mark.kind in _LINES else "patch"
