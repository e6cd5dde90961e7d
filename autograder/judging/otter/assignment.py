"""Read an otter autograder zip."""

from __future__ import annotations

import dataclasses
import json
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from autograder.errors import AutograderError
from autograder.files import decode
from autograder.judging.scheme import QuestionPoints, Scheme, exact
from autograder.sandbox.policy import Policy
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import Stopped, request
from autograder.settings import Settings

COPIED = 5_000_000
"""Support files up to this size are copied for each student; larger ones are shared, read-only."""


@dataclass(frozen=True)
class Case:
    number: int
    """Its place in the test file."""
    title: str
    points: Fraction
    hidden: bool
    hint: str


@dataclass(frozen=True)
class Test:
    name: str
    path: str
    source: str
    all_or_nothing: bool
    cases: list[Case]
    """Public ones first."""


@dataclass(frozen=True)
class OtterAssignment:
    name: str
    config: dict[str, Any]
    files: dict[str, bytes]
    settings: Settings
    tests: list[Test]

    @property
    def copied(self) -> dict[str, bytes]:
        return self.files if sum(map(len, self.files.values())) <= COPIED else {}

    def sandbox(self, hide: tuple[str, ...] = ()) -> Sandbox:
        limits = self.settings.limits
        policy = Policy(
            None, limits.memory_mb, limits.disk_mb, hide, "autograder.sandbox.inside.otter_cells"
        )
        return Sandbox(policy, self.files)

    def scheme(self) -> Scheme:
        worths = {}
        for test in self.tests:
            points = [case.points for case in test.cases]
            hidden = [case.hidden for case in test.cases]
            worths[test.name] = QuestionPoints(
                sum(points, Fraction()), points, hidden, test.all_or_nothing
            )
        scaling = self.config.get("points_possible"), self.config.get("score_threshold")
        return Scheme(self.name, worths, {}, self.settings, *scaling)


def read_config(path: Path, members: dict[str, bytes]) -> dict[str, Any]:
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
        try:
            session.send(request({"op": "start", "files": assignment.copied}))
            session.receive(60)
            for file, source in sources.items():
                session.send(request({"op": "describe", "path": file, "source": source}))
                reply = session.receive(60)
                if isinstance(reply, str):
                    raise AutograderError(
                        f"{path}: {file} cannot be loaded: {reply}. Mend it, or install here the "
                        "libraries that the assignment requires."
                    )
                cases = [
                    Case(n, str(title), exact(p), hidden, hint)
                    for n, (title, p, hidden, hint) in enumerate(reply[2])
                ]
                cases.sort(key=lambda case: case.hidden)
                assignment.tests.append(Test(str(reply[0]), file, source, reply[1], cases))
        except Stopped as stopped:
            raise AutograderError(
                f"{path}: its tests cannot be loaded. {stopped.fault.text}"
            ) from None
    return assignment
