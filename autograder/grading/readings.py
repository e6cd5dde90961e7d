"""Run each question under the readings of a student's code, and keep its best.

A reading is one way to load the code: the shortcut, a plain run up to each check cell, or a plain
run to the end. A plain run is tried both ways after an error: going on with the next statement,
and stopping as Python does. A later reading runs only for the questions that still fail.
"""

from __future__ import annotations

import dataclasses
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.code.effects import changes_no_shared_state, could_matter, runs_alike
from autograder.code.plan import Plan
from autograder.code.rules import BrokenRule
from autograder.code.student_code import StudentCode
from autograder.course.key import Key
from autograder.grading.observer import LoadLog, Observer, Task
from autograder.grading.rules import broken_rule
from autograder.grading.scheme import Scheme
from autograder.records.questions import Observation, Question
from autograder.records.result import CheckResult, Status

MakeObserver = Callable[[Plan, LoadLog], Observer]

_NOT_CAUSED_BY_OTHERS = {Status.PASSED, Status.MISSING, Status.UNFINISHED}
_TOO_SLOW_TO_REPEAT = {Status.TIMEOUT, Status.NOT_RUN}


@dataclass
class QuestionRun:
    """One question's checks under one reading, as far as they have run."""

    observer: Observer
    stop: int | None
    """How many of the plan's statements run before the checks; None for all."""
    broken_rule: BrokenRule | None
    seen: list[Observation] = field(default_factory=list)
    results: list[CheckResult] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return all(result.passed for result in self.results)


@dataclass
class Reading:
    """One way to load the code, with the runs made under it so far."""

    observer: Observer
    stops: Mapping[str, int] | None = None
    """By question id, if the checks run at check cells. Questions without one are left out."""
    runs: dict[str, QuestionRun] = field(default_factory=dict)


class Readings:
    """Every reading of one document, with or without reference helpers."""

    def __init__(
        self,
        key: Key,
        code: StudentCode,
        questions: Sequence[Question],
        scheme: Scheme,
        make_observer: MakeObserver,
        given: Mapping[str, str] | None = None,
        skipping_as: Readings | None = None,
    ) -> None:
        """Statements that hung under `skipping_as` are skipped here too."""
        self.key, self.code, self.questions, self.scheme = key, code, questions, scheme
        self._make_observer, self._given = make_observer, given
        # Apart, because a statement may hang only for want of one that the shortcut left out.
        self._logs: dict[bool, LoadLog] = {
            plain: LoadLog(skipped=set(skipping_as._logs[plain].skipped if skipping_as else ()))
            for plain in (False, True)
        }
        self._made: list[Reading] = []
        # Through a proxy, or the cycle would keep each student's code until a collection.
        self._unmade = Readings._in_order(weakref.proxy(self))

    def best_runs(self, hidden: bool) -> dict[str, QuestionRun]:
        """Return each question's best run of its public checks, or with `hidden`, of them all."""
        best: dict[str, QuestionRun] = {}
        tried: dict[str, list[QuestionRun]] = {question.id: [] for question in self.questions}
        failing = list(self.questions)
        readings = self._readings()
        while failing and (reading := next(readings, None)):
            chosen = [q for q in failing if self._adds_anything(reading, q, tried[q.id])]
            self._run(reading, chosen, hidden)
            for question in chosen:
                (runs := tried[question.id]).append(reading.runs[question.id])
                best[question.id] = max(runs, key=self._ranking(question)) if runs[1:] else runs[0]
            failing = [q for q in failing if q.id not in best or not best[q.id].passed]
        return best

    def refusals(self, question: Question) -> list[str]:
        """Return what the sandbox refused under any reading of a question."""
        runs = (reading.runs[question.id] for reading in self._made if question.id in reading.runs)
        return [refusal for run in runs for refusal in run.observer.refusals[question.id]]

    def _ranking(self, question: Question) -> Callable[[QuestionRun], tuple[object, ...]]:
        """Return a sort key: points first; on a tie, a wrong value says more than an error."""

        def rank(run: QuestionRun) -> tuple[object, ...]:
            scores = [result.score for result in run.results]
            answered = sum(r.passed or r.status is Status.WRONG for r in run.results)
            # The shortcut may have missed what built a variable, so its value is not the student's.
            as_seen = question.variable and run.observer.plan.plain
            points = self.scheme.questions[question.id].points_for(scores)
            return points, sum(scores), answered, as_seen

        return rank

    def _readings(self) -> Iterator[Reading]:
        """Yield the readings in order, making each only when it is first needed."""
        yield from list(self._made)
        for reading in self._unmade:
            self._made.append(reading)
            yield reading

    def _in_order(self) -> Iterator[Reading]:
        plain_first = self.scheme.settings.load == "everything"
        if not plain_first:
            yield Reading(self._observer(self._shortcut(self.questions)))
        # A script is checked by importing it, which leaves out what `if __name__` guards.
        as_main = self.code.document.notebook
        observer = self._observer(self.code.plain(self._given, as_main))
        yield Reading(observer, self._check_cell_stops(as_main))
        yield Reading(observer)
        main = observer.plan if as_main else self.code.plain(self._given, as_main=True)
        if main.statements != observer.plan.statements:
            yield Reading(self._observer(main))
        failed = {statement for log in self._logs.values() for statement in log.failed}
        if unreached := self.code.unreached(failed):
            stopping = self._observer(dataclasses.replace(observer.plan, unreached=unreached))
            yield Reading(stopping, self._check_cell_stops(as_main))
            yield Reading(stopping)
        if plain_first:
            yield Reading(self._observer(self._shortcut(self.questions)))

    def _shortcut(self, questions: Sequence[Question]) -> Plan:
        return self.code.shortcut([name for q in questions for name in q.names], self._given)

    def _observer(self, plan: Plan) -> Observer:
        return self._make_observer(plan, self._logs[plan.plain])

    def _check_cell_stops(self, as_main: bool) -> dict[str, int]:
        stops = {}
        for question in self.questions:
            stop = self.code.plain_stop(question.id, as_main)
            # An earlier definition that a later one replaced does not count.
            replaced = not question.variable and self.code.is_replaced(question.name, question.id)
            if stop is not None and (not replaced or question.id in self.key.reused_below):
                stops[question.id] = stop
        return stops

    def _adds_anything(
        self, reading: Reading, question: Question, tried: list[QuestionRun]
    ) -> bool:
        """Return whether a reading applies to a question, and could differ from those tried."""
        if reading.stops is not None and question.id not in reading.stops:
            return False
        if reading.stops is None and self._would_see_another_answer(reading, question):
            return False
        plan = reading.observer.plan
        if question.id in reading.runs or not plan.plain:
            return True
        statements = plan.statements[: reading.stops[question.id] if reading.stops else None]
        if plan.unreached:
            # Leaving out the answer itself would only bring back a definition that it replaced.
            skipped = plan.unreached.intersection(statements)
            defined = not question.variable and any(question.name in s.binds for s in skipped)
            return not defined and could_matter(skipped, self.code.reached(question.names))
        for run in tried:
            earlier = run.observer.plan if run.observer.plan.plain else self._shortcut([question])
            earlier = dataclasses.replace(earlier, statements=earlier.statements[: run.stop])
            if not plan.modules and runs_alike(earlier, statements, question.names):
                return False
        return True

    def _would_see_another_answer(self, reading: Reading, question: Question) -> bool:
        """Return whether, away from its check cell, a question's name is another question's."""
        reused = [other for other in self.key.questions if other.id in self.key.reused_below]
        if not reused or self.code.layout.checkpoint(question.id) is None:
            return False
        if question.id in self.key.reused_below:
            return True
        # The shortcut takes a name as it was for the first question that uses it.
        earlier = {n for other in reused for n in ([other.name] if other.name else other.names)}
        own = [question.name] if question.name else question.names
        return not reading.observer.plan.plain and not earlier.isdisjoint(own)

    def _run(self, reading: Reading, questions: list[Question], hidden: bool) -> None:
        """Run the questions in one sandbox, then again alone any that another may have spoilt."""
        for question in questions:
            stop = reading.stops[question.id] if reading.stops else None
            if question.id not in reading.runs:
                reading.runs[question.id] = self._new_run(question, reading.observer, stop)
        shared = [q for q in questions if reading.runs[q.id].observer is reading.observer]
        _run_checks([(q, reading.runs[q.id]) for q in shared], hidden)
        for question in questions:
            run, plan = reading.runs[question.id], reading.observer.plan
            if run.observer is reading.observer and self._may_be_spoilt(question, run, shared):
                alone = self._observer(plan if plan.plain else self._shortcut([question]))
                run = reading.runs[question.id] = self._new_run(question, alone, run.stop)
            _run_checks([(question, run)], hidden)

    def _new_run(self, question: Question, observer: Observer, stop: int | None) -> QuestionRun:
        broken = broken_rule(self.key, self.code.handout, question, observer.plan, stop)
        return QuestionRun(observer, stop, broken)

    def _may_be_spoilt(self, question: Question, run: QuestionRun, shared: list[Question]) -> bool:
        statuses = {result.status for result in run.results}
        if statuses <= _NOT_CAUSED_BY_OTHERS or statuses & _TOO_SLOW_TO_REPEAT:
            return False
        if Status.CRASH in statuses:
            return True  # the system may have killed the sandbox for reasons of its own
        others = [other for other in self.questions if other is not question]
        if run.observer.plan.plain:
            # All the statements run anyway, so only calling another answer can do harm.
            others = [other for other in shared if other is not question and not other.variable]
        return bool(others) and not changes_no_shared_state(self._shortcut(others))


def _run_checks(runs: list[tuple[Question, QuestionRun]], hidden: bool) -> None:
    """Run the checks that these runs of one observer still lack: all public ones first."""
    runs = sorted(runs, key=lambda pair: pair[1].stop or 0)
    for side in (False, True) if hidden else (False,):
        tasks: list[tuple[Task, QuestionRun]] = []
        for question, run in runs:
            due = [check for check in question.checks[len(run.seen) :] if check.hidden == side]
            if due and side and run.stop is not None:
                # Imported tests were written to run in order, on one state.
                before = [check for check in question.checks[: len(run.seen)] if check.asserts]
                tasks += [(Task(question, c, stop=run.stop, discarded=True), run) for c in before]
            tasks += [(Task(question, check, stop=run.stop), run) for check in due]
        seen = runs[0][1].observer.observe([task for task, _ in tasks]) if tasks else []
        for (task, run), observation in zip(tasks, seen):
            if not task.discarded:
                run.seen.append(observation)
                results = [run.observer.replies.judge(task.check, observation)]
                run.results += run.broken_rule.fail(results) if run.broken_rule else results
