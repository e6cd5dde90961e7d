"""Decide a check from its observation, and recognise known mistakes."""

from __future__ import annotations

import copy
import traceback
from dataclasses import dataclass
from functools import lru_cache
from textwrap import indent
from typing import Any

import numpy as np

from .compare import Mismatch, conform, differ, has_nan
from .display import printable, show
from .observe import function_in
from .questions import Check, Mistake, Observation, Question

_judge_in = lru_cache(maxsize=512)(function_in)


class JudgeFailed(Exception):
    """An authored judge raised. That says nothing about the student's answer."""


@dataclass(frozen=True)
class Outcome:
    """The verdict on one check."""

    title: str
    hidden: bool
    kind: str
    """passed, wrong, restored (passes once an earlier answer is put right), or a Fault's kind."""
    detail: str = ""
    """The failing trial in full. For a hidden check, only staff may see it."""
    hint: str = ""
    trial: int = 0

    @property
    def passed(self) -> bool:
        return self.kind in ("passed", "restored")


def judge(check: Check, seen: Observation) -> Outcome:
    def failed(kind: str, trial: int, *parts: tuple[str, str]) -> Outcome:
        arguments = check.inputs[trial].items()
        given = [f"{name} = " + _hang(show(value), len(name) + 3) for name, value in arguments]
        call = [("Call", "\n".join([check.call, *given]))]
        lines = (
            [text for _, text in parts if text]
            if kind in ("missing", "unfinished", "not_run")
            else [f"{label + ':':<10}{_hang(text, 10)}" for label, text in call + [*parts] if text]
        )
        return Outcome(check.title, check.hidden, kind, "\n".join(lines), check.hint, trial)

    for trial, got in enumerate(seen.values[: len(check.inputs)]):
        problem = problem_with(check, trial, got)
        if problem:
            expected = "" if check.judge else show(check.expected[trial])
            parts = ("Returned", show(got)), ("Expected", expected), ("Problem", problem)
            return failed("wrong", trial, *parts)
    if len(seen.values) == len(check.inputs) and not seen.fault:
        return Outcome(check.title, check.hidden, "passed")
    trial = min(len(seen.values) or seen.trial, len(check.inputs) - 1)
    if not seen.fault:
        return failed("crash", trial, ("Problem", "Your code did not answer every trial."))
    return failed(
        seen.fault.kind, trial, ("Problem", seen.fault.text), ("Where", seen.fault.frames)
    )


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


def _hang(text: str, width: int) -> str:
    return indent(text, " " * width)[width:]
