"""Give Moodle its grades, in its grading worksheet."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradebook.identity import id_key
from autograder.gradebook.tables import Spreadsheet, heading_key, read_table
from autograder.intake.submission import Person
from autograder.lms.common.gradebook_file import GradebookFile, GradeColumn, Rows, Template
from autograder.lms.common.scores import OutgoingScores, Score
from autograder.lms.systems.moodle import worksheet

_NO = {"no", "nein", "non", "nao", "nee", "nej", "nei", "nie", "ei", "ez", "нет", "否", "いいえ"}
_COMMENTS = re.compile(r"feedback|[ck]omm?ent")


class GradingWorksheet(GradebookFile):
    """It is written back whole: it has no other assignment, and Moodle skips rows changed since."""

    title = "Moodle"
    download = "the assignment's grading worksheet from Moodle"
    identifier = "participant number"
    above_maximum = (
        "skip, leaving them with no grade (raise the assignment's maximum grade and export with "
        "--no-scale, or enter these by hand)"
    )

    def read_template(self, path: Path) -> Template:
        table = read_table(path, str, f"the columns of {self.download}")
        keys = [heading_key(text) for text in table.header]
        if "identifier" in keys and "grade" in keys:
            columns, changeable = _english_columns(table, keys)
        else:
            columns, changeable = _columns_by_place(table)
        locked = (row.position for row in table.rows if heading_key(row.get(changeable)) in _NO)
        comments = [at for at, key in enumerate(keys) if _COMMENTS.search(key)]
        return Template(
            table,
            worksheet.read_students(table).students if columns else [],
            columns,
            certain=changeable is not None,
            locked=frozenset(locked),
            comments=comments[-1] if comments else None,
        )

    def check_students(self, template: Template, people: Sequence[Person]) -> None:
        theirs = {id_key(student.lms_id) for _, student in template.students}
        ours = {id_key(person.lms_id) for person in people if person.lms_id}
        if ours and theirs.isdisjoint(ours):
            raise AutograderError(
                f"{template.table.path}: its participant numbers are not those of these "
                f"submissions, so it is for another assignment. Download {self.download}."
            )

    def is_identified(self, person: Person) -> bool:
        return bool(person.lms_id)

    def import_rows(
        self, scores: OutgoingScores, found: list[tuple[Person, Score]], title: str
    ) -> Rows:
        scores.notices.append(
            "This worksheet suits a Moodle shown in English. Moodle skips students who already "
            "have a grade, unless you allow it to overwrite them. If the names in it are those of "
            "teams, do not import it: grade again with Moodle's worksheet as --roster."
        )
        return [
            ["Identifier", "Full name", "Grade", "Last modified (grade)"],
            *([f"Participant {p.lms_id}", p.name, score, None] for p, score in found),
        ]


def _english_columns(table: Spreadsheet, keys: list[str]) -> tuple[list[GradeColumn], int | None]:
    """Return the grade's column and that of "Grade can be changed", wherever they were moved."""
    if "scale" in keys:
        raise AutograderError(
            f"{table.path}: this assignment is graded on a scale. Set its grade type to Point in "
            "Moodle, and download the worksheet again."
        )
    # A spreadsheet may have saved it with decimal commas, but English Moodle reads 7,5 as 7.
    table.decimal = "."
    maximum, changeable = (
        keys.index(key) if key in keys else len(keys)
        for key in ("maximumgrade", "gradecanbechanged")
    )
    points = worksheet.maximum_in(table.rows, maximum)
    return [GradeColumn(keys.index("grade"), "Grade", maximum=points)], changeable


def _columns_by_place(table: Spreadsheet) -> tuple[list[GradeColumn], int | None]:
    """Return the columns that could be the grade; if one is, also "Grade can be changed"."""
    rows = worksheet.participant_rows(table)
    columns = [
        GradeColumn(at, table.header[at], maximum=worksheet.maximum_in(rows, at + 1))
        for at in worksheet.grade_columns(table)
    ]
    named = [column for column in columns if worksheet.is_grade_heading(column.title)]
    return (named, named[0].position + 2) if len(named) == 1 else (columns, None)
