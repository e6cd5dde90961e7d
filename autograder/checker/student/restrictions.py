"""Find what the grader would refuse although it runs here: broken rules and banned libraries."""

from __future__ import annotations

import ast
import re
import sys

from ..libraries import with_dependencies
from ..questions import Question
from ..reach import Walk
from ..result import Diagnosis
from ..rules import first_broken_rule
from .kernel import as_python
from .records import Manifest
from .source import Source, SourceStatement, imported_names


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


def _banned_library(question: Question, source: Source, manifest: Manifest) -> Diagnosis | None:
    if manifest.allowed_imports is None or not (banned := _banned_imports(source, manifest)):
        return None
    # An earlier answer that uses the library loses its own points, and those of no other.
    walk = Walk(source.modules, manifest.questions[question.id].helpers, question.variable)
    attributes = re.findall(r"""[."'](\w+)""", " ".join(c.experiment for c in question.checks))
    for reached in (r for name in question.own_names for r in walk.reached_from(name, attributes)):
        used = {name.partition(".")[0] for name in reached.names if ".*." not in name}
        if isinstance(reached.node, (ast.Import, ast.ImportFrom)):
            used |= imported_names([reached.node])
        for library in sorted(used & banned):
            origin, line = reached.place.origin, getattr(reached.node, "lineno", 1)
            text = (
                f"This assignment does not allow the library `{library}`, which your answer uses "
                f"at {origin.label}, line {line}. It runs here, but will fail when it is graded. "
                f"Use only {', '.join(manifest.allowed_imports)} and Python's standard library."
            )
            return Diagnosis("line", text, origin.source.split("\n")[line - 1].strip())
    return None


def _banned_imports(source: Source, manifest: Manifest) -> set[str]:
    """Return the libraries that are imported outside any `try`, and that the grader refuses."""
    nodes = [statement.node for module in source.modules.values() for statement in module]
    inner = [node for top in nodes for node in ast.walk(top)]
    guarded = {node for block in inner if isinstance(block, ast.Try) for node in block.body}
    imports = [node for node in inner if isinstance(node, (ast.Import, ast.ImportFrom))]
    allowed = ["numpy", *(manifest.allowed_imports or ())]
    own = {name.partition(".")[0] for name in source.modules}
    found = imported_names(node for node in imports if node not in guarded)
    found -= {*allowed, *own, *sys.stdlib_module_names, "checker", "google"}
    return found and found - {name.partition(".")[0] for name in with_dependencies(allowed)}
