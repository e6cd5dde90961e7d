"""One folder of a download, as each system's reader is given it, with the steps they share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TypeVar

from autograder.intake.listing import DownloadEntry, may_hold_code, stem
from autograder.intake.submission import Download, Person, Submission, Upload
from autograder.lms.common.dates import in_zone
from autograder.records.doubts import Cause, Doubt

Parsed = TypeVar("Parsed")


@dataclass
class DownloadAttempt:
    """One attempt by one student, in a download that keeps them all."""

    when: datetime | None
    files: list[tuple[DownloadEntry, str | None]] = field(default_factory=list)

    def uploads(self) -> tuple[Upload, ...]:
        return tuple(upload for entry, name in self.files for upload in entry.uploads(name))


@dataclass
class DownloadLevel:
    """The entries of one folder in a download, which may be wrapped in further folders."""

    path: Path
    folder: DownloadEntry
    entries: list[DownloadEntry]
    assignment: str
    zone: tzinfo | None
    notices: list[str]

    def is_majority(self, count: int) -> bool:
        """Return whether `count` is more than half of the entries that could be submissions."""
        return (
            2 * count > sum(e.is_folder or may_hold_code(e.name) for e in self.entries)
            and count > 0
        )

    def named_like(
        self, parse: Callable[[DownloadEntry], Parsed | None]
    ) -> tuple[list[tuple[DownloadEntry, Parsed]], list[DownloadEntry]]:
        """Return the entries that `parse` reads (none, unless most are), and then the others."""
        parsed = [(entry, parse(entry)) for entry in self.entries]
        named = [(entry, found) for entry, found in parsed if found]
        strays = [entry for entry, found in parsed if not found]
        return named if self.is_majority(len(named)) else [], strays

    def latest(
        self, person: Person, attempts: Sequence[DownloadAttempt], *doubts: Doubt
    ) -> Submission:
        """Return the latest attempt with the earlier ones, their times in the course's zone."""
        last, *earlier = (
            Submission(
                (person,),
                attempt.uploads(),
                in_zone(attempt.when, self.zone),
                doubts=doubts,
            )
            for attempt in sorted(attempts, key=lambda a: a.when or datetime.min, reverse=True)
        )
        return replace(last, earlier=tuple(earlier))

    def note_missing_zone(self) -> None:
        if self.zone is None:
            self.notices.append(
                f"{self.path}: its submission times have no time zone, so they are not used. "
                "Set the course's time zone in grading_config.yaml."
            )

    def one_student_per_entry(self, system: str) -> Download:
        found = uploads_by_id(self.entries).items()
        return self.download(system, (Submission((Person(n),), tuple(u)) for n, u in found))

    def download(
        self, system: str, submissions: Iterable[Submission], strays: Iterable[DownloadEntry] = ()
    ) -> Download:
        """Return the download. Entries that fit no pattern but may hold code get a doubt."""
        found, added, skipped = list(submissions), [], []
        for entry in strays:
            if entry.is_folder or may_hold_code(entry.name):
                added.append(entry)
            else:
                skipped.append(entry.name)
        taken = {person.id for submission in found for person in submission.people}
        for name, uploads in uploads_by_id(added).items():
            doubt = Doubt(Cause.IDENTITY, f"'{name}' is not named like the rest of this download.")
            while name in taken:
                name += "_extra"
            taken.add(name)
            found.append(Submission((Person(name),), tuple(uploads), doubts=(doubt,)))
        if skipped:
            self.notices.append(f"Skipped, as no student's submission: {', '.join(skipped)}.")
        found.sort(key=lambda submission: submission.people[0].id)
        return Download(system, tuple(found), tuple(self.notices))


def uploads_by_id(entries: Iterable[DownloadEntry]) -> dict[str, list[Upload]]:
    """Return the uploads by folder name, or by file name without its extension."""
    found: dict[str, list[Upload]] = {}
    for entry in entries:
        name = entry.name if entry.is_folder else stem(entry.name)
        found.setdefault(name, []).extend(entry.uploads())
    return found
