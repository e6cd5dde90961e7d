"""The questions that we ask about a source of submissions."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import tzinfo
from pathlib import Path

from autograder.gradebook.student import Student
from autograder.grading.scheme import Scheme
from autograder.intake.submission import Download, Person, RosterRow, Submission
from autograder.lms.common.gradebook_file import GradebookFile
from autograder.lms.common.level import DownloadLevel
from autograder.lms.common.people import PeopleTable


class System:
    """A plain folder. Each system in `lms/systems/` overrides what differs for it."""

    name = "folder"
    gradebook: GradebookFile | None = None
    """The file through which it takes grades."""
    has_user_ids = False
    """Whether its downloads give each student the same `lms_id` in every assignment."""
    has_unnamed_groups = False
    """Whether a group's work comes with the group's name and the number of only one member."""

    def read_download(self, level: DownloadLevel) -> Download | None:
        """Return the submissions in a download's folder, or None if it is not this system's."""
        return None

    def names_submission(self, folder: str) -> bool:
        """Return whether this system gave a folder its name, so that it is a student's."""
        return False

    def notices(self, scheme: Scheme) -> list[str]:
        """Return what staff should know when they grade this system's download."""
        return []

    def read_roster(self, path: Path) -> PeopleTable | None:
        """Read this system's class list, if the file is one and its headings do not say it all."""
        return None

    def is_test_student(self, person: Person) -> bool:
        return False

    def may_name_teams(self, work: Download) -> bool:
        """Return whether a download's numbers may be those of teams, and so of other students."""
        return False

    def comparable(
        self, people: Sequence[Person], listed: Sequence[Person]
    ) -> tuple[Sequence[Person], Sequence[Person]]:
        """Return a download's people and a roster's, in the form in which they can be paired."""
        return people, listed

    def with_roster_row(
        self, submission: Submission, row: RosterRow, zone: tzinfo | None
    ) -> Submission:
        """Return a submission with what its student's row on the roster says about it."""
        return submission

    def expected_id(self, row: RosterRow) -> str:
        """Return the id for a student whom the download does not name."""
        return row.id

    def lasting_identity(self, person: Person, assignment: str) -> Person:
        """Return the person without what holds for this assignment alone."""
        return person

    def feedback_name(self, student: Student) -> str:
        """Return a page's name in the feedback zip; nothing if the system would not take it."""
        return f"{student.folder}/feedback.html"
