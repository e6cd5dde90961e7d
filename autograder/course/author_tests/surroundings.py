"""What the names around a test stand for: a student's answer, a library, or something given."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from functools import cached_property

from autograder.code.names import IMPORTS, bound_by, nested_statements
from autograder.code.program import Program
from autograder.code.statements import Statement, statements_in
from autograder.course.assignment import Assignment
from autograder.course.markers import solution_lines
from autograder.course.vocabulary import DeclaredCheck

_UNSTEADY_OWNERS = {"random", "time", "timeit", "datetime", "uuid", "sys", "inspect", "importlib"}
_UNSTEADY_OWNERS |= {"subprocess", "plt", "In", "Out"}
_UNSTEADY_CALLS = re.compile(
    r"rand\w*|default_rng|choice|shuffle|permutation|rvs|(re)?sample|train_test_split|time|now"
    r"|id|hash|__import__|globals|locals|vars|dir|eval|exec|get_ipython|getvalue"
)


def is_unsteady(node: ast.AST) -> bool:
    """Return whether a node's value may differ between right answers, though it reads none."""
    if isinstance(node, (ast.Attribute, ast.Subscript)):
        owner = getattr(node.value, "id", "") or getattr(node.value, "attr", "")
        return owner in _UNSTEADY_OWNERS
    if not isinstance(node, ast.Call) or any(k.arg == "random_state" for k in node.keywords):
        return False
    name = getattr(node.func, "id", "") or getattr(node.func, "attr", "")
    return bool(_UNSTEADY_CALLS.fullmatch(name))


def imported_names(nodes: Iterable[ast.stmt]) -> dict[str, str]:
    """Return the dotted name of what each import in some statements binds."""
    bound = (b for top in nodes for node in nested_statements(top) for b in bound_by(node))
    return {b.name: b.origin for b in bound if b.how in ("module", "import")}


class Surroundings:
    """The master as it stands at a question's check cell, with the test cells above that."""

    def __init__(self, assignment: Assignment, question: str) -> None:
        self.master = master = assignment.master
        statements: list[Statement] = []
        self._editable: set[Statement] = set()
        self._in_tests: set[Statement] = set()
        for cell in master.cells:
            own = () if cell.explore else master.statements(cell)
            statements += own
            if own and (cell.written or solution_lines(cell.source)):
                self._editable.update(own)
            above = cell.checked[: cell.checked.index(question)] if question in cell.checked else ()
            for earlier in above if question in cell.checked else cell.checked:
                tests = _cell_statements(assignment, earlier)
                statements += tests
                self._in_tests.update(tests)
            if question in cell.checked:
                break
        self.program = Program(statements)
        self.imports = imported_names(statement.node for statement in statements)

    def is_students(self, name: str) -> bool:
        """Return whether a name's value may depend on the student's answers, or on chance."""
        if name in self.imports:
            return self.is_students_module(self.imports[name])
        needed = (self.program.statements[index] for index in self.program.needs(name).indices)
        return any(self._varies(statement) for statement in needed)

    def is_students_module(self, dotted: str) -> bool:
        is_relative = dotted.startswith(".")
        return is_relative or dotted.partition(".")[0] in self._students_packages

    def answers_among(self, names: Iterable[str]) -> list[str]:
        """Return those of the notebook's names that a test examines, also through earlier tests."""
        found, pending = set(), list(names)
        while pending:
            name = pending.pop()
            if name not in found and (binders := self.program.binders(name)):
                found.add(name)
                last = self.program.statements[binders[-1]]
                pending += last.reads if last in self._in_tests else ()
        own = (name for name in found - self.imports.keys() if self.master.program.binders(name))
        return sorted(name for name in own if self._rests_on_an_answer(name))

    @cached_property
    def module_answers(self) -> list[str]:
        """The dotted names that students write in modules."""
        return [
            f"{dotted}.{name}"
            for dotted, module in self.master.modules.items()
            for statement in module.program.statements
            if self.master.solution_lines(statement)
            for name, how in statement.binds.items()
            if how in ("def", "assign")
        ]

    def definition(self, name: str) -> ast.FunctionDef | None:
        """Return the function of this name that students are given, if there is one."""
        binders = self.program.binders(name)
        node = self.program.statements[binders[-1]].node if binders else None
        return node if isinstance(node, ast.FunctionDef) and not self.is_students(name) else None

    def _rests_on_an_answer(self, name: str) -> bool:
        needed = (self.program.statements[index] for index in self.program.needs(name).indices)
        return any(statement in self._editable for statement in needed)

    def _varies(self, statement: Statement) -> bool:
        if isinstance(statement.node, IMPORTS):
            return any(map(self.is_students_module, statement.imports))
        return statement in self._editable or any(map(is_unsteady, ast.walk(statement.node)))

    @cached_property
    def _students_packages(self) -> set[str]:
        """The top-level names of the modules that hold answers, or that import such modules."""
        modules = self.master.modules
        tops = {name: name.partition(".")[0] for name in modules}
        found = {tops[name] for name, module in modules.items() if solution_lines(module.source)}
        found.add(self.master.path.stem)
        for name, module in modules.items():  # each comes after those that it imports
            imports = (i for statement in module.program.statements for i in statement.imports)
            if any(imported.partition(".")[0] in found for imported in imports):
                found.add(tops[name])
        return found


def _cell_statements(assignment: Assignment, question: str) -> list[Statement]:
    """Return the statements of a question's test cell, whose names the cells below can use."""
    tests = [entry.test for entry in assignment.all(DeclaredCheck, question) if entry.test]
    cells = [test["source"] for test in tests if test["style"] == "cell" and "part" not in test]
    return [statement for source in cells for statement in statements_in(source, question)]
