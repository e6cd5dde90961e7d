"""The small changes to an expression that undo the usual slips."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from autograder.code.mutations import mutated_nodes, with_fields
from autograder.debugging.edits.sites import fill

# Functions and methods that get used in each other's place.
_CONFUSED = [
    "sum mean max min prod median cumsum",
    "mean std var",
    "max maximum argmax",
    "min minimum argmin",
    "max argmin",
    "log log2 log10 log1p exp",
    "exp expm1 tanh",
    "sqrt square abs sign",
    "floor ceil round",
    "sort argsort unique",
    "dot outer multiply inner matmul",
    "vstack hstack column_stack array stack concatenate",
    "zeros ones empty eye",
    "zeros_like ones_like",
    "inv pinv",
    "tile repeat",
    "append extend",
    "all any",
    "isclose allclose equal",
    "sum count_nonzero",
    "size ndim",
    "keys values",
    "count size nunique sum",
    "std sem",
    "nlargest nsmallest head tail",
    "idxmax idxmin argmax max",
    "loc iloc",
    "fit_transform transform",
    "predict predict_proba decision_function",
    "relu tanh sigmoid",
    "softmax log_softmax",
]
_CONFUSED_BUILTINS = ["min max sum len", "int float round abs", "list set sorted", "all any"]
_AXIS_FUNCTIONS = {
    *("sum", "mean", "max", "min", "prod", "median", "std", "var", "argmax", "argmin", "norm"),
    *("sort", "argsort", "cumsum", "any", "all", "unique", "concatenate", "stack", "repeat"),
}
_KEYWORDS = {
    "axis=0": _AXIS_FUNCTIONS,
    "axis=1": _AXIS_FUNCTIONS,
    "axis=-1": _AXIS_FUNCTIONS,
    "dim=1": {"sum", "mean", "argmax", "softmax", "log_softmax"},
    "keepdims=True": _AXIS_FUNCTIONS,
    "ddof=1": {"std", "var"},
    "replace=False": {"choice", "sample"},
    "dtype=float": {
        "array",
        "asarray",
        "zeros_like",
        "ones_like",
        "empty_like",
        "full",
        "full_like",
    },
    "kind='stable'": {"argsort"},
    "side='right'": {"searchsorted"},
    "reverse=True": {"sorted", "sort"},
    "ascending=False": {"sort_values", "sort_index"},
    "normalize=True": {"value_counts"},
    "how='left'": {"merge"},
}
_MORE_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Mult],
    ast.Sub: [ast.Div],
    ast.Mult: [ast.MatMult, ast.Pow, ast.Add],
    ast.Div: [ast.Sub],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.BitXor: [ast.Pow],
    ast.Lt: [ast.GtE, ast.NotEq, ast.Eq],
    ast.LtE: [ast.Gt, ast.Eq],
    ast.Gt: [ast.LtE, ast.NotEq, ast.Eq],
    ast.GtE: [ast.Lt, ast.Eq],
    ast.Eq: [ast.LtE, ast.GtE, ast.Lt, ast.Gt],
    ast.NotEq: [ast.Lt, ast.Gt],
}
_LIBRARIES = ("np", "pd", "plt", "sns", "torch", "math", "self")
_CONSTANTS = (0, 1, -1, 2, 0.5, float("inf"), float("-inf"))

COMMON_WRAPPERS = [
    *("-_0", "_0 + 1", "_0 - 1", "_0 ** 2", "2 * _0", "_0 / 2", "_0.T", "abs(_0)"),
    *("np.sqrt(_0)", "_0[:, None]", "_0.copy()"),
]
RARE_WRAPPERS = [
    *("np.sum(_0)", "np.mean(_0)", "np.log(_0)", "np.exp(_0)", "np.sign(_0)", "np.sort(_0)"),
    *("np.unique(_0)", "np.maximum(_0, 0)", "1.0 * _0", "np.ravel(_0)", "1 - _0", "1 / _0"),
    *("len(_0)", "int(_0)", "_0[0]", "_0[::-1]", "np.array(_0)", "_0 > 0", "np.argsort(_0)"),
]
"""Templates for a step that was left out. `np` stands for the student's name for NumPy."""


def rewrites(node: Any) -> Iterator[ast.AST]:
    """Yield versions of the expression that have one operator, name or bracket changed."""
    yield from mutated_nodes(node)
    if isinstance(node, ast.Constant):
        yield from _other_constants(node.value)
    elif isinstance(node, ast.Attribute):
        yield from (with_fields(node, attr=name) for name in _confused_with(node.attr, _CONFUSED))
    elif isinstance(node, ast.Name):
        yield from (with_fields(node, id=n) for n in _confused_with(node.id, _CONFUSED_BUILTINS))
    elif isinstance(node, ast.BinOp):
        yield from _rewritten_arithmetic(node)
    elif isinstance(node, ast.Compare) and len(node.ops) == 1:
        yield from (with_fields(node, ops=[op]) for op in more_operators(node.ops[0]))
    elif isinstance(node, ast.Call):
        yield from _rewritten_calls(node)
    elif isinstance(node, ast.IfExp):
        yield from (node.body, node.orelse, with_fields(node, body=node.orelse, orelse=node.body))
    elif isinstance(node, (ast.Tuple, ast.List)):
        yield from (with_fields(node, elts=items) for items in _with_two_swapped(node.elts))
    elif isinstance(node, ast.Slice):
        yield from _rewritten_slices(node)
    elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        yield node.value
        if not isinstance(node.slice, ast.Tuple):
            yield with_fields(node, slice=ast.Tuple([ast.Slice(), node.slice], ast.Load()))
    elif isinstance(node, (ast.ListComp, ast.GeneratorExp)) and node.generators[0].ifs:
        first, *others = node.generators
        yield with_fields(node, generators=[with_fields(first, ifs=[]), *others])


def more_operators(operator: ast.AST) -> list[ast.AST]:
    """Return the operators that may have been meant, beyond those that a mutation tries."""
    return [other() for other in _MORE_OPERATORS.get(type(operator), ())]


def _confused_with(name: str, groups: list[str]) -> list[str]:
    others = (other for group in groups if name in group.split() for other in group.split())
    return [other for other in dict.fromkeys(others) if other != name]


def _other_constants(value: Any) -> Iterator[ast.AST]:
    if type(value) is str:  # an aggregate, as in `agg("sum")`
        yield from map(ast.Constant, _confused_with(value, _CONFUSED))
    if type(value) in (int, float):
        others = [*_CONSTANTS, -value, 2 * value]
        if type(value) is float:  # a tolerance, or a number that was meant to be whole
            others += [value / 1000, value * 1000]
        else:
            others += [float(value)]
        by_text = {repr(other): other for other in others if repr(other) != repr(value)}
        yield from map(ast.Constant, by_text.values())


def _with_two_swapped(items: list[Any]) -> Iterator[list[Any]]:
    for first in range(min(len(items), 6)):
        for second in range(first + 1, min(len(items), 6)):
            swapped = list(items)
            swapped[first], swapped[second] = items[second], items[first]
            yield swapped


def _rewritten_arithmetic(node: ast.BinOp) -> Iterator[ast.AST]:
    left, right = node.left, node.right
    yield from (with_fields(node, op=operator) for operator in more_operators(node.op))
    if not isinstance(node.op, (ast.Add, ast.Mult)):
        yield with_fields(node, left=right, right=left)
    if isinstance(node.op, ast.MatMult):
        yield fill("(_0).T", node)
    # Brackets in another place: (a + b) * c and a + (b * c), or f(a) + b and f(a + b).
    if isinstance(left, ast.BinOp):
        yield with_fields(left, right=with_fields(node, left=left.right))
        yield with_fields(left, left=with_fields(node, left=left.left))
    if isinstance(right, ast.BinOp):
        yield with_fields(right, left=with_fields(node, right=right.left))
        yield with_fields(right, right=with_fields(node, right=right.right))
    for side, operand in (("left", left), ("right", right)):
        for inner in operands(operand):
            yield _with_operand(operand, inner, with_fields(node, **{side: inner}))


def _rewritten_calls(node: ast.Call) -> Iterator[ast.AST]:
    name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    yield from node.args[:2]
    if node.args and isinstance(node.args[0], ast.List):  # one of several that are joined
        yield from node.args[0].elts[:3]
    yield from (with_fields(node, args=arguments) for arguments in _with_two_swapped(node.args))
    if len(node.args) > 1:
        yield with_fields(node, args=node.args[:-1])
    if name == "range":
        yield with_fields(node, args=node.args[1:] or [ast.Constant(1), *node.args])
        last = fill("_0 + 1", node.args[0]) if len(node.args) == 1 else None
        if last:
            yield with_fields(node, args=[ast.Constant(1), last])
    for keyword in node.keywords:
        yield with_fields(node, keywords=[k for k in node.keywords if k is not keyword])
    for text, functions in _KEYWORDS.items():
        if name in functions and all(k.arg != text.partition("=")[0] for k in node.keywords):
            yield with_fields(node, keywords=node.keywords + fill(f"f({text})").keywords)
    for inner in operands(node):
        yield inner
        # Two steps in the other order: f(g(x)) and g(f(x)), or f(a + b) and f(a) + b.
        for innermost in operands(inner):
            yield _with_operand(inner, innermost, _with_operand(node, inner, innermost))
        if isinstance(inner, ast.BinOp):
            yield with_fields(inner, left=_with_operand(node, inner, inner.left))
            yield with_fields(inner, right=_with_operand(node, inner, inner.right))


def operands(node: ast.AST) -> list[ast.expr]:
    """Return what a call or a sign acts on: its first argument, or the object of its method."""
    if isinstance(node, ast.UnaryOp):
        return [node.operand]
    if not isinstance(node, ast.Call):
        return []
    owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
    return node.args[:1] + [o for o in owner if getattr(o, "id", "") not in _LIBRARIES]


def _with_operand(node: Any, old: ast.expr, new: ast.expr) -> Any:
    """Return `node` with `new` in the place of `old`, which is one of its `operands`."""
    if isinstance(node, ast.UnaryOp):
        return with_fields(node, operand=new)
    if node.args and node.args[0] is old:
        return with_fields(node, args=[new, *node.args[1:]])
    return with_fields(node, func=with_fields(node.func, value=new))


def _rewritten_slices(node: ast.Slice) -> Iterator[ast.AST]:
    lower, upper = node.lower, node.upper
    if lower and upper:
        yield from (with_fields(node, lower=None), with_fields(node, upper=None))
        for shift in ("_0 - 1", "_0 + 1"):
            yield with_fields(node, lower=fill(shift, lower), upper=fill(shift, upper))
    elif lower or upper:
        yield with_fields(node, lower=upper, upper=lower)
        bound = lower or upper
        assert bound
        flipped = bound.operand if isinstance(bound, ast.UnaryOp) else fill("-_0", bound)
        yield with_fields(node, lower=upper and flipped, upper=lower and flipped)
