"""The only functions that the guard calls outside the sandbox. None of them runs its input."""

from __future__ import annotations

import ast
from collections.abc import Mapping


def _in(module: str, names: str) -> set[str]:
    return {f"{module}.{name}".lstrip(".") for name in names.split()}


_CAMEL = (
    "Equal NotEqual AlmostEqual NotAlmostEqual True False In NotIn Greater GreaterEqual Less "
    "LessEqual CountEqual ListEqual TupleEqual SetEqual DictEqual SequenceEqual"
)
_SNAKE = "equal not_equal almost_equal true false in greater greater_equal less less_equal equals"

ASSERTIONS = {
    *(f"unittest.assert{name}" for name in _CAMEL.split()),
    *(f"nose.tools.assert_{name}" for name in _SNAKE.split()),
    *_in("nose.tools", "ok_ eq_"),
    *_in("numpy.testing", "assert_allclose assert_equal assert_almost_equal assert_approx_equal"),
    *_in("numpy.testing", "assert_array_equal assert_array_almost_equal assert_array_less"),
    *_in("pandas.testing", "assert_frame_equal assert_series_equal assert_index_equal"),
}
"""Each raises an exception if what it compares is wrong."""

COMPARISONS = {
    *_in("numpy", "allclose isclose array_equal array_equiv"),
    *_in("math", "isclose"),
    *_in("pytest", "approx"),
}

CALCULATIONS = {
    *_in("", "abs all any bool float len max min round set sorted sum"),
    *_in("math", "fabs sqrt"),
    *_in("numpy", "abs absolute all any around array asarray fabs max maximum mean min minimum"),
    *_in("numpy", "round sqrt square sum count_nonzero"),
    *_in("numpy.linalg", "norm"),
}

METHODS = {"abs", "all", "any", "equals", "flatten", "item", "max", "mean", "min", "ravel", "sum"}


def library_name(function: ast.expr, imports: Mapping[str, str]) -> str:
    """Return the dotted name of what an expression takes from a library, as far as it says so."""
    if isinstance(function, ast.Name):
        return imports.get(function.id, function.id)
    if not isinstance(function, ast.Attribute):
        return "?"
    if f"unittest.{function.attr}" in ASSERTIONS:  # on `self`, or on any other TestCase
        return f"unittest.{function.attr}"
    return f"{library_name(function.value, imports)}.{function.attr}"


def is_costly(node: ast.AST) -> bool:
    """Return whether an operator could take hours on a short input, as `9 ** x` could."""
    if not isinstance(node, ast.BinOp):
        return False
    if isinstance(node.op, (ast.Pow, ast.LShift)):
        return not isinstance(getattr(node.right, "operand", node.right), ast.Constant)
    sides = node.left, node.right
    return any(
        isinstance(s, (ast.List, ast.Tuple)) or type(getattr(s, "value", 0)) is str for s in sides
    )
