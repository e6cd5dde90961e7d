"""Split a test's statements between the experiment and the judge.

The experiment is the test without its assertions, cut down to what the student's code needs.
The judge is the test with each use of the student's code replaced by the value that it gave.
"""

from __future__ import annotations

import ast
import contextlib
import copy
from collections.abc import Collection
from typing import Any

from autograder.importing.lifting.libraries import (
    Imports,
    has_assertion,
    has_comparison,
    is_assertion,
)
from autograder.importing.lifting.observing import ValueCollector
from autograder.importing.lifting.sides import CannotLift, Side, Sides
from autograder.importing.lifting.slicing import backward_slice, names_changed
from autograder.importing.lifting.syntax import (
    DEFINITIONS,
    arguments_of,
    called_name,
    names_bound,
    names_read,
    root_name,
    text_of,
    walk,
)

_JUMPS = (ast.Break, ast.Continue, ast.Return, ast.NamedExpr)
_TESTING = ("test", "check", "assert", "verify", "validate", "grade")


def split(
    statements: list[ast.stmt], imports: Imports, opaque: Collection[str]
) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """Return the bodies of the experiment and of the judge, or raise CannotLift."""
    libraries = frozenset(imports.targets)
    inside: list[ast.stmt] = []
    while True:
        splitter = Splitter(Sides(imports, frozenset(opaque)), inside)
        judge = splitter.split_all(statements)
        collector = splitter.collector
        experiment = backward_slice(collector.experiment, collector.is_required, set(), libraries)[
            0
        ]
        # A value that the student's code is given must be computed once, and so in the sandbox.
        both_sides = [node for node in walk(experiment) if node in splitter.computed_outside]
        if not both_sides:
            break
        inside += both_sides
    judge = backward_slice(judge, splitter.assertions.__contains__, set(), libraries)[0]
    if not has_assertion(statements) and not any(map(splitter.decides, walk(judge))):
        raise CannotLift("it asserts nothing, and passes unless an error is raised")
    if "got" not in names_read(judge) or not any(map(splitter.decides, walk(judge))):
        raise CannotLift("it has no assertion on a value from the student's code")
    if any(isinstance(node, ast.Assert) or is_assertion(node) for node in _unraised(experiment)):
        raise CannotLift("an assertion stands inside a function that the student's code needs")
    if collector.tables_read & {name for node in walk(experiment) for name in names_bound(node)}:
        raise CannotLift("its inputs and expected values come from one table")
    return experiment, judge


def _unraised(statements: list[ast.stmt]) -> list[ast.AST]:
    """A stand-in function may raise on purpose, to see how the student's code copes."""
    return [node for node in walk(statements) if not isinstance(node, ast.Raise)]


class Splitter:
    """Goes through a test in order. Each `split` method returns the judge's statements."""

    def __init__(self, sides: Sides, inside: list[ast.stmt]) -> None:
        self.sides, self.collector = sides, ValueCollector(sides)
        self.inside = inside
        """Assignments that must be made in the sandbox."""
        self.computed_outside: list[ast.stmt] = []
        self.assertions: list[ast.stmt] = []
        """The judge's statements that can fail the test."""
        self.immutable: set[str] = set()
        self.branch_side = Side.EITHER

    def decides(self, node: ast.AST) -> bool:
        return is_assertion(node) or called_name(node) in self.sides.comparing_functions

    def split_all(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [part for node in statements for part in self.split(node)]

    def split(self, node: Any) -> list[ast.stmt]:
        if isinstance(node, (ast.For, ast.If, ast.With, ast.Try)) and self._holds_a_test(node):
            return self._split_block(node)
        if isinstance(node, ast.Assert):
            judge = self._assertion(self.collector.for_judge(node.test), node.msg)
        elif isinstance(node, ast.Raise):
            judge = self._assertion(ast.Constant(False), [*getattr(node.exc, "args", ()), None][0])
        elif isinstance(node, ast.Expr):
            judge = self._split_expression(node)
        elif isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and node.value:
            judge = self._split_assignment(node)
        else:
            judge = self._unsplit(node)
        self._note_shared_arguments(node)
        return judge

    def _holds_a_test(self, node: ast.stmt) -> bool:
        if any(isinstance(part, _JUMPS) for part in walk(node)):
            return False
        if any(map(self.decides, walk(node))):
            return True
        compares = isinstance(node, ast.For) and has_comparison(node, differences=True)
        if isinstance(node, ast.If) and has_comparison(node.test):
            # As in `if answer == 3: score += 1`.
            compares = all(map(self._only_records, [*node.body, *node.orelse]))
        return compares and not self.sides.is_independent(node)

    def _only_records(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.If):
            return all(map(self._only_records, [*node.body, *node.orelse]))
        if isinstance(node, (ast.Assign, ast.AugAssign)):
            return isinstance(node.value, ast.Constant)
        return isinstance(node, ast.Expr) and called_name(node.value) == "print"

    def _assertion(self, test: ast.expr, message: ast.expr | None) -> list[ast.stmt]:
        self.assertions.append(
            ast.Assert(test, message and self.collector.message_for_judge(message))
        )
        return self.assertions[-1:]

    def _split_expression(self, node: ast.Expr) -> list[ast.stmt]:
        value = node.value
        if isinstance(value, ast.Constant):
            return []
        if called_name(value) in ("print", "display"):
            for call in walk(value):
                if isinstance(call, ast.Call) and root_name(call.func) == "code":
                    self._inside(ast.Expr(call))
            return []
        side = self.sides.of(value)
        if side is Side.SANDBOX and called_name(value).lower().lstrip("_").startswith(_TESTING):
            raise CannotLift(f"`{called_name(value)}` makes the comparison")
        if side is Side.EITHER and not self.decides(value):
            return self._unsplit(node)
        receiver = root_name(value.func) if isinstance(value, ast.Call) else ""
        fills_variable = receiver in self.sides.variables and not self.decides(value)
        if side is Side.SANDBOX or node in self.inside:
            return self._inside(node)
        if fills_variable and self.sides.variables[receiver] is not Side.SANDBOX:
            return self._outside(node, {receiver})
        if not (self.decides(value) or has_comparison(value)):
            return self._inside(node)
        self.assertions.append(ast.Expr(self.collector.for_judge(value)))
        return self.assertions[-1:]

    def _split_assignment(self, node: Any) -> list[ast.stmt]:
        names = names_bound(node) | self._changed_by_assigning(node)
        parts = [part for part in ast.iter_child_nodes(node) if part is not node.value]
        earlier: list[ast.expr] = [ast.Name(name, ast.Load()) for name in names_read(parts)]
        if isinstance(node, ast.AugAssign):
            earlier.append(node.target)
        sides = [self.branch_side, *map(self.sides.of, earlier)]
        value = self.sides.of(node.value)
        self.immutable -= names
        self.collector.verdicts -= names_bound(node) - names_read(node)
        for name in names:
            self.collector.literals.pop(name, None)
        if Side.SANDBOX in sides or node in self.inside:
            return self._inside(node)
        if value is Side.SANDBOX and Side.JUDGE not in sides:
            return self._inside(node)
        if value or any(sides):
            return self._outside(node, names)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            self.collector.literals[node.targets[0].id] = node.value
        if not any(isinstance(n, (ast.Call, ast.List, ast.Dict, ast.Set)) for n in walk(node)):
            self.immutable |= names if names_read(node) <= self.immutable else set()
        return self._unsplit(node)

    def _changed_by_assigning(self, node: Any) -> set[str]:
        return set(map(root_name, getattr(node, "targets", None) or [node.target])) - {""}

    def _outside(self, node: Any, names: set[str]) -> list[ast.stmt]:
        """The judge computes this from observed values."""
        new = copy.copy(node)
        new.value = self.collector.for_judge(node.value)
        self.collector.add(node, required=False)
        self.computed_outside.append(node)
        self.assertions.append(new)
        self.sides.variables.update(dict.fromkeys(names, Side.JUDGE))
        return [new]

    def _inside(self, node: ast.stmt) -> list[ast.stmt]:
        """Only the experiment runs this."""
        if self.branch_side is Side.JUDGE:
            raise CannotLift("what it does next depends on a comparison")
        self.collector.add(node, required=not isinstance(node, DEFINITIONS))
        names = names_bound(node) | (names_changed(node) & self.sides.variables.keys())
        if isinstance(node, DEFINITIONS):
            names |= self._changed_by_calling(node)
        is_simple = isinstance(node, (ast.Assign, ast.AugAssign, ast.Expr))
        if (not is_simple or node in self.inside) and self._holds_a_verdict(node):
            self.collector.verdicts |= names
        self.sides.variables.update(dict.fromkeys(names, Side.SANDBOX))
        return []

    def _holds_a_verdict(self, node: ast.stmt) -> bool:
        if isinstance(node, DEFINITIONS):
            returns = [part for part in walk(node) if isinstance(part, ast.Return)]
            return not self.sides.is_independent(node) and has_comparison(returns)
        return has_comparison(node)

    def _unsplit(self, node: Any) -> list[ast.stmt]:
        """A statement that runs whole: on both sides if it can, and otherwise in the sandbox."""
        is_definition = isinstance(node, DEFINITIONS)
        if not self.sides.is_independent(node) or isinstance(node, (ast.Import, ast.ImportFrom)):
            if has_assertion(node) and not is_definition:
                raise CannotLift(f"its assertion is inside `{text_of(node).split()[0]}`")
            return self._inside(node)
        if is_definition and self._changed_by_calling(node):
            return self._inside(node)
        if isinstance(node, ast.Return):
            raise CannotLift("it returns early")
        if is_definition:
            self.immutable.add(node.name)
            if has_assertion(node) or (len(names_read(node.body)) > 1 and has_comparison(node)):
                self.sides.comparing_functions.add(node.name)
        self.sides.bind(node, Side.EITHER)
        self.collector.add(node, required=False)
        return [node]

    def _changed_by_calling(self, function: Any) -> set[str]:
        """The test's variables that a function changes, as one that counts its calls does."""
        changed = {n for s in walk(function) if isinstance(s, ast.Nonlocal) for n in s.names}
        for part in walk(function):
            if isinstance(part, (ast.Expr, ast.Assign, ast.AugAssign)):
                targets = getattr(part, "targets", None) or [getattr(part, "target", None)]
                roots = [getattr(part.value, "func", None)] if targets == [None] else targets
                changed |= {root_name(r) for r in roots if r and not isinstance(r, ast.Name)}
        outer = names_read(function) & self.sides.variables.keys()
        return changed & (outer | {function.name})

    def _note_shared_arguments(self, node: ast.stmt) -> None:
        """The student's code may change what it is given, and the test may look for that."""
        sides = self.sides
        calls = [
            c for c in walk(node) if isinstance(c, ast.Call) and sides.of(c.func) is Side.SANDBOX
        ]
        for call in calls:
            if sides.library_path(call.func) or sides.compares(call):
                continue
            for name in {getattr(part, "id", "") for part in arguments_of(call)} - self.immutable:
                if sides.variables.get(name) is Side.EITHER:
                    sides.variables[name] = Side.SANDBOX

    def _split_block(self, node: Any) -> list[ast.stmt]:
        if isinstance(node, ast.For) and not node.orelse:
            return self._split_loop(node)
        if isinstance(node, ast.If):
            return self._split_branches(node)
        contexts = [called_name(item.context_expr) for item in getattr(node, "items", ())]
        catches = any(word in name.lower() for name in contexts for word in ("raises", "suppress"))
        if isinstance(node, ast.For) or catches or getattr(node, "handlers", None):
            raise CannotLift(f"its assertion is inside `{text_of(node).split()[0].rstrip(':')}`")
        for item in getattr(node, "items", ()):
            self.sides.bind(item, Side.SANDBOX)
        block, judge = copy.copy(node), []
        for name in ("body", "finalbody") if isinstance(node, ast.Try) else ("body",):
            with self.collector.block() as steps:
                judge += self.split_all(getattr(node, name))
            setattr(block, name, steps)
        self.collector.add(block, required=False)
        return judge

    def _split_loop(self, node: ast.For) -> list[ast.stmt]:
        if called_name(node.iter) == "range":
            self.immutable |= names_bound(node.target)
        # A trial pass finds the variables that one round of the loop hands to the next.
        rehearsal = Splitter(copy.deepcopy(self.sides), self.inside)
        rehearsal.immutable = set(self.immutable)
        rehearsal.sides.bind(node.target, min(self.sides.of(node.iter), Side.JUDGE))
        with contextlib.suppress(CannotLift):  # The real pass knows more, and raises if it must.
            rehearsal.split_all(node.body)
        for name, side in self.sides.variables.items():
            self.sides.variables[name] = max(side, rehearsal.sides.variables[name])
        target, items, body = self.collector.loop(
            node.target, node.iter, lambda: self.split_all(node.body)
        )
        return [ast.For(target, items, body, [])]

    def _split_branches(self, node: ast.If) -> list[ast.stmt]:
        side, outer = min(self.sides.of(node.test), Side.JUDGE), self.branch_side
        judge = ast.If(self.collector.for_judge(node.test), [], [])
        experiment = ast.If(node.test, [], [])
        before, after = dict(self.sides.variables), dict(self.sides.variables)
        self.branch_side = max(outer, side)
        for name in ("body", "orelse"):
            self.sides.variables = dict(before)
            if side is Side.JUDGE:
                with self.collector.conditional():
                    setattr(judge, name, self.split_all(getattr(node, name)))
            else:
                with self.collector.block() as steps:
                    setattr(judge, name, self.split_all(getattr(node, name)))
                setattr(experiment, name, steps)
            after |= {n: max(s, after.get(n, s)) for n, s in self.sides.variables.items()}
        self.sides.variables, self.branch_side = after, outer
        self.collector.add(experiment, required=False)
        return [judge]
