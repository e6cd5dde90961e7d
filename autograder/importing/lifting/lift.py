"""A test on its way to becoming a check: lifted if it can be, and otherwise kept as it was."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from autograder.importing.lifting.idioms import as_assertions
from autograder.importing.lifting.inlining import inline_helpers
from autograder.importing.lifting.scope import StandaloneTest
from autograder.importing.lifting.sides import CannotLift
from autograder.importing.lifting.splitting import split
from autograder.importing.lifting.tables import with_rows_unpacked
from autograder.importing.source import SourceQuestion, SourceTest


@dataclass
class ImportedTest:
    question: SourceQuestion
    original: SourceTest
    standalone: StandaloneTest
    opaque: set[str] = field(default_factory=set)
    """Labels of values that proved not to be plain data when the master ran."""
    experiment: list[ast.stmt] = field(default_factory=list)
    judge: list[ast.stmt] = field(default_factory=list)
    """Empty if the test is kept: then `experiment` is the whole test."""
    why_kept: str = ""

    @property
    def number(self) -> int:
        return [test is self.original for test in self.question.tests].index(True) + 1

    @property
    def place(self) -> str:
        return f"{self.question.id}, test {self.number} (cell {self.original.cell_number})"

    def lift(self) -> None:
        """Split the test, with what is known so far, or keep it if that cannot be done."""
        imports = self.standalone.imports
        statements = as_assertions(with_rows_unpacked(self.standalone.statements))
        try:
            try:
                self.experiment, self.judge = split(statements, imports, self.opaque)
            except CannotLift:
                inlined = as_assertions(inline_helpers(statements))
                self.experiment, self.judge = split(inlined, imports, self.opaque)
            self.why_kept = ""
        except CannotLift as reason:
            self.keep(str(reason))

    def keep(self, reason: str) -> None:
        self.experiment, self.judge, self.why_kept = self.standalone.statements, [], reason

    def keep_verbatim(self) -> None:
        """Run the test's own text among the student's names, which suits any test."""
        self.experiment, self.judge = self.standalone.verbatim, []
        self.why_kept = "it uses the notebook's names in a way that only running it can follow"

    @property
    def is_verbatim(self) -> bool:
        return self.experiment is self.standalone.verbatim
