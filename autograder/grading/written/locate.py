"""Find which cells of a notebook or script answer each written question.

An answer is the cell with its label, and the student's own cells around it, from the prompt to the
handout's next prose. Without a label, it is their cells where the handout has the answer cell.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from autograder.code.ids import question_id
from autograder.code.notebook import Cell, Document, percent_cells
from autograder.course.key import PLACEHOLDER, HandoutCell
from autograder.grading.written.handout import HandoutIndex, handout_index, plain_lines

_LABEL = re.compile(r"(?im)^[*_#> \t]{0,20}Answer ?\( ?([\w.-]{1,80}) ?\):?[*_]{0,3}:?")
_PLACEHOLDERS = re.compile(
    rf"{re.escape(PLACEHOLDER)}|YOUR ANSWER HERE"
    r"|[_*]?(?:Type|Write) your answer here, replacing this text\.[_*]?"
)
_CODE_STUBS = {"# YOUR CODE HERE", "raise NotImplementedError()", "..."}
_TRIPLE_QUOTED = re.compile(r"(?s)\s*r?(\"{3}|'{3})(.*?)\1")
_FEWEST_STRAY_WORDS = 8  # fewer are a name, a date or a heading
_OTTER_MARKER = re.compile(r"<!-- ?(BEGIN|END) QUESTION ?-->")
# Cells that we or otter add to a master, so that Key.cells does not list them.
_OPENING_CELLS = ("## How to work", "# Initialize Otter")
_CLOSING_CELLS = ("## Hand in", "## Submission\n", "---\n\nTo double-check your work")


@dataclass
class LocatedAnswer:
    cells: list[Cell] = field(default_factory=list)
    """Without their label or placeholder. Empty if the answer is blank."""
    labelled: bool = False
    stray_cells: list[Cell] = field(default_factory=list)
    """The student's prose that stands under no question, in which a blank answer may be."""


def locate_answers(handout: Sequence[HandoutCell], document: Document) -> dict[str, LocatedAnswer]:
    """Return the place of each answer that has one in `document`, by question id."""
    locator = _AnswerLocator(handout_index(tuple(handout)))
    for cell in document.cells if document.notebook else percent_cells(document.code):
        for question, part in _split_at_labels(cell, locator.answer_cells):
            if question:
                locator.add_labelled(question, part)
            else:
                locator.add_unlabelled(part)
    return locator.finish()


class _AnswerLocator:
    """Goes through a document's cells in order, keeping its place in the handout."""

    def __init__(self, index: HandoutIndex) -> None:
        self.answer_cells = {cell.written: cell for cell in index.cells if cell.written}
        self._index = index
        self._answers: dict[str, LocatedAnswer] = {}
        self._edited_prompts: dict[str, Cell] = {}
        self._section_start = self._last_prose = -1
        """Positions in the handout. They differ only inside one of otter's questions."""
        self._prose_met: set[int] = set()
        """A second copy of a prompt is the student quoting it."""
        self._question = ""
        """The last label met in this section."""
        self._unclaimed: list[Cell] = []
        """The student's own cells in this section, before any label."""
        self._stray: list[Cell] = []
        self._in_otter_question = False

    def add_labelled(self, question: str, cell: Cell) -> None:
        answer = self._answers.setdefault(question, LocatedAnswer())
        answer.cells += [*self._unclaimed, cell]
        answer.labelled = True
        self._question, self._unclaimed = question, []

    def add_unlabelled(self, cell: Cell) -> None:
        if cell.kind == "code":
            self._add_code(cell)
            return
        markers = _OTTER_MARKER.findall(cell.source)
        position = self._index.position_of(cell, self._prose_met)
        if position is not None and self._question:
            cell = self._without_answer_on_top(cell, position)
        if "END" in markers:
            self._end_section(self._index.next_prose(self._last_prose))
        if position is not None:
            if not self._in_otter_question:
                self._end_section(position)
                self._section_start = position
            self._last_prose = position
            self._prose_met.add(position)
            self._keep_additions(cell, position)
        elif cell.source.startswith(_CLOSING_CELLS):
            self._end_section(len(self._index.cells))
            self._section_start = self._last_prose = len(self._index.cells)
        elif "BEGIN" not in markers and not cell.source.startswith(_OPENING_CELLS):
            self._add_own(cell)
        if markers[-1:] == ["BEGIN"]:
            self._in_otter_question = True

    def finish(self) -> dict[str, LocatedAnswer]:
        self._end_section(len(self._index.cells))
        for question, answer in self._answers.items():
            handed_out = self.answer_cells[question]
            answer.cells = [c for cell in answer.cells if (c := _own_work(cell, handed_out))]
        for question, cell in self._edited_prompts.items():
            answer = self._answers.setdefault(question, LocatedAnswer())
            answer.cells = answer.cells or [cell]
        for answer in self._answers.values():
            answer.stray_cells = self._stray
        return self._answers

    def _add_code(self, cell: Cell) -> None:
        if cell.source.startswith(("grader.", *_OPENING_CELLS)):
            self._question = ""
        elif self._in_otter_question or not self._index.has_code_cell(cell):
            self._add_own(cell)
            return
        # Code above the handout's own code belongs with that, not with an answer further down.
        self._unclaimed = [own for own in self._unclaimed if own.kind != "code"]

    def _add_own(self, cell: Cell) -> None:
        if plain_lines(cell.source) or cell.extras.get("attachments"):
            cells = self._answers[self._question].cells if self._question else self._unclaimed
            cells.append(cell)

    def _without_answer_on_top(self, cell: Cell, position: int) -> Cell:
        """Give what was typed above a handout cell's own text to the answer before that cell."""
        above, opening, below = cell.source.partition(self._index.cells[position].source)
        if not opening or not plain_lines(above):
            return cell
        self._add_own(replace(cell, source=above))
        return replace(cell, source=opening + below)

    def _keep_additions(self, cell: Cell, position: int) -> None:
        """Remember what was typed into a prompt, in case the answer is nowhere else."""
        questions = self._index.questions_between(position, self._index.next_prose(position))
        if not questions:
            return
        handed_out = self._index.lines[position]
        lines = plain_lines(cell.source)
        added = [line for line in lines if line not in handed_out]
        # Lines that only replace others are a correction of the handout, not an answer.
        if len(" ".join(lines)) > len(" ".join(handed_out)) + 10 and added:
            typed = replace(cell, source="\n\n".join(added))
            if own := _own_work(typed, self.answer_cells[questions[0]]):
                self._edited_prompts[questions[0]] = own

    def _end_section(self, end: int) -> None:
        """Give the unclaimed cells to the questions that the handout has in this stretch."""
        next_prose = self._index.next_prose(self._last_prose)
        under_prompt = self._index.questions_between(self._section_start, next_prose)
        questions = self._index.questions_between(self._section_start, max(end, next_prose))
        if not questions:
            self._stray += filter(_could_be_an_answer, self._unclaimed)
        for question in questions:
            # With its prompt gone too, code here could be anything, so only prose is taken.
            takes_code = question in under_prompt and self._last_prose >= 0
            if cells := [cell for cell in self._unclaimed if takes_code or cell.kind != "code"]:
                self._answers.setdefault(question, LocatedAnswer()).cells.extend(cells)
        self._section_start = max(self._last_prose, next_prose - 1)
        self._question, self._unclaimed, self._in_otter_question = "", [], False


def _could_be_an_answer(cell: Cell) -> bool:
    is_long = len(cell.source.split()) >= _FEWEST_STRAY_WORDS
    return cell.kind != "code" and (is_long or "![" in cell.source)


def _split_at_labels(cell: Cell, questions: dict[str, HandoutCell]) -> Iterator[tuple[str, Cell]]:
    """Yield the parts of a cell, each with the question whose label starts it, or with ""."""
    may_have_label = "answer" in cell.source.lower()  # much faster than the pattern
    if not may_have_label and not cell.extras.get("metadata"):
        yield "", cell
        return
    ids = {question.casefold(): question for question in questions}
    labels = [
        (ids[id], label)
        for label in _LABEL.finditer(cell.source if may_have_label else "")
        if (id := question_id(label[1]).casefold()) in ids
    ]
    if not labels:
        yield ids.get(_id_in_metadata(cell).casefold(), ""), cell
        return
    if (above := cell.source[: labels[0][1].start()]).strip():
        yield "", replace(cell, source=above, extras={})
    ends = [label.start() for _, label in labels[1:]] + [len(cell.source)]
    for (question, label), end in zip(labels, ends):
        part = replace(cell, source=cell.source[label.end() : end])
        if cell.kind != "code" or questions[question].kind == "code":
            yield question, part
        elif not label[0].lstrip().startswith("#"):  # a prose cell, turned to code by a slip
            yield question, replace(part, kind="markdown")
        else:
            comments, code = _leading_comments(part.source)
            yield question, Cell("markdown", comments, cell.label)
            if not above.strip():  # amid other code, what follows the comments is not the answer
                yield question, replace(part, source=code)


def _leading_comments(source: str) -> tuple[str, str]:
    """Split the text after a label into its comments or string, as prose, and the code below."""
    first, *lines = source.split("\n")
    comments = list(takewhile(lambda line: line.lstrip()[:1] in ("#", ""), lines))
    prose = [first, *(line.lstrip().removeprefix("#").removeprefix(" ") for line in comments)]
    code = "\n".join(lines[len(comments) :])
    if string := _TRIPLE_QUOTED.match(code):
        return "\n".join([*prose, string[2]]), code[string.end() :]
    return "\n".join(prose), code


def _id_in_metadata(cell: Cell) -> str:
    """Return the question that our handout, or nbgrader's, names in a cell's metadata."""
    metadata = cell.extras.get("metadata")
    if not isinstance(metadata, dict):
        return ""
    nbgrader = metadata.get("nbgrader")
    if isinstance(nbgrader, dict) and nbgrader.get("solution") and nbgrader.get("grade_id"):
        return question_id(str(nbgrader["grade_id"]))
    return str(metadata.get("answer", ""))


def _own_work(cell: Cell, handed_out: HandoutCell) -> Cell | None:
    """Return the cell without its placeholder, or None if the student put nothing in it."""
    source = _PLACEHOLDERS.sub("", cell.source).strip()
    outputs = cell.extras.get("outputs")
    has_output = isinstance(outputs, list) and any(
        isinstance(output, dict) and output.get("output_type") != "error" for output in outputs
    )
    given = {*plain_lines(handed_out.source), *_CODE_STUBS}
    if has_output or cell.extras.get("attachments") or not given.issuperset(plain_lines(source)):
        return replace(cell, source=source)
    return None
