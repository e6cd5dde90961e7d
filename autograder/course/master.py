"""Read an assignment's master: the handout's prose and code, with the solutions marked."""

from __future__ import annotations

import dataclasses
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.code.ids import question_id
from autograder.code.modules import Module, module_name, read_module
from autograder.code.names import GradedName, absolute_name, split_name
from autograder.code.program import Program
from autograder.code.statements import Statement, statements_in
from autograder.course.key import PLACEHOLDER
from autograder.course.markers import MarkerError, is_ignored, solution_lines, without_solutions
from autograder.errors import AutograderError
from autograder.files import read_text, tree

STAFF_ONLY = ("checks", "right")
_ANSWER = {
    "markdown": re.compile(r"\*\*Answer \((\w+)\):?\*\*:?"),
    "code": re.compile(r"# *Answer \((\w+)\):?"),
}
_CHECK = re.compile(r"""grader\.check\(\s*["']([^"']+)["']\s*\)""")


@dataclass(frozen=True)
class MasterCell:
    """One cell of the master. Its own check cells and those tagged `ignore` are not among them."""

    kind: str
    source: str
    line: int
    """Its first line in a .py master; in a notebook, its cell number."""
    explore: bool
    """It uses the student's answers, so it must cope with unfinished ones."""
    may_fail: bool = False
    """It is tagged `raises-exception`: its errors, also of syntax, are part of the lesson."""
    checked: tuple[str, ...] = ()
    """The ids of the questions whose check cells the author put right below it."""
    locked: str = ""
    """Its nbgrader id, if students may not change it."""
    matters: bool = False
    """It is tagged `explore`, but an answer below it would be different without it."""

    @property
    def skipped(self) -> bool:
        """Whether recording and grading leave it out."""
        return self.explore and not self.matters

    @property
    def written(self) -> str | None:
        """The id of the written question whose model answer this is."""
        match = _ANSWER[self.kind].match(self.source) if self.kind in _ANSWER else None
        return match[1] if match else None

    @property
    def model_answer(self) -> str:
        """A written question's answer, in markdown."""
        if self.kind == "code":
            return f"```python\n{self.source.partition(chr(10))[2].strip()}\n```"
        return _ANSWER["markdown"].sub("", self.source, 1).strip()


@dataclass(frozen=True)
class Master:
    """The main notebook or script, and the assignment's own modules that it imports."""

    path: Path
    cells: list[MasterCell]

    def place(self, cell: MasterCell, offset: int = 0) -> str:
        """Return where a line of a cell stands, for a message. `offset` is counted from 0."""
        if self.path.suffix == ".py":
            return f"{self.path}, line {cell.line + offset}"
        return f"{self.path}, cell {cell.line}, line {offset + 1}"

    def statements(self, cell: MasterCell) -> tuple[Statement, ...]:
        """Return a cell's statements, with the line numbers of the master itself."""
        return self._statements[cell]

    @cached_property
    def _statements(self) -> dict[MasterCell, tuple[Statement, ...]]:
        found = {}
        for cell in self.cells:
            source, label = cell.source, f"{self.path}, cell {cell.line}"
            if self.path.suffix == ".py":
                source, label = "\n" * (cell.line - 1) + source, str(self.path)
            statements = statements_in(source, label) if cell.kind == "code" else ()
            found[cell] = tuple(s for s in statements if s.as_main is not False)
        return found

    @cached_property
    def program(self) -> Program:
        """What a plain run executes: every code cell that is not skipped."""
        return Program(
            [s for cell in self.cells if not cell.skipped for s in self.statements(cell)]
        )

    @cached_property
    def modules(self) -> dict[str, Module]:
        """By dotted name, each after those that it imports. A package comes whole."""
        available = {
            module_name(path): path
            for path in self._own_files
            if path.endswith(".py") and module_name(path).partition(".")[0] not in self._reserved
        }
        found: dict[str, Module] = {}
        started: set[str] = set()

        def visit(name: str) -> None:
            if name in available and name not in started:
                started.add(name)
                file = self.path.parent / available[name]
                module = read_module(name, available[name], read_text(file), str(file))
                for imported in _imported_by(module):
                    visit(imported)
                found[name] = module

        statements = [statement for cell in self.cells for statement in self.statements(cell)]
        packages = {name.partition(".")[0] for s in statements for name in s.imports}
        while unread := [n for n in available.keys() - started if n.partition(".")[0] in packages]:
            visit(min(unread))
            packages |= {name.partition(".")[0] for name in started}
        return found

    @property
    def _reserved(self) -> tuple[str, ...]:
        return (*STAFF_ONLY, self.path.stem)

    @cached_property
    def _own_files(self) -> list[str]:
        return list(tree(self.path.parent))

    def split(self, name: str) -> GradedName:
        """Return a graded name's module, top-level name and method."""
        return split_name(name, self.modules)

    def locate(self, name: str) -> tuple[Program, str]:
        """Return the program in which a name stands, and its top-level name there."""
        module, top, _ = self.split(name)
        return self.modules[module].program if module else self.program, top

    def solution_lines(self, statement: Statement) -> set[int]:
        """Return which lines of a statement's text, counted from 1, are solution."""
        lines = range(statement.line - 1, statement.end_line)
        return {n - lines.start + 1 for n in solution_lines(statement.source) if n in lines}

    def skeleton(self, cell: MasterCell, graded: Collection[str] = ()) -> str:
        """Return a cell as students get it. Each `graded` name keeps a blank."""
        if cell.kind != "code":
            return f"**Answer ({cell.written}):**\n\n{PLACEHOLDER}" if cell.written else cell.source
        if cell.written and not solution_lines(cell.source):
            return f"# Answer ({cell.written}):\n# Your code here"
        return without_solutions(cell.source, self._own(graded, ""))

    def _own(self, graded: Collection[str], module: str) -> list[str]:
        return [name.top for name in map(self.split, graded) if name.module == module]

    def module_skeletons(self, graded: Collection[str]) -> dict[str, bytes]:
        """Return the modules as students get them, with the other files of their packages."""
        packages = {module.path.partition("/")[0] for module in self.modules.values()}
        files = {
            path: (self.path.parent / path).read_bytes()
            for path in self._own_files
            if path.partition("/")[0] in packages
        }
        for name, module in self.modules.items():
            files[module.path] = without_solutions(module.source, self._own(graded, name)).encode()
        return files


def _imported_by(module: Module) -> Iterator[str]:
    """Return the absolute dotted names that a module imports."""
    package = posixpath.dirname(module.path).replace("/", ".")
    names = {name for statement in module.program.statements for name in statement.imports}
    return (absolute_name(name, package) for name in sorted(names))


def read_master(folder: Path) -> Master:
    """Return the master in an assignment's folder, or raise for its first error."""
    script, notebook = folder / f"{folder.name}.py", folder / f"{folder.name}.ipynb"
    if script.exists() and notebook.exists():
        raise AutograderError(
            f"{folder} has both {script.name} and {notebook.name}. Keep one as the master."
        )
    path, read = (script, _script_cells) if script.exists() else (notebook, _notebook_cells)
    master = Master(path, _with_check_cells_folded(read(path)))
    for cell in master.cells:
        _refuse_syntax_errors(() if cell.may_fail else master.statements(cell))
        try:
            solution_lines(cell.source if cell.kind == "code" else "")
        except MarkerError as error:
            raise AutograderError(f"{master.place(cell, error.line)}: {error}") from None
    for module in master.modules.values():
        _refuse_syntax_errors(module.program.statements)
        try:
            solution_lines(module.source)
        except MarkerError as error:
            place = f"{folder / module.path}, line {error.line + 1}"
            raise AutograderError(f"{place}: {error}") from None
    return master


def _refuse_syntax_errors(statements: Collection[Statement]) -> None:
    for statement in statements:
        if statement.code is None and (problem := statement.problem):
            place = f"{statement.label}, line {problem.error_line}"
            raise AutograderError(f"{place}: {problem.message}. Mend this line.")


def _with_check_cells_folded(cells: list[MasterCell]) -> list[MasterCell]:
    """Note each cell of only `grader.check` calls on the cell above it."""
    kept: list[MasterCell] = []
    for cell in cells:
        if kept and cell.kind == "code" and not _CHECK.sub("", cell.source).strip():
            ids = map(question_id, _CHECK.findall(cell.source))
            kept[-1] = dataclasses.replace(kept[-1], checked=(*kept[-1].checked, *ids))
        else:
            kept.append(cell)
    return kept


def _cell(cell: Any, source: str, line: int) -> MasterCell:
    tags, locked = cell.metadata.get("tags", ()), str(cell.metadata.get("locked", ""))
    may_fail = "raises-exception" in tags
    return MasterCell(cell.cell_type, source, line, "explore" in tags, may_fail, locked=locked)


def _script_cells(path: Path) -> list[MasterCell]:
    import jupytext

    text = read_text(path)
    lines, at, cells = text.split("\n"), 0, []
    for cell in jupytext.reads(text, fmt="py:percent").cells:
        source, tags = cell.source.strip("\n"), cell.metadata.get("tags", ())
        first = source.partition("\n")[0]
        at = next(
            (n for n in range(at, len(lines)) if first and lines[n] in (first, f"# {first}")), at
        )
        if source and "ignore" not in tags and not is_ignored(source):
            cells.append(_cell(cell, source, at + 1))
        at += source.count("\n") + bool(source)
    return cells


def _notebook_cells(path: Path) -> list[MasterCell]:
    import nbformat

    try:
        cells = nbformat.reads(read_text(path), as_version=4).cells
    except Exception as error:
        raise AutograderError(f"{path} is not a notebook ({error}). Save it again.") from None
    return [
        _cell(c, c.source.strip("\n"), n)
        for n, c in enumerate(cells, 1)
        if c.source.strip() and "ignore" not in c.metadata.get("tags", ())
        if not is_ignored(c.source)
    ]
