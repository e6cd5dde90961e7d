"""Blackboard: TITLE_USERNAME_attempt_TIME.txt is a receipt, and files share its stem."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.files import decode
from autograder.intake.listing import DownloadEntry
from autograder.intake.submission import Download, Person
from autograder.lms.common.gradebook_file import (
    GradebookFile,
    GradeColumn,
    Rows,
    Template,
    number_in,
    plain_heading,
)
from autograder.lms.common.headings import person_columns
from autograder.lms.common.level import DownloadAttempt, DownloadLevel
from autograder.lms.common.people import people_in, read_people_table
from autograder.lms.common.scores import OutgoingScores, Score, scaled
from autograder.lms.common.system import System
from autograder.records.doubts import Cause, Doubt

_ATTEMPT = re.compile(r"_(?:attempt|intento|tentativ[aeo]|versuch|poging)_", re.I)
_NAME = re.compile(
    rf"(?i)(?P<owner>.+?_.+?){_ATTEMPT.pattern}"
    r"(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
# Labels are localised, and students can type look-alike lines anywhere but on the first.
_FIRST_LINE = re.compile(r"[^:\n]+: *(?P<name>[^\n]*)\((?P<username>[^()\n]+)\) *(?:\n|$)")
_FILE_LINES = re.compile(r"(?m)^\t[^:\n]+: *(.+)\n\t[^:\n]+: *(.+)$")
_RECEIPT_LIMIT = 256_000
_HEADING = re.compile(r"(?P<title>.+?) ?(?:\[(?P<details>[^\[\]]*)\])? ?\|(?P<id>\d+)")
_DETAILS = re.compile(r":\D*(?P<points>\d+(?:[.,]\d+)*) ?(?P<display>.*)")


class GradeCentre(GradebookFile):
    title = "Blackboard"
    download = "the Grade Centre from Blackboard (Work Offline)"
    identifier = "username"

    def parse_heading(self, position: int, text: str) -> GradeColumn | None:
        if not (found := _HEADING.fullmatch(plain_heading(text))):
            return None
        if not (described := _DETAILS.search(details := found["details"] or "")):
            return GradeColumn(position, found["title"], found["id"])
        points = described["points"]
        if details.startswith("Total Pts") and re.fullmatch(r"\d{1,3}(,\d{3})+", points):
            points = points.replace(",", "")  # in English, Blackboard writes a thousand as 1,000
        is_calculated = details.startswith("Total Pts: up to")
        return GradeColumn(
            position,
            found["title"],
            found["id"],
            number_in(points),
            described["display"],
            is_calculated,
        )

    def read_template(self, path: Path) -> Template:
        table = read_people_table(path, f"the columns of {self.download}")
        if "username" not in (columns := person_columns(table)):
            raise self.not_a_template(path, "column that identifies students")
        fields = ("last", "first", "username", "sid")
        return self.template_of(people_in(table), [columns[f] for f in fields if f in columns])

    def is_identified(self, person: Person) -> bool:
        return bool(person.username)

    def import_rows(
        self, scores: OutgoingScores, found: list[tuple[Person, Score]], title: str
    ) -> Rows:
        if (column := self.parse_heading(0, title)) is None:
            raise self.needs_template("a column without its id becomes a new text column")
        if column.unit == "percent":
            found = [(p, scaled(score, 100 / (scores.maximum or 1), 4)) for p, score in found]
            scores.notices.append(
                f"'{column.title}' shows percentages, so it is given percentages."
            )
        return [["Username", title], *([person.username, score] for person, score in found)]


class Blackboard(System):
    name = "blackboard"
    gradebook = GradeCentre()

    def read_download(self, level: DownloadLevel) -> Download | None:
        return _read_download(level)

    def is_test_student(self, person: Person) -> bool:
        return person.username.endswith("_previewuser")


@dataclass
class _StudentAttempts:
    """The files whose names start with one TITLE_USERNAME."""

    attempts: dict[datetime, DownloadAttempt] = field(default_factory=dict)
    person: Person | None = None
    originals: dict[str, str] = field(default_factory=dict)
    """What the student called each file, by its name in the download."""


def _read_download(level: DownloadLevel) -> Download | None:
    named, strays = level.named_like(lambda entry: _parse(entry.name))
    if not named:
        return None
    owners: dict[str, _StudentAttempts] = {}
    for entry, (prefix, when, file) in named:
        owner = owners.setdefault(prefix, _StudentAttempts())
        attempt = owner.attempts.setdefault(when, DownloadAttempt(when))
        if file:
            attempt.files.append((entry, file))
        else:
            _read_receipt(entry, prefix, owner)

    titles = Counter(p[: -len(o.person.id)] for p, o in owners.items() if o.person)
    title = titles.most_common(1)[0][0] if titles else None
    submissions, taken = [], set()
    for prefix, owner in owners.items():
        person, reasons = owner.person, []
        if person is None:
            if title and prefix.startswith(title):
                username = prefix[len(title) :]
            else:
                username = prefix.split("_")[1] if prefix.count("_") == 1 else ""
            person = Person(username or prefix, username=username)
            if not username:
                reasons.append("No receipt says which part of the file name is the username.")
        if person.id in taken:
            reasons.append(f"{person.id} also appears under another assignment's title.")
            person = Person(prefix, person.name, username=person.username)
        taken.add(person.id)
        for attempt in owner.attempts.values():
            attempt.files = [(e, owner.originals.get(e.name, n)) for e, n in attempt.files]
        doubts = (Doubt(Cause.IDENTITY, reason) for reason in reasons)
        submissions.append(level.latest(person, list(owner.attempts.values()), *doubts))
    level.note_missing_zone()
    return level.download("blackboard", submissions, strays)


def _parse(name: str) -> tuple[str, datetime, str | None] | None:
    """Return a name's TITLE_USERNAME, its time, and its file name, which a receipt lacks."""
    if not _ATTEMPT.search(name) or not (found := _NAME.fullmatch(name)):
        return None
    try:
        return found["owner"], datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S"), found["file"]
    except ValueError:
        return None


def _read_receipt(entry: DownloadEntry, prefix: str, owner: _StudentAttempts) -> None:
    """Fill in the owner's person and original file names from a receipt."""
    text = decode(entry.head(_RECEIPT_LIMIT) or b"")
    found = _FIRST_LINE.match(text[:1000])
    if found and prefix.endswith(f"_{found['username']}"):
        owner.person = Person(found["username"], found["name"].strip(), username=found["username"])
    # The real list comes last, so it replaces anything typed above it.
    for original, stored in _FILE_LINES.findall(text):
        if name := re.split(r"[/\\]", original)[-1].strip():
            owner.originals[stored.strip()] = name
