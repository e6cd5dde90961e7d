"""Catch what a function draws with pyplot, so that it need not return its figure."""

from __future__ import annotations

import sys
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from .figure import Figure, axes_of


class _OpenFigures(OrderedDict):  # type: ignore[type-arg]
    """pyplot's table of open figures, which also remembers those that are closed again."""

    def __init__(self) -> None:
        super().__init__()
        self.unshown: dict[Any, None] = {}

    def __setitem__(self, number: int, manager: Any) -> None:
        super().__setitem__(number, manager)
        self.unshown[manager.canvas.figure] = None


def call_and_catch_figures(call: Callable[[], Any]) -> Any:
    """Return what `call` returns, or what it drew if it returns None or an empty figure.

    It starts with no figure open and leaves none open. As in a notebook, `plt.show()` finishes
    the open figures, but it displays nothing.
    """
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        value = call()
        if "matplotlib.pyplot" not in sys.modules:
            return value
        # The call itself imported pyplot, so every open figure is its own.
        pyplot = sys.modules["matplotlib.pyplot"]
        opened = [axes for number in pyplot.get_fignums() for axes in pyplot.figure(number).axes]
        try:
            return _answer(value, lambda: [Figure.of(opened)])
        finally:
            pyplot.close("all")

    # pyplot has no public way to set the open figures aside, or to tell of one that was closed.
    registry = pyplot._pylab_helpers.Gcf
    figures, shown = _OpenFigures(), []

    def show(*_: Any, **__: Any) -> None:
        shown.append(Figure.of([axes for figure in figures.unshown for axes in figure.axes]))
        figures.unshown.clear()
        registry.destroy_all()

    def drawn() -> list[Figure]:
        show()
        return shown

    before = registry.figs, pyplot.show
    registry.figs, pyplot.show = figures, show  # type: ignore[attr-defined]
    try:
        return _answer(call(), drawn)
    finally:
        registry.destroy_all()
        registry.figs, pyplot.show = before  # type: ignore[attr-defined]


def _answer(value: Any, drawn: Callable[[], list[Figure]]) -> Any:
    if value is None:
        figure = Figure.joined(drawn(), returned=False)
        return figure if figure.plots else None
    axes = axes_of(value)
    if axes is None:
        return value
    figure = Figure.of(axes)
    return figure if figure.plots else Figure.joined(drawn())
