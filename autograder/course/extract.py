"""Take one function out of checks.py, with just what it needs."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from autograder.checker.observe import MAIN
from autograder.course.assignment import Assignment
from autograder.loading.statements import DEFINITIONS, statements_in

_VOCABULARY = {"check", "mistake", "question", "compare"}


def source_of(
    assignment: Assignment, function: Callable[..., Any], line: int, secret: bool = False
) -> str:
    """Source that defines it as MAIN. Unless `secret`, that may reach sandboxes and handouts."""
    name, program = getattr(function, "__name__", ""), assignment.checks
    binders = program.binders(name)
    if not binders or "<locals>" in getattr(function, "__qualname__", ""):
        assignment.refuse(
            line, "an experiment, judge or mistake must be a top-level def in this file."
        )
    index = binders[-1]
    if len(binders) > 1:
        if not secret:
            assignment.refuse(line, f"'{name}' is defined more than once here. Rename one.")
        index = min(i for i in binders if program.statements[i].node.end_lineno >= line)  # type: ignore[operator]
    own = program.statements[index]
    node = ast.parse(own.text).body[0]
    if secret and isinstance(node, DEFINITIONS):
        node.decorator_list = []
    text = ast.unparse(node) if secret else own.text
    needed = {n for reads in statements_in(text, "")[0].reads for n in reads}
    needed -= _VOCABULARY | {name}
    for other in sorted(needed):
        indices, reads = program.needs(other, frozenset({"compare"}))
        if not secret and reads & {"check", "mistake", "__file__", "autograder"}:
            assignment.refuse(
                own.line,
                f"'{name}' runs beside students' code, but needs '{other}', which is secret "
                "or reads staff files. Have the check pass what it needs as an input.",
            )
        for foreign in (program.statements[i] for i in indices):
            if (
                isinstance(foreign.node, ast.ImportFrom)
                and foreign.node.module == assignment.folder.name
            ):
                assignment.refuse(
                    foreign.line, "do not import the master. Use `code` or `reference`."
                )
    source = program.source(sorted(needed), frozenset(_VOCABULARY))
    return f"{source}{text}\n{MAIN} = {name}\n"
