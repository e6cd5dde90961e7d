"""Where each LMS's own file keeps its students, its assignments and their points."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradebook import moodle_worksheet
from autograder.gradebook.exports.columns import GradeColumn, number_in, parse_heading
from autograder.gradebook.headings import person_columns
from autograder.gradebook.roster_columns import people_rows, read_people_table
from autograder.gradebook.tables import Row, Spreadsheet, heading_key, read_table
from autograder.intake.submission import Person

DOWNLOADS = {
    "canvas": "the gradebook from Canvas (Grades, Export)",
    "moodle": "the assignment's grading worksheet from Moodle",
    "blackboard": "the Grade Centre from Blackboard (Work Offline)",
    "brightspace": "the grades from Brightspace (Export, with points grades)",
}
_NO = {"no", "nein", "non", "nao", "nee", "nej", "nei", "nie", "ei", "ez", "нет", "否", "いいえ"}


@dataclass(frozen=True)
class TemplateLayout:
    table: Spreadsheet
    students: list[tuple[Row, Person]]
    columns: list[GradeColumn]
    certain: bool = False
    """The file is for one assignment, and its grade column is known."""
    locked: frozenset[int] = frozenset()
    """Positions of rows that the LMS will not change."""


def read_layout(path: Path, to: str) -> TemplateLayout:
    """Read the file that the LMS `to` exports, refusing one that it could not have written."""
    layout = _worksheet_layout(path) if to == "moodle" else _gradebook_layout(path, to)
    if not layout.columns or not layout.students:
        raise _not_template(path, to, "students" if layout.columns else "assignment column")
    return layout


def _not_template(path: Path, to: str, lacks: str) -> AutograderError:
    return AutograderError(
        f"{path}: has no {lacks} as {to.title()} writes it. Check --to, create the assignment in "
        f"{to.title()} if need be, and download {DOWNLOADS[to]}."
    )


def _gradebook_layout(path: Path, to: str) -> TemplateLayout:
    table = read_people_table(path, f"the columns of {DOWNLOADS[to]}")
    headings, has_username = (
        set(map(heading_key, table.header)),
        "username" in person_columns(table),
    )
    identifies_students = {
        "canvas": "id" in headings,
        "blackboard": has_username,
        "brightspace": has_username or "orgdefinedid" in headings,
    }
    if not identifies_students[to]:
        raise _not_template(path, to, "column that identifies students")
    parsed = (parse_heading(to, position, text) for position, text in enumerate(table.header))
    columns = [column for column in parsed if column]
    points = next((r for r in table.rows if "pointspossible" in map(heading_key, r.cells)), None)
    if to == "canvas" and points:
        columns = [replace(c, maximum=number_in(points.get(c.position))) for c in columns]
    return TemplateLayout(table, people_rows(table), columns)


def _worksheet_layout(path: Path) -> TemplateLayout:
    table = read_table(path, str, f"the columns of {DOWNLOADS['moodle']}")
    names = [heading_key(text) for text in table.header]
    if "identifier" in names and "grade" in names:
        if "scale" in names:
            raise AutograderError(
                f"{path}: this assignment is graded on a scale. Set its grade type to Point in "
                "Moodle, and download the worksheet again."
            )
        # A spreadsheet may have saved it with decimal commas, but English Moodle reads 7,5 as 7.
        table.decimal = "."
        # By heading where we can read it, in case the columns have been rearranged.
        maximum, changeable = (
            names.index(name) if name in names else len(names)
            for name in ("maximumgrade", "gradecanbechanged")
        )
        points = moodle_worksheet.maximum_in(table.rows, maximum)
        column = GradeColumn(names.index("grade"), "Grade", maximum=points)
        return TemplateLayout(
            table, people_rows(table), [column], True, _locked_rows(table, changeable)
        )

    rows = moodle_worksheet.participant_rows(table)
    columns = [
        GradeColumn(c, table.header[c], maximum=moodle_worksheet.maximum_in(rows, c + 1))
        for c in moodle_worksheet.grade_columns(table)
    ]
    named = [column for column in columns if moodle_worksheet.is_grade_heading(column.title)]
    students = people_rows(table, as_worksheet=True)
    if len(named) != 1:
        return TemplateLayout(table, students, columns)
    return TemplateLayout(table, students, named, True, _locked_rows(table, named[0].position + 2))


def _locked_rows(table: Spreadsheet, changeable_column: int) -> frozenset[int]:
    return frozenset(r.position for r in table.rows if heading_key(r.get(changeable_column)) in _NO)
