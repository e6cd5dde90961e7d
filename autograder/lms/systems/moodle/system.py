"""Moodle, whose numbers hold for one assignment, and whose worksheet completes its download."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from autograder.gradebook.identity import id_key, same_name
from autograder.gradebook.student import Student
from autograder.gradebook.tables import read_table
from autograder.intake.submission import Download, Person, RosterRow, Submission
from autograder.lms.common.dates import in_zone
from autograder.lms.common.level import DownloadLevel
from autograder.lms.common.people import EXPECTED, PeopleTable
from autograder.lms.common.system import System
from autograder.lms.systems.moodle import download, worksheet
from autograder.lms.systems.moodle.gradebook import GradingWorksheet
from autograder.records.doubts import Cause, Doubt

_DRAFT = Doubt(Cause.NOT_SUBMITTED, "Moodle has this as a draft, not submitted.", group="draft")


class Moodle(System):
    name = "moodle"
    gradebook = GradingWorksheet()

    def read_download(self, level: DownloadLevel) -> Download | None:
        return download.read(level)

    def names_submission(self, folder: str) -> bool:
        return bool(download.NAME.fullmatch(folder))

    def read_roster(self, path: Path) -> PeopleTable | None:
        # Its headings may be in any language, so its header is simply the fullest row.
        table = read_table(path, str, EXPECTED)
        return worksheet.read_students(table) if worksheet.is_worksheet(table) else None

    def may_name_teams(self, work: Download) -> bool:
        return download.may_be_teams([p.name for s in work.submissions for p in s.people])

    def comparable(
        self, people: Sequence[Person], listed: Sequence[Person]
    ) -> tuple[Sequence[Person], Sequence[Person]]:
        names = {id_key(person.lms_id): person.name for person in listed if person.lms_id}
        if names.keys().isdisjoint(id_key(person.lms_id) for person in people):
            # The list is from another assignment.
            return people, [replace(person, lms_id="") for person in listed]

        def is_contradicted(person: Person) -> bool:
            # A team's folder has its group's number. A blind worksheet cannot vouch for a name.
            name = names.get(id_key(person.lms_id), person.name)
            return bool(person.name) and not (name and same_name(person.name, name))

        return [replace(p, lms_id="") if is_contradicted(p) else p for p in people], listed

    def with_roster_row(
        self, submission: Submission, row: RosterRow, zone: tzinfo | None
    ) -> Submission:
        if submission.people[0].lms_id != row.lms_id:  # the worksheet of another assignment
            return submission
        return replace(
            submission,
            submitted=in_zone(row.submitted, zone),
            extended_to=in_zone(row.extended_to, zone),
            marked_late=row.marked_late or None,
            doubts=submission.doubts + (_DRAFT,) * row.draft,
        )

    def lasting_identity(self, person: Person, assignment: str) -> Person:
        return replace(person, lms_id="")

    def feedback_name(self, student: Student) -> str:
        # Moodle takes the number from between the first two underscores.
        name, number = re.sub(r"[_/\\]", " ", student.person.name), student.person.lms_id
        return number and f"{name or 'Participant'}_{number}_assignsubmission_file_/feedback.html"
