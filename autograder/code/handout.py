"""The handout that a submission began as: its code, and how to recognise its cells."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from .data_paths import paths_by_name, strings_in
from .modules import module_name, read_module
from .names import GradedName, split_name
from .notebook import source_text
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
        self,
        cells: Sequence[HandoutCell],
        files: Mapping[str, bytes],
        graded: Collection[str],
        checked_as: Mapping[str, str] | None = None,
    ) -> None:
        """`graded` are the functions, classes and methods that students write.

        `checked_as` has the name in a question's check cell, where that is not its id.
        """
        self.cells, self.files, self.checked_as = cells, files, checked_as or {}
        self._paths = {module_name(path): path for path in files if path.endswith(".py")}
        self._programs: dict[str, Program] = {}
        self.locked = {cell.locked: cell.source for cell in cells if cell.locked}
        """The source of each read-only cell, by its nbgrader id."""
        statements: list[Statement] = []
        self.checkpoints: dict[str, int] = {}
        """By question id: how many statements stand above its check cell."""
        for cell in cells:
            if cell.kind == "code" and not cell.explore:
                statements += statements_in(cell.source, LABEL)
            self.checkpoints |= dict.fromkeys(cell.checked, len(statements))
        tops = frozenset(name.top for name in map(self.split, graded) if not name.module)
        self.program = self._programs[""] = Program(statements, tops)

    def split(self, name: str) -> GradedName:
        """Return a graded name's module, top-level name and method."""
        return split_name(name, self._paths)

    def program_of(self, module: str) -> Program:
        """Return one of its modules, or with no name, its own cells."""
        if module not in self._programs:
            path = self._paths[module]
            self._programs[module] = read_module(
                module, path, source_text(self.files[path])
            ).program
        return self._programs[module]

    @cached_property
    def all_nodes(self) -> list[ast.stmt]:
        """The top-level statements of its cells and of its modules."""
        return [s.node for module in ("", *self._paths) for s in self.program_of(module).statements]

    @cached_property
    def data_paths(self) -> dict[str, str]:
        """The path of each of its data files, by the file's name."""
        return paths_by_name(self.files)

    @cached_property
    def usable_paths(self) -> set[str]:
        """The paths of its files, and the strings that its own code may use to reach them."""
        return {*self.files, *strings_in(self.all_nodes)}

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
