"""Decide a check from its observation, and recognise known mistakes."""

from __future__ import annotations

import copy
import traceback
from functools import lru_cache
from typing import Any

import numpy as np

from .compare import Mismatch, conform, differ, has_nan
from .display import printable, show
from .observe import function_in
from .questions import (
    Check,
    Mistake,
    Observation,
    Question,
)
from .result import CheckResult, Failure, Status

_judge_in = lru_cache(maxsize=512)(function_in)


class JudgeFailed(Exception):
    """An authored judge raised. That says nothing about the student's answer."""


def judge(check: Check, seen: Observation) -> CheckResult:
    """Return the verdict on a check, with its first failing trial."""

    def failed(status: Status, trial: int, problem: str, **parts: str) -> CheckResult:
        failure = Failure(problem, trial)
        if status not in (Status.MISSING, Status.UNFINISHED, Status.NOT_RUN):
            inputs = {name: show(value) for name, value in check.inputs[trial].items()}
            failure = Failure(problem, trial, check.call, inputs, **parts)
        return CheckResult(check.title, check.hidden, status, 0.0, failure, check.hint)

    for trial, got in enumerate(seen.values[: len(check.inputs)]):
        problem = problem_with(check, trial, got)
        if problem:
            expected = "" if check.judge else show(check.expected[trial])
            return failed(Status.WRONG, trial, problem, returned=show(got), expected=expected)
    if len(seen.values) == len(check.inputs) and not seen.fault:
        return CheckResult(check.title, check.hidden, Status.PASSED, 1.0)
    trial = min(len(seen.values) or seen.trial, len(check.inputs) - 1)
    if not seen.fault:
        return failed(Status.CRASH, trial, "Your code did not answer every trial.")
    return failed(Status(seen.fault.kind), trial, seen.fault.text, where=seen.fault.frames)


def problem_with(check: Check, trial: int, got: Any) -> str | None:
    expected = check.expected[trial]
    try:
        got = conform(got, expected, check.any_shape)
    except Mismatch as mismatch:
        return printable(str(mismatch))
    if not check.judge:
        return differ(got, expected, check.rtol, check.atol)
    if has_nan(got):
        return "The result contains NaN, which comes from steps such as 0/0, inf - inf or log(-1)."
    known = expected if check.facts is None else check.facts[trial]
    try:
        with np.errstate(all="ignore"):
            # Copies, so that a careless judge cannot change the key for the next student.
            got, known, inputs = copy.deepcopy((got, known, check.inputs[trial]))
            problem = _judge_in(check.judge)(got, known, **inputs)
    except Exception as error:
        own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == "<string>"]
        line = check.judge.split("\n")[(own[-1].lineno or 1) - 1].strip() if own else ""
        raise JudgeFailed(
            f"In checks.py, the judge of '{check.title}' raised {error!r} at `{line}`, "
            f"for the result {' '.join(show(got).split())[:200]}."
        ) from error
    if problem is not None and not (isinstance(problem, str) and problem):
        raise JudgeFailed(f"The judge of '{check.title}' must return None or a sentence.")
    return problem and printable(problem)


def recognise(question: Question, seen: list[Observation], passed: list[bool]) -> list[Mistake]:
    """The mistakes that behave as the student's code did on all the checks run so far."""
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
    if len(got.values) != len(known.values):
        return False
    if (got.fault and got.fault.text) != (known.fault and known.fault.text):
        return False
    try:
        return not any(
            differ(conform(_tame(a), _tame(b)), _tame(b), check.rtol, check.atol)
            for a, b in zip(got.values, known.values)
        )
    except Mismatch:
        return False


def _tame(value: Any) -> Any:
    """Two mistakes that give NaN in the same places are the same mistake."""
    if isinstance(value, (list, tuple)):
        return type(value)(map(_tame, value))
    if isinstance(value, dict):
        return {key: _tame(item) for key, item in value.items()}
    if isinstance(value, (float, np.ndarray)) and has_nan(value):
        return np.where(np.isnan(value), -1.2345e300, value)[()]
    return value
