"""The figures that a submission puts on the assignment's leaderboard."""

from __future__ import annotations

import math

from autograder.grading.result import SubmissionResult
from autograder.records.result import CheckResult, QuestionResult, Status
from autograder.settings import Settings


def leaderboard_values(settings: Settings, result: SubmissionResult) -> dict[str, float]:
    """Return the submission's value for each of the leaderboard's metrics that it has.

    If several checks report a metric, the first hidden one counts, or else the first public one.
    """
    checks = [check for question in result.questions.values() for check in _ranked(question)]
    values = {}
    for metric in settings.leaderboard:
        if reporting := [check for check in checks if metric in check.metrics]:
            values[metric] = max(reporting, key=lambda check: check.hidden).metrics[metric]
    return {metric: value for metric, value in values.items() if math.isfinite(value)}


def _ranked(question: QuestionResult) -> list[CheckResult]:
    """Return the checks whose metrics may be ranked."""
    # A model that fails on the held-out data must not be ranked by its figure on the public data.
    lost_hidden = any(c.hidden and not c.passed and not c.metrics for c in question.checks)
    own = (check for check in question.checks if check.status is not Status.FORGIVEN)
    return [check for check in own if check.hidden or not lost_hidden]
