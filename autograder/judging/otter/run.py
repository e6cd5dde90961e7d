"""One notebook's run. Whatever stops the sandbox is left out, and the rest is run again."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import Any

from autograder.checker.display import printable
from autograder.checker.result import CheckResult, Failure, Status
from autograder.intake.notebook import Cell, Document
from autograder.judging.observer import AFTER_TIMEOUT, MAX_LOAD_STOPS
from autograder.judging.otter.assignment import Case, OtterAssignment, Test
from autograder.loading.statements import statements_in
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import Session, Stopped, request

# Slow to import and safe to fork, so imported once in the server if a notebook mentions them.
_WARM = {
    "pyplot": "matplotlib.pyplot",
    "scipy": "scipy.stats",
    "seaborn": "seaborn",
    "sklearn": "sklearn.linear_model",
}


@dataclass
class Step:
    label: str
    source: str
    seeded: bool
    tests: list[str]
    skipped: list[int] = field(default_factory=list)
    dropped: bool = False


class Run:
    def __init__(
        self,
        assignment: OtterAssignment,
        sandbox: Sandbox,
        document: Document,
        files: dict[str, bytes],
    ) -> None:
        self.assignment, self.sandbox, self.files = assignment, sandbox, files
        self.limits = assignment.settings.limits
        self.steps = _steps(document)
        self.warm = [module for word, module in _WARM.items() if word in document.code]
        self.checks: dict[str, list[CheckResult]] = {}
        self.problems: dict[str, str] = {}
        self._stopped: dict[tuple[str, int], CheckResult] = {}
        self._session: Session | None = None
        self._done = self._stops = 0

    def run(self) -> None:
        """As in otter, a question counts where the notebook last checks it, or else at the end."""
        tests = {test.path[len("tests/") : -len(".py")]: test for test in self.assignment.tests}
        for number, step in enumerate(self.steps):
            for name in dict.fromkeys([*self._advance(number + 1), *step.tests]):
                if name in tests:
                    self._check(tests[name], number + 1)
        for test in tests.values():
            if test.name not in self.checks:
                self._check(test, len(self.steps))

    def _advance(self, count: int) -> list[str]:
        """Have a live sandbox that has run the first `count` steps; the last one's questions."""
        asked: list[str] = []
        while True:
            if not (self._session and self._session.alive):
                self._session, self._done = self.sandbox.open(self.warm), 0
                self._session.send(request({"op": "start", "files": self.files}))
                self._session.receive(60)
            if self._done >= count:
                return asked
            asked = self._execute(self._session, self.steps[self._done])
            self._done += 1

    def _execute(self, session: Session, step: Step) -> list[str]:
        if step.dropped:
            return []
        config, seconds = self.assignment.config, self.limits.cell_seconds
        seed = {
            "seed": config.get("seed") if step.seeded else None,
            "variable": config.get("seed_variable"),
        }
        session.send(
            request({"op": "cell", "source": step.source, "skipped": step.skipped, **seed})
        )
        try:
            error, asked = _pair(session, session.receive(seconds, 100_000, seconds), str, list)
        except Stopped as stopped:
            self._stops += 1
            step.dropped = session.step < 0 or len(step.skipped) >= 2
            step.skipped.append(session.step)
            timeout = f"It was still running at the time limit of {seconds:g} s."
            text = timeout if stopped.fault.kind == "timeout" else stopped.fault.text
            self.problems[f"{step.label} was stopped"] = f"{text}\n{stopped.fault.frames}".strip()
            if self._stops >= MAX_LOAD_STOPS:
                for rest in self.steps[self._done :]:
                    rest.dropped = True
                self.problems["The rest was not run"] = "Too many cells had to be stopped."
            return []
        if error:
            self.problems[f"{step.label} raised an error"] = printable(error, 300)
        return [name for name in asked if isinstance(name, str)]

    def _check(self, test: Test, position: int) -> None:
        found = {
            case.number: self._case(test, case, position)
            for case in sorted(test.cases, key=lambda c: c.number)
        }
        self.checks[test.name] = [found[case.number] for case in test.cases]

    def _case(self, test: Test, case: Case, position: int) -> CheckResult:
        if (test.name, case.number) in self._stopped:
            return self._stopped[test.name, case.number]
        self._advance(position)
        assert self._session
        slow = any(
            name == test.name and o.status == "timeout" for (name, _), o in self._stopped.items()
        )
        self._session.send(
            request({"op": "case", "path": test.path, "source": test.source, "number": case.number})
        )
        try:
            reply = self._session.receive(self.limits.test_seconds * (AFTER_TIMEOUT if slow else 1))
            passed, message = _pair(self._session, reply, bool, str)
        except Stopped as stopped:
            detail = f"{stopped.fault.text}\n{stopped.fault.frames}".strip()
            outcome = CheckResult(
                case.title, case.hidden, Status(stopped.fault.kind), 0.0, Failure(detail)
            )
            return self._stopped.setdefault((test.name, case.number), outcome)
        if passed:
            return CheckResult(case.title, case.hidden, Status.PASSED, 1.0)
        return CheckResult(
            case.title,
            case.hidden,
            Status.WRONG,
            0.0,
            Failure(printable(message.strip(), 4000)),
            case.hint,
        )


def _pair(session: Session, reply: Any, first: type, second: type) -> list[Any]:
    if type(reply) is not list or list(map(type, reply)) != [first, second]:
        raise session.garbled()
    return reply


def _steps(document: Document) -> list[Step]:
    if not document.notebook:
        return _script_steps(document.cells[0])
    steps = []
    for cell in document.cells:
        metadata = _mapping(cell.extras.get("metadata"))
        otter = _mapping(metadata.get("otter"))
        if "otter_ignore" not in _names(metadata.get("tags")) and not otter.get("ignore"):
            source, tests = cell.source if cell.kind == "code" else "", _names(otter.get("tests"))
            if source or tests:
                steps.append(Step(cell.label, source, not source.startswith("%%"), tests))
    return steps


def _script_steps(script: Cell) -> list[Step]:
    """A statement at a time, so that an error does not take the rest of the script with it."""
    statements = statements_in(script.source, script.label)
    lines = script.source.split("\n")
    starts = {
        s.line - 1 for s in statements if s.line <= len(lines) and lines[s.line - 1][:1].strip()
    }
    cuts = sorted({0, *starts, len(lines)})
    return [
        Step(f"{script.label}, line {start + 1}", "\n".join(lines[start:end]), start == 0, [])
        for start, end in itertools.pairwise(cuts)
    ]


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _names(value: Any) -> list[str]:
    return [name for name in value if isinstance(name, str)] if isinstance(value, list) else []
