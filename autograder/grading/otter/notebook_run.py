"""Run one notebook and its tests. Whatever stops the child is left out, and the rest run again."""

from __future__ import annotations

import posixpath
import time
from typing import Any

from autograder.code.notebook import Document
from autograder.grading.observer import AFTER_TIMEOUT, MAX_LOAD_STOPS
from autograder.grading.otter.assignment import OtterCase, OtterTest
from autograder.grading.otter.shared_cells import SharedCells
from autograder.grading.otter.steps import Step, imported_modules, steps_of
from autograder.records.result import CheckResult, Failure, Status
from autograder.sandbox.session import Session, Stopped, request
from autograder.values.display import printable

_MAX_SKIPPED_STATEMENTS = 2
"""After this many of its statements have been stopped, the whole cell is left out."""


class NotebookRun:
    """Call `run`, then read `checks`, `problems` and `refusals`."""

    def __init__(self, shared: SharedCells, document: Document, files: dict[str, bytes]) -> None:
        """`files` are the student's own, by their path from the notebook's folder."""
        self.checks: dict[str, list[CheckResult]] = {}
        self.problems: dict[str, str] = {}
        """For the student: what went wrong in which cell."""
        self.refusals: dict[str, list[str]] = {}
        """For each test, what the sandbox had refused by the time that it ended."""
        assignment = self._assignment = shared.assignment
        self._shared, self._limits = shared, assignment.settings.limits
        self._files = files
        self._steps = steps_of(document)
        self._libraries = imported_modules(document.code) | assignment.libraries
        other_files = files.keys() - {posixpath.basename(document.name)}
        self._digests = shared.digests(self._steps, self._libraries, other_files)
        self._stopped_cases: dict[tuple[str, int], CheckResult] = {}
        self._sessions: list[Session] = []
        self._steps_done = self._stopped_steps = 0

    def run(self) -> None:
        """As otter does, test each question where the notebook last checks it, or at the end."""
        tests = {test.path[len("tests/") : -len(".py")]: test for test in self._assignment.tests}
        for count, step in enumerate(self._steps, 1):
            for name in dict.fromkeys([*self._run_steps(count), *step.tests]):
                if name in tests:
                    self._run_test(tests[name], count)
        for test in tests.values():
            if test.name not in self.checks:
                self._run_test(test, len(self._steps))

    def _run_steps(self, count: int) -> list[str]:
        """Have a live child that has run `count` steps; return what the last one checked."""
        asked: list[str] = []
        while True:
            if not (self._sessions and self._sessions[-1].alive):
                self._start_child()
            if self._steps_done >= count:
                return asked
            asked = self._run_step(self._sessions[-1], self._steps[self._steps_done])
            self._steps_done += 1

    def _start_child(self) -> None:
        session, self._steps_done = self._shared.open(
            self._steps, self._digests, self._libraries, self._files
        )
        self._sessions.append(session)
        session.sources = {step.label: step.source for step in self._steps}
        session.send(request({"op": "add_files", "files": self._files | self._assignment.copied}))
        session.receive(60)

    def _run_step(self, session: Session, step: Step) -> list[str]:
        """Run one step, and return the questions that it passed to grader.check."""
        if step.dropped:
            return []
        seconds, began = self._limits.cell_seconds, time.monotonic()
        session.send(step.request(self._assignment.config))
        try:
            error, asked = _pair(session, session.receive(seconds, 100_000, seconds), str, list)
        except Stopped as stopped:
            self._leave_out(step, session.step, stopped)
            return []
        if error:
            self.problems[f"{step.label} raised an error"] = printable(error, 300)
        if error or asked or session.refusals:
            del self._digests[self._steps_done :]
        elif self._steps_done < len(self._digests):
            self._shared.note_clean_run(self._digests[self._steps_done], time.monotonic() - began)
        return [name for name in asked if isinstance(name, str)]

    def _leave_out(self, step: Step, statement: int, stopped: Stopped) -> None:
        """Note that a statement stopped the child, so that the next child skips it."""
        del self._digests[self._steps_done :]
        self._stopped_steps += 1
        step.dropped = statement < 0 or len(step.skipped) >= _MAX_SKIPPED_STATEMENTS
        step.skipped.append(statement)
        fault = stopped.fault
        self.problems[f"{step.label} was stopped"] = f"{fault.text}\n{fault.frames}".strip()
        if self._stopped_steps >= MAX_LOAD_STOPS:
            for rest in self._steps[self._steps_done :]:
                rest.dropped = True
            self.problems["The rest was not run"] = "Too many cells had to be stopped."

    def _run_test(self, test: OtterTest, steps: int) -> None:
        in_file_order = sorted(test.cases, key=lambda case: case.number)
        results = {case.number: self._run_case(test, case, steps) for case in in_file_order}
        self.checks[test.name] = [results[case.number] for case in test.cases]
        refusals = (refusal for session in self._sessions for refusal in session.refusals)
        self.refusals[test.name] = list(dict.fromkeys(refusals))

    def _run_case(self, test: OtterTest, case: OtterCase, steps: int) -> CheckResult:
        """Return the result of one test case, run after the first `steps` steps."""
        if (test.name, case.number) in self._stopped_cases:
            return self._stopped_cases[test.name, case.number]
        self._run_steps(steps)
        session = self._sessions[-1]
        timed_out_before = any(
            name == test.name and result.status is Status.TIMEOUT
            for (name, _), result in self._stopped_cases.items()
        )
        seconds = self._limits.test_seconds * (AFTER_TIMEOUT if timed_out_before else 1)
        which = {"path": test.path, "source": test.source, "number": case.number}
        session.send(request({"op": "run_case", **which}))
        try:
            passed, message = _pair(session, session.receive(seconds), bool, str)
        except Stopped as stopped:
            failure = Failure(stopped.fault.text, where=stopped.fault.frames)
            result = CheckResult(case.title, case.hidden, Status(stopped.fault.kind), 0.0, failure)
            return self._stopped_cases.setdefault((test.name, case.number), result)
        if passed:
            return CheckResult(case.title, case.hidden, Status.PASSED, 1.0)
        failure = Failure(printable(message.strip(), 4000))
        return CheckResult(case.title, case.hidden, Status.WRONG, 0.0, failure, case.hint)


def _pair(session: Session, reply: Any, first: type, second: type) -> list[Any]:
    """Return `reply` if it is a list of two items of these types; otherwise stop the child."""
    if type(reply) is not list or list(map(type, reply)) != [first, second]:
        raise session.garbled()
    return reply
