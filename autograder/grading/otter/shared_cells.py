"""Run once the slow cells with which many notebooks begin, and start each notebook from there.

An otter zip does not hold the handout, so the shared cells are found by comparing notebooks.
A notebook starts from a frozen process only if it begins with exactly the cells that made it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from autograder.files import digest
from autograder.grading.otter.assignment import OtterAssignment
from autograder.grading.otter.steps import Step
from autograder.sandbox.frozen import FrozenProcess
from autograder.sandbox.preload import import_stages
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import Session, Stopped

SLOW_CELL_SECONDS = 0.025
"""A frozen process is worth making only after a cell that takes this long."""
MAX_FROZEN = 3
MAX_REMEMBERED = 10_000

# A cell that may depend on which other files a student handed in, or on its process and timers.
_NOT_SHAREABLE = re.compile(r"listdir|scandir|glob\b|walk\b|iterdir|%ls|getpid|alarm|setitimer")
# A copy of a frozen process cannot signal itself.
_SIGNALS_ITSELF = re.compile(r"\bkill\b|raise_signal|pthread_kill|\babort\b")


class SharedCells:
    """One worker's frozen processes, and what it has learnt about which cells are shared."""

    def __init__(self, assignment: OtterAssignment, sandbox: Sandbox) -> None:
        self.assignment, self.sandbox = assignment, sandbox
        self._slow: set[str] = set()
        """The digest of each run of leading cells that ran cleanly, and whose last was slow."""
        self._unshareable: set[str] = set()
        self._frozen: dict[str, FrozenProcess] = {}
        """The least recently used first."""

    def digests(
        self, steps: list[Step], libraries: Collection[str], own_files: Collection[str]
    ) -> list[str]:
        """Return a digest of the first step, of the first two, and so on, while they can be shared.

        `own_files` are the other files that the student handed in, which no frozen process has.
        """
        if any(_SIGNALS_ITSELF.search(step.source) for step in steps):
            return []
        names = {path.split("/")[0].removesuffix(".py") for path in own_files}
        found = [digest(import_stages(libraries, None))]
        for step in steps:
            mentions_own_file = any(name in step.source for name in names)
            if step.tests or mentions_own_file or _NOT_SHAREABLE.search(step.source):
                break
            found.append(digest(found[-1], step.label, step.source, step.seeded))
        return found[1:]

    def note_clean_run(self, cells: str, seconds: float) -> None:
        """Note that the cells with this digest ran without error, and how long the last took."""
        if seconds >= SLOW_CELL_SECONDS and len(self._slow) < MAX_REMEMBERED:
            self._slow.add(cells)

    def open(
        self,
        steps: list[Step],
        digests: list[str],
        libraries: Collection[str],
        own_files: Collection[str],
    ) -> tuple[Session, int]:
        """Return a session with a new child, and how many of the steps it has already run."""
        for count, cells in self._candidates(digests):
            frozen = self._frozen.pop(cells, None) or self._make(steps[:count], libraries)
            if not frozen:
                self._unshareable.add(cells)
                break
            self._frozen[cells] = frozen
            if frozen.opened.isdisjoint(own_files):
                if session := self.sandbox.open_copy(frozen):
                    return session, count
                del self._frozen[cells]
                break
        return self.sandbox.open(libraries), 0

    def _candidates(self, digests: list[str]) -> Iterator[tuple[int, str]]:
        """Yield the runs of cells that are worth sharing, with their lengths, longest first."""
        for count, cells in reversed(list(enumerate(digests, 1))):
            if cells in self._slow and cells not in self._unshareable:
                yield count, cells

    def _make(self, steps: list[Step], libraries: Collection[str]) -> FrozenProcess | None:
        """Return a frozen process that has run `steps`; None if they cannot be shared."""
        while len(self._frozen) >= MAX_FROZEN:
            self._frozen.pop(next(iter(self._frozen))).close()
        frozen = self.sandbox.open_to_freeze(libraries)
        if not frozen:
            return None
        session, seconds = frozen.session, self.assignment.settings.limits.cell_seconds
        try:
            for step in steps:
                session.send(step.request(self.assignment.config))
                if session.receive(seconds, 100_000, seconds) != ["", []]:
                    raise session.garbled()
        except Stopped:
            frozen.close()
            return None
        return frozen if frozen.freeze() else None
