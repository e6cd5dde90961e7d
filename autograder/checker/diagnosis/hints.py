"""Decide which of the authors' `hint=` texts fit an answer."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from ..questions import Check
from ..result import CheckResult


def keep_fitting_hints(
    checks: Sequence[Check], results: Sequence[CheckResult]
) -> list[CheckResult]:
    """Return `results` without the hints that would mislead.

    A hint is about its own check's edge case, so it fits only an answer that passes the ordinary
    checks: those without a hint. Hidden checks have no say in a public check's hint. A check
    without inputs, such as an imported test, is about one value and always keeps its hint.
    """
    ordinary_failures = [
        check for check, result in zip(checks, results) if not check.hint and not result.passed
    ]
    kept = []
    for check, result in zip(checks, results):
        misleads = any(check.hidden or not failure.hidden for failure in ordinary_failures)
        withheld = result.hint and misleads and any(check.inputs)
        kept.append(dataclasses.replace(result, hint="") if withheld else result)
    return kept
