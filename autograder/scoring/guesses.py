"""Find the literal values that a student has offered as one variable's answer."""

from __future__ import annotations

import ast
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..code.names import bound_by, nested_statements
from ..code.program import Program
from ..code.statements import Statement
from ..code.student_code import StudentCode
from ..records.doubts import Cause, Doubt
from ..records.questions import Question
from ..values.choices import selection
from ..values.display import printable

_ARRAYS = ("array", "asarray")
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
_MOST_SHOWN = 8


class Guess(NamedTuple):
    value: str
    """As Python would write it."""
    meaning: object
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
        value = _literal(program, statement, name) if _gives_value(statement, name) else None
        if stands and value and statement.text not in {s.text for s in handed_out}:
            found.append(Guess(ast.unparse(value), _meaning(value, question), statement.place))
    return found


def two_guesses(question: str, guesses: Sequence[Guess]) -> list[Doubt]:
    """Return a doubt if the guesses are not all the same."""
    if all(guess.meaning == guesses[0].meaning for guess in guesses[1:]):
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


def _gives_value(statement: Statement, name: str) -> bool:
    """Return whether it gives the name one fresh value, if only under an `if` or a `try`."""
    nodes = nested_statements(statement.node, into_definitions=False) if statement.code else ()
    is_once = sum(bound.name == name for node in nodes for bound in bound_by(node)) == 1
    return is_once and name in statement.values and name not in statement.reads_now


def _literal(program: Program, statement: Statement, name: str) -> ast.expr | None:
    """Return the value that a statement writes out for a name, other than a blank."""
    node = statement.values[name]
    if isinstance(node, ast.Name):  # choice = "A"; answer = choice
        at = program.statements.index(statement)
        last = [program.statements[i] for i in program.binders(node.id) if i < at][-1:]
        values = [s.values.get(node.id) for s in last if s.always_binds]
        node = next((value for value in values if isinstance(value, ast.Constant)), node)
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _ARRAYS and node.args:
        node = node.args[0]
    is_blank = isinstance(node, ast.Constant) and node.value in (..., None, "")
    return None if is_blank or any(isinstance(n, ast.Name) for n in ast.walk(node)) else node


def _meaning(node: ast.expr, question: Question) -> object:
    """Return what is equal for two spellings of one value, such as 1/2 and 0.5."""
    try:
        value = _value(node)
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        return ast.dump(node)
    choices = next((check.choices for check in question.checks if check.choices), None)
    return (choices and selection(value, choices)) or value


def _value(node: ast.expr) -> Any:
    if isinstance(node, (ast.List, ast.Tuple)):
        return [_value(item) for item in node.elts]
    if isinstance(node, ast.BinOp) and type(node.op) in _ARITHMETIC:
        # As floats, so that no student's sum is long to work out.
        return _ARITHMETIC[type(node.op)](float(_value(node.left)), float(_value(node.right)))
    return ast.literal_eval(node)
