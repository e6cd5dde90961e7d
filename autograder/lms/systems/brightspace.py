"""Brightspace: "1001-7001 - NAME - Jan 15, 2030 905 PM", as a folder or a file name's prefix."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from autograder.gradebook.tables import heading_key
from autograder.intake.listing import DownloadEntry
from autograder.intake.submission import Download, Person, Submission
from autograder.lms.common.dates import read_lms_time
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
from autograder.lms.common.scores import OutgoingScores, Score
from autograder.lms.common.system import System
from autograder.records.doubts import Cause, Doubt

# Some releases leave out the space before a dash.
_NO_DASH = r"(?:(?! ?- ).)"
_NAME = re.compile(
    r"(?P<numbers>\d+-\d+) ?- (?P<who>.+?)\s*- "
    rf"(?P<time>{_NO_DASH}*?(?<!\d)20\d\d(?!\d){_NO_DASH}*?\d{_NO_DASH}*)(?: ?- (?P<file>.+))?"
)
# A file name cannot hold a colon, so 9:05 is written 905, 9_05, 9.05 or 9 h 05.
_CLOCK = re.compile(
    r"(?<= )(\d\d?)(?:[:_.-]| ?h ?| )?(\d\d)(?:[:_.-]?\d\d)? ?([ap])?(?:\.? ?m\.?)?$"
)
_HEADING = re.compile(r"(?i)(?P<title>.+) Points Grade ?(?:<(?P<details>.*)>)?")
_DETAILS = re.compile(r"(?i)(?P<display>.*?) ?MaxPoints: ?(?P<points>\d+(?:[.,]\d+)*)")
_IDENTIFIERS = {"OrgDefinedId": "sid", "Username": "username"}
_LINE_END = "End-of-Line Indicator"


class BrightspaceGrades(GradebookFile):
    title = "Brightspace"
    download = "the grades from Brightspace (Export, with points grades)"
    identifier = "student number or username"
    above_maximum = "cap unless the grade item has 'Can Exceed' ticked"

    def parse_heading(self, position: int, text: str) -> GradeColumn | None:
        if not (found := _HEADING.fullmatch(plain_heading(text))):
            return None
        if not (details := _DETAILS.match(found["details"] or "")):
            return GradeColumn(position, found["title"])
        return GradeColumn(
            position, found["title"], "", number_in(details["points"]), details["display"]
        )

    def read_template(self, path: Path) -> Template:
        table = read_people_table(path, f"the columns of {self.download}")
        headings, columns = list(map(heading_key, table.header)), person_columns(table)
        if "username" not in columns and "orgdefinedid" not in headings:
            raise self.not_a_template(path, "column that identifies students")
        needed = [columns[field] for field in _IDENTIFIERS.values() if field in columns]
        needed += [at for at, heading in enumerate(headings) if heading == heading_key(_LINE_END)]
        return self.template_of(people_in(table), needed)

    def is_identified(self, person: Person) -> bool:
        return bool(person.sid or person.username)

    def import_rows(
        self, scores: OutgoingScores, found: list[tuple[Person, Score]], title: str
    ) -> Rows:
        heading = title if " Points Grade" in title else f"{title} Points Grade"
        used = {n: f for n, f in _IDENTIFIERS.items() if any(getattr(p, f) for p, _ in found)}
        rows: Rows = [[*(used or _IDENTIFIERS), heading, _LINE_END]]
        for person, score in found:
            ids = (getattr(person, field) for field in used.values())
            rows.append([*(f"#{id}" if id else None for id in ids), score, "#"])
        return rows


class Brightspace(System):
    name = "brightspace"
    gradebook = BrightspaceGrades()

    def read_download(self, level: DownloadLevel) -> Download | None:
        return _read_download(level)

    def names_submission(self, folder: str) -> bool:
        return bool(_NAME.fullmatch(folder))


def _parse(entry: DownloadEntry) -> re.Match[str] | None:
    found = _NAME.fullmatch(entry.name)
    return found if found and (entry.is_folder or found["file"]) else None


def _read_download(level: DownloadLevel) -> Download | None:
    named, strays = level.named_like(_parse)
    if not named:
        return None
    students: dict[tuple[str, str], dict[str, DownloadAttempt]] = {}
    for entry, name in named:
        attempts = students.setdefault((name["numbers"], name["who"]), {})
        if name["time"] not in attempts:
            attempts[name["time"]] = DownloadAttempt(_clock_time(name["time"]))
        attempts[name["time"]].files.append((entry, name["file"]))
    submissions = [_submission(level, _person(*key), found) for key, found in students.items()]
    level.note_missing_zone()
    return level.download("brightspace", submissions, (e for e in strays if e.name != "index.html"))


def _person(numbers: str, who: str) -> Person:
    """Return the student, with the number or username that some sites put before the name."""
    # Which number is the user's is not known, so both go into the id and neither is matched on.
    person = Person(f"{who}_{numbers}", name=who)
    if found := re.fullmatch(r"(\S+) ?- (.+)", who) or re.fullmatch(r"(\S*\d\S*) (.+)", who):
        if found[1].isdigit():
            return replace(person, name=found[2], sid=found[1])
        return replace(person, name=found[2], username=found[1])
    return person


def _submission(
    level: DownloadLevel, person: Person, attempts: dict[str, DownloadAttempt]
) -> Submission:
    """Return the latest attempt; or all of them, in doubt, if one of the times cannot be read."""
    unread = [text for text, attempt in attempts.items() if attempt.when is None]
    if not unread:
        return level.latest(person, list(attempts.values()))
    level.notices.append(f"{person.id}: the submission time '{unread[0]}' was not understood.")
    if len(attempts) == 1:
        return Submission((person,), attempts[unread[0]].uploads())
    uploads = tuple(
        replace(upload, name=f"{text}/{upload.name}")
        for text, attempt in attempts.items()
        for upload in attempt.uploads()
    )
    reason = f"It is not known which of {len(attempts)} attempts is the latest, so all were read."
    return Submission((person,), uploads, doubts=(Doubt(Cause.ATTEMPT, reason),))


def _clock_time(text: str) -> datetime | None:
    """Return the time in a name, without a zone; None if it is unreadable or ambiguous."""
    if not (clock := _CLOCK.search(text := plain_heading(text).lower())):
        return None
    day, half = text[: clock.start()].replace("_", "-"), f"{clock[3]}m" if clock[3] else ""
    return read_lms_time(f"{day} {clock[1]}:{clock[2]} {half}")
