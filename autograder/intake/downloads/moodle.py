"""Moodle: NAME_PARTICIPANT_assignsubmission_TYPE, as a folder or as a file name's prefix."""

from __future__ import annotations

import re

from autograder.intake.downloads.level import DownloadLevel
from autograder.intake.submission import Download, Person, Submission, Upload

_NAME = re.compile(r"(?P<name>.*?)_(?P<number>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_PARTICIPANT = re.compile(
    r"(?i)(participante?|partecipante|teilnehmer|deelnemer|deltagare|deltager|deltaker|uczestnik"
    r"|osallistuja|участник)([\W_]?(in|e|a))?\W*"
)


def is_participant_word(text: str) -> bool:
    """Return whether this is Moodle's word for a student whose name is hidden."""
    return bool(_PARTICIPANT.fullmatch(text))


def read(level: DownloadLevel) -> Download | None:
    """Return the submissions at this level, or None if it is not Moodle's download."""
    students: dict[Person, list[Upload]] = {}
    strays = []
    parsed = [(entry, _NAME.fullmatch(entry.name)) for entry in level.entries]
    names = {found["name"] for _, found in parsed if found}
    numbers = {found["number"] for _, found in parsed if found}
    for entry, found in parsed:
        if found:
            name, number = found["name"], found["number"]
            # Blind marking gives everybody one name: the word for a participant.
            blind = is_participant_word(name) or (len(numbers) > 2 and len(names) == 1)
            person = Person(f"{name}_{number}", name="" if blind else name, lms_id=number)
            students.setdefault(person, []).extend(entry.uploads(found["file"]))
        else:
            strays.append(entry)
    if not level.is_majority(len(level.entries) - len(strays)):
        return None
    submissions = (Submission((person,), tuple(uploads)) for person, uploads in students.items())
    return level.download("moodle", submissions, strays)
