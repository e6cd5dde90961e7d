"""`autograder grade`, from the download to the grading folder."""

from __future__ import annotations

import contextlib
import gc
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.batch import outputs
from autograder.batch.class_changes import class_changes
from autograder.batch.cores import cores
from autograder.batch.pool import LocalPool, Pool
from autograder.batch.run import BatchRun
from autograder.batch.shared_submissions import SharedSubmission, read_class
from autograder.batch.spec import GraderSpec, load_assignment
from autograder.batch.student_files import StudentFiles, remove_student_files
from autograder.course.dates import zone_of
from autograder.course.key import Key
from autograder.course.lock import lock_notice
from autograder.course.reference import reference_pictures
from autograder.errors import AutograderError
from autograder.gradebook.course_changes import course_record
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.grades import Gradebook
from autograder.gradebook.renames import is_same_assignment, rename_questions, renamed_questions
from autograder.gradebook.revisions import with_revision
from autograder.gradebook.sheet_sync import read_sheets
from autograder.gradebook.store import GradingRun, Store
from autograder.gradebook.store.regrades import RegradeTable
from autograder.gradebook.student import Student
from autograder.grading.grader import Grader, KeyGrader
from autograder.grading.scheme import Scheme
from autograder.intake.submission import Download, RosterRow
from autograder.lms.downloads import find_submissions
from autograder.lms.roster import read_roster

if TYPE_CHECKING:
    from autograder.course.config import Course

Progress = Callable[[Iterator[None], int, str], Iterable[None]]
"""Wraps the steps of a stage, given their number and the stage's name."""


@dataclass(frozen=True)
class Summary:
    """What a run did, for the terminal."""

    book: Gradebook
    graded: int
    """Submissions whose code was run; the others were unchanged or had none."""
    changes: list[outputs.ScoreChange]
    only_student: Student | None
    """In a class of one, that student with their full result."""


def grade_class(
    name: str,
    path: Path,
    out: Path,
    *,
    course: Path | None = None,
    roster: Path | None = None,
    jobs: int | None = None,
    single: bool = False,
    similarity: bool = False,
    pictures: bool = False,
    scheduler: str | None = None,
    limits: dict[str, Any] | None = None,
    progress: Progress = lambda steps, total, stage: steps,
) -> Summary:
    """Grade the submissions at `path` into the grading folder `out`."""
    if path.resolve() == out.resolve() or path.resolve().is_relative_to(out.resolve() / "students"):
        raise AutograderError(f"{out} is where the submissions are. Choose another --out.")
    assignment, home = load_assignment(name, course, limits or {})
    secret = [path, out, *([home.root] if home else [])]
    spec = GraderSpec(assignment, tuple(os.path.realpath(place) for place in secret))
    grader = spec.grader()
    download = find_submissions(path, grader.scheme.name, zone_of(assignment.settings), single)
    if not isinstance(assignment, Key) and assignment.config.get("plugins"):
        notice = "This assignment's otter plugins are not run, so they change no score here."
        download = replace(download, notices=(*download.notices, notice))
    listed = read_roster(roster) if roster else None
    folder, record = GradingFolder(out), None
    if home:
        from_zip = name.lower().endswith(".zip")
        is_configured = not isinstance(assignment, Key) and grader.scheme.name in home.assignments
        record = course_record(home, grader.scheme.name, from_zip, is_configured or not from_zip)
    inputs = [os.path.realpath(place) for place in (path, roster) if place]
    known = GradingRun(
        download.system,
        handed_out=grader.handed_out,
        inputs=inputs,
        pictures=pictures,
        course=record,
    )
    with (
        folder.open_for_grading() as store,
        contextlib.closing(_pool(spec, jobs, scheduler)) as pool,
    ):
        submissions, class_ids = _begin_run(folder, store, grader, download, listed, home, known)
        run = BatchRun(grader, store, pool, StudentFiles(folder, store))
        for _ in progress(run.score(submissions), len(submissions), "Grading"):
            pass
        run.compare_attempts(submissions)
        store.students.set_class(class_ids)
        notices = outputs.write_similarity(folder, store, similarity)
        book, students = outputs.write_outputs(folder, store, notices)
        changes = outputs.write_changes(folder, store, book.scores())
        folder.set_finished()
        if groups := run.undiagnosed(students):
            del book, students
            gc.collect()  # the report's template holds them in a cycle, and a large class twice
            by_id = {s.person.id: each.submission for each in submissions for s in each.students}
            for _ in progress(
                run.diagnose(groups, by_id), len(groups), "Scores are saved. Diagnosing"
            ):
                pass
            book, students = outputs.write_outputs(folder, store, notices)
        only_student = store.students[students[0].person.id] if len(students) == 1 else None
    return Summary(book, run.graded, changes, only_student)


def _pool(spec: GraderSpec, jobs: int | None, scheduler: str | None) -> Pool:
    if scheduler is None:
        return LocalPool(spec, jobs or cores())
    from autograder.batch.cluster import ClusterPool

    return ClusterPool(spec, scheduler)


def _begin_run(
    folder: GradingFolder,
    store: Store,
    grader: Grader,
    download: Download,
    roster: list[RosterRow] | None,
    course: Course | None,
    run: GradingRun,
) -> tuple[list[SharedSubmission], list[str]]:
    """Save the scheme and staff's edits. Return what there is to grade, and the class's ids.

    If a sheet has an error, nothing is saved, so the last run's grades still stand.
    """
    scheme = grader.scheme
    if not store.is_new() and not is_same_assignment(store.scheme(), scheme, course):
        raise AutograderError(
            f"{folder.path} holds the grades of '{store.scheme().name}', not '{scheme.name}'. "
            "Choose another --out."
        )
    found = read_class(scheme, download, roster, store.run().roster, course)
    submissions, notices = found.submissions, found.notices
    if course and run.course and run.course.solutions:
        notices += filter(None, [lock_notice(course.folder(scheme.name))])
    questions = grader.key.questions if isinstance(grader, KeyGrader) else ()
    names = {question.id: question.name for question in questions}
    inputs = list(dict.fromkeys([*store.run().inputs, *run.inputs]))
    run = replace(run, roster=found.roster, notices=notices, names=names, inputs=inputs)
    run = replace(run, pictures=run.pictures or store.run().pictures)
    with store.database.transaction():
        if not store.is_new():
            _leave_last_run(folder, store, scheme, names)
        store.save_run(scheme, run)
        for question in questions:
            store.save_reference_pictures(question.id, reference_pictures(question))
        students = [
            *found.missing,
            *(student for shared in submissions for student in shared.students),
        ]
        if more := _change_class(folder, store, students):
            store.save_run(scheme, replace(run, notices=notices + more))
        RegradeTable(store.database).add(found.regrades)
    return submissions, found.ids


def _leave_last_run(
    folder: GradingFolder, store: Store, scheme: Scheme, names: Mapping[str, str]
) -> None:
    """Note the scores that this run starts from, and follow what has been renamed."""
    # A version 1 folder's marks are only in its sheets, and its last scores include them.
    if not folder.is_unfinished() and store.has_read_sheets():
        store.save_reported_scores(store.gradebook().scores())
    if (old_name := store.scheme().name) != scheme.name:
        store.database.rename("assignment", {old_name: scheme.name})
    if new_ids := renamed_questions(store.scheme(), store.run().names, scheme, names):
        rename_questions(store, scheme, new_ids)


def _change_class(folder: GradingFolder, store: Store, students: Sequence[Student]) -> list[str]:
    """Carry staff's decisions over to the new class, and save who is missing. Returns notices."""
    before = store.students.outlines()
    changes = class_changes(before, students)
    notices = changes.notices()
    if changes.new_ids:  # the sheets still use the old ids
        notices += read_sheets(store, [student.person for student in before])
        store.rename_students(changes.new_ids)
    notices += read_sheets(store, [student.person for student in students])
    folder.set_unfinished()
    for name in changes.stale_folders:
        remove_student_files(folder, name)
    for student in students:
        if not student.folder:
            old = store.students.outline(student.person.id)
            store.students.save(with_revision(store.scheme(), student, old, {}), ())
    return notices
