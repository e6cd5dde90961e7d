"""Read the code that a result holds, without running it."""

from __future__ import annotations

from collections.abc import Collection

from autograder.code.program import Program
from autograder.code.statements import Statement, statements_in
from autograder.grading.result import SubmissionResult


def module_paths(result: SubmissionResult) -> set[str]:
    """Return the labels in `result.code` that are the student's modules, not the graded file."""
    script = result.file.rpartition("/")[2]
    return {label for label in result.code if label.endswith(".py") and label != script}


def statements_behind(names: Collection[str], result: SubmissionResult) -> list[Statement]:
    """Return the statements that may decide what graded names hold; all, if no name is given."""
    statements = [s for label, code in result.code.items() for s in statements_in(code, label)]
    program, modules = Program(statements), module_paths(result)
    bare = [name.rpartition(".")[2] for name in names]
    # A name is graded both at its check cell and at the end, so each definition of it counts.
    needed = {
        index
        for name in bare
        for at in (None, *(index + 1 for index in program.touching.get(name, ())[:10]))
        for index in program.needs(name, at=at).indices
    }
    return [s for i, s in enumerate(statements) if i in needed or s.label in modules or not names]
