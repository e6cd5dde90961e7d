"""Write the term's grades as a spreadsheet, or as a file for an LMS."""

from __future__ import annotations

from fractions import Fraction
from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import write
from autograder.gradebook.exports import check_destination, export
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.tables import csv_bytes, xlsx_bytes
from autograder.gradebook.term.totals import TermGrades, TermRow


def write_term(
    term: TermGrades,
    out: Path,
    to: str | None = None,
    template: Path | None = None,
    column: str | None = None,
    scale: bool | None = None,
    details: bool = False,
) -> list[str]:
    """Write the term's table, or its totals for the LMS `to`. Return notices for staff."""
    if to:
        if details:
            raise AutograderError("--details does not apply to an LMS's file. Leave one out.")
        book = _totals_as_gradebook(term)
        return export(book, to, out, template, column, scale is True, keep_points=scale is False)
    if template or column or scale is not None:
        raise AutograderError("--template, --column and --scale are for an LMS. Add --to.")
    check_destination(out)
    as_bytes = xlsx_bytes if out.suffix.lower() == ".xlsx" else csv_bytes
    write(out, as_bytes(_term_table(term, details)))
    return []


def _term_table(term: TermGrades, details: bool) -> list[list[object]]:
    names = [assignment.name for assignment in term.assignments]
    header = ["student", *names, "slip_days_used", "total"]
    rows: list[list[object]] = [[*header, *(_DETAILS if details else ())]]
    for row in term.rows:
        scores = (_rounded(row.scores[name].percent) for name in names)
        rows.append([row.person.id, *scores, row.slip_days_used, _rounded(row.total)])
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
        grades.append(Grade(row.person, "graded", {"total": total}, total, 0, total, total))
    from_canvas = any(assignment.book.system == "canvas" for assignment in term.assignments)
    return Gradebook("term", {"total": 100}, (), grades, "canvas" if from_canvas else "folder")


def _rounded(percent: Fraction | None) -> float | None:
    """Return a percentage to four places, so that rounding it again for a letter is safe."""
    return None if percent is None else float(round(percent, 4))
