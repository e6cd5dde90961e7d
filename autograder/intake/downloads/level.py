"""One folder of a download, as each system's reader is given it, with the steps they share."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path

from autograder.intake.downloads.listing import DownloadEntry, may_hold_code, stem
from autograder.intake.submission import Download, Person, Submission, Upload


@dataclass
class DownloadAttempt:
    """One attempt by one student, in a download that keeps them all."""

    when: datetime | None
    files: list[tuple[DownloadEntry, str | None]] = field(default_factory=list)

    def uploads(self) -> tuple[Upload, ...]:
        return tuple(upload for entry, name in self.files for upload in entry.uploads(name))

    def has_code(self) -> bool:
        return any(may_hold_code(file.name) for entry, _ in self.files for file in entry.files())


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

    def latest(
        self, person: Person, attempts: Sequence[DownloadAttempt], *flags: str
    ) -> Submission:
        """Return the latest attempt as a submission, with its time in the course's zone."""
        last = max(attempts, key=lambda attempt: attempt.when or datetime.min)
        if len(attempts) > 1 and not last.has_code() and any(a.has_code() for a in attempts):
            flags += ("the latest attempt holds no code, but an earlier one does",)
        when = last.when.replace(tzinfo=self.zone) if last.when and self.zone else None
        return Submission((person,), last.uploads(), when, flags=flags)

    def note_missing_zone(self) -> None:
        if self.zone is None:
            self.notices.append(
                f"{self.path}: its submission times have no time zone, so they are not used. "
                "Set the course's time zone in grading_config.yaml."
            )

    def download(
        self, system: str, submissions: Iterable[Submission], strays: Iterable[DownloadEntry] = ()
    ) -> Download:
        """Return the download. Entries that fit no pattern but may hold code are added, flagged."""
        found, added, skipped = list(submissions), [], []
        for entry in strays:
            if entry.is_folder or may_hold_code(entry.name):
                added.append(entry)
            else:
                skipped.append(entry.name)
        taken = {person.id for submission in found for person in submission.people}
        for name, uploads in uploads_by_id(added).items():
            flag = f"'{name}' is not named like the rest of this {system} download"
            while name in taken:
                name += "_extra"
            taken.add(name)
            found.append(Submission((Person(name),), tuple(uploads), flags=(flag,)))
        if skipped:
            self.notices.append(f"Skipped, as no student's submission: {', '.join(skipped)}.")
        found.sort(key=lambda submission: submission.people[0].id)
        return Download(system, tuple(found), tuple(self.notices))


def uploads_by_id(entries: Iterable[DownloadEntry]) -> dict[str, list[Upload]]:
    """Return the uploads by folder name, or by file name without its extension."""
    found: dict[str, list[Upload]] = {}
    for entry in entries:
        name = entry.name if entry.is_folder else stem(entry.name)
        # A name in a legacy encoding must still be text, or its marks could never match.
        found.setdefault(os.fsencode(name).decode(errors="backslashreplace"), []).extend(
            entry.uploads()
        )
    return found
