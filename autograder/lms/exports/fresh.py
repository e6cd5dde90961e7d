"""An LMS import file made without the LMS's own download."""

from __future__ import annotations

from dataclasses import replace

from autograder.gradebook.tables import number_text
from autograder.intake.submission import Person
from autograder.lms.common.gradebook_file import GradebookFile, Rows
from autograder.lms.common.scores import OutgoingScores
from autograder.lms.exports.options import ExportOptions
from autograder.lms.systems import system_named


def fresh_table(scores: OutgoingScores, file: GradebookFile, options: ExportOptions) -> Rows:
    """Return a row for each student who has a score, and add notices to `scores`."""
    title = options.column or scores.book.assignment
    if column := file.parse_heading(0, title):
        file.check_takes_scores(column, "--column", options.scale)
    is_own_download = system_named(scores.book.system).gradebook is file

    def known(person: Person) -> Person:
        return person if is_own_download else replace(person, lms_id="")

    if not any(file.is_identified(known(grade.person)) for grade in scores.book.grades):
        raise file.needs_template(f"these grades have no {file.identifier}")
    found = []
    for grade, score in file.importable(scores):
        if file.is_identified(known(grade.person)):
            found.append((known(grade.person), score))
        else:
            scores.leave_out(grade, f"no {file.identifier}")
    rows = file.import_rows(scores, found, title)
    scores.notices.append(
        f"Exported {len(found)} scores out of {number_text(scores.maximum)}. Check that the "
        f"assignment is worth that in {file.title}, or use --template to have it checked."
    )
    scores.notices += file.above_maximum_notice(found, scores.maximum)
    return rows
