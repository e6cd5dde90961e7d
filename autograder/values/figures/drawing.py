"""Catch what a function draws with pyplot, so that it need not return its figure."""

from __future__ import annotations

import contextlib
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

from .figure import Drawn, Figure, axes_of


def call_and_catch_figures(call: Callable[[], Any]) -> Any:
    """Return the figure that `call` returns, or else its value with whatever it drew.

    It starts with no figure open and leaves none open. As in a notebook, `plt.show()` finishes
    the open figures, but it displays nothing.
    """
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        with _watching(pyplot) as drawn:
            state, value = random.getstate(), call()
            # `observe` has unseeded generators take their entropy from `random`.
            return _answer(value, drawn, lambda: random.getstate() != state)
    value = call()
    if not (pyplot := sys.modules.get("matplotlib.pyplot")):
        return value
    # The call itself imported pyplot, so every open figure is its own.
    opened = [axes for number in pyplot.get_fignums() for axes in pyplot.figure(number).axes]
    try:
        return _answer(value, lambda: Figure.of(opened), lambda: False)
    finally:
        pyplot.close("all")


def _answer(value: Any, drawn: Callable[[], Figure], was_random: Callable[[], bool]) -> Any:
    axes = axes_of(value)
    figure = Figure.of(axes) if axes else None
    figure = figure if figure and figure.plots else drawn()
    if figure.plots and was_random():
        figure = figure.drawn_at_random()
    if axes is not None:
        return figure
    return Drawn(value, figure) if figure.plots else value


@contextlib.contextmanager
def _watching(pyplot: Any) -> Iterator[Callable[[], Figure]]:
    """Set the open figures aside. Yield a function that returns all that was drawn since."""
    earlier = [pyplot.figure(number) for number in pyplot.get_fignums()]
    real_manager, real_show = pyplot.new_figure_manager, pyplot.show
    unshown: dict[Any, Figure | None] = {}
    shown: list[Figure] = []

    def new_figure_manager(*arguments: Any, **options: Any) -> Any:
        manager = real_manager(*arguments, **options)
        figure = manager.canvas.figure

        def savefig(*arguments: Any, **options: Any) -> Any:
            if figure in unshown:
                unshown[figure] = Figure.of(figure.axes)
            return type(figure).savefig(figure, *arguments, **options)

        unshown[figure], figure.savefig = None, savefig
        return manager

    def show(*_: Any, **__: Any) -> None:
        for figure, saved in unshown.items():
            now = Figure.of(figure.axes)
            shown.append(now if now.plots else saved or now)  # it may be cleared once it is saved
        unshown.clear()
        pyplot.close("all")

    def drawn() -> Figure:
        if unshown:
            show()
        return Figure.joined(shown)

    if earlier:
        pyplot.close("all")
    pyplot.new_figure_manager, pyplot.show = new_figure_manager, show
    try:
        yield drawn
    finally:
        pyplot.new_figure_manager, pyplot.show = real_manager, real_show
        if pyplot.get_fignums():
            pyplot.close("all")
        for figure in earlier:
            pyplot.figure(figure)
