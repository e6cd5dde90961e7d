"""Checks that are written as assertions, with `@assertions`.

The experiment yields labelled values in the sandbox, and the assertions run on them outside it.
"""

from __future__ import annotations

import contextlib
import copy
import io
import traceback
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..values.display import printable, show
from ..values.packing import Opaque, plain
from ..values.snapshot import Snapshot

SEPARATOR = " | "
"""Stands in a label between an expression and what tells its repeats apart."""

_BLANK = plain(...)
_MOST_VALUES = 4


def collect(labelled: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Return the values by label, each as it was when yielded: later steps may change it."""
    return {label: plain(value) for label, value in labelled}


def run_assertions(
    assertions: Callable[..., Any] | None, source: str, got: Any
) -> tuple[float, str]:
    """Run a function, whose text is `source`, on `got`. Return its share, and what failed.

    Any exception is a wrong answer, as it was in the tool that the test came from. A test may
    return a share of its points. No function stands for a test that ran in the sandbox and
    returned `got`.
    """
    if not assertions:
        return _share(got)
    if not isinstance(got, dict):
        return 0.0, "The test's values did not come back."
    for label, value in got.items():
        if found := opaque_part(value):
            problem = f"`{_name(label)}` gives {found.description}, which cannot be compared."
            return 0.0, printable(problem)
    values = _Values(
        {k: ... if isinstance(v, Opaque) else copy.deepcopy(v) for k, v in got.items()}
    )
    try:
        with (
            warnings.catch_warnings(),
            np.errstate(all="ignore"),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            warnings.simplefilter("ignore")
            return _share(assertions(values))
    except Exception as error:
        return 0.0, printable(_describe_failure(source, error, values.read, got))


class _Values(dict):  # type: ignore[type-arg]
    """Remembers which values a test has read, so that a failure can show the right ones."""

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values)
        self.read: list[str] = []

    def __getitem__(self, label: str) -> Any:
        self.read.append(label)
        return super().__getitem__(label)


def _share(result: Any) -> tuple[float, str]:
    if result is None:
        return 1.0, ""
    if not isinstance(result, (int, float, np.number)) or not 0 <= result <= 1 + 1e-9:
        return 0.0, f"The test's score is {show(result)}, which is not a share of its points."
    if result > 1 - 1e-9:
        return 1.0, ""
    return float(result), f"This earns {result:.0%} of the test's points."


def _name(label: Any) -> str:
    return str(label).partition(SEPARATOR)[0]


def opaque_part(value: Any) -> Opaque | None:
    """Return the first part of `value` that was not plain data, apart from an unfilled `...`."""
    if isinstance(value, Opaque):
        return None if value == _BLANK else value
    if isinstance(value, Snapshot):  # Only a description is left of a figure or a model.
        return Opaque(value.describe())
    if isinstance(value, dict):
        value = list(value.items())
    elif hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    if isinstance(value, (list, tuple, set)):
        return next(filter(None, map(opaque_part, value)), None)
    return None


def _describe_failure(source: str, error: Exception, read: list[str], got: dict[str, Any]) -> str:
    """Return the failing assertion in the test's own words, its values, and its message."""
    import ast

    frames = traceback.extract_tb(error.__traceback__)
    line = next((frame.lineno for frame in frames if frame.filename == "<string>"), None) or 0
    statements = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    names: list[str] = []

    class WithoutLabels(ast.NodeTransformer):
        def visit_Subscript(self, node: Any) -> Any:
            if getattr(node.value, "id", "") != "got":
                return self.generic_visit(node)
            key = getattr(node.slice, "values", [node.slice])[0]
            names.append(_name(getattr(key, "value", "")))
            return ast.Name(names[-1])

    lines = ["The test failed."]
    for node in statements[-1:]:
        failed = WithoutLabels().visit(getattr(node, "test", node))
        lines = [f"This does not hold: {ast.unparse(failed)[:400]}"]
    latest = {_name(label): label for label in read if label in got}
    for name in [name for name in dict.fromkeys(names) if name in latest][:_MOST_VALUES]:
        lines.append(f"{name} gave {show(plain(got[latest[name]]))}")
    kind = "" if isinstance(error, AssertionError) else f"{type(error).__name__}: "
    return "\n".join([*lines, f"{kind}{str(error).strip()[:600]}"]).strip()
