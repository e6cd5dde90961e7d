"""The batch that `pull` writes: a manifest, beside the files that it lists."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from datetime import datetime

from pydantic import TypeAdapter

from autograder.errors import AutograderError
from autograder.intake.regrade import Regrade
from autograder.intake.submission import Download, Person, RosterRow, Submission
from autograder.lms.common.level import DownloadLevel
from autograder.lms.systems.canvas.download import feedback_name

MANIFEST, FILES = "pulled-from-canvas.json", "files"
VERSION = 1
MAX_BYTES = 200_000_000


@dataclass(frozen=True)
class PulledFile:
    name: str
    """What the student called it."""
    stored: str
    """Its name in files/. The content under one name never changes."""
    attachment: int | None = None


@dataclass(frozen=True)
class PulledAttempt:
    submitted: datetime
    files: tuple[PulledFile, ...]


@dataclass(frozen=True)
class PulledWork:
    students: list[str]
    attempts: list[PulledAttempt]
    """The latest first."""
    due: datetime | None
    """The latest of the students' own deadlines."""


@dataclass(frozen=True)
class Manifest:
    assignment: str
    address: str
    is_complete: bool = False
    due: datetime | None = None
    roster: list[RosterRow] = field(default_factory=list)
    work: list[PulledWork] = field(default_factory=list)
    regrades: list[Regrade] = field(default_factory=list)
    version: int = VERSION


_ADAPTER = TypeAdapter(Manifest)


def dump_manifest(manifest: Manifest) -> bytes:
    return _ADAPTER.dump_json(manifest, indent=1)


def load_manifest(data: bytes, where: object) -> Manifest:
    try:
        if (version := json.loads(data)["version"]) != VERSION:
            raise AutograderError(
                f"{where}: {MANIFEST} has format version {version}, and this grader reads version "
                f"{VERSION}. Upgrade the grader, or pull into a new folder."
            )
        return _ADAPTER.validate_json(data)
    except (ValueError, KeyError, TypeError):
        raise AutograderError(f"{where}: {MANIFEST} is damaged. Pull into a new folder.") from None


def read(level: DownloadLevel) -> Download | None:
    """Return the submissions at this level, or None if `pull` did not write it."""
    if (entry := level.folder.get(MANIFEST)) is None:
        return None
    manifest = load_manifest(entry.head(MAX_BYTES) or b"", level.path)
    if manifest.assignment != level.assignment:
        raise AutograderError(
            f"{level.path}: was pulled for '{manifest.assignment}', not for '{level.assignment}'. "
            "Check the assignment's name and the folder."
        )
    folder = level.folder.get(FILES)
    stored = {file.name: file for file in folder.children} if folder else {}
    listed = {f.stored for work in manifest.work for a in work.attempts for f in a.files}
    if not (manifest.is_complete and listed <= stored.keys()):
        raise AutograderError(
            f"{level.path}: the pull did not finish, or files are missing. Run `autograder pull` "
            "again."
        )
    people = {row.id: row.person for row in manifest.roster}
    submissions = []
    for work in manifest.work:
        members = tuple(people[id] for id in work.students)
        due = min(filter(None, (manifest.due, work.due)), default=None)
        last, *earlier = (
            Submission(
                members,
                tuple(u for f in attempt.files for u in stored[f.stored].uploads(f.name)),
                attempt.submitted,
                due=_whole_minute(due),
                extended_to=_whole_minute(work.due),
                feedback_name=_feedback_name(members[0], work.attempts[0]),
            )
            for attempt in work.attempts
        )
        submissions.append(replace(last, earlier=tuple(earlier)))
    download = level.download("canvas", submissions)
    return replace(download, roster=tuple(manifest.roster), regrades=tuple(manifest.regrades))


def _whole_minute(deadline: datetime | None) -> datetime | None:
    """Return the end of a deadline's minute, which is what students see and the config means."""
    return deadline and deadline.replace(second=59, microsecond=999_999)


def _feedback_name(person: Person, attempt: PulledAttempt) -> str:
    attachments = [file.attachment for file in attempt.files if file.attachment]
    name = person.id.rpartition("_")[0]
    return feedback_name(name, person.lms_id, attachments[0]) if attachments else ""
