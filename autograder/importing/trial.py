"""Try the imported tests on the master, and keep as it was any test that lifting broke."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.files import write
from autograder.importing.checks_file import function_names, functions_text
from autograder.importing.lifting.lift import ImportedTest
from autograder.importing.lifting.observing import SEPARATOR
from autograder.importing.source import Source, SourceCell

RUN_SECONDS = 900
MAX_ROUNDS = 6


@dataclass
class Trial:
    """What one run of the master showed."""

    problems: dict[str, str] = field(default_factory=dict)
    """Why each failing test failed, by the name of its check."""
    opaque: dict[str, list[str]] = field(default_factory=dict)
    """For each check, the labels of its values that are not plain data."""
    cell_errors: list[str] = field(default_factory=list)
    slowest_seconds: float = 0
    stopped: str = ""
    """Why the run did not finish."""


def settle_tests(
    source: Source, cells: list[SourceCell], files: Mapping[str, bytes], tests: list[ImportedTest]
) -> Trial:
    """Lift each test as far as the master's values allow. Return the last trial."""
    for test in tests:
        test.lift()
    lifted_first = {function_names(test)[1] for test in tests if test.judge}
    for rounds_left in reversed(range(MAX_ROUNDS)):
        trial = _run(source, cells, files, tests)
        failing = [t for t in tests if t.judge and function_names(t)[1] in trial.problems]
        for test in failing:
            name = function_names(test)[1]
            labels = {label.partition(SEPARATOR)[0] for label in trial.opaque.get(name, ())}
            if labels - test.opaque and rounds_left > 1:
                test.opaque |= labels
                test.lift()
            else:
                test.keep("its values do not compare in the same way outside the sandbox")
        if not failing:
            break
    for test in tests:
        # It fails either way, so the fault is the master's or this machine's, and not lifting's.
        if function_names(test)[1] in lifted_first & trial.problems.keys():
            test.lift()
    return trial


def _run(
    source: Source, cells: list[SourceCell], files: Mapping[str, bytes], tests: list[ImportedTest]
) -> Trial:
    """Run the master on a copy of its files, in a process of its own."""
    steps: list[dict[str, Any]] = []
    for cell in cells:
        if cell.question:
            own = [test for test in tests if test.question is cell.question]
            steps += [
                {"source": functions_text([test], decorated=False), "names": function_names(test)}
                for test in sorted(own, key=lambda test: test.original.hidden)
            ]
        elif cell.kind == "code" and not cell.explore:
            steps.append({"source": cell.text})
    with tempfile.TemporaryDirectory() as temporary:
        folder, report = Path(temporary, "master"), Path(temporary, "trial.json")
        folder.mkdir()
        for name, data in files.items():
            write(folder / name, data)
        request = {"steps": steps, "settings": source.settings, "folder": str(folder)}
        try:
            done = subprocess.run(
                [sys.executable, "-m", "autograder.importing.trial_process", str(report)],
                input=json.dumps(request).encode(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "MPLBACKEND": "agg"},
                timeout=RUN_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return Trial(stopped=f"it was still running after {RUN_SECONDS // 60} minutes")
        if not report.exists():
            return Trial(stopped=f"Python stopped with exit code {done.returncode}")
        return Trial(**json.loads(report.read_text()))
