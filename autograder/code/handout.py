"""The handout that a submission began as: its code, and how to recognise its cells."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.files import decode

from .program import Program
from .statements import Statement, statements_in

LABEL = "the handout"


@dataclass(frozen=True)
class HandoutCell:
    """One of the master's cells, as students get it."""

    kind: str
    source: str
    explore: bool = False
    written: str = ""
    """The id of the written question that is answered here."""
    solution: str = ""
    """That question's model answer."""
    checked: tuple[str, ...] = ()
    """The ids of the questions whose check cells follow this cell."""
    locked: str = ""
    """Its nbgrader id, if it is read-only: a student's copy of it runs with this source."""


class Handout:
    """What grading needs to know about the files that students were given."""

    def __init__(
        self, cells: Sequence[HandoutCell], files: Mapping[str, bytes], graded: Collection[str]
    ) -> None:
        """`graded` are the functions and classes that students write."""
        self.cells, self.files = cells, files
        statements: list[Statement] = []
        self.checkpoints: dict[str, int] = {}
        """By question id: how many statements stand above its check cell."""
        for cell in cells:
            if cell.kind == "code" and not cell.explore:
                statements += statements_in(cell.source, LABEL)
            self.checkpoints |= dict.fromkeys(cell.checked, len(statements))
        self.program = Program(statements, graded)

    @cached_property
    def all_nodes(self) -> list[ast.stmt]:
        """The top-level statements of its cells and of its modules."""
        modules = {path: data for path, data in self.files.items() if path.endswith(".py")}
        inside = (s for p, data in modules.items() for s in statements_in(decode(data), p, True))
        return [statement.node for statement in (*self.program.statements, *inside)]

    @cached_property
    def landmarks(self) -> dict[str, list[str]]:
        """By question id: the first lines of the cells just below its check cell.

        They show where the check cell would stand in a script, or after it was deleted.
        """
        lines = [first_line(cell.source) for cell in self.cells]
        counts = Counter(line.strip() for cell in self.cells for line in cell.source.split("\n"))
        unique = [line if line and counts[line] == 1 else "" for line in lines]
        return {
            question: [line for line in unique[number + 1 :] if line][:3]
            for number, cell in enumerate(self.cells)
            for question in cell.checked
        }

    def is_explore_cell(self, source: str) -> bool:
        """Return whether a cell is an `explore` cell, exactly as the master has it."""
        return _squeezed(source) in self._explore

    def is_explore_block(self, statement: Statement) -> bool:
        """Return whether a statement is an unchanged `explore` cell inside the handout's `try`."""
        node = statement.node
        return isinstance(node, ast.Try) and _span(statement.source, node.body) in self._explore

    @cached_property
    def _explore(self) -> set[str]:
        found = set()
        for cell in self.cells:
            if cell.explore and (statements := statements_in(cell.source, LABEL)):
                found |= {_squeezed(cell.source), _span(cell.source, [s.node for s in statements])}
        return found


def first_line(source: str) -> str:
    return source.lstrip().partition("\n")[0].strip()


def _span(source: str, nodes: Sequence[ast.stmt]) -> str:
    return _squeezed("".join(source.split("\n")[nodes[0].lineno - 1 : nodes[-1].end_lineno]))


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", text)
