"""Compare two plots: their marks, then their colours, scales and limits.

A problem that is sure is the end of a sentence that starts "The plot".
"""

from __future__ import annotations

import numpy as np

from ...arrays import are_orthogonal
from ...difference import Difference, Mismatch, badness, plainly, unsure, worst
from ...fingerprint import fingerprint
from ...rules import Rules
from ...topics import Topic
from ..plot import Plot
from .bar_order import order_problems
from .colours import colour_problems
from .coordinates import in_common_coordinates
from .fields import has_labels_exchanged
from .frame import Frame
from .marks import MarkPairing
from .redrawn import has_other_form, rebinned, redrawn
from .units import in_expected_units
from .view import view_problems
from .wording import as_sentence

SWAPPED = unsure("The plot has our x as its y", "exchange them")


def plot_problem(got: Plot, expected: Plot, rules: Rules) -> Difference | None:
    """Return how `got` differs from the expected plot, apart from its labels, or None."""
    if got.projection != expected.projection or len(got.axes) != len(expected.axes):
        return plainly(f"should have {expected.projection} axes")
    with np.errstate(all="ignore"):
        problem = _content_problem(got, expected, rules)
        may_be_swapped = badness(problem) == 2 and got.of_kind("point", "line")
        if may_be_swapped and not _content_problem(got.turned(), expected, rules):
            if rules.leaves_open(Topic.DIRECTION) and has_labels_exchanged(got, expected):
                return SWAPPED
            return plainly("has its x and y swapped")
        if badness(problem) == 2 and _shows_components(expected):
            problem = _mirrored(got, expected, rules) or problem
        return worst([problem, *view_problems(got, expected, rules)])


def _shows_components(plot: Plot) -> bool:
    """Return whether the points are centred and uncorrelated, as principal components are."""
    points = plot.points
    return len(points) > 10 and are_orthogonal(
        np.c_[points / points.std(axis=0), np.ones(len(points))]
    )


def _mirrored(got: Plot, expected: Plot, rules: Rules) -> Difference | None:
    """Return a doubt if the plot is ours with the sign of one axis changed, or of both."""
    for axes in ("x", "y", "xy"):
        mirror = got
        for axis in axes:
            mirror = mirror.moved(axis, np.negative)
        if badness(rest := _content_problem(mirror, expected, rules)) < 2:
            reason = "A component has the opposite sign to ours"
            return worst([rest, unsure(reason, "compute it as the question says")])
    return None


def _content_problem(got: Plot, expected: Plot, rules: Rules) -> Difference | None:
    as_drawn, ours_as_drawn = got, expected
    try:
        got, expected, doubts = in_common_coordinates(got, expected)
    except Mismatch as mismatch:
        doubt = redrawn([got], [expected]) if got.axes["x"].ticks else None
        return doubt.with_detail(as_sentence(mismatch.difference)) if doubt else mismatch.difference
    pairing, problem = _paired(got, expected, rules)
    if problem and not problem.unsure:
        may_be_redrawn = has_other_form(as_drawn, got, expected, rules)
        doubt = redrawn([as_drawn], [ours_as_drawn]) if may_be_redrawn else None
        doubt = doubt or rebinned(as_drawn, ours_as_drawn, rules)
        return doubt.with_detail(as_sentence(problem)) if doubt else problem
    doubts += order_problems(as_drawn, got, ours_as_drawn, expected, rules)
    return worst([problem, *colour_problems(got, expected, pairing.styles, rules), *doubts])


def _paired(got: Plot, expected: Plot, rules: Rules) -> tuple[MarkPairing, Difference | None]:
    """Pair the marks as they are, or else in other units, or else roughly, with that as a doubt."""
    frame = Frame(expected, rules)
    pairing = MarkPairing(got, expected, frame, rules)
    problem = pairing.problem()
    if not problem or problem.unsure:
        return pairing, problem
    converted, excuses = in_expected_units(got, expected, frame)
    other = MarkPairing(converted, expected, frame, rules)
    if excuses and badness(remaining := other.problem()) < 2:
        return other, worst([remaining, *excuses])
    frame.loosen(expected)
    other = MarkPairing(converted, expected, frame, rules)
    if not rules.fixed_atol and badness(remaining := other.problem()) < 2:
        reason = "The plot's marks are close to ours, but not the same"
        doubt = unsure(reason, "compute them as the question says", fingerprint(got))
        return other, worst([remaining, *excuses, doubt.with_detail(as_sentence(problem))])
    return pairing, problem
