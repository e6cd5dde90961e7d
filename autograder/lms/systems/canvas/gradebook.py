"""Canvas's gradebook, as a roster and as a file to import."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from autograder.gradebook.tables import Row, Spreadsheet, heading_key
from autograder.intake.submission import Person
from autograder.lms.common.gradebook_file import (
    GradebookFile,
    GradeColumn,
    Rows,
    Template,
    number_in,
    plain_heading,
)
from autograder.lms.common.headings import person_columns
from autograder.lms.common.people import PeopleTable, people_in, read_people_table
from autograder.lms.common.scores import OutgoingScores, Score

_HEADING = re.compile(r"(?P<title>.+?) ?\((?P<id>\d+)\)")
# Canvas drops these columns from an import, even where an assignment has such a title.
_TOTALS = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
_IDENTIFYING = (
    *("student", "lastname", "firstname", "id", "sisuserid", "sisloginid", "integrationid"),
    *("rootaccount", "section"),
)


def is_gradebook(table: Spreadsheet) -> bool:
    """Return whether Canvas wrote this table, so that its ID column is Canvas's user id."""
    keys = [key for text in table.header if (key := heading_key(text))]
    starts_alike = keys[:2] == ["student", "id"] or keys[:3] == ["lastname", "firstname", "id"]
    has_sis_ids = "sisloginid" in keys or "sisuserid" in keys
    return "id" in keys and (has_sis_ids or (starts_alike and "section" in keys))


def read_students(table: Spreadsheet) -> PeopleTable:
    user_id = [heading_key(text) for text in table.header].index("id")
    columns = {field: at for field, at in person_columns(table).items() if at != user_id}
    found = people_in(table, {**columns, "lms_id": user_id}).students
    return PeopleTable(table, [(row, s) for row, s in found if not _is_points_row(row)])


def _is_points_row(row: Row) -> bool:
    return "pointspossible" in map(heading_key, row.cells)


class CanvasGradebook(GradebookFile):
    """We write no row of points, because Canvas would change the assignment's points to match."""

    title = "Canvas"
    download = "the gradebook from Canvas (Grades, Export)"
    identifier = "Canvas id, student number or username"
    takes_excused = True

    def parse_heading(self, position: int, text: str) -> GradeColumn | None:
        if not (found := _HEADING.fullmatch(plain_heading(text))):
            return None
        is_total = bool(_TOTALS.search(found["title"]))
        return GradeColumn(position, found["title"], found["id"], is_calculated=is_total)

    def read_template(self, path: Path) -> Template:
        table = read_people_table(path, f"the columns of {self.download}")
        keys = [heading_key(text) for text in table.header]
        if "id" not in keys:
            raise self.not_a_template(path, "column that identifies students")
        identifying = [keys.index(key) for key in _IDENTIFYING if key in keys]
        template = self.template_of(read_students(table), identifying)
        if not (points := next(filter(_is_points_row, table.rows), None)):
            return template
        columns = [replace(c, maximum=number_in(points.get(c.position))) for c in template.columns]
        return replace(template, columns=columns)

    def is_identified(self, person: Person) -> bool:
        return bool(person.lms_id or person.sid or person.username)

    def import_rows(
        self, scores: OutgoingScores, found: list[tuple[Person, Score]], title: str
    ) -> Rows:
        column = GradeColumn(0, title, is_calculated=bool(_TOTALS.search(title)))
        self.check_takes_scores(column, "--column", None)
        scores.notices.append(
            f"Canvas offers '{title}' as a new assignment unless it has that title."
        )
        return [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title],
            *([p.name, p.lms_id, p.sid, p.username, None, score] for p, score in found),
        ]
