"""Make a test stand alone: say which of its names are the student's, and bring in the rest."""

from __future__ import annotations

import ast
import builtins
import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autograder.importing.lifting import helpers
from autograder.importing.lifting.idioms import as_assertions, with_doctest_output, without_nose
from autograder.importing.lifting.libraries import Imports, has_assertion, is_comparing_name
from autograder.importing.lifting.recorded import AUTOTEST_HELPERS
from autograder.importing.lifting.set_up import set_up_for, without_assertions
from autograder.importing.lifting.syntax import (
    DEFINITIONS,
    expression,
    names_bound,
    names_read,
    parse_cell,
    rename,
    rewrite,
    statement,
    substitute,
    text_of,
    walk,
)
from autograder.importing.source import SourceCell, SourceTest

HELPERS = {
    name
    for name, value in vars(helpers).items()
    if getattr(value, "__module__", "") == helpers.__name__
}
_RESERVED = {"code", "got", "case", "attempt", "last_step", "exception", *HELPERS}
_WHOLE_NAMESPACE = {"globals()": "vars(code)", "locals()": "vars(code)", "vars()": "vars(code)"}
_WHOLE_NAMESPACE["dir()"] = "list(vars(code))"
_SOLUTION = re.compile(r"(?s:# BEGIN SOLUTION.*?# END SOLUTION)|.*# ?SOLUTION")


@dataclass
class StandaloneTest:
    """A test that reaches the student's names as `code.NAME`, and needs nothing but imports."""

    statements: list[ast.stmt]
    imports: Imports
    verbatim: list[ast.stmt]
    """The same test as text, run with `exec`, in case rewriting its names changed its meaning."""


class NotebookScope:
    """The names that a test sees, kept up to date while going down the notebook."""

    def __init__(
        self, cells: list[SourceCell], modules: Mapping[str, str], tests_share_globals: bool
    ) -> None:
        """`modules` has the source of each Python file that comes with the notebook."""
        self.modules, self.tests_share_globals = modules, tests_share_globals
        self.imports = Imports()
        self.student_names: set[str] = set()
        self.imported_by_solution: set[str] = set()
        self.given_functions: dict[str, ast.FunctionDef] = {}
        self.earlier_tests: list[ast.stmt] = []
        self.set_by_tests: set[str] = set()
        definitions = [
            s for cell in cells for s in statements_of(cell) if isinstance(s, DEFINITIONS)
        ]
        self.read_by_functions = set().union(*map(names_read, definitions))

    def add_cell(self, cell: SourceCell) -> None:
        solution = "\n".join(_SOLUTION.findall(cell.text))
        for node in statements_of(cell):
            names = names_bound(node)
            self._forget(names)
            if self._is_library_import(node):
                self.imports.add(node)  # type: ignore[arg-type]
                self.imported_by_solution |= names if ast.unparse(node) in solution else set()
                continue
            self.student_names |= names
            if isinstance(node, ast.FunctionDef) and not cell.editable:
                self.given_functions[node.name] = node
            elif isinstance(node, ast.ImportFrom):
                self.given_functions |= self._testing_functions(node)

    def add_test(self, test: SourceTest) -> StandaloneTest:
        statements = parse_cell(test.code)
        if test.is_function:
            function: Any = statements[0]
            statements = substitute(function.body, {"env": expression("globals()")})
        outer = self.imports, self.student_names
        self.imports, self.student_names = copy.deepcopy(self.imports), set(self.student_names)
        original = statements
        statements = self._with_given_functions(self._without_library_imports(statements))
        statements = self._with_comparisons_named(statements)
        statements = self._imports_for_students(outer[0]) + self._resolve(statements)
        statements, original = (rename(s, AUTOTEST_HELPERS) for s in (statements, original))
        if test.doctest:
            statements = with_doctest_output(statements, *test.doctest)
            original = with_doctest_output(original, *test.doctest)
        statements = without_nose(statements, self.imports)
        set_up = set_up_for(self.earlier_tests, names_read(statements) & self.set_by_tests)
        if "re" not in self.imports.targets.keys() | set().union(*map(names_bound, statements)):
            self.imports.add_line("import re")  # For the message of an expected exception.
        verbatim = self._verbatim(original)
        standalone = StandaloneTest([*set_up, *statements], copy.deepcopy(self.imports), verbatim)
        self.earlier_tests += without_assertions(as_assertions(statements))
        bound = set().union(*map(names_bound, statements))
        if not self.tests_share_globals:
            # Otter gives each test a copy of the globals, so the notebook's names stay its own.
            self.imports.forget(outer[1])
            self.student_names = outer[1]
            bound -= self.student_names | self.imports.targets.keys()
        self._forget(bound)
        self.set_by_tests |= bound
        return standalone

    def _with_comparisons_named(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """Undo `import assert_allclose as close`, since comparisons are known by their names."""
        taken = self.student_names | self.set_by_tests | set().union(*map(names_bound, statements))
        for alias in sorted(names_read(statements) & self.imports.targets.keys()):
            path = self.imports.targets[alias]
            module, _, name = path.rpartition(".")
            is_free = name not in taken and self.imports.targets.get(name, path) == path
            if module and is_free and is_comparing_name(name) and name not in vars(builtins):
                self.imports.add_line(f"from {module} import {name}")
                statements = rename(statements, {alias: name})
        return statements

    def _imports_for_students(self, earlier: Imports) -> list[ast.stmt]:
        """An nbgrader test cell may be the first to import what an answer needs."""
        names = self.imports.targets.keys() - earlier.targets.keys() & self.read_by_functions
        return [
            statement(f"vars(code).setdefault({name!r}, {name})")
            for name in (sorted(names) if self.tests_share_globals else ())
        ]

    def _verbatim(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        needed = names_read(statements)
        given = sorted(needed & (self.set_by_tests | self.imports.targets.keys() | HELPERS))
        scope = "".join(f", {name}={name}" for name in given)
        text = ast.Constant("\n".join(map(text_of, statements)))
        run = statement(f"exec(TEXT, dict(vars(code){scope}))", TEXT=text)
        return [*set_up_for(self.earlier_tests, needed & self.set_by_tests), run]

    def _forget(self, names: set[str]) -> None:
        self.imports.forget(names)
        self.student_names -= names
        self.set_by_tests -= names
        self.imported_by_solution -= names
        for name in names:
            self.given_functions.pop(name, None)

    def _is_library_import(self, node: ast.AST) -> bool:
        if isinstance(node, ast.ImportFrom):
            paths = ["" if node.level else node.module or ""]
        else:
            paths = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [""]
        local = {"", *(module.partition(".")[0] for module in self.modules)}
        return not local & {path.partition(".")[0] for path in paths}

    def _without_library_imports(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        rest: list[ast.stmt] = []
        for node in statements:
            if self._is_library_import(node):
                self._forget(names_bound(node))
                self.imports.add(node)  # type: ignore[arg-type]
                continue
            found = self._testing_functions(node) if isinstance(node, ast.ImportFrom) else {}
            self.given_functions |= found
            is_star = isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
            if not (is_star or (found and names_bound(node) <= found.keys())):
                rest.append(node)
        return rest

    def _testing_functions(self, node: ast.ImportFrom) -> dict[str, ast.FunctionDef]:
        """Return the functions of a helper module, if it makes assertions and they can be copied.

        The module's imports, and the constants that its functions read, come with them.
        """
        module = statements_of(SourceCell("code", self.modules.get(node.module or "", "")))
        functions = {s.name: s for s in module if isinstance(s, ast.FunctionDef)}
        wanted = [functions[a.name] for a in node.names if a.name in functions]
        if any(a.asname for a in node.names) or not has_assertion(wanted or functions.values()):
            return {}
        for line in filter(self._is_library_import, module):
            if not names_bound(line) & self.student_names:
                self.imports.add(line)  # type: ignore[arg-type]
        constants: list[ast.stmt] = [s for s in module if isinstance(s, ast.Assign)]
        for function in functions.values():
            function.body[:0] = set_up_for(constants, names_read(function))
        imported = {alias.name for alias in node.names}
        return {n: f for n, f in functions.items() if n in imported or n not in self.student_names}

    def _with_given_functions(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """Copy in the handout's own helpers, which a student could otherwise redefine."""
        copied: list[ast.stmt] = []
        while True:
            reads = names_read([*copied, *statements]) - {s.name for s in copied}  # type: ignore[attr-defined]
            found = [f for name, f in self.given_functions.items() if name in reads]
            found = [function for function in found if self._is_worth_copying(function)]
            if not found:
                return [*copied, *statements]
            copied[:0] = found

    def _is_worth_copying(self, function: ast.FunctionDef) -> bool:
        if has_assertion(function) or function.name not in self.student_names:
            return True
        needs = names_read(function) & self.student_names - self.given_functions.keys()
        is_measure = len(function.args.args) > 1 and len(function.body) < 8
        return is_measure and not needs

    def _resolve(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """Write the student's names as `code.NAME`."""
        free = names_read(statements)
        bound = set().union(*map(names_bound, statements))
        functions = [s for s in statements if isinstance(s, DEFINITIONS)]
        read_at_once = names_read([s for s in statements if s not in functions])
        free -= bound - read_at_once
        for name in sorted(free - self.student_names - self.imports.targets.keys()):
            if self.imports.starred and is_comparing_name(name) and name not in vars(builtins):
                self.imports.add_line(f"from {self._star_module(name)} import {name}")
        students = {name for name in free if self._is_students(name)}
        students = students or free & self.imported_by_solution
        shared = self._shared_with_student_functions(statements)
        shadowed = {name for node in walk(statements) for name in names_bound(node)}
        shadowed |= {node.arg for node in walk(statements) if isinstance(node, ast.arg)}
        local = {n: f"{n}_" if n in _RESERVED else n for n in (shadowed | free & self.set_by_tests)}

        def change(node: Any) -> Any:
            if isinstance(node, ast.Name) and node.id in shared and type(node.ctx) is not ast.Load:
                return ast.Subscript(expression("vars(code)"), ast.Constant(node.id), node.ctx)
            if isinstance(node, ast.Name) and node.id in shared | (students - shadowed):
                return ast.Attribute(expression("code"), node.id, ast.Load())
            if isinstance(node, ast.Call) and not (node.args or node.keywords):
                replacement = _WHOLE_NAMESPACE.get(ast.unparse(node))
                return expression(replacement) if replacement else node
            if name := _name_looked_up(node):
                return ast.Attribute(expression("code"), name, ast.Load())
            if isinstance(node, ast.Global) and set(node.names) <= bound - shared:
                return ast.Nonlocal(node.names)
            return node

        copies = [statement(f"{local[n]} = code.{n}") for n in sorted(students & shadowed - shared)]
        return copies + rewrite(rename(statements, local), change)

    def _is_students(self, name: str) -> bool:
        if name in self.set_by_tests or name in self.imports.targets or name in AUTOTEST_HELPERS:
            return False
        return name in self.student_names or name not in vars(builtins)

    def _star_module(self, name: str) -> str:
        testing = [m for m in self.imports.starred if m.endswith(("testing", "tools"))]
        others = [module for module in self.imports.starred if module not in testing]
        return ((testing if name.startswith("assert") else others) or self.imports.starred)[-1]

    def _shared_with_student_functions(self, statements: list[ast.stmt]) -> set[str]:
        """Return the globals that a test replaces or deletes to see what a function does then."""
        if not self.tests_share_globals:
            return set()
        assigned = [n for n in walk(statements) if isinstance(n, (ast.Assign, ast.Delete))]
        others = [
            n
            for n in walk(statements)
            if isinstance(n, (*DEFINITIONS, ast.For, ast.comprehension, ast.withitem))
        ]
        names = set().union(*map(names_bound, statements)) & set().union(
            *map(names_bound, assigned)
        )
        names -= set().union(*(names_bound(getattr(n, "target", n)) for n in others))
        names -= {node.arg for node in walk(statements) if isinstance(node, ast.arg)}
        return names & self.read_by_functions - self.imports.targets.keys()


def _name_looked_up(node: ast.AST) -> str:
    """Return `f` for `vars(code)["f"]`, which is what `env["f"]` has become, and otherwise ""."""
    reads = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
    match = re.fullmatch(r"vars\(code\)\['([^\W\d]\w*)'\]", text_of(node)) if reads else None
    return match[1] if match else ""


def statements_of(cell: SourceCell) -> list[ast.stmt]:
    """Return the statements that grading runs from a cell: none if it is not valid Python."""
    try:
        return parse_cell(cell.text) if cell.kind == "code" and not cell.explore else []
    except SyntaxError:
        return []
