"""Run a test of any style, and put its outcome into plain data and words."""

from __future__ import annotations

import ast
import types
from typing import Any

from ..faults import explain, is_students
from .modules import importable
from .notebook_tests import run_cell, run_doctest, run_function
from .outcome import Outcome
from .parsing import LABEL, sources_of, trees_of
from .stand_ins import supply_stand_ins
from .suites import run_pytest, run_unittest
from .watching import Watcher

_RUNNERS = {
    "cell": run_cell,
    "doctest": run_doctest,
    "function": run_function,
    "unittest": run_unittest,
    "pytest": run_pytest,
}


def run_test(namespace: dict[str, Any], test: dict[str, Any]) -> dict[str, Any]:
    """Return what a test says of the student's code, and the values that it compared.

    If the student's own code raised the exception that failed the test, that is raised again.
    """
    watcher = Watcher(test.get("watch", []))
    supply_stand_ins("\n".join(sources_of(test).values()))
    try:
        with importable(namespace, test, watcher):
            outcome = _RUNNERS[test["style"]](namespace, test, watcher)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # pytest's failures are no Exceptions
        outcome = Outcome(0.0, error)
    finally:
        watcher.stop()
    if not outcome.score:
        _raise_students_fault(namespace, test, outcome.error)
    if outcome.error and outcome.score < 1:
        outcome.problem = _describe_error(namespace, test, outcome, watcher)
    elif outcome.problem and test.get("withheld") and test["style"] == "doctest":
        outcome.problem = "The test failed."
    return {
        "score": outcome.score,
        "problem": outcome.problem,
        "stderr": outcome.stderr,
        "metrics": outcome.metrics,
        "events": watcher.events,
    }


def _raise_students_fault(
    namespace: dict[str, Any], test: dict[str, Any], error: BaseException | None
) -> None:
    """Raise for an answer that is blank or that crashed, with none of the test's own lines."""
    for name in test.get("uses", ()):
        if namespace.get(name) is ...:
            raise NotImplementedError(f"`{name}` is still `...`")
    if error is None:
        return
    outside = [entry for entry in _entries(error) if not _file_in(test, entry)]
    if any(is_students(entry.tb_frame, namespace) for entry in outside):
        kept = None
        for entry in reversed(outside):
            kept = types.TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
        raise error.with_traceback(kept)


def _entries(error: BaseException) -> list[types.TracebackType]:
    entries, entry = [], error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    return entries


def _file_in(test: dict[str, Any], entry: types.TracebackType) -> str:
    """Return which part of the test a frame runs, if any."""
    file = entry.tb_frame.f_code.co_filename
    return LABEL if LABEL in file else file if file in sources_of(test) else ""


def _describe_error(
    namespace: dict[str, Any], test: dict[str, Any], outcome: Outcome, watcher: Watcher
) -> str:
    """Return the failing line in the test's own words, the student's values, and the message."""
    assert outcome.error
    asserted = isinstance(outcome.error, AssertionError)
    message = str(outcome.error).strip() if asserted else explain(outcome.error, namespace).text
    if test.get("withheld"):
        return message[:600] or "The test failed."
    line = outcome.problem if test["style"] == "doctest" else _failing_line(test, outcome.error)
    heading = "This does not hold" if asserted else "The test stopped at"
    lines = [f"{heading}: {line[:400]}" if line else "The test failed.", *watcher.last_operands()]
    return "\n".join([*lines, message[:600]]).strip()


def _failing_line(test: dict[str, Any], error: BaseException) -> str:
    """Return the innermost statement of the test that was running when `error` was raised."""
    trees = trees_of(test)
    for entry in reversed(_entries(error)):
        # A function that an earlier cell defined has that cell's line numbers.
        file, function = _file_in(test, entry), entry.tb_frame.f_code.co_name
        nodes = [node for top in trees.get(file, ()) for node in ast.walk(top)]
        if function == "<module>" or any(getattr(node, "name", "") == function for node in nodes):
            around = [
                node
                for node in nodes
                if isinstance(node, ast.stmt)
                and node.lineno <= entry.tb_lineno <= (node.end_lineno or 0)
            ]
            if around:
                innermost = max(around, key=lambda node: (node.lineno, node.col_offset))
                return ast.unparse(getattr(innermost, "test", innermost))
    return ""
