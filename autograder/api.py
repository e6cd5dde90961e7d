"""Grading from Python. docs/python.md has examples."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.batch.grading import grade_class
from autograder.batch.outputs import write_feedback_zip
from autograder.errors import AutograderError, suggest
from autograder.gradebook import exports
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.grades import Gradebook
from autograder.gradebook.grades_table import table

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
    home = GradingFolder(Path(folder))
    if to not in (formats := (*exports.FORMATS, "feedback")):
        raise AutograderError(f"There is no format '{to}'. {suggest(to, formats)}")
    if to == "feedback":
        return _export_feedback(home, Path(out))
    book, form = home.gradebook(), Path(template) if template else None
    return book.notices + exports.export(
        book, to, Path(out), form, column, scale is True, auto_only, scale is False
    )


def _export_feedback(folder: GradingFolder, out: Path) -> list[str]:
    """Write a zip of the feedback pages, with the marks and overrides as they stand now."""
    with folder.open() as store:
        students, notices = folder.sync(store)
        waiting = [g.person.id for g in store.gradebook(students).grades if g.unconfirmed]
        ready = [s for s in students if s.folder and s.person.id not in waiting]
        write_feedback_zip(out, store, ready)
    if waiting:
        reason = "a mark or override waits for `autograder confirm`"
        notices.append(f"No page packed for {len(waiting)}, {reason}: {', '.join(waiting)}.")
    return [*notices, f"Packed {len(ready)} feedback pages."]


def _frame(book: Gradebook) -> pd.DataFrame:
    import pandas as pd

    header, *rows = table(book)
    frame = pd.DataFrame(rows, columns=header).set_index("student")
    frame["total"] = [grade.total for grade in book.grades]  # EX is not a number
    frame["excused"] = [grade.excused for grade in book.grades]
    frame = frame.astype(dict.fromkeys([*book.points, "raw", "penalty", "total"], float))
    frame.attrs["notices"] = book.notices
    return frame
