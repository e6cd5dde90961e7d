"""What to tell staff about an answer: reasons to look at it, and which answers are alike."""

from __future__ import annotations

from typing import Any

import numpy as np

from autograder.code.student_code import StudentCode
from autograder.diagnosis import recognise
from autograder.diagnosis.trials import single_trial
from autograder.files import digest
from autograder.grading.notes import failed_statements
from autograder.grading.readings import QuestionRun
from autograder.judging.judge import judge
from autograder.records.questions import Observation, Question
from autograder.records.result import CheckResult, QuestionResult, Status
from autograder.values.packing import pack

_REASONS = {
    Status.VERSION: "fails on something that an older NumPy allows",
    Status.NOT_RUN: "the grader ran out of time before every check had run",
}
_NOT_A_LOOKUP = {Status.PASSED, Status.FORGIVEN, Status.NOT_RUN, Status.TIMEOUT, Status.UNJUDGED}


def reasons_to_look(
    code: StudentCode,
    question: Question,
    result: QuestionResult,
    run: QuestionRun,
    stopped: list[str],
) -> list[str]:
    """Return the reasons for staff to look at an answer.

    `run` is its best run, and `stopped` is what the sandbox refused in any run.
    """
    if result.passed and question.checks[0].choices:
        return _answered_twice(code, question)
    if result.passed:
        return _taken_from_a_library(code, question) if run.observer.plan.plain else []
    statuses = {check.status for check in result.checks}
    reasons = [reason for status, reason in _REASONS.items() if status in statuses]
    if run.broken_rule:  # it was read from the source, so a person should see it too
        return [*reasons, f"lost its points for a rule. {run.broken_rule.text}"]
    # Scratch work that the best run left out explains a missing name or file, not a wrong value.
    broke = statuses & {Status.ERROR, Status.MISSING}
    reasons += _refusals(code, question, result, run, stopped if broke else [])
    unjudged = (c.failure for c in result.checks if c.status is Status.UNJUDGED and c.failure)
    reasons += [f"counted as wrong, but not judged. {f.problem}" for f in unjudged][:1]
    if _looks_like_a_lookup_table(question, result, run):
        reasons.append("right on every public trial and hardly any hidden one: a lookup table?")
    return reasons


def _refusals(
    code: StudentCode,
    question: Question,
    result: QuestionResult,
    run: QuestionRun,
    others: list[str],
) -> list[str]:
    """Return a reason if the sandbox refused something while the question lost points."""
    failures = [c.failure for c in result.checks if c.status is Status.FORBIDDEN and c.failure]
    faults = failed_statements(code, question, run.observer.log).values()
    refused = [failure.problem for failure in failures]
    refused += [fault.text for fault in faults if fault.kind == Status.FORBIDDEN]
    refused += [
        f"It was stopped from {action}." for action in run.observer.refusals[question.id] + others
    ]
    first_lines = [text.partition("\n")[0][:200] for text in refused]
    return [f"lost points, and the sandbox refused something. {line}" for line in first_lines[:1]]


def _answered_twice(code: StudentCode, question: Question) -> list[str]:
    """Return a reason if a choice is changed below its check cell, since either one counts."""
    at, statements = code.layout.checkpoint(question.id) or 0, code.program.statements
    binders = code.program.binders(question.name)
    checked = [statements[index] for index in binders if index < at][-1:]
    both = [*checked, *(statements[index] for index in binders[-1:])]
    if len({s.text for s in both}) < 2 or any("..." in s.text for s in both):
        return []
    return [f"is answered at {both[0].place} and again at {both[1].place}; the better one counted"]


def _taken_from_a_library(code: StudentCode, question: Question) -> list[str]:
    """Return a reason if only an import from outside the submission made an answer pass."""
    program, name = code.locate(question.name)
    for index in [] if question.variable else program.binders(name)[-1:]:
        statement = program.statements[index]
        foreign = not any(module.lstrip(".") in code.modules for module in statement.imports)
        if statement.binds[name] == "import" and foreign and program is code.program:
            return [f"passes with the `{name}` that is imported at {statement.place}"]
    return []


def _looks_like_a_lookup_table(
    question: Question, result: QuestionResult, run: QuestionRun
) -> bool:
    public = {check.status for check in result.checks if not check.hidden}
    hidden = {check.status for check in result.checks if check.hidden}
    if public != {Status.PASSED} or hidden & _NOT_A_LOOKUP or question.variable:
        return False
    if recognise(question, run.seen, [check.passed for check in run.results]):
        return False
    scores = []
    for check, seen in zip(question.checks, run.seen):
        for number, value in enumerate(seen.values[: len(check.inputs)] if check.hidden else ()):
            scores.append(judge(single_trial(check, number), Observation([value])).score > 0)
        scores += [False] * bool(check.hidden and seen.fault)
    return sum(scores) <= 0.25 * len(scores)


def fingerprint(seen: list[Observation], results: list[CheckResult]) -> str:
    """Return a digest of the values of the checks that failed."""
    wrong = [None if result.passed else _rounded(got.values) for got, result in zip(seen, results)]
    return digest(pack(wrong))[:12]


def _rounded(value: Any) -> Any:
    """Round numbers, so that another order of summation gives the same fingerprint."""
    if isinstance(value, (list, tuple)):
        return [_rounded(item) for item in value]
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    numeric = isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
    if numeric or isinstance(value, (int, float)):
        with np.errstate(all="ignore"):
            return np.round(np.arcsinh(np.asarray(value, float)), 5) + 0.0
    return value
