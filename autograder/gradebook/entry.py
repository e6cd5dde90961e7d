"""One student's line in the grading folder: enough for the gradebook and the report."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from functools import lru_cache
from typing import Any

from autograder.files import digest
from autograder.gradebook.grades import Grade
from autograder.gradebook.late import Lateness
from autograder.gradebook.sheets import Mark
from autograder.intake.submission import Person
from autograder.judging.result import SubmissionResult
from autograder.judging.scheme import Scheme, exact, rounded

Marks = dict[tuple[str, str], Mark]
_UNSCORED = ("missing", "grader_error")
_fraction = lru_cache(maxsize=4096)(Fraction)


@dataclass(frozen=True)
class Verdicts:
    """A SubmissionResult without its text."""

    status: str
    file: str = ""
    passed: dict[str, str] = field(default_factory=dict)
    """For each question, a 1 or a 0 for each check."""
    mistakes: dict[str, str] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    written: str = ""
    """A digest of the written answers."""

    @classmethod
    def of(cls, result: SubmissionResult) -> Verdicts:
        answers = result.questions.items()
        return cls(
            result.status,
            result.file,
            {q: "".join("01"[c.passed] for c in a.checks) for q, a in answers},
            {q: a.mistake.name for q, a in answers if a.mistake},
            {q: a.fingerprint for q, a in answers if a.fingerprint},
            result.all_flags(),
            result.gaps,
            digest(result.written),
        )


@dataclass(frozen=True)
class Entry:
    person: Person
    folder: str
    """Its name in students/; empty if nothing was submitted."""
    verdicts: Verdicts
    submitted: str = ""
    late: Lateness = field(default_factory=Lateness)
    flags: list[str] = field(default_factory=list)
    """From the download and the roster."""
    stamp: str = ""
    """A digest of all that the student's files were made from; empty if they must be remade."""

    def to_data(self) -> dict[str, Any]:
        return {**vars(self), **{k: vars(getattr(self, k)) for k in ("person", "verdicts", "late")}}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Entry:
        kinds: dict[str, Any] = {"person": Person, "verdicts": Verdicts, "late": Lateness}
        return cls(**{**data, **{name: kind(**data[name]) for name, kind in kinds.items()}})


def grade_of(entry: Entry, scheme: Scheme, marks: Marks, overrides: Marks) -> Grade:
    """Apply points, staff marks, overrides and the late penalty, in that order."""
    student, verdicts = entry.person.id, entry.verdicts
    scores: dict[str, Fraction | None] = {}
    for question, worth in scheme.questions.items():
        mark = overrides.get((student, question)) or marks.get((student, question))
        if mark:
            scores[question] = exact(mark.score)
        elif question in scheme.written or verdicts.status in _UNSCORED:
            scores[question] = None
        else:
            scores[question] = worth.points_for([int(b) for b in verdicts.passed.get(question, "")])
    written = [scores[question] for question in scheme.written]
    automatic = [scores[question] for question in scheme.automatic]
    raw = total = part = None
    penalty, share = Fraction(), _fraction(entry.late.share)
    if all(score is not None for score in automatic):
        part = scheme.scaled(sum(filter(None, automatic), Fraction()))
        raw = part + sum(filter(None, written))
        given = overrides.get((student, "penalty"))
        penalty = min(raw, exact(given.score)) if given else raw * share
        total, part = raw - penalty, part - (penalty * part / raw if penalty else 0)
    unmarked = [q for q in scheme.written if scores[q] is None and verdicts.status != "missing"]
    if given := overrides.get((student, "total")):
        total, unmarked = exact(given.score), []
        part = min(
            max(total - sum(filter(None, written)), Fraction()), scheme.scaled(scheme.possible)
        )
    settled = (student, "penalty") in overrides or (student, "total") in overrides
    return Grade(
        person=entry.person,
        status=verdicts.status,
        scores={question: _number(score) for question, score in scores.items()},
        raw=_number(raw),
        penalty=rounded(penalty),
        total=_number(total),
        automatic=_number(part),
        unmarked=tuple(unmarked),
        submitted=datetime.fromisoformat(entry.submitted) if entry.submitted else None,
        file=verdicts.file,
        flags=(*entry.flags, *verdicts.flags, *filter(None, ["" if settled else entry.late.flag])),
    )


def _number(points: Fraction | None) -> float | None:
    return None if points is None else rounded(points)
