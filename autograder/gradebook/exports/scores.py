"""Which score an export gives each student, and who gets none."""

from __future__ import annotations

from dataclasses import dataclass, field

from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.roster import is_ambiguous

AMBIGUOUS = "more than one match is possible"


@dataclass
class Scores:
    book: Gradebook
    auto_only: bool
    notices: list[str] = field(default_factory=list)
    _left: dict[str, list[str]] = field(default_factory=dict)

    @property
    def points(self) -> dict[str, float]:
        skipped = self.book.written if self.auto_only else ()
        return {q: most for q, most in self.book.points.items() if q not in skipped}

    @property
    def most(self) -> float:
        return sum(self.points.values()) if self.book.out_of is None else self.book.out_of

    def final(self, grade: Grade) -> float | None:
        """None, with the student listed, when the score is not known in full."""
        score = grade.automatic if self.auto_only else grade.total
        if score is None:
            reasons = {"missing": "no submission", "grader_error": "the grader failed"}
            self.leave(grade, reasons.get(grade.status, "no score"))
        elif grade.unmarked and not self.auto_only:
            self.leave(grade, "written answers are unmarked (mark them, or use --auto-only)")
            return None
        return score

    def for_record(self) -> list[tuple[Grade, float]]:
        """The scores that can go on a named student's record."""
        ready = []
        for grade in self.book.grades:
            if is_ambiguous(grade.flags):
                self.leave(grade, AMBIGUOUS)
            elif (score := self.final(grade)) is not None:
                ready.append((grade, score))
        return ready

    def leave(self, grade: Grade, reason: str) -> None:
        self._left.setdefault(reason, []).append(grade.person.id)

    def report(self) -> list[str]:
        return self.notices + [
            f"No score exported for {len(ids)}, {reason}: {', '.join(ids)}."
            for reason, ids in self._left.items()
        ]
