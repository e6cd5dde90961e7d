"""Fill one column of an LMS's own file."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from autograder.errors import AutograderError
from autograder.gradebook.grades import Grade
from autograder.gradebook.tables import Row, Spreadsheet, heading_key, parse_number
from autograder.gradebook.tables.cells import cell_text
from autograder.intake.submission import Person
from autograder.lms.common.feedback import short_comment
from autograder.lms.common.gradebook_file import GradebookFile, GradeColumn, Template
from autograder.lms.common.matching import Teams, pair_with_lms
from autograder.lms.common.scores import AMBIGUOUS, OutgoingScores, Score, scaled
from autograder.lms.common.system import System
from autograder.lms.exports.options import ExportOptions
from autograder.lms.systems import system_named

_UNGRADED = re.compile(r"(?i)|-|(needs (grading|marking)|ready to grade).*")


def fill_template(scores: OutgoingScores, system: System, options: ExportOptions) -> Spreadsheet:
    """Return the LMS's file with the scores entered, and add notices to `scores`.

    Where the LMS allows, all else is dropped: importing it would undo what was entered since.
    """
    file, path = system.gradebook, options.template
    assert file and path
    template = file.read_template(path)
    if not template.columns or not template.students:
        raise file.not_a_template(path, "students" if template.columns else "assignment column")
    target = _choose_column(template, scores.book.assignment, options.column)
    file.check_takes_scores(target, str(path), options.scale)
    factor = scores.factor(f"{path}: '{target.title}'", target.maximum, options.scale)
    full_marks, places = target.maximum, 2
    if target.unit == "percent":
        # A percentage needs more places, for the LMS to get the same points back from it.
        factor, full_marks, places = factor * 100 / (target.maximum or scores.maximum or 1), 100, 4
        scores.notices.append(f"'{target.title}' shows percentages, so it is given percentages.")
    filled, entered, replaced = [], [], []
    for grade, points, row in _rows_to_fill(scores, system, file, template):
        score, cell = scaled(points, factor, places), row.get(target.position)
        before = _earlier_score(cell, target)
        if isinstance(before, str) and before != score:  # excused, exempt or not assigned
            scores.leave_out(grade, f"the gradebook says '{cell}'")
        elif row.position in template.locked:
            scores.leave_out(grade, "the grade is locked")
        else:
            template.table.set(row, target.position, score)
            _add_comment(template, row, short_comment(grade, scores))
            filled.append(row)
            entered.append((grade.person, score))
            if before is not None and cell_text(before) != cell_text(score):
                replaced.append(f"{grade.person.id} ({cell} to {cell_text(score)})")
    title = template.table.header[target.position]
    count = sum(not system.is_test_student(student) for _, student in template.students)
    scores.notices.append(f"Filled '{title}' for {len(filled)} of {count} students.")
    if replaced:
        scores.notices.append(f"Replaced earlier scores: {', '.join(replaced)}.")
    if full_marks is not None:
        scores.notices += file.above_maximum_notice(entered, full_marks)
    if template.identifying is not None:
        rows = sorted(filled, key=lambda row: row.position)
        template.table.keep_only(rows, sorted([*template.identifying, target.position]))
    return template.table


def _earlier_score(cell: str, column: GradeColumn) -> Score | None:
    """Return the number in a cell, or else its text; None if it holds no grade."""
    if _UNGRADED.fullmatch(cell):
        return None
    try:
        return parse_number(cell.removesuffix("%") if column.unit == "percent" else cell, 0)
    except ValueError:
        return cell


def _add_comment(template: Template, row: Row, comment: str) -> None:
    """Enter a comment, unless the row has one that is not an earlier one of ours."""
    ours = (
        re.escape(comment.partition(": ")[0]) + r": [\d.]+ of [\d.]+\.( (Points|A late|Staff) .*)?"
    )
    if template.comments is not None and re.fullmatch(f"|{ours}", row.get(template.comments)):
        template.table.set(row, template.comments, html.escape(comment))


def _rows_to_fill(
    scores: OutgoingScores, system: System, file: GradebookFile, template: Template
) -> Iterator[tuple[Grade, Score, Row]]:
    """Yield each final score with its student's row, and leave out those without exactly one."""
    final = {grade.person.id: score for grade, score in file.importable(scores)}
    listed, path = [student for _, student in template.students], template.table.path
    # Those with no score yet still count as rivals for a row, unless they handed in nothing.
    grades = (g for g in scores.book.grades if g.person.id in final or g.status != "missing")
    teams, source = Teams(listed), system_named(scores.book.system)
    claims: list[tuple[Grade, Person]] = [
        (grade, person)
        for grade in grades
        for person in [row.person for row in teams.members(grade.person)] or [grade.person]
    ]
    if source is system:
        file.check_students(template, [p for grade, p in claims if grade.status != "missing"])
    pairings = pair_with_lms([person for _, person in claims], source, listed, system)
    if final and not any(pairing.candidates for pairing in pairings):
        raise AutograderError(
            f"{path}: none of its students matches these grades (such as {next(iter(final))}). "
            "Check that it is for this course, or grade again with a --roster that links the two."
        )
    graded_with = {person.lms_id for person in scores.book.roster or ()}
    for (grade, _), pairing in zip(claims, pairings):
        if grade.person.id not in final:
            continue
        if pairing.position is None:
            scores.leave_out(grade, AMBIGUOUS if pairing.candidates else f"not in {path.name}")
            continue
        row, student = template.students[pairing.position]
        if student.draft and not (student.lms_id in graded_with or grade.total_set_by_staff):
            scores.leave_out(grade, f"a draft (grade again with {path.name} as --roster)")
        else:
            yield grade, final[grade.person.id], row


def _choose_column(template: Template, assignment: str, asked: str | None) -> GradeColumn:
    """Return the one column that --column names, or else that the assignment's name fits."""
    header, columns = template.table.header, template.columns
    if template.certain and asked is None:
        return columns[0]
    name = assignment if asked is None else asked.strip()
    titles = {column: (column.title, header[column.position]) for column in columns}
    found = (
        [c for c in columns if name in titles[c]]
        or [c for c in columns if heading_key(name) in map(heading_key, titles[c])]
        or [c for c in columns if name == c.id]
    )
    columns = [column for column in columns if not column.is_calculated]
    if not found and asked is None:
        # "HW 3: K-Means" will do for kmeans, but never at the cost of scores already there.
        spaced_name = re.sub(r"(?<=\D)(?=.)", " ?", "".join(_words(name)))
        found = [
            c for c in columns if re.search(f" {spaced_name} ", f" {' '.join(_words(c.title))} ")
        ]
        cells = (row.get(c.position) for c in found for row, _ in template.students)
        if any(cell[:1].isdigit() for cell in cells):
            found = []
    if len(found) != 1:
        cause = "more than one column fits" if found else "no column is clearly the one for"
        choices = ", ".join(f"'{header[c.position]}'" for c in found or columns)
        raise AutograderError(
            f"{template.table.path}: {cause} '{name}'. Choose one with --column: {choices}."
        )
    return found[0]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())
