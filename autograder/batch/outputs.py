"""Write the files of a grading folder that people open, from its store."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from typing import NamedTuple

from autograder import __version__
from autograder.batch.student_files import StudentFiles
from autograder.files import digest, write
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.grades import Gradebook, Scores
from autograder.gradebook.grades_table import table
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.gradebook.tables import csv_bytes
from autograder.pages.class_results import class_results
from autograder.pages.marking import marking_pages
from autograder.pages.report import report_page
from autograder.pages.similarity import compare_class, similarity_page, stored_comparison
from autograder.sandbox.policy import GAPS

SIMILARITY = "similarity.html"


class ScoreChange(NamedTuple):
    """A row of changes.csv."""

    student: str
    question: str
    before: float | None
    after: float | None


def refresh_outputs(folder: GradingFolder) -> Gradebook:
    """Bring a finished folder's files up to date with its marks, once no run is using it."""
    with folder.writing_files(), folder.open() as store:
        store.database.skip_disk_flushes()
        return write_outputs(folder, store)[0]


def write_outputs(
    folder: GradingFolder, store: Store, notices: Sequence[str] = ()
) -> tuple[Gradebook, list[Student]]:
    """Take in the sheets, and bring grades.csv, the report and every page up to date.

    Returns the grades, with `notices` among their own, and the students' outlines.
    """
    students, sheet_notices = folder.sync(store)
    book = store.gradebook(students)
    gaps = {gap for student in students for gap in student.result.gaps}
    unenforced = [f"Not enforced on this platform: {GAPS[gap]}." for gap in GAPS if gap in gaps]
    book.notices.extend([*sheet_notices, *store.run().notices, *unenforced, *notices])
    write(folder.path / "grades.csv", csv_bytes(table(book)))
    StudentFiles(folder, store).refresh(students)
    _write_marking_pages(folder, store, students)
    results = class_results(store, students, book, stored_comparison(store, students))
    # A similarity page from version 1 may be about work that has since been replaced.
    has_similarity = results.comparison is not None and (folder.path / SIMILARITY).exists()
    write(folder.path / "report.html", report_page(results, has_similarity))
    folder.keep_private()
    return book, students


def _write_marking_pages(folder: GradingFolder, store: Store, students: list[Student]) -> None:
    scheme, home = store.scheme(), folder.path / "marking"
    answers = [store.students.written_answers(question) for question in scheme.written]
    source = digest(__version__, scheme, answers, [student.result.file for student in students])
    if not (home.exists() and store.is_current("marking", source)):
        shutil.rmtree(home, ignore_errors=True)
        for name, text in marking_pages(store, students) if scheme.written else ():
            write(home / name, text)
        store.set_current("marking", source)


def write_changes(folder: GradingFolder, store: Store, scores: Scores) -> list[ScoreChange]:
    """Write changes.csv, and return its rows: the scores that differ from the last run's."""
    earlier, changes = store.reported_scores(), []
    for student, new in scores.items():
        old = earlier.get(student, new)
        for column in {**old, **new} if old != new else ():
            if old.get(column) != new.get(column):
                changes.append(ScoreChange(student, column, old.get(column), new.get(column)))
    write(folder.path / "changes.csv", csv_bytes([ScoreChange._fields, *changes]))
    folder.keep_private()
    store.save_reported_scores(scores)
    return changes


def write_similarity(folder: GradingFolder, store: Store, asked: bool) -> list[str]:
    """Write similarity.html if `asked`, and keep an earlier one up to date. Returns notices."""
    path = folder.path / SIMILARITY
    if not (asked or path.exists()):
        return []
    comparison = compare_class(store, store.students.outlines())
    write(path, similarity_page(store.scheme().name, comparison))
    count = len(comparison.groups)
    stand_out = "group of submissions stands" if count == 1 else "groups of submissions stand"
    return [f"{count} {stand_out} out in {SIMILARITY}."] if asked or count else []
