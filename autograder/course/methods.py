"""Methods as questions: which method a question is about, and its reference without the others."""

from __future__ import annotations

import ast
import copy
import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from autograder.code.names import methods_of
from autograder.code.program import Program
from autograder.code.statements import Statement, statements_in
from autograder.course.master import Master
from autograder.run.observe import MAIN

_ATTRIBUTE = re.compile(r"\.(\w+)")


def class_of(master: Master, name: str) -> Statement | None:
    """Return the class that a graded name is, or is a method of."""
    program, top = master.locate(name)
    found = [program.statements[index] for index in program.binders(top)]
    return next((s for s in reversed(found) if isinstance(s.node, ast.ClassDef)), None)


def with_methods_named(
    master: Master, names: Mapping[str, str], experiments: Callable[[str], str]
) -> dict[str, str]:
    """Return `names`, where questions that share a class are named after their own methods.

    A question's own method is the one solution that its `experiments` call and no simpler one does.
    """
    named = dict(names)
    for name in set(names.values()):
        sharing = [question for question in names if names[question] == name]
        if len(sharing) < 2 or master.split(name).method or not (found := class_of(master, name)):
            continue
        marked = {found.line + line - 1 for line in master.solution_lines(found)}
        solved = {
            method
            for method, node in methods_of(found.node).items()
            if marked.intersection(range(node.lineno, (node.end_lineno or 0) + 1))
        }
        called = {q: solved.intersection(_ATTRIBUTE.findall(experiments(q))) for q in sharing}
        for question in sorted(sharing, key=lambda q: (len(called[q]), q)):
            if len(own := called[question] & solved) == 1:
                named[question] = f"{name}.{min(own)}"
            solved -= own
    return named


def method_rank(master: Master, name: str, experiments: str) -> tuple[int, ...]:
    """Return a sort key by which a method comes after those that it or its `experiments` call."""
    found, method = class_of(master, name), master.split(name).method
    methods = methods_of(found.node) if found else {}
    if method not in methods:
        return (len(methods) + 1,)  # the class as a whole

    def count_reached(*first: str) -> int:
        called = list(methods.keys() & first)
        for caller in called:
            mentioned = {getattr(node, "attr", "") for node in ast.walk(methods[caller])}
            called += mentioned.intersection(methods).difference(called)
        return len(called)

    checked = count_reached(method, *_ATTRIBUTE.findall(experiments))
    return checked, count_reached(method), methods[method].lineno


def reference_of_method(master: Master, name: str, graded: Iterable[str], at: int | None) -> str:
    """Return the source of a method's class, without the methods that are other answers."""
    (program, top), found = master.locate(name), class_of(master, name)
    assert found
    owner = name.rpartition(".")[0]
    others = {
        n.removeprefix(f"{owner}.") for n in graded if n != name and n.startswith(f"{owner}.")
    }
    node: Any = copy.copy(found.node)
    node.body = [member for member in node.body if getattr(member, "name", "") not in others]
    alone = statements_in(ast.unparse(node), found.label)[0]
    return Program([alone if s is found else s for s in program.statements]).source([top], at=at)


def plain_call(cls: type, name: str, inputs: Sequence[str]) -> tuple[str, str]:
    """Return an experiment that calls a method on a new object, and the call as feedback shows it.

    The first inputs go to the constructor, if they are named as its parameters are.
    """
    owner, _, method = name.rpartition(".")
    parameters = inspect.signature(getattr(cls, method)).parameters
    for_object = inspect.signature(cls).parameters.keys() - parameters.keys()
    count = next((n for n, key in enumerate(inputs) if key not in for_object), len(inputs))
    is_static = isinstance(inspect.getattr_static(cls, method), (staticmethod, classmethod))
    made = owner if is_static else f"{owner}({', '.join(inputs[:count])})"
    call = f"{made}.{method}({', '.join(inputs[count:])})"
    made = owner if is_static else f"{owner}(*values[:{count}])"
    body = f"values = list(inputs.values())\n    return code.{made}.{method}(*values[{count}:])"
    return f"def {MAIN}(code, /, **inputs):\n    {body}\n", call
