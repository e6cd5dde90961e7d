"""Run each question under the two readings of a student's code, and keep its best run.

The **plain run** executes every statement from top to bottom, each failing alone. A question is
checked at its check cell and at the end. Where Python itself would have left something out, such
as the rest of a cell after an error, the plain run is also made strictly, in Python's way.

The **rescue** executes only the statements that an answer seems to need. It serves functions and
classes, and a variable to which the plain run gave no value.

The better score counts, so a question runs under no further reading once it has passed. An imported
test gets one strict plain run and nothing else, so that it passes nothing that it used to fail.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from ..code.effects import changes_no_shared_state, could_matter, runs_alike
from ..code.plan import Plan
from ..code.rules import BrokenRule, first_broken_rule
from ..code.statements import Statement
from ..code.student_code import StudentCode
from ..judging.forgiveness import weighted_score
from ..records.questions import Observation, Question
from ..records.result import CheckResult, Status
from .engine import Engine
from .key import ScoringKey
from .observer import Log, Observer, Task
from .replies import judge_once

_NO_VALUE = {Status.MISSING, Status.UNFINISHED}
_TOO_SLOW_TO_REPEAT = {Status.TIMEOUT, Status.NOT_RUN}


class Reading(IntEnum):
    RESCUE = 0
    PLAIN = 1
    STRICT = 2
    """The plain run, without what Python would have left out."""


@dataclass(eq=False)
class Run:
    """One question's checks under one reading, as far as they have run."""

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
        return all(result.passed for result in self.verdicts(hidden))


class Readings:
    """The runs of some questions on one document, with or without the reference's helpers."""

    def __init__(
        self,
        engine: Engine,
        code: StudentCode,
        questions: Sequence[Question],
        given: Mapping[str, str] | None = None,
        earlier: Readings | None = None,
    ) -> None:
        """What hung or was slow in the `earlier` readings is treated alike here."""
        self.engine, self.key, self.code = engine, engine.key, code
        self._questions, self._given = questions, given
        looping: set[str] = earlier.logs[True].looping if earlier else set()
        # Apart, because a statement may hang only for want of one that the rescue left out.
        self.logs: dict[bool, Log] = {plain: Log(looping=looping) for plain in (True, False)}
        """For the plain run under True, and for the rescue under False."""
        for plain, log in earlier.logs.items() if earlier else ():
            self.logs[plain].skipped, self.logs[plain].slow = set(log.skipped), set(log.slow)
        self.runs: dict[str, list[Run]] = {question.id: [] for question in questions}
        self._observers: dict[Reading, Observer] = {}
        self._hidden, self._unpassed = False, list(questions)

    def best_runs(self, hidden: bool) -> dict[str, Run]:
        """Return each question's best run of its public checks, or with `hidden`, of them all."""
        self._hidden, self._unpassed = hidden, list(self._questions)
        self._run_all()
        if again := self._allow_more_time():
            self._observers = {}
            self.runs |= {question.id: [] for question in again}
            self._run_all()
        return {question.id: self._best(question) for question in self._questions}

    def _run_all(self) -> None:
        self._run_imported_tests()
        self._run(Reading.RESCUE, list(filter(self.key.is_function, self._open())))
        for reading in (Reading.PLAIN, Reading.STRICT):
            # The process of the public checks can go on to the end, but cannot go back.
            for at_end in (True, False) if self._hidden else (False, True):
                self._run(reading, self._open(), at_end)
        self._run(Reading.RESCUE, list(filter(self._has_no_value, self._open())))

    # Which runs there are

    def _finished(self, question: Question) -> list[Run]:
        """Return the runs in which all the checks that count at this stage have been made."""
        runs = self.runs[question.id]
        return [run for run in runs if len(run.seen) == len(question.checks) or not self._hidden]

    def _failing(self) -> list[Question]:
        """Return the questions that no run has passed so far."""
        self._unpassed = [
            question
            for question in self._unpassed
            if not any(run.passes(self._hidden) for run in self._finished(question))
        ]
        return self._unpassed

    def _open(self) -> list[Question]:
        """Return the questions that another reading could help."""
        return [question for question in self._failing() if not self.key.is_imported_test(question)]

    def _has_no_value(self, question: Question) -> bool:
        results = (r for run in self._finished(question) for r in run.verdicts(self._hidden))
        return all(result.status in _NO_VALUE for result in results)

    def _best(self, question: Question) -> Run:
        """Return the run with the most points. On a tie, that which tells the student most."""

        def rank(run: Run) -> tuple[float, ...]:
            results = run.verdicts(self._hidden)
            return (
                weighted_score(results, self.key.points[question.id]),
                sum(bool(result.unsure) for result in results),
                sum(result.passed or result.status is Status.WRONG for result in results),
                run.reading is Reading.PLAIN and not self.key.is_function(question),
                -run.reading,
                run.stop is not None,
            )

        runs = self._finished(question)
        return max(runs, key=rank) if runs[1:] else runs[0]

    # Making runs

    def _run(self, reading: Reading, questions: list[Question], at_end: bool = True) -> None:
        """Run the questions in one process, and then alone any that another may have spoilt."""
        runs = [run for q in questions if (run := self._run_of(q, reading, at_end))]
        self._observe(runs)
        for run in runs:
            if run.observer is self._observers.get(reading) and self._may_be_spoilt(run):
                plan = run.observer.plan if reading else self._rescue([run.question])
                self.runs[run.question.id].remove(run)
                self._observe([self._new_run(run.question, reading, run.stop, plan)])

    def _run_of(self, question: Question, reading: Reading, at_end: bool) -> Run | None:
        """Return a question's run at one place, unless that does not count or could add nothing."""
        if reading is Reading.STRICT and not self._strictness_matters(question):
            return None
        if not self._counts(question, reading, at_end):
            return None
        strict = reading is Reading.STRICT
        stop = None if at_end else self.code.plain_stop(question.id, strict=strict)
        for run in self.runs[question.id]:
            if (run.reading, run.stop) == (reading, stop):
                return run
        if reading is Reading.PLAIN and self._would_repeat_a_run(question, stop):
            return None
        return self._new_run(question, reading, stop)

    def _counts(self, question: Question, reading: Reading, at_end: bool) -> bool:
        """Return whether a question may be judged at its check cell, or at the end."""
        if at_end and not self.key.reused_below:
            return True
        has_cell = self.code.layout.checkpoint(question.id) is not None
        if question.id in self.key.reused_below and has_cell:
            return not at_end  # further down, its name holds another answer
        if reading is Reading.RESCUE:  # it takes a name as it was for the first question to use it
            reused = (q for q in self.key.questions if q.id in self.key.reused_below)
            taken = {name for other in reused for name in other.own_names}
            return not has_cell or taken.isdisjoint(question.own_names)
        if at_end or not has_cell:
            return at_end
        # Of two definitions, only the last counts.
        return question.variable or not self.code.is_replaced(question.name, question.id)

    def _strictness_matters(self, question: Question) -> bool:
        left_out = self.code.layout.left_out_if_strict(self.logs[True].failed)
        # Leaving out a function itself would only bring back a definition that it replaced.
        if not question.variable and left_out.intersection(
            self.code.definitions(question.name)[-1:]
        ):
            return False
        return bool(left_out) and could_matter(left_out, self.code.reached(question.names))

    def _would_repeat_a_run(self, question: Question, stop: int | None) -> bool:
        runs = self._finished(question)
        plain = self._observer(Reading.PLAIN).plan
        for run in () if plain.modules else runs:
            tried = run.observer.plan if run.reading else self._rescue([question])
            tried = replace(tried, statements=tried.statements[: run.stop])
            if runs_alike(tried, plain.statements[:stop], question.names):
                return True
        return False

    def _may_be_spoilt(self, run: Run) -> bool:
        """Return whether calling another answer in the same process may be why a run failed."""
        statuses = {result.status for result in run.verdicts(self._hidden)}
        if statuses <= {Status.PASSED, *_NO_VALUE} or statuses & _TOO_SLOW_TO_REPEAT:
            return False
        if Status.CRASH in statuses:
            return True  # the system may have killed the process for reasons of its own
        others = [
            question
            for question in self._questions
            if question is not run.question and not question.variable
            if not run.reading or any(r.observer is run.observer for r in self.runs[question.id])
        ]
        return bool(others) and not changes_no_shared_state(self._rescue(others))

    def _new_run(
        self, question: Question, reading: Reading, stop: int | None, alone: Plan | None = None
    ) -> Run:
        observer = self._observer_of(alone) if alone else self._observer(reading, question)
        run = Run(
            question, reading, observer, stop, self.broken_rule(question, observer.plan, stop)
        )
        self.runs[question.id].append(run)
        return run

    def _observer(self, reading: Reading, question: Question | None = None) -> Observer:
        """Return a reading's shared observer. A variable is rescued alone."""
        if reading is Reading.RESCUE and question and not self.key.is_function(question):
            return self._observer_of(self._rescue([question]))
        if reading not in self._observers:
            if reading is Reading.RESCUE:
                plan = self._rescue(list(filter(self.key.is_function, self._questions)))
            else:
                plan = self.code.plain(self._given, strict=reading is Reading.STRICT)
            self._observers[reading] = self._observer_of(plan)
        return self._observers[reading]

    def _observer_of(self, plan: Plan) -> Observer:
        return self.engine.observer(plan, self.logs[plan.plain])

    def _rescue(self, questions: Sequence[Question]) -> Plan:
        return self.code.rescue([name for q in questions for name in q.names], self._given)

    def broken_rule(self, question: Question, plan: Plan, stop: int | None) -> BrokenRule | None:
        """Return the first rule that an answer breaks when a plan is run up to `stop`."""
        if not question.forbid:
            return None
        modules = {"": plan.statements[:stop], **plan.modules}
        rules = {other.id: other.forbid for other in self.key.questions}
        earlier = {name: rules[owner] for name, owner in self.key.helpers[question.id].items()}
        return first_broken_rule(question, modules, self.code.handout.all_nodes, earlier)

    # Running checks

    def _due(self, question: Question) -> int:
        """Return how many of a question's checks are made by the end of this stage."""
        return len(question.checks) if self._hidden else self.engine.without_secrets[question.id]

    def _observe(self, runs: list[Run]) -> None:
        """Make the checks that these runs still lack: in each process, the secret ones last."""
        pictures = self.engine.all_pictures
        for observer in dict.fromkeys(run.observer for run in runs):
            own = sorted((r for r in runs if r.observer is observer), key=lambda r: r.stop or 0)
            early: list[tuple[Run, Task]] = []
            late: list[tuple[Run, Task]] = []
            for run in own:
                question, open_to = run.question, self.engine.without_secrets[run.question.id]
                for number in range(len(run.seen), self._due(question)):
                    task = Task(question, question.checks[number], stop=run.stop, pictures=pictures)
                    (early if number < open_to else late).append((run, task))
            tasks = early + late
            for (run, _), seen in zip(tasks, observer.observe([task for _, task in tasks])):
                run.add(seen)

    def _run_imported_tests(self) -> None:
        """Run the tests in order, each where it stands, so that each sees what the others did."""
        wanted = [q for q in self._questions if self.key.is_imported_test(q)]
        wanted = [
            q for q in wanted if not any(len(r.seen) >= self._due(q) for r in self.runs[q.id])
        ]
        if not wanted:
            return
        strict = self.code.document.notebook
        reading = Reading.STRICT if strict else Reading.PLAIN
        self._observers.pop(reading, None)  # the hidden tests need a run of their own, from the top
        observer, tasks = self._observer(reading), []
        del self._observers[reading]
        for question in filter(self.key.is_imported_test, self.key.questions):
            stop = self.code.plain_stop(question.id, strict=strict)
            if question in wanted and not self.runs[question.id]:
                self._new_run(question, reading, stop, observer.plan)
            run = self.runs[question.id][0] if question in wanted else None
            checks = question.checks[: self._due(question)]
            for number, check in enumerate(checks):
                counts = run is not None and number >= len(run.seen)
                # A hidden test that is a cell of the notebook holds the public one too.
                repeats = not (check.in_place and checks[-1].hidden and not check.hidden)
                if counts or (repeats and (run or check.in_place)):
                    tasks.append((run, Task(question, check, stop=stop, discarded=not counts)))
        end = len(observer.plan.statements)
        tasks.sort(key=lambda pair: end if pair[1].stop is None else pair[1].stop)
        for (run, task), seen in zip(tasks, observer.observe([task for _, task in tasks])):
            if run and not task.discarded:
                run.observer = observer
                run.add(seen)

    # Time limits

    def timed_out(self, run: Run) -> list[Statement]:
        """Return the statements that timed out, and that the run's answer may depend on."""
        log = run.observer.log
        late = [s for s in log.skipped if s in log.failed and log.failed[s].kind == Status.TIMEOUT]
        return sorted(set(late) & self._may_depend_on(run), key=lambda s: s.place) if late else []

    def _may_depend_on(self, run: Run) -> set[Statement]:
        question, code = run.question, self.code
        above = run.observer.plan.statements[: run.stop]
        if not question.names:
            return set(above)
        found = set(code.needed(question.names))
        if self.key.is_function(question):
            return found
        # A variable may be changed through any other name that shares its data.
        data = (
            code.reached(question.names).intersection(code.program.bound) - code.program.protected
        )
        found.update(s for s in above if data & code.program.needs_of(s.reads, at=len(above)).names)
        return found | {s for s in code.work_above(question.id) if s.reads or s.binds}

    def _allow_more_time(self) -> list[Question]:
        """Give the longer limit to what may have cost points by timing out. Return who lost."""
        runs = map(self._best, self._failing())
        late = {run: set(self.timed_out(run)) - run.observer.log.slow for run in runs}
        if self.key.limits.slow_statement <= self.key.limits.statement:
            return []
        for run in filter(late.get, late):
            log = run.observer.log
            log.slow |= self._may_depend_on(run)
            log.skipped -= late[run]
            log.failed = {s: fault for s, fault in log.failed.items() if s not in late[run]}
        return [run.question for run in late if late[run]]


def loadings(
    key: ScoringKey,
    code: StudentCode,
    question: Question,
    was_plain: bool,
    given: Mapping[str, str],
) -> Iterator[tuple[Plan, int | None]]:
    """Yield the plans and stops that may have given a question its score, the likeliest first."""
    imported = key.is_imported_test(question)
    if not (was_plain or imported):
        yield code.rescue(question.names, given), None
    for strict in [code.document.notebook] if imported else [False, True]:
        plan, stop = code.plain(given, strict=strict), code.plain_stop(question.id, strict=strict)
        if stop is not None and (
            question.variable or not code.is_replaced(question.name, question.id)
        ):
            yield plan, stop
        yield plan, None
