"""The one place where results pass through otter: its GradingResults makes Gradescope's entries."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from autograder.pages.borrow import borrow

_CONFIG = SimpleNamespace(
    **dict.fromkeys(
        ("show_all_public", "force_public_test_summary", "warn_missing_pdf", "show_stdout"), False
    ),
    **{"show_hidden": True, "points_possible": None, "score_threshold": None},
)


@dataclass(frozen=True)
class Part:
    """One scored entry of results.json."""

    name: str
    score: float
    possible: float
    text: str
    visibility: str
    passed: bool


@lru_cache(maxsize=1)
def _otter() -> Any:
    """These classes are not otter's public API, which is why its major version is pinned."""
    return borrow("otter", "test_files/__init__.py", ["abstract_test"])


def gradescope_tests(parts: list[Part], otter: Any = None) -> list[dict[str, Any]]:
    otter = otter or _otter()
    files = [_test_file(otter)(part) for part in parts]
    tests = otter.GradingResults(files).to_gradescope_dict(_CONFIG)["tests"]
    for test, part in zip(tests, parts, strict=True):
        test.update(visibility=part.visibility, status="passed" if part.passed else "failed")
    return tests


@lru_cache(maxsize=2)
def _test_file(otter: Any) -> type:
    class Judged(otter.TestFile):
        """A test file whose verdict was reached outside otter."""

        def __init__(self, part: Part) -> None:
            case = otter.TestCase(
                part.name, None, part.visibility != "visible", part.possible, None, None
            )
            super().__init__(part.name, part.name, [case], all_or_nothing=False)
            self.test_case_results = [otter.TestCaseResult(case, part.text, part.passed)]
            self.update_score(part.score)

        def summary(self, public_only: bool = False) -> str:
            return self.test_case_results[0].message

        from_file = from_metadata = run = None

    return Judged
