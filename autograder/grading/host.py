"""The sandbox as the engine's host. It runs once the slow cells with which many notebooks begin.

A plain run starts from a frozen process only if it begins with exactly the cells that made it.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Iterator

from autograder.code.plan import Plan
from autograder.files import digest
from autograder.run.process import Process, Stopped
from autograder.sandbox.frozen import FrozenProcess
from autograder.sandbox.preload import import_stages
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import Session
from autograder.scoring.key import ScoringKey
from autograder.scoring.requests import load_request

MAX_FROZEN = 3
MAX_REMEMBERED = 10_000

# A cell that may depend on which other files a student handed in, or on its process and timers.
_NOT_SHAREABLE = re.compile(r"listdir|scandir|glob\b|walk\b|iterdir|%ls|getpid|alarm|setitimer")
# A copy of a frozen process cannot signal itself.
_SIGNALS_ITSELF = re.compile(r"\bkill\b|raise_signal|pthread_kill|\babort\b")


class SandboxHost:
    """One worker's sandbox, its frozen processes, and what it has learnt about shared cells."""

    def __init__(self, sandbox: Sandbox, key: ScoringKey) -> None:
        self.sandbox, self.key = sandbox, key
        self.submission = 0
        """The grader counts this up. Cells are shared once a second submission has them."""
        self._slow: dict[str, int] = {}
        """By the digest of leading cells whose last was slow: the first submission with them."""
        self._unshareable: set[str] = set()
        self._frozen: dict[str, FrozenProcess] = {}
        """The least recently used first."""

    @property
    def deadline(self) -> float:
        return self.sandbox.deadline

    def open(self, plan: Plan, stop: int, libraries: Iterable[str]) -> tuple[Process, int]:
        libraries = list(libraries)
        for count, cells in reversed(list(_beginnings(plan)) if self._slow else []):
            shared = self._slow.get(cells, self.submission) < self.submission
            if count <= stop and shared and (copy := self._copy(plan, count, cells, libraries)):
                return copy, count
        return self.sandbox.open(libraries), 0

    def resume(self, process: Process) -> bool:
        return isinstance(process, Session) and self.sandbox.resume(process)

    def note_slow(self, plan: Plan, indices: list[int]) -> None:
        start = 0
        for count, cells in _beginnings(plan) if len(self._slow) < MAX_REMEMBERED else ():
            if any(start <= index < count for index in indices):
                self._slow.setdefault(cells, self.submission)
            start = count

    def _copy(self, plan: Plan, count: int, cells: str, libraries: list[str]) -> Session | None:
        """Return a copy of a process that has run `count` statements; None if there can be none."""
        identity = digest(cells, import_stages(libraries, self.sandbox.policy.allowed))
        if cells in self._unshareable:
            return None
        frozen = self._frozen.pop(identity, None) or self._freeze(plan, count, libraries)
        if not frozen:
            self._unshareable.add(cells)
            return None
        self._frozen[identity] = frozen
        if not frozen.opened.isdisjoint(plan.files):
            return None
        if not (copy := self.sandbox.open_copy(frozen)):
            del self._frozen[identity]
        return copy

    def _freeze(self, plan: Plan, count: int, libraries: list[str]) -> FrozenProcess | None:
        while len(self._frozen) >= MAX_FROZEN:
            self._frozen.pop(next(iter(self._frozen))).close()
        frozen = self.sandbox.open_to_freeze(libraries)
        if not frozen:
            return None
        # It must hold nothing of this student's that the next one does not have too.
        shared = dataclasses.replace(plan, statements=plan.statements[:count], files={})
        limits = self.key.limits
        frozen.session.send(load_request(shared, 0, count, (), self.key))
        try:
            if frozen.session.receive(limits.statement, count, limits.loading)[0]:
                raise frozen.session.garbled()
        except (Stopped, TypeError, LookupError):
            frozen.close()
            return None
        return frozen if frozen.freeze() else None


def _beginnings(plan: Plan) -> Iterator[tuple[int, str]]:
    """Yield the length and digest of a plan's first cell, of its first two, and so on."""
    if not plan.plain or plan.modules or plan.given:
        return
    if any(map(_SIGNALS_ITSELF.search, plan.sources.values())):
        return
    own_files = {path.split("/")[0].removesuffix(".py") for path in plan.files}
    cells = digest(plan.strict, plan.lazy_annotations)
    for count, (statement, cell) in enumerate(zip(plan.statements, plan.cells), 1):
        if _NOT_SHAREABLE.search(cell) or any(name in cell for name in own_files):
            return
        cells = digest(cells, cell, statement.label, statement.line, statement.text)
        if count == len(plan.statements) or plan.cells[count]:
            yield count, cells
