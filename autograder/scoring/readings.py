"""Run each question under the two readings of a student's code, and keep its best run.

The **plain run** executes every statement from top to bottom, each failing alone. A question is
checked at its check cell and at the end. Where Python itself would have left something out, such
as the rest of a cell after an error, the plain run is also made strictly, in Python's way.

The **rescue** executes only the statements that an answer seems to need. It serves functions and
classes, and a variable to which the plain run gave no value, or not the handout's data.

The better score counts, so a question runs under no further reading once it has passed. An imported
test gets one strict plain run and nothing else, so that it passes nothing that it used to fail.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..code.effects import changes_no_shared_state, could_matter, runs_alike
from ..code.plan import Plan
from ..code.student_code import StudentCode
from ..judging.forgiveness import weighted_score
from ..records.questions import Question
from ..records.result import Status
from .engine import Engine
from .key import ScoringKey
from .observer import Log, Observer
from .runs import Reading, Run, broken_rule, checks_due, make_checks, make_tests_in_order
from .timeouts import allow_more_time

_NO_VALUE = {Status.MISSING, Status.UNFINISHED}
_TOO_SLOW_TO_REPEAT = {Status.TIMEOUT, Status.NOT_RUN}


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
        # Apart, because a statement may hang only for want of one that the rescue left out.
        self.plain_log: Log = earlier.plain_log.without_text() if earlier else Log()
        self.rescue_log: Log = earlier.rescue_log.without_text() if earlier else Log()
        self.runs: dict[str, list[Run]] = {question.id: [] for question in questions}
        self._observers: dict[Reading, Observer] = {}
        self._hidden, self._failing = False, list(questions)

    def best_runs(self, hidden: bool) -> dict[str, Run]:
        """Return each question's best run of its public checks, or with `hidden`, of them all."""
        self._hidden, self._failing = hidden, self._not_passed(self._questions, hidden)
        self._run_all()
        may_wait = self.key.limits.slow_statement > self.key.limits.statement
        if may_wait and (again := allow_more_time(self.code, map(self._best, self._failing))):
            self._observers = {}
            self.runs |= {run.question.id: [] for run in again}
            self._run_all()
        return {question.id: self._best(question) for question in self._questions}

    # The rule

    def _run_all(self) -> None:
        self._run_imported_tests()
        self._run(Reading.RESCUE, list(filter(self.key.is_function, self._open())))
        for reading in (Reading.PLAIN, Reading.STRICT):
            # The process of the public checks can go on to the end, but cannot go back.
            for at_end in (True, False) if self._hidden else (False, True):
                self._run(reading, self._open(), at_end)
        self._run(Reading.RESCUE, list(filter(self._needs_rescue, self._open())))

    def _open(self) -> list[Question]:
        """Return the questions that another reading could help."""
        return [question for question in self._failing if not self.key.is_imported_test(question)]

    def _needs_rescue(self, question: Question) -> bool:
        if question.variable and self.code.lacks_data(question.names):
            return True
        runs = self._finished(question, self._hidden)
        return all(r.status in _NO_VALUE for run in runs for r in run.verdicts(self._hidden))

    def _counts(self, question: Question, reading: Reading, at_end: bool) -> bool:
        """Return whether a question may be judged at its check cell, or at the end."""
        if at_end and not self.key.reused_below:
            return True
        if self.code.layout.checkpoint(question.id) is None:
            return at_end
        if question.id in self.key.reused_below:
            return not at_end  # further down, its name holds another answer
        if reading is Reading.RESCUE:  # it takes a name as it was for the first question to use it
            reused = (q for q in self.key.questions if q.id in self.key.reused_below)
            return not any(name in question.own_names for q in reused for name in q.own_names)
        # Of two definitions, only the last counts.
        return at_end or question.variable or not self.code.is_replaced(question.name, question.id)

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

        runs = self._finished(question, self._hidden)
        return max(runs, key=rank) if runs[1:] else runs[0]

    # Making runs

    def _finished(self, question: Question, hidden: bool) -> list[Run]:
        runs = self.runs[question.id]
        return [run for run in runs if len(run.seen) == len(question.checks)] if hidden else runs

    def _not_passed(self, questions: Sequence[Question], hidden: bool) -> list[Question]:
        return [
            q for q in questions if not any(r.passes(hidden) for r in self._finished(q, hidden))
        ]

    def _run(self, reading: Reading, questions: list[Question], at_end: bool = True) -> None:
        """Run the questions in one process, and then alone any that another may have spoilt."""
        runs = [run for q in questions if (run := self._run_of(q, reading, at_end))]
        if not runs:
            return
        make_checks(self.engine, runs, self._hidden)
        for run in runs:
            if run.observer is self._observers.get(reading) and self._may_be_spoilt(run):
                plan = (
                    run.observer.plan if run.observer.plan.plain else self._rescue([run.question])
                )
                self.runs[run.question.id].remove(run)
                alone = self._new_run(run.question, reading, run.stop, self._observer_of(plan))
                make_checks(self.engine, [alone], self._hidden)
        self._failing = self._not_passed(self._failing, self._hidden)

    def _run_of(self, question: Question, reading: Reading, at_end: bool) -> Run | None:
        """Return a question's run at one place, unless that does not count or could add nothing."""
        strict = reading is Reading.STRICT
        if not self._counts(question, reading, at_end) or (
            strict and not self._strictness_matters(question)
        ):
            return None
        stop = None if at_end else self.code.plain_stop(question.id, strict=strict)
        for run in self.runs[question.id]:
            if (run.reading, run.stop) == (reading, stop):
                return run
        if reading is Reading.PLAIN and self._would_repeat_a_run(question, stop):
            return None
        if reading is Reading.RESCUE and not self.key.is_function(question):
            return self._new_run(
                question, reading, stop, self._observer_of(self._rescue([question]))
            )
        return self._new_run(question, reading, stop, self._shared_observer(reading))

    def _run_imported_tests(self) -> None:
        tests = list(filter(self.key.is_imported_test, self.key.questions))
        strict = self.code.document.notebook
        wanted = [
            q
            for q in filter(self.key.is_imported_test, self._failing)
            if not any(
                len(r.seen) >= checks_due(self.engine, q, self._hidden) for r in self.runs[q.id]
            )
        ]
        if not wanted:
            return
        observer = self._observer_of(self.code.plain(self._given, strict=strict))
        stops = {
            question.id: self.code.plain_stop(question.id, strict=strict) for question in tests
        }
        for question in wanted:
            if not self.runs[question.id]:
                self._new_run(question, Reading.PLAIN, stops[question.id], observer)
            self.runs[question.id][0].observer = observer
        runs = [self.runs[question.id][0] for question in wanted]
        make_tests_in_order(self.engine, observer, runs, stops, self._hidden)
        self._failing = self._not_passed(self._failing, self._hidden)

    def _new_run(
        self, question: Question, reading: Reading, stop: int | None, observer: Observer
    ) -> Run:
        broken = broken_rule(self.engine, question, observer.plan, stop)
        self.runs[question.id].append(run := Run(question, reading, observer, stop, broken))
        return run

    def _shared_observer(self, reading: Reading) -> Observer:
        if reading not in self._observers:
            if reading is Reading.RESCUE:
                plan = self._rescue(list(filter(self.key.is_function, self._questions)))
            else:
                plan = self.code.plain(self._given, strict=reading is Reading.STRICT)
            self._observers[reading] = self._observer_of(plan)
        return self._observers[reading]

    def _observer_of(self, plan: Plan) -> Observer:
        return self.engine.observer(plan, self.plain_log if plan.plain else self.rescue_log)

    def _rescue(self, questions: Sequence[Question]) -> Plan:
        return self.code.rescue([name for q in questions for name in q.names], self._given)

    # Sparing runs that could change nothing

    def _strictness_matters(self, question: Question) -> bool:
        left_out = self.code.layout.left_out_if_strict(self.plain_log.failed)
        # Leaving out a function itself would only bring back a definition that it replaced.
        own = [] if question.variable else self.code.definitions(question.name)[-1:]
        if not left_out or left_out.intersection(own):
            return False
        return could_matter(left_out, self.code.reached(question.names))

    def _would_repeat_a_run(self, question: Question, stop: int | None) -> bool:
        plain = self._shared_observer(Reading.PLAIN).plan
        for run in () if plain.modules else self._finished(question, self._hidden):
            tried = run.observer.plan if run.observer.plan.plain else self._rescue([question])
            tried = replace(tried, statements=tried.statements[: run.stop])
            if not tried.strict and runs_alike(tried, plain.statements[:stop], question.names):
                return True
        return False

    def _may_be_spoilt(self, run: Run) -> bool:
        """Return whether calling another answer in the same process may be why a run failed."""
        statuses = {result.status for result in run.verdicts(self._hidden)}
        if statuses <= {Status.PASSED, *_NO_VALUE} or statuses & _TOO_SLOW_TO_REPEAT:
            return False
        if Status.CRASH in statuses:
            return True  # the system may have killed the process for reasons of its own
        others = [q for q in self._questions if q is not run.question and not q.variable]
        if run.observer.plan.plain:  # all the statements run anyway, so only their checks matter
            others = [q for q in others if any(r.observer is run.observer for r in self.runs[q.id])]
        return bool(others) and not changes_no_shared_state(self._rescue(others))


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
