"""Find the earlier answers that a question relies on, so that one fault costs points once."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from ..code.names import FUNCTIONS, methods_of
from ..code.reach import Walk
from ..code.student_code import StudentCode
from ..judging.forgiveness import choose_helpers
from ..records.questions import Check, Question
from ..records.result import QuestionResult
from ..run.helpers import DIFFERENCE
from ..run.observe import MAIN
from ..values.display import printable
from .engine import Engine
from .key import ScoringKey
from .observer import Task

_READ_DIFFERENCE = f"{MAIN} = lambda code: code.{DIFFERENCE}"


def wrong_helpers(
    key: ScoringKey, code: StudentCode, question: Question, results: Mapping[str, QuestionResult]
) -> dict[str, str]:
    """Return, by name, the reference's source for each failed answer that `question` reaches."""
    earlier = key.helpers.get(question.id, {})
    return helpers_among(
        key, code, question, [n for n in earlier if not results[earlier[n]].passed]
    )


def helpers_among(
    key: ScoringKey, code: StudentCode, question: Question, names: Collection[str]
) -> dict[str, str]:
    """Return, by name, the reference's source for those of `names` that `question` reaches."""
    if not names:
        return {}
    used = list(question.names)
    if question.variable:
        # A variable may be built by statements that never name it, such as `opt.step()`.
        used += [name for statement in code.work_above(question.id) for name in statement.reads]
    reached = code.reached(used)
    if methods := {code.handout.split(name).method for name in names} - {""}:
        defined, absent = _functions_called(code, question)
        # A class that is made by a call hides its methods, so any of them may be used.
        is_hidden = code.handout.split(question.name).method not in ("", *defined)
        reached = (reached - methods) | (methods if is_hidden else defined | absent)
    sources = {name: key.references.get(name, "") for name in names}
    earlier = key.helpers[question.id]
    return choose_helpers(question, sources, reached, code.is_written, earlier, code.reached)


def _functions_called(code: StudentCode, question: Question) -> tuple[set[str], set[str]]:
    """Return the functions and methods that an answer may call: those defined, and those not."""
    modules = {name: module.program.statements for name, module in code.modules.items()}
    walk = Walk({"": code.program.statements, **modules}, (), question.variable)
    nodes = [reached.node for reached in walk.reached_by_answer(question)]
    # A method that the student deleted or misspelt shows only where it is used.
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    used.update(*(re.findall(r"\.(\w+)", check.experiment) for check in question.checks))
    absent = used.difference(*map(methods_of, nodes))
    return {node.name for node in nodes if isinstance(node, FUNCTIONS)}, absent


def first_difference(
    engine: Engine,
    code: StudentCode,
    question: Question,
    checks: list[Check],
    given: Mapping[str, str],
) -> dict[str, str]:
    """Return the first call, in these checks, on which a `given` helper and the student's differ.

    It is text by label, and is for staff alone. Under "name" is the helper's.
    """
    read = Check("", True, 0, [{}], [None], "", 0, 0, _READ_DIFFERENCE, asserts=True)
    observer = engine.observer(replace(code.plain(given), compared=True))
    stop = code.plain_stop(question.id)
    tasks = [Task(question, check, stop=stop, discarded=True) for check in (*checks, read)]
    found = next(iter(observer.observe(tasks)[-1].values), None)
    pairs = list(found.items())[:4] if isinstance(found, dict) else []
    return {printable(str(label), 40): printable(str(text)) for label, text in pairs}
