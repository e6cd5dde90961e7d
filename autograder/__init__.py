"""Auto-graded assignments for machine-learning courses.

The names in `__all__` are the public API; docs/python.md describes them.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any

__version__ = "2.0.0"

# Imported on first use, so that `autograder --help` starts at once.
_HOMES = {
    "check": "course.vocabulary",
    "assertions": "course.vocabulary",
    "cell_test": "course.author_tests",
    "output_test": "course.author_tests",
    "function_test": "course.author_tests",
    "suite_test": "course.author_tests",
    "mistake": "course.vocabulary",
    "question": "course.vocabulary",
    "compare": "values.compare",
    "credit": "values.credit",
    "grade": "api",
    "load_grades": "api",
    "export": "api",
    "AutograderError": "errors",
}
__all__ = ["__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'autograder' has no attribute '{name}'")
    return getattr(import_module(f"autograder.{_HOMES[name]}"), name)
