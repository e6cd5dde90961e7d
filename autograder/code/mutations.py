"""Small automatic changes to a solution, each of which should be a bug."""

from __future__ import annotations

import ast
import copy
import re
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
NUDGE = 0.01
_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_WHOLE_ONLY = "(lambda v: 1 / 0 if __import__('numpy').any(v % 1 > 0) else v)({})"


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
    if_fractions: str = ""
    """If it moves a threshold: a text that fails where that is compared with a fraction.

    Among whole numbers, a small move changes nothing that `<` for `<=` does not.
    """


def mutations(text: str, lines: set[int]) -> Iterator[Mutation]:
    """Yield every distinct mutation that starts on one of `lines`."""
    rows = text.encode().split(b"\n")
    seen = {ast.dump(ast.parse(text))}
    nodes = [n for n in _walk(ast.parse(text)) if getattr(n, "lineno", None) in lines]
    for node in sorted(nodes, key=lambda n: (n.lineno, n.col_offset)):
        changes = [(change, None) for change in mutated_nodes(node)]
        for change, probe in [*changes, *_moved_thresholds(node)]:
            written = ast.unparse(change)
            simple = isinstance(change, (ast.stmt, ast.Name, ast.Call, ast.Attribute, ast.Constant))
            after, mutated = _replaced(rows, node, written if simple else f"({written})")
            shape = _shape_of(mutated)
            if shape and shape not in seen:
                seen.add(shape)
                if isinstance(change, ast.Pass):
                    after = f"pass  # was: {rows[node.lineno - 1].decode().strip()}"
                bare, without_brackets = _replaced(rows, node, written)
                for_reading = bare if _shape_of(without_brackets) == shape else after
                probing = _replaced(rows, node, f"({ast.unparse(probe)})")[1] if probe else ""
                yield Mutation(node.lineno, after, mutated, for_reading, probing)


def _replaced(rows: list[bytes], node: Any, new: str) -> tuple[str, str]:
    """Return the changed line and the whole text, with `new` in the place of a node."""
    before, rest = rows[node.lineno - 1], rows[node.end_lineno - 1]
    row = before[: node.col_offset] + new.encode() + rest[node.end_col_offset :]
    whole = b"\n".join([*rows[: node.lineno - 1], row, *rows[node.end_lineno :]])
    return row.decode().strip(), whole.decode()


def _moved_thresholds(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Yield a comparison with its number moved a little, and one that fails on any fraction."""
    if not isinstance(node, ast.Compare):
        return
    sides = [node.left, *node.comparators]

    def with_side(at: int, source: str) -> ast.AST:
        left, *others = (
            ast.parse(source, mode="eval").body if n == at else side for n, side in enumerate(sides)
        )
        return with_fields(node, left=left, comparators=others)

    for at, operator in enumerate(node.ops):
        for number, other in ((at, at + 1), (at + 1, at)) if isinstance(operator, _ORDERS) else ():
            written = ast.unparse(sides[number])
            # A smaller one is a tolerance, and any near it will do.
            if _NUMBER.fullmatch(written) and not 0 < abs(value := float(written)) < 10 * NUDGE:
                probe = with_side(other, _WHOLE_ONLY.format(ast.unparse(sides[other])))
                for moved in (value + NUDGE, value - NUDGE):
                    yield with_side(number, repr(round(moved, 9))), probe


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
