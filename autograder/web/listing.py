"""A submission's graded code, coloured and numbered as the feedback numbers it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

import pygments
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.grading.result import SubmissionResult

MOST_COLOURED_CHARACTERS = 100_000


@dataclass(frozen=True)
class Listing:
    label: str
    lines: list[Markup]
    pointed_at: set[int]
    """The numbers of the lines that a diagnosis, a note or a traceback names."""
    definitions: dict[int, list[str]]
    """By line number: the questions whose function, class or variable is defined there."""


def listings(result: SubmissionResult, names: Mapping[str, str]) -> list[Listing]:
    """Return a listing for each cell or file that has code. `names` are the graded names."""
    feedback = "\n".join(
        text
        for answer in result.questions.values()
        for text in (
            *answer.notes,
            *(diagnosis.text for diagnosis in answer.diagnoses),
            *(check.failure.where for check in answer.checks if check.failure),
        )
    )
    in_colour = sum(map(len, result.code.values())) <= MOST_COLOURED_CHARACTERS
    found = []
    for label, source in result.code.items():
        if source.strip():
            places = re.findall(rf"(?<!\w){re.escape(label)}, lines? (\d{{1,9}})", feedback)
            text = _coloured(source) if in_colour else str(escape(source))
            lines = [Markup(line) for line in text.rstrip("\n").split("\n")]
            found.append(Listing(label, lines, set(map(int, places)), _definitions(source, names)))
    return found


def _definitions(source: str, names: Mapping[str, str]) -> dict[int, list[str]]:
    lines = {
        found[1] or found[2]: number
        for number, line in enumerate(source.split("\n"), 1)
        if (found := re.match(r"(?:def|class) +(\w+)|(\w+) *=", line))
    }
    questions: dict[int, list[str]] = {}
    for question, name in names.items():
        if number := lines.get(name.rpartition(".")[2]):
            questions.setdefault(number, []).append(question)
    return questions


def _coloured(source: str) -> str:
    return pygments.highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
