"""Find which expressions in a test may depend on the student's code.

The answer errs towards "may": that only leaves more of a comparison to the sandbox.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator
from typing import Any

from autograder.code.names import FUNCTIONS
from autograder.code.statements import Statement
from autograder.course.author_tests.surroundings import Surroundings, imported_names, is_unsteady

BRANCHES = (ast.If, ast.While, ast.For, ast.IfExp, ast.comprehension, ast.Match)

Variable = tuple[ast.AST | None, str]
"""A name with the function that it is local to. An attribute of `self` is a global `.name`."""


class Dependence:
    """The flow of the student's values through the statements of one test."""

    def __init__(self, statements: list[ast.stmt], around: Surroundings, called: str = "") -> None:
        """`called` is a function whose parameters stand for the notebook's names."""
        self.nodes = [node for top in statements for node in ast.walk(top)]
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.functions = {node.name: node for node in self.nodes if isinstance(node, FUNCTIONS)}
        self._called = self.functions.get(called)
        self._locals = {
            node: self._bound_in(node) for node in self.nodes if type(node) in FUNCTIONS
        }
        own_imports = imported_names(statements)
        self.imports = around.imports | own_imports
        self.free = _free_names(statements) | set(_parameters(self._called))
        """The names that the test takes from the notebook."""
        students = {n for n in self.free - own_imports.keys() if around.is_students(n)} | {"env"}
        students |= {n for n, dotted in own_imports.items() if around.is_students_module(dotted)}
        students |= {name.rpartition(".")[2] for name in around.module_answers} & self.free
        self._students: set[Variable] = {(None, name) for name in students}
        while found := {v for node in self.nodes for v in self._reached_by(node)} - self._students:
            self._students |= found

    def is_students(self, top: ast.AST) -> bool:
        """Return whether the value of an expression may depend on the student's code."""
        nodes = ast.walk(top)
        return any(self._variable(node) in self._students or is_unsteady(node) for node in nodes)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def is_conditional(self, node: ast.AST) -> bool:
        """Return whether it depends on the student's values how often a node is reached."""
        inner = node
        for outer in self.ancestors(node):
            if isinstance(outer, BRANCHES):
                condition = _condition(outer)
                if inner is not condition and self.is_students(condition):
                    return True
            inner = outer
        return False

    def is_bound(self, name: ast.Name) -> bool:
        """Return whether the test itself gives a name its value, other than by an import."""
        function, _ = self._variable(name) or (None, "")
        return name.id not in self.imports and (bool(function) or name.id not in self.free)

    def callee(self, node: ast.AST) -> Any:
        """Return the test's own function that a node calls, if it does."""
        function = getattr(node, "func", None)
        return self.functions.get(getattr(function, "id", "") or getattr(function, "attr", ""))

    def _bound_in(self, function: Any) -> set[str]:
        bound = {name for node in function.body for name in Statement(node, "", "").binds}
        shared = (n for n in ast.walk(function) if isinstance(n, (ast.Global, ast.Nonlocal)))
        parameters = () if function is self._called else _parameters(function)
        imported = imported_names(function.body)
        return bound.union(parameters).difference(imported, *(node.names for node in shared))

    def _variable(self, node: ast.AST) -> Variable | None:
        if isinstance(node, ast.Attribute):
            owner = getattr(node.value, "id", "")
            is_own = owner in ("self", "cls") or node.attr in self.functions
            return (None, f".{node.attr}") if is_own else None
        if not isinstance(node, ast.Name):
            return None
        scopes = (outer for outer in self.ancestors(node) if node.id in self._locals.get(outer, ()))
        return next(scopes, None), node.id

    def _variables(self, *targets: ast.AST) -> set[Variable]:
        """Return the variables that these expressions name, apart from libraries and `self`."""
        found = (self._variable(node) for target in targets for node in ast.walk(target))
        exempt = {*self.imports, "self", "cls", *dir(builtins)}
        return {
            v for v in found if v and ((v[0] and v[1] not in ("self", "cls")) or v[1] not in exempt)
        }

    def _reached_by(self, node: Any) -> set[Variable]:
        """Return the variables into which one node puts a student's value."""
        if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr)):
            if not ((node.value and self.is_students(node.value)) or self.is_conditional(node)):
                return set()
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            found = set().union(*map(self._stored, targets))
            in_class = isinstance(self.parents.get(node), ast.ClassDef)
            return found | {(None, f".{name}") for _, name in found if in_class}
        if isinstance(node, (ast.For, ast.comprehension)):
            pairs = _paired(node.target, node.iter)
            return set().union(
                *(self._stored(t) for t, source in pairs if self.is_students(source))
            )
        if isinstance(node, ast.With) and self.is_students(node):
            return self._variables(*node.items)  # it may catch what the student's code prints
        if isinstance(node, ast.ExceptHandler) and node.name:
            return {(scope, node.name) for scope in (None, *self.ancestors(node))}
        if isinstance(node, ast.ClassDef) and self.is_students(node):
            return {(scope, node.name) for scope in (None, *self.ancestors(node))}
        if isinstance(node, FUNCTIONS):
            return self._from_definition(node)
        return self._from_call(node) if isinstance(node, ast.Call) else set()

    def _stored(self, target: Any) -> set[Variable]:
        if isinstance(target, (ast.Tuple, ast.List)):
            return set().union(*map(self._stored, target.elts))
        variable = self._variable(target)
        return (
            {variable}
            if variable
            else self._stored(target.value)
            if hasattr(target, "value")
            else set()
        )

    def _from_call(self, call: ast.Call) -> set[Variable]:
        if function := self.callee(call):
            names = [name for name in _parameters(function) if name not in ("self", "cls")]
            given = [*zip(names, call.args), *((k.arg, k.value) for k in call.keywords)]
            spread = any(isinstance(a, ast.Starred) for a in call.args) or len(call.args) > len(
                names
            )
            if self.is_students(call) and (spread or any(name not in names for name, _ in given)):
                return {(function, name) for name in names}
            return {(function, name or "") for name, value in given if self.is_students(value)}
        if not isinstance(self.parents.get(call), ast.Expr):
            return set()
        # A call whose result is dropped is there to change something.
        if self.is_students(call.func):
            named = (a for a in call.args if isinstance(a, (ast.Name, ast.Attribute)))
            return self._variables(*named)
        if isinstance(call.func, ast.Attribute) and (
            self.is_students(call) or self.is_conditional(call)
        ):
            return self._variables(call.func.value)
        return set()

    def _from_definition(self, function: Any) -> set[Variable]:
        found: set[Variable] = set()
        outer = (n for part in function.body for n in ast.walk(part) if self._variable(n))
        reads_student = any(
            self.is_students(node)
            for node in outer
            if isinstance(node, ast.Attribute)
            or self._variable(node) != (function, getattr(node, "id", ""))
        )
        is_called = any(self.callee(node) is function for node in self.nodes)
        if not is_called and function is not self._called:
            found = {
                (function, name)
                for name in _parameters(function)
                if self._is_supplied_by_student(function, name)
            }
        if reads_student or found or any(map(is_unsteady, ast.walk(function))):
            names = function.name, f".{function.name}"
            found |= {
                (scope, name) for scope in (None, *self.ancestors(function)) for name in names
            }
        return found

    def _is_supplied_by_student(self, function: Any, name: str) -> bool:
        """Return whether a parameter that the test runner fills in may hold a student's value."""
        if name in ("self", "cls"):
            return False
        if name in self.functions:  # a fixture
            return (None, name) in self._students
        holders = [function, *(n for n in self.ancestors(function) if isinstance(n, ast.ClassDef))]
        for mark in (mark for holder in holders for mark in holder.decorator_list):
            if "parametrize" in ast.unparse(mark) and name in ast.unparse(
                getattr(mark, "args", [mark])[0]
            ):
                return self.is_students(mark)
        return True


def _condition(branch: Any) -> ast.expr:
    return getattr(branch, "test", None) or getattr(branch, "iter", None) or branch.subject


def _parameters(function: Any) -> list[str]:
    if function is None:
        return []
    given = function.args
    every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [parameter.arg for parameter in every if parameter]


def _paired(target: Any, source: Any) -> list[tuple[ast.AST, ast.AST]]:
    """Return a loop's targets, each with its source: `for a, b in zip(x, y)` has two."""
    is_zip = isinstance(source, ast.Call) and getattr(source.func, "id", "") == "zip"
    if is_zip and len(getattr(target, "elts", ())) == len(source.args):
        return list(zip(target.elts, source.args))
    return [(target, source)]


def _free_names(nodes: list[ast.stmt]) -> set[str]:
    """Return the global names that statements read before they have bound them."""
    free: set[str] = set()
    later: set[str] = set()
    bound: set[str] = set()
    for statement in (Statement(node, "", "") for node in nodes):
        free |= statement.reads_now - bound
        later |= statement.reads_later
        bound |= statement.binds.keys()
    return free | later - bound
