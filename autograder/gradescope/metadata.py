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


@dataclass(frozen=True)
class Metadata:
    submission: Submission
    granted: list[datetime]
    """Due dates that were extended on Gradescope for one of these students."""
    earlier: list[float]
    """The scores of the earlier attempts that count, oldest first."""


def read_metadata(path: Path) -> Metadata:
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError):
        data = {}
    users, now = _list(data, "users"), _time(_get(data, "created_at"))
    people = tuple(
        Person(*(str(_get(user, field) or "") for field in ("email", "name", "email", "sid")))
        for user in users
    )
    common = _time(_get(data, "assignment", "due_date"))
    own = (_time(_get(user, "assignment", "due_date")) for user in users)
    granted = [due for due in own if due and common and due > common]
    earlier = []
    for attempt in _list(data, "previous_submissions"):
        time = _time(_get(attempt, "submission_time"))
        status = _get(attempt, "results", "extra_data", "status")
        # Only attempts whose code was run use up the limit; a regrade may also list later ones.
        counts = not _get(attempt, "autograder_error") and status in (None, "graded", "over_limit")
        if counts and not (time and now and time >= now):
            earlier.append((time.timestamp() if time else 0, _score(_get(attempt, "score"))))
    return Metadata(
        Submission(people, (), now),
        granted,
        [score for _, score in sorted(earlier, key=lambda a: a[0])],
    )


def _get(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _list(data: Any, key: str) -> list[Any]:
    found = _get(data, key)
    return found if isinstance(found, list) else []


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
