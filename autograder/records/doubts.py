"""A doubt: anything open that could change a student's total."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum


class Cause(str, Enum):
    """Why a grade is in doubt. Staff see doubts grouped by this."""

    UNSURE = "unsure"
    """A fair marker might accept the answer or reject it."""
    REFUSAL = "refusal"
    """The sandbox refused something, such as an import, and that cost points."""
    TIMEOUT = "timeout"
    RULE = "rule"
    """The source breaks one of the question's rules."""
    TWO_GUESSES = "two_guesses"
    LIBRARY_ANSWER = "library_answer"
    """It passes only with a library's function in place of the student's."""
    LOOKUP_TABLE = "lookup_table"
    LEAKAGE = "leakage"
    """Its value is right, but its model seems to have learned from the test set."""
    VERSION = "version"
    """It may have worked with the student's own Python and libraries."""
    TEST_DISAGREES = "test_disagrees"
    """An imported test and the comparison outside the sandbox gave different verdicts."""
    SHARED_FAULT = "shared_fault"
    """It may be wrong only through a fault that has cost an earlier question its points."""
    WEAK_CHECKS = "weak_checks"
    """An answer passed its own checks, but made a later one fail."""
    FILES = "files"
    """The files were damaged or refused, or it is unclear which of them was meant."""
    GRADER_FAULT = "grader_fault"

    # From the download and the roster
    IDENTITY = "identity"
    """It is unclear whose work this is."""
    LATENESS = "lateness"
    """There is a late policy, and it is unknown how late the work is."""
    EXTENSION = "extension"
    """The work is late, and an extension that is not used may be meant for it."""
    ATTEMPT = "attempt"
    """Another attempt may be the one that should count."""
    NOT_SUBMITTED = "not_submitted"
    """The LMS has the work as a draft, or as over the limit on attempts."""

    # From the grading folder
    WORK_CHANGED = "work_changed"
    """A mark or an override was given to earlier work."""
    POINTS_CHANGED = "points_changed"
    """A mark or an override was given out of other points."""
    OVERRIDE = "override"
    """An override hides a score that the checks or a marker have given since."""
    QUESTION_GONE = "question_gone"
    """Staff gave a score for a question that the assignment does not have."""
    CLASH = "clash"
    """A sheet and the store give different scores, and each changed without sight of the other."""
    COURSE_CHANGED = "course_changed"
    """The config, the extensions or the assignment changed after the last run."""
    UNMARKED = "unmarked"


@dataclass(frozen=True)
class Alternative:
    """What the work earns on the other reading of it, which staff can choose in one step."""

    label: str
    """It follows "Count", as in "the earlier attempt" or "draft.ipynb"."""
    scores: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """By question id: the `scores` of its result."""
    days_late: int | None = None
    submitted: datetime | None = None
    """Only for another attempt, as is `days_late`."""


@dataclass(frozen=True)
class Doubt:
    """One open point about one student's work."""

    cause: Cause
    reason: str
    """A whole sentence for staff. It does not name the question."""
    question: str = ""
    """The question's id, or nothing if it is about the whole submission."""
    evidence: dict[str, str] = field(default_factory=dict)
    """What staff need to see to decide, as plain text under a label."""
    group: str = ""
    """Doubts with the same cause, question and group have the same evidence."""
    alternative: Alternative | None = None

    @property
    def text(self) -> str:
        """The reason, after the question's id if it is about one."""
        return f"{self.question}: {self.reason}" if self.question else self.reason
