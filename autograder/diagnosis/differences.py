"""Say how one result differs from the right one, in words from which that cannot be worked out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..judging.judge import JudgeFailed, problem_with
from ..records.feedback import Diagnosis
from ..values.display import printable, sentence
from ..values.estimators import Estimator
from ..values.figures import figures_in
from ..values.snapshot import leaves
from ..values.tables import Table
from .contents import find_wrong_contents
from .parts import ResultPart, parts_by_name
from .relations import describe_shapes
from .trials import Trial

_SAME_DIGITS = 1e-7
"""With one value to go on, a relation must hold this closely, or it might hold by luck."""


def find_difference(trials: Sequence[Trial]) -> Diagnosis | None:
    """Return the comparison's words for a wrong table, figure or model. Pass no secret trial."""
    outline = next(filter(None, map(outline_of, trials)), "")
    text = (
        f"In one trial, {outline[:1].lower()}{outline[1:]}"
        if re.search(r"\d\b", outline)
        else outline
    )
    return Diagnosis("relation", text, name=outline.rstrip(".")) if outline else None


def describe_variable(name: str, trial: Trial, may_quote: bool = True) -> Diagnosis | None:
    """Return how a variable's value differs from the right one, which stays secret.

    Without `may_quote`, it holds no text that the student could have chosen, such as a label.
    """
    if trial.fault or not trial.has_one_right_result:
        return None
    with np.errstate(all="ignore"):
        clause = _clause(
            f"`{name}`" if name and not trial.check.experiment else "your result", trial
        )
    outline = outline_of(trial) if may_quote else ""
    text = " ".join(filter(None, [outline, clause and f"{sentence(clause)}."]))
    return Diagnosis("relation", text, name=text.rstrip(".")) if text else None


def outline_of(trial: Trial) -> str:
    """Return what the comparison says of a wrong table, figure or model, without its values."""
    is_rich = any(isinstance(part, (Table, Estimator)) for part in leaves(trial.expected))
    is_rich = is_rich or bool(figures_in(trial.expected))
    if trial.right or trial.fault or not is_rich:
        return ""
    try:
        problem = problem_with(trial.check, trial.number, trial.value)
    except JudgeFailed:
        return ""
    return "" if getattr(problem, "unsure", True) else printable(getattr(problem, "outline", ""))


def _clause(name: str, trial: Trial) -> str:
    if trial.value is None:
        return f"{name} is None"
    if clause := find_wrong_contents([trial]):
        return f"{name} {clause}"
    for part_name, (part,) in parts_by_name([trial]).items():
        if part.right:
            continue
        subject = name if part_name == "your result" else part_name
        if part.same_shape:
            return _about_numbers(subject, part)
        if not isinstance(trial.expected, Table):
            return describe_shapes(subject, [part]) or f"{subject} has the wrong shape"
    return ""


def _about_numbers(name: str, part: ResultPart) -> str:
    got, expected, wrong = part.got, part.expected, part.wrong_entries
    for clause, predicted in _relations(expected):
        if np.allclose(got, predicted, _SAME_DIGITS, 0, equal_nan=True):
            return f"{name} {clause}"
    is_table = isinstance(part.trial.expected, Table)
    if got.size > 1 and np.allclose(np.sort(got, None), np.sort(expected, None), equal_nan=True):
        return "" if is_table else f"{name} has the right numbers, in another order"
    scaled = expected * np.nansum(got * expected) / np.nansum(expected**2)
    if (
        len(np.unique(expected)) > 2
        and got.any()
        and np.allclose(got, scaled, _SAME_DIGITS, 0, True)
    ):
        return f"{name} is the right one times a constant"
    sides = {"NaN": np.isnan(got), "too high": got > expected, "too low": got < expected}
    side = next((text for text, holds in sides.items() if holds[wrong].all()), "")
    is_near = np.allclose(got, expected, 0.01, 0) and not np.array_equal(got, got.round())
    side += ", though only a little" * bool(side and is_near)
    if got.size == 1:
        return side and f"{name} is {side}"
    if is_table:  # the comparison says which cells
        return side and f"each wrong entry of {name} is {side}"
    places = np.argwhere(wrong)
    clause = f"{len(places)} of the {got.size} entries of {name} are wrong"
    return f"{clause}, the first at {places[0].tolist()}" + (side and f", and each is {side}")


def _relations(expected: np.ndarray) -> Iterator[tuple[str, Any]]:
    """Yield the relations that name a missing or a stray step, each with the value it predicts.

    A student who undoes one has made the same change as they would to their code.
    """
    # Round numbers are each other's squares and halves by chance, and would be given away.
    if len(np.unique(expected)) < 4 and all(float(f"{x:.3g}") == x for x in np.unique(expected)):
        return
    yield "is the right one with the opposite sign", -expected
    yield "is the square of the right one", expected**2
    yield "is the square root of the right one", np.sqrt(expected)
    yield "is 1 minus the right one", 1 - expected
    yield "is 1 divided by the right one", 1 / expected
    for digits in range(5):
        yield "is the right one, but rounded", expected.round(digits)
    yield "is the right one with its fractions cut off", np.trunc(expected)
    for factor in (2, 0.5, 100, 0.01):
        yield "is the right one times a constant", factor * expected
