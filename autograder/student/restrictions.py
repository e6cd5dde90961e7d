"""Find what the grader would refuse although it runs here: broken rules and banned libraries."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator

from ..code.libraries import imported_names, with_dependencies
from ..code.reach import Reached, Walk
from ..code.rules import first_broken_rule
from ..records.questions import Question
from ..records.result import Diagnosis
from .kernel import as_python
from .records import Manifest
from .source import Source, SourceStatement


def find_restriction(question: Question, source: Source, manifest: Manifest) -> Diagnosis | None:
    """Return the first line of an answer that breaks a rule or uses a banned library."""
    helpers = manifest.questions[question.id].helpers
    rules = {name: manifest.questions[owner].forbid for name, owner in helpers.items()}
    given = [statement.node for statement in handout_statements(manifest)]
    if broken := first_broken_rule(question, source.modules, given, rules):
        return broken.diagnosis
    return _banned_library(question, source, manifest)


def handout_statements(manifest: Manifest) -> list[SourceStatement]:
    """Return the statements that the student was given, if the manifest has them."""
    return [s for cell in manifest.code for s in Source().parse(as_python(cell), "")]


def reached_by(question: Question, source: Source, manifest: Manifest) -> Iterator[Reached]:
    """Yield the code that an answer uses, apart from the earlier answers themselves."""
    walk = Walk(source.modules, manifest.questions[question.id].helpers, question.variable)
    return walk.reached_by_answer(question)


def place_of(reached: Reached) -> str:
    return f"{reached.place.origin.label}, line {getattr(reached.node, 'lineno', 1)}"


def _banned_library(question: Question, source: Source, manifest: Manifest) -> Diagnosis | None:
    if manifest.allowed_imports is None or not (banned := _banned_imports(source, manifest)):
        return None
    for reached in reached_by(question, source, manifest):
        used = {name.partition(".")[0] for name in reached.names if ".*." not in name}
        if reached.place.scope.parent:  # at the top level, the other imports of a line still work
            used |= imported_names([reached.node])
        for library in sorted(used & banned):
            text = (
                f"This assignment does not allow the library `{library}`, which your answer uses "
                f"at {place_of(reached)}. It will fail when it is graded. Use only "
                f"{', '.join(manifest.allowed_imports)} and Python's standard library."
            )
            lines = reached.place.origin.source.split("\n")
            return Diagnosis("line", text, lines[getattr(reached.node, "lineno", 1) - 1].strip())
    return None


def _banned_imports(source: Source, manifest: Manifest) -> set[str]:
    """Return the libraries that are imported outside any `try`, and that the grader refuses."""
    statements = (statement for module in source.modules.values() for statement in module)
    found = set().union(*(statement.unguarded_imports for statement in statements))
    allowed = ("numpy", *(manifest.allowed_imports or ()))
    own = {name.partition(".")[0] for name in source.modules}
    found -= {*allowed, *own, *sys.stdlib_module_names, "checker", "google"}
    return found and found - _importable(allowed)


@functools.cache
def _importable(allowed: tuple[str, ...]) -> set[str]:
    return {name.partition(".")[0] for name in with_dependencies(allowed)}
