"""What running a test gave, in whichever style it is written."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Outcome:
    score: float = 1.0
    """The share of its points that the test gave."""
    error: BaseException | None = None
    """The first exception that failed it."""
    problem: str = ""
    """Why it failed, where no exception says so."""
    stderr: str = ""
    metrics: dict[str, float] = field(default_factory=dict)


def share(points: float, out_of: float) -> float:
    """Return a test's own score as a share. Extra credit counts as full marks."""
    return min(max(0.0, points / out_of), 1.0) if out_of else 1.0
