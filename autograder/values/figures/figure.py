"""A matplotlib figure as plain data: its plots, and a picture of it."""

from __future__ import annotations

import base64
import contextlib
import io
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..display import sentence
from ..snapshot import Mismatch, Opaque, Snapshot, is_instance, is_list, leaves
from .comparing import plot_problem
from .plot import Plot
from .reading import read_plot

if TYPE_CHECKING:
    from ..compare import Comparison

_PNG_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"
_MOST_PICTURES, _PICTURE_BYTES, _PICTURE_PIXELS = 3, 400_000, 900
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
    returned: bool = True
    """False if a function drew it with pyplot and returned None."""

    @classmethod
    def capture(cls, value: Any) -> Figure | None:
        axes = axes_of(value)
        return None if axes is None else cls.of(axes)

    @classmethod
    def of(cls, axes: list[Any]) -> Figure:
        """Return what the given matplotlib Axes show."""
        shown = [one for one in dict.fromkeys(axes) if one.has_data() and not _is_colour_bar(one)]
        figures = list(dict.fromkeys(one.figure.figure for one in shown))
        shown.sort(key=lambda one: (figures.index(one.figure.figure), _place(one)))
        drawn = figures[:_MOST_PICTURES] if _with_pictures.get() else []
        return cls([read_plot(one) for one in shown], list(filter(_is_png, map(_png, drawn))))

    @classmethod
    def joined(cls, figures: list[Figure], returned: bool = True) -> Figure:
        """Return the plots and pictures of several figures as one."""
        pictures = [png for figure in figures for png in figure.png_files][:_MOST_PICTURES]
        return cls([plot for figure in figures for plot in figure.plots], pictures, returned)

    def is_valid(self) -> bool:
        return (
            is_list(self.plots, Plot)
            and is_list(self.png_files, bytes)
            and len(self.png_files) <= _MOST_PICTURES
            and all(map(_is_png, self.png_files))
            and type(self.returned) is bool
        )

    def restore(self) -> Figure | None:
        return self.for_judge() if self.returned else None

    def for_judge(self) -> Figure:
        return replace(self, plots=[plot.restore() for plot in self.plots], png_files=[])

    def simplify(self, like: Any = None) -> Any:
        return Opaque(self.describe()) if self.returned else None

    def conform(self, got: Any, comparison: Comparison, where: str) -> Figure:
        # plt.hist returns its counts and edges along with its bars.
        figures = [part for part in leaves(got) if isinstance(part, Figure)]
        if not figures and got is not None:
            raise comparison.wrong_type(got, self, where)
        got = figures[0] if figures else Figure([], [])
        if self.plots and not got.plots:
            raise Mismatch(sentence(f"{where} should be a figure, but nothing is drawn."))
        if len(got.plots) != len(self.plots) and not comparison.any_shape:
            raise Mismatch(sentence(f"{where} should be {self.describe()}, not {len(got.plots)}."))
        return got

    def differ(self, got: Figure, comparison: Comparison, where: str) -> str | None:
        left, missing = list(enumerate(got.plots, 1)), []
        for plot in self.plots:
            candidates = left[:1] if comparison.ordered else left
            matches = (
                n
                for n, (_, own) in enumerate(candidates)
                if not plot_problem(own, plot, comparison)
            )
            match = next(matches, None)
            if match is not None:
                del left[match]
                continue
            missing.append(plot)
            if comparison.ordered:
                break
        if not missing:
            return None
        number, own = left[0]
        name = "the plot" if len(self.plots) == 1 else f"plot {number}"
        place = name if where == "the result" else f"{name} in {where}"
        return sentence(f"{place} {plot_problem(own, missing[0], comparison)}.")

    def meaning(self) -> Any:
        return self.plots

    def pictures(self) -> list[bytes]:
        return self.png_files

    def warning(self) -> str | None:
        if other := sorted({name for plot in self.plots for name in plot.other}):
            return f"a figure with parts that are not compared ({', '.join(other)})"
        return None if self.plots else "an empty figure"

    def describe(self) -> str:
        return f"a figure with {len(self.plots)} plot{'s' * (len(self.plots) != 1)}"

    def show(self) -> str:
        contents = "; ".join(plot.describe() for plot in self.plots[:6])
        return f"{self.describe()}: {contents}" if contents else "an empty figure"


def figures_in(value: Any) -> list[Figure]:
    """Return the figures in unpacked data."""
    return [part for part in leaves(value) if isinstance(part, Figure)]


def pictures_in(value: Any) -> list[str]:
    """Return the pictures of the figures in unpacked data, each a PNG in base64."""
    files = [png for figure in figures_in(value) for png in figure.png_files]
    return [base64.b64encode(png).decode() for png in files[:_MOST_PICTURES]]


def axes_of(value: Any, depth: int = 0) -> list[Any] | None:
    """Return the Axes that `value` stands for, or None unless it is made of matplotlib objects.

    It may be a figure, an Axes, what a drawing call returned, a seaborn grid, pyplot itself, or
    a sequence of those, such as `(fig, ax)`.
    """
    if "matplotlib.artist" not in sys.modules or value is None:
        return None
    if id(value) == id(sys.modules.get("matplotlib.pyplot")):
        return list(value.gcf().axes)
    if is_instance(value, "matplotlib.figure", "FigureBase"):
        return list(value.axes)
    if is_instance(value, "matplotlib.artist", "Artist"):
        axes = value.axes
        return [] if axes is None else [axes, *axes._twinned_axes.get_siblings(axes)]
    if is_instance(value, "seaborn.axisgrid", "Grid", "JointGrid"):
        return list(value.figure.axes)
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


def _is_colour_bar(axes: Any) -> bool:
    return hasattr(axes, "_colorbar") or axes.get_label() == "<colorbar>"


def _place(axes: Any) -> tuple[float, float]:
    box = axes.get_position(original=True)
    return -round(box.y1, 2), box.x0


def _png(figure: Any) -> bytes:
    file = io.BytesIO()
    dots_per_inch = min(72, _PICTURE_PIXELS / max(figure.get_size_inches()))
    # A label that cannot be typeset costs the picture, not the points.
    with contextlib.suppress(Exception):
        figure.savefig(file, format="png", dpi=dots_per_inch, metadata={"Software": None})
    return file.getvalue()


def _is_png(data: bytes) -> bool:
    """Return whether `data` starts as a PNG does, and is small on disk and on screen."""
    sides = int.from_bytes(data[16:20], "big"), int.from_bytes(data[20:24], "big")
    small = len(data) <= _PICTURE_BYTES and max(sides) <= 2 * _PICTURE_PIXELS
    return small and data.startswith(_PNG_START)
