"""Read the data off a matplotlib Axes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .boxes import find_boxes
from .colours import legend_series, point_groups, read_marks
from .plot import Plot

_NO_STYLE = ("None", "none", "", " ", None)


def read_plot(axes: Any) -> Plot:
    """Return what `axes` shows."""
    from matplotlib.container import BarContainer
    from matplotlib.patches import Wedge

    groups = [group for group in axes.containers if isinstance(group, BarContainer)]
    bars = [_bar(bar, group.orientation) for group in groups for bar in group if _is_visible(bar)]
    boxes, turned, box_parts = find_boxes(axes)
    turned |= bool(groups) and all(group.orientation == "horizontal" for group in groups)
    wedges = [patch for patch in axes.patches if isinstance(patch, Wedge)]
    already_read = {*box_parts, *wedges, *(bar for group in groups for bar in group)}
    already_read.update(_error_bars(axes, [bar[0] for bar in bars], turned))
    lines, points, images, other = _read_artists(axes, already_read)
    spans = {(round(centre, 9), base, base + height) for centre, height, base in bars if height}
    bases = {(centre, round(base, 9)) for centre, base, _ in spans}
    tops = [bar[:2] for bar in bars]
    for patch in filter(_is_visible, axes.patches):
        if patch not in already_read and patch.get_extents().width:
            steps = _histogram_outline(patch)
            tops += steps
            other += [] if steps else [type(patch).__name__]
    x, y = (axes.yaxis, axes.xaxis) if turned else (axes.xaxis, axes.yaxis)
    order = slice(None, None, -1 if turned else 1)
    legends = filter(None, [axes.get_legend(), *axes.figure.legends])
    legend, marks = next(legends, None), read_marks(axes)
    plot = Plot(
        lines=[line[:, order] for line in lines],
        points=np.concatenate([_finite([]), *points])[:, order],
        bars=_finite(sorted((bar for bar in tops if bar[1]), key=lambda bar: bar[0])),
        stacked=any(top != base and (at, round(top, 9)) in bases for at, base, top in spans),
        boxes=_floats(boxes).reshape(-1, 6),
        slices=_finite([(n, (one.theta2 - one.theta1) / 360) for n, one in enumerate(wedges)]),
        images=[_floats(image) for image in images],
        other=sorted(set(other) - {"Shadow"}),
        xticks=_named_ticks(x),
        yticks=_named_ticks(y),
        xscale=x.get_scale(),
        yscale=y.get_scale(),
        xlabel=_axis_label(axes, x.axis_name),
        ylabel=_axis_label(axes, y.axis_name),
        title=" ".join(axes.get_title(side) for side in ("left", "center", "right")).strip(),
        legend=[text.get_text() for text in legend.get_texts()] if legend else [],
        series=legend_series(legend, marks) if legend else {},
        groups=[_finite(group)[:, order] for group in point_groups(marks)],
        period=None if turned else _period(axes),
    )
    if not wedges:
        return plot
    names = [str(wedge.get_label()) for wedge in wedges]
    names = names if all(name and name[0] != "_" for name in names) else plot.legend
    return replace(plot, xticks=dict(zip(plot.slices[:, 0].tolist(), names)), xlabel="", ylabel="")


def _read_artists(
    axes: Any, skipped: set[Any]
) -> tuple[list[Any], list[Any], list[Any], list[str]]:
    """Return the lines, the groups of points, the images, and the classes of other collections."""
    from matplotlib import collections

    lines, points, other = [], [], []
    images = [image.get_array() for image in axes.images if image.get_visible()]
    for line in filter(_is_visible, axes.lines):
        if line in skipped:
            continue
        joined = line.get_linestyle() not in _NO_STYLE and line.get_linewidth()
        if joined and len(line.get_xydata()) > 1:
            lines.append(_line_data(axes, line))
        elif line.get_marker() not in _NO_STYLE:
            points.append(_finite(_with_dates(axes, line.get_xydata())))
    for drawn in filter(_is_visible, axes.collections):
        if type(drawn) is collections.PathCollection:
            points.append(_finite(drawn.get_offsets()))
        elif isinstance(drawn, collections.LineCollection):
            lines += [_finite(segment) for segment in drawn.get_segments()]
        elif hasattr(drawn, "get_coordinates"):  # the mesh of pcolor or pcolormesh
            rows, columns = np.subtract(drawn.get_coordinates().shape[:2], 1)
            values = drawn.get_array()
            is_flat = values.size == rows * columns
            images.append(values.reshape(rows, columns) if is_flat else values)
        else:
            other.append(type(drawn).__name__)
    lines = [line for line in lines if len(line) > 1]
    # A marker on every point of a line is that line's style, however it was drawn.
    points = [xy for xy in points if not any(np.array_equal(xy, line) for line in lines)]
    return lines, points, images, other


def _error_bars(axes: Any, centres: list[float], turned: bool) -> list[Any]:
    """Return the caps of error bars, and the random error bars that seaborn adds to its bars."""
    from matplotlib.container import ErrorbarContainer

    found = [cap for one in axes.containers if isinstance(one, ErrorbarContainer) for cap in one[1]]
    for line in axes.lines if centres else ():
        across = _finite(line.get_xydata())[:, int(turned)]
        is_bare = len(across) == 2 and across[0] == across[1]
        has_caps = len(across) == 6 and len(line.get_xydata()) == 8
        on_a_bar = (is_bare or has_caps) and np.isclose(across.mean(), centres).any()
        if on_a_bar and line.get_transform() is axes.transData:
            found.append(line)
    return found


def _is_visible(artist: Any) -> bool:
    return artist.get_visible() and not np.array_equal(artist.get_alpha(), 0)


def _floats(values: Any) -> np.ndarray:
    return np.asarray(np.ma.filled(np.ma.asarray(values, float), np.nan))


def _finite(xy: Any) -> np.ndarray:
    """Return the points that matplotlib draws: those with no masked, NaN or infinite coordinate."""
    points = _floats(xy).reshape(-1, 2)
    return points[np.isfinite(points).all(axis=1)]


def _line_data(axes: Any, line: Any) -> np.ndarray:
    if type(line).__name__.endswith("AxLine"):  # its data only stands for the ends of the axes
        return _finite((line.get_transform() - axes.transData).transform(line.get_xydata()))
    xy = _finite(_with_dates(axes, line.get_xydata()))
    for axis, across in enumerate((axes.get_yaxis_transform(), axes.get_xaxis_transform())):
        if line.get_transform() is across and len(xy) == 2:
            xy[:, axis] = -np.inf, np.inf
    return xy


def _with_dates(axes: Any, xy: np.ndarray) -> np.ndarray:
    """Return the points with x in matplotlib's days, where pandas counted periods instead."""
    if not getattr(axes, "freq", None):
        return xy
    import pandas as pd
    from matplotlib.dates import date2num

    starts = [pd.Period(ordinal=int(x), freq=axes.freq).start_time for x in xy[:, 0]]
    return np.column_stack([date2num(starts), xy[:, 1]])


def _period(axes: Any) -> float | None:
    """Return the `period` of the Plot."""
    from matplotlib import dates

    if getattr(axes, "freq", None):
        import pandas as pd

        starts = [pd.Period(ordinal=n, freq=axes.freq).start_time for n in range(13)]
        return float(np.diff(dates.date2num(starts)).max())
    return 0.0 if isinstance(axes.xaxis.get_major_locator(), dates.DateLocator) else None


def _bar(rectangle: Any, orientation: str | None) -> tuple[float, float, float]:
    """Return the centre, the height and the base of a bar."""
    (x, y), width, height = rectangle.get_xy(), rectangle.get_width(), rectangle.get_height()
    return (y + height / 2, width, x) if orientation == "horizontal" else (x + width / 2, height, y)


def _histogram_outline(patch: Any) -> list[tuple[float, float]]:
    """Return the bars that `stairs` or `hist(histtype="step")` drew as one outline, if it did."""
    from matplotlib.patches import Polygon, StepPatch

    if isinstance(patch, StepPatch):
        heights, edges, _ = patch.get_data()
        return list(zip((edges[:-1] + edges[1:]) / 2, heights))
    if not isinstance(patch, Polygon):
        return []
    corners = patch.get_xy()
    moves = np.diff(corners, axis=0)
    if len(corners) < 6 or np.any(moves.all(axis=1)):
        return []
    rightwards = moves[:, 0] > 0
    starts = corners[:-1][rightwards]
    return list(zip(starts[:, 0] + moves[rightwards, 0] / 2, starts[:, 1]))


def _named_ticks(axis: Any) -> dict[float, str]:
    """Return the text at each tick, unless the ticks are just a scale of numbers or dates."""
    from matplotlib import category, ticker

    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    chosen = isinstance(formatter, (ticker.FixedFormatter, ticker.FuncFormatter))
    if not isinstance(formatter, category.StrCategoryFormatter) and not (
        chosen and isinstance(locator, ticker.FixedLocator)
    ):
        return {}
    positions = axis.get_majorticklocs()
    texts = [str(text).strip() for text in formatter.format_ticks(positions)]
    return {float(position): text for position, text in zip(positions, texts) if text}


def _axis_label(axes: Any, name: str) -> str:
    """Return the label of the x or y axis, which it may share with other axes or the figure."""
    sharing = getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes)
    labels = [getattr(other, f"get_{name}label")() for other in (axes, *sharing)]
    if whole := getattr(axes.figure, f"_sup{name}label", None):
        labels.append(whole.get_text())
    return next((text.strip() for text in labels if text.strip()), "")
