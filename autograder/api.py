"""Grading from Python. docs/python.md has examples."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.batch.grading import grade_class
from autograder.gradebook.finality import why_not_final
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.grades import Gradebook
from autograder.gradebook.grades_table import table
from autograder.lms.exports.export import export_folder
from autograder.lms.exports.options import ExportOptions

if TYPE_CHECKING:
    import pandas as pd

PathName = str | PathLike[str]


def grade(
    assignment: PathName,
    submissions: PathName,
    out: PathName,
    *,
    course: PathName | None = None,
    roster: PathName | None = None,
    jobs: int | None = None,
    single: bool = False,
    similarity: bool = False,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Grade as `autograder grade` does, and return the grades with a row for each student.

    `course` is the course's folder, if it is not the current one.
    """
    summary = grade_class(
        str(assignment),
        Path(submissions),
        Path(out),
        course=Path(course) if course else None,
        roster=Path(roster) if roster else None,
        jobs=jobs,
        single=single,
        similarity=similarity,
        scheduler=scheduler,
    )
    return _frame(summary.book)


def load_grades(folder: PathName) -> pd.DataFrame:
    """Return a grading folder's grades, with its marks and overrides as they stand now."""
    return _frame(GradingFolder(Path(folder)).gradebook())


def export(
    folder: PathName,
    to: str,
    out: PathName,
    *,
    template: PathName | None = None,
    column: str | None = None,
    scale: bool | None = None,
    auto_only: bool = False,
) -> list[str]:
    """Write a file as `autograder export` does, and return the notices that it would print."""
    options = ExportOptions(Path(template) if template else None, column, scale, auto_only)
    return export_folder(GradingFolder(Path(folder)), to, Path(out), options)


def _frame(book: Gradebook) -> pd.DataFrame:
    import pandas as pd

    header, *rows = table(book)
    frame = pd.DataFrame(rows, columns=header).set_index("student")
    frame["total"] = [grade.total for grade in book.grades]  # EX is not a number
    frame["is_final"] = [why_not_final(grade, book) is None for grade in book.grades]
    frame["is_excused"] = [grade.excused for grade in book.grades]
    frame = frame.astype(dict.fromkeys([*book.points, "raw", "penalty", "total"], float))
    frame.attrs["notices"] = book.notices
    return frame
