"""Canvas: a flat zip of NAME[_LATE]_USER_ATTACHMENT_FILE."""

from __future__ import annotations

import re
from dataclasses import dataclass

from autograder.intake.listing import DownloadEntry
from autograder.intake.submission import Download, Person, Submission
from autograder.lms.common.level import DownloadLevel

_REST = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_LATE = r"(?P<late>(?:LATE|late)_)?"
_ANONYMOUS = re.compile(rf"{_LATE}(?P<name>anon)_(?P<user>[A-Za-z0-9]{{5}}){_REST}")
# Canvas keeps the combining marks and joiners of a name, which \w does not match.
_LETTER = r"(?:[A-Za-z]|[^\x00-\x7f])"
# The shortest name wins, so nothing in the student's own file name can pose as a user id.
_NAMED = re.compile(rf"(?P<name>(?:{_LETTER}|[0-9_-])*?)_{_LATE}(?P<user>[1-9]\d*){_REST}")
# A group called "team_1" would otherwise be read as user 1.
_NUMBERED_GROUP = re.compile(
    rf"(?P<name>(?:{_LETTER}|_)+_\d\d?)_{_LATE}(?P<user>[1-9]\d\d+){_REST}"
)
_DATED = re.compile(r"(19|20)\d\d_\d\d?_")


@dataclass(frozen=True)
class _CanvasFile:
    entry: DownloadEntry
    person: Person
    name: str
    late: bool
    feedback_name: str


def read(level: DownloadLevel) -> Download | None:
    """Return the submissions at this level, or None if it is not Canvas's download."""
    named, strays = level.named_like(_parse)
    if not named:
        return None
    students: dict[str, list[_CanvasFile]] = {}
    for _, file in named:
        students.setdefault(file.person.lms_id or file.person.id, []).append(file)
    if any(len({file.person for file in files}) > 1 for files in students.values()):
        return None  # one number under two names is a course code or a date, not a user id
    submissions = [
        Submission(
            (files[0].person,),
            tuple(upload for file in files for upload in file.entry.uploads(file.name)),
            marked_late=any(file.late for file in files),
            feedback_name=max(file.feedback_name for file in files),
        )
        for files in students.values()
    ]
    return level.download("canvas", submissions, strays)


def _parse(entry: DownloadEntry) -> _CanvasFile | None:
    anonymous = _ANONYMOUS.fullmatch(entry.name)
    found = anonymous or _NUMBERED_GROUP.fullmatch(entry.name) or _NAMED.fullmatch(entry.name)
    if not found or (not anonymous and _DATED.match(entry.name, found.start("user"))):
        return None
    id = f"{found['name']}_{found['user']}"
    person = Person(id) if anonymous else Person(id, name=found["name"], lms_id=found["user"])
    name = found["attachment"] and feedback_name(found["name"], found["user"], found["attachment"])
    return _CanvasFile(
        entry, person, found["file"] or found["typed"], bool(found["late"]), name or ""
    )


def student_id(sortable_name: str, user: int) -> str:
    """Return the id that a student has in the download, so that marks carry over to a pull."""
    name = re.sub(r"[\x00-/:-@\[-^`{-\x7f\s]", "", sortable_name).lower()
    return f"{name}_{user}"


def attachment_in(feedback_name: str) -> int | None:
    """Return the id of the attachment that `feedback_name` was made from."""
    return int(feedback_name.split("_")[-2]) if feedback_name else None


def feedback_name(name: str, user: object, attachment: object) -> str:
    """Return the name under which "Re-Upload Submissions" makes a file a comment."""
    # Canvas takes the first two numbers between underscores for the user and the attachment.
    name = name.replace("_", "")
    return f"{'group' * name.isdigit()}{name}_{user}_{attachment}_feedback.html"
