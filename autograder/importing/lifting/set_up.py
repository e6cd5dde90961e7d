"""Find the statements of earlier tests that made the variables which later code reads."""

from __future__ import annotations

import ast
from typing import Any

from autograder.importing.lifting.libraries import is_assertion
from autograder.importing.lifting.slicing import backward_slice, names_changed
from autograder.importing.lifting.syntax import (
    DEFINITIONS,
    called_name,
    names_bound,
    rewrite,
    text_of,
    walk,
)


def without_assertions(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Return a test's statements with each assertion reduced to the calls that change something."""

    def change(node: Any) -> Any:
        if isinstance(node, ast.Expr) and called_name(node.value) == "print":
            return []
        is_call = isinstance(node, ast.Expr) and is_assertion(node.value)
        if is_call or isinstance(node, (ast.Assert, ast.Raise)):
            return [ast.Expr(call) for call in _outermost_changing_calls(node)]
        return node

    return [
        part
        for node in statements
        for part in ([node] if isinstance(node, DEFINITIONS) else rewrite([node], change))
    ]


def _outermost_changing_calls(node: ast.AST) -> list[ast.expr]:
    """Return calls such as `next(numbers)` and `stack.pop()`."""
    if isinstance(node, ast.Lambda) or hasattr(node, "generators"):
        return []
    if isinstance(node, ast.Call):
        receiver = getattr(getattr(node.func, "value", None), "id", "code")
        if called_name(node) == "next" or receiver not in ("code", "np", "numpy", "math"):
            return [] if is_assertion(node) else [node]
    return [call for part in ast.iter_child_nodes(node) for call in _outermost_changing_calls(part)]


def set_up_for(earlier: list[ast.stmt], names: set[str]) -> list[ast.stmt]:
    """Return the statements of `earlier` that give `names` their values."""
    own = set().union(*map(names_bound, earlier))
    if not names & own:
        return []
    foreign = frozenset(name for node in earlier for name in names_changed(node) - own)
    chosen = backward_slice(earlier, lambda _: False, names & own, foreign)[0]
    draws = [n for n, node in enumerate(earlier) if node in chosen and _uses_global_random(node)]
    if not draws:
        return chosen
    # The same numbers come only after the same seed and the same draws.
    seeds = [n for n in range(draws[0]) if any(called_name(c) == "seed" for c in walk(earlier[n]))]
    since = earlier[max(seeds, default=draws[0]) : draws[-1]]
    required = [node for node in since if _uses_global_random(node)]
    return backward_slice(earlier, required.__contains__, names & own, foreign)[0]


def _uses_global_random(node: ast.stmt) -> bool:
    functions = [text_of(call.func) for call in walk(node) if isinstance(call, ast.Call)]
    return any("random." in f and not f.endswith(("default_rng", "RandomState")) for f in functions)
