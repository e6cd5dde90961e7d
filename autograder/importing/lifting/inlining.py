"""Replace each call of a test's helper function by the function's body."""

from __future__ import annotations

import ast
from typing import Any

from autograder.importing.lifting.libraries import has_assertion
from autograder.importing.lifting.syntax import (
    names_bound,
    names_read,
    rename,
    rewrite,
    substitute,
    walk,
)

MAX_DEPTH = 4


def inline_helpers(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Inline the helpers that only assert, so that their assertions can be lifted."""
    functions = {s.name: s for s in statements if isinstance(s, ast.FunctionDef)}
    asserting = {name for name, function in functions.items() if has_assertion(function)}
    helpers = {
        name: function
        for name, function in functions.items()
        if (name in asserting or names_read(function) & asserting) and _is_simple(function)
    }

    def change(node: Any) -> Any:
        call = node.value if isinstance(node, ast.Expr) else None
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") in helpers:
            return _body_for(helpers[call.func.id], call, taken) or node  # type: ignore[attr-defined]
        return node

    for _ in range(MAX_DEPTH):
        taken = set().union(*map(names_bound, statements))
        statements = [
            part
            for node in statements
            for part in ([node] if node in helpers.values() else rewrite([node], change))
        ]
    used = set().union(*(names_read(s) for s in statements if s not in helpers.values()))
    return [s for s in statements if s not in helpers.values() or s.name in used]  # type: ignore[attr-defined]


def _is_simple(function: ast.FunctionDef) -> bool:
    arguments = function.args
    body = function.body[:-1] if isinstance(function.body[-1], ast.Return) else function.body
    own = [s for s in body if not isinstance(s, ast.FunctionDef)]
    return not (
        function.decorator_list
        or arguments.vararg
        or arguments.kwarg
        or arguments.kwonlyargs
        or any(isinstance(n, (ast.Return, ast.Yield, ast.Nonlocal)) for n in walk(own))
    )


def _body_for(function: ast.FunctionDef, call: ast.Call, taken: set[str]) -> list[ast.stmt]:
    """Return the statements that this call runs, or none if its arguments cannot be matched."""
    parameters = [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]
    values: dict[Any, ast.expr] = dict(zip(reversed(parameters), reversed(function.args.defaults)))
    values |= dict(zip(parameters, call.args)) | {k.arg: k.value for k in call.keywords}
    if values.keys() != set(parameters) or any(isinstance(a, ast.Starred) for a in call.args):
        return []
    body = [s for s in function.body if not isinstance(s, ast.Return)]
    assigned = set().union(*map(names_bound, body))
    direct = {
        name: value
        for name, value in values.items()
        if name not in assigned and isinstance(value, (ast.Name, ast.Attribute, ast.Constant))
    }
    own = (assigned | values.keys()) - direct.keys()
    new_names = {name: f"{function.name}_{name}" if name in taken else name for name in own}
    arguments = [
        ast.Assign([ast.Name(new_names[name], ast.Store())], values[name])
        for name in parameters
        if name not in direct
    ]
    return [*arguments, *substitute(rename(body, new_names), direct)]
