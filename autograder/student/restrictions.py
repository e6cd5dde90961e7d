"""Find what the grader would refuse although it runs here: broken rules and banned libraries."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator, Sequence

from ..code.libraries import imported_names, required_imports, with_dependencies
from ..code.reach import Reached, Walk
from ..code.rules import first_broken_rule
from ..code.statements import Statement
from ..code.student_code import StudentCode
from ..records.feedback import Diagnosis
from ..records.questions import Question
from .records import load_key, load_question


def find_restriction(
    question: Question, code: StudentCode, stop: int | None = None
) -> Diagnosis | None:
    """Return the first line of an answer that breaks a rule or uses a banned library.

    Only the first `stop` statements count.
    """
    helpers = load_key().helpers[question.id]
    rules = {name: load_question(owner).forbid for name, owner in helpers.items()}
    if broken := first_broken_rule(question, _modules(code, stop), code.handout.all_nodes, rules):
        return broken.diagnosis
    return _banned_library(question, code, stop)


def reached_by(question: Question, code: StudentCode, stop: int | None) -> Iterator[Reached]:
    """Yield the code that an answer uses, apart from the earlier answers themselves."""
    walk = Walk(_modules(code, stop), load_key().helpers[question.id], question.variable)
    return walk.reached_by_answer(question)


def judged_after(question: Question, code: StudentCode) -> int | None:
    """Return how many statements of a saved file lead up to a variable's check; None for all."""
    return code.layout.checkpoint(question.id) if question.variable else None


def _modules(code: StudentCode, stop: int | None = None) -> dict[str, Sequence[Statement]]:
    modules = {name: module.program.statements for name, module in code.modules.items()}
    return {"": code.program.statements[:stop], **modules}


def place_of(reached: Reached) -> str:
    return f"{reached.place.origin.label}, line {getattr(reached.node, 'lineno', 1)}"


def _banned_library(question: Question, code: StudentCode, stop: int | None) -> Diagnosis | None:
    allowed = load_key().allowed_imports
    if allowed is None or not (banned := _banned_imports(code, ("numpy", *allowed))):
        return None
    for reached in reached_by(question, code, stop):
        used = {name.partition(".")[0] for name in reached.names if ".*." not in name}
        if reached.place.scope.parent:  # at the top level, the other imports of a line still work
            used |= imported_names([reached.node])
        for library in sorted(used & banned):
            text = (
                f"This assignment does not allow the library `{library}`, which your answer uses "
                f"at {place_of(reached)}. It will fail when it is graded. Use only "
                f"{', '.join(allowed)} and Python's standard library."
            )
            lines = reached.place.origin.source.split("\n")
            return Diagnosis("line", text, lines[getattr(reached.node, "lineno", 1) - 1].strip())
    return None


def _banned_imports(code: StudentCode, allowed: tuple[str, ...]) -> set[str]:
    """Return the libraries that are imported outside any `try`, and that the grader refuses."""
    statements = (s for module in _modules(code).values() for s in module if s.imports)
    found = set().union(*(required_imports(statement.node) for statement in statements))
    own = {name.partition(".")[0] for name in code.modules}
    found -= {*allowed, *own, *sys.stdlib_module_names, "checker", "google"}
    return found and found - _importable(allowed)


@functools.cache
def _importable(allowed: tuple[str, ...]) -> set[str]:
    return {name.partition(".")[0] for name in with_dependencies(allowed)}
