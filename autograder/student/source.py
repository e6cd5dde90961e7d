"""The student's source as top-level statements, and which of them an answer needs."""

from __future__ import annotations

import ast
import os
import re
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from types import ModuleType

from ..code.libraries import imported_names, required_imports
from ..code.scopes import DEFINITIONS, FUNCTIONS, Scope, stored_names
from .records import handout_folder, load_manifest

_DEFINED = re.compile(r"^[ \t]?(?:def|class) +(\w+)", re.M)
_ASSIGNED = re.compile(r"^(\w+) *=(?!=)", re.M)


@dataclass(frozen=True, eq=False)
class SourceStatement:
    """A top-level statement, with the name and the whole text of its cell or file."""

    node: ast.stmt
    label: str
    source: str

    @cached_property
    def form(self) -> str:
        """Text that is equal for equal code, whatever its spacing and comments."""
        return ast.dump(self.node)

    @cached_property
    def imports(self) -> set[str]:
        """The top-level names of the modules that are imported anywhere in it."""
        return imported_names(ast.walk(self.node))

    @cached_property
    def unguarded_imports(self) -> set[str]:
        """Those of `imports` that stand outside any `try`, which would make them optional."""
        return required_imports(self.node)

    def line(self, number: int) -> str:
        return "".join(self.source.split("\n")[number - 1 : number]).strip()


@dataclass(frozen=True)
class LoadFailure:
    """An error that kept some names from getting the values that the student wrote for them."""

    definitions: set[str]
    variables: set[str]
    label: str
    line: int
    error: str
    code: str
    after: int = 0
    """How many statements of the notebook or script had run by then."""


@dataclass
class Source:
    """A notebook or script, and the student's modules that it imports."""

    statements: list[SourceStatement] = field(default_factory=list)
    failures: list[LoadFailure] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    """By label: how long a cell took."""
    in_kernel: bool = False

    def parse(self, text: str, label: str) -> list[SourceStatement]:
        """Return the statements of a cell or file, or none after noting its syntax error."""
        try:
            return list(_parsed(text, label))
        except (SyntaxError, ValueError) as error:
            line = getattr(error, "lineno", None) or 1
            names = set(_DEFINED.findall(text)), set(_ASSIGNED.findall(text))
            message = f"{type(error).__name__}: {error.args[0]}"
            code = "".join(text.split("\n")[line - 1 : line]).strip()
            self.failures.append(
                LoadFailure(*names, label, line, message, code, len(self.statements))
            )
            return []

    def add_failure(self, skipped: list[SourceStatement], line: int, error: str) -> None:
        """Note that statements did not run, because of an error at `line` of the first."""
        if not skipped:
            return
        ran = {statement.form for statement in self.statements}
        nodes = [statement.node for statement in skipped if statement.form not in ran]
        definitions = {node.name for node in nodes if isinstance(node, DEFINITIONS)}
        variables = {n for node in nodes if isinstance(node, ast.Assign) for n in _targets(node)}
        place = skipped[0].label, line, error, skipped[0].line(line), len(self.statements)
        self.failures.append(LoadFailure(definitions, variables, *place))

    def failure_of(self, graded: Collection[str]) -> LoadFailure | None:
        """Return the last error that left a graded name, or a helper of it, missing or stale."""
        needed, own = self.needed_names(graded), {bare(name) for name in graded}
        for failure in reversed(self.failures):
            names = failure.definitions & needed | failure.variables & own
            if not names:
                continue
            later = (self._scopes[0].look_up(name) for name in names)
            recent = set(self.statements[failure.after :])
            rebound = all(any(b.origin in recent for b in bindings) for bindings in later)
            in_module = failure.label in map(module_label, self.module_files.values())
            if in_module or not rebound:
                return failure
        return None

    @cached_property
    def module_files(self) -> dict[str, Path]:
        """By dotted name: the handout's modules, and the student's own that are imported."""
        folder, found = handout_folder(), {}
        pending = load_manifest().packages.union(*(s.imports for s in self.statements))
        while pending:
            top = pending.pop()
            for path in [folder / f"{top}.py", *sorted((folder / top).glob("**/*.py"))]:
                parts = path.relative_to(folder).with_suffix("").parts
                name = ".".join(parts).removesuffix(".__init__")
                if path.is_file() and name not in found and all(map(str.isidentifier, parts)):
                    found[name] = path
                    pending.update(*(s.imports for s in Source().parse(read_code(path), "")))
        return found

    @cached_property
    def modules(self) -> dict[str, list[SourceStatement]]:
        """The statements of each module, and those of the notebook or script under ""."""
        files = self.module_files.items()
        modules = {name: self.parse(read_code(path), module_label(path)) for name, path in files}
        return {"": self.statements, **modules}

    def definition(self, name: str) -> SourceStatement | None:
        """Return the statement that last bound a name of the notebook or script."""
        bindings = (b.origin for b in self._scopes[0].look_up(name) if not b.changes)
        return next(bindings, None)  # type: ignore[return-value]

    def needed_names(self, graded: Iterable[str]) -> set[str]:
        """Return the undotted names that the graded ones seem to use, and themselves."""
        return self._needs(graded)[0]

    def needed_statements(self, graded: Iterable[str]) -> list[SourceStatement]:
        """Return the statements of the notebook or script that the graded names seem to need."""
        needed = self._needs(graded)[1]
        return [statement for statement in self.statements if statement in needed]

    @cached_property
    def _scopes(self) -> list[Scope]:
        return [_scope_of(statements) for statements in self.modules.values()]

    def _needs(self, graded: Iterable[str]) -> tuple[set[str], set[object]]:
        names: set[str] = set()
        statements: set[object] = set()
        pending: list[tuple[str, int | None]] = [(bare(name), None) for name in graded]
        main, *modules = self._scopes
        while pending:
            name, before = pending.pop()
            names.add(name)
            elsewhere = [binding for scope in modules for binding in scope.look_up(name)]
            for binding in [*main.look_up(name, before), *elsewhere]:
                if binding.origin not in statements:
                    statements.add(binding.origin)
                    node = binding.origin.node
                    runs_later = isinstance(node, DEFINITIONS) or binding.scope is not main
                    at = None if runs_later else binding.order
                    pending += [(read, at) for read in _reads(node, attributes=bool(modules))]
        return names, statements


@lru_cache(maxsize=10_000)
def _parsed(text: str, label: str) -> tuple[SourceStatement, ...]:
    """Return a cell's statements. Every check reads all the cells that a kernel has ever run."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compile(text, label, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return tuple(SourceStatement(node, label, text) for node in ast.parse(text).body)


def bare(name: str) -> str:
    """Return `loss` for `hw.softmax.loss`."""
    return name.rpartition(".")[2]


def read_code(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def module_label(path: Path) -> str:
    return path.relative_to(handout_folder()).as_posix()


def loaded_modules() -> Iterator[ModuleType]:
    """Yield the imported modules that lie in the handout's folder under their own names."""
    for name, module in list(sys.modules.items()):
        start = os.path.join(handout_folder(), *name.split("."))
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        if file in (f"{start}.py", os.path.join(start, "__init__.py")) and name != "conftest":
            yield module


def _scope_of(statements: Iterable[SourceStatement]) -> Scope:
    scope = Scope()
    for statement in statements:
        scope.add_statements([statement.node], statement)
    return scope


def _targets(node: ast.Assign) -> list[str]:
    return [name for target in node.targets for name in stored_names(target)]


def _reads(node: ast.AST, attributes: bool) -> set[str]:
    """Return the global names that a node reads, and if asked, the attributes and imports too."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    found = set().union(*(_reads(child, attributes) for child in ast.iter_child_nodes(node)))
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        parameters = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
        return found - parameters - set(stored_names(node))
    if attributes and isinstance(node, (ast.Attribute, ast.alias)):
        found.add(node.attr if isinstance(node, ast.Attribute) else node.name)
    return found
