"""The one place where results pass through otter: its GradingResults makes Gradescope's entries.

These classes are not otter's public API, which is why its major version is pinned. Importing otter
takes a second, so import this module late.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from otter.run import AutograderConfig
from otter.test_files import GradingResults, TestCase, TestCaseResult, TestFile

from autograder.pages.result_entries import ScoredEntry

# With these, otter makes one entry for each test file and no summary of its own.
_CONFIG = AutograderConfig({"show_hidden": True, "force_public_test_summary": False})


class _JudgedTestFile(TestFile):
    """A test file whose verdict was reached outside otter."""

    def __init__(self, entry: ScoredEntry) -> None:
        case = TestCase(entry.name, "", entry.visibility != "visible", entry.possible, None, None)
        super().__init__(entry.name, entry.name, [case], all_or_nothing=False)
        self.test_case_results = [TestCaseResult(case, entry.text, entry.passed)]
        self.update_score(entry.score)
        self._text = entry.text

    def summary(self, public_only: bool = False) -> str:
        return self._text

    from_file = from_metadata = run = None  # type: ignore[assignment]


def gradescope_tests(entries: Sequence[ScoredEntry]) -> list[dict[str, Any]]:
    """Return the entries as items of results.json's `tests`."""
    results = GradingResults([_JudgedTestFile(entry) for entry in entries])
    tests: list[dict[str, Any]] = results.to_gradescope_dict(_CONFIG)["tests"]
    for test, entry in zip(tests, entries, strict=True):
        test.update(visibility=entry.visibility, status="passed" if entry.passed else "failed")
        if not entry.passed:
            diagnoses = [
                {"kind": d.kind, "text": d.text}
                | ({"code": d.code} if d.kind in ("line", "crash") else {})
                for d in entry.diagnoses
            ]
            test["extra_data"] = {"diagnosis": diagnoses}
    return tests
