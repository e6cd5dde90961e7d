"""Try the imported tests on the master, and keep as it was any test that lifting broke."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.files import write
from autograder.importing.checks_file import function_names, functions_text
from autograder.importing.lifting.lift import ImportedTest
from autograder.importing.lifting.recorded import recording, with_recorded
from autograder.importing.source import Source
from autograder.run.assertions import SEPARATOR

RUN_SECONDS = 900
MAX_ROUNDS = 7


@dataclass
class MasterRun:
    """What one run of the master showed."""

    problems: dict[str, str] = field(default_factory=dict)
    """Why each failing test failed, by the name of its check."""
    opaque: dict[str, list[str]] = field(default_factory=dict)
    """For each check, the labels of its values that are not plain data."""
    texts: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each kept check that yields values, those values by label."""
    cell_errors: dict[str, str] = field(default_factory=dict)
    """The first error of each cell that has one, by the cell's text."""
    lacks_something: bool = False
    """Whether a cell failed for want of a library, a file, the network or time."""
    slowest_seconds: float = 0
    stopped: str = ""
    """Why the run did not finish."""


def settle_tests(
    source: Source, name: str, files: Mapping[str, bytes], tests: list[ImportedTest]
) -> MasterRun:
    """Lift each test as far as the master's values allow. Return what the last run showed.

    `files` are the master and the other files of the assignment `name`.
    """
    _record_values(source, name, files, tests)
    for test in tests:
        test.lift()
    failed: dict[str, str] = {}
    for rounds_left in reversed(range(MAX_ROUNDS)):
        outcome = _run(source, name, files, tests)
        failing = [t for t in tests if not t.is_verbatim and _check_of(t) in outcome.problems]
        for test in failing:
            failed[_check_of(test)] = outcome.problems[_check_of(test)]
            opaque = outcome.opaque.get(_check_of(test), ())
            labels = {label.partition(SEPARATOR)[0] for label in opaque}
            if not test.judge:
                test.keep_verbatim()
            elif labels - test.opaque and rounds_left > 2:
                test.opaque |= labels
                test.lift()
            else:
                test.keep("its values do not compare in the same way outside the sandbox")
        if not failing:
            break
    for test in tests:
        # It fails in every form, so the fault is the master's or this machine's, and not lifting's.
        if _check_of(test) in outcome.problems:
            outcome.problems[_check_of(test)] = failed[_check_of(test)]
            test.lift()
    return outcome


def _check_of(test: ImportedTest) -> str:
    return function_names(test)[1]


def _record_values(
    source: Source, name: str, files: Mapping[str, bytes], tests: list[ImportedTest]
) -> None:
    """Write into nbgrader's tests what they take from a run of the master, if any does."""
    recorders = {}
    for test in tests if source.tool == "nbgrader" else ():
        test.keep("")
        if steps := recording(test.standalone.statements, scored=bool(test.original.points)):
            test.experiment, recorders[_check_of(test)] = steps, test
    texts = _run(source, name, files, tests).texts if recorders else {}
    for check, test in recorders.items():
        statements, points = test.standalone.statements, test.question.points
        test.standalone.statements = with_recorded(statements, texts.get(check, {}), points)


def _run(
    source: Source, name: str, files: Mapping[str, bytes], tests: list[ImportedTest]
) -> MasterRun:
    """Run the master in a process of its own, which it may change or end as it likes."""
    by_question: dict[str, list[list[str]]] = {}
    for test in sorted(tests, key=lambda test: test.original.hidden):
        text = functions_text([test], decorated=False)
        by_question.setdefault(test.question.id, []).append([text, *function_names(test)])
    seeds = {key: value for key, value in source.settings.items() if key.startswith("cell_seed")}
    with tempfile.TemporaryDirectory() as temporary:
        folder, report = Path(temporary, name), Path(temporary, ".report.json")
        for path, data in files.items():
            write(folder / path, data)
        request = {"folder": str(folder), "seeds": seeds, "tests": by_question}
        try:
            done = subprocess.run(
                [sys.executable, "-m", "autograder.importing.master_process", str(report)],
                input=json.dumps(request).encode(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=RUN_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return MasterRun(stopped=f"It was still running after {RUN_SECONDS // 60} minutes.")
        if not report.exists():
            return MasterRun(stopped=f"Python stopped with exit code {done.returncode}.")
        return MasterRun(**json.loads(report.read_text()))
