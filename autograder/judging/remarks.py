"""What to tell a student or staff about an answer, beyond its verdicts."""

from __future__ import annotations

from typing import Any

import numpy as np

from autograder.checker.display import printable
from autograder.checker.judge import problem_with
from autograder.checker.questions import (
    Observation,
    Question,
)
from autograder.checker.result import CheckResult, QuestionResult
from autograder.checker.values import pack
from autograder.files import digest
from autograder.judging.observer import History
from autograder.loading.plan import Work


def load_problems(work: Work, history: History, question: Question) -> list[str]:
    program, notes = work.program, []
    for statement in work.syntax_errors(question.name)[:3]:
        assert statement.broken
        number = statement.broken.error_line
        line = "".join(statement.source.split("\n")[number - 1 : number]).strip()[:160]
        notes.append(f"{statement.label}, line {number}: {statement.broken.problem}\n    {line}")
    for index in sorted(program.needs(question.name)[0]):
        statement = program.statements[index]
        if reason := history.failed.get(statement):
            names = ", ".join(f"`{name}`" for name in list(statement.binds)[:4] if name != "*")
            notes.append(
                f"{names or 'A statement'} was not loaded, because {statement.place} "
                f"failed. {reason}"
            )
    return [printable(note) for note in notes[:5]]


def duplicates(work: Work, question: Question) -> list[str]:
    found = work.definitions(question.name)
    if len(found) < 2 or len({statement.text for statement in found}) < 2:
        return []
    return [
        f"`{question.name}` is defined {len(found)} times. The last one, at "
        f"{found[-1].place}, was graded."
    ]


def suspicions(question: Question, answer: QuestionResult, seen: list[Observation]) -> list[str]:
    """Reasons for staff to look at a failed answer."""
    public = {o.status.value for o in answer.checks if not o.hidden}
    hidden = {o.status.value for o in answer.checks if o.hidden}
    flags = []
    explained = answer.mistake or hidden & {"passed", "forgiven", "not_run", "timeout"}
    if public == {"passed"} and not explained and _share_right(question, seen) <= 0.25:
        flags.append("right on every public trial and hardly any hidden one: a lookup table?")
    if "version" in public | hidden:
        flags.append("fails on something that an older NumPy allows")
    if "not_run" in public | hidden:
        flags.append("the grader ran out of time before every check had run")
    return flags


def _share_right(question: Question, seen: list[Observation]) -> float:
    """Of the hidden trials that gave a result or a fault."""
    right = []
    for check, got in zip(question.checks, seen):
        if check.hidden:
            values = got.values[: len(check.inputs)]
            right += [not problem_with(check, n, value) for n, value in enumerate(values)]
            right += [False] * bool(got.fault)
    return sum(right) / (len(right) or 1)


def fingerprint(seen: list[Observation], outcomes: list[CheckResult]) -> str:
    wrong = [None if o.passed else _coarse(got.values) for got, o in zip(seen, outcomes)]
    return digest(pack(wrong))[:12]


def _coarse(value: Any) -> Any:
    """Rounded, so that another order of summation gives the same fingerprint."""
    if isinstance(value, (list, tuple)):
        return [_coarse(item) for item in value]
    if isinstance(value, dict):
        return {name: _coarse(item) for name, item in value.items()}
    numeric = isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
    if numeric or isinstance(value, (int, float)):
        with np.errstate(all="ignore"):
            return np.round(np.arcsinh(np.asarray(value, float)), 5) + 0.0
    return value
