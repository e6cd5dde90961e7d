"""Brightspace: "1001-7001 - NAME - Jan 15, 2030 905 PM", as a folder or a file name's prefix."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from datetime import datetime, timezone

from autograder.intake.downloads.level import DownloadAttempt, DownloadLevel
from autograder.intake.submission import Download, Person, Submission
from autograder.intake.times import parse_time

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
# How the months start in English, French, Spanish, Portuguese, Dutch and German.
_MONTHS = {
    "Jan": ("jan", "ene"),
    "Feb": ("feb", "fev"),
    "Mar": ("mar", "mrt", "maa"),
    "Apr": ("apr", "avr", "abr"),
    "May": ("may", "mai", "mei"),
    "Jun": ("jun", "juin"),
    "Jul": ("jul", "juil"),
    "Aug": ("aug", "aou", "ago"),
    "Sep": ("sep", "set"),
    "Oct": ("oct", "okt", "out"),
    "Nov": ("nov",),
    "Dec": ("dec", "dez", "dic"),
}


def read(level: DownloadLevel) -> Download | None:
    """Return the submissions at this level, or None if it is not Brightspace's download."""
    students: dict[tuple[str, str], dict[str, DownloadAttempt]] = {}
    strays = []
    for entry in level.entries:
        found = _NAME.fullmatch(entry.name)
        if found and (entry.is_folder or found["file"]):
            attempts = students.setdefault((found["numbers"], found["who"]), {})
            if found["time"] not in attempts:
                attempts[found["time"]] = DownloadAttempt(_clock_time(found["time"]))
            attempts[found["time"]].files.append((entry, found["file"]))
        else:
            strays.append(entry)
    if not level.is_majority(len(level.entries) - len(strays)):
        return None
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
    """Return the latest attempt; or all of them, flagged, if one of the times cannot be read."""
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


def _clock_time(text: str) -> datetime | None:
    """Return the time in a name, without a zone; None if it is unreadable or ambiguous."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).lower()
    clock = _CLOCK.search(plain)
    if not clock:
        return None
    day = re.sub(r"[a-z]+\.?", _english_month, plain[: clock.start()]).replace("_", "-")
    day = re.sub(r"(?<=\d)\. ", " ", day)
    half = f"{clock[3]}m" if clock[3] else ""
    try:
        return parse_time(f"{day} {clock[1]}:{clock[2]} {half}", timezone.utc).replace(tzinfo=None)
    except ValueError:
        return None


def _english_month(word: re.Match[str]) -> str:
    """Return the English month that a word names. Other words, such as "de", are dropped."""
    return next((month for month, starts in _MONTHS.items() if word[0].startswith(starts)), "")
