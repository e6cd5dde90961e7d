"""Later deadlines for single students. This also runs on Gradescope, so it imports little."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from pathlib import Path

from autograder.errors import AutograderError, suggest
from autograder.gradebook.identity import PersonIndex, answers_to, describe, id_key, name_key
from autograder.gradebook.sheets.columns import STUDENT, StaffSheet
from autograder.gradebook.tables import Row, heading_key
from autograder.intake.submission import Person
from autograder.intake.times import parse_time
from autograder.records.doubts import Cause, Doubt

_COLUMNS = {
    "student": STUDENT,
    "due": "due duedate newdue newduedate deadline newdeadline",
    "days": "days extradays",
    "hours": "hours extrahours",
    "assignment": "assignment",
    "reason": "reason",
}
_MOST_DAYS = 999
# Also those that we cannot read, so that they get an error and are not passed over.
_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class Extension:
    student: str
    """Any identifier, as staff typed it."""
    due: datetime | None
    extra: timedelta | None
    assignment: str
    """Empty for every assignment."""
    line: int
    file: str = "extensions.csv"

    def deadline(self, class_due: datetime) -> datetime:
        """Return the due date that this row gives."""
        return self.due or class_due + (self.extra or timedelta())


def course_extensions(root: Path, zone: tzinfo | None) -> list[Extension]:
    """Return the rows of a course's extensions.csv and extensions.xlsx."""
    paths = (p for p in sorted(root.glob("[eE]xtensions.*")) if p.suffix.lower() in _SHEET_SUFFIXES)
    return [extension for path in paths for extension in read_extensions(path, zone)]


def read_extensions(path: Path, zone: tzinfo | None) -> list[Extension]:
    """Return the rows of one sheet of extensions, or none if the file is missing."""
    if not path.exists():
        return []
    sheet = StaffSheet(path, _COLUMNS, ("student",))
    if sheet.table.header and not {"due", "days", "hours"} & set(sheet.columns):
        raise AutograderError(f"{path}: has no 'due', 'days' or 'hours' column. Add one of them.")
    found: dict[tuple[str, str], Extension] = {}
    for row in sheet.rows:
        if row.cells[0].startswith("# "):
            continue
        new = _extension(sheet, row, zone)
        old = found.setdefault((new.student.casefold(), heading_key(new.assignment)), new)
        if (old.due, old.extra) != (new.due, new.extra):
            raise sheet.table.error(
                row, f"{new.student} has a different extension on line {old.line}. Keep one."
            )
    return list(found.values())


def _extension(sheet: StaffSheet, row: Row, zone: tzinfo | None) -> Extension:
    table = sheet.table
    table.check_width(row)
    student, due_text = sheet.text(row, "student"), sheet.text(row, "due")
    if not student:
        raise table.error(row, "names no student. Fill in the student, or delete the row.")
    due = extra = None
    for unit, most in (("days", _MOST_DAYS), ("hours", 24 * _MOST_DAYS)):
        if sheet.text(row, unit):
            amount = sheet.number(row, unit, most)
            if not 0 <= amount <= most:
                raise table.error(row, f"{unit} is {amount:g}. Give a number from 0 to {most}.")
            extra = (extra or timedelta()) + timedelta(**{unit: amount})
    if due_text and extra is not None:
        raise table.error(row, "gives both a due date and extra time. Keep one.")
    if due_text:
        try:
            due = parse_time(due_text, zone, deadline=True)
        except ValueError as error:
            example = "2030-01-15 23:59" + ("" if zone else " -05:00")
            raise table.error(row, f"'{due_text}' {error}. Write it like {example}.") from None
    elif extra is None:
        raise table.error(row, f"gives {student} no due date, days or hours. Fill in one.")
    assignment = sheet.text(row, "assignment")
    if assignment.casefold() in ("*", "all"):
        assignment = ""
    return Extension(student, due, extra, assignment, row.line, table.path.name)


@lru_cache(maxsize=8192)
def _keys(student: str) -> tuple[str, str]:
    return id_key(student), name_key(student)


def _applies(extension: Extension, assignment: str) -> bool:
    return not extension.assignment or heading_key(extension.assignment) == heading_key(assignment)


def extensions_of_assignment(extensions: Sequence[Extension], assignment: str) -> list[Extension]:
    """Return the rows for this assignment, and those for every assignment."""
    return [extension for extension in extensions if _applies(extension, assignment)]


def extensions_by_student(
    extensions: Sequence[Extension], people: Sequence[Person]
) -> dict[str, list[Extension]]:
    """Return the rows that name each of `people`, by id, without comparing every pair."""
    index, found = PersonIndex(people if extensions else ()), defaultdict(list)
    for extension in extensions:
        for position in index.knows(*_keys(extension.student)):
            found[people[position].id].append(extension)
    return found


def extension_for(
    extensions: Sequence[Extension], person: Person, assignment: str
) -> Extension | None:
    """Return a person's extension. A row for this assignment comes before one for all of them."""
    if not extensions:
        return None
    ids, names = answers_to(person)
    own = [e for e in extensions if (typed := _keys(e.student))[0] in ids or typed[1] in names]
    own = extensions_of_assignment(own, assignment)
    own = [extension for extension in own if extension.assignment] or own
    for other in own[1:]:
        if (other.due, other.extra) != (own[0].due, own[0].extra):
            raise AutograderError(
                f"{own[0].file}, line {own[0].line}, and {other.file}, line {other.line}: these "
                f"give {describe(person)} different extensions. Keep one."
            )
    return own[0] if own else None


def extensions_for_nobody(
    extensions: Sequence[Extension], people: Sequence[Person], assignment: str
) -> list[Extension]:
    """Return this assignment's rows that name none of `people`, and so may be meant for any."""
    used = {row for rows in extensions_by_student(extensions, people).values() for row in rows}
    return [row for row in extensions_of_assignment(extensions, assignment) if row not in used]


def extension_doubts(
    extensions: Sequence[Extension],
    misplaced: Sequence[Extension],
    people: Sequence[Person],
    assignment: str,
    assignments: Sequence[str],
) -> Iterator[tuple[str, Doubt]]:
    """Yield a doubt, which matters if they are late, for each id that an unused row may mean.

    Such a row names nobody or none of the course's `assignments`, or is one of those `misplaced`
    in the grading folder.
    """
    if rows := extensions_for_nobody(extensions, people, assignment):
        names = ", ".join(f"'{row.student}'" for row in rows[:4])
        reason = (
            f"{rows[0].file} has an extension for {names}, who is not in this class. It may be "
            "meant for this late student."
        )
        yield from ((person.id, Doubt(Cause.EXTENSION, reason)) for person in people)
    known = (assignment, *assignments)
    unknown = [row for row in extensions if not any(_applies(row, name) for name in known)]
    for id, (row, *_) in extensions_by_student(unknown, people).items():
        reason = f"{row.file} has their extension for '{row.assignment}', which is no assignment."
        yield id, Doubt(Cause.EXTENSION, reason)
    misplaced = extensions_of_assignment(misplaced, assignment)
    for id, (row, *_) in extensions_by_student(misplaced, people).items():
        reason = f"Their extension is in the grading folder. Move {row.file} to the course folder."
        yield id, Doubt(Cause.EXTENSION, reason)


def check_extensions(
    extensions: Sequence[Extension],
    people: Sequence[Person],
    assignment: str,
    assignments: Sequence[str] = (),
    class_due: datetime | None = None,
) -> list[str]:
    """Return notices for the rows that have no effect. A row that fits several people is an error.

    Those are rows for nobody, for none of the course's `assignments`, or before `class_due`.
    """
    index, notices = PersonIndex(people if extensions else ()), []
    for extension in extensions:
        if _applies(extension, assignment):
            where = f"{extension.file}, line {extension.line}: '{extension.student}'"
            found = [index.people[i] for i in sorted(index.knows(*_keys(extension.student)))]
            if len(found) > 1:
                names = " or ".join(person.id for person in found)
                raise AutograderError(
                    f"{where} could be {names}. Write an email or number that only one has."
                )
            if not found:
                notices.append(f"{where} is not a student in this run, so the row is not used.")
            elif class_due and extension.deadline(class_due) < class_due:
                notices.append(
                    f"{where} has an extension to {extension.due:%Y-%m-%d %H:%M}, but the class "
                    f"has until {class_due:%Y-%m-%d %H:%M}. The later date is used."
                )
        elif assignments and not any(_applies(extension, name) for name in assignments):
            notices.append(
                f"{extension.file}, line {extension.line}: there is no assignment "
                f"'{extension.assignment}'. {suggest(extension.assignment, assignments)}"
            )
    return notices
