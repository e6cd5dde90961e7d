"""Get observations of a plan's code, starting a new process whenever that code ends the last."""

from __future__ import annotations

import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..code.plan import Plan
from ..code.statements import Statement
from ..records.questions import Check, Fault, Observation, Question
from ..records.result import Status
from ..run.process import Host, HostFault, Process, Stopped
from ..run.stops import OUT_OF_TIME
from ..values.display import printable
from .key import ScoringKey
from .replies import Replies
from .requests import CheckRequests, edit_request, load_request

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
    """A statement to run first. It stays in force until the process ends."""
    seconds: float | None = None
    """The time limit for each trial, if not the question's own."""
    stop: int | None = None
    """How many of the plan's statements to run first; None for all."""
    discarded: bool = False
    """It runs only for its effect on later checks, so a public one may follow a secret one."""
    pictures: bool = False


@dataclass
class Log:
    """What has gone wrong so far, for the observers that share this record."""

    failed: dict[Statement, Fault] = field(default_factory=dict)
    skipped: set[Statement] = field(default_factory=set)
    """Statements that hung or crashed, and are not tried again."""
    slow: set[Statement] = field(default_factory=set)
    """Statements that get the longer time limit."""

    def without_text(self) -> Log:
        """Return a log for runs whose messages must stay apart, in which the same is skipped."""
        return Log({}, set(self.skipped), set(self.slow))


class Observer:
    """Runs checks on the code of one plan."""

    def __init__(
        self,
        host: Host,
        key: ScoringKey,
        requests: CheckRequests,
        replies: Replies,
        plan: Plan,
        log: Log,
    ) -> None:
        self.host, self.key, self.plan, self.log = host, key, plan, log
        self.requests, self.replies = requests, replies
        self.refusals: dict[str, list[str]] = defaultdict(list)
        """By question id: what the host refused while loading or checking it. For staff."""
        self._libraries: set[str] = set()
        self._process: Process | None = None
        self._loaded = 0
        self._refused_at_load: list[str] = []
        self._has_secrets = False
        self._spent: dict[str, float] = defaultdict(float)
        self._timeouts: Counter[str] = Counter()
        self._finished: set[str] = set()

    def observe(self, tasks: Sequence[Task]) -> list[Observation]:
        """Return an observation for each task, in order."""
        seen: list[Observation] = []
        self._libraries = {
            n for t in tasks for n in self.requests.of(t.question, t.check).libraries
        }
        while len(seen) < len(tasks):
            task = tasks[len(seen)]
            if fault := self._reason_not_to_run(task):
                seen.append(Observation([], fault))
            elif process := self._process_for(task):
                seen += self._observe_together(process, tasks[len(seen) :])
        return seen

    def seconds_spent(self, question: Question) -> float:
        """Return the time charged to a question so far. Very short calls are not charged."""
        return self._spent[question.id]

    def _reason_not_to_run(self, task: Task) -> Fault | None:
        if time.monotonic() > self.host.deadline:
            return OUT_OF_TIME
        if self._time_left(task.question) <= 0:
            return _BUDGET_SPENT
        if len(self.log.skipped) < MAX_LOAD_STOPS:
            return None
        below = self.plan.statements[task.stop :] if task.stop is not None else ()
        above = self.log.skipped.intersection(self.plan.all_statements).difference(below)
        return _UNLOADABLE if len(above) >= MAX_LOAD_STOPS else None

    def _time_left(self, question: Question) -> float:
        return self.key.limits.question[question.id] - self._spent[question.id]

    # Checks

    def _observe_together(self, process: Process, tasks: Sequence[Task]) -> list[Observation]:
        """Send the first task, and those after it that need no preparation. Return what came."""
        first, secret = tasks[0], self.key.is_secret(tasks[0].check)
        if first.edit and (fault := self._apply_edit(process, first.edit)):
            return [Observation([], fault)]

        def can_follow(task: Task) -> bool:
            alike = task.stop == first.stop and self.key.is_secret(task.check) == secret
            return alike and not task.edit

        batch = [first, *itertools.takewhile(can_follow, tasks[1:])]
        self._has_secrets |= secret
        process.may_wait &= not secret
        requests = (self.requests.of(t.question, t.check, t.pictures) for t in batch)
        process.send(b"".join(request.message for request in requests))
        return [self._receive(process, task) for task in batch if process.alive]

    def _apply_edit(self, process: Process, edit: Statement) -> Fault | None:
        process.send(edit_request(self.plan, edit))
        try:
            ran = process.receive(self.key.limits.statement)
        except Stopped as stopped:
            return stopped.fault
        return None if ran is True and process.alive else _BAD_EDIT

    def _receive(self, process: Process, task: Task) -> Observation:
        question = task.question
        seconds, refused = task.seconds or self._call_seconds(question), len(process.refusals)
        try:
            trials, budget = len(task.check.inputs), self._time_left(question)
            observation = process.receive(seconds, trials, budget, self.replies.read)
        except Stopped as stopped:
            if stopped.fault.kind == Status.TIMEOUT:
                self._timeouts[question.id] += 1
            return Observation([], stopped.fault, trial=stopped.trial)
        finally:
            self._spent[question.id] += process.spent
            self.refusals[question.id] += [*self._refused_at_load, *process.refusals[refused:]]
        self._finished.add(question.id)
        return observation

    def _call_seconds(self, question: Question) -> float:
        timeouts, share = self._timeouts[question.id], 1.0
        if timeouts > 1 and question.id not in self._finished:
            share = AFTER_ONLY_TIMEOUTS
        elif timeouts:
            share = AFTER_TIMEOUT
        return share * self.key.limits.call[question.id]

    # Loading

    def _process_for(self, task: Task) -> Process | None:
        """Return a process that is loaded for the task; None if a statement is now skipped."""
        stop = len(self.plan.statements) if task.stop is None else task.stop
        # What a public check says is shown, so it must not come from a process with secrets.
        could_leak = self._has_secrets and not (task.check.hidden or task.discarded)
        process = self._process
        if could_leak or stop < self._loaded or not (process and self.host.resume(process)):
            process = None
        elif stop == self._loaded:
            return process
        for may_retry in (True, False):
            fresh = process is None
            if process is None:
                libraries = [*self.plan.libraries, *self._libraries]
                process, self._loaded = self.host.open(self.plan, stop, libraries)
                process.sources, process.may_wait = self.plan.sources, not self.plan.given
                self._process, self._has_secrets = process, False
            try:
                self._load(process, stop, fresh)
                return process
            except Stopped as stopped:
                # Once more: the system, or a check that ran before, may have been the cause.
                if not may_retry or (stopped.fault.kind != Status.CRASH and process.step >= 0):
                    self._skip(process.step, stopped.fault)
                    break
                process = None
        return None

    def _load(self, process: Process, stop: int, fresh: bool) -> None:
        """Run the plan's statements from where the process stands up to `stop`."""
        plan, log, limits = self.plan, self.log, self.key.limits
        statements = plan.all_statements
        longer = {n: limits.slow_statement for n, s in enumerate(statements) if s in log.slow}
        budget = limits.loading + 2 * limits.slow_statement * bool(longer)
        process.send(
            load_request(plan, self._loaded, stop, log.skipped, self.key if fresh else None)
        )
        reply = process.receive(limits.statement, len(statements), budget, longer=longer)
        try:
            if not process.alive:
                raise ValueError
            failed = {statements[n]: Fault(k + "", printable(t + "", 600)) for n, k, t in reply[0]}
            slow = [index for index in range(self._loaded, stop) if index in reply[1]]
        except (TypeError, ValueError, LookupError):
            raise process.garbled() from None
        if not self._has_secrets:  # students read these messages
            log.failed.update(failed)
        if fresh and slow:
            self.host.note_slow(plan, slow)
        self._loaded = stop
        # A banned import that matters shows as a failed statement. Others are scratch work.
        self._refused_at_load = [r for r in process.refusals if not r.startswith("importing")]

    def _skip(self, step: int, fault: Fault) -> None:
        """Blame the statement that a process was running when it stopped."""
        if fault is OUT_OF_TIME:
            return
        blamed = self.plan.all_statements[step] if step >= 0 else None
        if blamed is None or blamed in self.log.skipped:
            raise HostFault(f"The sandbox stopped outside the student's code ({fault.kind}).")
        self.log.skipped.add(blamed)
        self.log.failed[blamed] = Fault(fault.kind, fault.text)
