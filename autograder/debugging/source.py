"""Diagnoses whose words come from the student's source, and not from anything that it did."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterable, Sequence

from autograder.code.names import methods_of
from autograder.code.statements import Statement, statements_in
from autograder.code.student_code import StudentCode
from autograder.debugging.runner import WrongAnswer
from autograder.diagnosis.crashes import STOPPING, Frame, answer_frames, describe_crash
from autograder.diagnosis.trials import Trial, is_out_of_memory
from autograder.diagnosis.wording import listed
from autograder.records.feedback import Diagnosis
from autograder.records.result import Status
from autograder.values.display import printable

MAX_LINE_LENGTH = 200
_KNOWN_EXCEPTIONS = {"AxisError", "LinAlgError", "UFuncTypeError"} | {
    name for name in vars(builtins) if name.endswith("Error")
}


def crash_from_source(answer: WrongAnswer, trials: Sequence[Trial]) -> Diagnosis | None:
    """Return the first fault that has a line, for trials whose text no student may see.

    Of the fault, only line numbers and the name of a standard exception are believed.
    """
    others = other_functions(answer)
    for fault in (trial.fault for trial in trials if trial.fault and trial.fault.kind in STOPPING):
        reported, called = answer_frames(fault, others)
        frames = [frame for frame in (_from_source(answer.code, f) for f in reported) if frame]
        if not frames:
            continue
        if fault.kind == Status.TIMEOUT and (loop := _running_loop(answer.code, frames)):
            text = f"Time ran out while your code was in the loop at {loop.place}."
            return Diagnosis("crash", text, loop.code, "crash: time-out")
        known = (word for word in re.findall(r"\w+", fault.text) if word in _KNOWN_EXCEPTIONS)
        # For want of memory, the diagnosis has fixed words and quotes nothing.
        error = fault.text if is_out_of_memory(fault.text) else next(known, "")
        return describe_crash(fault.kind, frames[-1], error, called)
    return None


def other_functions(answer: WrongAnswer) -> set[str]:
    """Return the names of the functions and methods of the handout and of the other answers."""
    code, own = answer.code, answer.question.own_names

    def defined_in(statements: Iterable[Statement]) -> set[str]:
        nodes = (node for statement in statements for node in ast.walk(statement.node))
        return {node.name for node in nodes if isinstance(node, ast.FunctionDef)}

    graded = (s for name in answer.engine.key.functions for s in code.definitions(name))
    own_statements = (s for name in own if name for s in code.definitions(name))
    methods = {code.handout.split(name).method for name in answer.engine.key.functions}
    methods -= {code.handout.split(name).method for name in own if name}
    found = defined_in([*graded, *code.handout.program.statements]) - defined_in(own_statements)
    return found | methods - {""}


def _from_source(code: StudentCode, frame: Frame) -> Frame | None:
    """Return the frame with the text that the student's source has there, if it has that line."""
    # A traceback names a file without its folder.
    labels = [label for label in code.sources if label.rpartition("/")[2] == frame.label]
    line = source_lines(code.sources[labels[0]], frame.line) if len(labels) == 1 else ""
    return Frame(labels[0], frame.line, line) if line else None


def _running_loop(code: StudentCode, frames: Sequence[Frame]) -> Frame | None:
    """Return the innermost `while` around the frames, or else the outermost `for`.

    Unlike the line that a clock happens to stop on, it is the same in every run.
    """
    loops = [
        (frame.label, node)
        for frame in frames
        for statement in statements_in(code.sources[frame.label], frame.label)
        for node in ast.walk(statement.node)
        if isinstance(node, (ast.While, ast.For))
        and node.lineno <= frame.line <= (node.end_lineno or 0)
    ]
    whiles = [loop for loop in loops if isinstance(loop[1], ast.While)]
    for label, node in whiles[-1:] or loops[:1]:
        return Frame(label, node.lineno, source_lines(code.sources[label], node.lineno))
    return None


def source_lines(source: str, first: int, last: int = 0) -> str:
    """Return lines of `source`, counted from 1, without their indentation."""
    lines = source.split("\n")[first - 1 : last or first] if first > 0 else []
    return "\n".join(printable(line.strip(), MAX_LINE_LENGTH) for line in lines)


def unused_arguments(answer: WrongAnswer) -> Diagnosis | None:
    """Return a diagnosis if the function ignores an argument that the reference needs."""
    name, master = answer.question.name, answer.master
    if not (name and master):
        return None
    own, needed = (_reads_by_parameter(_function(code, name)) for code in (answer.code, master))
    bare = name.rpartition(".")[2]
    unused = [
        f"`{parameter}`"
        for (parameter, is_read), is_needed in zip(own.items(), needed.values())
        if is_needed and not is_read and parameter != "self"
    ]
    if not unused or len(own) != len(needed):
        return None
    clause = f"never uses its argument{'s' * (len(unused) > 1)} {listed(unused)}"
    return Diagnosis("relation", printable(f"Your `{bare}` {clause}."), name=clause)


def _function(code: StudentCode, name: str) -> ast.stmt | None:
    """Return the last definition of a graded function or method."""
    method = code.handout.split(name).method
    for statement in code.definitions(name)[-1:]:
        return methods_of(statement.node).get(method) if method else statement.node
    return None


def _reads_by_parameter(function: ast.stmt | None) -> dict[str, bool]:
    """Return whether each parameter's name occurs in the function; nothing if that is unclear."""
    if not isinstance(function, ast.FunctionDef) or function.decorator_list:
        return {}
    names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    if names & {"locals", "vars", "eval"}:
        return {}
    return {parameter.arg: parameter.arg in names for parameter in function.args.args}
