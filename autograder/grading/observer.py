"""Get observations out of a sandbox, starting a new one whenever student code ends the last."""

from __future__ import annotations

import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.code.plan import Plan
from autograder.code.statements import Statement
from autograder.errors import GraderFault
from autograder.grading.replies import Replies
from autograder.grading.requests import CheckRequests, edit_request, load_request
from autograder.records.questions import Check, Fault, Observation, Question
from autograder.records.result import Status
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import OUT_OF_TIME, Session, Stopped
from autograder.settings import Settings
from autograder.values.display import printable

AFTER_TIMEOUT = 0.25
"""Once a question has timed out, its other checks get this share of the time."""
AFTER_ONLY_TIMEOUTS = 0.05
"""The same, once two of its checks have timed out and none has finished."""
MAX_LOAD_STOPS = 6

_BUDGET_SPENT = Fault("timeout", "This question's time limit was used up by its earlier checks.")
_UNLOADABLE = Fault("crash", "Loading your code hung or crashed too many times.")
_BAD_EDIT = Fault("error", "The changed statement could not be run.")


@dataclass(frozen=True)
class Task:
    """One check to observe."""

    question: Question
    check: Check
    edit: Statement | None = None
    """A statement to run first. It stays in force until the sandbox ends."""
    seconds: float | None = None
    """The time limit for each trial, if not the question's own."""
    stop: int | None = None
    """How many of the plan's statements to run first; None for all."""
    discarded: bool = False
    """It runs only for its effect on later checks, so a public one may follow a hidden one."""


@dataclass
class LoadLog:
    """What went wrong while loading, across the sandboxes that share this log."""

    failed: dict[Statement, Fault] = field(default_factory=dict)
    skipped: set[Statement] = field(default_factory=set)
    """Statements that hung or crashed, and are not tried again."""


class Observer:
    """Runs checks on the code of one plan."""

    def __init__(
        self,
        sandbox: Sandbox,
        requests: CheckRequests,
        replies: Replies,
        settings: Settings,
        plan: Plan,
        log: LoadLog,
    ) -> None:
        self.sandbox, self.requests, self.settings = sandbox, requests, settings
        self.replies, self.plan, self.log = replies, plan, log
        self.libraries: set[str] = set()
        """What the checks themselves import."""
        self.refusals: dict[str, list[str]] = defaultdict(list)
        """By question id: what the sandbox refused while loading or checking it. For staff."""
        self._session: Session | None = None
        self._loaded = 0
        self._refused_at_load: list[str] = []
        self._has_hidden_inputs = False
        self._spent: dict[str, float] = defaultdict(float)
        self._timeouts: Counter[str] = Counter()
        self._finished: set[str] = set()

    def observe(self, tasks: Sequence[Task]) -> list[Observation]:
        """Return an observation for each task, in order."""
        seen: list[Observation] = []
        self.libraries = {n for t in tasks for n in self.requests.of(t.question, t.check).libraries}
        while len(seen) < len(tasks):
            task = tasks[len(seen)]
            if fault := self._reason_not_to_run(task):
                seen.append(Observation([], fault))
            elif session := self._session_for(task):
                seen += self._observe_together(session, tasks[len(seen) :])
        return seen

    def seconds_spent(self, question: Question) -> float:
        """Return the time charged to a question so far. Very short calls are not charged."""
        return self._spent[question.id]

    def _reason_not_to_run(self, task: Task) -> Fault | None:
        if time.monotonic() > self.sandbox.deadline:
            return OUT_OF_TIME
        if self._time_left(task.question) <= 0:
            return _BUDGET_SPENT
        above = self.plan.statements[: task.stop] if self.log.skipped else ()
        return _UNLOADABLE if len(self.log.skipped.intersection(above)) >= MAX_LOAD_STOPS else None

    def _time_left(self, question: Question) -> float:
        return self.settings.question_seconds(question.id) - self._spent[question.id]

    def _observe_together(self, session: Session, tasks: Sequence[Task]) -> list[Observation]:
        """Send the first task, and those after it that need no preparation. Return what came."""
        first = tasks[0]
        if first.edit and (fault := self._apply_edit(session, first.edit)):
            return [Observation([], fault)]

        def can_follow(task: Task) -> bool:
            alike = (task.stop, task.check.hidden) == (first.stop, first.check.hidden)
            return alike and not task.edit

        batch = [first, *itertools.takewhile(can_follow, tasks[1:])]
        self._has_hidden_inputs |= first.check.hidden
        session.may_wait &= not first.check.hidden
        session.send(b"".join(self.requests.of(t.question, t.check).message for t in batch))
        return [self._receive(session, task) for task in batch if session.alive]

    def _apply_edit(self, session: Session, edit: Statement) -> Fault | None:
        session.send(edit_request(self.plan, edit))
        try:
            ran = session.receive(self.settings.limits.load_seconds)
        except Stopped as stopped:
            return stopped.fault
        return None if ran is True and session.alive else _BAD_EDIT

    def _receive(self, session: Session, task: Task) -> Observation:
        question = task.question
        seconds, refused = task.seconds or self._call_seconds(question), len(session.refusals)
        try:
            trials, budget = len(task.check.inputs), self._time_left(question)
            observation = session.receive(seconds, trials, budget, self.replies.read)
        except Stopped as stopped:
            self._timeouts[question.id] += stopped.fault.kind == Status.TIMEOUT
            return Observation([], stopped.fault, trial=stopped.trial)
        finally:
            self._spent[question.id] += session.spent
            self.refusals[question.id] += [*self._refused_at_load, *session.refusals[refused:]]
        self._finished.add(question.id)
        return observation

    def _call_seconds(self, question: Question) -> float:
        timeouts, share = self._timeouts[question.id], 1.0
        if timeouts > 1 and question.id not in self._finished:
            share = AFTER_ONLY_TIMEOUTS
        elif timeouts:
            share = AFTER_TIMEOUT
        return share * self.settings.call_seconds(question.id)

    def _session_for(self, task: Task) -> Session | None:
        """Return a sandbox that is loaded for the task; None if a statement is now skipped."""
        stop = len(self.plan.statements) if task.stop is None else task.stop
        # What a public check says is shown, so it must not come from a process with hidden inputs.
        could_leak = self._has_hidden_inputs and not (task.check.hidden or task.discarded)
        session = self._session
        if could_leak or stop < self._loaded or not (session and self.sandbox.resume(session)):
            session = None
        elif stop == self._loaded:
            return session
        for may_retry in (True, False):
            fresh = session is None
            if session is None:
                session = self._session = self.sandbox.open([*self.plan.libraries, *self.libraries])
                session.sources, session.may_wait = self.plan.sources, not self.plan.given
                self._loaded, self._has_hidden_inputs = 0, False
            try:
                self._load(session, stop, fresh)
                return session
            except Stopped as stopped:
                # Once more: the system, or a check that ran before, may have been the cause.
                if not may_retry or (fresh and stopped.fault.kind != Status.CRASH):
                    self._skip(session.step, stop, stopped.fault)
                    break
                session = None
        return None

    def _load(self, session: Session, stop: int, fresh: bool) -> None:
        """Run the plan's statements from where the sandbox stands up to `stop`."""
        limits, start = self.settings.limits, self._loaded
        seconds = limits.load_seconds if self.settings.load == "needed" else limits.cell_seconds
        statements = self.plan.statements[start:stop]
        settings = self.settings if fresh else None
        session.send(load_request(self.plan, start, stop, self.log.skipped, settings))
        reply = session.receive(seconds, 2 * len(statements), limits.question_seconds + seconds)
        try:
            if not session.alive:
                raise ValueError
            failed = {statements[n]: Fault(k + "", printable(t + "", 400)) for n, k, t in reply}
        except (TypeError, ValueError, LookupError):
            raise session.garbled() from None
        if not self._has_hidden_inputs:  # students read these messages
            self.log.failed.update(failed)
        self._loaded = stop
        # A banned import that matters shows as a failed statement. Others are scratch work.
        self._refused_at_load = [r for r in session.refusals if not r.startswith("importing")]

    def _skip(self, step: int, stop: int, fault: Fault) -> None:
        """Blame the statement that a fresh sandbox was running when it stopped."""
        if fault is OUT_OF_TIME:
            return
        blamed = self.plan.statements[step % stop] if step >= 0 else None
        if blamed is None or blamed in self.log.skipped:
            raise GraderFault(f"The sandbox stopped outside the student's code ({fault.kind}).")
        self.log.skipped.add(blamed)
        self.log.failed[blamed] = fault
