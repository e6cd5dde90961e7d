"""Small questions about Python syntax trees, and ways to build them."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*DEFINITIONS, ast.Lambda, *COMPREHENSIONS)


def parse_cell(source: str) -> list[ast.stmt]:
    """Return a cell's statements without its IPython commands. Raises SyntaxError."""
    try:
        return ast.parse(source).body
    except SyntaxError:
        source = re.sub(r"(?m)^(\s*)%time[ \t]+", r"\1", source)
        source = re.sub(r"(?m)^(\s*)(?:[%!?]\S.*|! .*|[\w.]+\?+)$", r"\1pass", source)
        return [s for s in ast.parse(source).body if not isinstance(s, ast.Pass)]


def statement(template: str, **parts: ast.AST) -> Any:
    """Parse one statement, and put each of `parts` in place of the name that it is given for."""
    return substitute(ast.parse(template).body[0], parts)


def expression(template: str, **parts: ast.AST) -> Any:
    """Like `statement`, for an expression."""
    return statement(template, **parts).value


def text_of(node: ast.AST) -> str:
    return ast.unparse(ast.fix_missing_locations(node))


def rewrite(node: Any, change: Callable[[Any], Any]) -> Any:
    """Return a copy of `node` in which `change` has replaced each node, innermost first.

    `change` may return a list in place of a statement.
    """

    class Rewriter(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            self.generic_visit(node)
            if getattr(node, "body", None) == []:
                node.body = [ast.Pass()]  # type: ignore[attr-defined]
            return change(node)

    if isinstance(node, list):
        return Rewriter().generic_visit(ast.Module(copy.deepcopy(node), [])).body  # type: ignore[attr-defined]
    return Rewriter().visit(copy.deepcopy(node))


def substitute(node: Any, parts: Mapping[str, ast.AST]) -> Any:
    """Return a copy of `node` with the names in `parts` replaced."""
    return rewrite(
        node, lambda n: copy.deepcopy(parts.get(n.id, n)) if isinstance(n, ast.Name) else n
    )


def rename(statements: list[ast.stmt], names: Mapping[str, str]) -> list[ast.stmt]:
    """Return a copy of `statements` with variables and parameters renamed."""

    def change(node: Any) -> Any:
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)
        elif isinstance(node, DEFINITIONS):
            node.name = names.get(node.name, node.name)
        return node

    return rewrite(statements, change)


def walk(nodes: ast.AST | Iterable[ast.AST]) -> Iterator[Any]:
    for node in [nodes] if isinstance(nodes, ast.AST) else nodes:
        yield from ast.walk(node)


def root_name(node: ast.AST) -> str:
    """Return `a` for `a.b[0].c`, and "" where the chain does not start with a name."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def called_name(node: ast.AST) -> str:
    """Return `c` for the calls `c()` and `a.b.c()`, and "" for anything else."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", None) or getattr(function, "id", "")


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def names_bound(node: ast.AST) -> set[str]:
    """Return the names that `node` binds or deletes in the scope where it stands."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, _SCOPES):
        return set()
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Load) else {node.id}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    own = {node.name} if isinstance(node, ast.ExceptHandler) and node.name else set()
    return own.union(*map(names_bound, ast.iter_child_nodes(node)))


def names_read(nodes: ast.AST | Iterable[ast.AST]) -> set[str]:
    """Return the names whose earlier values `nodes` need, taking the nodes in order."""
    if isinstance(nodes, ast.Name):
        return set() if isinstance(nodes.ctx, ast.Store) else {nodes.id}
    if isinstance(nodes, (ast.Global, ast.Nonlocal)):
        return set(nodes.names)
    if isinstance(nodes, ast.AugAssign):
        return {root_name(nodes.target)} | names_read(nodes.target) | names_read(nodes.value)
    if isinstance(nodes, (ast.Assign, ast.AnnAssign)):
        return set().union(*map(names_read, ast.iter_child_nodes(nodes)))
    if isinstance(nodes, ast.For):
        return names_read([nodes.iter, nodes.target, *nodes.body, *nodes.orelse])
    if isinstance(nodes, ast.ExceptHandler):
        return names_read(ast.iter_child_nodes(nodes)) - {nodes.name}
    if isinstance(nodes, COMPREHENSIONS):
        loops = [part for g in nodes.generators for part in (g.iter, g.target, *g.ifs)]
        return names_read([*loops, *comprehension_results(nodes)])
    if isinstance(nodes, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
        return _names_read_by_function(nodes)
    if isinstance(nodes, ast.ClassDef):
        return names_read(ast.iter_child_nodes(nodes)) - {nodes.name}
    read: set[str] = set()
    bound: set[str] = set()
    for node in ast.iter_child_nodes(nodes) if isinstance(nodes, ast.AST) else nodes:
        read |= names_read(node) - bound
        bound |= names_bound(node)
    return read


def _names_read_by_function(function: Any) -> set[str]:
    body = function.body if isinstance(function.body, list) else [function.body]
    parameters = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    outer = {n for s in walk(body) if isinstance(s, (ast.Global, ast.Nonlocal)) for n in s.names}
    local = parameters.union(*map(names_bound, body), names_bound(function)) - outer
    outside = [function.args, *getattr(function, "decorator_list", ())]
    return names_read(outside) | (names_read(body) - local)


def comprehension_results(node: Any) -> list[ast.expr]:
    return [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
