"""A matplotlib figure as plain data: its plots, and a picture of it."""

from __future__ import annotations

import base64
import contextlib
import io
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..display import show
from ..snapshot import Opaque, Snapshot, has_nan, is_instance, is_list, leaves, restore
from .plot import Mark, Plot
from .reading.axes import is_colour_bar, read_plot

_PNG_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
_MOST_PICTURES, _PICTURE_BYTES, _PICTURE_PIXELS = 3, 400_000, 900
_SIDES = ("intervaly", "intervalx")
_with_pictures = ContextVar("with_pictures", default=False)


@contextlib.contextmanager
def taking_pictures(wanted: bool) -> Iterator[Callable[[], object]]:
    """Set whether figures captured in this block are drawn. Yield a function that stops it."""
    token = _with_pictures.set(wanted)
    try:
        yield lambda: _with_pictures.set(False)
    finally:
        _with_pictures.reset(token)


@dataclass(frozen=True)
class Figure(Snapshot):
    """One or more figures. A judge reads `got.plots[0].lines`, and so on."""

    tag = "figure"
    can_be_input = False

    plots: list[Plot]
    """From the top left; without colour bars and empty axes."""
    png_files: list[bytes]

    @classmethod
    def capture(cls, value: Any) -> Figure | None:
        axes = axes_of(value)
        return None if axes is None else cls.of(axes)

    @classmethod
    def of(cls, axes: list[Any]) -> Figure:
        """Return what the given matplotlib Axes show."""
        every = dict.fromkeys(one for parent in axes for one in (parent, *parent.child_axes))
        shown = [
            one
            for one in every
            if (one.has_data() or one.texts or one.tables) and not is_colour_bar(one)
        ]
        figures = list(dict.fromkeys(one.figure.figure for one in shown))
        plots = []
        for number, figure in enumerate(figures):
            own = sorted((one for one in shown if one.figure.figure is figure), key=_place)
            grid = [_tiers([getattr(_box(one), side) for one in own]) for side in _SIDES]
            plots += [read_plot(one, [number, *grid]) for one in own]
        drawn = figures[:_MOST_PICTURES] if _with_pictures.get() else []
        return cls(plots, list(filter(_is_png, map(_png, drawn))))

    @classmethod
    def joined(cls, figures: list[Figure]) -> Figure:
        """Return the plots and pictures of several figures as one."""
        plots: list[Plot] = []
        for figure in figures:
            first = plots[-1].place[0] + 1 if plots else 0
            plots += [replace(p, place=[p.place[0] + first, *p.place[1:]]) for p in figure.plots]
        return cls(plots, [png for one in figures for png in one.png_files][:_MOST_PICTURES])

    def drawn_at_random(self) -> Figure:
        """Return this figure, noting that random numbers went into its intervals."""

        def noted(marks: list[Mark]) -> list[Mark]:
            return [replace(mark, is_random=mark.kind in ("error bar", "area")) for mark in marks]

        return replace(self, plots=[replace(plot, marks=noted(plot.marks)) for plot in self.plots])

    def is_valid(self) -> bool:
        return (
            is_list(self.plots, Plot)
            and is_list(self.png_files, bytes)
            and len(self.png_files) <= _MOST_PICTURES
            and all(map(_is_png, self.png_files))
        )

    def restore(self) -> Figure:
        return self.for_judge()

    def for_judge(self) -> Figure:
        return Figure([plot.restore() for plot in self.plots], [])

    def meaning(self) -> Any:
        return self.plots

    def warning(self) -> str | None:
        kinds = {mark.kind for plot in self.plots for mark in plot.marks}
        if kinds & {"shape", "unreadable part"}:
            return (
                "a figure with a part that has no normal form, so staff will judge other versions"
            )
        if any(mark.is_random for plot in self.plots for mark in plot.marks):
            return (
                "a figure with random intervals, so staff will judge answers without them. Unless "
                "you ask for them, give seaborn `errorbar=None` or `ci=None`"
            )
        return None if self.plots else "an empty figure"

    def noun(self) -> str:
        return "a figure"

    def describe(self) -> str:
        return f"a figure with {len(self.plots)} plot{'s' * (len(self.plots) != 1)}"

    def show(self) -> str:
        contents = "; ".join(plot.describe() for plot in self.plots[:6])
        return f"{self.describe()}: {contents}" if contents else "an empty figure"


@dataclass(frozen=True)
class Drawn(Snapshot):
    """What a function returned, which may be None, and what it drew with pyplot besides."""

    tag = "drawn"
    can_be_input = False

    value: Any
    figure: Figure | Opaque

    def is_valid(self) -> bool:
        return isinstance(self.figure, (Figure, Opaque))

    def restore(self) -> Any:
        return restore(self.value)

    def meaning(self) -> Any:
        return self.figure if self.value is None else (self.value, self.figure)

    def simplify(self, like: Any = None) -> Any:
        return self.value.simplify(like) if isinstance(self.value, Snapshot) else self.value

    def for_judge(self) -> Any:
        return restore(self.figure if self.value is None else self.value, for_judge=True)

    def has_nan(self) -> bool:
        return has_nan(self.value)

    def show(self) -> str | None:
        return show(self.figure if self.value is None else self.value)


def figures_in(value: Any) -> list[Figure]:
    """Return the figures in unpacked data."""
    parts = [part.figure if isinstance(part, Drawn) else part for part in leaves(value)]
    return [part for part in parts if isinstance(part, Figure)]


def pictures_in(value: Any) -> list[str]:
    """Return the pictures of the figures in unpacked data, each a PNG in base64."""
    files = [png for figure in figures_in(value) for png in figure.png_files]
    return [base64.b64encode(png).decode() for png in files[:_MOST_PICTURES]]


def axes_of(value: Any, depth: int = 0) -> list[Any] | None:
    """Return the Axes that `value` stands for, or None unless it is made of matplotlib objects.

    It may be a figure, an Axes, what a drawing call returned, a seaborn grid, a display of
    scikit-learn's, pyplot itself, or a sequence of those, such as `(fig, ax)`.
    """
    if "matplotlib.artist" not in sys.modules or value is None:
        return None
    if id(value) == id(sys.modules.get("matplotlib.pyplot")):
        return list(value.gcf().axes)
    if is_instance(value, "matplotlib.figure", "FigureBase"):
        return list(value.axes)
    if is_instance(value, "matplotlib.artist", "Artist") or is_instance(
        value, "matplotlib.contour", "ContourSet"
    ):
        axes = value.axes
        return (
            []
            if axes is None
            else [a for a in (axes, *axes.figure.axes) if _place(a) == _place(axes)]
        )
    if is_instance(value, "seaborn.axisgrid", "Grid", "JointGrid"):
        return list(value.figure.axes)
    if type(value).__module__.startswith("sklearn.") and hasattr(value, "figure_"):
        return list(value.figure_.axes)
    if is_instance(value, "seaborn.objects", "Plot"):
        figure = sys.modules["matplotlib.figure"].Figure()
        value.on(figure).plot()
        return list(figure.axes)
    if is_instance(value, "matplotlib.container", "Container"):
        value = value.get_children()
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    if not isinstance(value, (list, tuple)) or not value or depth > 2:
        return None
    found = []
    for item in value:
        if (part := axes_of(item, depth + 1)) is None:
            return None
        found += part
    return found


def _box(axes: Any) -> Any:
    box = axes.get_position(original=True)
    if axes.figure is axes.figure.figure:
        return box
    return box.transformed(axes.figure.transSubfigure - axes.figure.figure.transFigure)


def _tiers(spans: list[Any]) -> int:
    """Return how many rows or columns of plots there are: the most spans that do not overlap."""
    count, reached = 0, -np.inf
    for start, end in sorted(map(tuple, spans), key=lambda span: span[1]):
        if start >= reached - 0.02:
            count, reached = count + 1, end
    return count


def _place(axes: Any) -> tuple[float, float]:
    box = _box(axes)
    return -round(box.y1, 2), round(box.x0, 2)


def _png(figure: Any) -> bytes:
    file = io.BytesIO()
    dots_per_inch = min(72, _PICTURE_PIXELS / max(figure.get_size_inches()))
    # A label that cannot be typeset costs the picture, not the points.
    with contextlib.suppress(Exception):
        type(figure).savefig(
            figure, file, format="png", dpi=dots_per_inch, metadata={"Software": None}
        )
    return file.getvalue()


def _is_png(data: bytes) -> bool:
    """Return whether `data` starts as a PNG does, and is small on disk and on screen."""
    sides = int.from_bytes(data[16:20], "big"), int.from_bytes(data[20:24], "big")
    small = len(data) <= _PICTURE_BYTES and max(sides) <= 2 * _PICTURE_PIXELS
    return small and data.startswith(_PNG_START)
