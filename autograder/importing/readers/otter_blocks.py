"""Group the cells of an otter master into its config, questions and blocks, in either format."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from autograder.importing.readers.notebook import NotebookCell
from autograder.importing.source import Source

TEST_CONFIG = r"""(?:.\s*=\s*)?["']+;?\s*#\s*{}\s*TEST\s*CONFIG"""

_BOUNDARY = re.compile(r"#\s+(begin|end)\s+(question|prompt|solution|tests)", re.I)
_CONFIG = re.compile(r"#\s+assignment\s+config", re.I)
_STRAY = re.compile(
    r"\s*# (?:ASSIGNMENT CONFIG|(?:BEGIN|END) (?:QUESTION\b|TESTS\b|(?:PROMPT|SOLUTION)\s*\Z))"
)
_IGNORED = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.I)
_FENCE = re.compile(r"^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$", re.M | re.S)
_OLD_FENCE = re.compile(
    r"^[ \t]*```[ \t]*\n\s*BEGIN (QUESTION|ASSIGNMENT)[ \t]*\n(.*?)^[ \t]*```[ \t]*$", re.M | re.S
)
_OLD_TEST = re.compile(rf"##?\s*(hidden\s*)?test|{TEST_CONFIG.format('BEGIN')}", re.I)
_OLD_SOLUTION = re.compile(r"^(<strong>|\*\*)solution:?(</strong>|\*\*):?", re.I | re.M)


@dataclass
class QuestionBlock:
    place: str
    config: dict[str, Any]
    cells: list[tuple[str, NotebookCell]] = field(default_factory=list)
    """Each cell, with the block that holds it: question, prompt, solution or tests."""


def is_otter_master(cells: list[NotebookCell]) -> bool:
    return _is_old_format(cells) or any(
        (cell.kind == "raw" and (_BOUNDARY.match(cell.text) or _CONFIG.match(cell.text)))
        or re.match(r"\s*# BEGIN QUESTION\s", cell.text)
        for cell in _unfenced(cells)
    )


def read_blocks(
    source: Source, cells: list[NotebookCell]
) -> tuple[dict[str, Any], list[NotebookCell | QuestionBlock]]:
    """Return the assignment's config, and its questions and other cells in order."""
    config: dict[str, Any] = {}
    parts: list[NotebookCell | QuestionBlock] = []
    cells = [cell for cell in cells if not _is_ignored(cell)]
    opened: list[str] = []
    question = QuestionBlock("", {})
    for cell in _from_old_format(cells) if _is_old_format(cells) else _unfenced(cells):
        boundary = _BOUNDARY.match(cell.text) if cell.kind == "raw" else None
        if cell.kind != "raw" and (stray := _STRAY.match(cell.text)):
            raise source.error(
                cell.place,
                f"`{stray[0].strip()}` stands in a {cell.kind} cell, but otter reads it only in "
                "a raw cell. Change the cell's type to Raw.",
            )
        if cell.kind == "raw" and _CONFIG.match(cell.text):
            config |= parse_config(source, cell.place, cell.text)
        elif not boundary:
            if opened:
                question.cells.append((opened[-1], cell))
            else:
                parts.append(cell)
        elif boundary[1].lower() == "end":
            if opened[-1:] != [boundary[2].lower()]:
                raise source.error(cell.place, _misplaced(boundary[0], opened))
            opened.pop()
        elif len(opened) != (0 if boundary[2].lower() == "question" else 1):
            raise source.error(cell.place, _misplaced(boundary[0], opened))
        else:
            opened.append(boundary[2].lower())
            if opened == ["question"]:
                question = QuestionBlock(cell.place, parse_config(source, cell.place, cell.text))
                parts.append(question)
    return config, parts


def parse_config(source: Source, place: str, text: str) -> dict[str, Any]:
    try:
        config = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", "unreadable characters")
        raise source.error(place, f"this is not valid YAML ({problem}). Mend it.") from None
    if not isinstance(config, dict):
        raise source.error(place, "the config should be lines of `key: value`. Mend it.")
    return config


def _misplaced(boundary: str, opened: list[str]) -> str:
    where = f"inside a {opened[-1]} block" if opened else "outside a question"
    return f"`{boundary}` stands {where}. Add the missing BEGIN or END cell."


def _is_ignored(cell: NotebookCell) -> bool:
    return bool(_IGNORED.match(cell.text))


def _unfenced(cells: list[NotebookCell]) -> Iterator[NotebookCell]:
    """An `otter` code fence in markdown stands for a raw cell."""
    for cell in cells:
        pieces = _FENCE.split(cell.text) if cell.kind == "markdown" else [cell.text]
        for number, text in enumerate(pieces):
            if text.strip() or len(pieces) == 1:
                kind = "raw" if number % 2 else cell.kind
                yield dataclasses.replace(cell, kind=kind, text=text.strip("\n"))


def _is_old_format(cells: list[NotebookCell]) -> bool:
    return any(cell.kind == "markdown" and _OLD_FENCE.search(cell.text) for cell in cells)


def _from_old_format(cells: list[NotebookCell]) -> Iterator[NotebookCell]:
    """Rewrite the format of otter 1 to 3, in which a question, its answer and its tests follow
    each other with nothing to end them."""

    def raw(text: str) -> NotebookCell:
        return NotebookCell(cell.number, "raw", text)

    def in_block(block: str, inner: NotebookCell) -> list[NotebookCell]:
        return [raw(f"# BEGIN {block}"), inner, raw(f"# END {block}")]

    waiting_for = ""
    for cell in cells:
        fence = _OLD_FENCE.search(cell.text) if cell.kind == "markdown" else None
        is_solution = cell.kind == "markdown" and _OLD_SOLUTION.search(cell.text)
        if waiting_for and cell.kind == "code" and _OLD_TEST.match(cell.text):
            yield from in_block("TESTS", cell)
            waiting_for = "tests"
        elif waiting_for and is_solution:
            answer = _OLD_SOLUTION.sub("", cell.text).strip()
            yield from in_block("SOLUTION", dataclasses.replace(cell, text=answer))
            waiting_for = "tests"
        elif waiting_for == "answer" and not fence:
            yield from in_block("SOLUTION" if cell.kind == "code" else "PROMPT", cell)
            waiting_for = "tests"
        else:
            if waiting_for:
                yield raw("# END QUESTION")
            waiting_for = "answer" if fence and fence[1] == "QUESTION" else ""
            if fence:
                yield raw(
                    f"# {'BEGIN QUESTION' if waiting_for else 'ASSIGNMENT CONFIG'}\n{fence[2]}"
                )
                cell = dataclasses.replace(cell, text=cell.text.replace(fence[0], "").strip())
            if not is_solution:
                yield cell
    if waiting_for:
        yield raw("# END QUESTION")
