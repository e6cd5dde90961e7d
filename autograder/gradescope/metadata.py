"""Read submission_metadata.json, which may be missing, empty or of a newer shape."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from dateutil.parser import isoparse

from autograder.intake.submission import Person, Submission

STATUSES_BEFORE = "statuses_before"
"""The key in `extra_data` under which each run passes on the statuses of the attempts before it."""


@dataclass(frozen=True)
class EarlierAttempt:
    time: str
    """As Gradescope writes it. It identifies the attempt."""
    score: float
    status: str | None
    """The `extra_data.status` of its results, or None if that is no longer known."""
    results: dict[str, Any]
    """Gradescope promises these only for the latest earlier attempt."""


@dataclass(frozen=True)
class Metadata:
    submission: Submission
    due: datetime | None
    """The class's due date on Gradescope."""
    earlier: list[EarlierAttempt]
    """Oldest first."""


def read_metadata(path: Path) -> Metadata:
    """Return what the file says. Whatever it lacks is empty."""
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError):
        data = {}
    users, submitted = _list(data, "users"), _time(_get(data, "created_at"))
    people = tuple(
        Person(*(str(_get(user, field) or "") for field in ("email", "name", "email", "sid")))
        for user in users
    )
    due = _time(_get(data, "assignment", "due_date"))
    own = (_time(_get(user, "assignment", "due_date")) for user in users)
    extended_to = max((date for date in own if date and due and date > due), default=None)
    earlier = _earlier_attempts(_list(data, "previous_submissions"), submitted)
    return Metadata(Submission(people, (), submitted, extended_to=extended_to), due, earlier)


def _earlier_attempts(listed: list[Any], submitted: datetime | None) -> list[EarlierAttempt]:
    passed_on: dict[str, str] = {}
    for attempt in listed:
        passed_on |= _dict(attempt, "results", "extra_data", STATUSES_BEFORE)
    found = []
    for attempt in listed:
        written = str(_get(attempt, "submission_time"))
        time = _time(written)
        if time and submitted and time >= submitted:  # a regrade also lists later attempts
            continue
        status = _get(attempt, "results", "extra_data", "status") or passed_on.get(written)
        if _get(attempt, "autograder_error"):
            status = "grader_error"
        score, results = _score(_get(attempt, "score")), _dict(attempt, "results")
        found.append(
            (time.timestamp() if time else 0, EarlierAttempt(written, score, status, results))
        )
    return [attempt for _, attempt in sorted(found, key=lambda pair: pair[0])]


def _get(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _list(data: Any, key: str) -> list[Any]:
    found = _get(data, key)
    return found if isinstance(found, list) else []


def _dict(data: Any, *keys: str) -> dict[str, Any]:
    found = _get(data, *keys)
    return found if isinstance(found, dict) else {}


def _time(text: Any) -> datetime | None:
    try:
        time = isoparse(text)
    except (ValueError, TypeError, AttributeError):
        return None
    return time if time.tzinfo else None


def _score(value: Any) -> float:
    try:
        return float(value) if math.isfinite(float(value)) else 0.0
    except (TypeError, ValueError):
        return 0.0
