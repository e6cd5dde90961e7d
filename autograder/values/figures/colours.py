"""Read which data has which colour, and so what each entry of a legend stands for."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

_MOST_GROUPS = 20
"""More colours than this are a scale, not groups."""

Marks = dict[tuple[str, str, str], list[Any]]
"""Rows of x and y, by their kind (line, point or bar), their colour and their style."""


def read_marks(axes: Any) -> Marks:
    """Return the data of an Axes by its looks. A bar's x is 0."""
    from matplotlib.collections import PathCollection

    marks: Marks = defaultdict(list)
    for line in axes.lines:
        marks[_look(line)] += np.asarray(line.get_xydata(), float).tolist()
    for drawn in axes.collections:
        offsets = drawn.get_offsets()
        if type(drawn) is PathCollection and len(offsets):
            drawn.update_scalarmappable()
            xy = np.ma.filled(offsets.astype(float), np.nan)
            distinct, which = np.unique(_colours(drawn), axis=0, return_inverse=True)
            which = np.resize(which, len(xy))
            for number, colour in enumerate(distinct[: _MOST_GROUPS + 1]):
                marks["point", _hex(colour), _shape(drawn)] += xy[which == number].tolist()
    for group in axes.containers:
        for bar, height in zip(group, getattr(group, "datavalues", ())):
            marks[_look(bar)].append([0, height])
    return marks


def point_groups(marks: Marks) -> list[np.ndarray]:
    """Return the points in a group for each colour, or for each marker if there is one colour."""
    looks = [look for look, rows in marks.items() if look[0] == "point" and rows]
    part = 1 if len({look[1] for look in looks}) > 1 else 2
    groups: dict[str, list[Any]] = defaultdict(list)
    for look in looks:
        groups[look[part]] += marks[look]
    return [np.array(rows) for rows in groups.values()] if len(groups) <= _MOST_GROUPS else []


def legend_series(legend: Any, marks: Marks) -> dict[str, np.ndarray]:
    """Return the mean and standard deviation of the heights that look like each legend entry."""
    series = {}
    for handle, text in zip(getattr(legend, "legend_handles", ()), legend.get_texts()):
        kind, colour, style = _look(handle)
        alike = [look for look, rows in marks.items() if rows and look[:2] == (kind, colour)]
        alike = [look for look in alike if look[2] == style] or alike
        heights = np.array([y for look in alike for _, y in marks[look]], float)
        if len(heights := heights[np.isfinite(heights)]):
            series[text.get_text().strip().casefold()] = np.array([heights.mean(), heights.std()])
    return series


def _look(artist: Any) -> tuple[str, str, str]:
    if hasattr(artist, "get_xydata"):
        if artist.get_linestyle() != "None":
            return "line", _hex(artist.get_color()), artist.get_linestyle()
        face = artist.get_markerfacecolor()
        colour = artist.get_markeredgecolor() if str(face).lower() == "none" else face
        return "point", _hex(colour), str(artist.get_marker())
    if hasattr(artist, "get_offsets"):
        return "point", _hex(_colours(artist)[0]), _shape(artist)
    return "bar", _hex(artist.get_facecolor()) if hasattr(artist, "get_facecolor") else "", ""


def _colours(collection: Any) -> np.ndarray:
    """Return the colours of the markers' faces, or of their edges if they are hollow."""
    options = collection.get_facecolor(), collection.get_edgecolor(), np.zeros((1, 4))
    return next(colours for colours in options if len(colours))


def _shape(collection: Any) -> str:
    return str([path.vertices.tolist() for path in collection.get_paths()[:1]])


def _hex(colour: Any) -> str:
    from matplotlib.colors import to_hex

    return to_hex(colour)
