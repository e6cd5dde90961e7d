"""Moodle: NAME_PARTICIPANT_assignsubmission_TYPE, as a folder or as a file name's prefix."""

from __future__ import annotations

import re

from autograder.intake.downloads.level import DownloadLevel
from autograder.intake.submission import Download, Person, Submission, Upload

_NAME = re.compile(r"(?P<name>.*?)_(?P<number>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")


def read(level: DownloadLevel) -> Download | None:
    students: dict[Person, list[Upload]] = {}
    strays = []
    for entry in level.entries:
        if found := _NAME.fullmatch(entry.name):
            name, number = found["name"], found["number"]
            blind = name == "Participant"
            person = Person(f"{name}_{number}", name="" if blind else name, lms_id=number)
            students.setdefault(person, []).extend(entry.uploads(found["file"]))
        else:
            strays.append(entry)
    if not level.is_majority(len(level.entries) - len(strays)):
        return None
    submissions = (Submission((person,), tuple(uploads)) for person, uploads in students.items())
    return level.download("moodle", submissions, strays)
