"""List the small edits to a student's code in the order in which the search tries them.

Edits that the reference supports come first. In each group, those that change what is written come
before those that add something, because an addition may only make up for an error on another line.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from autograder.code.mutations import with_fields
from autograder.debugging.edits.expressions import COMMON_WRAPPERS, RARE_WRAPPERS, rewrites
from autograder.debugging.edits.guide import Guide
from autograder.debugging.edits.sites import Edit, Site, fill, located, replace, variable_name
from autograder.debugging.edits.statements import statement_edits

MAX_SUPPORTED = 120

_WITH_A_VARIABLE = ("_0 * _1", "_0 / _1", "_0 + _1", "_0 - _1")
_AS_AN_INDEX = ("_1[_0]",)
_WITH_A_LENGTH = ("_0 / len(_1)", "_0 * len(_1)")
_JUMPS = (ast.Break, ast.Continue)
_VALUES = (ast.Name, ast.Attribute, ast.Call, ast.BinOp, ast.Subscript, ast.UnaryOp, ast.Compare)
_SIZE = re.compile(r"len\(|[\w.]+\.(shape|size)")
_DATA_SETS = ("train", "test", "val", "valid")
_DATA_SET = re.compile(rf"(?<![a-z])({'|'.join(_DATA_SETS)})(?![a-z])")


def groups_of_edits(sites: Sequence[Site], guide: Guide, numpy: str) -> Iterator[Iterable[Edit]]:
    """Yield groups of edits, the likeliest first: the reference supports those of the first.

    `numpy` is the student's name for NumPy, if any.
    """
    expressions = [site for site in sites if isinstance(site.node, ast.expr)]
    values = [site for site in expressions if _is_value(site)]
    # A wrong jump comes first, or an edit that only switches off its `if` would take the blame.
    jumps = [site for site in sites if isinstance(site.node, _JUMPS)]
    first = [edit for site in jumps for edit in statement_edits(site, numpy)]
    changes = [replace(site, new) for site in expressions for new in rewrites(site.node)]
    statements = [s for s in sites if isinstance(s.node, ast.stmt) and s not in jumps]
    changes += [edit for site in statements for edit in statement_edits(site, numpy)]
    borrowed = [edit for site in expressions for edit in guide.substitutions(site)]
    top_level = [site for site in expressions if site.block < 0]
    borrowed += [edit for site in top_level for edit in _other_variables(site, expressions)]
    ranked = sorted(((guide.likelihood(e), e) for e in (*borrowed, *changes)), key=lambda p: -p[0])
    supported = [edit for likelihood, edit in ranked[:MAX_SUPPORTED] if likelihood]
    tried, sizes = set(map(id, supported)), _sizes(values)
    yield chain(first, _other_data_sets(expressions), supported, _lacking_steps(values, guide))
    yield chain(
        (edit for edit in changes if id(edit) not in tried),
        _usual_factors(values, sizes),
        _forgotten_factors(values, sizes),
        (edit for site in expressions for edit in _other_variables(site, expressions)),
    )
    yield _additions(expressions, values, numpy)


def _is_whole(site: Site) -> bool:
    """Return whether the site is all that its statement assigns or returns, or an item of that."""
    return isinstance(site.slot.parent, (ast.stmt, ast.Tuple, ast.Dict))


def _lacking_steps(values: Sequence[Site], guide: Guide) -> Iterator[Edit]:
    """Yield the edits that add one of the reference's steps: to a whole value, then inside one."""
    scopes = {id(site.scope): site.scope for site in values}
    steps = {key: guide.lacking_steps(scope.variables) for key, scope in scopes.items()}
    # The line that computes a value is a better place for its last step than `return value`.
    whole = sorted(filter(_is_whole, reversed(values)), key=lambda s: bool(variable_name(s.node)))
    for site in whole:
        yield from (replace(site, fill(step, site.node)) for step in steps[id(site.scope)])
    for site in values:
        if not _is_whole(site):
            yield from (replace(site, fill(step, site.node)) for step in steps[id(site.scope)][:2])


def _sizes(values: Sequence[Site]) -> list[str]:
    """Return the variables that are set to a length or a part of a shape."""
    targets = [
        site.slot.parent.targets[0]
        for site in values
        if isinstance(site.slot.parent, ast.Assign) and _SIZE.match(ast.unparse(site.node))
    ]
    return [variable_name(each) for target in targets for each in getattr(target, "elts", [target])]


def _forgotten_factors(values: Sequence[Site], sizes: Sequence[str]) -> Iterator[Edit]:
    """Yield the edits that multiply by a variable which was computed or given, and never used."""
    for site in reversed(values):
        unused = [name for name in site.scope.unused if name not in sizes]
        yield from _combinations(site, unused[-2:], _WITH_A_VARIABLE[:1])


def _usual_factors(values: Sequence[Site], sizes: Sequence[str]) -> Iterator[Edit]:
    """Yield the edits that halve or double a term, or make a mean of a sum."""
    for site in reversed(values):
        if _is_whole(site) or isinstance(getattr(site.slot.parent, "op", 0), (ast.Add, ast.Sub)):
            yield from (replace(site, fill(step, site.node)) for step in ("2 * _0", "_0 / 2"))
            own = [size for size in sizes if size in site.scope.variables]
            yield from _combinations(site, own[:3], _WITH_A_VARIABLE[:2])


def _other_data_sets(expressions: Sequence[Site]) -> Iterator[Edit]:
    """Yield edits such as the one that turns `X_train` and `y_train` into `X_test` and `y_test`."""
    named = [s for s in expressions if isinstance(s.node, ast.Name) and _is_read(s)]
    for old in _DATA_SETS:
        sites = [site for site in named if old in _DATA_SET.findall(site.node.id)]
        for new in _DATA_SETS if sites else ():
            renamed = [(site, site.node.id.replace(old, new)) for site in sites if new != old]
            yield from _renamings([(s, name) for s, name in renamed if name in s.scope.variables])


def _renamings(renamed: Sequence[tuple[Site, str]]) -> Iterator[Edit]:
    """Yield the edits that use these names: in one statement at a time, and then in all."""
    by_statement: dict[ast.stmt, list[tuple[Site, str]]] = {}
    for site, name in renamed:
        by_statement.setdefault(site.statement, []).append((site, name))
    groups: list[Sequence[tuple[Site, str]]] = list(by_statement.values())
    for group in [*groups, renamed] if 1 < len(groups) <= 3 else groups:
        changes = [(site.slot, located(fill(name), site.node)) for site, name in group]
        first = group[0][0]
        yield Edit(first, changes, also=[s for s, _ in group if s.statement is not first.statement])


def _additions(expressions: Sequence[Site], values: Sequence[Site], numpy: str) -> Iterator[Edit]:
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
        elif site.block < 0 and isinstance(site.node, ast.Subscript):  # such as `cars[features]`
            yield from (replace(site, fill(other)) for other in scope.variables)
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
