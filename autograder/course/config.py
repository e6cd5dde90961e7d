"""Find the course, and read and validate its grading_config.yaml."""

from __future__ import annotations

import dataclasses
import functools
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar
from zoneinfo import available_timezones

import yaml
from pydantic import TypeAdapter, ValidationError

from autograder.course.dates import due_of, zone_of
from autograder.errors import AutograderError, suggest
from autograder.files import read_text
from autograder.settings import Canvas, Late, Limits, Mail, QuestionSettings, Settings, Term

CONFIG = "grading_config.yaml"
VERSION = 1
MAX_BYTES = 1_000_000
_SECTIONS: dict[str, type[Any]] = {"term": Term, "canvas": Canvas, "mail": Mail}

Place = tuple[str, ...]
T = TypeVar("T")


@dataclass(frozen=True)
class Course:
    root: Path
    seed: str
    defaults: Settings
    assignments: dict[str, Settings]
    lines: dict[Place, int]
    term: Term = dataclasses.field(default_factory=Term)
    canvas: Canvas | None = None
    mail: Mail | None = None

    def settings(self, name: str) -> Settings:
        return self.assignments.get(name, self.defaults)

    def names(self) -> list[str]:
        """The assignments in solutions/, in the config's order."""
        folders = sorted((self.root / "solutions").glob("*/"))
        found = [f.name for f in folders if any(f.glob(f"{f.name}.*py*"))]
        return [n for n in self.assignments if n in found] + [
            n for n in found if n not in self.assignments
        ]

    def folder(self, name: str) -> Path:
        if name not in self.names():
            raise AutograderError(
                f"{self.root / 'solutions'} has no assignment '{name}' (a folder {name}/ "
                f"holding {name}.py or {name}.ipynb). {suggest(name, self.names())}"
            )
        return self.root / "solutions" / name

    def refuse(self, place: Place, problem: str) -> NoReturn:
        while place and place not in self.lines:
            place = place[:-1]
        raise AutograderError(f"{self.root / CONFIG}, line {self.lines.get(place, 1)}: {problem}")


def find_root(start: Path) -> Path | None:
    start = start.resolve()
    return next((f for f in (start, *start.parents) if (f / CONFIG).is_file()), None)


def open_course(start: Path | None = None) -> Course:
    root = find_root(start or Path.cwd())
    if root is None:
        raise AutograderError(
            f"There is no {CONFIG} in {start or Path.cwd()} or above it. "
            "Run this inside a course, or start one with `autograder init DIR`."
        )
    course = Course(root, "", Settings(), {}, {})
    top = _section(course, (), _parse(course))
    for key in top:
        if key not in (valid := ("version", "seed", "defaults", "assignments", *_SECTIONS)):
            belongs = key in _names(Settings)
            advice = "It belongs under 'defaults'." if belongs else suggest(key, valid)
            course.refuse((key,), f"unknown key '{key}'. {advice}")
    if top.get("version", "1") != str(VERSION):
        course.refuse(("version",), f"this grader reads version {VERSION}. Upgrade the grader.")
    if not isinstance(top.get("seed"), str):
        course.refuse(("seed",), "'seed' is missing. Add `seed:` with a long random secret.")
    shared = _section(course, ("defaults",), top.get("defaults"))
    defaults = _settings(course, ("defaults",), shared)
    assignments = {}
    for name, own in _section(course, ("assignments",), top.get("assignments")).items():
        place = ("assignments", name)
        assignments[name] = _settings(course, place, _merge(shared, _section(course, place, own)))
    return dataclasses.replace(
        course,
        seed=unicodedata.normalize("NFC", top["seed"]),
        defaults=defaults,
        assignments=assignments,
        **{
            key: _validated(course, (key,), record, _section(course, (key,), top[key]))
            for key, record in _SECTIONS.items()
            if top.get(key) is not None
        },
    )


def _parse(course: Course) -> Any:
    """Every scalar stays text, so YAML cannot turn 0123, 1e-4, 23:59 or `no` into a surprise."""
    path = course.root / CONFIG
    if path.stat().st_size > MAX_BYTES:
        course.refuse((), "the file is over 1 MB, which no config needs. Is it the right file?")

    def convert(node: yaml.Node, place: Place) -> Any:
        if len(place) > 8 or len(course.lines) > 50_000:
            course.refuse(place, "this is nested too deeply. Write the values out.")
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, (*place, "-")) for item in node.value]
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag.endswith(":null") else node.value.strip()
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            name = str(key.value).strip()
            if name == "<<":
                merged.update(_section(course, place, convert(value, place)))
                continue
            course.lines[(*place, name)] = key.start_mark.line + 1
            if name in mapping:
                course.refuse((*place, name), f"'{name}' is given twice. Keep one.")
            mapping[name] = convert(value, (*place, name))
        return {**merged, **mapping}

    text = read_text(path).translate(
        {0xA0: " ", 0x2018: "'", 0x2019: "'", 0x201C: '"', 0x201D: '"'}
    )
    try:
        node = yaml.compose(text.rstrip("\x1a"), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise AutograderError(
            f"{path}, line {mark.line + 1 if mark else 1}: this is not valid YAML "
            f"({getattr(error, 'problem', None) or 'unreadable characters'}). "
            "Indent with spaces, not tabs, and put a space after each colon."
        ) from None
    return node and convert(node, ())


def _section(course: Course, place: Place, value: Any) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        course.refuse(place, "expected lines of `key: value` here.")
    return value or {}


def _merge(shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    both = {k for k in own if isinstance(own[k], dict) and isinstance(shared.get(k), dict)}
    return {**shared, **own, **{key: {**shared[key], **own[key]} for key in both}}


_adapter: Any = functools.cache(TypeAdapter)


def _validated(course: Course, place: Place, record: type[T], data: dict[str, Any]) -> T:
    """Return `data` as a `record`, or refuse the config at the line of the first problem."""
    try:
        return _adapter(record).validate_python(data)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        path = tuple(map(str, error["loc"]))
        if error["type"] == "unexpected_keyword_argument":
            owner = {"late": Late, "limits": Limits, "questions": QuestionSettings}
            valid = _names(owner[path[0]] if len(path) > 1 else record)
            course.refuse(place + path, f"unknown key '{path[-1]}'. {suggest(path[-1], valid)}")
        if error["type"] == "missing":
            course.refuse(place, f"'{path[-1]}' is missing under '{place[-1]}'. Add it.")
        reason = error["msg"].replace("Input should", "It should").replace("tuple", "list")
        course.refuse(place + path, f"'{'.'.join(path)}' is {error['input']!r}. {reason}.")


def _settings(course: Course, place: Place, data: dict[str, Any]) -> Settings:
    questions = _section(course, (*place, "questions"), data.get("questions"))
    full = {q: v if isinstance(v, dict) else {"points": v} for q, v in questions.items()}
    sections = {k: v for k, v in data.items() if v is not None or k not in ("late", "limits")}
    settings = _validated(course, place, Settings, {**sections, "questions": full})
    try:
        zone_of(settings)
    except (KeyError, ValueError, OSError):
        advice = suggest(str(settings.timezone), available_timezones())
        course.refuse((*place, "timezone"), f"unknown time zone '{settings.timezone}'. {advice}")
    try:
        due_of(settings)
    except ValueError as error:
        course.refuse((*place, "due"), f"'due' is {settings.due!r}: {error}.")
    return settings


def _names(record: type) -> list[str]:
    return [field.name for field in dataclasses.fields(record)]
