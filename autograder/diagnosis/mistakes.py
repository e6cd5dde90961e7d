"""Recognise the wrong answers that the author declared with `mistake`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..records.feedback import Diagnosis
from ..records.questions import Check, Mistake, Observation, Question
from ..values.compare import Comparison
from ..values.snapshot import has_nan
from .trials import all_right

_NAN_STAND_IN = -1.2345e300


def named_mistake(
    question: Question,
    seen: Sequence[Observation],
    passed: Sequence[bool],
    seen_on_spares: Sequence[Observation] = (),
) -> Diagnosis | None:
    """Return the one mistake that behaves as the answer did, on the checks and the public spares.

    `seen` and `passed` follow `question.checks`, and may stop after the public ones. Public checks
    alone are too few to tell errors apart, so give the spares' observations with them.
    """
    matches = [
        mistake
        for mistake in recognise(question, seen, passed)
        if all(
            all_right(spare, got) if known is None else alike(spare, got, known)
            for spare, got, known in zip(question.spares, seen_on_spares, mistake.on_spares)
        )
    ]
    if len(matches) != 1:
        return None
    return Diagnosis("mistake", matches[0].hint, name=matches[0].name)


def recognise(
    question: Question, seen: Sequence[Observation], passed: Sequence[bool]
) -> list[Mistake]:
    """Return the mistakes that behave as the student's code did on all the checks run so far."""
    if all(passed):
        return []
    return [
        mistake
        for mistake in question.mistakes
        if all(ok == (known is None) for ok, known in zip(passed, mistake.observed))
        and all(
            known is None or alike(check, got, known)
            for check, got, known in zip(question.checks, seen, mistake.observed)
        )
    ]


def alike(check: Check, got: Observation, known: Observation) -> bool:
    """Return whether two observations have the same fault and, within tolerance, values."""
    if len(got.values) != len(known.values):
        return False
    if (got.fault and got.fault.text) != (known.fault and known.fault.text):
        return False
    comparison = Comparison(check.rtol, check.atol, fixed_atol=check.fixed_atol)
    return not any(map(comparison.problem, _without_nan(got.values), _without_nan(known.values)))


def _without_nan(value: Any) -> Any:
    """Return `value` with a number for each NaN, so that NaN in the same places compares equal."""
    if isinstance(value, (list, tuple)):
        return type(value)(map(_without_nan, value))
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, (float, np.ndarray)) and has_nan(value):
        return np.where(np.isnan(value), _NAN_STAND_IN, value)[()]
    return value
