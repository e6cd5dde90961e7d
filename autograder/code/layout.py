"""A notebook or script as one list of statements, with its cells and check cells located."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from .handout import Handout, first_line
from .ids import question_id
from .names import DEFINITIONS
from .notebook import Cell, Document
from .parse import WRITEFILE
from .statements import Statement, statements_in

_DEFINES = re.compile(r"^(?:def|class) +(\w+)", re.M)
_CELL_START = re.compile(r"# ?%%(?![a-z])|# In ?\[")
_CHECK = re.compile(r"""\bgrader\.check\(\s*["']([^"']+)["']\s*\)""")
_GRADERS = ("otter.", "checker.student.")
_SUPPORT_CELLS = ("# Set-up:", "# Hand in:", "if ON_COLAB:")


@dataclass(frozen=True)
class Section:
    """One cell of a notebook, or what lies between two cell markers of a script."""

    cell: Cell
    statements: tuple[Statement, ...]

    @property
    def runs_in_jupyter(self) -> bool:
        """Whether it is a cell of code without a syntax error."""
        is_code = self.cell.kind == "code" and not WRITEFILE.match(self.cell.source)
        return is_code and all(statement.code for statement in self.statements)


class Layout:
    """Where everything stands in one document."""

    def __init__(self, document: Document, handout: Handout) -> None:
        self.document, self.handout = document, handout
        self.sections = list(
            _notebook_sections(document, handout)
            if document.notebook
            else _script_sections(document)
        )
        self._to_run: dict[bool, list[int]] = {}
        self.statements: list[Statement] = []
        self.section_numbers: list[int] = []
        """For each statement, the section that it stands in."""
        self._starts: list[int] = []
        for number, section in enumerate(self.sections):
            self._starts.append(len(self.statements))
            self.statements += section.statements
            self.section_numbers += [number] * len(section.statements)

    def checkpoint(self, question: str) -> int | None:
        """Return how many statements stand above a question's check cell, if it can be found."""
        name = question_id(self.handout.checked_as.get(question, question))
        if (at := self._check_cells.get(name)) is not None:
            return at
        marks = self.handout.landmarks.get(question, ())
        return next((self._by_first_line[m] for m in marks if m in self._by_first_line), None)

    def to_run(self, strict: bool) -> list[int]:
        """Return the indices of the statements that a plain run executes."""
        if strict not in self._to_run:
            as_main = self.document.notebook or not strict
            runs = [not strict or section.runs_in_jupyter for section in self.sections]
            self._to_run[strict] = [
                index
                for index, statement in enumerate(self.statements)
                if statement.as_main in (None, as_main) and runs[self.section_numbers[index]]
                if index not in self._unneeded
            ]
        return self._to_run[strict]

    def left_out_if_strict(self, failed: Collection[Statement]) -> set[Statement]:
        """Return what a strict run would leave out, if these statements raise an error."""
        lenient = {self.statements[index] for index in self.to_run(False)}
        reached, ended = set(), -1
        for index in self.to_run(True):
            if self.section_numbers[index] != ended:
                reached.add(self.statements[index])
            if self.statements[index] in failed:
                ended = self.section_numbers[index]
        return {statement for statement in lenient - reached if statement.code}

    @cached_property
    def _check_cells(self) -> dict[str, int]:
        """As in otter, a question that is checked several times counts at the last."""
        found = {}
        for start, section in zip(self._starts, self.sections):
            metadata = section.cell.metadata
            if (name := metadata("nbgrader", "grade_id")) and metadata("nbgrader", "grade"):
                found[question_id(str(name))] = start
            tests = metadata("otter", "tests")
            for name in tests if isinstance(tests, list) else ():
                found[question_id(str(name))] = start + len(section.statements)
            if "grader.check" in section.cell.source:
                for index, statement in enumerate(section.statements, start):
                    if not isinstance(statement.node, DEFINITIONS):
                        found |= {question_id(n): index for n in _CHECK.findall(statement.text)}
        return found

    @cached_property
    def _by_first_line(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for start, section in zip(self._starts, self.sections):
            line = first_line(section.cell.source)
            found.setdefault(line, start)
            found.setdefault(line.removeprefix("# "), start)  # prose, in a script
        return found

    @cached_property
    def _unneeded(self) -> set[int]:
        """The handout's own `explore`, set-up and check statements that no other one reads."""
        optional: set[int] = set()
        never: set[int] = set()
        for start, section in zip(self._starts, self.sections):
            source = section.cell.source
            explore = bool(section.statements) and self.handout.is_explore_cell(source)
            support = source.startswith(_SUPPORT_CELLS) and (
                "grader" in source or "COLAB" in source
            )
            for index, statement in enumerate(section.statements, start):
                if _uses_otter(statement):
                    never.add(index)
                elif (
                    explore
                    or self.handout.is_explore_block(statement)
                    or (support and not _added_to_support_cell(statement))
                ):
                    optional.add(index)
        return never | (optional - self._read_by_others(optional, never))

    def _read_by_others(self, optional: set[int], never: set[int]) -> set[int]:
        binders: dict[str, list[int]] = {}
        for index, statement in enumerate(self.statements):
            for name in statement.binds:
                binders.setdefault(name, []).append(index)
        shared = {name for index in optional for name in self.statements[index].binds}
        needed: set[int] = set()
        pending = sorted(set(range(len(self.statements))) - optional - never) if shared else []
        while pending:
            statement = self.statements[index := pending.pop()]
            for name in statement.reads & shared:
                sources = binders[name]
                if name in statement.reads_now:
                    sources = sources[: bisect_left(sources, index)][-1:]
                elif not optional.issuperset(sources):
                    continue  # the student has a value of their own for it
                new = optional.intersection(sources) - needed
                needed |= new
                pending += new
        return needed


def _uses_otter(statement: Statement) -> bool:
    if isinstance(statement.node, ast.Expr):
        return statement.text.startswith(("grader.check", "grader.export", "grader.to_pdf"))
    if statement.imports and not isinstance(statement.node, DEFINITIONS):
        return all(f"{name}.".startswith(_GRADERS) for name in statement.imports)
    return "grader" in statement.binds and not statement.reads.isdisjoint(("otter", "open_grader"))


def _added_to_support_cell(statement: Statement) -> bool:
    """Return whether a call or star import in the set-up cell may be the student's own."""
    if isinstance(statement.node, ast.Expr):
        return "grader" not in statement.text and "tests" not in statement.text
    return "*" in statement.binds


def _as_it_runs(cell: Cell, handout: Handout) -> Cell:
    """Return a cell as otter and nbgrader would run it: emptied, restored or as it is."""
    tags, graded_as = cell.metadata("tags"), cell.metadata("nbgrader", "grade_id")
    ignored = cell.metadata("otter", "ignore") or (
        isinstance(tags, list) and "otter_ignore" in tags
    )
    is_test = cell.metadata("nbgrader", "grade") and not cell.metadata("nbgrader", "solution")
    if ignored or is_test:
        return replace(cell, source="")
    if graded_as and str(graded_as) in handout.locked:
        return replace(cell, source=handout.locked[str(graded_as)])
    return cell


def _notebook_sections(document: Document, handout: Handout) -> Iterator[Section]:
    cells = [_as_it_runs(c, handout) if c.extras.get("metadata") else c for c in document.cells]
    code = {
        cell.label: statements_in(cell.source, cell.label)
        for cell in cells
        if cell.kind == "code" and not WRITEFILE.match(cell.source)
    }
    bound = {name for found in code.values() for statement in found for name in statement.binds}
    for cell in cells:
        # An answer that is only written to a file, or was turned into text by a stray key.
        if cell.label not in code and "def " in cell.source:
            names = set(_DEFINES.findall(cell.source))
            if names and not names & bound:
                found = statements_in(cell.source, cell.label)
                code[cell.label] = () if any(s.problem for s in found) else found
        yield Section(cell, _as_main(code.get(cell.label, ())))


def _script_sections(document: Document) -> Iterator[Section]:
    script = document.cells[0]
    statements = statements_in(script.source, script.label)
    lines = script.source.split("\n")
    starts = [0, *(number + 1 for number, line in enumerate(lines) if _CELL_START.match(line))]
    inside: list[list[Statement]] = [[] for _ in starts]
    for statement in statements:
        inside[bisect_left(starts, statement.line) - 1].append(statement)
    for start, end, found in zip(starts, [*starts[1:], len(lines) + 1], inside):
        source = "\n".join(lines[start : end - 1]).strip("\n")
        yield Section(Cell("code", source, script.label), tuple(found))


def _as_main(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
    return tuple(statement for statement in statements if statement.as_main is not False)
