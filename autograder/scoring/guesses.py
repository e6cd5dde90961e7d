"""Find the literal values that a student has offered as one variable's answer."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import NamedTuple

from ..code.statements import Statement
from ..code.student_code import StudentCode
from ..records.doubts import Cause, Doubt
from ..records.questions import Question
from ..values.display import printable

_ARRAYS = ("array", "asarray")
_MOST_SHOWN = 8


class Guess(NamedTuple):
    value: str
    """As Python would write it."""
    place: str


def guesses_in(code: StudentCode, question: Question) -> list[Guess]:
    """Return the literals that are given to a variable and left as they are, or checked."""
    if not (question.variable and question.name):
        return []
    (module, name, _), program = code.handout.split(question.name), code.locate(question.name)[0]
    handed_out = code.handout.program_of(module).touched_by(name)
    touching, at = program.touched_by(name), code.layout.checkpoint(question.id)
    if not module:
        span = _span(code, question)
        touching = [statement for statement in touching if statement in span]
    checked = [s for s in touching if s in code.program.statements[:at]][-1:] if at else []
    found = []
    for statement, following in zip(touching, [*touching[1:], None]):
        # Otherwise it is only a starting value, as in `total = 0`.
        stands = not following or _replaces(following, name) or statement in checked
        value = _literal(statement.values.get(name)) if _replaces(statement, name) else None
        if stands and value and statement.text not in {s.text for s in handed_out}:
            found.append(Guess(value, statement.place))
    return found


def two_guesses(question: str, guesses: Sequence[Guess]) -> list[Doubt]:
    """Return a doubt if the guesses are not all the same."""
    if len({guess.value for guess in guesses}) < 2:
        return []
    shown = guesses[:_MOST_SHOWN]
    reason = f"It is answered with different values, at {' and at '.join(g.place for g in shown)}."
    evidence = {guess.place: printable(guess.value, 300) for guess in shown}
    return [Doubt(Cause.TWO_GUESSES, reason, question, evidence)]


def _span(code: StudentCode, question: Question) -> Sequence[Statement]:
    """Return the statements in which a name is this question's: all, unless others reuse it."""
    owners = [id for id, names in code.questions.items() if question.name in names[:1]]
    ends = [None, *map(code.layout.checkpoint, owners[:-1]), None]
    number = owners.index(question.id)
    if None in ends[1:-1]:
        return []
    return code.program.statements[ends[number] : ends[number + 1]]


def _replaces(statement: Statement, name: str) -> bool:
    return statement.always_binds and name in statement.binds and name not in statement.reads_now


def _literal(node: ast.expr | None) -> str | None:
    """Return a value that is written out, other than a blank. 3 and 3.0 give the same text."""
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _ARRAYS and node.args:
        node = node.args[0]
    if node is None or any(isinstance(part, ast.Name) for part in ast.walk(node)):
        return None
    if not isinstance(node, ast.Constant):
        return ast.unparse(node)
    if node.value in (..., None, ""):
        return None
    return repr(node.value).removesuffix(".0")
