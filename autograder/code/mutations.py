"""Small automatic changes to a solution, each of which should be a bug."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.FloorDiv: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_FUNCTION_PAIRS = (
    "sum:mean min:max minimum:maximum argmin:argmax all:any zeros:ones log:log2 floor:ceil"
)
_COUNTERPARTS = {
    a: b for pair in _FUNCTION_PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])
}
_REMOVABLE_FUNCTIONS = ("abs", "sqrt", "exp", "log", "tanh", "sign", "sort", "sorted")


@dataclass(frozen=True)
class Mutation:
    """One changed version of a text."""

    line: int
    """Counted from 1 within the text that was mutated."""
    after: str
    """The changed lines, joined into one."""
    text: str
    after_for_reading: str = ""
    """Like `after`, without brackets that the change does not need."""


def mutations(text: str, lines: set[int]) -> Iterator[Mutation]:
    """Yield every distinct mutation that starts on one of `lines`."""
    rows = text.encode().split(b"\n")
    seen = {ast.dump(ast.parse(text))}
    nodes = [n for n in _walk(ast.parse(text)) if getattr(n, "lineno", None) in lines]
    for node in sorted(nodes, key=lambda n: (n.lineno, n.col_offset)):
        for change in mutated_nodes(node):
            written = ast.unparse(change)
            before = rows[node.lineno - 1][: node.col_offset]
            rest = rows[node.end_lineno - 1][node.end_col_offset :]
            simple = isinstance(change, (ast.stmt, ast.Name, ast.Call, ast.Attribute, ast.Constant))
            row = before + (written if simple else f"({written})").encode() + rest
            mutated = b"\n".join([*rows[: node.lineno - 1], row, *rows[node.end_lineno :]]).decode()
            shape = _shape_of(mutated)
            if shape and shape not in seen:
                seen.add(shape)
                after = row.decode().strip()
                if isinstance(change, ast.Pass):
                    after = f"pass  # was: {rows[node.lineno - 1].decode().strip()}"
                bare = (before + written.encode() + rest).decode()
                same = _shape_of(mutated.replace(row.decode(), bare)) == shape
                yield Mutation(node.lineno, after, mutated, bare.strip() if same else after)


def _shape_of(text: str) -> str | None:
    """Return the syntax tree written out, or None if the text is not Python."""
    try:
        return ast.dump(ast.parse(text))
    except SyntaxError:
        return None


def _walk(node: ast.AST) -> Iterator[Any]:
    """Yield every node, except those in the wording of error messages."""
    yield node
    if not isinstance(node, (ast.Raise, ast.JoinedStr)):
        for child in ast.iter_child_nodes(node):
            yield from _walk(child)


def with_fields(node: Any, **fields: Any) -> Any:
    """Return a shallow copy of `node` in which these fields are replaced."""
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def mutated_nodes(node: Any) -> Iterator[ast.AST]:
    """Yield the nodes that a mutation may put in the place of `node`."""
    if isinstance(node, (ast.BinOp, ast.AugAssign, ast.BoolOp)):
        yield from (with_fields(node, op=other()) for other in _OPERATORS.get(type(node.op), ()))
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    elif isinstance(node, ast.BoolOp):
        yield from node.values
    elif isinstance(node, ast.Compare):
        for at, operator in enumerate(node.ops):
            for other in _OPERATORS[type(operator)]:
                yield with_fields(node, ops=[*node.ops[:at], other(), *node.ops[at + 1 :]])
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Constant):
        if isinstance(node.value, bool):
            yield ast.Constant(not node.value)
        elif isinstance(node.value, int):
            yield from map(ast.Constant, [node.value + 1, node.value - 1][: 1 + (node.value > 0)])
        elif isinstance(node.value, float):
            yield ast.Constant(node.value + 1)
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield node.value
    elif isinstance(node, ast.Call):
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if name in _COUNTERPARTS and (isinstance(node.func, ast.Attribute) or name != "sum"):
            function = copy.copy(node.func)
            setattr(
                function,
                "attr" if isinstance(function, ast.Attribute) else "id",
                _COUNTERPARTS[name],
            )
            yield with_fields(node, func=function)
        if name in _REMOVABLE_FUNCTIONS and node.args:
            yield node.args[0]
        if any(keyword.arg == "axis" for keyword in node.keywords):
            yield with_fields(
                node, keywords=[keyword for keyword in node.keywords if keyword.arg != "axis"]
            )
    effect = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    if effect or isinstance(node, (ast.AugAssign, ast.Raise, ast.Break, ast.Continue)):
        yield ast.Pass()
