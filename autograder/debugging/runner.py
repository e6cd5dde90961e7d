"""Run a wrong answer again, loaded in the way that gave it its score."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from autograder.code.plan import Plan
from autograder.code.student_code import StudentCode
from autograder.diagnosis.trials import Observe
from autograder.grading.grader import KeyGrader
from autograder.grading.observer import Task
from autograder.records.questions import Check, Observation, Question
from autograder.records.result import QuestionResult


@dataclass(frozen=True)
class WrongAnswer:
    """One failed question of one submission. For public diagnoses, it holds nothing hidden."""

    grader: KeyGrader
    code: StudentCode
    question: Question
    result: QuestionResult
    given: Mapping[str, str]
    """Reference source for the wrong earlier answers that this one relies on."""


@dataclass(frozen=True)
class Loading:
    """A plan, and how many of its statements run before the checks; None for all."""

    plan: Plan
    stop: int | None = None


def new_sandbox(answer: WrongAnswer, loading: Loading) -> Observe:
    """Return a function that runs checks in a sandbox of their own."""
    observer = answer.grader.observer(loading.plan)

    def observe(checks: Sequence[Check]) -> list[Observation]:
        return observer.observe([Task(answer.question, c, stop=loading.stop) for c in checks])

    return observe


def loadings(answer: WrongAnswer) -> Iterator[Loading]:
    """Yield the ways in which scoring may have loaded the code, the likeliest first."""
    code, question = answer.code, answer.question
    plain_first = answer.result.plain or answer.grader.key.settings.load == "everything"
    if not plain_first:
        yield Loading(code.shortcut(question.names, answer.given))
    plain = code.plain(answer.given, code.document.notebook)
    stop = code.plain_stop(question.id, code.document.notebook)
    if stop is not None and not code.is_replaced(question.name, question.id):
        yield Loading(plain, stop)
    yield Loading(plain)
    if plain_first:
        yield Loading(code.shortcut(question.names, answer.given))


def reproduce(answer: WrongAnswer) -> tuple[Loading, Observe, list[Observation]] | None:
    """Return a loading under which the checks end as scored, its sandbox, and what that saw.

    Without one, anything said about the answer might describe code that was not the one graded.
    """
    for loading in loadings(answer):
        observe = new_sandbox(answer, loading)
        seen = observe(answer.question.checks)
        if _ends_as_scored(answer, seen):
            return loading, observe, seen
    return None


def _ends_as_scored(answer: WrongAnswer, seen: Sequence[Observation]) -> bool:
    results = list(map(answer.grader.replies.judge, answer.question.checks, seen))
    if not answer.given:
        return [r.status for r in results] == [r.status for r in answer.result.checks]
    # Only the scores of a run with right helpers are kept. A missing name may be the plan's doing.
    lacks_a_name = any(got.fault and got.fault.text.startswith("NameError") for got in seen)
    return tuple(r.score for r in results) == answer.result.scores and not lacks_a_name
