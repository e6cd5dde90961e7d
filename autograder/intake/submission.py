"""Who handed in what, and when."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

OVER_LIMIT = "Gradescope scored this attempt as over the limit"
"""How that flag starts. Such a submission's score is not exported until staff set its total."""
COPY_SUFFIX = r"(?:-\d+| ?\(\d+\)|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
"""The pattern of what a browser or an LMS adds to a name that is taken: -1, (1), or a UUID."""


@dataclass(frozen=True)
class Person:
    """A student, as far as a download or a roster describes them. Unknown fields are empty."""

    id: str
    """Names the student in grades.csv and in the grading folder."""
    name: str = ""
    email: str = ""
    sid: str = ""
    """The institution's student number, as text."""
    username: str = ""
    lms_id: str = ""
    """Canvas's user id, or Moodle's participant number."""


@dataclass(frozen=True)
class Upload:
    """A file or folder on disk, or one member of the batch's zip."""

    name: str
    """What the student called it."""
    path: Path
    member: str | None = None


@dataclass(frozen=True)
class Submission:
    """The attempt that counts, for one student or one group."""

    people: tuple[Person, ...]
    uploads: tuple[Upload, ...]
    submitted: datetime | None = None
    """Always with a time zone; None where the download gives no time."""
    marked_late: bool | None = None
    """Whether the download calls it late, where it says that in place of a time, as Canvas does."""
    flags: tuple[str, ...] = ()
    """Reasons for staff to look."""
    extended_to: datetime | None = None
    """A later due date that the LMS gave one of these students."""
    due: datetime | None = None
    """The due date before any extension, where the LMS gives it. It replaces the config's."""


@dataclass(frozen=True)
class Download:
    """Every submission found at one path."""

    system: str
    """gradescope, canvas, moodle, blackboard, brightspace, nbgrader, git, folder or single."""
    submissions: tuple[Submission, ...]
    notices: tuple[str, ...] = ()
    """For staff: what was skipped or assumed."""
