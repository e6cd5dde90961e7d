"""An assignment as its author wrote it: the master and checks.py, checked against each other."""

from __future__ import annotations

import contextlib
import linecache
import os
import sys
import traceback
import types
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NoReturn, TypeVar

from autograder.course.master import Master, read_master
from autograder.course.vocabulary import (
    DECLARED,
    Declared,
    DeclaredCheck,
    DeclaredQuestion,
)
from autograder.errors import AutograderError, suggest
from autograder.files import read_text
from autograder.loading.needs import Program
from autograder.loading.statements import Statement, statements_in

D = TypeVar("D", bound=Declared)

RESERVED = {
    *("student", "raw", "penalty", "total", "status", "unmarked", "submitted"),
    *("name", "email", "sid", "file", "flags"),
}


@dataclass
class Assignment:
    folder: Path
    master: Master
    declared: list[Declared]

    @property
    def checks_path(self) -> Path:
        return self.folder / "checks.py"

    def refuse(self, line: int, problem: str) -> NoReturn:
        raise AutograderError(f"{self.checks_path}, line {line}: {problem}")

    def all(self, kind: type[D], question: str | None = None) -> list[D]:
        return [d for d in self.declared if isinstance(d, kind) and question in (None, d.question)]

    @cached_property
    def names(self) -> dict[str, str]:
        """The name that students define for each question id, in the handout's order."""
        renamed = {d.question: d.name for d in self.all(DeclaredQuestion)}
        checked = {d.question for d in self.all(DeclaredCheck)}
        program = self.master.program
        known = [name for name in program.touching if program.binders(name)]
        for entry in self.declared:
            name = renamed.get(entry.question, entry.question)
            if name not in known:
                self.refuse(
                    entry.line,
                    f"{self.master.path.name} does not define '{name}'. "
                    + suggest(name, [*known, *renamed.keys() - {name}]),
                )
            if entry.question not in checked:
                self.refuse(entry.line, f"'{entry.question}' has no check. Add one with @check.")
            if entry.question in RESERVED or not entry.question.isidentifier():
                self.refuse(
                    entry.line,
                    f"'{entry.question}' cannot be a question id, which is a column of grades.csv. "
                    f"Give it another with question('other_id', name='{name}').",
                )
        names = {question: renamed.get(question, question) for question in sorted(checked)}
        return dict(sorted(names.items(), key=lambda pair: program.binders(pair[1])[-1]))

    def is_variable(self, name: str) -> bool:
        program = self.master.program
        return not any(program.statements[i].binds[name] == "def" for i in program.binders(name))

    @cached_property
    def checks(self) -> Program:
        return Program(statements_in(read_text(self.checks_path), str(self.checks_path)))

    def needed(self) -> list[Statement]:
        """The reference, without the handout's plots and examples."""
        program = self.master.program
        indices = {index for name in self.names.values() for index in program.needs(name)[0]}
        return [program.statements[index] for index in sorted(indices)]

    @contextlib.contextmanager
    def running(self, doing: str) -> Iterator[None]:
        """Run the author's code in its own folder, and report its errors by file and line."""
        before = os.getcwd()
        os.chdir(self.folder)
        try:
            yield
        except AutograderError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f for f in frames if f.filename.startswith(str(self.folder))]
            place = f"{own[-1].filename}, line {own[-1].lineno}" if own else str(self.checks_path)
            if isinstance(error, SyntaxError):
                place = f"{error.filename}, line {error.lineno}"
            raise AutograderError(
                f"{place}: {doing} raised {type(error).__name__}: {error}. Mend this line."
            ) from None
        finally:
            os.chdir(before)

    def reference(self) -> types.ModuleType:
        module = types.ModuleType("reference")
        with self.running("the reference"), _registered(module):
            for statement in self.needed():
                exec(statement.code or "", vars(module))
        return module


@contextlib.contextmanager
def _registered(module: types.ModuleType) -> Iterator[None]:
    """Dataclasses look their module up while they are being defined."""
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        del sys.modules[module.__name__]


def read_assignment(folder: Path) -> Assignment:
    folder = folder.absolute()
    assignment = Assignment(folder, read_master(folder), [])
    path, module = assignment.checks_path, types.ModuleType("checks")
    if not path.is_file():
        raise AutograderError(f"{path} is missing. `autograder new NAME` writes an example.")
    module.__file__ = str(path)
    linecache.checkcache(str(path))
    with assignment.running("checks.py"), _registered(module):
        exec(compile(read_text(path), path, "exec", dont_inherit=True), vars(module))
    assignment.declared = getattr(module, DECLARED, [])
    if not assignment.names:
        raise AutograderError(f"{path} declares no check. Add one with @check.")
    return assignment
