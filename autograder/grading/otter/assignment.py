"""Read an otter autograder zip."""

from __future__ import annotations

import builtins
import dataclasses
import json
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.code.statements import statements_in
from autograder.errors import AutograderError
from autograder.files import decode
from autograder.grading.scheme import QuestionPoints, Scheme, exact
from autograder.records.questions import Check, Question
from autograder.run.process import Stopped, request
from autograder.sandbox.policy import Policy
from autograder.sandbox.sandbox import Sandbox
from autograder.sandbox.session import Session
from autograder.scoring.key import ScoringKey, TimeLimits
from autograder.settings import Settings

_IMPORTS_TEST_CASE = re.compile(r"^from otter[\w.]* import test_case *$", re.M)
_OWN_TEST_CASE = "test_case = lambda *arguments, **options: lambda function: function"
"""It stands in for that import, which would load all of otter for each student."""


@dataclass(frozen=True)
class OtterTest:
    """One test file, which is one question."""

    name: str
    path: str
    all_or_nothing: bool
    checks: list[Check]
    """Its cases, the public ones first. Their weights are their points."""


@dataclass(frozen=True)
class OtterAssignment:
    """All that grading needs from an otter autograder zip."""

    name: str
    config: dict[str, Any]
    files: dict[str, bytes]
    settings: Settings
    tests: list[OtterTest]

    @cached_property
    def libraries(self) -> set[str]:
        """The modules that the tests and the support files import."""
        scripts = [decode(data) for name, data in self.files.items() if name.endswith(".py")]
        found = {name for text in scripts for s in statements_in(text, "") for name in s.imports}
        tests = (check.test or {} for test in self.tests for check in test.checks)
        return found.union(*(test["libraries"] for test in tests))

    def sandbox(self, hide: tuple[str, ...] = (), **policy: Any) -> Sandbox:
        """Return a sandbox with the support files, in which any installed library may be used."""
        limits = self.settings.limits
        return Sandbox(Policy(None, limits.memory_mb, limits.disk_mb, hide, **policy), self.files)

    def scoring_key(self) -> ScoringKey:
        """Return the tests as questions for the engine."""
        limits, questions = self.settings.limits, []
        for test in self.tests:
            # A support file is imported by the notebook, so its libraries are not among the plan's.
            tests = [{**(c.test or {}), "libraries": sorted(self.libraries)} for c in test.checks]
            checks = [dataclasses.replace(c, test=how) for c, how in zip(test.checks, tests)]
            uses = sorted({name for how in tests for name in how["uses"]})
            questions.append(Question(test.name, "", True, checks, [], uses))
        call = {test.name: limits.test_seconds for test in self.tests}
        total = {test.name: limits.test_seconds * (len(test.checks) + 1) for test in self.tests}
        cell = limits.cell_seconds
        return ScoringKey(
            self.name,
            questions,
            {test.name: [check.weight for check in test.checks] for test in self.tests},
            TimeLimits(call, total, cell, cell, 20 * cell),
            cell_seed=self.config.get("seed"),
            cell_seed_variable=self.config.get("seed_variable"),
            imported=True,
            keeps_secrets=False,
            checked_as={test.name: PurePosixPath(test.path).stem for test in self.tests},
        )

    def scheme(self) -> Scheme:
        """Return the points of each question, and otter's scaling of the total."""
        questions = {}
        for test in self.tests:
            points = [exact(check.weight) for check in test.checks]
            hidden = [check.hidden for check in test.checks]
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
    with assignment.sandbox(runner="autograder.sandbox.inside.otter_files:OtterFiles") as sandbox:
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
    checks = sorted((_check_of(*case) for case in described), key=lambda check: check.hidden)
    return OtterTest(str(name), file, all_or_nothing, checks)


def _check_of(title: Any, points: float, hidden: bool, hint: str, test: dict[str, Any]) -> Check:
    """Return a test case as a check, with the student's names that it reads and its imports."""
    code = test["source"] = _IMPORTS_TEST_CASE.sub(_OWN_TEST_CASE, test["source"])
    if test["style"] == "doctest":
        code = "".join(
            line.strip(" ")[4:]
            for line in code.splitlines(True)
            if line.lstrip()[:3] in (">>>", "...")
        )
    statements = statements_in(code, "")
    test["libraries"] = sorted({name for statement in statements for name in statement.imports})
    read = {name for statement in statements for name in statement.reads}
    own = {*dir(builtins), *(name for statement in statements for name in statement.binds)}
    test.setdefault("uses", sorted(read - own))
    return Check(
        str(title),
        hidden,
        points,
        [{}],
        [None],
        "",
        0,
        0,
        hint=hint,
        asserts=True,
        test=test,
        in_place=True,
    )
