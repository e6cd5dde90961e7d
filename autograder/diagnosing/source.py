"""Diagnoses whose words come from the student's source, and not from anything that it did."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Sequence

from autograder.checker.diagnosis.crashes import STOPPING, Frame, describe_crash, last_frame
from autograder.checker.diagnosis.trials import Trial
from autograder.checker.display import printable
from autograder.checker.result import Diagnosis
from autograder.diagnosing.runner import WrongAnswer
from autograder.loading.student_code import StudentCode

MAX_LINE_LENGTH = 200
_KNOWN_EXCEPTIONS = {"AxisError", "LinAlgError", "UFuncTypeError"} | {
    name for name in vars(builtins) if name.endswith("Error")
}


def crash_from_source(code: StudentCode, trials: Sequence[Trial]) -> Diagnosis | None:
    """Return the first fault that has a line, for trials whose text no student may see.

    Of the fault, only a line number and the name of a standard exception are believed.
    """
    for trial in trials:
        if not trial.fault or trial.fault.kind not in STOPPING:
            continue
        frame = last_frame(trial.fault)
        if not frame:
            continue
        # A traceback names a file without its folder.
        labels = [label for label in code.sources if label.rpartition("/")[2] == frame.label]
        line = source_lines(code.sources[labels[0]], frame.line) if len(labels) == 1 else ""
        if line:
            name = trial.fault.text.partition(":")[0]
            error = name if name in _KNOWN_EXCEPTIONS else ""
            return describe_crash(trial.fault.kind, Frame(labels[0], frame.line, line, ""), error)
    return None


def source_lines(source: str, first: int, last: int = 0) -> str:
    """Return lines of `source`, counted from 1, without their indentation."""
    lines = source.split("\n")[first - 1 : last or first] if first > 0 else []
    return "\n".join(printable(line.strip(), MAX_LINE_LENGTH) for line in lines)


def unused_arguments(answer: WrongAnswer) -> Diagnosis | None:
    """Return a diagnosis if the function ignores an argument that the reference needs."""
    name = answer.question.name
    bare = name.rpartition(".")[2]
    definitions = answer.code.definitions(name)
    reference = ast.parse(answer.grader.key.references.get(name, ""))
    models = [node for node in reference.body if getattr(node, "name", "") == bare]
    if not definitions or not models:
        return None
    own, needed = _reads_by_parameter(definitions[-1].node), _reads_by_parameter(models[-1])
    unused = [
        f"`{parameter}`"
        for (parameter, is_read), is_needed in zip(own.items(), needed.values())
        if is_needed and not is_read
    ]
    if not unused or len(own) != len(needed):
        return None
    clause = f"never uses its argument{'s' * (len(unused) > 1)} {' and '.join(unused)}"
    return Diagnosis("relation", printable(f"Your `{bare}` {clause}."), name=clause)


def _reads_by_parameter(function: ast.stmt) -> dict[str, bool]:
    """Return whether each parameter's name occurs in the function; nothing if that is unclear."""
    if not isinstance(function, ast.FunctionDef) or function.decorator_list:
        return {}
    names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    if names & {"locals", "vars", "eval"}:
        return {}
    return {parameter.arg: parameter.arg in names for parameter in function.args.args}
