"""Grading from Python. docs/python.md has examples."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.batch.grading import grade_class
from autograder.errors import AutograderError, suggest
from autograder.files import write, zipped
from autograder.gradebook import exports
from autograder.gradebook.folder import Folder
from autograder.gradebook.grades import Gradebook

if TYPE_CHECKING:
    import pandas as pd

Place = str | PathLike[str]


def grade(
    assignment: Place,
    submissions: Place,
    out: Place,
    *,
    course: Place | None = None,
    roster: Place | None = None,
    jobs: int | None = None,
    single: bool = False,
    similarity: bool = False,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """As `autograder grade`. `course` is the course's folder, if it is not the current one."""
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


def load_grades(folder: Place) -> pd.DataFrame:
    """A grading folder's grades, with its marks and overrides as they stand now."""
    return _frame(Folder(Path(folder)).gradebook())


def export(
    folder: Place,
    to: str,
    out: Place,
    *,
    template: Place | None = None,
    column: str | None = None,
    scale: bool | None = None,
    auto_only: bool = False,
) -> list[str]:
    """As `autograder export`. Returns the notices that the command prints."""
    home = Folder(Path(folder))
    if to not in (formats := (*exports.FORMATS, "feedback")):
        raise AutograderError(f"There is no format '{to}'. {suggest(to, formats)}")
    if to == "feedback":
        return _pack_feedback(home, Path(out))
    book, form = home.gradebook(), Path(template) if template else None
    return book.notices + exports.export(
        book, to, Path(out), form, column, scale is True, auto_only, scale is False
    )


def _pack_feedback(home: Folder, out: Path) -> list[str]:
    state = home.state()
    if state.scores != home.gradebook().scores():
        raise AutograderError(
            f"{home.path}: the marks or overrides have changed since the pages were written. "
            "Run the same `autograder grade` command again first."
        )
    # Moodle hands back whatever lies in a folder that is named as its download named it.
    suffix = "_assignsubmission_file_" if state.system == "moodle" else ""
    pages = {
        f"{entry.folder}{suffix}/feedback.html": (
            home.student(entry.folder) / "feedback.html"
        ).read_bytes()
        for entry in state.entries
        if entry.folder
    }
    write(out, zipped(pages))
    return [f"Packed {len(pages)} feedback pages."]


def _frame(book: Gradebook) -> pd.DataFrame:
    import pandas as pd

    header, *rows = exports.table(book)
    frame = pd.DataFrame(rows, columns=header).set_index("student")
    frame = frame.astype(dict.fromkeys([*book.points, "raw", "penalty", "total"], float))
    frame.attrs["notices"] = book.notices
    return frame
