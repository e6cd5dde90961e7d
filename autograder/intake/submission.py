"""Who handed in what, and when."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.intake.regrade import Regrade
from autograder.records.doubts import Doubt

COPY_SUFFIX = r"(?:-\d+| ?\(\d+\)|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
"""The pattern of what a browser or an LMS adds to a name that is taken: -1, (1), or a UUID."""


@dataclass(frozen=True, slots=True)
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
    """The LMS's own number for them, which in some systems holds for one assignment only."""


@dataclass(frozen=True)
class RosterRow(Person):
    """A student on a roster. An LMS's list for one assignment also describes their work."""

    team: str = ""
    submitted: datetime | None = None
    """As the roster shows it, which may be without a time zone. So is `extended_to`."""
    extended_to: datetime | None = None
    marked_late: bool = False
    draft: bool = False
    excused: bool = False
    assigned: bool = True
    download: str = ""
    """A stamp of the download that `submitted` was first used with."""

    @property
    def person(self) -> Person:
        return Person(self.id, self.name, self.email, self.sid, self.username, self.lms_id)


@dataclass(frozen=True)
class Upload:
    """A file or folder on disk, or one member of the batch's zip."""

    name: str
    """What the student called it."""
    path: Path
    member: str | None = None


@dataclass(frozen=True)
class Submission:
    """An attempt, usually the latest, by one student or one group."""

    people: tuple[Person, ...]
    uploads: tuple[Upload, ...]
    submitted: datetime | None = None
    """Always with a time zone; None where the download gives no time."""
    marked_late: bool | None = None
    """Whether the download calls it late, where it says that in place of a time, as Canvas does."""
    doubts: tuple[Doubt, ...] = ()
    extended_to: datetime | None = None
    """A later due date that the LMS gave one of these students."""
    due: datetime | None = None
    """The due date before any extension, where the LMS gives it. It replaces the config's."""
    earlier: tuple[Submission, ...] = ()
    """The earlier attempts that the download holds, the latest first. Some lack their files."""
    feedback_name: str = ""
    """The file name under which the LMS takes feedback on it, if that depends on the attempt."""


@dataclass(frozen=True)
class Download:
    """Every submission found at one path."""

    system: str
    """The name of one of `lms.systems.SYSTEMS`, or else folder or single."""
    submissions: tuple[Submission, ...]
    notices: tuple[str, ...] = ()
    """For staff: what was skipped or assumed."""
    roster: tuple[RosterRow, ...] = ()
    """The class list, where the download has one."""
    regrades: tuple[Regrade, ...] = ()
