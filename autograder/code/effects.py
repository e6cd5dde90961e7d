"""Could running some code change how other code behaves? If not, a second run is spared.

This guards fairness, not secrets: code that slips past it can spoil only its own author's score.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection
from functools import lru_cache

from .names import IMPORTS
from .plan import Plan
from .statements import Statement

_REACHING = re.compile(
    r"__(?!init__)|set(attr|err|state|_)|delattr|exec|eval|globals|vars|getattr|patch|type$|cls$"
)
_DYNAMIC = frozenset({"globals", "locals", "vars", "eval", "exec", "sys", "_", "In", "Out"})
_INTROSPECTION = frozenset({"__annotations__", "get_annotations", "getfullargspec", "signature"})
_HARMLESS_IMPORTS = ("numpy", "math", "itertools", "collections")
_CONSTANTS = (ast.Constant, ast.UnaryOp, type(None))


def changes_no_shared_state(plan: Plan) -> bool:
    """Return whether a plan is only constants, and functions that change only their data."""
    return not plan.modules and all(map(_keeps_to_its_own_data, plan.statements))


@lru_cache(maxsize=256)
def _keeps_to_its_own_data(statement: Statement) -> bool:
    if isinstance(statement.node, IMPORTS):
        return all(name.partition(".")[0] in _HARMLESS_IMPORTS for name in statement.imports)
    return _only_binds_its_names(statement) and all(map(_is_local, ast.walk(statement.node)))


def runs_alike(tried: Plan, plain: Collection[Statement], names: Collection[str]) -> bool:
    """Return whether running `plain` must give `names` the values that `tried` gave them."""
    chosen = set(tried.statements)
    if not chosen.issubset(plain):
        return False
    read = {name.partition(".")[0] for name in names} | {n for s in chosen for n in s.reads}
    if read & _DYNAMIC or any(_INTROSPECTION & statement.attributes for statement in chosen):
        return False
    read -= tried.graded.intersection(tried.given)  # the reference's replace them either way
    for statement in plain:
        if statement in chosen:
            overridden = "*" in statement.binds or any(
                how in ("assign", "loop") and name in tried.protected
                for name, how in statement.binds.items()
            )
            uses_annotations = statement.has_annotations and not _only_defines(statement.node)
            if overridden or uses_annotations:
                return False
        elif read & statement.binds.keys() or not _only_binds_its_names(statement):
            return False
    return True


def could_matter(statements: Collection[Statement], names: Collection[str]) -> bool:
    """Return whether running these statements could change what `names` hold."""
    return any(not _only_binds_its_names(s) or s.binds.keys() & names for s in statements)


def _only_binds_its_names(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, IMPORTS):
        return "*" not in statement.binds
    if isinstance(node, ast.Assign) and not statement.changes:
        return isinstance(node.value, _CONSTANTS) and not statement.calls
    return _only_defines(node)


def _only_defines(node: ast.stmt) -> bool:
    """Return whether a statement defines a function or class without running any code."""
    if isinstance(node, ast.FunctionDef):
        defaults = (*node.args.defaults, *node.args.kw_defaults)
        return not node.decorator_list and all(isinstance(d, _CONSTANTS) for d in defaults)
    if isinstance(node, ast.ClassDef):
        plain = not (node.decorator_list or node.keywords or node.bases)
        return plain and all(map(_only_defines, node.body))
    docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return docstring or isinstance(node, ast.Pass)


def _is_local(node: ast.AST) -> bool:
    if isinstance(node, ast.Name):
        return node.id != "open" and not _REACHING.match(node.id)
    if isinstance(node, ast.Attribute):
        own = isinstance(node.ctx, ast.Load) or getattr(node.value, "id", "") == "self"
        return own and not _REACHING.match(node.attr)
    return not isinstance(node, (ast.Global, *IMPORTS))
