"""Tell from its text why a test cannot fail a wrong answer."""

from __future__ import annotations

import ast
import re
from typing import Any

from autograder.course.author_tests.allowed import CALCULATIONS, COMPARISONS, library_name
from autograder.course.author_tests.surroundings import imported_names
from autograder.run.author_tests.parsing import trees_of

_SHOWS = re.compile(r"print|display|.*\.show")
_KEEPS_ITS_RESULT = re.compile(r"doctest\.\w+|.*TextTestRunner.*|unittest\.main|ipytest\.run")


def why_it_cannot_fail(test: dict[str, Any]) -> str:
    """Return the cause as the end of a sentence, or nothing if the test may well fail."""
    if test.get("free") or (test["style"] == "cell" and test.get("out_of")):
        return ""
    tops = [node for nodes in trees_of(test).values() for node in nodes]
    nodes = [node for top in tops for node in ast.walk(top)]
    if test["style"] == "doctest":  # whatever it shows is compared
        is_constant = all(type(getattr(top, "value", None)) is ast.Constant for top in tops)
        return "it looks at no answer" if is_constant else ""
    if any(isinstance(node, ast.arg) and node.arg.startswith("set_") for node in nodes):
        return ""  # it sets a score
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    mentioned = {getattr(node, "id", "") or getattr(node, "attr", "") for node in nodes}
    imports = {"np": "numpy", **imported_names(tops)}
    causes = []
    for node in nodes:
        outers = [node]
        while outers[-1] in parents:
            outers.append(parents[outers[-1]])
        cause = _why_idle(node, imports, tops)
        if cause is None:
            continue
        if not cause and test["style"] == "cell":
            functions = (n.name for n in outers if isinstance(n, ast.FunctionDef))
            uncalled = next((name for name in functions if name not in mentioned), "")
            cause = uncalled and f"it defines `{uncalled}` and never calls it"
        if not cause and any(map(_swallows, outers[1:], outers)):
            cause = "its `except` catches the failure and carries on"
        if not cause:
            return ""
        causes.append(cause)
    return causes[0] if causes else "it has no `assert`, so it only shows values"


def _why_idle(node: Any, imports: dict[str, str], tops: list[ast.stmt]) -> str | None:
    """Return None if a statement checks nothing, nothing if it may, or why its check is void."""
    if isinstance(node, ast.Assert):
        if isinstance(node.test, ast.Tuple):
            return "it asserts a pair in brackets, which is always true"
        is_constant = isinstance(node.test, ast.Constant) and node.test.value
        return "it asserts a constant" if is_constant else ""
    if isinstance(node, (ast.Raise, ast.With)):
        return ""
    if not isinstance(node, ast.Expr):
        return None
    name = library_name(node.value.func, imports) if isinstance(node.value, ast.Call) else ""
    if isinstance(node.value, (ast.Compare, ast.BoolOp)) or name in COMPARISONS | CALCULATIONS:
        return f"`{ast.unparse(node)[:60]}` has no `assert` before it"
    if _KEEPS_ITS_RESULT.fullmatch(name):
        return f"`{name}` only prints its result"
    is_own = any(isinstance(top, ast.FunctionDef) and top.name == name for top in tops)
    return "" if name and not (is_own or _SHOWS.fullmatch(name)) else None


def _swallows(outer: ast.AST, inner: ast.AST) -> bool:
    """Return whether `outer` is a `try` that catches a failed assertion in its body."""
    if not isinstance(outer, ast.Try) or inner not in outer.body:
        return False
    return any(
        re.search(
            r"\b(|Base)Exception\b|AssertionError|^None$", ast.unparse(h.type or ast.Constant(None))
        )
        and all(
            isinstance(n, (ast.Pass, ast.Continue)) or ast.unparse(n).startswith("print(")
            for n in h.body
        )
        for h in outer.handlers
    )
