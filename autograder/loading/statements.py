"""What each top-level statement defines, changes and reads."""

from __future__ import annotations
import __future__

import ast
import dis
import marshal
import sys
import warnings
from collections.abc import Iterator
from functools import cached_property, lru_cache
from types import CodeType

from autograder.loading.parse import Broken, broken, parse

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LOAD_NAME, _LOAD_GLOBAL = dis.opmap["LOAD_NAME"], dis.opmap["LOAD_GLOBAL"]
_GLOBAL_SHIFT = int(sys.version_info >= (3, 11))
_IS_FUNCTION = 0x1


class Statement:
    """One top-level statement. Everything costly is worked out only when asked for."""

    def __init__(self, node: ast.stmt | Broken, label: str, source: str) -> None:
        self.label, self.source = label, source
        self.binds: dict[str, str] = {}
        """How it binds each name: def, module, import, assign or loop."""
        self.changes: dict[str, str] = {}
        """How it may change each name's object: set (an item or attribute), call or pass."""
        self.broken = node if isinstance(node, Broken) else None
        self.node = ast.Pass(lineno=node.line, col_offset=0) if isinstance(node, Broken) else node
        self.line = min(n.lineno for n in [self.node, *getattr(node, "decorator_list", [])])
        if not self.broken:
            self._scan(self.node)
        elif self.broken.name:
            self.binds[self.broken.name] = "def"

    @property
    def place(self) -> str:
        return f"{self.label}, line {self.line}"

    @property
    def certain(self) -> bool:
        """Whether it replaces what its names held before, rather than perhaps doing so."""
        return isinstance(self.node, (*DEFINITIONS, ast.Assign, ast.AnnAssign)) and bool(self.code)

    @cached_property
    def text(self) -> str:
        if isinstance(self.node, (ast.Import, ast.ImportFrom)) or self.node.col_offset:
            return ast.unparse(self.node)
        end = self.node.end_lineno or self.line
        return "\n".join(_lines(self.source)[self.line - 1 : end])

    @property
    def runnable(self) -> str:
        """Its text, or if that has IPython syntax in it, the Python that it stands for."""
        try:
            ast.parse(self.text)
        except SyntaxError:
            return ast.unparse(self.node)
        return self.text

    @cached_property
    def code(self) -> CodeType | None:
        if self.broken:
            return None
        # Annotations are never evaluated, so one that names a missing import costs nothing.
        flags = __future__.annotations.compiler_flag
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return compile(ast.Module([self.node], []), self.label, "exec", flags, True)
        except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError) as error:
            self.broken = broken(self.text, self.line, error)
            return None

    @cached_property
    def compiled(self) -> bytes:
        return marshal.dumps(self.code)

    @cached_property
    def reads(self) -> tuple[frozenset[str], frozenset[str]]:
        """The globals that it reads when it runs, and those that its functions read later."""
        now: set[str] = set()
        later: set[str] = set()
        pending = [(self.code, now)] if self.code else []
        while pending:
            code, names = pending.pop()
            names.update(_globals_read(code))
            for inner in code.co_consts:
                if type(inner) is CodeType:
                    inline = inner.co_name.endswith(("comp>", "expr>"))
                    deferred = inner.co_flags & _IS_FUNCTION and not inline
                    pending.append((inner, later if deferred else names))
        return frozenset(now), frozenset(later)

    @cached_property
    def calls(self) -> frozenset[str]:
        """The names, and the `.methods`, that it calls anywhere."""
        found = set()
        for node in ast.walk(self.node):
            targets = [node.func] if isinstance(node, ast.Call) else []
            for target in targets + getattr(node, "decorator_list", []):
                found.add(target.id if isinstance(target, ast.Name) else f".{_last(target)}")
        return frozenset(found)

    @cached_property
    def effects(self) -> frozenset[str]:
        """The globals that this function sets or changes when it is called."""
        if not isinstance(self.node, ast.FunctionDef):
            return frozenset()
        found = set()
        for node in ast.walk(self.node):
            if isinstance(node, ast.Global):
                found.update(node.names)
            elif isinstance(node, ast.stmt):
                found.update(self.reads[1] & {n for n, how in _changes(node) if how != "pass"})
        return frozenset(found)

    def _scan(self, top: ast.AST) -> None:
        pending = [(top, "assign")]
        while pending:
            node, how = pending.pop()
            if isinstance(node, ast.stmt):
                self.changes.update(_changes(node))
            if isinstance(node, DEFINITIONS):
                self.binds[node.name] = "def"
            elif isinstance(node, ast.Import):
                self.binds.update({a.asname or a.name.split(".")[0]: "module" for a in node.names})
            elif isinstance(node, ast.ImportFrom):
                self.binds.update({alias.asname or alias.name: "import" for alias in node.names})
            elif isinstance(node, ast.Name):
                if isinstance(node.ctx, ast.Store):
                    self.binds.setdefault(node.id, how)
            elif isinstance(node, ast.AnnAssign) and node.value is None:
                continue
            elif not isinstance(node, _SCOPES):
                target = node.target if isinstance(node, ast.For) else None
                pending += [(c, "loop" if c is target else how) for c in ast.iter_child_nodes(node)]


def _changes(node: ast.stmt) -> Iterator[tuple[str, str]]:
    for decorator in getattr(node, "decorator_list", []):
        # @add_to_class(Model) attaches a method; @table.register changes the table.
        for argument in getattr(decorator, "args", []):
            yield _root(argument), "set"
        if isinstance(getattr(decorator, "func", decorator), ast.Attribute):
            yield _root(decorator), "call"
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)):
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            for part in getattr(target, "elts", [target]):
                if isinstance(part, (ast.Attribute, ast.Subscript)):
                    yield _root(part), "set"
    elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        if call.args and _root(call.func) not in ("print", "display", "plt"):
            yield _root(call.args[0]), "set" if _last(call.func) == "setattr" else "pass"
        if isinstance(call.func, ast.Attribute):
            yield _root(call.func), "call"


def _root(node: ast.AST) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", "")


def _last(node: ast.AST) -> str:
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _globals_read(code: CodeType) -> Iterator[str]:
    """Read from the bytecode: the compiler has already settled every scope, and this is quick."""
    raw = code.co_code
    operations = raw[::2]
    for operation, shift in ((_LOAD_NAME, 0), (_LOAD_GLOBAL, _GLOBAL_SHIFT)):
        at = operations.find(operation)
        while at >= 0:
            argument = raw[2 * at + 1]
            if at and operations[at - 1] == dis.EXTENDED_ARG:
                argument |= raw[2 * at - 1] << 8
            yield code.co_names[argument >> shift]
            at = operations.find(operation, at + 1)


@lru_cache(maxsize=4)
def _lines(source: str) -> list[str]:
    return source.split("\n")


def statements_in(source: str, label: str) -> tuple[Statement, ...]:
    return (_remembered if len(source) < 4000 else _read)(source, label)


def _read(source: str, label: str) -> tuple[Statement, ...]:
    return tuple(Statement(node, label, source) for node in parse(source))


# Most cells of a notebook are the handout's own, and the same for the whole class.
_remembered = lru_cache(maxsize=256)(_read)
