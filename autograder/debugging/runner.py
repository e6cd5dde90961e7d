"""Run a wrong answer again, loaded in the way that gave it its score."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from autograder.code.plan import Plan
from autograder.code.student_code import StudentCode
from autograder.diagnosis.trials import Observe
from autograder.grading.grader import Grader, KeyGrader
from autograder.judging.judge import judge
from autograder.records.questions import Check, Observation, Question
from autograder.records.result import QuestionResult
from autograder.scoring import readings
from autograder.scoring.engine import Engine
from autograder.scoring.observer import Task

MAX_REMEMBERED = 10_000
T = TypeVar("T")

_remembered: WeakKeyDictionary[Grader, dict[Hashable, Any]] = WeakKeyDictionary()


@dataclass(frozen=True)
class WrongAnswer:
    """One failed question of one submission. For public diagnoses, it holds nothing hidden."""

    grader: Grader
    code: StudentCode
    question: Question
    result: QuestionResult
    given: Mapping[str, str]
    """Reference source for the wrong earlier answers that this one relies on."""
    published: bool
    """Whether its diagnoses are for the time after publication."""

    @property
    def engine(self) -> Engine:
        return self.grader.engine

    @property
    def has_hidden_checks(self) -> bool:
        return any(check.hidden for check in self.question.checks)

    @property
    def is_function(self) -> bool:
        """Whether it is only functions and classes. An otter zip does not say, so the code must."""
        if self.engine.key.is_function(self.question):
            return True
        names, program = filter(None, self.question.own_names), self.code.program
        ways = {
            program.statements[at].binds[name] for name in names for at in program.binders(name)
        }
        return "def" in ways and "assign" not in ways

    @property
    def is_imported(self) -> bool:
        """Whether its checks are another tool's tests."""
        return any(check.asserts for check in self.question.checks)

    @property
    def master(self) -> StudentCode | None:
        """The reference solution as a submission. An otter zip has none."""
        grader = self.grader
        if not isinstance(grader, KeyGrader):
            return None
        return self.remembered("master", lambda: grader.student_code(grader.key.solution, ""))

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return what `compute` gives, working it out once for all of the grader's submissions."""
        known = _remembered.setdefault(self.grader, {})
        if key not in known:
            if len(known) > MAX_REMEMBERED:
                known.clear()
            known[key] = compute()
        return known[key]  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Loading:
    """A plan, and how many of its statements run before the checks; None for all."""

    plan: Plan
    stop: int | None = None


def new_sandbox(
    engine: Engine, question: Question, loading: Loading, pictures: bool = False
) -> Observe:
    """Return a function that runs checks in a sandbox of their own."""
    observer = engine.observer(loading.plan)

    def observe(checks: Sequence[Check]) -> list[Observation]:
        tasks = [Task(question, c, stop=loading.stop, pictures=pictures) for c in checks]
        return observer.observe(tasks)

    return observe


def in_master(
    answer: WrongAnswer, question: Question, loading: Loading, checks: Sequence[Check]
) -> list[Observation]:
    """Run checks on the master while no student's code is running, which might read it."""
    answer.grader.sandbox.end_session()
    seen = new_sandbox(answer.engine, question, loading)(checks)
    answer.grader.sandbox.end_session()
    return seen


def loadings(answer: WrongAnswer) -> Iterator[Loading]:
    """Yield the ways in which scoring may have loaded the code, the likeliest first."""
    arguments = answer.code, answer.question, answer.result.plain, answer.given
    return (Loading(*each) for each in readings.loadings(answer.engine.key, *arguments))


def reproduce(answer: WrongAnswer) -> tuple[Loading, Observe, list[Observation]] | None:
    """Return a loading under which the checks end as scored, its sandbox, and what that saw.

    Without one, anything said about the answer might describe code that was not the one graded.
    """
    for loading in loadings(answer):
        observe = new_sandbox(answer.engine, answer.question, loading)
        seen = observe(answer.question.checks)
        if _ends_as_scored(answer, seen):
            return loading, observe, seen
    return None


def _ends_as_scored(answer: WrongAnswer, seen: Sequence[Observation]) -> bool:
    results = list(map(judge, answer.question.checks, seen))
    if not answer.given:
        return [r.status for r in results] == [r.status for r in answer.result.checks]
    # Only the scores of a run with right helpers are kept. A missing name may be the plan's doing.
    lacks_a_name = any(got.fault and got.fault.text.startswith("NameError") for got in seen)
    return tuple(r.score for r in results) == answer.result.scores and not lacks_a_name
