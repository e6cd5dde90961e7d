"""Grade a class into a grading folder, redoing only what has changed."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from pathlib import Path

from autograder.batch.pool import Pool
from autograder.errors import AutograderError
from autograder.files import digest, write
from autograder.gradebook.entry import Entry, Verdicts
from autograder.gradebook.folder import Folder, Record, Staff, folder_names
from autograder.gradebook.late import lateness
from autograder.gradebook.roster import Matching
from autograder.gradebook.sheets import Extension
from autograder.intake.guards import Refused
from autograder.intake.submission import Submission
from autograder.intake.uploads import read_uploads
from autograder.judging.documents import Ungradable
from autograder.judging.grader import Grader
from autograder.judging.result import SubmissionResult, grader_error
from autograder.pages.card import card_of
from autograder.pages.feedback import feedback_page
from autograder.pages.results import results_of, to_json

IN_FLIGHT_BYTES = 200_000_000
_FILES = ("record.json", "results.json", "feedback.html")


@dataclass
class Job:
    """One submission, and an entry for each student who shares it."""

    submission: Submission
    entries: list[Entry]
    files: str = ""
    size: int = 0


class Run:
    def __init__(self, grader: Grader, folder: Folder, staff: Staff, current: list[Entry]) -> None:
        """`current` are entries whose files on disk can be trusted."""
        self.grader, self.folder, self.staff = grader, folder, staff
        self.current = {entry.person.id: entry for entry in current}
        self.entries: dict[str, Entry] = {}
        self.graded = 0
        """How many submissions had their code run."""
        self._points = digest(grader.stamp, grader.scheme)
        self._said: dict[str, list[object]] = {}
        for sheet in (staff.marks, staff.overrides):
            for (student, column), mark in sorted(sheet.items()):
                self._said.setdefault(student, []).append((column, mark, sheet is staff.marks))

    def jobs(self, matching: Matching, extensions: list[Extension]) -> list[Job]:
        names = folder_names(person.id for person, submission, _ in matching.students if submission)
        jobs: dict[int, Job] = {}
        for person, submission, flags in matching.students:
            entry = Entry(person, names.get(person.id, ""), Verdicts("missing"), flags=list(flags))
            if submission:
                jobs.setdefault(id(submission), Job(submission, [])).entries.append(entry)
            else:
                self.entries[person.id] = entry
        for job in jobs.values():
            # With the roster's details, so that an extension can name a student by any of them.
            known = dataclasses.replace(job.submission, people=tuple(e.person for e in job.entries))
            late, time = lateness(self.grader.scheme, known, extensions), known.submitted
            job.entries = [
                dataclasses.replace(
                    entry,
                    submitted=time.isoformat() if time else "",
                    late=late,
                    flags=[*entry.flags, *known.flags],
                )
                for entry in job.entries
            ]
        return list(jobs.values())

    def work(self, jobs: list[Job], pool: Pool) -> Iterator[None]:
        """Yields as each submission is done."""
        running: dict[Future[SubmissionResult], Job] = {}

        def full() -> bool:
            heavy = (
                len(running) >= pool.size
                and sum(j.size for j in running.values()) > IN_FLIGHT_BYTES
            )
            return heavy or len(running) >= 3 * pool.size

        def collect(busy: Callable[[], bool]) -> Iterator[None]:
            while busy():
                for future in wait(running, 1, FIRST_COMPLETED).done:
                    self.graded += 1
                    self._store(running.pop(future), future.result())
                    yield

        for job in jobs:
            if future := self._begin(job, pool):
                running[future] = job
                yield from collect(full)
            else:
                yield
        yield from collect(lambda: bool(running))

    def _begin(self, job: Job, pool: Pool) -> Future[SubmissionResult] | None:
        try:
            uploads = read_uploads(job.submission, self.grader.scheme.settings.limits)
        except Refused as refusal:
            self._store(job, Ungradable("refused", str(refusal)).result)
            return None
        except AutograderError as error:
            self._store(job, grader_error(str(error)))
            return None
        job.files, job.size = (
            digest(list(uploads), *uploads.values()),
            sum(map(len, uploads.values())),
        )
        if all(self._is_current(job, entry) for entry in job.entries):
            self.entries |= {
                entry.person.id: self.current[entry.person.id] for entry in job.entries
            }
            return None
        record = self.folder.record(job.entries[0].folder)
        if record is None or record.files != job.files or not record.result.complete:
            return pool.submit(uploads, {})
        if record.checks == self.grader.stamp:
            self._store(job, record.result)
            return None
        return pool.submit(uploads, {} if record.result.public else record.result.questions)

    def _stamp(self, job: Job, entry: Entry) -> str:
        about = entry.person, entry.folder, entry.submitted, entry.late, entry.flags
        return digest(self._points, job.files, about, self._said.get(entry.person.id))

    def _is_current(self, job: Job, entry: Entry) -> bool:
        old, home = self.current.get(entry.person.id), self.folder.student(entry.folder)
        return bool(old and old.stamp == self._stamp(job, entry)) and all(
            (home / n).exists() for n in _FILES
        )

    def _store(self, job: Job, result: SubmissionResult) -> None:
        scheme, verdicts = self.grader.scheme, Verdicts.of(result)
        for entry in job.entries:
            stamp = self._stamp(job, entry) if result.complete and job.files else ""
            entry = self.entries[entry.person.id] = dataclasses.replace(
                entry, verdicts=verdicts, stamp=stamp
            )
            card = card_of(scheme, entry, result, self.staff.marks, self.staff.overrides)
            home: Path = self.folder.student(entry.folder)
            self.folder.save(entry.folder, Record(job.files, self.grader.stamp, result))
            write(home / "results.json", to_json(results_of(card)))
            write(home / "feedback.html", feedback_page(card))
