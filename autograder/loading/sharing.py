"""Could one answer change how another behaves in the same process?

This guards fairness, not secrets: code that slips past it can spoil only its own author's score.
"""

from __future__ import annotations

import ast
import re

from autograder.loading.plan import Plan

_REACHING = re.compile(
    r"__(?!init__)|set(attr|err|state|_)|delattr|exec|eval|globals|vars|getattr|patch|type$|cls$"
)
_HARMLESS_IMPORTS = ("numpy", "math", "itertools", "collections")
_DEFAULTS = (ast.Constant, ast.UnaryOp, type(None))


def keeps_to_itself(plan: Plan) -> bool:
    """True if it is only functions and methods that change nothing but their own data."""
    if plan.modules or plan.files:
        return False
    for statement in plan.statements:
        top = statement.node
        if isinstance(top, (ast.Import, ast.ImportFrom)):
            module = getattr(top, "module", None) or top.names[0].name
            if module.partition(".")[0] not in _HARMLESS_IMPORTS:
                return False
        elif not isinstance(top, (ast.FunctionDef, ast.ClassDef)) or not all(
            _is_local(node) for node in ast.walk(top)
        ):
            return False
    return True


def _is_local(node: ast.AST) -> bool:
    if isinstance(node, ast.Name):
        return node.id != "open" and not _REACHING.match(node.id)
    if isinstance(node, ast.Attribute):
        own = isinstance(node.ctx, ast.Load) or getattr(node.value, "id", "") == "self"
        return own and not _REACHING.match(node.attr)
    if isinstance(node, ast.arguments):
        return all(isinstance(value, _DEFAULTS) for value in (*node.defaults, *node.kw_defaults))
    if isinstance(node, ast.FunctionDef):
        return not node.decorator_list
    if isinstance(node, ast.ClassDef):
        methods = all(isinstance(part, (ast.FunctionDef, ast.Expr)) for part in node.body)
        return methods and not node.decorator_list
    return not isinstance(node, (ast.Global, ast.Import, ast.ImportFrom))
