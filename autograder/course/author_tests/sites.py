"""Find the comparisons in a test, and split each into its operands and the code that joins them.

In `abs(area(2) - expected) < TOL`, the student's operand is `area(2)`, and the master's are
`expected` and `TOL`. The code is `abs(__student__("0") - __master__("1")) < __master__("2")`.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from autograder.code.names import COMPREHENSIONS, FUNCTIONS
from autograder.code.statements import Statement
from autograder.course.author_tests.allowed import (
    ASSERTIONS,
    CALCULATIONS,
    COMPARISONS,
    METHODS,
    is_costly,
    library_name,
)
from autograder.course.author_tests.dependence import Dependence
from autograder.course.author_tests.surroundings import Surroundings

_ALLOWED = ASSERTIONS | COMPARISONS | CALCULATIONS
_LAZY = (*COMPREHENSIONS, ast.Lambda, ast.BoolOp)
_MESSAGES = ("msg", "err_msg")
_IN_HELPERS = (
    *(ast.Return, ast.Assign, ast.Assert, ast.If, ast.Expr, ast.Name, ast.Constant, ast.keyword),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Tuple),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context),
)


@dataclass
class Site:
    """An expression of the test that the guard works out again."""

    node: ast.expr
    kind: str
    """`asserts` if it raises an exception or not, `decides` if it is true or false, `shows` if a
    doctest prints it, and `computes` otherwise."""
    must_be: bool | None
    """What it must give for the test to pass, if that can be told."""
    required: bool = False
    """Whether every right answer reaches it equally often."""
    code: str = ""
    students: dict[str, ast.expr] = field(default_factory=dict)
    masters: dict[str, ast.expr] = field(default_factory=dict)
    helpers: dict[str, str] = field(default_factory=dict)
    """The source of the given functions that its code calls."""
    constants: set[str] = field(default_factory=set)
    """The master's names that those functions read."""


def find_sites(
    statements: list[ast.stmt], flow: Dependence, around: Surroundings, wants: dict[int, str]
) -> Iterator[Site]:
    """Yield the sites of one file. `wants` has, by line, what a doctest's examples must show."""
    inside = (inner for top in statements for inner in ast.walk(top))
    nodes = (node for node in inside if isinstance(node, (ast.stmt, ast.IfExp)))
    for node, site in ((n, site) for n in nodes for site in _parts(_site_in(n, flow, wants))):
        if not flow.is_students(site.node):
            continue
        splitter = _Splitter(site, flow, around)
        if site.must_be is None and not splitter.opens(site.node):
            continue
        if any(_may_catch(outer) for outer in flow.ancestors(node)):
            site.must_be = None
        site.code = ast.unparse(splitter.split(site.node))
        site.required = _is_always_reached(site.node, flow)
        if site.students:
            yield site


def _parts(site: Site | None) -> list[Site]:
    """Return a site for each part of `assert a and b`, so that each can be guarded by itself."""
    if site and site.kind == "decides" and site.must_be:
        site.node = _each_of(site.node)
        if isinstance(site.node, ast.BoolOp) and isinstance(site.node.op, ast.And):
            return [part for v in site.node.values for part in _parts(Site(v, "decides", True))]
    return [site] if site else []


def _site_in(node: Any, flow: Dependence, wants: dict[int, str]) -> Site | None:
    if isinstance(node, ast.Assert):
        return Site(node.test, "decides", True)
    if isinstance(node, ast.IfExp):
        return Site(node.test, "decides", None)
    if isinstance(node, ast.If):
        return Site(node.test, "decides", False if _only_complains(node) else None)
    value = getattr(node, "value", None)
    if isinstance(node, ast.Expr) and isinstance(value, ast.Call):
        name = library_name(value.func, flow.imports)
        first = value.args[0] if value.args else value
        if name.endswith(("assertTrue", "assert_true")) and _each_of(first) is not first:
            return Site(first, "decides", True)
        if name in ASSERTIONS and not flow.callee(value):
            return Site(value, "asserts", True)
    if isinstance(node, ast.Expr) and node not in flow.parents and node.lineno in wants:
        want = wants[node.lineno].strip()
        if want in ("True", "False"):
            return Site(node.value, "decides", want == "True")
        return Site(node.value, "shows", True)
    if isinstance(node, ast.Expr):
        return Site(node.value, "asserts", None) if isinstance(value, ast.Call) else None
    return Site(value, "computes", None) if isinstance(value, ast.expr) else None


def _each_of(test: Any) -> ast.expr:
    """Return the comparison in `all(COMPARISON for ...)`, or else the test itself."""
    is_all = isinstance(test, ast.Call) and ast.unparse(test.func) == "all" and test.args
    return getattr(test.args[0], "elt", test) if is_all else test


def _only_complains(branch: ast.If) -> bool:
    last = branch.body[-1]
    fails = isinstance(last, ast.Expr) and ast.unparse(last).partition("(")[0].endswith(".fail")
    return isinstance(last, ast.Raise) or fails


def _is_asserted_and(node: Any, flow: Dependence) -> bool:
    is_and = isinstance(getattr(node, "op", None), ast.And)
    return is_and and isinstance(flow.parents[node], (ast.Assert, ast.Expr))


def _may_catch(node: ast.AST) -> bool:
    if isinstance(node, ast.With):
        return any("raises" in ast.unparse(item).lower() for item in node.items)
    return bool(getattr(node, "handlers", None))


def _is_always_reached(node: ast.AST, flow: Dependence, depth: int = 0) -> bool:
    outers = list(flow.ancestors(node))
    # Each part of an asserted `and` is reached, if the test passes.
    may_be_skipped = any(isinstance(o, _LAZY) and not _is_asserted_and(o, flow) for o in outers)
    if depth > 5 or may_be_skipped or flow.is_conditional(node) or any(map(_may_catch, outers)):
        return False
    function = next((outer for outer in outers if isinstance(outer, FUNCTIONS)), None)
    for other in ast.walk(function or outers[-1]):
        if isinstance(other, (ast.Return, ast.Break, ast.Continue)) and (
            flow.is_conditional(other) or any(map(_may_catch, flow.ancestors(other)))
        ):
            return False
    if function is None:
        return True
    # A function that is handed to the student's code is called as often as that code likes.
    uses = (n for n in flow.nodes if isinstance(n, ast.Name) and n.id == function.name)
    if any(flow.callee(flow.parents[use]) is not function for use in uses):
        return False
    calls = [other for other in flow.nodes if flow.callee(other) is function]
    is_test = function.name.startswith("test")
    return bool(calls or is_test) and all(_is_always_reached(c, flow, depth + 1) for c in calls)


class _Splitter:
    """Fills in a site's operands, and returns the code that joins them."""

    def __init__(self, site: Site, flow: Dependence, around: Surroundings) -> None:
        self.site, self.flow, self.around = site, flow, around

    def split(self, node: ast.expr) -> ast.expr:
        if _is_literal(node):
            return node
        if not self.opens(node):
            side = "student" if self.flow.is_students(node) else "master"
            name = str(len(self.site.students) + len(self.site.masters))
            (self.site.students if side == "student" else self.site.masters)[name] = node
            return _call(f"__{side}__", name)
        joined: Any = copy.copy(node)
        if isinstance(node, ast.Call):
            joined.func = self._function(node)
            joined.args = list(map(self.split, node.args))
            given = (keyword for keyword in node.keywords if keyword.arg not in _MESSAGES)
            joined.keywords = [ast.keyword(k.arg, self.split(k.value)) for k in given]
            return joined
        for name, value in ast.iter_fields(node):
            if isinstance(value, ast.expr):
                setattr(joined, name, self.split(value))
            elif name in ("comparators", "values"):
                setattr(joined, name, list(map(self.split, value)))
        return joined

    def opens(self, node: ast.AST) -> bool:
        """Return whether an expression is worked out again, rather than taken as one value."""
        if isinstance(node, ast.Call) and self._library(node) == "pytest.approx":
            return True
        if not self.flow.is_students(node) or is_costly(node):
            return False
        if isinstance(node, ast.Compare):
            return not any(isinstance(op, (ast.Is, ast.IsNot)) for op in node.ops)
        if isinstance(node, ast.BoolOp):
            return True
        if isinstance(node, ast.UnaryOp):
            return self.opens(node.operand)
        if isinstance(node, ast.BinOp):
            return any(
                self.opens(s) or not self.flow.is_students(s) for s in (node.left, node.right)
            )
        if not isinstance(node, ast.Call) or any(isinstance(a, ast.Starred) for a in node.args):
            return False
        if not all(keyword.arg for keyword in node.keywords):
            return False
        if self._library(node) in ASSERTIONS | COMPARISONS or self._helper(node.func):
            return True
        if self._library(node) in CALCULATIONS:
            return any(map(self._is_mixed_in, node.args))
        method = node.func
        return (
            isinstance(method, ast.Attribute)
            and method.attr in METHODS
            and (self.opens(method.value) or method.attr == "equals")
        )

    def _is_mixed_in(self, argument: ast.expr) -> bool:
        """Return whether an argument holds something that the master should supply."""
        given = not self.flow.is_students(argument) and not _is_literal(argument)
        return given or self.opens(argument)

    def _library(self, call: ast.Call) -> str:
        name = library_name(call.func, self.flow.imports)
        is_own = self.flow.callee(call) or self.around.program.binders(name)
        return "" if is_own or name not in _ALLOWED else name

    def _function(self, call: ast.Call) -> ast.expr:
        if name := self._library(call):
            return _call("__library__", name)
        if isinstance(call.func, ast.Attribute):
            return ast.Attribute(self.split(call.func.value), call.func.attr, ast.Load())
        return call.func

    def _helper(self, function: ast.expr) -> bool:
        """Return whether this names a given function, such as `rel_error`, that may run outside."""
        if not isinstance(function, ast.Name) or self.flow.is_bound(function):
            return False
        node = self.around.definition(function.id)
        if node is None or node.decorator_list:
            return False
        rewriter = _HelperRewriter(self.around)
        node = copy.deepcopy(node)
        node.body = list(map(rewriter.visit, node.body))
        node.args.defaults = list(map(rewriter.visit, node.args.defaults))
        node.returns = None
        for parameter in node.args.args:
            parameter.annotation = None
        if rewriter.is_allowed and not node.args.kwonlyargs:
            self.site.helpers[node.name] = source = ast.unparse(ast.fix_missing_locations(node))
            reads = Statement(ast.parse(source).body[0], "", source).reads
            self.site.constants |= reads - {"__library__"}
        return node.name in self.site.helpers


class _HelperRewriter(ast.NodeTransformer):
    """Checks that a function only calculates, and has it take its functions from the guard."""

    def __init__(self, around: Surroundings) -> None:
        self.around, self.is_allowed = around, True

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.Assert):
            node.msg = None
        if not isinstance(node, ast.Call):
            self.is_allowed &= isinstance(node, _IN_HELPERS) and not is_costly(node)
            return self.generic_visit(node)
        name, function = library_name(node.func, self.around.imports), node.func
        node.args, node.keywords = (
            list(map(self.visit, node.args)),
            list(map(self.visit, node.keywords)),
        )
        if name in _ALLOWED and not self.around.program.binders(name):
            node.func = _call("__library__", name)
        elif isinstance(function, ast.Attribute) and function.attr in METHODS:
            function.value = self.visit(function.value)
        else:
            self.is_allowed = False
        return node


def _call(function: str, argument: str) -> ast.Call:
    return ast.Call(ast.Name(function, ast.Load()), [ast.Constant(argument)], [])


def _is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError):
        return False
    return True
