"""Brightspace: "1001-7001 - NAME - Jan 15, 2030 905 PM", as a folder or a file name's prefix."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import datetime

from autograder.intake.downloads.level import DownloadLevel, HandIn
from autograder.intake.submission import Download, Person, Submission

_NAME = re.compile(
    r"(?P<numbers>\d+-\d+) - (?P<who>.+?) - "
    r"(?P<time>(?:(?! - ).)*?\b20\d\d\b(?:(?! - ).)*?\d(?:(?! - ).)*)(?: - (?P<file>.+))?"
)
_TIME = re.compile(
    r"(?i)(?:(?P<before>\d\d?) )?(?P<month>[a-z]{3})[a-z]*\.?(?: (?P<after>\d\d?))?,? "
    r"(?P<year>\d{4}),? (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)\s?(?P<half>[AP]M)?"
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]


def read(level: DownloadLevel) -> Download | None:
    students: dict[tuple[str, str], dict[str, HandIn]] = {}
    strays = []
    for entry in level.entries:
        found = _NAME.fullmatch(entry.name)
        if found and (entry.is_folder or found["file"]):
            attempts = students.setdefault((found["numbers"], found["who"]), {})
            attempt = attempts.setdefault(found["time"], HandIn(_time(found["time"])))
            attempt.files.append((entry, found["file"]))
        else:
            strays.append(entry)
    if not level.is_majority(len(level.entries) - len(strays)):
        return None
    submissions = [_submission(level, _person(*key), found) for key, found in students.items()]
    level.note_missing_zone()
    return level.download("brightspace", submissions, (e for e in strays if e.name != "index.html"))


def _person(numbers: str, who: str) -> Person:
    # Which number is the user's is not known, so both go into the id and neither is matched on.
    person = Person(f"{who}_{numbers}", name=who)
    if found := re.fullmatch(r"(\S+) - (.+)", who) or re.fullmatch(r"(\S*\d\S*) (.+)", who):
        if found[1].isdigit():
            return replace(person, name=found[2], sid=found[1])
        return replace(person, name=found[2], username=found[1])
    return person


def _submission(level: DownloadLevel, person: Person, attempts: dict[str, HandIn]) -> Submission:
    unread = [text for text, attempt in attempts.items() if attempt.when is None]
    if not unread:
        return level.latest(person, list(attempts.values()))
    flag = f"the submission time '{unread[0]}' was not understood"
    if len(attempts) == 1:
        return Submission((person,), attempts[unread[0]].uploads(), flags=(flag,))
    uploads = tuple(
        replace(upload, name=f"{text}/{upload.name}")
        for text, attempt in attempts.items()
        for upload in attempt.uploads()
    )
    flag += f", so it is not known which of {len(attempts)} attempts is the latest"
    return Submission((person,), uploads, flags=(flag,))


def _time(text: str) -> datetime | None:
    found = _TIME.fullmatch(text)
    if not found:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].upper() == "PM" else 0)
    try:
        month = _MONTHS.index(found["month"].lower()) + 1
        day = int(found["before"] or found["after"] or 0)
        return datetime(int(found["year"]), month, day, hour, int(found["minute"]))
    except ValueError:
        return None
