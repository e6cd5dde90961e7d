"""Decide which of the authors' `hint=` texts fit an answer."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from ..records.questions import Check
from ..records.result import CheckResult


def keep_fitting_hints(
    checks: Sequence[Check], results: Sequence[CheckResult]
) -> list[CheckResult]:
    """Return `results` without the hints that would mislead.

    A hint is about its own check's edge case, so it fits only an answer that passes the ordinary
    checks: those without a hint. If all have hints, the first is the ordinary one. Hidden
    checks have no say in a public check's hint. A check without inputs, such as an imported test,
    is about one value and always keeps its hint.
    """
    pairs = list(zip(checks, results))
    ordinary = [(check, result) for check, result in pairs if not check.hint] or pairs[:1]
    failures = [check for check, result in ordinary if not result.passed]
    kept = []
    for check, result in pairs:
        misleads = any(f.hint != check.hint and (check.hidden or not f.hidden) for f in failures)
        withheld = result.hint and misleads and any(check.inputs)
        kept.append(dataclasses.replace(result, hint="") if withheld else result)
    return kept
