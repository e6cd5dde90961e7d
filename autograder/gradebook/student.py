"""One student of a class: who they are, what they handed in, and its result."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from datetime import datetime

from autograder.files import digest
from autograder.gradebook.late import Lateness
from autograder.grading.result import SubmissionResult
from autograder.intake.submission import Person
from autograder.records.doubts import Alternative, Doubt

UNKNOWN_REVISION = "unknown"
"""The revision of a submission whose record was lost from a version 1 folder."""
EARLIER_REVISION = "earlier"
"""The revision of work that was replaced before this store was made."""


@dataclass(frozen=True, slots=True)
class Student:
    person: Person
    result: SubmissionResult = field(default_factory=lambda: SubmissionResult("missing"))
    folder: str = ""
    """Their folder's name in students/. Empty if nothing was submitted."""
    submitted: datetime | None = None
    late: Lateness = field(default_factory=Lateness)
    group: tuple[str, ...] = ()
    """The ids of the other students who share their submission."""
    files: str = ""
    """A digest of the submitted files. Empty if they could not be read."""
    graded_with: str = ""
    """The `stamp` of the grader that gave the result."""
    diagnosed: bool = True
    """False while a wrong answer still waits for its diagnosis."""
    revision: str = ""
    """Identifies the submission: a digest of its files and its time."""
    unchanged_since: dict[str, str] = field(default_factory=dict)
    """For each subject that a resubmission left as it was, the revision that brought it."""
    doubts: tuple[Doubt, ...] = ()
    """Those that come from the download and the roster."""
    notes: tuple[str, ...] = ()
    """For staff. They hold no grade."""
    feedback_name: str = ""
    """The name under which the LMS takes a feedback file back."""
    excused: bool = False
    """By the LMS."""
    earlier: Alternative | None = None
    """The best of their earlier attempts that was graded."""
    compared: str = ""
    """A digest of the download's earlier attempts, once they have been graded."""

    def revision_of(self, subject: str) -> str:
        """Return the revision in which a question, "total" or "penalty" last changed."""
        return self.unchanged_since.get(subject, self.revision)

    def revisions_json(self) -> str:
        """Return the revision of every subject, with that of the submission under an empty key."""
        return json.dumps({"": self.revision, **self.unchanged_since})


def revision_id(files: str, submitted: datetime | None) -> str:
    """Return what identifies a submission, given the digest of its files."""
    return digest(files, submitted and submitted.timestamp())
