"""Find which data a model learns from, and which it is only tested on.

A score on a test set takes few values, so a model that has seen that set often gets the right one.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Iterator

from .program import Program
from .statements import Statement

FITTING = ("fit", "fit_transform", "fit_predict", "partial_fit")
TESTING = ("predict", "predict_proba", "decision_function", "score", "transform")
_STATISTICS = ("mean", "std", "median", "min", "max")
_NOT_ALL_ROWS = ("loc", "iloc", "query", "sample", "head", "tail", "index", "columns", "shape")


def data_given_to(
    methods: Collection[str], statement: Statement, program: Program, data: Collection[str]
) -> Iterator[tuple[ast.Call, set[str]]]:
    """Yield each call of these methods, with the names of `data` that its first argument holds."""
    for call in ast.walk(statement.node) if statement.attributes.intersection(methods) else ():
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") in methods:
            first = [*call.args, *(named.value for named in call.keywords if named.arg == "X")][:1]
            yield call, _sources(first, program.statements.index(statement), program, data)


def leaks(
    statements: Iterable[Statement], program: Program, data: Collection[str], held_out: set[str]
) -> Iterator[tuple[Statement, ast.Call, str]]:
    """Yield each call that learns from one of the `held_out` names among `data`, with that name."""
    for statement in statements:
        for call, names in data_given_to(FITTING, statement, program, data):
            yield from ((statement, call, name) for name in sorted(names & held_out))
        for node in ast.walk(statement.node):  # scaling or filling in by hand
            match node:
                case ast.Call(ast.Attribute(ast.Name(name), method)) if method in _STATISTICS:
                    yield from [(statement, node, name)] * (name in held_out)


def _sources(nodes: list[ast.expr], at: int, program: Program, data: Collection[str]) -> set[str]:
    """Return the names of `data` whose rows all go into expressions, through plain assignments."""
    pending: list[tuple[ast.AST, int]] = [(node, at) for node in nodes]
    found, seen = set(), set()
    while pending:
        node, at = pending.pop()
        if not isinstance(node, ast.Name):
            pending += [(part, at) for part in ast.iter_child_nodes(node) if _keeps_rows(node)]
        elif node.id in data:
            found.add(node.id)
        else:
            # The statement itself may assign the name, in a loop or from its earlier value.
            for index in [index for index in program.binders(node.id) if index <= at][-2:][::-1]:
                value = program.statements[index].values.get(node.id)
                if value and (node.id, index) not in seen:
                    seen.add((node.id, index))
                    pending.append((value, index))
                if index < at:
                    break
    return found


def _keeps_rows(node: ast.AST) -> bool:
    match node:
        case ast.Subscript(slice=ast.Tuple([rows, *_]) | rows):
            return ast.unparse(rows) == ":" or isinstance(rows, (ast.Constant, ast.List, ast.Name))
        case ast.Call(ast.Attribute(attr="drop"), keywords=named):
            return any(keyword.arg in ("columns", "axis") for keyword in named)
        case ast.Call(ast.Name("len")):
            return False
    return getattr(node, "attr", "") not in _NOT_ALL_ROWS
