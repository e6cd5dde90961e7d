"""Compare a grading folder with its course, which may have been edited since the last run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.course.config import CONFIG, Course, find_root, open_course
from autograder.course.dates import zone_of
from autograder.course.lock import LOCK_FILE
from autograder.errors import AutograderError
from autograder.files import digest, tree
from autograder.gradebook.late import penalises, with_extensions
from autograder.gradebook.revisions import with_revision
from autograder.gradebook.sheets.extensions import (
    Extension,
    check_extensions,
    course_extensions,
    extension_doubts,
    extensions_by_student,
)
from autograder.gradebook.store import CourseRecord, Store
from autograder.gradebook.student import Student
from autograder.grading.scheme import Scheme
from autograder.judging.decisions import DECISIONS_FILE
from autograder.records.doubts import Cause, Doubt
from autograder.settings import Settings

_SOURCE = "course"


def course_record(course: Course, name: str, from_zip: bool, gave_settings: bool) -> CourseRecord:
    """Return what must be remembered of a course to notice changes to it."""
    solutions = "" if from_zip else solutions_digest(course, name)
    return CourseRecord(str(course.root), digest(course.seed), solutions, gave_settings)


def solutions_digest(course: Course, name: str) -> str:
    """Return a digest of the files in solutions/NAME that decide the checks' verdicts."""
    files = {
        file: data
        for file, data in tree(course.root / "solutions" / name).items()
        if not (file.startswith("right/") or file in (DECISIONS_FILE, LOCK_FILE))
    }
    return digest(list(files), *files.values())


def find_course(folder: Path, store: Store) -> Course | None:
    """Return the course that a folder was graded in: around it, where it was, or around us."""
    record = store.run().course
    if record is None:
        return None
    around, here = find_root(folder), find_root(Path.cwd())
    then = Path(record.root) if record.root and Path(record.root, CONFIG).is_file() else None
    courses = [open_course(root) for root in dict.fromkeys((around, then, here)) if root]
    same_seed = (course for course in courses if record.seed in ("", digest(course.seed)))
    return next(same_seed, None) or next((c for c in courses if c.root in (around, then)), None)


def follow_course(folder: Path, store: Store, students: list[Student]) -> list[Student]:
    """Return the students under today's extensions, and save those whom they change.

    If the course has changed in a way that only a new run can follow, every grade is held.
    """
    scheme, doubts = store.scheme(), []
    try:
        if course := find_course(folder, store):
            extensions = course_extensions(course.root, zone_of(scheme.settings))
            students = _with_extensions(store, students, extensions)
            doubts = [("", doubt) for doubt in _changes(course, store)]
            doubts += _unused_extensions(folder, course, scheme, students, extensions)
    except AutograderError as error:
        reason = f"These grades could not be compared with the course: {error}"
        doubts = [("", Doubt(Cause.COURSE_CHANGED, reason))]
    store.doubts.set_found(_SOURCE, doubts)
    return students


def _unused_extensions(
    folder: Path,
    course: Course,
    scheme: Scheme,
    students: list[Student],
    extensions: Sequence[Extension],
) -> list[tuple[str, Doubt]]:
    """Return a doubt for each late student for whom an unused extension may be meant."""
    late = {s.person.id for s in students if s.late.days and penalises(scheme.settings.late)}
    is_apart = not folder.samefile(course.root)
    misplaced = course_extensions(folder, zone_of(scheme.settings)) if is_apart else []
    people, names = [s.person for s in students], [*course.names(), *course.assignments]
    doubts = extension_doubts(extensions, misplaced, people, scheme.name, names)
    return [(student_id, doubt) for student_id, doubt in doubts if student_id in late]


def _with_extensions(
    store: Store, students: list[Student], extensions: Sequence[Extension]
) -> list[Student]:
    scheme, people = store.scheme(), {student.person.id: student.person for student in students}
    check_extensions(extensions, list(people.values()), scheme.name)
    by_student, students = extensions_by_student(extensions, list(people.values())), list(students)
    for position, student in enumerate(students):
        group = [people[id] for id in (student.person.id, *student.group) if id in people]
        own = [row for person in group for row in by_student.get(person.id, ())]
        late = with_extensions(scheme, student.late, group, student.submitted, own)
        if late != student.late:
            with store.database.transaction():
                old = store.students[student.person.id]
                new = with_revision(scheme, replace(old, late=late), old, {})
                store.students.save(new, list(scheme.written))
            students[position] = replace(new, result=student.result)
    return students


def _changes(course: Course, store: Store) -> Iterator[Doubt]:
    """Yield a doubt for each change. Its group is a digest, so that a further change is new."""
    scheme, record = store.scheme(), store.run().course
    if not record or scheme.name not in (*course.assignments, *course.names()):
        return
    advice = "changed after the last run. Run `autograder grade` again."
    now = _deciding(course.settings(scheme.name))
    new_seed = bool(record.solutions) and record.seed not in ("", digest(course.seed))
    if record.gave_settings and (now != _deciding(scheme.settings) or new_seed):
        yield Doubt(Cause.COURSE_CHANGED, f"{CONFIG} {advice}", group=digest(now, course.seed))
    if record.solutions and (files := solutions_digest(course, scheme.name)) != record.solutions:
        yield Doubt(Cause.COURSE_CHANGED, f"solutions/{scheme.name} {advice}", group=files)


def _deciding(settings: Settings) -> Settings:
    """Return only those of the settings that can change a total.

    Work that met a limit has a doubt of its own, and `grade` can be given other limits.
    """
    names = (
        *("public_share", "rtol", "atol", "allowed_imports", "load", "questions"),
        *("files", "grader_files", "cell_seed", "cell_seed_variable", "timezone", "due", "late"),
    )
    return replace(Settings(), **{name: getattr(settings, name) for name in names})
