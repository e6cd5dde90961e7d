"""A doubt: anything open that could change a student's total."""

from __future__ import annotations

from dataclasses import dataclass, field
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
    VERSION = "version"
    """It may have worked with the student's own Python and libraries."""
    TEST_DISAGREES = "test_disagrees"
    """An imported test and the comparison outside the sandbox gave different verdicts."""
    WEAK_CHECKS = "weak_checks"
    """An answer passed its own checks, but made a later one fail."""
    FILES = "files"
    """The files were damaged or refused, or it is unclear which of them was meant."""
    GRADER_FAULT = "grader_fault"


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
