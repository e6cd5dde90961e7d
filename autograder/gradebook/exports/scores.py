"""Which score an export gives each student, and who gets none."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.roster import is_ambiguous
from autograder.intake.submission import OVER_LIMIT

UNMARKED = "written answers are unmarked"
AMBIGUOUS = "more than one match is possible"


def why_not_final(grade: Grade, book: Gradebook, auto_only: bool = False) -> str | None:
    """Return why this grade cannot go on a record yet, or None if it can."""
    skipped = book.written if auto_only else ()
    if (grade.automatic if auto_only else grade.total) is None:
        reasons = {"missing": "no submission", "grader_error": "the grader failed"}
        return reasons.get(grade.status, "no score")
    if grade.unmarked and not auto_only:
        return UNMARKED
    if set(grade.unconfirmed) - set(skipped):
        return "a mark or override waits for `autograder confirm`"
    if not grade.total_set_by_staff and any(flag.startswith(OVER_LIMIT) for flag in grade.flags):
        return "over Gradescope's limit on attempts (give a total in overrides.csv)"
    return None


@dataclass
class ExportedScores:
    """A gradebook on its way into one export, with the notices gathered for staff."""

    book: Gradebook
    auto_only: bool
    notices: list[str] = field(default_factory=list)
    _left_out: dict[str, dict[str, None]] = field(default_factory=dict)

    @property
    def points(self) -> dict[str, float]:
        """Return the points of each question that the export covers."""
        skipped = self.book.written if self.auto_only else ()
        return {q: most for q, most in self.book.points.items() if q not in skipped}

    @property
    def maximum(self) -> float:
        """Return what the exported scores are out of."""
        return replace(self.book, points=self.points).maximum

    def final(self, grade: Grade) -> float | None:
        """Return a student's score, or leave them out and return None if it is not final."""
        if reason := why_not_final(grade, self.book, self.auto_only):
            advice = " (mark them, or use --auto-only)" if reason == UNMARKED else ""
            self.leave_out(grade, reason + advice)
            return None
        return grade.automatic if self.auto_only else grade.total

    def for_record(self) -> list[tuple[Grade, float]]:
        """Return the final scores of the students whose identity is certain."""
        ready = []
        for grade in self.book.grades:
            if is_ambiguous(grade.flags):
                self.leave_out(grade, AMBIGUOUS)
            elif (score := self.final(grade)) is not None:
                ready.append((grade, score))
        return ready

    def leave_out(self, grade: Grade, reason: str) -> None:
        self._left_out.setdefault(reason, {})[grade.person.id] = None

    def report(self) -> list[str]:
        """Return the notices, followed by who was left out and why."""
        return self.notices + [
            f"No score exported for {len(ids)}, {reason}: {', '.join(ids)}."
            for reason, ids in self._left_out.items()
        ]
