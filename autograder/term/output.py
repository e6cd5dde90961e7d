"""Write the term's grades as a spreadsheet, or as a file for an LMS."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from autograder.errors import AutograderError, suggest
from autograder.files import write
from autograder.gradebook.decisions import EXCUSED
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.tables import csv_bytes, xlsx_bytes
from autograder.lms.exports.export import LMS_FORMATS, export
from autograder.lms.exports.options import ExportOptions, check_destination
from autograder.lms.systems import system_named
from autograder.term.totals import TermGrades, TermRow


def write_term(
    term: TermGrades,
    out: Path,
    to: str | None = None,
    options: ExportOptions | None = None,
    details: bool = False,
) -> list[str]:
    """Write the term's table, or its totals for the LMS `to`. Return notices for staff."""
    options = options or ExportOptions()
    check_destination(out, [path for each in term.assignments for path in each.book.inputs])
    if to:
        if to not in LMS_FORMATS:
            raise AutograderError(f"'{to}' is not an LMS. {suggest(to, LMS_FORMATS)}")
        if details:
            raise AutograderError("--details does not apply to an LMS's file. Leave one out.")
        return export(_totals_as_gradebook(term), to, out, options)
    if options != ExportOptions():
        raise AutograderError("--template, --column and --scale are for an LMS. Add --to.")
    as_bytes = xlsx_bytes if out.suffix.lower() == ".xlsx" else csv_bytes
    write(out, as_bytes(_term_table(term, details)))
    return []


def _term_table(term: TermGrades, details: bool) -> list[list[object]]:
    names = [assignment.name for assignment in term.assignments]
    header = ["student", *names, "slip_days_used", "total"]
    rows: list[list[object]] = [[*header, *(_DETAILS if details else ())]]
    for row in term.rows:
        scores = (EXCUSED if s.excused else _rounded(s.percent) for s in row.scores.values())
        total = EXCUSED if row.excused else _rounded(row.total)
        rows.append([row.person.id, *scores, row.slip_days_used, total])
        rows[-1] += _details(row) if details else ()
    return rows


_DETAILS = ("name", "email", "sid", "dropped", "slip_days_spent_on", "remarks")


def _details(row: TermRow) -> list[object]:
    scores = row.scores.items()
    return [
        *(row.person.name, row.person.email, row.person.sid, ", ".join(row.dropped)),
        ", ".join(f"{name} ({score.slip_days})" for name, score in scores if score.slip_days),
        "; ".join(f"{name}: {score.remark}" for name, score in scores if score.remark),
    ]


def _totals_as_gradebook(term: TermGrades) -> Gradebook:
    """Return the totals as an assignment called "term", out of 100."""
    grades = []
    for row in term.rows:
        total = _rounded(row.total)
        grade = Grade(row.person, "graded", {}, total, 0, total, total)
        grades.append(replace(grade, doubts=row.doubts, excused=row.excused))
    systems = (system_named(assignment.book.system) for assignment in term.assignments)
    system = next((system.name for system in systems if system.has_user_ids), "folder")
    return Gradebook("term", {"total": 100}, (), grades, system)


def _rounded(percent: Fraction | None) -> float | None:
    """Return a percentage to four places, so that rounding it again for a letter is safe."""
    return None if percent is None else float(round(percent, 4))
