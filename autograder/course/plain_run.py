"""Run a master from top to bottom in this process, with the runner that submissions get."""

from __future__ import annotations

import contextlib
import importlib
import io
import os
import shutil
import sys
import tempfile
import textwrap
import types
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from autograder.code.names import IMPORTS
from autograder.code.statements import Statement, statements_in
from autograder.course.isolation import (
    TooSlow,
    imports_from,
    in_folder,
    time_limit,
    working_seconds,
)
from autograder.course.master import Master
from autograder.files import write
from autograder.run.faults import STUDENT_MODULE
from autograder.run.packages import packages_of, rebound
from autograder.run.runner import Runner, Step, generator_states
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
        self.seconds: dict[str, float] = {}
        """The slowest statement under "", and by question id, the slowest call that was noted."""
        self.runner = Runner(self.namespace, settings.cell_seed, settings.cell_seed_variable)
        self._lazy = any("import annotations" in cell.source for cell in master.cells)
        self._next_cell = 0
        self._restore_generators = generator_states()

    def run_through(self, last_cell: int | None = None) -> None:
        """Run on to the end of the cell at this index, or to the end of the master."""
        end = len(self.master.cells) if last_cell is None else last_cell + 1
        self._restore_generators()  # checks that were recorded since must not have moved them
        with in_folder(self.folder), _silenced():
            for cell in self.master.cells[self._next_cell : end]:
                if cell.kind == "code" and not cell.skipped:
                    self.runner.run([Step(0, b"", cell.source)])
                    for statement in self.master.statements(cell):
                        if (error := self._run(statement)) and not cell.may_fail:
                            self.errors[statement] = error
            self.runner.end_cell()
        self._next_cell = max(self._next_cell, end)
        self._restore_generators = generator_states()

    def import_modules(self, names: Sequence[str]) -> None:
        """Make the modules of graded names reachable from the namespace, as the sandbox does."""
        modules = sorted({self.master.split(name).module for name in names} - {""})
        with in_folder(self.folder), _silenced():
            for module in modules:
                vars(importlib.import_module(module))[STUDENT_MODULE] = True
        self.namespace.update(packages_of(modules))

    @contextlib.contextmanager
    def running_test(self, in_place: bool) -> Iterator[None]:
        """Let an imported test go on from the master's generators, and if `in_place`, move them."""
        self._restore_generators()
        self.runner.seed_cell()
        yield
        if in_place:
            self._restore_generators = generator_states()

    @contextlib.contextmanager
    def timing(self, name: str, calls: int = 1) -> Iterator[None]:
        """Note in `seconds` how long the block takes for each of its `calls`."""
        began = working_seconds()
        yield
        self.seconds[name] = max(self.seconds.get(name, 0), (working_seconds() - began) / calls)

    def _run(self, statement: Statement) -> BaseException | None:
        """Run a statement, or its edited text, and return what it raised."""
        edited = self._edits.get(statement)
        statements = [statement] if edited is None else statements_in(edited, "mistake")
        # Students are not charged for imports.
        timing = (
            contextlib.nullcontext() if isinstance(statement.node, IMPORTS) else self.timing("")
        )
        with time_limit(), timing:
            self.runner.run([Step(0, s.marshalled(self._lazy)) for s in statements if s.code])
        error = self.runner.errors.pop(0, None)
        if isinstance(error, KeyboardInterrupt) and not isinstance(error, TooSlow):
            raise error
        return error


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
        # Dataclasses and process pools look its module up.
        with (
            imports_from(folder),
            _without_windows(),
            rebound(sys.modules, {"reference": run.reference}),
        ):
            try:
                yield run
            finally:
                run.runner.close()


def edited_modules(master: Master, edits: Mapping[Statement, str]) -> dict[str, str]:
    """Return the source of each module in which a statement is edited, by its path."""
    return {
        module.path: edited_source(module.statements, edits)
        for module in master.modules.values()
        if any(statement in edits for statement in module.statements)
    }


def edited_source(statements: Sequence[Statement], edits: Mapping[Statement, str]) -> str:
    """Return the statements as a script, with some of them replaced."""
    texts = []
    for statement in statements:
        text = edits.get(statement, statement.runnable)
        if statement.as_main is not None:
            guard = f'if __name__ {"==" if statement.as_main else "!="} "__main__":'
            text = f"{guard}\n{textwrap.indent(text, '    ')}"
        texts.append(f"{text}\n")
    return "".join(texts)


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
