"""Decide on which side of the sandbox each expression of a test is evaluated."""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.importing.lifting import libraries
from autograder.importing.lifting.libraries import Imports, has_comparison
from autograder.importing.lifting.syntax import (
    COMPREHENSIONS,
    arguments_of,
    called_name,
    expression,
    names_bound,
    names_read,
    rewrite,
    root_name,
    text_of,
)

LABEL_LENGTH = 56

# These depend on the exact type of a value, or consume it, so they stay beside it.
_BESIDE_THE_VALUE = {
    *("len", "list", "tuple", "set", "dict", "sorted", "str", "repr", "int", "float", "bool"),
    *("type", "isinstance", "issubclass", "hasattr", "getattr", "setattr", "callable", "vars"),
    *("dir", "next", "iter", "range", "round"),
    *("class_names", "shown", "printed", "caught", "raised", "described"),
}


class CannotLift(Exception):
    """The test has to run beside the student's code. The message says why."""


class Side(enum.IntEnum):
    """Where a value can be computed. A value that mixes sides belongs to the greatest."""

    EITHER = 0
    """It depends on the test alone."""
    JUDGE = 1
    """It is computed outside, from values that the sandbox returns."""
    SANDBOX = 2


def label_of(node: ast.expr) -> str:
    """Return the expression as the test's author wrote it, to label its value."""

    def change(part: ast.AST) -> ast.AST:
        if isinstance(part, ast.Attribute) and getattr(part.value, "id", "") == "code":
            return ast.Name(part.attr, ast.Load())
        if called_name(part) in ("raised", "caught", "printed", "shown"):
            call: ast.Call = part  # type: ignore[assignment]
            call.args = [getattr(argument, "body", argument) for argument in call.args]
        return part

    text = text_of(rewrite(node, change)).replace(" | ", "|")
    return text if len(text) <= LABEL_LENGTH else text[: LABEL_LENGTH - 3] + "..."


def as_data(node: ast.expr) -> ast.expr:
    """Return an expression for the same items, in a form that can leave the sandbox."""
    lazy = isinstance(node, ast.GeneratorExp) or text_of(node) == "vars(code)"
    return expression("list(A)", A=node) if lazy else node


@dataclass
class Sides:
    """What is known about a test's variables at one point in it."""

    imports: Imports
    opaque: frozenset[str]
    """Labels of values that proved not to be plain data when the master ran."""
    variables: dict[str, Side] = field(default_factory=dict)
    comparing_functions: set[str] = field(default_factory=set)

    def of(self, node: ast.AST) -> Side:
        if isinstance(node, ast.Name) and node.id in self.variables:
            return self.variables[node.id]
        if path := self.library_path(node):
            return Side.SANDBOX if libraries.depends_on_environment(path) else Side.EITHER
        if isinstance(node, ast.Name):
            inside = node.id == "code" or node.id in libraries.ENVIRONMENT_BUILTINS
            return Side.SANDBOX if inside else Side.EITHER
        if isinstance(node, ast.Attribute):
            return self.of(node.value)
        if isinstance(node, ast.Call):
            return self._of_call(node)
        if isinstance(node, (ast.Lambda, *COMPREHENSIONS)):
            if self.is_independent(node):
                return Side.EITHER
            outside = isinstance(node, COMPREHENSIONS) and has_comparison(node, differences=True)
            return Side.JUDGE if outside else Side.SANDBOX
        if isinstance(node, ast.Subscript) and self.of(node.value) is Side.SANDBOX:
            return Side.JUDGE if self.reads_judge_variable(node.slice) else Side.SANDBOX
        parts = list(ast.iter_child_nodes(node))
        if not any(map(self.of, parts)):
            return Side.EITHER
        if _is_identity_test(node):
            return Side.SANDBOX  # Values leave as copies, and no student can redefine `is`.
        decides = isinstance(node, (ast.Compare, ast.BoolOp)) and not _is_none_test(node)
        return Side.SANDBOX if not decides and self._any_opaque(parts) else Side.JUDGE

    def is_independent(self, node: ast.AST) -> bool:
        """Whether a statement or function depends on neither the student nor the environment."""
        reads = (ast.Name(name, ast.Load()) for name in names_read(node))
        return not any(map(self.of, reads)) and not any(
            libraries.depends_on_environment(self.library_path(part)) or _draws_or_evaluates(part)
            for part in ast.walk(node)
        )

    def library_path(self, node: ast.AST) -> str:
        return "" if root_name(node) in self.variables else self.imports.path_of(node)

    def compares(self, node: ast.AST) -> bool:
        return libraries.is_comparison(node) or called_name(node) in self.comparing_functions

    def bind(self, target: ast.AST, side: Side) -> None:
        self.variables.update(dict.fromkeys(names_bound(target), side))

    def _of_call(self, call: ast.Call) -> Side:
        function, arguments = self.of(call.func), arguments_of(call)
        if _draws_or_evaluates(call):
            return Side.SANDBOX
        if function is Side.SANDBOX:
            receiver = getattr(call.func, "value", None)
            is_method = receiver is not None and getattr(receiver, "id", "") != "code"
            if is_method and libraries.is_comparison(call) and not self.library_path(call.func):
                return Side.JUDGE
            return Side.SANDBOX
        sides = {function, *map(self.of, arguments)}
        if sides == {Side.EITHER}:
            return Side.EITHER
        path = self.library_path(call.func)
        if path and not libraries.is_trusted(path):
            if self.compares(call):
                raise CannotLift(f"it compares with {path}")
            return Side.SANDBOX
        if self.compares(call):
            return Side.JUDGE
        if getattr(call.func, "id", "") in _BESIDE_THE_VALUE and Side.JUDGE not in sides:
            return Side.SANDBOX
        return Side.SANDBOX if self._any_opaque(arguments) else Side.JUDGE

    def _any_opaque(self, nodes: Iterable[ast.AST]) -> bool:
        return bool(self.opaque) and any(
            isinstance(node, ast.expr)
            and label_of(as_data(node)) in self.opaque
            and self.of(node) is Side.SANDBOX
            for node in nodes
        )

    def reads_judge_variable(self, node: ast.AST) -> bool:
        return any(self.variables.get(name) is Side.JUDGE for name in names_read(node))


def _is_identity_test(node: ast.AST) -> bool:
    """Whether `node` asks if two values, other than None, True and False, are the same object."""
    return (
        isinstance(node, ast.Compare)
        and isinstance(node.ops[0], (ast.Is, ast.IsNot))
        and not any(isinstance(side, ast.Constant) for side in (node.left, *node.comparators))
    )


def _is_none_test(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) and text_of(node).endswith((" is None", " is not None"))


def _draws_or_evaluates(node: ast.AST) -> bool:
    """Methods that draw from the global generator, or run text as code."""
    is_method = isinstance(getattr(node, "func", None), ast.Attribute)
    return is_method and called_name(node) in ("sample", "rvs", "eval", "query")
