"""Write the `mistake(...)` declaration that would name a group's wrong answer from now on."""

from __future__ import annotations

import ast
import textwrap
from collections.abc import Collection

from autograder.code.statements import statements_in
from autograder.grading.result import SubmissionResult

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
MAX_LINES = 150


def mistake_to_paste(
    question_id: str, result: SubmissionResult, name: str = "", graded_names: Collection[str] = ()
) -> str:
    """Return a `@mistake` for checks.py that behaves as this submission's answer does.

    `name` is the graded function or class. The other `graded_names` are taken from the reference.
    The result is empty if the answer is a variable, or needs more than imports and definitions.
    """
    name = name or question_id
    bindings = _last_bindings(result)
    if not isinstance(bindings.get(name), _DEFINITIONS):
        return ""
    from_reference = set(graded_names) - {name}
    needed, pending = set(), [name]
    while pending:
        current = pending.pop()
        if current in bindings and current not in needed:
            needed.add(current)
            if current not in from_reference:
                pending += _free_names(bindings[current])
    pieces = []
    for current, node in bindings.items():
        if current in needed & from_reference:
            pieces.append(f"{current} = reference.{current}")
        elif current in needed:
            if not (isinstance(node, (*_DEFINITIONS, *_IMPORTS)) or _is_constant(node)):
                return ""
            pieces.append(ast.unparse(_without_docstrings(node)))
    body = "\n".join([*dict.fromkeys(pieces), f"return {name}(*arguments, **keywords)"])
    if body.count("\n") > MAX_LINES:
        return ""
    answer = result.questions.get(question_id)
    suffix = (answer.fingerprint[:6] if answer else "") or "group"
    return (
        "# A student's code, which will run outside the sandbox. Read it before you paste it.\n"
        f'@mistake("{question_id}", hint="Say what the result shows, without giving the fix.")\n'
        f"def {question_id}_{suffix}(reference, *arguments, **keywords):\n"
        + textwrap.indent(body, "    ")
    )


def _last_bindings(result: SubmissionResult) -> dict[str, ast.stmt]:
    """Return, for each global name, its last definition or else the last statement to bind it."""
    bindings: dict[str, ast.stmt] = {}
    for label, source in result.code.items():
        for statement in statements_in(source, label):
            for name in () if statement.problem else statement.binds:
                is_definition = isinstance(statement.node, _DEFINITIONS)
                if is_definition or not isinstance(bindings.get(name), _DEFINITIONS):
                    bindings[name] = statement.node
    return bindings


def _free_names(node: ast.stmt) -> set[str]:
    """Return the names that `node` reads and does not bind itself."""
    names = [child for child in ast.walk(node) if isinstance(child, ast.Name)]
    bound = {child.arg for child in ast.walk(node) if isinstance(child, ast.arg)}
    bound |= {child.id for child in names if isinstance(child.ctx, ast.Store)}
    return {child.id for child in names} - bound


def _is_constant(node: ast.stmt) -> bool:
    calls = any(isinstance(child, ast.Call) for child in ast.walk(node))
    return isinstance(node, ast.Assign) and not calls


def _without_docstrings(node: ast.stmt) -> ast.AST:
    tree = ast.parse(ast.unparse(node))  # a copy, since statements are shared
    for child in ast.walk(tree):
        if isinstance(child, _DEFINITIONS) and ast.get_docstring(child) and len(child.body) > 1:
            del child.body[0]
    return tree
