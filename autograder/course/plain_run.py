"""Run a master from top to bottom in this process, as a notebook's kernel would."""

from __future__ import annotations

import contextlib
import importlib
import io
import os
import random
import shutil
import sys
import tempfile
import types
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from autograder.code.statements import Statement, statements_in
from autograder.course.isolation import TooSlow, imports_from, in_folder, time_limit
from autograder.course.master import Master
from autograder.files import write
from autograder.run.faults import STUDENT_MODULE
from autograder.run.kernel import Kernel
from autograder.settings import Settings


class PlainRun:
    """A master that is being run. Get one from `plain_run`."""

    def __init__(
        self, master: Master, settings: Settings, edits: Mapping[Statement, str], folder: Path
    ) -> None:
        self.master, self.folder, self._edits = master, folder, edits
        self.reference = types.ModuleType("reference")
        self.namespace = vars(self.reference)
        self.namespace.update({STUDENT_MODULE: True, "__file__": str(folder / master.path.name)})
        self.errors: dict[Statement, BaseException] = {}
        """The master's statements that raised. The run goes on after each."""
        self.kernel = Kernel(self.namespace, settings.cell_seed, settings.cell_seed_variable)
        self._lazy = any("import annotations" in cell.source for cell in master.cells)
        self._next_cell = 0
        self._random_state = np.random.get_state(), random.getstate()

    def run_through(self, last_cell: int | None = None) -> None:
        """Run on to the end of the cell at this index, or to the end of the master."""
        end = len(self.master.cells) if last_cell is None else last_cell + 1
        # Checks that were recorded since the last stop must not move the master's generators.
        np.random.set_state(self._random_state[0])
        random.setstate(self._random_state[1])
        with in_folder(self.folder), _silenced():
            for cell in self.master.cells[self._next_cell : end]:
                if cell.kind == "code" and not cell.explore:
                    self.kernel.begin_cell(cell.source)
                    for statement in self.master.statements(cell):
                        if (error := self._run(statement)) and not cell.may_fail:
                            self.errors[statement] = error
            self.kernel.end_cell()
        self._next_cell = max(self._next_cell, end)
        self._random_state = np.random.get_state(), random.getstate()

    def import_modules(self, names: Sequence[str]) -> None:
        """Make the modules of dotted names reachable from the namespace, as the sandbox does."""
        with in_folder(self.folder), _silenced():
            for module in {name.rpartition(".")[0] for name in names} - {""}:
                vars(importlib.import_module(module))[STUDENT_MODULE] = True
                package = module.partition(".")[0]
                self.namespace[package] = sys.modules[package]

    def _run(self, statement: Statement) -> BaseException | None:
        """Run a statement, or its edited text, and return what it raised."""
        edited = self._edits.get(statement)
        try:
            with time_limit():
                for each in [statement] if edited is None else statements_in(edited, "mistake"):
                    if each.code:
                        self.kernel.run(each.compiled(self._lazy))
        except (Exception, SystemExit, TooSlow) as error:
            return error
        return None


@contextlib.contextmanager
def plain_run(
    master: Master, settings: Settings, edits: Mapping[Statement, str] | None = None
) -> Iterator[PlainRun]:
    """Yield a run that has not begun. `edits` replace the text of some statements.

    It works in a copy of the assignment's folder, so files that the master writes are not kept.
    """
    with tempfile.TemporaryDirectory(prefix="autograder-master-") as temporary:
        folder = Path(temporary).resolve() / master.path.parent.name
        shutil.copytree(master.path.parent, folder, ignore=shutil.ignore_patterns("__pycache__"))
        for path, source in edited_modules(master, edits or {}).items():
            write(folder / path, source)
        run = PlainRun(master, settings, edits or {}, folder)
        sys.modules[run.reference.__name__] = run.reference  # dataclasses look their module up
        try:
            with imports_from(folder), _without_windows():
                yield run
        finally:
            run.kernel.close()
            sys.modules.pop(run.reference.__name__, None)


def edited_modules(master: Master, edits: Mapping[Statement, str]) -> dict[str, str]:
    """Return the source of each module in which a statement is edited, by its path."""
    return {
        module.path: edited_source(module.program.statements, edits)
        for module in master.modules.values()
        if any(statement in edits for statement in module.program.statements)
    }


def edited_source(statements: Sequence[Statement], edits: Mapping[Statement, str]) -> str:
    """Return the statements as a script, with some of them replaced."""
    return "".join(edits.get(statement, statement.runnable) + "\n" for statement in statements)


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Drop what the code prints, and give `input()` nothing to wait for."""
    stdin, sys.stdin = sys.stdin, io.StringIO()
    try:
        with (
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
            warnings.catch_warnings(),
        ):
            warnings.simplefilter("ignore")
            yield
    finally:
        sys.stdin = stdin


@contextlib.contextmanager
def _without_windows() -> Iterator[None]:
    """Have matplotlib draw off screen, as in the sandbox, if it is first imported here."""
    before = os.environ.get("MPLBACKEND")
    os.environ["MPLBACKEND"] = "Agg"
    try:
        yield
    finally:
        del os.environ["MPLBACKEND"]
        os.environ.update({"MPLBACKEND": before} if before else {})
