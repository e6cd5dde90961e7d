"""Get observations out of a sandbox, starting a new one whenever student code ends the last."""

from __future__ import annotations

import marshal
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.checker.display import printable
from autograder.checker.questions import (
    Fault,
    Observation,
    Question,
    parse_observation,
)
from autograder.checker.values import Malformed
from autograder.errors import GraderFault
from autograder.loading.plan import Plan
from autograder.loading.statements import Statement
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import OUT_OF_TIME, Session, Stopped, request
from autograder.settings import Settings

AFTER_TIMEOUT = 0.25
"""Once a question has timed out, its other checks get this share of the time."""
MAX_LOAD_STOPS = 6

_BUDGET = Fault("timeout", "This question's time limit was used up by its earlier checks.")
_UNLOADABLE = Fault("crash", "Loading your code hung or crashed too many times.")

Task = tuple[Question, int]


class Requests:
    """Each check's request, packed once for the whole batch."""

    def __init__(self) -> None:
        self._packed: dict[tuple[str, int], bytes] = {}

    def of(self, question: Question, number: int) -> bytes:
        if (question.id, number) not in self._packed:
            check = question.checks[number]
            code = check.experiment and marshal.dumps(compile(check.experiment, "<check>", "exec"))
            message = {"op": "observe", "name": question.name, "variable": question.variable}
            message |= {"experiment": code, "inputs": check.inputs, "notes": not check.hidden}
            self._packed[question.id, number] = request(message)
        return self._packed[question.id, number]


@dataclass
class History:
    """What one document's code has cost and broken, across all its sandboxes."""

    failed: dict[Statement, str] = field(default_factory=dict)
    skipped: set[Statement] = field(default_factory=set)
    """Statements that hung or crashed, and are not tried again."""
    stops: int = 0
    spent: dict[str, float] = field(default_factory=dict)
    timed_out: set[str] = field(default_factory=set)


class Observer:
    def __init__(
        self, sandbox: Sandbox, requests: Requests, settings: Settings, plan: Plan, history: History
    ) -> None:
        self.sandbox, self.requests, self.settings = sandbox, requests, settings
        self.plan, self.history = plan, history
        self._session: Session | None = None

    def observe(self, tasks: Sequence[Task]) -> list[Observation]:
        seen: list[Observation] = []
        while len(seen) < len(tasks):
            rest = tasks[len(seen) :]
            if time.monotonic() > self.sandbox.deadline:
                return seen + [Observation([], OUT_OF_TIME)] * len(rest)
            if self._left(rest[0][0]) <= 0:
                seen.append(Observation([], _BUDGET))
                continue
            if self.history.stops >= MAX_LOAD_STOPS:
                return seen + [Observation([], _UNLOADABLE)] * len(rest)
            session = self._loaded()
            if session:
                session.send(b"".join(self.requests.of(*task) for task in rest))
                for task in rest:
                    seen.append(self._receive(session, *task))
                    if not session.alive:
                        break
        return seen

    def _left(self, question: Question) -> float:
        return self.settings.question_seconds(question.id) - self.history.spent.get(question.id, 0)

    def _receive(self, session: Session, question: Question, number: int) -> Observation:
        history, trials = self.history, len(question.checks[number].inputs)
        seconds = self.settings.call_seconds(question.id)
        seconds *= AFTER_TIMEOUT if question.id in history.timed_out else 1
        try:
            try:
                return parse_observation(session.receive(seconds, trials, self._left(question)))
            except Malformed:
                raise session.garbled() from None
        except Stopped as stopped:
            if stopped.fault.kind == "timeout":
                history.timed_out.add(question.id)
            return Observation([], stopped.fault, trial=stopped.trial)
        finally:
            history.spent[question.id] = history.spent.get(question.id, 0) + session.spent

    def _loaded(self) -> Session | None:
        """A sandbox with the code in it; None if a statement stopped it and is now skipped."""
        if self._session and self._session.alive:
            return self._session
        statements, history, limits = self.plan.statements, self.history, self.settings.limits
        seconds = limits.load_seconds if self.settings.load == "needed" else limits.cell_seconds
        for chance in range(2):
            session = self._session = self.sandbox.open()
            session.send(request(self.plan.request(history.skipped)))
            try:
                reply = session.receive(
                    seconds, 2 * len(statements), limits.question_seconds + seconds
                )
                try:
                    if not session.alive:
                        raise ValueError
                    failed = {statements[n]: printable(text + "", 400) for n, text in reply}
                except (TypeError, ValueError, LookupError):
                    raise session.garbled() from None
                history.failed.update(failed)
                return session
            except Stopped as stopped:
                # Once more after a crash: the system may have killed it for reasons of its own.
                if chance or stopped.fault.kind != "crash":
                    self._skip(session.step, stopped.fault)
                    break
        return None

    def _skip(self, step: int, fault: Fault) -> None:
        statements, history = self.plan.statements, self.history
        if fault is OUT_OF_TIME:
            return
        if step < 0:
            raise GraderFault(f"The sandbox stopped before it ran any student code ({fault.kind}).")
        blamed = statements[step % len(statements)]
        history.stops += 1
        history.skipped.add(blamed)
        history.failed[blamed] = fault.text
