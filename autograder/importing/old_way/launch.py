"""Start the process that grades the old way, and read its report."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.errors import AutograderError
from autograder.files import write
from autograder.importing.source import Source

RUN_SECONDS = 900


@dataclass(frozen=True)
class Attempt:
    """One version of the assignment's code."""

    cells: list[str]
    """Its code cells. A question's tests run in place of its `grader.check` cell."""
    modules: Mapping[str, str] = field(default_factory=dict)
    """By path, those that differ from the solution's."""


@dataclass
class OldResult:
    tests: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """By question id: for each test its `score` from 0 to 1, its `problem`, and what it showed."""
    cell_errors: dict[str, list[str]] = field(default_factory=dict)
    """By the text of a cell that raised an exception: that one's class, and its message."""
    suite: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By id: all that is known of each test of a suite. A file that failed to load is one too."""
    slowest_seconds: float = 0
    seconds: float = 0
    stopped: str = ""
    """Why the run did not finish."""


def run_old_way(
    source: Source,
    attempts: Sequence[Attempt],
    seconds: float = RUN_SECONDS,
    suite: Sequence[str] = (),
) -> list[OldResult]:
    """Return a result for each attempt, which has `seconds` to run. `suite` are files of tests."""
    tests = {
        question.id: [{"kind": t.kind, "code": t.code, "points": t.points} for t in question.tests]
        for question in source.questions
    }
    files = (test.code.partition("::")[0] for _, test in source.tests if test.kind == "suite_test")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "files")
        folder.mkdir()
        for path, data in (source.handed_out | source.grader_only | source.suite).items():
            write(folder / path, data)
        request = {
            "tests": tests,
            "suite": list(dict.fromkeys([*suite, *files])),
            "attempts": [{"cells": a.cells, "modules": dict(a.modules)} for a in attempts],
            "seed": source.settings.get("cell_seed"),
            "seed_variable": source.settings.get("cell_seed_variable"),
            "seconds": seconds,
        }
        write(Path(temporary, "request.json"), json.dumps(request))
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        done = subprocess.run(
            [sys.executable, "-m", "autograder.importing.old_way.process", temporary],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | threads | {"IPYTHONDIR": temporary, "MPLBACKEND": "Agg"},
        )
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise AutograderError(f"{source.path} could not be run ({cause}).")
        reports = (Path(temporary, f"{number}.json") for number in range(len(attempts)))
        return [OldResult(**json.loads(report.read_text())) for report in reports]


def collect_tests(source: Source, paths: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Return the tests in a suite's files by their ids, or raise if a file cannot be loaded."""
    result = run_old_way(source, [Attempt([])], suite=paths)[0]
    for path in paths:
        if problem := result.stopped or result.suite.get(path, {}).get("problem"):
            raise AutograderError(
                f"{source.path / path} cannot be loaded beside your solution: {problem}\n"
                "Install what it needs beside the grader, or mend it."
            )
    return result.suite
