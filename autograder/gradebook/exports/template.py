"""Fill one column of an LMS's own file, and change nothing else."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradebook.exports.columns import (
    GradeColumn,
    above_maximum_notice,
    check_takes_scores,
)
from autograder.gradebook.exports.layouts import DOWNLOADS, TemplateLayout, read_layout
from autograder.gradebook.exports.scores import AMBIGUOUS, ExportedScores
from autograder.gradebook.grades import Grade
from autograder.gradebook.identity import id_key, pair
from autograder.gradebook.tables import Row, Spreadsheet, heading_key, number_text, parse_number
from autograder.intake.submission import Person

_UNGRADED = re.compile(r"(?i)|-|(needs (grading|marking)|ready to grade).*")


def fill_template(
    scores: ExportedScores, to: str, path: Path, column: str | None, scale: bool, keep_points: bool
) -> Spreadsheet:
    """Return the LMS's file at `path` with the scores entered, and add notices to `scores`."""
    layout = read_layout(path, to)
    target = _choose_column(layout, scores.book.assignment, column)
    check_takes_scores(to, target, str(path), keep_points)
    factor, full_marks = _scale_factor(scores, path, target, scale, keep_points), target.maximum
    if target.unit == "percent":
        factor, full_marks = factor * 100 / (target.maximum or scores.maximum or 1), 100
        scores.notices.append(f"'{target.title}' shows percentages, so it is given percentages.")
    _check_worksheet(scores, to, layout)
    filled, replaced, above = 0, [], []
    for grade, points, row in _rows_to_fill(scores, to, layout):
        # A percentage needs more places, for the LMS to get the same points back from it.
        score = (
            points if factor == 1 else round(points * factor, 2 if target.unit != "percent" else 4)
        )
        cell = row.get(target.position)
        number = cell.removesuffix("%") if target.unit == "percent" else cell
        try:
            before = None if _UNGRADED.fullmatch(cell) else parse_number(number, 0)
        except ValueError:  # excused, exempt or not assigned
            scores.leave_out(grade, f"the gradebook says '{cell}'")
            continue
        if row.position in layout.locked:
            scores.leave_out(grade, "the grade is locked")
            continue
        filled += 1
        if before is None or abs(before - score) > 1e-6:
            layout.table.set(row, target.position, score)
            if before is not None:
                replaced.append(f"{grade.person.id} ({cell} to {number_text(score)})")
        if full_marks is not None and score > full_marks + 1e-6:
            above.append(grade.person.id)
    title = layout.table.header[target.position]
    scores.notices.append(f"Filled '{title}' for {filled} of {len(layout.students)} students.")
    if replaced:
        scores.notices.append(f"Replaced earlier scores: {', '.join(replaced)}.")
    scores.notices += above_maximum_notice(to, above)
    return layout.table


def _rows_to_fill(
    scores: ExportedScores, to: str, layout: TemplateLayout
) -> Iterator[tuple[Grade, float, Row]]:
    """Yield each final score with its student's row, and leave out those without exactly one."""
    ready, path = scores.for_record(), layout.table.path
    # Those with no score yet still count as rivals for a row, unless they handed in nothing.
    scored = {grade.person.id for grade, _ in ready}
    rivals = [g for g in scores.book.grades if g.person.id not in scored and g.status != "missing"]
    people = [_comparable(g.person, scores.book.system, to) for g in [g for g, _ in ready] + rivals]
    pairings = pair(people, [person for _, person in layout.students], scores.book.system)
    if ready and not any(pairing.candidates for pairing in pairings):
        raise AutograderError(
            f"{path}: none of its students matches these grades (such as {ready[0][0].person.id}). "
            "Check that it is for this course, or grade again with a --roster that links the two."
        )
    for (grade, score), pairing in zip(ready, pairings):
        if pairing.position is None:
            scores.leave_out(grade, AMBIGUOUS if pairing.candidates else f"not in {path.name}")
        else:
            yield grade, score, layout.students[pairing.position][0]


def _comparable(person: Person, system: str, to: str) -> Person:
    """Return the person without an LMS number that means nothing in the LMS `to`."""
    if system == to or (to == "canvas" and system != "moodle"):
        return person
    return replace(person, lms_id="")


def _check_worksheet(scores: ExportedScores, to: str, layout: TemplateLayout) -> None:
    """Refuse a Moodle worksheet that belongs to another assignment."""
    if to == scores.book.system == "moodle":
        ours = {id_key(g.person.lms_id) for g in scores.book.grades if g.status != "missing"}
        if ours.isdisjoint(id_key(person.lms_id) for _, person in layout.students):
            raise AutograderError(
                f"{layout.table.path}: its participant numbers are not those of these "
                "submissions, so it is for another assignment, or the submissions are teams'. "
                f"Download {DOWNLOADS[to]}."
            )


def _choose_column(layout: TemplateLayout, assignment: str, asked: str | None) -> GradeColumn:
    """Return the one column that --column names, or else that the assignment's name fits."""
    header, columns = layout.table.header, layout.columns
    if layout.certain and asked is None:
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
        cells = (row.get(c.position) for c in found for row, _ in layout.students)
        if any(cell[:1].isdigit() for cell in cells):
            found = []
    if len(found) != 1:
        cause = "more than one column fits" if found else "no column is clearly the one for"
        choices = ", ".join(f"'{header[c.position]}'" for c in found or columns)
        raise AutograderError(
            f"{layout.table.path}: {cause} '{name}'. Choose one with --column: {choices}."
        )
    return found[0]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


def _scale_factor(
    scores: ExportedScores, path: Path, target: GradeColumn, scale: bool, keep_points: bool
) -> float:
    """Return what turns our points into the column's. If they differ, staff have to choose."""
    ours = number_text(scores.maximum)
    if scale and not (target.maximum and scores.maximum):
        raise AutograderError(
            f"{path}: scores out of {ours} cannot be scaled, as the file gives '{target.title}' "
            "no points or they are worth none. Set the points and download it again, or use "
            "--no-scale."
        )
    if target.maximum is None:
        scores.notices.append(f"{path.name} gives no points: check that they are {ours}.")
        return 1
    if abs(target.maximum - scores.maximum) < 0.005:
        return 1
    theirs = number_text(target.maximum)
    if scale:
        scores.notices.append(f"Scaled from {ours} points to {theirs}.")
        return target.maximum / scores.maximum
    if keep_points:
        scores.notices.append(f"Not scaled: scores out of {ours} are in a column worth {theirs}.")
        return 1
    raise AutograderError(
        f"{path}: '{target.title}' is worth {theirs} points, but these grades are out of {ours}. "
        f"Add --scale to convert them to {theirs}, or --no-scale to enter them as they are."
    )
