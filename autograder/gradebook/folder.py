"""The grading folder on disk. docs/grading-folder.md describes the format."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from autograder.errors import AutograderError
from autograder.files import PARTIAL, digest, write
from autograder.gradebook import version1
from autograder.gradebook.entry import Entry, Marks, grade_of
from autograder.gradebook.grades import Gradebook
from autograder.gradebook.sheets import read_marks, read_overrides
from autograder.intake.submission import Person
from autograder.judging.result import SubmissionResult, dump_result, load_result
from autograder.judging.scheme import Scheme, rounded

VERSION = 1
_SCHEME = TypeAdapter(Scheme)
_UNREADABLE = (OSError, ValueError, LookupError, TypeError)
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f/\\\ud800-\udfff]|^\."
    + (r'|[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)\b' if os.name == "nt" else ""),
    re.I,
)


@dataclass(frozen=True)
class State:
    """What the last finished run found."""

    scheme: Scheme
    system: str = "folder"
    source: str = ""
    """The path that was graded."""
    entries: list[Entry] = field(default_factory=list)
    scores: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """By student: each question's score and the total, to tell what a later run moves."""
    pages: str = ""
    """A digest of what the marking pages were made from."""
    roster: list[Person] | None = None


@dataclass(frozen=True)
class Record:
    """A student's result, with the digests of the files and the checks that it came from."""

    files: str
    checks: str
    result: SubmissionResult


@dataclass(frozen=True)
class Staff:
    marks: Marks
    overrides: Marks
    notices: list[str]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = path / "grading.json"
        self._unfinished = path / "unfinished.txt"

    def student(self, name: str) -> Path:
        return self.path / "students" / name

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".grading-lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise AutograderError(
                f"{self.path}: another run is using this folder. Wait for it to end, or choose "
                "another --out."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def earlier(self, scheme: Scheme) -> State:
        state = self._read()
        if state and state.scheme.name != scheme.name:
            raise AutograderError(
                f"{self.path} holds the grades of '{state.scheme.name}', not '{scheme.name}'. "
                "Choose another --out."
            )
        return state or State(scheme)

    def begin(self, earlier: State) -> bool:
        """Whether the students' files are sure to agree with the earlier state."""
        interrupted = self._unfinished.exists()
        for leftover in self.path.rglob(f"*{PARTIAL}") if interrupted else ():
            leftover.unlink()
        write(
            self._unfinished, "Grading has not finished. Run the same command again to resume it.\n"
        )
        if not earlier.entries:
            self._write(earlier)
        return not interrupted

    def finish(self, state: State) -> None:
        self._write(state)
        self._unfinished.unlink()

    def state(self) -> State:
        if self._unfinished.exists():
            raise AutograderError(
                f"{self.path}: grading has not finished. Run the same `autograder grade` "
                "command again first."
            )
        state = self._read()
        if state is None:
            raise AutograderError(
                f"{self._state} is missing or damaged. Give the folder that `autograder "
                "grade --out` "
                "wrote, or run that command again."
            )
        return state

    def _write(self, state: State) -> None:
        entries = [entry.to_data() for entry in state.entries]
        data = {
            "version": VERSION,
            **vars(state),
            "scheme": _SCHEME.dump_python(state.scheme, mode="json"),
            "roster": [vars(person) for person in state.roster] if state.roster else None,
            "entries": entries,
        }
        write(self._state, json.dumps(data, separators=(",", ":")))

    def _read(self) -> State | None:
        try:
            data = self._versioned(self._state)
            entries = [Entry.from_data(entry) for entry in data["entries"]]
            data["roster"] = data["roster"] and [Person(**person) for person in data["roster"]]
            old = data.pop("rubric", None)
            scheme = version1.read_scheme(old) if old else _SCHEME.validate_python(data["scheme"])
            return State(**{**data, "scheme": scheme, "entries": entries})
        except _UNREADABLE:
            return None

    def _versioned(self, path: Path) -> dict[str, Any]:
        data = dict(json.loads(path.read_bytes()))
        if (version := data.pop("version")) != VERSION:
            raise AutograderError(
                f"{path} has format version {version}; this grader reads version {VERSION}. "
                "Upgrade the grader."
            )
        return data

    def record(self, name: str) -> Record | None:
        try:
            data = self._versioned(self.student(name) / "record.json")
            read = load_result if isinstance(data["result"], str) else version1.read_result
            return Record(data["files"], data["checks"], read(data["result"]))
        except _UNREADABLE:
            return None

    def save(self, name: str, record: Record) -> None:
        data = {"version": VERSION, **vars(record), "result": dump_result(record.result).decode()}
        write(self.student(name) / "record.json", json.dumps(data, separators=(",", ":")))

    def staff(self, scheme: Scheme, people: Sequence[Person]) -> Staff:
        points = {question: rounded(worth.points) for question, worth in scheme.questions.items()}
        marks = read_marks(self.path / "marks.csv", people, {q: points[q] for q in scheme.written})
        scaled = {} if scheme.out_of is None else dict.fromkeys(("total", "penalty"), scheme.out_of)
        overrides = read_overrides(self.path / "overrides.csv", people, points | scaled)
        return Staff(marks.entries, overrides.entries, marks.notices + overrides.notices)

    def gradebook(self) -> Gradebook:
        """The grades, with the marks and overrides as they stand now."""
        state = self.state()
        return gradebook_of(state, self.staff(state.scheme, [e.person for e in state.entries]))


def gradebook_of(state: State, staff: Staff) -> Gradebook:
    scheme = state.scheme
    return Gradebook(
        scheme.name,
        {question: rounded(worth.points) for question, worth in scheme.questions.items()},
        tuple(scheme.written),
        [grade_of(entry, scheme, staff.marks, staff.overrides) for entry in state.entries],
        state.system,
        list(staff.notices),
        scheme.out_of,
    )


def folder_names(ids: Iterable[str]) -> dict[str, str]:
    """Each id itself where that is a safe name, also on disks that ignore case."""
    names, taken = {}, set()
    for student in sorted(ids):
        name = _UNSAFE.sub("_", student).encode()[:150].decode(errors="ignore")
        if name != student or not name or name.casefold() in taken:
            name = f"{name}-{digest(student)[:8]}"
        names[student] = name
        taken.add(name.casefold())
    return names
