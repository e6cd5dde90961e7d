"""Check that every example in a graded docstring is right, and is also a public check.

Otherwise an answer could contradict the handout's own example and still earn full marks.
"""

from __future__ import annotations

import contextlib
import doctest
import inspect
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

import numpy as np

from autograder.course.assignment import Assignment
from autograder.course.key import Key
from autograder.run.observe import look_up, observe
from autograder.values.compare import compare
from autograder.values.packing import Opaque, plain


@dataclass
class RecordedCall:
    """A call of a graded function or method, with its arguments and result as plain data."""

    function: CodeType
    arguments: list[Any]
    is_random: bool
    result: Any = None


def example_problems(assignment: Assignment, key: Key) -> list[str]:
    """Return a sentence for each docstring example that is wrong or that no public check makes."""
    problems: list[str] = []
    namespace = vars(assignment.reference())
    with assignment.running("an example"):
        for question in key.questions:
            if question.variable or not question.name:
                continue
            answer = look_up(namespace, question.name)
            module, top, _ = assignment.master.split(question.name)
            functions = _functions_of(answer)
            with _recording(functions) as checked:
                for other in key.questions:
                    if other.name == question.name:
                        for check in other.public().checks:
                            observe(namespace, other.name, False, check.experiment, check.inputs)
            scope = {**namespace, top: look_up(namespace, f"{module}.{top}".lstrip("."))}
            for test in doctest.DocTestFinder().find(answer, question.name, False, scope):
                problems += _problems_in(test, functions, checked)
    return list(dict.fromkeys(problems))


def _problems_in(
    test: doctest.DocTest, functions: set[CodeType], checked: list[RecordedCall]
) -> Iterator[str]:
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    for example in list(test.examples):
        test.examples = [example]
        with _recording(functions) as calls:
            failed = runner.run(test, out=len, clear_globs=False).failed
        label = f"The example `{example.source.strip()}` in the docstring of {test.name}"
        if failed:
            yield f"{label} does not give the result that it shows."
        elif not all(any(_same_call(call, other) for other in checked) for call in calls):
            yield f"{label} is not a public check. Add one with the same arguments."


def _functions_of(answer: Any) -> set[CodeType]:
    """Return the code of a function, or of a class's own methods."""
    members = vars(answer).values() if inspect.isclass(answer) else [inspect.unwrap(answer)]
    return {member.__code__ for member in members if inspect.isfunction(member)}


@contextlib.contextmanager
def _recording(functions: set[CodeType]) -> Iterator[list[RecordedCall]]:
    """Record the outermost calls of `functions`."""
    calls: list[RecordedCall] = []
    outermost = None

    def on_event(frame: FrameType, event: str, result: Any) -> None:
        nonlocal outermost
        if event == "call" and outermost is None and frame.f_code in functions:
            outermost = frame
            arguments = list(frame.f_locals.values())
            is_random = any(isinstance(a, (np.random.Generator, random.Random)) for a in arguments)
            calls.append(RecordedCall(frame.f_code, plain(arguments), is_random))
        elif event == "return" and frame is outermost:
            outermost, calls[-1].result = None, plain(result)

    before = sys.getprofile()
    sys.setprofile(on_event)
    try:
        yield calls
    finally:
        sys.setprofile(before)


def _same_call(one: RecordedCall, other: RecordedCall) -> bool:
    """Compare the results too, since arguments that are functions or objects cannot be."""
    return (
        one.function is other.function
        and _same_value(one.arguments, other.arguments)
        and (one.is_random or _same_value(one.result, other.result))
    )


def _same_value(one: Any, other: Any) -> bool:
    if isinstance(one, Opaque):
        return isinstance(other, Opaque)
    if isinstance(one, (list, tuple)) and isinstance(other, (list, tuple)):
        return len(one) == len(other) and all(map(_same_value, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same_value(one[k], other[k]) for k in one)
    return compare(other, one, rtol=1e-9, atol=0) is None
