"""What staff decide about a student's work: marks for written answers, and overrides."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from typing import Literal

from autograder.grading.scheme import Scheme, exact, rounded

Kind = Literal["mark", "override"]
TOTAL, PENALTY = "total", "penalty"
SHEETS: dict[Kind, str] = {"mark": "marks.csv", "override": "overrides.csv"}


@dataclass(frozen=True)
class DecisionTarget:
    """What a decision is about."""

    kind: Kind
    student: str
    subject: str
    """A question id. For an override it may also be "total" or "penalty"."""


@dataclass(frozen=True)
class RubricItem:
    """A remark with points, which markers apply to many answers of one question."""

    id: int
    question: str
    text: str
    points: float
    """Negative for a deduction."""
    version: int = 0


@dataclass(frozen=True)
class Decision:
    """A mark or an override, as it was saved once. With no score and no items it gives nothing."""

    target: DecisionTarget
    typed_score: float | None = None
    """It counts in place of the items' points."""
    comment: str = ""
    """For an override, its reason."""
    items: tuple[RubricItem, ...] = ()
    revision: str = ""
    """The revision of the work that it was given to."""
    out_of: float = 0
    """What the subject was worth at the time."""
    replaced: float | None = None
    """What the checks gave the subject at the time."""
    version: int = 0
    author: str = ""
    """A marker's name, or the name of the sheet that it was read from."""
    time: datetime | None = None

    def score(self, maximum: float) -> float | None:
        """Return the points that it gives, from 0 to `maximum`, or None if it gives none.

        Items add up from 0, unless there are only deductions: those come off the maximum.
        """
        if self.typed_score is not None:
            return min(self.typed_score, maximum)
        if not self.items:
            return None
        points = [exact(item.points) for item in self.items]
        start = exact(maximum) if min(points) < 0 and max(points) <= 0 else Fraction()
        return min(max(rounded(start + sum(points)), 0.0), maximum)

    @property
    def gives_score(self) -> bool:
        return self.typed_score is not None or bool(self.items)


@dataclass(frozen=True)
class SheetConflict:
    """A row of a sheet that was edited while the same score was changed in the browser."""

    target: DecisionTarget
    score: float | None
    """What the sheet says. The stored decision is the other side."""
    comment: str


@dataclass(frozen=True)
class StaffDecisions:
    """The latest decisions about one student. Some may be about work that has since changed."""

    marks: dict[str, Decision] = field(default_factory=dict)
    overrides: dict[str, Decision] = field(default_factory=dict)
    conflicts: list[SheetConflict] = field(default_factory=list)

    def all(self) -> list[Decision]:
        return [*self.marks.values(), *self.overrides.values()]

    def of_kind(self, kind: Kind) -> dict[str, Decision]:
        return self.marks if kind == "mark" else self.overrides


def maxima(scheme: Scheme, kind: Kind) -> dict[str, float]:
    """Return the subjects that a kind of decision can be about, each with its highest score."""
    points = {question: rounded(each.points) for question, each in scheme.questions.items()}
    if kind == "mark":
        return {question: points[question] for question in scheme.written}
    extra = sum(each.points for each in scheme.questions.values() if each.extra)
    return dict.fromkeys((TOTAL, PENALTY), rounded(scheme.total + extra)) | points
