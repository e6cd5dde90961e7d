"""The one place where results pass through otter: its GradingResults makes Gradescope's entries."""

from __future__ import annotations

import builtins
import importlib.util
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from autograder.errors import GraderFault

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


class _Unused:
    """Stands in for a module that otter's result classes import but do not use here."""

    def __getattr__(self, name: str) -> type:
        return type(None)


@lru_cache(maxsize=1)
def otter_classes() -> Any:
    """`otter.test_files`, without the second that `import otter` spends on pandas and nbconvert.

    These classes are not otter's public API, so its major version is pinned, and a test holds
    this module against the real import.
    """
    spec = importlib.util.find_spec("otter")
    if spec is None or spec.origin is None:
        raise GraderFault("otter-grader is not installed. Install this package again.")
    folder = Path(spec.origin).parent / "test_files"

    def load(file: str) -> ModuleType:
        module = sys.modules[f"{__name__}.{file}"] = ModuleType(f"{__name__}.{file}")
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": importer}
        path = folder / f"{file}.py"
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        return module

    def importer(
        name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        if not level and name.partition(".")[0] in sys.stdlib_module_names:
            return __import__(name, scope, local, names)
        return load(name) if name == "abstract_test" else _Unused()

    return load("__init__")


def gradescope_tests(parts: list[Part], otter: Any = None) -> list[dict[str, Any]]:
    otter = otter or otter_classes()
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
