"""An assignment as its author wrote it: the master and the checks, checked against each other."""

from __future__ import annotations

import ast
import contextlib
import re
import traceback
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from autograder.code.names import DEFINITIONS, methods_of
from autograder.course.changing_variables import finishing_cells, with_explore_cells_that_matter
from autograder.course.checks_source import checks_path, load_declarations
from autograder.course.extract import source_of
from autograder.course.isolation import imports_from, in_folder
from autograder.course.master import Master, read_master
from autograder.course.methods import class_of, method_rank, with_methods_named
from autograder.course.plain_run import plain_run
from autograder.course.vocabulary import Declaration, DeclaredCheck, DeclaredQuestion
from autograder.errors import AutograderError, suggest
from autograder.settings import Settings

D = TypeVar("D", bound=Declaration)

RESERVED = {
    *("student", "raw", "penalty", "total", "status", "unmarked", "submitted"),
    *("name", "email", "sid", "file", "flags", "staff_notes"),
}
"""The columns of grades.csv that are not questions."""


@dataclass
class Assignment:
    """The master, and what the checks declare about it."""

    folder: Path
    master: Master
    checks_path: Path
    declared: list[Declaration] = field(default_factory=list)

    def all(self, kind: type[D], question: str | None = None) -> list[D]:
        """Return the declarations of one kind, for one question or for all."""
        return [d for d in self.declared if isinstance(d, kind) and question in (None, d.question)]

    @cached_property
    def names(self) -> dict[str, str]:
        """By question id: the name that students define. Helpers come before their users.

        A question that has only `assertions` may test several names, and has none of its own.
        """
        renamed = {d.question: d.name for d in self.all(DeclaredQuestion)}
        checks = self.all(DeclaredCheck)
        named = {d.question for d in checks if not d.asserts}
        named |= {d.question for d in self.all(DeclaredQuestion) if d.choices}
        names = {d.question: "" for d in checks if d.question in self.authors_check_cells}
        for question in {d.question for d in checks} | named:
            if question in named or renamed.get(question, question) != question:
                names[question] = renamed.get(question, question)
            names.setdefault(question, question)
        for declaration in self.declared:
            self._validate(declaration, names, renamed)
        names = with_methods_named(self.master, names, self._experiments)
        return dict(sorted(names.items(), key=lambda pair: self._sort_key(*pair)))

    def _experiments(self, question: str) -> str:
        return "".join(source_of(d.run, d) for d in self.all(DeclaredCheck, question) if d.run)

    def _validate(self, entry: Declaration, names: dict[str, str], renamed: dict[str, str]) -> None:
        name = names.get(entry.question, renamed.get(entry.question, entry.question))
        program, bare = self.master.locate(name)
        found, method = class_of(self.master, name), self.master.split(name).method
        methods = methods_of(found.node) if found else {}
        if name and (not program.binders(bare) or (method and method not in methods)):
            known = [*self.master.program.bound, *renamed.keys() - {name}]
            known += [f"{n}.{b}" for n, m in self.master.modules.items() for b in m.program.bound]
            known += [f"{name.rpartition('.')[0]}.{other}" for other in methods]
            entry.refuse(
                f"{self.master.path.name} does not define '{name}'. {suggest(name, known)}"
                + (" The master must import the module." if method and not found else "")
            )
        if entry.question not in names:
            entry.refuse(f"'{entry.question}' has no check. Add one with @check.")
        if entry.question in RESERVED or not entry.question.isidentifier():
            entry.refuse(
                f"'{entry.question}' cannot be a question id, which is a column of grades.csv. "
                f"Give it another with question('other_id', name='{name}')."
            )

    def _sort_key(self, question: str, name: str) -> tuple[object, ...]:
        modules, module = list(self.master.modules), self.master.split(name).module
        program, bare = self.master.locate(name)
        last = max(program.binders(bare), default=0)
        rank = method_rank(self.master, name, self._experiments(question))
        if module:
            return modules.index(module), 0, last, rank, question
        cell = self.answer_cell(question, name)
        if not name:  # check cells that follow each other stay in the author's order
            last = self.master.cells[cell].checked.index(question)
        return len(modules), cell, last, rank, question

    @cached_property
    def authors_check_cells(self) -> dict[str, int]:
        """By question id: the cell that the author put its check cell below, where they did."""
        return {q: index for index, cell in enumerate(self.master.cells) for q in cell.checked}

    @cached_property
    def check_cells(self) -> dict[str, int]:
        """By question id: the cell below which it is recorded. Others are recorded at the end."""
        cells = {q: self.answer_cell(q, name) for q, name in self.names.items()}
        variables = {
            question: name
            for question, name in self.names.items()
            if question not in self.authors_check_cells
            and name.isidentifier()
            and self.is_variable(name)
        }
        starts = {name: cells[question] for question, name in variables.items()}
        finished = finishing_cells(self.master, starts, set(cells.values()))
        found = {q: finished[name] for q, name in variables.items() if name in finished}
        return self.authors_check_cells | found

    def check_cell(self, question: str, name: str) -> int:
        """Return the index of the cell that a question's check cell follows in the handout."""
        return self.check_cells.get(question, self.answer_cell(question, name))

    def answer_cell(self, question: str, name: str) -> int:
        """Return the index of the last cell that, to go by its source, is part of an answer."""
        if question in self.authors_check_cells:
            return self.authors_check_cells[question]
        master, cells = self.master, self.master.cells
        module, top, _ = master.split(name)
        if module:  # it is written in a module: follow the first cell that speaks of it
            spoken = re.compile(rf"\b{name.rpartition('.')[2]}\b")
            prose = (n for n, cell in enumerate(cells) if cell.kind == "markdown" and n)
            return next((n for n in prose if spoken.search(cells[n].source)), len(cells) - 1)
        statements = master.program.touched_by(name) if self.is_variable(name) else []
        solved = [s for s in statements if name in s.binds or master.solution_lines(s)]
        last = solved[-1] if solved else master.program.statements[master.program.binders(top)[-1]]
        return next(n for n, cell in enumerate(cells) if last in master.statements(cell))

    def prompt(self, question: str) -> tuple[str, str]:
        """Return what students read for a question, and all the prose above that."""
        name, cells = self.names[question], self.master.cells
        at = self.answer_cell(question, name)
        prose = [n for n in range(at + 1) if cells[n].kind == "markdown"]
        nearest = [n for place, n in enumerate(prose) if prose[-1] - n == len(prose) - 1 - place]
        own = [self.master.skeleton(cells[n]) for n in sorted({*nearest, at})]
        if self.master.split(name).module:
            program, top = self.master.locate(name)
            nodes = (node for s in program.touched_by(top) for node in ast.walk(s.node))
            own += [ast.get_docstring(n) or "" for n in nodes if isinstance(n, DEFINITIONS)]
        return "\n".join(own), "\n".join(cells[n].source for n in prose)

    def statements_above(self, question: str) -> int:
        """Return how many of the master's statements have run when a question is recorded."""
        if question not in self.check_cells:
            return self.master.program.end
        cells = self.master.cells[: self.check_cells[question] + 1]
        return sum(len(self.master.statements(cell)) for cell in cells if not cell.skipped)

    def is_variable(self, name: str) -> bool:
        """Return whether a name is not defined with `def` or `class`."""
        program, bare = self.master.locate(name)
        return not any(program.statements[i].binds[bare] == "def" for i in program.binders(bare))

    @contextlib.contextmanager
    def running(self, doing: str) -> Iterator[None]:
        """Run the author's code in its own folder, and report its errors by file and line."""
        try:
            with in_folder(self.folder):
                yield
        except AutograderError:
            raise
        except (Exception, SystemExit) as error:
            raise AutograderError(self.describe_error(error, doing)) from None

    def describe_error(self, error: BaseException, doing: str) -> str:
        """Return a message that names the author's line at which `error` was raised."""
        places = []
        for frame in traceback.extract_tb(error.__traceback__):
            # The master's modules run from a copy of the folder.
            copied = re.match(r".*autograder-master-[^/\\]*[/\\][^/\\]*(.*)", frame.filename)
            file = f"{self.folder}{copied[1]}" if copied else frame.filename
            if file.startswith(str(self.folder)):
                places.append(f"{file}, line {frame.lineno}")
        if isinstance(error, SyntaxError) and error.lineno:
            places.append(f"{error.filename}, line {error.lineno}")
        step = "Mend this line."
        if isinstance(error, ModuleNotFoundError):
            step = "Install that library here, or mend this line."
        place = places[-1] if places else self.checks_path
        return f"{place}: {doing} raised {type(error).__name__}: {error}. {step}"

    def reference(self) -> types.ModuleType:
        """Return the master's namespace after a plain run."""
        with plain_run(self.master, Settings()) as run:
            run.run_through()
            run.import_modules(list(self.names.values()))
        return run.reference


def read_assignment(folder: Path) -> Assignment:
    """Return the assignment in a folder of solutions/, or raise for its first error."""
    folder = folder.absolute()
    assignment = Assignment(folder, read_master(folder), checks_path(folder))
    with assignment.running(assignment.checks_path.name), imports_from(folder):
        assignment.declared = load_declarations(assignment.checks_path)
    for question, index in assignment.authors_check_cells.items():
        if question not in assignment.names:
            place = assignment.master.place(assignment.master.cells[index])
            raise AutograderError(
                f"{place}: the check cell below this cell is for '{question}', which has no check. "
                + suggest(question, assignment.names)
            )
    if not assignment.names and not any(cell.written for cell in assignment.master.cells):
        raise AutograderError(f"{assignment.checks_path} declares no check. Add one with @check.")
    cells = {
        name: assignment.answer_cell(question, name)
        for question, name in assignment.names.items()
        if name.isidentifier() and assignment.is_variable(name)
    }
    master = with_explore_cells_that_matter(assignment.master, cells)
    return Assignment(folder, master, assignment.checks_path, assignment.declared)
