"""Gradescope: submission_ID/ folders, tied to people only by submission_metadata.yml."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

from autograder.errors import AutograderError
from autograder.files import decode
from autograder.intake.listing import DownloadEntry
from autograder.intake.submission import Download, Person, Submission
from autograder.intake.times import parse_time
from autograder.lms.common.level import DownloadLevel
from autograder.records.doubts import Cause, Doubt

METADATA = "submission_metadata.yml"
FOLDER = re.compile(r"submission_\d+")
_HISTORY_TIME = b"    :created_at:"
# The top-level `extra_data` that our grader writes. Students' text is always indented further.
_EXTRA_DATA = re.compile(rb"(?m)^ {4}extra_data:.*\n(?: {5}.*\n|\r?\n)*")
_EXTENDED_TO = re.compile(rb"""(?m)^ {6}extended_to: ["']?([\w:.+ -]{1,40})""")
_OVER_LIMIT = re.compile(rb"""(?m)(?:^ {6}|[{,] ?)"?status"?: ["']?over_limit""")
_NEXT_KEY = re.compile(rb"  :\w+:|submission_\d+:")
_READ_LIMIT = 2_000_000_000
_KEEP_LIMIT = 32_000_000


def read(level: DownloadLevel) -> Download | None:
    """Return the submissions at this level, or None if it is not Gradescope's export."""
    folders = {e.name: e for e in level.entries if e.is_folder and FOLDER.fullmatch(e.name)}
    if not level.is_majority(len(folders)):
        return None
    metadata = level.folder.get(METADATA)
    if metadata is None:
        level.notices.append(
            f"{level.path}: looks like a Gradescope export without its {METADATA}, so the "
            "submissions have no names or times. Grade the whole export to get them."
        )
        return None
    records = _records(level, metadata)
    submissions = [_submission(name, node, folders.get(name)) for name, node in records.items()]
    unlisted = Doubt(Cause.IDENTITY, f"This submission is not listed in {METADATA}.")
    submissions += [
        Submission((Person(name),), tuple(folder.uploads()), doubts=(unlisted,))
        for name, folder in folders.items()
        if name not in records
    ]
    strays = (e for e in level.entries if e.name not in folders and e.name != METADATA)
    return level.download("gradescope", _latest_for_each(level, submissions), strays)


def _records(level: DownloadLevel, metadata: DownloadEntry) -> dict[str, Any]:
    """Return the YAML node of each submission, by the name of its folder."""
    import yaml

    try:
        text = decode(b"".join(_lines_to_parse(metadata)))
        # Nodes rather than values: ids keep their zeros, and Ruby's tags need no constructors.
        root = yaml.compose(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        if not (records := _mapping(root)):
            raise ValueError("it lists no submissions")
    except Exception as error:  # YAML's errors, and every decompressor's
        cause = getattr(error, "problem", None) or error
        raise AutograderError(
            f"{level.path}: {METADATA} cannot be read ({cause}). Export the submissions from "
            "Gradescope again."
        ) from None
    return {name: node for name, node in records.items() if FOLDER.fullmatch(name)}


def _lines_to_parse(metadata: DownloadEntry) -> Iterator[bytes]:
    """Yield the file without the results, which are most of it and slow to parse.

    What we need of the results becomes keys of our own, `:over_limit` and `:extended_to`.
    """
    kept = 0
    for section in _sections(metadata):
        if section.startswith(b"  :results:"):
            yield from _from_our_results(section)
            continue
        kept += len(section)
        if kept > _KEEP_LIMIT:
            raise ValueError("it is too large")
        yield section


def _from_our_results(section: bytes) -> Iterator[bytes]:
    """Yield lines of YAML for what our grader noted in the results of the active attempt."""
    block = _EXTRA_DATA.search(section)
    extra_data = block[0] if block else b""
    if _OVER_LIMIT.search(section if section.startswith(b"  :results: {") else extra_data):
        yield b"  :over_limit: true\n"
    if extension := _EXTENDED_TO.search(extra_data):
        yield b"  :extended_to: '%s'\n" % extension[1]


def _sections(metadata: DownloadEntry) -> Iterator[bytes]:
    """Yield each key of each submission with its value; of a history, only a list of its times."""
    section, seen = bytearray(), 0
    with metadata.open() as file:
        while line := file.readline(_KEEP_LIMIT):
            seen += len(line)
            if seen > _READ_LIMIT or len(section) > 4 * _KEEP_LIMIT:
                raise ValueError("it is too large")
            if _NEXT_KEY.match(line):
                yield bytes(section)
                section.clear()
            if section.startswith(b"  :history:"):
                if line.startswith(_HISTORY_TIME):
                    section += b"  -" + line.removeprefix(_HISTORY_TIME)
            elif line.startswith(b"  :history:"):
                section += b"  :history:\n"
            elif line.rstrip() not in (b"...", b"---"):
                section += line
    yield bytes(section)


def _mapping(node: Any) -> dict[str, Any]:
    if node is None or node.id != "mapping":
        return {}
    return {_text(key).lstrip(":"): value for key, value in node.value}


def _sequence(node: Any) -> list[Any]:
    return node.value if node is not None and node.id == "sequence" else []


def _text(node: Any) -> str:
    if node is None or node.id != "scalar" or node.tag.endswith(":null"):
        return ""
    if node.tag.endswith("binary"):
        try:
            return decode(base64.b64decode(node.value)).strip()
        except ValueError:
            return ""
    return str(node.value).strip()


def _submission(folder_name: str, node: Any, folder: DownloadEntry | None) -> Submission:
    record, doubts = _mapping(node), []
    people: dict[str, Person] = {}
    for submitter in _sequence(record.get("submitters")):
        fields = _mapping(submitter)
        name, email, sid = (_text(fields.get(key)) for key in ("name", "email", "sid"))
        id = email.lower() or sid or f"{name}_{folder_name}"
        people[id] = Person(id, name, email, sid)
    if not people:
        people[folder_name] = Person(folder_name)
        doubts.append(Doubt(Cause.IDENTITY, f"{METADATA} names no submitter."))
    if folder is None:
        doubts.append(Doubt(Cause.FILES, f"{folder_name}/ is missing from the export."))
    if "over_limit" in record:
        reason = (
            "Gradescope scored this attempt as over the limit, and let an earlier attempt's "
            f"{_text(record.get('score')) or 'score'} stand. The export holds only this attempt."
        )
        doubts.append(Doubt(Cause.NOT_SUBMITTED, reason))
    uploads = tuple(folder.uploads()) if folder else ()
    when, extended_to = _time(record.get("created_at")), _time(record.get("extended_to"))
    active = Submission(tuple(people.values()), uploads, when, extended_to=extended_to)
    others = filter(None, map(_time, _sequence(record.get("history"))))
    times = sorted((time for time in others if when and time < when), reverse=True)
    earlier = tuple(replace(active, uploads=(), submitted=time) for time in times)
    return replace(active, doubts=tuple(doubts), earlier=earlier)


def _time(node: Any) -> datetime | None:
    try:
        return parse_time(_text(node), timezone.utc)
    except ValueError:
        return None


def _latest_for_each(level: DownloadLevel, submissions: list[Submission]) -> Iterator[Submission]:
    """Yield the submissions, leaving someone who is listed on several only on the latest."""
    seen: set[str] = set()
    for submission in sorted(
        submissions, key=lambda s: -s.submitted.timestamp() if s.submitted else 0
    ):
        level.notices.extend(
            f"{person.id} is on more than one submission; the latest is graded."
            for person in submission.people
            if person.id in seen
        )
        people = tuple(person for person in submission.people if person.id not in seen)
        seen.update(person.id for person in people)
        if people:
            yield replace(submission, people=people)
