"""One error costs points once: weigh a question's own run against one with right helpers."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from .result import CheckResult, Failure, Status

_ONLY_WITH_OWN = Failure("This passes only with your own, wrong, earlier answer.")


def weighted_score(results: Sequence[CheckResult], points: Sequence[float]) -> float:
    """Return the points that `results` earn. Checks without points break ties."""
    return sum(result.score * (worth + 1e-9) for result, worth in zip(results, points))


def forgive(
    own: Sequence[CheckResult], helped: Sequence[CheckResult], points: Sequence[float]
) -> list[CheckResult]:
    """Return the scores of whichever run earns more, with only the text of the student's own.

    `helped` ran beside the reference's helpers, so nothing that it said or drew may be shown.
    """
    if weighted_score(helped, points) <= weighted_score(own, points):
        return list(own)
    return [_with_score_of(mine, other) for mine, other in zip(own, helped)]


def _with_score_of(own: CheckResult, helped: CheckResult) -> CheckResult:
    if helped.score == own.score:
        return own
    if helped.passed:
        return CheckResult(own.title, own.hidden, Status.FORGIVEN, 1.0, metrics=own.metrics)
    if own.passed:
        return CheckResult(own.title, own.hidden, Status.WRONG, helped.score, _ONLY_WITH_OWN)
    return dataclasses.replace(own, score=helped.score)
