"""The code that a kernel has run, and the errors that kept other code from running."""

from __future__ import annotations

import ast
import json
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from ..code.names import DEFINITIONS
from ..code.notebook import Cell, Document
from ..code.statements import Statement, statements_in
from .files import read_code


@dataclass
class CellRun:
    """One run of one cell."""

    text: str
    label: str = "this cell"
    seconds: float = 0.0
    error: str = ""
    error_line: int = sys.maxsize


@dataclass(frozen=True)
class LoadFailure:
    """An error that kept some names from getting the values that the student wrote for them."""

    statement: Statement
    line: int
    error: str
    definitions: set[str]
    variables: set[str]


class Session:
    """What some runs of cells have left in the kernel."""

    def __init__(self, runs: Sequence[CellRun]) -> None:
        self.seconds = {run.label: run.seconds for run in runs}
        self._failures: list[LoadFailure] = []
        self._forms: set[str] = set()
        self.code = read_code(Document("session.ipynb", list(map(self._add, runs)), True))

    def failure_of(
        self, graded: Collection[str], given: Collection[str] = ()
    ) -> LoadFailure | None:
        """Return the last error that left a graded name, or a helper of it, missing or stale.

        The `given` names are about to be replaced, so their errors do not count.
        """
        parts = [self.code.handout.split(name) for name in graded]
        own, needed = {part.top for part in parts}, self.code.reached(graded) - set(given)
        for name, module in self.code.modules.items():
            broken = _syntax_failure(module.program.statements)
            if broken and (name in {part.module for part in parts} or broken.definitions & needed):
                return broken
        failures = reversed(self._failures)
        return next((f for f in failures if f.definitions & needed or f.variables & own), None)

    def as_notebook(self) -> bytes:
        """Return the code that ran as a notebook file."""
        cells = [{"cell_type": "code", "source": cell.source} for cell in self.code.document.cells]
        return json.dumps({"cells": cells}).encode()

    def _add(self, run: CellRun) -> Cell:
        """Note what a run bound or failed to bind, and return the part of its cell that ran."""
        statements = statements_in(run.text, run.label)
        if broken := _syntax_failure(statements):
            self._failures.append(broken)
            return Cell("code", "", run.label)
        ran = [statement for statement in statements if statement.end_line < run.error_line]
        self._forms.update(map(form, ran))
        for failure in self._failures:
            for statement in ran:
                failure.definitions.difference_update(statement.binds)
                failure.variables.difference_update(statement.binds)
        if not (skipped := statements[len(ran) :]):
            return Cell("code", run.text, run.label)
        new = _names(statement for statement in skipped if form(statement) not in self._forms)
        self._failures.append(LoadFailure(skipped[0], run.error_line, run.error, *new))
        return Cell("code", "\n".join(run.text.split("\n")[: skipped[0].line - 1]), run.label)


def form(statement: Statement) -> str:
    """Return text that is equal for equal code, whatever its spacing and comments."""
    return statement.text if statement.problem else ast.dump(statement.node)


def _syntax_failure(statements: Sequence[Statement]) -> LoadFailure | None:
    """Return the syntax error that keeps a whole cell or module from running, if it has one."""
    for statement in statements:
        if statement.code is None and (problem := statement.problem):
            return LoadFailure(statement, problem.error_line, problem.message, *_names(statements))
    return None


def _names(statements: Iterable[Statement]) -> tuple[set[str], set[str]]:
    """Return the functions and classes, and the variables, that some statements would bind."""
    definitions: set[str] = set()
    variables: set[str] = set()
    for statement in statements:
        if statement.problem or isinstance(statement.node, DEFINITIONS):
            definitions.update(statement.binds)
        elif isinstance(statement.node, ast.Assign):
            variables.update(statement.binds)
    return definitions, variables
