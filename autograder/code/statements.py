"""What each top-level statement binds, changes and reads."""

from __future__ import annotations
import __future__

import ast
import marshal
import symtable
import warnings
from functools import cached_property, lru_cache
from types import CodeType

from .names import CHANGES, DEFINITIONS, IMPORTS, bound_by, nested_statements
from .parse import UNPARSABLE, Guarded, SyntaxProblem, parse, syntax_problem

_COMPREHENSIONS = ("listcomp", "setcomp", "dictcomp", "genexpr")


class Statement:
    """One top-level statement. Everything costly is worked out only when asked for."""

    def __init__(self, node: ast.stmt | Guarded | SyntaxProblem, label: str, source: str) -> None:
        self.label, self.source = label, source
        self.as_main = node.as_main if isinstance(node, Guarded) else None
        """True if it runs only in a main program, False if only in an imported module."""
        node = node.node if isinstance(node, Guarded) else node
        self.binds: dict[str, str] = {}
        """How it binds each name: def, module, import, assign or loop."""
        self.changes: dict[str, str] = {}
        """How it visibly changes each name's object: set (an item or attribute), or call."""
        self.values: dict[str, ast.expr] = {}
        """The right side of each `name = value` in it."""
        self.problem = node if isinstance(node, SyntaxProblem) else None
        self.node: ast.stmt = (
            ast.Pass(lineno=node.line, col_offset=0) if isinstance(node, SyntaxProblem) else node
        )
        self.line = min(n.lineno for n in [self.node, *getattr(node, "decorator_list", [])])
        self.end_line = self.node.end_lineno or self.line
        self._marshalled: dict[bool, bytes] = {}
        if not self.problem:
            self._find_bindings()
        elif self.problem.name:
            self.binds[self.problem.name] = "def"

    @property
    def place(self) -> str:
        return f"{self.label}, line {self.line}"

    def source_line(self, number: int) -> str:
        """Return one line of its cell or file, for a message."""
        return "".join(_lines(self.source)[number - 1 : number]).strip()[:160]

    @property
    def always_binds(self) -> bool:
        """Whether it replaces what its names held before, rather than perhaps doing so."""
        return isinstance(self.node, (*DEFINITIONS, ast.Assign, ast.AnnAssign)) and bool(self.code)

    @cached_property
    def text(self) -> str:
        """Its own source lines, or its syntax tree written out if it shares or indents them."""
        lines = _lines(self.source)[self.line - 1 : self.end_line]
        rest = "".join(lines[-1:]).encode()[self.node.end_col_offset or 0 :]
        if isinstance(self.node, IMPORTS) or self.node.col_offset or rest.lstrip()[:1] == b";":
            return ast.unparse(self.node)
        return "\n".join(lines)

    @cached_property
    def runnable(self) -> str:
        """Its text, or if that has IPython syntax in it, the Python that it stands for."""
        try:
            same = ast.dump(ast.parse(self.text)) == ast.dump(ast.Module([self.node], []))
        except SyntaxError:
            same = False
        return self.text if same else ast.unparse(self.node)

    @cached_property
    def code(self) -> CodeType | None:
        """Compiled as Python would, or None if it has a syntax error."""
        try:
            return None if self.problem else self._compile(0)
        except UNPARSABLE as error:
            self.problem = syntax_problem(self.text, self.line, error)
            return None

    def compiled(self, lazy_annotations: bool) -> CodeType:
        """Return its code, which must be valid Python. Lazy annotations are never evaluated."""
        # Most statements have no annotation, and compiling twice would be a waste.
        if lazy_annotations and self.has_annotations:
            return self._compile(__future__.annotations.compiler_flag)
        assert self.code
        return self.code

    def marshalled(self, lazy_annotations: bool) -> bytes:
        """Return `compiled` as bytes for a sandbox."""
        if lazy_annotations not in self._marshalled:
            self._marshalled[lazy_annotations] = marshal.dumps(self.compiled(lazy_annotations))
        return self._marshalled[lazy_annotations]

    @cached_property
    def has_annotations(self) -> bool:
        return any(
            getattr(node, "annotation", None) or getattr(node, "returns", None)
            for statement in self._nested
            for node in (statement, *_parameters(statement))
        )

    @cached_property
    def _nested(self) -> list[ast.stmt]:
        return list(nested_statements(self.node))

    def _compile(self, flags: int) -> CodeType:
        flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if isinstance(self.node, ast.Expr):  # so that its value can become `_`
                return compile(ast.Expression(self.node.value), self.label, "eval", flags, True)
            return compile(ast.Module([self.node], []), self.label, "exec", flags, True)

    @property
    def reads(self) -> frozenset[str]:
        """The globals that it reads, when it runs or when its functions are called."""
        return self.reads_now | self.reads_later

    @property
    def reads_now(self) -> frozenset[str]:
        return self._globals[0]

    @property
    def reads_later(self) -> frozenset[str]:
        return self._globals[1]

    @cached_property
    def _globals(self) -> tuple[frozenset[str], frozenset[str]]:
        now: set[str] = set(self.changes)
        later: set[str] = set()
        table = self._symbol_table() if self.code and not isinstance(self.node, IMPORTS) else None
        pending = [(table, now)] if table else []
        while pending:
            scope, names = pending.pop()
            if isinstance(scope, symtable.Function):
                names.update(scope.get_globals())
            else:
                names.update(s.get_name() for s in scope.get_symbols() if s.is_referenced())
            for inner in scope.get_children():
                deferred = isinstance(inner, symtable.Function)
                deferred = deferred and inner.get_name() not in _COMPREHENSIONS
                pending.append((inner, later if deferred else names))
        loop_variables = {name for name, how in self.binds.items() if how == "loop"}
        return frozenset(now - loop_variables), frozenset(later)

    def _symbol_table(self) -> symtable.SymbolTable | None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                # A definition's text is nearly always itself; other text may be IPython's.
                own = isinstance(self.node, DEFINITIONS) and self.node.name in self.text
                return symtable.symtable(self.text if own else ast.unparse(self.node), "", "exec")
            except UNPARSABLE:
                pass
            try:
                return symtable.symtable(ast.unparse(self.node), "", "exec")
            except UNPARSABLE:
                return None  # `await` outside a function: a plain run still grades it

    @cached_property
    def calls(self) -> frozenset[str]:
        """The plain names that it calls, or uses as decorators."""
        found: set[str] = set()
        for node in ast.walk(self.node):
            targets = [node.func] if isinstance(node, ast.Call) else []
            targets += getattr(node, "decorator_list", [])
            found.update(target.id for target in targets if isinstance(target, ast.Name))
        return frozenset(found)

    @cached_property
    def attributes(self) -> frozenset[str]:
        """The names that it takes from other objects or modules."""
        nodes = list(ast.walk(self.node))
        imported = {node.name for node in nodes if isinstance(node, ast.alias)}
        return frozenset(imported | {n.attr for n in nodes if isinstance(n, ast.Attribute)})

    @cached_property
    def imports(self) -> frozenset[str]:
        """The dotted names of the modules that it may import, also inside its functions."""
        found: set[str] = set()
        for node in self._nested:
            if isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                dot = "." * bool(node.module)
                found.update([module, *(f"{module}{dot}{alias.name}" for alias in node.names)])
        return frozenset(found)

    @cached_property
    def effects(self) -> frozenset[str]:
        """The globals that this function visibly sets or changes when it is called."""
        found: set[str] = set()
        for node in self._nested:
            if isinstance(node, ast.Global):
                found.update(node.names)
            else:
                found.update(
                    self.reads_later & {b.name for b in bound_by(node) if b.how in CHANGES}
                )
        return frozenset(found)

    def _find_bindings(self) -> None:
        for node in nested_statements(self.node, into_definitions=False):
            for name, how, _, value in bound_by(node):
                if how in CHANGES:
                    self.changes[name] = how
                elif how in ("assign", "loop"):
                    self.binds.setdefault(name, how)
                else:
                    self.binds[name] = how
                if value:
                    self.values[name] = value


def _parameters(node: ast.stmt) -> list[ast.arg | None]:
    if not (given := getattr(node, "args", None)):
        return []
    return [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]


@lru_cache(maxsize=4)
def _lines(source: str) -> list[str]:
    return source.split("\n")


def statements_in(source: str, label: str, in_package: bool = False) -> tuple[Statement, ...]:
    """Return the statements of a cell or file. Outside a package, imports are never relative."""
    return (_read_cached if len(source) < 4000 else _read)(source, label, in_package)


def _read(source: str, label: str, in_package: bool) -> tuple[Statement, ...]:
    return tuple(Statement(node, label, source) for node in parse(source, in_package))


# Most cells of a notebook are the handout's own, and the same for the whole class.
_read_cached = lru_cache(maxsize=512)(_read)
