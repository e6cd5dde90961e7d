"""Run a whole suite under pytest, from its files, and score it as gradescope-utils does."""

from __future__ import annotations

import inspect
import numbers
import os
import unittest
from pathlib import Path
from typing import Any

_MARKS = ("weight", "number", "visibility", "leaderboard_column", "leaderboard_sort_order")


def run_suite(request: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of an `OldResult`."""
    import pytest

    results = _Results()
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="")
    Path("empty.ini").touch()
    options = ["-cempty.ini", "--rootdir=.", "--assert=plain", "--tb=no", "-pno:cacheprovider"]
    pytest.main([*request["suite"], *options, "--continue-on-collection-errors"], [results])
    unloaded = {"score": 0.0, "problem": "Its file could not be loaded."}
    return {
        "suite": results.tests,
        "tests": {
            question: [results.tests.get(test["code"], unloaded) for test in tests]
            for question, tests in request["tests"].items()
        },
        "slowest_seconds": results.slowest_seconds,
    }


class _Results:
    """A pytest plugin that describes each test function, with all of its cases."""

    def __init__(self) -> None:
        self.tests: dict[str, dict[str, Any]] = {}
        self.slowest_seconds = 0.0
        self._items: dict[str, list[Any]] = {}
        self._outcomes: dict[str, set[str]] = {}
        self._problems: dict[str, str] = {}

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        for item in items:
            self._items.setdefault(item.nodeid.partition("[")[0], []).append(item)

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        error = call.excinfo.value
        error = error.__cause__ if type(error).__name__ == "CollectError" else error
        problem = f"{type(error).__name__}: {error}"[:300]
        self._problems.setdefault(node.nodeid.partition("[")[0], problem)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._outcomes.setdefault(report.nodeid, set()).add(report.outcome)
        self.slowest_seconds = max(self.slowest_seconds, report.duration)

    def pytest_sessionfinish(self) -> None:
        self.tests = {name: {"problem": text} for name, text in self._problems.items()}
        self.tests |= {name: self._describe(name, items) for name, items in self._items.items()}
        self.tests = {name: self.tests[name] for name in {**self._items, **self._problems}}

    def _describe(self, name: str, items: list[Any]) -> dict[str, Any]:
        kind = items[0].cls
        is_unittest = kind is not None and issubclass(kind, unittest.TestCase)
        function = getattr(kind, items[0].name) if is_unittest else items[0].function
        outcomes = [self._outcomes.get(item.nodeid, set()) for item in items]
        run = [each for each in outcomes if "skipped" not in each]
        score = run.count({"passed"}) / (len(run) or 1)
        if getattr(function, "__score__", None) is not None and function.__weight__:
            score = min(max(function.__score__ / function.__weight__, 0), 1)
        marks = {mark: getattr(function, f"__{mark}__", None) for mark in _MARKS}
        return {
            "runner": "unittest" if is_unittest else "pytest",
            "title": (inspect.getdoc(function) or "").partition("\n")[0],
            "marks": {mark: value for mark, value in marks.items() if value is not None},
            "has_number": isinstance(
                getattr(function, "__leaderboard_value__", None), numbers.Real
            ),
            "cases": len(run),
            "skipped": not run,
            "score": float(score),
            "problem": self._problems.get(name, f"It gives {score:.0%} of its points."),
        }
