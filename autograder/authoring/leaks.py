"""Find solutions, hidden tests and grader-only files in a handout, also in packed form."""

from __future__ import annotations

import base64
import binascii
import bz2
import contextlib
import inspect
import io
import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from autograder.authoring.support import checker_files
from autograder.course.assignment import Assignment, read_assignment
from autograder.course.config import Course
from autograder.course.key import Key
from autograder.course.markers import solution_lines
from autograder.course.master import Master
from autograder.course.vocabulary import DeclaredCheck
from autograder.errors import AutograderError
from autograder.files import decode, read_text
from autograder.run.author_tests.parsing import sources_of
from autograder.student.records import MANIFEST, SUPPORT, loads

SHOWN = "shown.txt"
"""In an assignment's folder: the lines that its handout may hold all the same."""
MIN_SECRET_LENGTH = 30
"""Shorter lines, such as `return self`, could stand anywhere."""
MAX_UNPACKED = 200_000_000
MAX_NESTING = 4
MAX_LISTED = 5

_BASE64 = re.compile(rb"[A-Za-z0-9+/]{40,}={0,2}")
_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": lambda: zlib.decompressobj(31),
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ": lzma.LZMADecompressor,
    b"x": zlib.decompressobj,
}


@dataclass(frozen=True)
class Leak:
    file: str
    what: str
    line: str = ""
    """The secret line, if it is one."""

    def __str__(self) -> str:
        quoted = f" `{self.line[:200]}`" if self.line else ""
        return f"{self.file} in the handout holds {self.what}{quoted}."


def refuse_leaks(course: Course, key: Key, files: Mapping[str, bytes]) -> None:
    """Raise if the handout's `files` hold anything that students must not get."""
    assignment = read_assignment(course.folder(key.name))
    if leaks := find_leaks(assignment, key, course.seed, files):
        more = [f"And {len(leaks) - MAX_LISTED} more."] * (len(leaks) > MAX_LISTED)
        lines = [f"The handout of {key.name} was not written.", *map(str, leaks[:MAX_LISTED])]
        raise AutograderError("\n".join([*lines, *more, advice(assignment)]))


def advice(assignment: Assignment) -> str:
    return (
        "Take it out, or write it another way. If students may see such a line, "
        f"put it in {assignment.folder / SHOWN}."
    )


def find_leaks(
    assignment: Assignment, key: Key, seed: str, files: Mapping[str, bytes]
) -> list[Leak]:
    """Return the secrets in a handout's `files`."""
    kinds = {"the solution's line": _solution_lines(assignment.master)}
    kinds["a hidden test's line"] = _hidden_lines(assignment, key)
    for path, data in key.grader_files.items():
        if path.endswith(".py"):
            kinds[f"a line of the grader-only file {path}:"] = decode(data).split("\n")
    shown = assignment.folder / SHOWN
    allowed = set(map(_squeezed, read_text(shown).split("\n"))) if shown.exists() else set()
    secrets = {
        _squeezed(line): (what, line)
        for what, lines in reversed(kinds.items())
        for line in _recognisable(lines)
        if _squeezed(line) not in allowed
    }
    if len(seed) > 7:
        secrets[_squeezed(seed)] = "the course's seed", ""
    checker, leaks = checker_files(), []
    for name, data in files.items():
        if name not in checker:
            parts = list(_unpacked(name, data))
            text = b"\0".join(b"".join(part.split()) for part in parts)
            leaks += [Leak(name, *found) for secret, found in secrets.items() if secret in text]
            leaks += _grader_files_in(name, parts, key)
            leaks += [Leak(name, "a hidden check")] * _holds_hidden_check(name, data)
    return leaks


def _squeezed(text: str) -> bytes:
    return b"".join(text.encode(errors="replace").split())


def _recognisable(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        line = line.partition("# SOLUTION")[0].strip()
        line = line.removeprefix(">>> ").removeprefix("... ").strip().removeprefix("return ")
        is_common = line.startswith(("#", "@", "import ", "from ", "def ", "class "))
        if len(_squeezed(line)) >= MIN_SECRET_LENGTH and not is_common:
            yield line


def _solution_lines(master: Master) -> list[str]:
    """Return the lines of the solutions and the model answers."""
    sources = [module.source for module in master.modules.values()]
    sources += [cell.source for cell in master.cells if cell.kind == "code"]
    code = [source.split("\n")[n] for source in sources for n in sorted(solution_lines(source))]
    answers = (c.model_answer for c in master.cells if c.written and c.kind != "code")
    return code + [line for answer in answers for line in answer.split("\n")]


def _hidden_lines(assignment: Assignment, key: Key) -> list[str]:
    """Return the lines that only checks which students do not get have."""
    checks = (c for q in key.questions for c in q.checks if not (c.hidden or c.asserts))
    public = b"\0".join(_squeezed(check.experiment + check.judge) for check in checks)
    hidden: list[str] = []
    copied: list[str] = []
    for question in assignment.names:
        for entry in sorted(assignment.all(DeclaredCheck, question), key=lambda e: not e.public):
            source = _source_of(entry)
            lines = list(_recognisable(source.split("\n")))
            if entry.public and not (entry.test and entry.test.get("withheld")):
                public += _squeezed(source)
            elif entry.asserts and not entry.test:
                # Release 1.1.0 copied a hidden test's set-up into the public tests below it.
                copied += [line for line in lines if _squeezed(line) not in public]
            else:
                hidden += lines
    return copied + [line for line in hidden if _squeezed(line) not in public]


def _source_of(entry: DeclaredCheck) -> str:
    if entry.test:
        return "\n".join(sources_of(entry.test).values())
    sources = []
    for function in filter(None, (entry.draw, entry.run, entry.judge)):
        with contextlib.suppress(OSError, TypeError):  # it may be a partial or a class's instance
            source = inspect.getsource(function)
            body = source[max(source.find("def "), 0) :]
            sources.append(body.replace(function.__doc__ or "\0", ""))
    return "\n".join(sources)


def _grader_files_in(name: str, parts: list[bytes], key: Key) -> Iterator[Leak]:
    """Yield each grader-only file that is there whole, or with most of its lines."""
    if not key.grader_files:
        return
    lines = {line.strip() for part in parts for line in part.splitlines()}
    for path, data in key.grader_files.items():
        # A file of labels has too few different lines to go by.
        own = {line.strip() for line in data.splitlines() if len(line.strip()) > 8}
        is_copy = len(data) > 8 and any(data.strip() in part for part in parts)
        mostly = len(own) > 3 and 2 * len(own & lines) > len(own)
        if name == path or is_copy or mostly:
            yield Leak(name, f"the grader-only file {path}")


def _is_record(name: str) -> bool:
    return name.startswith(f"{SUPPORT}/") and name.endswith(".txt") and name != MANIFEST


def _holds_hidden_check(name: str, data: bytes) -> bool:
    checks = loads(data)["question"]["checks"] if _is_record(name) else ()
    return any(c["hidden"] or (c.get("test") or {}).get("withheld") for c in checks)


def _unpacked(name: str, data: bytes, depth: int = 0) -> Iterator[bytes]:
    """Yield a file, and all that it holds as an archive, as JSON or in base64."""
    yield data
    if depth < MAX_NESTING:
        # What merely looks like one of these formats is left as it is.
        with contextlib.suppress(ValueError, OSError, EOFError, RuntimeError, *_FORMAT_ERRORS):
            for inner_name, inner in _contents(name, data):
                yield from _unpacked(inner_name, inner, depth + 1)


_FORMAT_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def _contents(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    make = next((m for start, m in _DECOMPRESSORS.items() if data.startswith(start)), None)
    if _is_record(name):
        yield "", "\n".join(_strings_in(loads(data))).encode(errors="replace")
    elif data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                with archive.open(member) as file:
                    yield member.filename.replace(SUPPORT, ""), file.read(MAX_UNPACKED)
    elif name.endswith((".ipynb", ".json")):
        yield "", "\n".join(_strings_in(json.loads(data))).encode(errors="replace")
    else:
        for blob in _BASE64.findall(data):
            with contextlib.suppress(binascii.Error):
                yield "", base64.b64decode(blob)
        if make:
            yield name.rpartition(".")[0], make().decompress(data, MAX_UNPACKED)


def _strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list, tuple)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)
