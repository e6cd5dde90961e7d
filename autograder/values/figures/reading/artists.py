"""Turn each artist into marks by its geometry, so that the call that made it does not matter."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ..plot import MOST_VERTICES, PATTERN, RGB, SHADE, SIZE, Mark
from .styles import NO_STYLE, dashes_of, is_joined, styles_of


def marks_of(artist: Any, axes: Any) -> Iterator[Mark]:
    """Yield what an artist shows. Every straight horizontal or vertical stroke is an error bar."""
    from matplotlib import collections, image, lines, patches

    if axes.name == "3d":
        yield _in_three_dimensions(artist)
    elif isinstance(artist, lines.Line2D):
        yield from _line(artist, axes)
    elif isinstance(artist, image.AxesImage):
        left, right, bottom, top = artist.get_extent()
        first, last = (top, bottom) if artist.origin == "upper" else (bottom, top)
        yield _image(artist, artist.get_array(), [left, first], [right, last])
    elif hasattr(artist, "get_coordinates"):  # the mesh of pcolor or pcolormesh
        corners, cells = artist.get_coordinates(), artist.get_array()
        if cells.ndim == 1:
            cells = cells.reshape(np.subtract(corners.shape[:2], cells.size < corners[..., 0].size))
        if (
            corners[0, 0, 0] == corners[0, -1, 0]
        ):  # x runs down the array, as `indexing="ij"` has it
            cells = cells.swapaxes(0, 1)
        yield _image(artist, cells, corners[0, 0], corners[-1, -1])
    elif hasattr(artist, "levels"):
        yield from _contours(artist)
    elif type(artist) is collections.PathCollection and len(artist.get_sizes()):
        yield from _points(artist, floats(artist.get_offsets()))
    elif type(artist) is collections.PathCollection:  # a contour without its level, before 3.8
        if paths := [path.vertices for path in artist.get_paths() if len(path)]:
            yield Mark("shape", "xy", _thinned(finite(np.concatenate(paths))), styles_of(artist))
    elif isinstance(artist, collections.LineCollection):
        segments = [_in_data(artist, axes, xy) for xy in artist.get_segments()]
        for xy, style in zip(segments, styles_of(artist, len(segments))):
            yield from _strokes(xy, style[None])
    elif isinstance(artist, patches.StepPatch):
        tops, edges, _ = artist.get_data()
        rows = np.column_stack([(edges[:-1] + edges[1:]) / 2, tops, 0 * tops])
        yield from bars(rows, styles_of(artist, len(rows)), artist.orientation == "vertical")
    elif isinstance(artist, patches.Patch):
        xy = artist.get_patch_transform().transform(artist.get_path().vertices)
        yield from _outline(_in_data(artist, axes, xy), styles_of(artist))
    elif artist.get_array() is None and len(artist.get_offsets()) < 2:
        paths = artist.get_paths()
        for path, style in zip(paths, styles_of(artist, len(paths))):
            yield from _outline(_in_data(artist, axes, path.vertices), style[None])
    else:  # such as hexagonal bins or arrows
        numbers = [getattr(artist, name, ()) for name in "UV"] + [artist.get_array()]
        values = np.concatenate([floats(part).ravel() for part in numbers if part is not None])
        yield Mark("shape", "xy", finite(artist.get_offsets()), styles_of(artist), values)


def floats(values: Any) -> np.ndarray:
    return np.array(np.ma.filled(np.ma.asarray(values, float), np.nan))


def finite(rows: Any) -> np.ndarray:
    """Return the rows that matplotlib draws: those with no masked, NaN or infinite coordinate."""
    rows = floats(rows)
    return rows[np.isfinite(rows).all(axis=1)]


def bars(rows: np.ndarray, styles: np.ndarray, upright: bool) -> Iterator[Mark]:
    """Yield bars, given their positions, tops and bases."""
    shown = np.isfinite(rows).all(axis=1)
    if shown.any():
        yield Mark("bar", "xyy" if upright else "yxx", rows[shown], styles[shown])


def _in_data(artist: Any, axes: Any, xy: Any) -> np.ndarray:
    """Return vertices in data space. What runs right across the axes is infinite."""
    xy = floats(xy).reshape(-1, 2)
    transform = getattr(artist, "get_data_transform", artist.get_transform)()
    if transform is axes.transData:
        return xy
    for column, across in enumerate((axes.get_yaxis_transform(), axes.get_xaxis_transform())):
        if transform == across and transform is not axes.transAxes:  # equal if a limit is 0 to 1
            xy[:, column] = np.where(xy[:, column] > xy[:, column].min(), np.inf, -np.inf)
            return xy
    axes.get_xlim()  # the limits are worked out only when they are asked for
    return floats((artist.get_transform() - axes.transData).transform(xy))


def _points(artist: Any, rows: np.ndarray) -> Iterator[Mark]:
    shown = np.flatnonzero(np.isfinite(rows).all(axis=1))
    if len(shown):
        yield Mark("point", "xy", rows[shown], styles_of(artist, len(rows))[shown])


def _line(line: Any, axes: Any) -> Iterator[Mark]:
    xy = _in_data(line, axes, line.get_xydata()) if len(line.get_xydata()) else np.empty((0, 2))
    gaps = np.isnan(xy[:, 0]) | np.isnan(xy[:, 1])
    if gaps.tolist() == [False, False, True, False, False, True, False, False]:
        xy, gaps = xy[3:5], gaps[3:5]  # seaborn draws an error bar and its two caps as one line
    if is_joined(line) and np.count_nonzero(~gaps) > 1:
        yield from _strokes(xy, styles_of(line))
    elif line.get_marker() not in NO_STYLE:
        yield from _points(line, xy)


def _strokes(xy: np.ndarray, style: np.ndarray) -> Iterator[Mark]:
    xy = xy[~np.isnan(xy).any(axis=1)]
    for column, axes in enumerate(("xyy", "yxx")):
        if len(xy) > 1 and np.isfinite(xy[0, column]) and (xy[:, column] == xy[0, column]).all():
            low, high = np.sort(xy[:, 1 - column])[[0, -1]]
            if np.isinf(low) or np.isinf(high):
                yield Mark("guide", axes[0], xy[:1, [column]], style)
            elif low < high:
                yield Mark("error bar", axes, np.array([[xy[0, column], low, high]]), style)
            return
    if len(xy := finite(xy)) > 1:
        yield Mark("line", "xy", xy, style)


def _outline(xy: np.ndarray, style: np.ndarray) -> Iterator[Mark]:
    """Yield what a polygon is: a span, a histogram, a violin, an area, or just a shape."""
    for column, axis in enumerate("xy"):
        if np.isinf(xy[:, 1 - column]).all() and len(xy):
            edges = np.unique(xy[:, column])[:, None]
            yield Mark("guide", axis, edges, style.repeat(len(edges), axis=0))
            return
    xy = finite(xy)
    if len(xy) < 2 or not np.ptp(xy, axis=0).all():
        return
    moves = np.diff(xy, axis=0)
    if len(np.unique(xy, axis=0)) > 4 and not moves.all(axis=1).any():
        yield from _histogram(xy, moves, style)
        return
    for column in (0, 1):
        # An area's outline goes out along one edge, and back along the other at the same places.
        places, which, visits = np.unique(xy[:, column], return_inverse=True, return_counts=True)
        turns = np.count_nonzero(np.diff(np.sign(moves[moves[:, column] != 0, column])))
        if turns <= 2 and (visits > 1).all():
            low, high = np.full(len(places), np.inf), np.full(len(places), -np.inf)
            np.minimum.at(low, which, xy[:, 1 - column])
            np.maximum.at(high, which, xy[:, 1 - column])
            middle, width = (low + high) / 2, high - low
            if len(places) > 20 and np.ptp(middle) < 1e-6 * np.ptp(width):
                rows = np.column_stack([middle.round(9), places, width / width.max()])
                yield Mark("violin", ("yx-", "xy-")[column], rows, style)
            else:
                yield Mark("area", ("xyy", "yxx")[column], np.c_[places, low, high], style)
            return
    yield Mark("shape", "xy", _thinned(xy), style)


def _histogram(xy: np.ndarray, moves: np.ndarray, style: np.ndarray) -> Iterator[Mark]:
    """Yield the bars that one outline of steps stands for."""
    upright = xy[:, 1].min() == 0 or xy[:, 0].min() != 0
    (at, level), steps = xy.T[:: 1 if upright else -1], moves[:, 0 if upright else 1]
    edges = np.unique(at)
    centres = (edges[:-1] + edges[1:]) / 2
    above = (centres[:, None] - at[:-1]) * (centres[:, None] - at[:-1] - steps) < 0
    tops = np.where(above, level[:-1], -np.inf).max(axis=1)
    bases = np.where(above.sum(axis=1) > 1, np.where(above, level[:-1], np.inf).min(axis=1), 0)
    yield from bars(np.c_[centres, tops, bases], style.repeat(len(tops), axis=0), upright)


def _image(artist: Any, cells: Any, start: Any, end: Any) -> Mark:
    """Return an image, given the outer corners of its first and its last cell."""
    values, styles = floats(cells), styles_of(None)
    if values.ndim == 3:
        values = values[..., :3] / (255 if cells.dtype.kind in "iu" else 1)
    elif None not in (limits := artist.get_clim()) and np.isfinite(values).any():
        shown, slack = values[np.isfinite(values)], 1e-6 * abs(limits[1] - limits[0])
        styles[:, SIZE] = np.mean((shown < min(limits) - slack) | (shown > max(limits) + slack))
        lowest, highest = artist.to_rgba(floats([shown.min(), shown.max()]))[:, :3]
        styles[:, RGB], styles[:, SHADE] = lowest, highest.mean()
        styles[:, PATTERN] = np.ptp(shown) / (np.ptp(floats(limits)) or 1)
    half = np.subtract(end, start) / values.shape[1::-1] / 2
    return Mark("image", "xy", floats([start + half, end - half]), styles, values)


def _contours(contours: Any) -> Iterator[Mark]:
    """Yield points on the contour lines. Between filled bands, those are the shared vertices."""
    paths, levels = [path.vertices for path in contours.get_paths()], list(contours.levels)
    corners = np.c_[contours.sticky_edges.x, contours.sticky_edges.y, [0, 0]]
    if contours.filled and len(paths) == 1:  # its outline, apart from the edge of the grid
        paths = [paths[0][~np.isclose(paths[0][:, None], corners[:, :2]).any(axis=(1, 2))]]
    elif contours.filled:
        bands = [path[:, 0].round(9) + 1j * path[:, 1].round(9) for path in paths]
        shared = [np.intersect1d(lower, upper) for lower, upper in pairwise(bands)]
        paths = [np.c_[points.real, points.imag] for points in shared]
        levels = levels[contours.extend not in ("both", "min") :]
    lines = [np.c_[path, np.full(len(path), level)] for path, level in zip(paths, levels)]
    rows = _thinned(finite(np.concatenate([np.empty((0, 3)), *lines])))
    dashed = floats(levels)[np.resize(dashes_of(contours), len(levels))]
    yield Mark("contour", "xy-", np.concatenate([corners, rows]), styles_of(None), dashed)


def _in_three_dimensions(artist: Any) -> Mark:
    if hasattr(artist, "get_data_3d"):
        rows = finite(np.transpose(artist.get_data_3d()))
        if is_joined(artist) and len(rows) > 1:
            return Mark("line", "xyz", rows, styles_of(artist))
        return Mark("point", "xyz", rows, styles_of(artist, len(rows)))
    # matplotlib has no public way to the depth of a collection. Without these, it is unreadable.
    if hasattr(artist, "_offsets3d"):
        from matplotlib.collections import Collection

        rows = floats(artist._offsets3d).T
        styles = styles_of(None, len(rows))
        artist.update_scalarmappable()
        # Its own colours fade with depth, and are sorted by it once it has been drawn.
        styles[:, :3] = np.resize(Collection.get_facecolor(artist), (len(rows), 4))[:, :3]
        shown = np.isfinite(rows).all(axis=1)
        return Mark("point", "xyz", rows[shown], styles[shown])
    name = next(name for name in ("_faces", "_segments3d", "_vec") if hasattr(artist, name))
    parts = getattr(artist, name)
    rows = parts[:3].T if name == "_vec" else np.concatenate([floats(part) for part in parts])
    return Mark("shape", "xyz", _thinned(np.unique(finite(rows), axis=0)), styles_of(None))


def _thinned(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // MOST_VERTICES + 1]
