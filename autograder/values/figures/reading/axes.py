"""Read one Axes: its marks, its axes and its words."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from typing import Any

import numpy as np

from ..plot import AT_CATEGORIES, SIZE, Axis, Mark, Plot
from .artists import bars, floats, marks_of
from .boxes import find_boxes
from .looks import looks_of
from .styles import name_marks, shade_points, styles_of
from .tidying import tidied

_MOST_TEXTS = 1000


def read_plot(axes: Any, place: list[int]) -> Plot:
    """Return what `axes` shows."""
    from matplotlib.patches import Wedge

    wedges = [patch for patch in axes.patches if isinstance(patch, Wedge)]
    named = "x" * _has_names(axes.xaxis) + "y" * _has_names(axes.yaxis)
    marks = tidied(_read_marks(axes, wedges), named)
    legends = [axes.get_legend(), *axes.figure.legends, *(a.get_legend() for a in axes.figure.axes)]
    legend = next((one for one in legends if one and one.get_visible()), None)
    if legend:
        name_marks(marks, legend)
    colour_bars = list(filter(is_colour_bar, (*axes.figure.axes, *axes.child_axes)))
    if len(colour_bars) == 1:
        shade_points(marks, colour_bars[0])
    texts = [*axes.texts, *(c.get_text() for t in axes.tables for c in t.get_celld().values())]
    texts = [text for text in texts[:_MOST_TEXTS] if text.get_text().strip()]
    titles = [axes.get_title(side) for side in ("left", "center", "right")]
    plot = Plot(
        marks=marks,
        axes={name: _read_axis(axes, name) for name in ("xyz" if axes.name == "3d" else "xy")},
        projection=axes.name,
        title=" ".join(titles).strip() or _figure_text(axes, "title"),
        legend=[text.get_text() for text in legend.get_texts()] if legend else [],
        has_colour_bar=bool(colour_bars),
        notes=[text.get_text() for text in texts],
        note_places=floats([_place_of(text, axes) for text in texts]).reshape(-1, 2),
        place=place,
        looks=looks_of(axes, colour_bars),
    )
    if wedges:
        return _as_pie(plot, [str(wedge.get_label()) for wedge in wedges])
    if getattr(axes, "freq", None):
        plot = _with_periods_as_days(plot, axes.freq)
    directions = {mark.axes[0] for mark in plot.of_kind(*AT_CATEGORIES)}
    names_rows = named == "y" and not plot.images
    return plot.turned() if directions == {"y"} or (names_rows and not directions) else plot


def is_colour_bar(axes: Any) -> bool:
    drawn = (artist for other in axes.figure.axes for artist in (*other.images, *other.collections))
    bars = [artist.colorbar.ax for artist in drawn if getattr(artist, "colorbar", None)]
    return axes in bars or axes.get_label() == "<colorbar>"


def _place_of(text: Any, axes: Any) -> Any:
    """Return the point of the data that a text stands at, or that an annotation is about."""
    if hasattr(text, "xycoords"):
        place, is_in_data = text.xy, text.xycoords == "data"
    else:
        place, is_in_data = text.get_position(), text.get_transform() is axes.transData
    with contextlib.suppress(Exception):  # in units that the axis cannot convert
        if is_in_data:
            return [float(axes.convert_xunits(place[0])), float(axes.convert_yunits(place[1]))]
    return [np.nan, np.nan]


def _read_marks(axes: Any, wedges: list[Any]) -> list[Mark]:
    from matplotlib.container import BarContainer, ErrorbarContainer
    from matplotlib.patches import Shadow

    marks, parts = ([], []) if axes.name == "3d" else find_boxes(axes)
    hidden = _hidden_bars(axes)
    for group in axes.containers:
        if isinstance(group, ErrorbarContainer):
            parts += group[1]  # the caps
        elif isinstance(group, BarContainer) and axes.name != "3d":
            parts += group
            marks += _bars([bar for bar in group if _is_visible(bar)], group.orientation, hidden)
    for number, wedge in enumerate(wedges):
        share = (wedge.theta2 - wedge.theta1) / 360
        marks.append(Mark("slice", "x-", floats([[number, share]]), styles_of(wedge)))
    done = set(map(id, parts + wedges))
    for artist in (*axes.images, *axes.collections, *axes.patches, *axes.lines, *axes.artists):
        if id(artist) in done or not _is_visible(artist) or isinstance(artist, Shadow):
            continue
        if hasattr(artist, "get_texts"):  # a second legend
            continue
        try:
            found = list(marks_of(artist, axes))
        except Exception:  # an artist or a version of matplotlib that is new to us
            found = [_unreadable(artist)]
        marks += [mark if mark.is_valid() else _unreadable(artist) for mark in found]
    return marks


def _unreadable(artist: Any) -> Mark:
    """Return a stand-in, with whatever numbers tell such artists apart when staff group them."""
    numbers = []
    with contextlib.suppress(Exception):
        numbers.append(np.nansum(floats(artist.get_array())))
    with contextlib.suppress(Exception):
        numbers.append(sum(np.nansum(path.vertices) for path in artist.get_paths()))
    return Mark("unreadable part", "x", np.zeros((2, 1)), styles_of(None), floats(numbers))


def _is_visible(artist: Any) -> bool:
    return artist.get_visible() and not np.array_equal(artist.get_alpha(), 0)


def _hidden_bars(axes: Any) -> set[Any]:
    """Return the bars that an opaque one, drawn later from the same corner, covers whole."""
    from matplotlib.colors import to_rgba
    from matplotlib.patches import Rectangle

    hidden: set[Any] = set()
    earlier: dict[Any, list[Any]] = {}
    for bar in (patch for patch in axes.patches if type(patch) is Rectangle):
        below = earlier.setdefault(bar.get_xy(), [])
        if below and to_rgba(bar.get_facecolor())[3] == 1:
            size = abs(bar.get_width() * bar.get_height())
            hidden.update(one for one in below if abs(one.get_width() * one.get_height()) <= size)
        below.append(bar)
    return hidden


def _bars(rectangles: list[Any], orientation: str | None, hidden: set[Any]) -> list[Mark]:
    if not rectangles:
        return []
    sizes = floats([[*bar.get_xy(), bar.get_width(), bar.get_height()] for bar in rectangles])
    upright = orientation != "horizontal"
    at, base, width, height = sizes.T[[0, 1, 2, 3] if upright else [1, 0, 3, 2]]
    looks = [(bar.get_facecolor(), bar.get_hatch()) for bar in rectangles]
    known = {look: styles_of(bar) for look, bar in dict(zip(looks, rectangles)).items()}
    styles = np.concatenate([known[look] for look in looks])
    styles[:, SIZE] = [bar in hidden for bar in rectangles]
    return list(bars(np.c_[at + width / 2, base + height, base], styles, upright))


def _as_pie(plot: Plot, labels: list[str]) -> Plot:
    """Return a pie with the names of its slices as the ticks of x, and no other axis."""
    if not all(label and label[0] != "_" for label in labels):
        entries = [int(mark.styles[0, -1]) for mark in plot.of_kind("slice")]
        labels = [plot.legend[entry] for entry in entries if entry >= 0]
    blank = Axis("", "linear", floats([-np.inf, np.inf]), {})
    names = {float(number): label for number, label in enumerate(labels[:_MOST_TEXTS])}
    kept = [n for n, note in enumerate(plot.notes) if note not in labels]
    plot = replace(plot, notes=[plot.notes[n] for n in kept], note_places=plot.note_places[kept])
    return replace(plot, axes={"x": replace(blank, ticks=names), "y": blank})


def _with_periods_as_days(plot: Plot, frequency: Any) -> Plot:
    """Return the plot with x in matplotlib's days, where pandas counted periods instead."""
    import pandas as pd
    from matplotlib.dates import date2num

    dtype = pd.PeriodDtype(pd.Period(ordinal=0, freq=frequency).freq)

    def days(ordinals: np.ndarray) -> np.ndarray:
        counts = np.rint(ordinals).astype(np.int64).ravel()
        periods = pd.arrays.PeriodArray(counts, dtype=dtype)
        return np.reshape(date2num(periods.to_timestamp().to_numpy()), ordinals.shape)

    period = float(np.diff(days(np.arange(13.0))).max())
    return plot.moved("x", days, period=period, ticks={}, limits=days(plot.axes["x"].limits))


def _read_axis(axes: Any, name: str) -> Axis:
    from matplotlib import dates

    axis = getattr(axes, f"{name}axis")
    sharing = [] if name == "z" else getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes)
    labels = [getattr(other, f"get_{name}label")() for other in (axes, *sharing)]
    labels = [text for text in labels if text != "None"]  # seaborn's, for a Series with no name
    is_dates = isinstance(axis.get_major_locator(), dates.DateLocator) or isinstance(
        axis.get_major_formatter(), (dates.DateFormatter, dates.AutoDateFormatter)
    )
    return Axis(
        label=next((text.strip() for text in labels if text.strip()), _figure_text(axes, name)),
        scale=_scale(axis),
        limits=floats(getattr(axes, f"get_{name}lim")()),
        ticks=_named_ticks(axis) if _has_names(axis) else {},
        period=0.0 if is_dates else None,
        is_opposite=axes.name == "rectilinear" and axis.get_label_position() in ("right", "top"),
        is_limited=not getattr(axes, f"get_autoscale{name}_on")(),
    )


def _scale(axis: Any) -> str:
    """Return the name of an axis's scale. seaborn gives its own as functions, which we try."""
    if not axis.get_scale().startswith("function"):
        return axis.get_scale()
    steps = np.diff(axis.get_transform().transform(floats([1, 10, 100])).ravel())
    return {1: "log", 10: "linear"}.get(round(steps[1] / steps[0], 6), "function")


def _has_names(axis: Any) -> bool:
    """Return whether an axis has categories, or labels that were put at chosen ticks."""
    from matplotlib import category, ticker

    formatter = axis.get_major_formatter()
    if isinstance(formatter, (category.StrCategoryFormatter, ticker.FixedFormatter)):
        return True
    fixed = isinstance(axis.get_major_locator(), ticker.FixedLocator)
    return fixed and isinstance(formatter, ticker.FuncFormatter)


def _named_ticks(axis: Any) -> dict[float, str]:
    positions = axis.get_majorticklocs()[:_MOST_TEXTS]
    texts = [str(text).strip() for text in axis.get_major_formatter().format_ticks(positions)]
    return {float(position): text for position, text in zip(positions, texts) if text}


def _figure_text(axes: Any, role: str) -> str:
    """Return the figure's own title, or its label for every 'x' or 'y' axis, going by its place."""
    for text in axes.figure.texts:
        is_low = text.get_position()[1] < 0.5
        if role == ("y" if text.get_rotation() == 90 else "x" if is_low else "title"):
            return text.get_text().strip()
    return ""
