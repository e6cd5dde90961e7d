"""A class's grades, as every export and page reads them."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from autograder.intake.submission import Person


@dataclass(frozen=True)
class Grade:
    """One student's row. A score of None is unknown, which is not the same as zero."""

    person: Person
    status: str
    """graded, empty, no_code, wrong_assignment, refused, missing or grader_error."""
    scores: dict[str, float | None]
    """By question id, after staff marks and overrides."""
    raw: float | None
    """The sum of the known scores. None if nothing was submitted or the grader failed."""
    penalty: float
    total: float | None
    """raw less penalty, or what staff set it to."""
    automatic: float | None
    """The total without the written questions."""
    unmarked: tuple[str, ...] = ()
    """Written questions that staff have yet to mark."""
    submitted: datetime | None = None
    file: str = ""
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Gradebook:
    assignment: str
    points: dict[str, float]
    """The maximum of every question, in handout order."""
    written: tuple[str, ...]
    """The questions that staff mark."""
    grades: list[Grade]
    system: str = "folder"
    """Where the submissions came from."""
    notices: list[str] = field(default_factory=list)
    """For staff: things about the whole run."""
    out_of: float | None = None
    """The total, where an otter assignment scales it away from the sum of the points."""

    def scores(self) -> dict[str, dict[str, float | None]]:
        return {
            g.person.id: {**g.scores, "penalty": g.penalty, "total": g.total} for g in self.grades
        }
