"""Decide an imported test: its own verdict, and a guard against a forged one.

The test ran beside the student's code, which could have changed a tolerance, the expected data or
the function that compares. So each comparison is made again here, with the student's values from
the sandbox and all else from the master. The guard can take a pass away, but never gives one.
"""

from __future__ import annotations

import builtins
import importlib
import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..records.questions import Check
from ..run.author_tests.stand_ins import nose_tools
from ..values.display import printable, show
from ..values.snapshot import leaves, restore

GUARD_FAILED = "The test passed beside your code, but not when its comparison was made again."

_SPARE_SIZE = 1000
"""How many more numbers than the master's an operand may hold. Broadcasting costs memory."""


@dataclass(frozen=True)
class AuthorVerdict:
    score: float
    problem: str = ""
    comment: str = ""
    metrics: dict[str, float] = field(default_factory=dict)
    unsure: str = ""
    """How the test and the guard disagree. It is for staff only."""


class _UnknownToMaster(Exception):
    """The comparison needs a value that the master's run never worked out."""


def judge_test(check: Check, got: Any) -> AuthorVerdict:
    """Return the verdict on what `run_test` gave."""
    test = check.test or {}
    if not _is_report(got):
        return AuthorVerdict(0.0, "The test's result did not come back.")
    score = 1.0 if got["score"] > 1 - 1e-9 else float(got["score"])
    doubt = next(disagreements(check.facts or [], got["events"], score), "")
    if doubt and score:
        return AuthorVerdict(0.0, f"{GUARD_FAILED} Staff will look at it.", unsure=printable(doubt))
    if score and test.get("quiet") and got["stderr"]:
        problem = printable(f"Your code wrote a warning or an error message: {got['stderr']}")
        return AuthorVerdict(0.0, problem, unsure=f"Only this fails it, as in nbgrader. {problem}")
    if score == 1:
        return AuthorVerdict(1.0, comment=test.get("success", ""), metrics=got["metrics"])
    if test.get("unsolved"):
        doubt = "The master fails this test too, so the fault may be the test's."
    share = f"This earns {score:.0%} of the test's points." if score else ""
    problem = printable(f"{share}\n{got['problem']}".strip() or "The test failed.")
    return AuthorVerdict(score, problem, share, got["metrics"], printable(doubt))


def _is_report(got: Any) -> bool:
    """Return whether a sandbox's reply has the shape that `run_test` gives."""
    kinds = {"score": float, "problem": str, "stderr": str, "metrics": dict, "events": list}
    return (
        type(got) is dict
        and {key: type(value) for key, value in got.items()} == kinds
        and 0 <= got["score"] <= 1
        and all(
            type(name) is str and type(value) is float and math.isfinite(value)
            for name, value in got["metrics"].items()
        )
        and all(
            type(event) is list and list(map(type, event)) == [int, dict, list]
            for event in got["events"]
        )
    )


def disagreements(
    guard: list[dict[str, Any]], events: list[list[Any]], score: float
) -> Iterator[str]:
    """Yield a sentence for each comparison that comes out otherwise than the test says."""
    # Of a test that failed, only the comparison at which it stopped matters.
    events = events if score else events[-1:]
    for number, site in enumerate(guard):
        own = [event[1:] for event in events if event[0] == number][: site["limit"]]
        known = site["from_master"]
        if score == 1 and site["required"] and len(own) != site["limit"]:
            yield f"The test passed without making the comparison `{site['text']}`."
        if len(known) == 1:
            known = known * len(own)
        elif score < 1 or len(own) != len(known):
            continue  # the master's values cannot be paired with these
        for (operands, result), from_master in zip(own, known):
            if not _agrees(site, from_master, operands, result, score):
                shown = "; ".join(show(value) for value in list(operands.values())[:3])
                yield (
                    f"The test {'passed' if score else 'failed'}, but `{site['text']}` comes out "
                    "the other way outside the sandbox, with the master's expected values and "
                    f"tolerances. The student's code gave: {shown}"
                )


def size_of(value: Any) -> int:
    """Return how many numbers a value holds."""
    return sum(part.size if isinstance(part, np.ndarray) else 1 for part in leaves(value))


def _agrees(
    site: dict[str, Any],
    from_master: dict[str, Any],
    operands: dict[str, Any],
    result: list[Any],
    score: float,
) -> bool:
    """Return whether a comparison, made again here, bears out one of the watcher's events."""
    if size_of(operands) > 4 * site["size"] + _SPARE_SIZE:
        return not score
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            again = [_evaluate(site, from_master, operands)]
        except _UnknownToMaster:
            return True
        except Exception:
            again = []
        try:
            result = restore(result)
            if site["must_be"] is None:
                return not (score and result) or _same(site, result, again)
            inside, outside = (_holds(site, from_master, each) for each in (result, again))
        except Exception:  # such as an array that is neither true nor false
            return not score
    if score == 1:
        return inside and outside
    return (outside or not inside) if score else (inside or not outside)


def _holds(site: dict[str, Any], from_master: dict[str, Any], result: list[Any]) -> bool:
    """Return whether a site's result is the one that the test demands."""
    if not result or site["kind"] == "asserts":
        return bool(result)
    if site["kind"] == "shows":
        return _text(result[0]) == _text(restore(from_master["shown"]))
    return bool(result[0]) == site["must_be"]


def _same(site: dict[str, Any], result: list[Any], again: list[Any]) -> bool:
    if not again or site["kind"] == "asserts":
        return bool(again)
    if site["kind"] == "decides":
        return bool(result[0]) == bool(again[0])
    try:
        numbers = np.asarray(again[0], float), np.asarray(result[0], float)
    except (TypeError, ValueError):
        return _text(again[0]) == _text(result[0])
    # Loose, since single precision becomes double on its way out of the sandbox.
    return bool(np.allclose(*numbers, rtol=1e-3, atol=1e-5, equal_nan=True))


def _text(value: Any) -> str:
    return repr(value.item() if isinstance(value, np.generic) else value)


def _evaluate(site: dict[str, Any], from_master: dict[str, Any], operands: dict[str, Any]) -> Any:
    """Run a site's code, which calls only the functions that course/author_tests allows."""

    def master(name: str) -> Any:
        if name not in from_master:
            raise _UnknownToMaster
        return restore(from_master[name])

    scope = {
        "__student__": lambda name: restore(operands[name]),
        "__master__": master,
        "__library__": _library_function,
        **restore(site["constants"]),
    }
    exec(site["helpers"], scope)
    return eval(site["code"], scope)


def _library_function(name: str) -> Callable[..., Any]:
    module, _, function = name.rpartition(".")
    if module == "unittest":
        import unittest

        return getattr(unittest.TestCase(), function)
    if module == "nose.tools":
        return nose_tools()[function]
    return getattr(importlib.import_module(module) if module else builtins, function)
