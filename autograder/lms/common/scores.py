"""Which score each student gets on a record, and who gets none."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from autograder.errors import AutograderError
from autograder.gradebook.decisions import EXCUSED
from autograder.gradebook.finality import IS_EXCUSED, UNMARKED, why_not_final
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.tables import number_text

AMBIGUOUS = "more than one match is possible"

Score = float | str
"""Points, or EXCUSED."""


@dataclass
class OutgoingScores:
    """A gradebook on its way out, with the notices gathered for staff."""

    book: Gradebook
    auto_only: bool = False
    notices: list[str] = field(default_factory=list)
    _left_out: dict[str, dict[str, None]] = field(default_factory=dict)

    @property
    def points(self) -> dict[str, float]:
        """Return the points of each question that the scores cover."""
        skipped = self.book.written if self.auto_only else ()
        return {q: most for q, most in self.book.points.items() if q not in skipped}

    @property
    def maximum(self) -> float:
        """Return what the scores are out of."""
        return replace(self.book, points=self.points).maximum

    def final(self, grade: Grade) -> Score | None:
        """Return a student's score, or leave them out and return None if it is not final."""
        reason = why_not_final(grade, self.book, self.auto_only)
        if reason == IS_EXCUSED:
            return EXCUSED
        if reason:
            self.leave_out(
                grade, reason + " (mark them, or use --auto-only)" * (reason == UNMARKED)
            )
            return None
        return grade.automatic if self.auto_only else grade.total

    def all_final(self) -> list[tuple[Grade, Score]]:
        scores = ((grade, self.final(grade)) for grade in self.book.grades)
        return [(grade, score) for grade, score in scores if score is not None]

    def factor(self, where: str, worth: float | None, scale: bool | None) -> float:
        """Return what turns our points into the LMS's. If they differ, staff have to choose."""
        ours = number_text(self.maximum)
        if scale and not (worth and self.maximum):
            raise AutograderError(
                f"{where} has no points, or ours are worth none, so scores out of {ours} cannot "
                "be scaled. Set its points in the LMS, or use --no-scale."
            )
        if worth is None:
            self.notices.append(f"{where} gives no points: check that they are {ours}.")
            return 1
        if abs(worth - self.maximum) < 0.005:
            return 1
        theirs = number_text(worth)
        if scale is None:
            raise AutograderError(
                f"{where} is worth {theirs} points, but these grades are out of {ours}. Add "
                f"--scale to convert them to {theirs}, or --no-scale to enter them as they are."
            )
        self.notices.append(
            f"Scaled from {ours} points to {theirs}."
            if scale
            else f"Not scaled: scores out of {ours} are in a column worth {theirs}."
        )
        return worth / self.maximum if scale else 1

    def leave_out(self, grade: Grade, reason: str) -> None:
        self._left_out.setdefault(reason, {})[grade.person.id] = None

    def report(self, lacking: str = "No score exported") -> list[str]:
        """Return the notices, followed by who was left out and why."""
        return self.notices + [
            f"{lacking} for {len(ids)}, {reason}: {', '.join(ids)}."
            for reason, ids in self._left_out.items()
        ]


def scaled(score: Score, factor: float, places: int = 2) -> Score:
    return score if isinstance(score, str) or factor == 1 else round(score * factor, places)
