"""Write an imported assignment's entry in grading_config.yaml."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from typing import Any

import yaml

from autograder.errors import AutograderError
from autograder.importing.source import Source, SourceQuestion

HEADROOM = 10
"""A student's code may take this many times as long as the master's."""


def entry_for(source: Source, libraries: list[str], slowest_seconds: float) -> dict[str, Any]:
    """Return the settings under which the assignment grades as it did in its old tool."""
    entry: dict[str, Any] = {"imported_from": source.tool, "load": "everything"}
    entry["allowed_imports"] = libraries
    handed_out = {path for path in source.handed_out if not path.startswith("data/")}
    if handed_out:
        entry["files"] = _shortest(handed_out, source.grader_only)
    if source.grader_only:
        entry["grader_files"] = _shortest(source.grader_only, source.handed_out)
    seconds = max(30, math.ceil(HEADROOM * slowest_seconds))
    entry["limits"] = {
        "call_seconds": seconds,
        "question_seconds": 4 * seconds,
        **({"cell_seconds": seconds} if seconds > 30 else {}),
        "memory_mb": 2048,
    }
    return entry | source.settings | {"questions": {q.id: _points(q) for q in source.questions}}


def _shortest(paths: Collection[str], others: Collection[str]) -> list[str]:
    """Return the paths, with a folder in place of its files if it holds none of the `others`."""
    mixed = {path.partition("/")[0] for path in others}
    return sorted({p if p.partition("/")[0] in mixed else p.partition("/")[0] for p in paths})


def _points(question: SourceQuestion) -> Any:
    settings: dict[str, Any] = {"points": _tidy(question.points)}
    if len({test.hidden for test in question.tests}) > 1:
        public = sum(test.points or 0 for test in question.tests if not test.hidden)
        # If a hidden test can take every point away, none may be shown before it has run.
        counts = question.points and not question.all_or_nothing
        settings["public_share"] = _tidy(public / question.points) if counts else 0
    if question.all_or_nothing:
        settings["all_or_nothing"] = True
    return settings if len(settings) > 1 else settings["points"]


def _tidy(number: float) -> float:
    return int(number) if number == int(number) else round(number, 10)


def with_entry(config: str, name: str, entry: dict[str, Any]) -> str:
    """Return the config's text with the entry added, and its comments and layout as they were."""
    text = config.rstrip("\n") + "\n"
    text = re.sub(r"(?m)^assignments: *(\{ *\}|null|~)", "assignments:", text)
    if not re.search(r"(?m)^assignments *:", text):
        text += "\nassignments:\n"
    section = re.search(r"(?m)^assignments *: *(?:#.*)?\n((?:[ #].*\n|\n)*)", text)
    lines = _entry_lines(name, entry)
    if not section:
        raise AutograderError(
            "grading_config.yaml has `assignments` on one line, so nothing can be added to it. "
            "Give each assignment a line of its own, and import again."
        )
    first = re.search(r"(?m)^( +)[^#\s]", section[1])
    step = first[1] if first else "  "
    added = "".join(f"{step * depth}{line}\n" for depth, line in lines)
    body = re.sub(r"(?m)(^(#.*)?\n)*\Z", "", section[1])
    end = section.start(1) + len(body)
    return text[:end] + "\n" * bool(first) + added + text[end:]


def _entry_lines(name: str, entry: dict[str, Any]) -> list[tuple[int, str]]:
    def line(key: str, value: Any) -> str:
        flow = yaml.safe_dump(
            {key: value}, default_flow_style=True, sort_keys=False, width=9999, allow_unicode=True
        )
        return flow.strip()[1:-1]

    lines = [(1, f"{name}:")]
    lines += [(2, line(key, value)) for key, value in entry.items() if key != "questions"]
    lines += [(2, "questions:")]
    return lines + [(3, line(key, value)) for key, value in entry["questions"].items()]
