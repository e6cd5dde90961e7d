"""Compare two figures: pair their plots, then compare each pair."""

from __future__ import annotations

import math
from typing import Any

from ...difference import Difference, Mismatch, badness, plainly, unsure, worst, wrong_type
from ...fingerprint import fingerprint
from ...rules import WHOLE, Rules
from ...topics import Topic
from ..figure import Drawn, Figure, figures_in
from .labels import Pairs, label_problems
from .plots import SWAPPED, plot_problem
from .redrawn import redrawn

_SPARE_PLOTS = 3


def conform(got: Any, expected: Figure, rules: Rules, where: str) -> Figure:
    """Return the figure in an answer if it has the expected number of plots, or raise Mismatch."""
    figure = _figure_in(got, expected, where)
    if len(figure.plots) != len(expected.plots) and not rules.any_shape:
        raise _wrong_number(figure, expected, where)
    return figure


def differ(got: Any, expected: Figure, rules: Rules, where: str) -> Difference | None:
    """Return how a figure differs from the expected one, or None."""
    got = _figure_in(got, expected, where)
    if not len(expected.plots) <= len(got.plots) <= len(expected.plots) + _SPARE_PLOTS:
        count = _wrong_number(got, expected, where).difference
        is_firm = len(got.plots) < len(expected.plots) and rules.asks_for(Topic.SEVERAL_PLOTS)
        side = math.isqrt(len(expected.plots))
        is_corner = (len(expected.plots), len(got.plots)) == (side**2, math.comb(side + 1, 2))
        if is_corner and side > 2 and redrawn(expected.plots, got.plots):
            return unsure(
                "The grid of plots lacks its upper half", "draw it whole", fingerprint(got)
            )
        return count if is_firm else _unless_redrawn(count, got, expected)
    left, pairs, problems = list(range(len(got.plots))), {}, {}
    # Every plot takes one that is right, if there is one, before any takes one that is not.
    for allowed in range(3):
        for wanted, plot in enumerate(expected.plots):
            for own in [] if wanted in pairs else [wanted] if rules.ordered else left:
                if (own, wanted) not in problems:
                    problems[own, wanted] = plot_problem(got.plots[own], plot, rules)
                if badness(problems[own, wanted]) <= allowed:
                    pairs[wanted] = own
                    left.remove(own)
                    break
    found = []
    for wanted, own in sorted(pairs.items()):
        if (problem := problems[own, wanted]) and not problem.unsure:
            name = "the plot" if len(got.plots) == 1 else f"plot {own + 1}"
            place = name if where == WHOLE else f"{name} in {where}"
            text, outline = (part[:1].lower() + part[1:] for part in (problem, problem.outline))
            problem = Difference(f"{place} {text}.", f"{name} {outline}.")
        found.append(problem)
    if (sure := worst(found)) and not sure.unsure:
        return _unless_redrawn(sure, got, expected) if left else sure
    paired = [
        (own.turned() if problems[pairs[n], n] == SWAPPED else own, plot)
        for n, plot in enumerate(expected.plots)
        for own in [got.plots[pairs[n]]]
    ]
    found += label_problems(paired, rules)
    if left:
        trait = fingerprint([got.plots[own] for own in left])
        found.append(unsure("There are more plots than ours", "draw only those asked for", trait))
    elif (layout := _layout(got)) != _layout(expected):
        reason = "The plots are laid out otherwise than ours"
        doubt = unsure(reason, "arrange them as the question says", layout)
        is_asked = rules.asks_for(Topic.ARRANGEMENT)
        found.append(
            plainly("The plots are not arranged as the question says.") if is_asked else doubt
        )
    elif rules.asks_for(Topic.PLACES) and any(own != wanted for wanted, own in pairs.items()):
        places = [own for _, own in sorted(pairs.items())]
        found.append(unsure("The plots are in another order", "place them as asked", places))
    elif _has_other_sides(paired):
        found.append(unsure("The axes stand on other sides than ours", "exchange them"))
    return worst(found)


def _unless_redrawn(problem: Difference, got: Figure, expected: Figure) -> Difference:
    """Return a doubt in place of a problem, if our values are spread over other plots."""
    doubt = redrawn(got.plots, expected.plots)
    return doubt.with_detail(problem) if doubt else problem


def differ_beside_value(got: Any, expected: Drawn, rules: Rules) -> Difference | None:
    """Return how the drawing differs, when the reference both draws and returns a value."""
    figures = figures_in(got)
    if not figures or not isinstance(expected.figure, Figure):
        return unsure("Our solution also draws a plot", "draw it, if the question asks for one")
    try:
        return differ(figures[0], expected.figure, rules, WHOLE)
    except Mismatch as mismatch:
        return mismatch.difference


def _figure_in(got: Any, expected: Figure, where: str) -> Figure:
    figures = figures_in(got)  # plt.hist returns its counts and edges along with its bars
    if not figures and got is not None:
        raise wrong_type(got, expected, where)
    figure = figures[0] if figures else Figure([], [])
    if expected.plots and not figure.plots:
        raise Mismatch(plainly(f"{where} should be a figure, but nothing is drawn."))
    return figure


def _wrong_number(got: Figure, expected: Figure, where: str) -> Mismatch:
    text = f"{where} should be {expected.describe()}, not {len(got.plots)}."
    return Mismatch(Difference(text, "The figure has the wrong number of plots."))


def _has_other_sides(pairs: Pairs) -> bool:
    """Return whether ours has axes on both sides, and the answer puts other data on each."""
    theirs, ours = (
        [any(axis.is_opposite for axis in pair[n].axes.values()) for pair in pairs] for n in (0, 1)
    )
    return len(set(ours)) > 1 and theirs != ours


def _layout(figure: Figure) -> list[list[int]]:
    return sorted(plot.place for plot in figure.plots)
