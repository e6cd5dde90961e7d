"""The files about the whole class, written once every submission has its result."""

from __future__ import annotations

import shutil
from collections.abc import Iterator

from autograder.batch.run import Job
from autograder.errors import AutograderError
from autograder.files import digest, write
from autograder.gradebook.entry import Entry
from autograder.gradebook.exports import table
from autograder.gradebook.folder import Folder, State
from autograder.gradebook.grades import Gradebook
from autograder.gradebook.sheets import extend_marks
from autograder.gradebook.tables import csv_bytes
from autograder.intake.uploads import read_uploads
from autograder.judging.documents import Ungradable
from autograder.judging.grader import Grader
from autograder.judging.result import SubmissionResult
from autograder.pages.marking import marking_pages, page_name
from autograder.pages.report import Reader, report_page

Scores = dict[str, dict[str, float | None]]
Change = tuple[str, str, float | None, float | None]


def changes(before: Scores, after: Scores) -> Iterator[Change]:
    for student, scores in after.items():
        old = before.get(student, scores)
        for column in {**old, **scores} if old != scores else ():
            if old.get(column) != scores.get(column):
                yield student, column, old.get(column), scores.get(column)


def _reader(folder: Folder) -> Reader:
    def read(entry: Entry) -> SubmissionResult | None:
        record = folder.record(entry.folder)
        return record.result if record else None

    return read


def write_marking(folder: Folder, state: State, book: Gradebook, before: str) -> str:
    """The sheet and the pages for written answers; returns the digest of what they show."""
    scheme, home = state.scheme, folder.path / "marking"
    present = [entry for entry in state.entries if entry.folder]
    rows = [(entry.person.id, q, book.points[q]) for q in scheme.written for entry in present]
    extend_marks(folder.path / "marks.csv", rows)
    stamp = digest(scheme.written, rows, [(e.verdicts.written, e.verdicts.file) for e in present])
    if rows and (stamp != before or not home.exists()):
        shutil.rmtree(home, ignore_errors=True)
        for name, text in marking_pages(scheme, present, _reader(folder)):
            write(home / name, text)
    return stamp


def write_class(folder: Folder, state: State, book: Gradebook, moved: list[Change]) -> None:
    write(folder.path / "grades.csv", csv_bytes(table(book)))
    write(
        folder.path / "changes.csv", csv_bytes([("student", "question", "before", "after"), *moved])
    )
    if not (overrides := folder.path / "overrides.csv").exists():
        write(overrides, csv_bytes([("student", "question", "score", "reason")]))
    links = {f"Mark {q}": f"marking/{page_name(q)}" for q in state.scheme.written}
    if (folder.path / "similarity.html").exists():
        links["Similar code"] = "similarity.html"
    write(
        folder.path / "report.html",
        report_page(state.scheme, book, state.entries, _reader(folder), links),
    )


def write_similarity(
    folder: Folder, grader: Grader, jobs: list[Job], entries: dict[str, Entry]
) -> int:
    """Returns the number of pairs that stand out."""
    from autograder.pages.similarity import comparable, similar_pairs, similarity_page

    codes = {}
    for job in jobs:
        student = job.entries[0].person.id
        try:
            uploads = read_uploads(job.submission, grader.scheme.settings.limits)
            codes[student] = comparable(grader.code(uploads, entries[student].verdicts.file))
        except (AutograderError, Ungradable):
            continue  # already reported, with its own status
    pairs = similar_pairs(codes, grader.handed_out)
    write(folder.path / "similarity.html", similarity_page(grader.scheme.name, pairs, len(codes)))
    return len(pairs)
