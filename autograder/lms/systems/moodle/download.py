"""Moodle: NAME_PARTICIPANT_assignsubmission_TYPE, as a folder or as a file name's prefix."""

from __future__ import annotations

import re
from collections.abc import Sequence

from autograder.intake.submission import Download, Person, Submission, Upload
from autograder.lms.common.level import DownloadLevel

# The team of those who are in no group has no number.
NAME = re.compile(r"(?P<name>.*?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
# Older releases give each member a folder, "Team 1-Student A", with their own number.
_TEAM = re.compile(r"(?i)[^-]*\b(team|group|gruppe|groupe|grupo|gruppo|groep|[eé]quip[eo])\b[^-]*")
_WORD = re.compile(r"[^\W\d]\S*")
_PARTICIPANT = re.compile(
    r"(?i)(participante?|partecipante|teilnehmer|deelnemer|deltagare|deltager|deltaker|uczestnik"
    r"|osallistuja|участник)([\W_]?(in|e|a))?\W*"
)


def is_participant_word(text: str) -> bool:
    """Return whether this is Moodle's word for a student whose name is hidden."""
    return bool(_PARTICIPANT.fullmatch(text))


def may_be_teams(names: Sequence[str]) -> bool:
    """Return whether a download's names may be teams'. It never has both teams and students."""
    # Scripts without capitals, such as Chinese, write a full name as one word.
    single = [n for n in names if n.lower() != n.upper() and len(_WORD.findall(n)) < 2]
    return 2 * len(single) >= max(len(names), 1) or any(map(_TEAM.fullmatch, names))


def read(level: DownloadLevel) -> Download | None:
    """Return the submissions at this level, or None if it is not Moodle's download."""
    named, strays = level.named_like(lambda entry: NAME.fullmatch(entry.name))
    if not named:
        return None
    students: dict[Person, list[Upload]] = {}
    names, numbers = ({found[part] for _, found in named} for part in ("name", "number"))
    for entry, found in named:
        name, number = found["name"], found["number"]
        # Blind marking gives everybody one name: the word for a participant.
        blind = is_participant_word(name.rpartition("-")[2]) or len(numbers) > 2 > len(names)
        # A team's number is its group's, which may equal some participant's.
        participant = number if number and (blind or not _TEAM.fullmatch(name)) else ""
        id = f"{name}_{number}" if number else name
        person = Person(id, name="" if blind else name, lms_id=participant)
        students.setdefault(person, []).extend(entry.uploads(found["file"]))
    submissions = (Submission((person,), tuple(uploads)) for person, uploads in students.items())
    return level.download("moodle", submissions, strays)
