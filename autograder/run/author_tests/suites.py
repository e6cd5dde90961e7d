"""Run one test of a suite, with unittest or with pytest itself."""

from __future__ import annotations

import importlib
import numbers
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from .modules import dotted
from .outcome import Outcome, share
from .programs import python_in_process
from .watching import Watcher

_NEEDLESS_PLUGINS = ("terminal", "cacheprovider", "faulthandler", "unraisableexception")


def run_unittest(namespace: dict[str, Any], test: dict[str, Any], watcher: Watcher) -> Outcome:
    """Run a method with its fixtures, and score it as gradescope-utils does."""
    import unittest

    outcome = Outcome()

    class Result(unittest.TestResult):
        def addError(self, test: Any, err: Any) -> None:
            outcome.score, outcome.error = 0.0, outcome.error or err[1]

        addFailure = addError

        def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
            if err:
                self.addError(test, err)

        def addSkip(self, test: Any, reason: str) -> None:
            outcome.score, outcome.problem = 0.0, f"The test was skipped: {reason}"

        def addUnexpectedSuccess(self, test: Any) -> None:
            outcome.score, outcome.problem = 0.0, "The test passes, but it is meant to fail."

    kind, _, name = test["name"].partition("::")
    with python_in_process():
        case = getattr(importlib.import_module(dotted(test["path"])), kind)(name)
        unittest.TestSuite([case]).run(Result())
    marks = vars(getattr(case, name))
    if marks.get("__score__") is not None:  # it stands even if the test then failed
        outcome.score = share(float(marks["__score__"]), marks["__weight__"])
    if outcome.error and marks.get("__hide_errors__"):
        outcome.error, outcome.problem = None, str(marks["__hide_errors__"])
    if isinstance(value := marks.get("__leaderboard_value__"), numbers.Real):
        outcome.metrics[marks["__leaderboard_column__"]] = float(value)
    return outcome


def run_pytest(namespace: dict[str, Any], test: dict[str, Any], watcher: Watcher) -> Outcome:
    """Run a function with its fixtures. The score is the share of its cases that pass."""
    import pytest

    results = _Results()
    with python_in_process(), tempfile.TemporaryDirectory() as folder:
        paths = sorted(p for p in test.get("modules", ()) if Path(p).name == "conftest.py")
        plugins = [importlib.import_module(dotted(p)) for p in sorted(paths, key=len)]
        module = importlib.import_module(dotted(test["path"]))
        # pytest collects only from a file, so this one borrows the module's contents.
        file = Path(folder, "test_borrowed.py")
        file.write_text(
            f"import sys\nglobals().update((name, value) for name, value in "
            f"vars(sys.modules[{module.__name__!r}]).items() if not name.startswith('__'))\n"
        )
        Path(folder, "pytest.ini").touch()
        options = ["--assert=plain", "--capture=sys", "--import-mode=importlib"]
        options += [f"--basetemp={folder}/tmp", f"--log-file={folder}/log", "--noconftest"]
        options += [f"-pno:{name}" for name in _NEEDLESS_PLUGINS]
        before = dict(os.environ)
        os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="")
        try:
            pytest.main([f"{file}::{test['name']}", *options], [results, *plugins])
        finally:
            os.environ.clear()
            os.environ.update(before)
            sys.modules.pop(file.stem, None)
    score = min(len(results.passed - results.failed) / test.get("out_of", 1), 1.0)
    problem = results.problem or ("The test did not run." if score < 1 else "")
    return Outcome(score, results.error, "" if results.error else problem)


class _Results:
    """A pytest plugin that notes which cases pass, and why the first of the others does not."""

    def __init__(self) -> None:
        self.passed: set[str] = set()
        self.failed: set[str] = set()
        self.error: BaseException | None = None
        self.problem = ""

    def pytest_exception_interact(self, call: Any) -> None:
        self.error = self.error or call.excinfo.value

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self.failed.add(report.nodeid)
        elif report.skipped:
            self.problem = "The test was skipped."
        elif report.when == "call":
            self.passed.add(report.nodeid)
