"""Staff's decisions on groups of equal answers, and what they do to a result."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from ..records.doubts import Cause
from ..records.result import CheckResult, QuestionResult, Status

DECISIONS_FILE = "decisions.json"
"""The file in `solutions/NAME/` that holds the decisions saved with an assignment."""
_VERSION = 1


@dataclass(frozen=True)
class GroupDecision:
    """What every check of a question earns whose result is in one group."""

    question: str
    group: str
    score: float
    """The share of the check's points, from 0 to 1."""
    comment: str = ""
    """For the students."""


def apply_decisions(
    question_id: str, result: QuestionResult, decisions: Iterable[GroupDecision]
) -> QuestionResult:
    """Return a result as staff decided it, without the doubts that this settles.

    The last decision on a group counts. Store the undecided result, so that one can be undone.
    """
    by_group = {one.group: one for one in decisions if one.question == question_id and one.group}
    if not by_group:
        return result
    checks = [_decided(check, by_group.get(check.group)) for check in result.checks]
    doubts = [d for d in result.doubts if d.cause is not Cause.UNSURE or d.group not in by_group]
    return replace(
        result,
        checks=checks,
        doubts=doubts,
        diagnoses=[] if all(check.passed for check in checks) else result.diagnoses,
        public=result.public and apply_decisions(question_id, result.public, by_group.values()),
    )


def _decided(check: CheckResult, decision: GroupDecision | None) -> CheckResult:
    if decision is None:
        return check
    comment = decision.comment or check.comment
    check = replace(check, score=decision.score, unsure="", comment=comment)
    if decision.score < 1:
        return check
    return replace(check, status=Status.PASSED, failure=None, hint="", comment=decision.comment)


def decisions_text(decisions: Iterable[GroupDecision]) -> str:
    """Return the contents of DECISIONS_FILE. The last decision on a group counts."""
    latest = {(one.question, one.group): asdict(one) for one in decisions}
    entries = [latest[key] for key in sorted(latest)]
    return json.dumps({"version": _VERSION, "decisions": entries}, indent=1) + "\n"


def parse_decisions(text: str) -> list[GroupDecision]:
    """Return the decisions in DECISIONS_FILE, or raise ValueError with the cause."""
    try:
        data = json.loads(text)
        if data["version"] != _VERSION:
            raise ValueError(f"it has version {data['version']}, and only {_VERSION} is known")
        decisions = [GroupDecision(**entry) for entry in data["decisions"]]
    except (KeyError, TypeError):
        raise ValueError("it is not a list of decisions with a version") from None
    for one in decisions:
        if not all(isinstance(part, str) for part in (one.question, one.group, one.comment)):
            raise ValueError("a decision's question, group and comment must be text")
        if not isinstance(one.score, (int, float)) or not 0 <= one.score <= 1:
            raise ValueError(f"the score for '{one.question}' must be from 0 to 1")
    return decisions
