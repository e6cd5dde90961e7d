"""Score a class into the store, redoing only what has changed; then diagnose its wrong answers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ALL_COMPLETED, FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

from autograder.batch.equal_answers import with_diagnoses_of, wrong_answers_digest
from autograder.batch.pictures import grade_with_pictures
from autograder.batch.pool import Pool, WorkerTask
from autograder.batch.refused import refused_digest
from autograder.batch.shared_submissions import SharedSubmission
from autograder.batch.student_files import StudentFiles
from autograder.debugging import diagnose, needs_diagnosis
from autograder.errors import AutograderError
from autograder.files import digest
from autograder.gradebook.decisions import StaffDecisions
from autograder.gradebook.doubts import as_attempt
from autograder.gradebook.points import decisions_in_force, is_outdated
from autograder.gradebook.revisions import best_attempt, with_revision
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.grading.documents import Ungradable
from autograder.grading.grader import Grader, KeyGrader, Uploads, grade
from autograder.grading.result import SubmissionResult, grader_error
from autograder.intake.guards import Refused
from autograder.intake.submission import Submission
from autograder.intake.uploads import read_uploads
from autograder.records.doubts import Alternative

MAX_BYTES_IN_FLIGHT = 100_000_000
TASKS_PER_WORKER = 40
"""Enough to keep the workers busy while the first result waits for otter to be imported."""
COLLECT_SECONDS = 0.25
"""Results are collected for this long, because saving several together costs much less."""

_OUT_OF_MEMORY = "it ran out of memory on these files. Give it more, and grade again."
_WITH_PICTURES = " with pictures"

T = TypeVar("T")


@dataclass(frozen=True)
class PendingResult:
    """A result that a worker has yet to give."""

    future: Future[SubmissionResult]
    upload_bytes: int


class BatchRun:
    """One pass over a class. Its steps yield once for each item that they finish."""

    def __init__(self, grader: Grader, store: Store, pool: Pool, files: StudentFiles) -> None:
        self._grader, self._store, self._pool, self._files = grader, store, pool, files
        questions = grader.key.questions if isinstance(grader, KeyGrader) else ()
        self._graded_names = {question.id: question.names for question in questions}
        self._pictures = store.run().pictures
        self._stamp = grader.stamp + _WITH_PICTURES * self._pictures
        self.graded = 0
        """How many submissions had their code run."""

    def score(self, submissions: Sequence[SharedSubmission]) -> Iterator[None]:
        """Save a result for each submission, and write its students' files."""
        for finished in _as_finished(map(self._start_scoring, submissions), self._pool.size):
            self._save(
                [
                    self._with_history(replace(student, result=result))
                    for students, result in finished
                    for student in students
                    if result
                ]
            )
            yield from (None for _ in finished)

    def _start_scoring(
        self, shared: SharedSubmission
    ) -> tuple[list[Student], PendingResult | SubmissionResult | None]:
        """Return the students, with their result or the wait for it. None means it is saved."""
        students = [replace(student, graded_with=self._stamp) for student in shared.students]
        try:
            uploads, files = self._read(shared.submission)
        except Refused as refusal:
            files = refused_digest(shared.submission)
            students = [replace(student, files=files) for student in students]
            return students, Ungradable("refused", str(refusal)).result
        except AutograderError as error:
            return students, grader_error(str(error))
        students = [replace(student, files=files) for student in students]
        if all(map(self._is_saved, students)):
            return students, None
        old, known = self._store.students.get(students[0].person.id), {}
        if old and old.files == files and old.result.complete:
            if old.graded_with == self._stamp:
                return students, old.result
            has_pictures = old.graded_with.endswith(_WITH_PICTURES)
            if not old.result.public and has_pictures == self._pictures:
                known = old.result.questions
        self.graded += 1
        task = grade_with_pictures if self._pictures else grade
        return students, self._submit(task, uploads, known) or grader_error(_OUT_OF_MEMORY)

    def _submit(self, task: WorkerTask, uploads: Uploads, extra: object) -> PendingResult | None:
        """Start a task. Return None if there is too little memory to send its files."""
        try:
            return PendingResult(self._pool.submit(task, uploads, extra), _size(uploads))
        except MemoryError:
            return None

    def _is_saved(self, student: Student) -> bool:
        """Return whether the store has a complete result for just this student and these files."""
        old = self._store.students.outline(student.person.id)
        if old is None or not old.result.complete:
            return False
        history = "result", "diagnosed", "revision", "unchanged_since", "earlier", "compared"
        return old == replace(student, **{field: getattr(old, field) for field in history})

    def _with_history(self, student: Student) -> Student:
        """Return a newly scored student with their revision, and whether a diagnosis is due."""
        store, scheme, student_id = self._store, self._grader.scheme, student.person.id
        old = store.students.get(student_id)
        decisions = store.decisions.of_student(student_id) if old else StaffDecisions()
        overridden = {
            q: names for q, names in self._graded_names.items() if q in decisions.overrides
        }
        student = with_revision(scheme, student, old, overridden)
        if old:
            scored = decisions_in_force(old, decisions).all()
            store.students.keep_replaced(
                old, (d.revision for d in scored if is_outdated(d, student))
            )
        was_diagnosed = old is not None and old.diagnosed and old.result == student.result
        return replace(student, diagnosed=was_diagnosed or not needs_diagnosis(student.result))

    def _save(self, students: Sequence[Student]) -> None:
        if students:
            with self._store.database.transaction():
                for student in students:
                    self._store.students.save(student, list(self._grader.scheme.written))
            self._files.write(students)

    def compare_attempts(self, submissions: Iterable[SharedSubmission]) -> None:
        """Grade the earlier attempts in a download, and keep each student's best."""
        started = (
            ((shared, attempt), self._start_attempt(attempt))
            for shared in submissions
            if shared.earlier and self._may_have_done_better(shared)
            for attempt in shared.earlier
        )
        graded: dict[int, list[Alternative | None]] = defaultdict(list)
        for (shared, attempt), result in chain.from_iterable(
            _as_finished(started, self._pool.size)
        ):
            then, found = attempt.students[0], graded[id(shared)]
            found.append(
                as_attempt(replace(then, result=result), then.late.days) if result else None
            )
            if len(found) == len(shared.earlier):
                self._save([self._with_best(s.person.id, shared, found) for s in shared.students])
                del graded[id(shared)]

    def _may_have_done_better(self, shared: SharedSubmission) -> bool:
        """Return whether earlier attempts are still to be graded, for work that lost points."""
        student = self._store.students.outline(shared.students[0].person.id)
        if student is None or student.compared == _attempts_digest(shared):
            return False
        passed = (question.passed for question in student.result.questions.values())
        return bool(student.late.days) or student.result.status != "graded" or not all(passed)

    def _start_attempt(self, attempt: SharedSubmission) -> PendingResult | None:
        try:
            uploads, _ = self._read(attempt.submission)
        except (Refused, AutograderError):
            return None
        return self._submit(grade, uploads, {})

    def _with_best(
        self, student_id: str, shared: SharedSubmission, attempts: Sequence[Alternative | None]
    ) -> Student:
        student = self._store.students[student_id]
        best = best_attempt(self._grader.scheme, [*attempts, student.earlier], student.late)
        return replace(student, earlier=best, compared=_attempts_digest(shared))

    def undiagnosed(self, students: Iterable[Student]) -> list[list[str]]:
        """Return the ids of those who wait for a diagnosis, grouped by equal wrong answers."""
        groups = defaultdict(list)
        for student_id in (student.person.id for student in students if not student.diagnosed):
            student = self._store.students[student_id]
            groups[wrong_answers_digest(student, self._graded_names)].append(student_id)
        return list(groups.values())

    def diagnose(
        self, groups: Sequence[list[str]], submissions: Mapping[str, Submission]
    ) -> Iterator[None]:
        """Diagnose one student of each group, and give the diagnoses to all of it."""
        started = ((ids, self._start_diagnosis(ids[0], submissions[ids[0]])) for ids in groups)
        for ids, found in chain.from_iterable(_as_finished(started, self._pool.size)):
            for student in (self._store.students[student_id] for student_id in ids if found):
                if found and found.status == "graded":
                    result = with_diagnoses_of(student.result, found)
                else:
                    result = replace(student.result, diagnosis_fault="its worker died")
                self._save([replace(student, result=result, diagnosed=True)])
            yield

    def _start_diagnosis(self, student_id: str, submission: Submission) -> PendingResult | None:
        """Return None if the files have changed since they were scored a moment ago."""
        student = self._store.students[student_id]
        try:
            uploads, files = self._read(submission)
        except (Refused, AutograderError):
            return None
        if files != student.files:
            return None
        return self._submit(diagnose, uploads, student.result)

    def _read(self, submission: Submission) -> tuple[Uploads, str]:
        """Return a submission's files and their digest."""
        uploads = read_uploads(submission, self._grader.scheme.settings.limits)
        return uploads, digest(list(uploads), *uploads.values())


def _attempts_digest(shared: SharedSubmission) -> str:
    return digest([attempt.students[0].submitted for attempt in shared.earlier])


def _size(uploads: Uploads) -> int:
    return sum(map(len, uploads.values()))


def _as_finished(
    started: Iterable[tuple[T, PendingResult | SubmissionResult | None]], workers: int
) -> Iterator[list[tuple[T, SubmissionResult | None]]]:
    """Yield lists of items with their results. `started` is drawn on only to keep workers busy."""
    running: dict[Future[SubmissionResult], tuple[T, int]] = {}

    def is_heavy() -> bool:
        return sum(size for _, size in running.values()) > MAX_BYTES_IN_FLIGHT

    def finished() -> list[tuple[T, SubmissionResult | None]]:
        done = wait(running, COLLECT_SECONDS, FIRST_COMPLETED if is_heavy() else ALL_COMPLETED).done
        return [(running.pop(future)[0], future.result()) for future in done]

    for item, result in started:
        if isinstance(result, PendingResult):
            running[result.future] = item, result.upload_bytes
        else:
            yield [(item, result)]
        while len(running) >= (workers if is_heavy() else TASKS_PER_WORKER * workers):
            yield finished()
    while running:
        yield finished()
