"""Read an otter autograder zip."""

from __future__ import annotations

import dataclasses
import json
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.errors import AutograderError
from autograder.files import decode
from autograder.grading.otter.steps import imported_modules
from autograder.grading.scheme import QuestionPoints, Scheme, exact
from autograder.sandbox.policy import Policy
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import Session, Stopped, request
from autograder.settings import Settings

MAX_COPIED_BYTES = 5_000_000
"""Support files up to this size in all are copied for each student; larger ones are linked."""


@dataclass(frozen=True)
class OtterCase:
    """One test case of a test file."""

    number: int
    """Its place in the test file."""
    title: str
    points: Fraction
    hidden: bool
    hint: str


@dataclass(frozen=True)
class OtterTest:
    """One test file, which is one question."""

    name: str
    path: str
    source: str
    all_or_nothing: bool
    cases: list[OtterCase]
    """Public ones first."""


@dataclass(frozen=True)
class OtterAssignment:
    """All that grading needs from an otter autograder zip."""

    name: str
    config: dict[str, Any]
    files: dict[str, bytes]
    settings: Settings
    tests: list[OtterTest]

    @property
    def copied(self) -> dict[str, bytes]:
        """The support files that each student gets a copy of."""
        return self.files if sum(map(len, self.files.values())) <= MAX_COPIED_BYTES else {}

    @cached_property
    def libraries(self) -> set[str]:
        """The modules that the tests and the support files import."""
        scripts = [decode(data) for name, data in self.files.items() if name.endswith(".py")]
        return imported_modules("\n".join([*scripts, *(test.source for test in self.tests)]))

    def sandbox(self, hide: tuple[str, ...] = ()) -> Sandbox:
        """Return a sandbox with the support files, in which any installed library may be used."""
        limits = self.settings.limits
        policy = Policy(
            None,
            limits.memory_mb,
            limits.disk_mb,
            hide,
            "autograder.sandbox.inside.otter_runner:OtterRunner",
        )
        return Sandbox(policy, self.files)

    def scheme(self) -> Scheme:
        """Return the points of each question, and otter's scaling of the total."""
        questions = {}
        for test in self.tests:
            points = [case.points for case in test.cases]
            hidden = [case.hidden for case in test.cases]
            questions[test.name] = QuestionPoints(
                sum(points, Fraction()), points, hidden, test.all_or_nothing
            )
        scaling = self.config.get("points_possible"), self.config.get("score_threshold")
        return Scheme(self.name, questions, {}, self.settings, *scaling)


def read_config(path: Path, members: dict[str, bytes]) -> dict[str, Any]:
    """Return otter_config.json without its token; raise AutograderError if we cannot follow it."""
    try:
        config = dict(json.loads(decode(members.get("otter_config.json", b"{}"))))
    except (ValueError, TypeError) as error:
        raise AutograderError(
            f"{path}: otter_config.json is not valid ({error}). Generate the zip again."
        ) from None
    if config.get("lang", "python") != "python":
        raise AutograderError(f"{path} is not a Python assignment. Grade it with otter itself.")
    if config.get("grade_from_log"):
        raise AutograderError(
            f"{path} sets grade_from_log, which runs pickles from students. Generate the "
            "zip without it."
        )
    config.pop("token", None)
    return config


def read_otter(
    path: Path, members: dict[str, bytes], name: str, config: dict[str, Any], settings: Settings
) -> OtterAssignment:
    """Return the assignment in a zip's `members`. `path` names the zip in error messages."""
    sources = {
        n: decode(data)
        for n, data in sorted(members.items())
        if n.startswith("tests/") and n.count("/") == 1 and n.endswith(".py")
    }
    if not sources:
        raise AutograderError(
            f"{path} has no tests/*.py, so it is not an otter autograder zip. "
            "Give the zip from `otter assign` or `otter generate`, then the submissions."
        )
    files = {
        n.removeprefix("files/"): data
        for n, data in members.items()
        if n.startswith(("files/", "tests/")) and n not in sources
    }
    settings = dataclasses.replace(
        settings, hidden_visibility="after_published" if config.get("show_hidden") else "hidden"
    )
    assignment = OtterAssignment(name, config, files, settings, [])
    # Test files are programs, and otter alone knows how their points are shared out.
    with assignment.sandbox() as sandbox:
        session = sandbox.open()
        tests = [_read_test(session, path, file, source) for file, source in sources.items()]
    return dataclasses.replace(assignment, tests=tests)


def _read_test(session: Session, path: Path, file: str, source: str) -> OtterTest:
    session.send(request({"op": "describe_test", "path": file, "source": source}))
    try:
        reply = session.receive(60)
    except Stopped as stopped:
        reply = stopped.fault.text
    if isinstance(reply, str):
        missing = reply.startswith(("ModuleNotFoundError", "ImportError"))
        advice = (
            "Install the assignment's libraries beside the grader."
            if missing
            else "Correct the test, and generate the zip again."
        )
        raise AutograderError(f"{path}: {file} cannot be loaded ({reply}). {advice}")
    name, all_or_nothing, described = reply
    cases = [
        OtterCase(number, str(title), exact(points), hidden, hint)
        for number, (title, points, hidden, hint) in enumerate(described)
    ]
    cases.sort(key=lambda case: case.hidden)
    return OtterTest(str(name), file, source, all_or_nothing, cases)
