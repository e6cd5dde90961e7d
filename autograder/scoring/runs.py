"""A run: one question's checks, made at one place in one plan."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from ..code.plan import Plan
from ..code.rules import BrokenRule, first_broken_rule
from ..records.questions import Observation, Question
from ..records.result import CheckResult
from .engine import Engine
from .observer import Observer, Task
from .replies import judge_once


class Reading(IntEnum):
    RESCUE = 0
    PLAIN = 1
    STRICT = 2
    """The plain run, without what Python would have left out."""


@dataclass(eq=False)
class Run:
    """One question's checks under one reading, as far as they have been made."""

    question: Question
    reading: Reading
    observer: Observer
    stop: int | None
    """How many of the plan's statements run before the checks; None for all."""
    broken_rule: BrokenRule | None
    seen: list[Observation] = field(default_factory=list)
    results: list[CheckResult] = field(default_factory=list)

    def add(self, observation: Observation) -> None:
        """Judge the observation of its next check."""
        results = [judge_once(self.question.checks[len(self.seen)], observation)]
        self.seen.append(observation)
        self.results += self.broken_rule.fail(results) if self.broken_rule else results

    def verdicts(self, hidden: bool) -> list[CheckResult]:
        """Return the results of its public checks, or with `hidden`, of them all."""
        return [result for result in self.results if hidden or not result.hidden]

    def passes(self, hidden: bool) -> bool:
        return all(result.passed for result in self.results if hidden or not result.hidden)


def broken_rule(
    engine: Engine, question: Question, plan: Plan, stop: int | None
) -> BrokenRule | None:
    """Return the first rule that an answer breaks when a plan is run up to `stop`."""
    if not question.forbid:
        return None
    modules = {"": plan.statements[:stop], **plan.modules}
    rules = {other.id: other.forbid for other in engine.key.questions}
    earlier = {name: rules[owner] for name, owner in engine.key.helpers[question.id].items()}
    return first_broken_rule(question, modules, engine.handout.all_nodes, earlier)


def checks_due(engine: Engine, question: Question, hidden: bool) -> int:
    """Return how many of a question's checks are made by the end of the public or hidden stage."""
    return len(question.checks) if hidden else engine.without_secrets[question.id]


def make_checks(engine: Engine, runs: Sequence[Run], hidden: bool) -> None:
    """Make the checks that these runs still lack: in each process, the secret ones last."""
    for observer in dict.fromkeys(run.observer for run in runs):
        early: list[tuple[Run, Task]] = []
        late: list[tuple[Run, Task]] = []
        for run in sorted((r for r in runs if r.observer is observer), key=lambda r: r.stop or 0):
            question = run.question
            for number in range(len(run.seen), checks_due(engine, question, hidden)):
                task = Task(
                    question, question.checks[number], stop=run.stop, pictures=engine.all_pictures
                )
                (early if number < engine.without_secrets[question.id] else late).append(
                    (run, task)
                )
        _observe(observer, early + late)


def make_tests_in_order(
    engine: Engine,
    observer: Observer,
    runs: Sequence[Run],
    stops: dict[str, int | None],
    hidden: bool,
) -> None:
    """Run imported tests from the top, each at its stop, so that each sees what the others did.

    Tests that a run already has, and other questions' tests that are cells, run for their effect.
    """
    by_question = {run.question.id: run for run in runs}
    tasks: list[tuple[Run | None, Task]] = []
    for question in filter(engine.key.is_imported_test, engine.key.questions):
        run = by_question.get(question.id)
        checks = question.checks[: checks_due(engine, question, hidden)]
        for number, check in enumerate(checks):
            counts = run is not None and number >= len(run.seen)
            # A hidden test that is a cell of the notebook holds the public one too.
            is_repeated = check.in_place and checks[-1].hidden and not check.hidden
            if counts or ((run or check.in_place) and not is_repeated):
                task = Task(question, check, stop=stops[question.id], discarded=not counts)
                tasks.append((run if counts else None, task))
    end = len(observer.plan.statements)
    _observe(
        observer, sorted(tasks, key=lambda pair: end if pair[1].stop is None else pair[1].stop)
    )


def _observe(observer: Observer, tasks: Sequence[tuple[Run | None, Task]]) -> None:
    for (run, _), seen in zip(tasks, observer.observe([task for _, task in tasks])):
        if run:
            run.add(seen)
