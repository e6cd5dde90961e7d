"""A submission's graded code, numbered as the feedback numbers it, with markers' comments."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import pygments
from markupsafe import Markup, escape
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.gradebook.decisions import LineComment
from autograder.gradebook.stored_code import statements_behind
from autograder.grading.result import SubmissionResult

MOST_COLOURED_CHARACTERS = 100_000
LINES_AROUND_A_COMMENT = 3

Place = tuple[str, int]
"""The label of a cell or file, and a line's number in it."""


@dataclass(frozen=True)
class Line:
    number: int
    html: Markup
    is_pointed_at: bool
    """Whether a diagnosis, a note or a traceback names it."""
    defines: list[str]
    """The questions whose function, class or variable is defined here."""
    comment: LineComment | None


@dataclass(frozen=True)
class Listing:
    label: str
    lines: list[Line]


def listings(
    result: SubmissionResult, names: Mapping[str, str], comments: Iterable[LineComment] = ()
) -> list[Listing]:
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
    placed, found = place_comments(result, comments), []
    for label, source in result.code.items():
        if source.strip():
            named = set(re.findall(rf"(?<!\w){re.escape(label)}, lines? (\d+)", feedback))
            text = _coloured(source) if in_colour else str(escape(source))
            defined = _definitions(source, names)
            lines = [
                Line(n, Markup(html), str(n) in named, defined.get(n, []), placed.get((label, n)))
                for n, html in enumerate(text.rstrip("\n").split("\n"), 1)
            ]
            found.append(Listing(label, lines))
    return found


def commented_excerpts(result: SubmissionResult, comments: Iterable[LineComment]) -> list[Listing]:
    """Return only the lines that have a comment, each with the few around it."""
    placed, reach = place_comments(result, comments), LINES_AROUND_A_COMMENT
    near = {(label, n + step) for label, n in placed for step in range(-reach, reach + 1)}
    return _only(near, listings(result, {}, placed.values())) if placed else []


def code_behind(name: str | None, result: SubmissionResult) -> list[Listing]:
    """Return only the lines that may decide what a graded name holds; all, if there is no name."""
    needed = {
        (statement.label, number)
        for statement in statements_behind([name] if name else [], result)
        for number in range(statement.line, statement.end_line + 1)
    }
    return _only(needed, listings(result, {}))


def _only(places: Collection[Place], whole: Iterable[Listing]) -> list[Listing]:
    return [
        Listing(listing.label, lines)
        for listing in whole
        if (lines := [line for line in listing.lines if (listing.label, line.number) in places])
    ]


def source_lines(result: SubmissionResult) -> dict[Place, str]:
    return {
        (label, number): line
        for label, source in result.code.items()
        for number, line in enumerate(source.split("\n"), 1)
    }


def place_comments(
    result: SubmissionResult, comments: Iterable[LineComment]
) -> dict[Place, LineComment]:
    """Return the comments by where their line is now.

    After a resubmission a comment follows its line, and is left out if that line has changed.
    """
    lines, placed = source_lines(result), {}
    for comment in comments:
        places = [place for place, code in lines.items() if code == comment.code]
        if (comment.label, comment.line) in places:
            placed[comment.label, comment.line] = comment
        elif len(places) == 1:
            placed.setdefault(places[0], comment)
    return placed


def _definitions(source: str, names: Mapping[str, str]) -> dict[int, list[str]]:
    lines = {
        found[1] or found[2]: number
        for number, line in enumerate(source.split("\n"), 1)
        if (found := re.match(r" *(?:def|class) +(\w+)|(\w+) *=", line))
    }
    questions: dict[int, list[str]] = {}
    for question, name in names.items():
        if number := lines.get(name.rpartition(".")[2]):
            questions.setdefault(number, []).append(question)
    return questions


def _coloured(source: str) -> str:
    return pygments.highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
