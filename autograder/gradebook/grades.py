"""A class's grades, as every export and page reads them."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from autograder.intake.submission import Person
from autograder.records.doubts import Cause, Doubt
from autograder.settings import Settings

Scores = dict[str, dict[str, float | None]]
"""By student: the score of each question, the penalty and the total."""


@dataclass(frozen=True, slots=True)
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
    doubts: tuple[Doubt, ...] = ()
    """All that is open and could change the total. `finality.why_not_final` reads them."""
    notes: tuple[str, ...] = ()
    """For staff. They hold nothing."""
    days_late: int = 0
    total_set_by_staff: bool = False
    penalty_set_by_staff: bool = False
    excused: bool = False
    due: datetime | None = None
    """The student's own deadline."""

    @property
    def is_held(self) -> bool:
        return bool(self.doubts)

    @property
    def flags(self) -> tuple[str, ...]:
        """The doubts as text, apart from the unmarked answers, which have a column of their own."""
        texts = (doubt.text for doubt in self.doubts if doubt.cause is not Cause.UNMARKED)
        return tuple(dict.fromkeys(texts))  # several checks may be unsure for one reason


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
    settings: Settings = field(default_factory=Settings)
    """What the class was graded with."""
    roster: list[Person] | None = None
    departed: list[Person] = field(default_factory=list)
    """Those who have work in the folder, but were in neither the last download nor its roster."""
    inputs: list[str] = field(default_factory=list)
    """The paths of the download and the roster."""

    @property
    def maximum(self) -> float:
        """What a total is out of. Extra credit can take a total past it."""
        if self.out_of is not None:
            return self.out_of
        return round(sum(p for q, p in self.points.items() if not self.settings.of(q).extra), 5)

    def maximum_so_far(self, grade: Grade) -> float:
        """Return the maximum without the written questions that this student has no mark for."""
        waiting = (self.points[q] for q in grade.unmarked if not self.settings.of(q).extra)
        return round(self.maximum - sum(waiting), 5)

    def lost_points_on(self, grade: Grade) -> list[str]:
        """Return the questions with less than full points, after marks and overrides."""
        if grade.status != "graded":
            return []
        scores = ((q, score) for q, score in grade.scores.items() if not self.settings.of(q).extra)
        return [q for q, score in scores if score is not None and score < self.points[q]]

    def scores(self) -> Scores:
        return {
            g.person.id: {**g.scores, "penalty": g.penalty, "total": g.total} for g in self.grades
        }
