"""Take one function out of the checks, as source that holds just what it needs."""

from __future__ import annotations

import ast
import contextlib
import copy
import inspect
import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path
from textwrap import indent
from typing import Any

from autograder.code.names import DEFINITIONS
from autograder.code.program import Program
from autograder.code.statements import Statement, statements_in
from autograder.course.literals import literal
from autograder.course.vocabulary import Declaration
from autograder.files import read_text
from autograder.run.observe import MAIN

_DECLARING = {"check", "assertions", "mistake", "question"}
_PROVIDED = frozenset({"compare", "credit"})
"""Names that experiments and judges have without importing them."""
_SECRET = {*_DECLARING, "__file__", "autograder"}
_READS_FILE = re.compile(r"\b(open|read_\w+|load\w*|genfromtxt|fromfile)\(")


def source_of(
    function: Callable[..., Any], entry: Declaration, secret: bool = False, keep_data: bool = False
) -> str:
    """Return source that defines `function` as MAIN.

    Unless `secret`, that source may reach sandboxes and handouts. `entry` is blamed for errors.
    With `keep_data`, globals that were read from files are written out, for a judge that will
    run where those files are not.
    """
    extraction = _Extraction(entry, secret, keep_data)
    expression = extraction.add_function(function)
    return "".join(f"{text}\n" for text in extraction.texts) + f"{MAIN} = {expression}\n"


class _Extraction:
    """Collects statements from one or more files of checks into one flat script."""

    def __init__(self, entry: Declaration, secret: bool, keep_data: bool) -> None:
        self.entry, self.secret, self.keep_data = entry, secret, keep_data
        self._live: dict[str, Any] = {}
        self.texts: list[str] = []
        self._added: set[Statement] = set()
        self._owners: dict[str, Statement] = {}
        self._factories = 0

    def add_function(self, function: Callable[..., Any]) -> str:
        """Add a function or class with all that it needs, and return an expression for it."""
        if isinstance(function, partial):
            arguments = [self._expression("an argument", value) for value in function.args]
            arguments += [f"{k}={self._expression(k, v)}" for k, v in function.keywords.items()]
            inner = self.add_function(function.func)
            return f"__import__('functools').partial({', '.join([inner, *arguments])})"
        self._live |= getattr(function, "__globals__", {})
        code = getattr(inspect.unwrap(function), "__code__", None)
        file = Path(code.co_filename if code else self.entry.file)
        name = getattr(function, "__name__", "")
        program = _program(file, read_text(file)) if file.is_file() else Program([])
        node = _definition(program, name, code.co_firstlineno if code else self.entry.line)
        if node is None or file.parent != Path(self.entry.file).parent:
            self.entry.refuse(
                "an experiment, judge or mistake must be a top-level def in the checks, or a def "
                "that one of them returns."
            )
        if "<locals>" in function.__qualname__:
            return self._add_closure(function, node, program)
        own = next((s for s in program.statements if s.node is node), None)
        if own and not any(map(_is_declaration, node.decorator_list)):
            if len(program.binders(name)) > 1 and not self.secret:
                self.entry.refuse(f"'{name}' is defined more than once here. Rename one.")
            text = own.text
        else:
            text = ast.unparse(_undeclared(node))
        self._add_names(program, statements_in(text, "")[0].reads - {name}, name, node.lineno)
        self.texts.append(text)
        return name

    def _add_closure(self, function: Any, node: Any, program: Program) -> str:
        """Add a function that a factory made, inside a function that holds the factory's values."""
        self._factories += 1
        maker, bare = f"_make_{self._factories}", copy.deepcopy(node)
        bare.decorator_list, bare.args.defaults = [], []
        bare.args.kw_defaults = [None] * len(bare.args.kwonlyargs)
        cells = zip(function.__code__.co_freevars, function.__closure__ or ())
        values = {name: cell.cell_contents for name, cell in cells if name != node.name}
        lines = [f"{name} = {self._expression(name, value)}" for name, value in values.items()]
        lines.append(ast.unparse(bare))
        for defaults in ("__defaults__", "__kwdefaults__"):
            if value := getattr(function, defaults):
                lines.append(f"{node.name}.{defaults} = {self._expression('a default', value)}")
        body = indent("\n".join([*lines, f"return {node.name}"]), "    ")
        text = f"def {maker}():\n{body}"
        self._add_names(program, statements_in(text, "")[0].reads, node.name, node.lineno)
        self.texts.append(text)
        return f"{maker}()"

    def _expression(self, name: str, value: Any) -> str:
        if inspect.isfunction(value):
            return self.add_function(value)
        if inspect.ismodule(value):
            return f"__import__('importlib').import_module({value.__name__!r})"
        try:
            return literal(value)
        except TypeError as kind:
            self.entry.refuse(
                f"the factory's `{name}` holds a {kind}. A factory may keep only numbers, text, "
                "arrays, tables, lists and dicts of them, and functions of the checks."
            )

    def _add_names(self, program: Program, names: Iterable[str], user: str, line: int) -> None:
        """Add the statements that these globals of one file need."""
        names = set(names) - _DECLARING - _PROVIDED
        given = _PROVIDED | self._add_data(program, names) if self.keep_data else _PROVIDED
        for name in sorted(names - given):
            if not self.secret and program.needs(name, given).names & _SECRET:
                Declaration("", program.statements[0].label, line).refuse(
                    f"'{user}' runs beside students' code, but needs '{name}', which is secret "
                    "or reads staff files. Have the check pass what it needs as an input."
                )
        needs = program.needs_of(names, given | _DECLARING)
        for statement in (program.statements[index] for index in sorted(needs.indices)):
            if statement not in self._added:
                self._added.add(statement)
                self._add_statement(statement, needs.names, user, line)

    def _add_data(self, program: Program, names: set[str]) -> frozenset[str]:
        """Add the values of the globals that `names` need and that came from files; return them."""
        texts = {}
        for name in program.needs_of(names, _PROVIDED).names & self._live.keys():
            needed = (program.statements[i] for i in program.needs(name, _PROVIDED).indices)
            if any(_READS_FILE.search(statement.text) for statement in needed):
                with contextlib.suppress(TypeError):  # a function, which its source defines
                    texts[name] = literal(self._live[name])
        used = program.needs_of(names, _PROVIDED | frozenset(texts)).names
        self.texts += [f"{name} = {texts[name]}" for name in sorted(used & texts.keys())]
        return frozenset(texts)

    def _add_statement(self, statement: Statement, read: set[str], user: str, line: int) -> None:
        node, file = statement.node, Path(statement.label)
        here = Declaration("", statement.label, statement.line)
        folder = file.parent.parent if file.parent.name == "checks" else file.parent
        if any(name.partition(".")[0] == folder.name for name in statement.imports):
            here.refuse("do not import the master. Use `code` or `reference`.")
        if not (isinstance(node, ast.ImportFrom) and node.level):
            for name in statement.binds:
                owner = self._owners.setdefault(name, statement)
                if owner.label != statement.label and owner.text != statement.text:
                    here.refuse(f"'{name}' means something else in {owner.label}. Rename one.")
            self.texts.append(statement.runnable)
            return
        other, alias = file.with_name(f"{node.module}.py"), node.names[0]
        if not other.is_file():
            here.refuse("import the names themselves, as in `from .shared import signs`.")
        names = read if alias.name == "*" else [alias.name]
        self._add_names(_program(other, read_text(other)), names, user, line)
        if alias.asname:
            self.texts.append(f"{alias.asname} = {alias.name}")


@lru_cache(maxsize=32)
def _program(file: Path, source: str) -> Program:
    return Program(statements_in(source, str(file), True))


def _definition(program: Program, name: str, line: int) -> Any:
    """Return the `def` or `class` of this name that holds `line`, or else the last of that name."""
    around = (s for s in program.statements if s.line <= line <= s.end_line)
    found = [
        node
        for statement in around
        for node in ast.walk(statement.node)
        if isinstance(node, DEFINITIONS) and node.name == name and line <= (node.end_lineno or 0)
    ]
    last = [program.statements[index].node for index in program.binders(name)[-1:]]
    found = sorted(found, key=lambda node: node.lineno)
    return next((node for node in [*found, *last] if isinstance(node, DEFINITIONS)), None)


def _is_declaration(decorator: ast.expr) -> bool:
    return ast.unparse(getattr(decorator, "func", decorator)).rpartition(".")[2] in _DECLARING


def _undeclared(node: Any) -> ast.stmt:
    bare = copy.copy(node)
    bare.decorator_list = [d for d in node.decorator_list if not _is_declaration(d)]
    return bare
