"""List the small edits to a student's code in the order in which the search tries them.

Edits that change what is written come before those that add something, because an addition may
only make up for an error on another line.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from autograder.code.mutations import with_fields
from autograder.debugging.expression_edits import COMMON_WRAPPERS, RARE_WRAPPERS, rewrites
from autograder.debugging.sites import Edit, Site, fill, located, replace, variable_name
from autograder.debugging.statement_edits import statement_edits

_WITH_A_VARIABLE = ("_0 * _1", "_0 / _1", "_0 + _1", "_0 - _1")
_AS_AN_INDEX = ("_1[_0]",)
_WITH_A_LENGTH = ("_0 / len(_1)", "_0 * len(_1)")
_JUMPS = (ast.Break, ast.Continue)
_VALUES = (ast.Name, ast.Attribute, ast.Call, ast.BinOp, ast.Subscript, ast.UnaryOp, ast.Compare)


def candidate_edits(sites: Sequence[Site], numpy: str) -> Iterator[Edit]:
    """Yield edits, the likeliest first. `numpy` is the student's name for NumPy, if any."""
    expressions = [site for site in sites if isinstance(site.node, ast.expr)]
    values = [site for site in expressions if _is_value(site)]
    statements = [site for site in sites if isinstance(site.node, ast.stmt)]
    # A wrong jump comes first, or an edit that only switches off its `if` would take the blame.
    for site in statements:
        if isinstance(site.node, _JUMPS):
            yield from statement_edits(site, numpy)
    for site in expressions:
        yield from (replace(site, new) for new in rewrites(site.node))
    for site in statements:
        if not isinstance(site.node, _JUMPS):
            yield from statement_edits(site, numpy)
    for site in expressions:
        yield from _other_variables(site, expressions)
    for site in values:
        yield from _combinations(site, site.scope.unused, (*_WITH_A_VARIABLE, "_0 ** _1"))
        if isinstance(call := site.node, ast.Call):  # an argument that is not passed on
            for name in site.scope.unused:
                yield replace(site, with_fields(call, args=[*call.args, fill(name)]))
        if site.slot.field == "test" and variable_name(site.node):
            yield replace(site, fill("_0 is not None", site.node))
        if site.slot.field == "value" and isinstance(site.slot.parent, (ast.Return, ast.Assign)):
            yield from _combinations(site, site.scope.variables, _AS_AN_INDEX)
    for wrappers in (COMMON_WRAPPERS, RARE_WRAPPERS):
        usable = [
            text.replace("np.", f"{numpy}.") for text in wrappers if numpy or "np." not in text
        ]
        for site in values:
            yield from (replace(site, fill(template, site.node)) for template in usable)
    for site in expressions:
        if isinstance(site.node, (ast.Constant, ast.Call, ast.Subscript)) and _is_read(site):
            yield from (replace(site, fill(name)) for name in site.scope.variables)
    # Arguments of calls first: a budget that runs out should have tried the likelier places.
    arguments = [site for site in values if site.slot.field == "args" and variable_name(site.node)]
    for site in arguments:
        yield from _combinations(site, site.scope.parameters, _WITH_A_VARIABLE[:2])
    for site in values:
        yield from _combinations(site, site.scope.parameters, _WITH_A_LENGTH)
    for site in values:
        used = [name for name in site.scope.variables if name not in site.scope.unused]
        yield from _combinations(site, used, _WITH_A_VARIABLE)


def _is_read(site: Site) -> bool:
    return not isinstance(getattr(site.node, "ctx", None), (ast.Store, ast.Del))


def _is_value(site: Site) -> bool:
    """Return whether the site computes data, as opposed to naming a function or a module."""
    node = site.node
    if not isinstance(node, _VALUES) or not _is_read(site) or site.slot.field == "func":
        return False
    if isinstance(site.slot.parent, ast.Expr):
        return False
    while isinstance(node, ast.Attribute) and not variable_name(node):
        node = node.value
    name = variable_name(node)
    return not name or name in site.scope.variables


def _other_variables(site: Site, expressions: Sequence[Site]) -> Iterator[Edit]:
    """Yield the edits that use another variable here, or wherever this line uses the same one."""
    name, scope = variable_name(site.node), site.scope
    if not _is_read(site):
        return
    if name not in scope.variables:
        # A fixed function or number where an argument belongs.
        is_function = bool(name) and site.slot.field == "func"
        if is_function or isinstance(site.node, ast.Constant):
            names = dict.fromkeys([*scope.unused, *scope.parameters])
            yield from (replace(site, fill(other)) for other in names)
        return
    same = [
        other
        for other in expressions
        if other.statement is site.statement
        and variable_name(other.node) == name
        and _is_read(other)
    ]
    for other_name in scope.variables:
        if other_name != name:
            new = located(fill(other_name), site.node)
            yield Edit(site, [(site.slot, new)])
            if len(same) > 1 and same[0] is site:
                yield Edit(site, [(other.slot, new) for other in same])


def _combinations(site: Site, names: Sequence[str], templates: Sequence[str]) -> Iterator[Edit]:
    for name in names:
        yield from (replace(site, fill(template, site.node, fill(name))) for template in templates)
