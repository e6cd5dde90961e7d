"""A submission's graded code, coloured and numbered as the feedback numbers it."""

from __future__ import annotations

import re
from dataclasses import dataclass

import pygments
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.judging.result import SubmissionResult

MOST_COLOURED_CHARACTERS = 100_000


@dataclass(frozen=True)
class Listing:
    label: str
    lines: list[Markup]
    pointed_at: set[int]
    """The numbers of the lines that a diagnosis, a note or a traceback names."""


def listings(result: SubmissionResult) -> list[Listing]:
    """Return a listing for each cell or file that has code."""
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
            found.append(Listing(label, lines, set(map(int, places))))
    return found


def _coloured(source: str) -> str:
    return pygments.highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
