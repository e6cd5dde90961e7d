"""Checks that are written as assertions, as imported otter and nbgrader tests are.

The experiment yields labelled values in the sandbox, and the assertions run on them outside it.
"""

from __future__ import annotations

import contextlib
import copy
import io
import traceback
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from .display import printable
from .values import Opaque, plain

_BLANK = plain(...)


def collect(labelled: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Return the values by label, each as it was when yielded: later steps may change it."""
    return {label: plain(value) for label, value in labelled}


def problem_with_assertions(source: str, got: Any) -> str | None:
    """Run the function in `source` on `got`. Return None if it passes, or say what failed.

    Any exception is a wrong answer, as it was in the tool that the test came from. An empty
    `source` stands for a test that ran in the sandbox, where finishing means passing.
    """
    from .observe import function_in

    if not source:
        return None
    if not isinstance(got, dict):
        return "The test's values did not come back."
    for label, value in got.items():
        if found := opaque_part(value):
            return printable(f"`{label}` gives {found.description}, which cannot be compared.")
    assertions = function_in(source)
    try:
        with (
            warnings.catch_warnings(),
            np.errstate(all="ignore"),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            warnings.simplefilter("ignore")
            assertions(_restore_blanks(copy.deepcopy(got)))
    except Exception as error:
        return printable(_describe_failure(source, error))
    return None


def opaque_part(value: Any) -> Opaque | None:
    """Return the first part of `value` that was not plain data, apart from an unfilled `...`."""
    if isinstance(value, Opaque):
        return None if value == _BLANK else value
    if isinstance(value, dict):
        value = list(value.items())
    elif hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    if isinstance(value, (list, tuple, set)):
        return next(filter(None, map(opaque_part, value)), None)
    return None


def _restore_blanks(got: dict[str, Any]) -> dict[str, Any]:
    return {label: ... if isinstance(value, Opaque) else value for label, value in got.items()}


def _describe_failure(source: str, error: Exception) -> str:
    import ast

    frames = traceback.extract_tb(error.__traceback__)
    line = next((frame.lineno for frame in frames if frame.filename == "<string>"), None) or 0
    statements = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    failed = getattr(statements[-1], "test", statements[-1]) if statements else None
    text = f"This does not hold: {ast.unparse(failed)[:400]}" if failed else "The test failed."
    kind = "" if isinstance(error, AssertionError) else f"{type(error).__name__}: "
    return f"{text}\n{kind}{str(error).strip()[:600]}".strip()
