"""What staff decide about a student's work: marks for written answers, and overrides."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from typing import Literal

from autograder.grading.scheme import Scheme, exact, rounded
from autograder.intake.regrade import Regrade
from autograder.judging.decisions import GroupDecision
from autograder.records.doubts import Doubt

Kind = Literal["mark", "override"]
TOTAL, PENALTY = "total", "penalty"
EXCUSED = "EX"
"""As a total, it excuses a student from the assignment."""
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
    from_full: bool = False
    """Whether the question's rubric starts from full points, not from 0."""


@dataclass(frozen=True)
class LineComment:
    """What a marker wrote about one line of a student's code."""

    label: str
    line: int
    code: str
    text: str
    author: str = ""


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
    excused: bool = False
    """It is a total of EX, which gives no score and outlasts any resubmission."""

    def score(self, maximum: float) -> float | None:
        """Return the points that it gives, from 0 to `maximum`, or None if it gives none."""
        if self.typed_score is not None:
            return min(self.typed_score, maximum)
        if not self.items:
            return None
        start = exact(maximum) if self.items[0].from_full else Fraction()
        points = start + sum(exact(item.points) for item in self.items)
        return min(max(rounded(points), 0.0), maximum)

    @property
    def gives_score(self) -> bool:
        return self.typed_score is not None or bool(self.items)


@dataclass(frozen=True)
class SheetScore:
    """What a row of a sheet says."""

    score: float | str | None = None
    """A number of points, or EXCUSED."""
    comment: str = ""
    """For an override, its reason."""

    @classmethod
    def of(cls, decision: Decision, maximum: float) -> SheetScore:
        score = EXCUSED if decision.excused else decision.score(maximum)
        return cls() if score is None else cls(score, decision.comment)

    def agrees_with(self, other: SheetScore) -> bool:
        """Return whether two rows say the same, allowing for what saving a spreadsheet changes."""
        mine, theirs = self.score, other.score
        if mine is None or theirs is None:
            return mine is theirs
        if isinstance(mine, str) or isinstance(theirs, str):
            same_score = mine == theirs
        else:
            same_score = abs(mine - theirs) < 1e-5
        return same_score and self.comment.split() == other.comment.split()

    def __str__(self) -> str:
        if self.score is None:
            return "no score"
        score = self.score if isinstance(self.score, str) else f"{self.score:g}"
        return score + (f" ('{self.comment[:60]}')" if self.comment else "")


@dataclass(frozen=True)
class Clash:
    """An edit in a sheet that was made without sight of the stored score, and so was not taken."""

    id: int
    target: DecisionTarget
    typed: SheetScore
    file: str
    revision: str
    out_of: float

    @property
    def key(self) -> str:
        """Names it in the ruling that ends it."""
        return f"clash {self.id}"


@dataclass(frozen=True)
class Ruling:
    """How staff settled a doubt."""

    choice: str
    days_late: int | None = None
    """If it settles how late the work is."""


@dataclass(frozen=True)
class StaffDecisions:
    """All that bears on one student's grade apart from their work. Some may be about older work."""

    marks: dict[str, Decision] = field(default_factory=dict)
    overrides: dict[str, Decision] = field(default_factory=dict)
    clashes: list[Clash] = field(default_factory=list)
    """Those that are open."""
    rulings: dict[str, Ruling] = field(default_factory=dict)
    """By the doubt's key."""
    groups: tuple[GroupDecision, ...] = ()
    """The whole class's."""
    found_doubts: list[Doubt] = field(default_factory=list)
    """About the course and the sheets, as they were last read."""
    line_comments: list[LineComment] = field(default_factory=list)
    regrades: list[Regrade] = field(default_factory=list)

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
