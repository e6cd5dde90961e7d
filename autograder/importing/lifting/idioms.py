"""Rewrite the many ways to state a test as plain `assert` statements."""

from __future__ import annotations

import ast
from typing import Any

from autograder.importing.lifting.helpers import plain_text
from autograder.importing.lifting.libraries import Imports, has_assertion, is_comparison
from autograder.importing.lifting.syntax import (
    called_name,
    expression,
    names_read,
    rewrite,
    statement,
)

_NOSE = {
    **dict.fromkeys(["assert_equal", "assert_equals", "eq_"], "A == B"),
    **dict.fromkeys(["assert_not_equal", "assert_not_equals"], "A != B"),
    **dict.fromkeys(["assert_true", "ok_"], "A"),
    "assert_false": "not A",
    "assert_in": "A in B",
    "assert_not_in": "A not in B",
    "assert_is": "A is B",
    "assert_is_not": "A is not B",
    "assert_is_none": "A is None",
    "assert_is_not_none": "A is not None",
    "assert_is_instance": "isinstance(A, B)",
    "assert_less": "A < B",
    "assert_less_equal": "A <= B",
    "assert_greater": "A > B",
    "assert_greater_equal": "A >= B",
}
_RAISES = ("raises", "assert_raises", "assertRaises")
_OPPOSITES: dict[type, type] = {ast.NotEq: ast.Eq, ast.NotIn: ast.In, ast.IsNot: ast.Is}
_OPPOSITES |= {after: before for before, after in _OPPOSITES.items()}


def with_doctest_output(statements: list[ast.stmt], printed: str, result: str) -> list[ast.stmt]:
    """Turn the last statement of a doctest, and the output saved for it, into an assertion."""
    if not statements:
        return []
    *before, last = statements
    expected = plain_text(printed + result)
    value = last.value if isinstance(last, ast.Expr) else None
    shown: Any = getattr(value, "args", []) if value and called_name(value) == "print" else []
    if len(shown) == 1 and expected in ("True", "False") and is_comparison(shown[0]):
        value, printed = shown[0], ""
    if value and not expected and is_comparison(value) and not has_assertion(value):
        expected = "True"  # The notebook was saved without its outputs.
    if not expected:
        return statements
    if value is None:
        before.append(_function("last_step", [last]))
        template, value = "assert printed(A) == B", expression("last_step")
    elif printed:
        template = "assert printed(lambda: A) == B"
    elif expected in ("True", "False") and _is_boolean(value):
        template = "assert A" if expected == "True" else "assert not A"
    elif expected in ("True", "False"):
        template = f"assert is_{expected.lower()}(A)"
    else:
        template = "assert shown(A) == B"
    return [*before, statement(template, A=value, B=ast.Constant(expected))]


def _is_boolean(node: ast.expr) -> bool:
    """Whether an expression gives True or False whatever its parts are. `a == b` may not."""
    if isinstance(node, ast.BoolOp):
        return all(map(_is_boolean, node.values))
    if isinstance(node, ast.Compare):
        counts = called_name(node.left) in ("len", "type", "set", "list", "str", "int", "float")
        kinds = (ast.In, ast.NotIn, ast.Is, ast.IsNot)
        return counts or len(node.ops) > 1 or isinstance(node.ops[0], kinds)
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    return called_name(node) in ("isinstance", "allclose", "array_equal", "equals", "callable")


def without_nose(statements: list[ast.stmt], imports: Imports) -> list[ast.stmt]:
    """Replace nose's functions, since nose no longer runs, by `assert` or by unittest's own."""

    def change(node: Any) -> Any:
        if isinstance(node, ast.Call):
            library, _, name = imports.path_of(node.func).rpartition(".")
            if library == "nose.tools":
                node.nose_name = name  # type: ignore[attr-defined]
                method = "assert" + name.removeprefix("assert").title().replace("_", "")
                imports.add_line("import unittest")
                node.func = expression(f"unittest.TestCase().{method.replace('Equals', 'Equal')}")
        elif isinstance(node, ast.Expr) and getattr(node.value, "nose_name", "") in _NOSE:
            call: Any = node.value
            template = _NOSE[call.nose_name]
            count = 1 + ("B" in template)
            if len(call.args) >= count:
                message = next(iter([*call.args[count:], *(k.value for k in call.keywords)]), None)
                return ast.Assert(expression(template, **dict(zip("AB", call.args))), message)
        return node

    return rewrite(statements, change)


def as_assertions(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Rewrite `if ...: raise`, expected exceptions and tests of type as assertions on values."""

    def change(node: Any) -> Any:
        if isinstance(node, ast.If):
            return _from_if(node)
        if isinstance(node, ast.Try):
            return _from_try(node)
        if isinstance(node, (ast.With, ast.Expr)):
            return _from_raises(node)
        if isinstance(node, ast.Assert) and isinstance(getattr(node.test, "op", None), ast.And):
            return [ast.Assert(part, node.msg) for part in node.test.values]  # type: ignore[attr-defined]
        if isinstance(node, ast.Compare):
            return _from_comparison(node)
        if isinstance(node, ast.Call):
            return _from_type_test(node)
        return node

    return rewrite(statements, change)


def _failure(statements: list[ast.stmt]) -> ast.Assert | None:
    """If all that `statements` do is print and then fail, return that as `assert False, ...`."""
    rest = _without_prints(statements)
    if len(rest) == 1 and isinstance(rest[0], ast.Raise):
        arguments = getattr(rest[0].exc, "args", None)
        return ast.Assert(ast.Constant(False), arguments[0] if arguments else None)
    if len(rest) == 1 and isinstance(rest[0], ast.Assert):
        return rest[0] if getattr(rest[0].test, "value", True) in (False, 0) else None
    return None


def _without_prints(statements: list[ast.stmt]) -> list[ast.stmt]:
    return [
        s
        for s in statements
        if not isinstance(s, ast.Pass)
        and not (isinstance(s, ast.Expr) and called_name(s.value) == "print")
        and not (isinstance(s, ast.Assert) and getattr(s.test, "value", None) is True)
    ]


def _negated(test: ast.expr) -> ast.expr:
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return test.operand
    if isinstance(test, ast.Compare) and len(test.ops) == 1 and type(test.ops[0]) in _OPPOSITES:
        return ast.Compare(test.left, [_OPPOSITES[type(test.ops[0])]()], test.comparators)
    return ast.UnaryOp(ast.Not(), test)


def _from_if(node: ast.If) -> Any:
    if failure := _failure(node.body):
        return [ast.Assert(_negated(node.test), failure.msg), *node.orelse]
    if failure := _failure(node.orelse):
        return [ast.Assert(node.test, failure.msg), *node.body]
    return node


def _from_try(node: ast.Try) -> Any:
    if node.handlers and all(_failure(handler.body) for handler in node.handlers):
        body = [*node.body, *node.orelse]
    elif _only_reports(node):
        tests = [s.test for s in _without_prints(node.body) if isinstance(s, ast.Assert)]
        body = [ast.Expr(ast.BoolOp(ast.And(), tests) if tests[1:] else tests[0])]
    else:
        accepted = [handler for handler in node.handlers if not _failure(handler.body)]
        steps, failure = node.body, _failure(node.orelse)
        if not node.orelse:
            steps, failure = node.body[:-1], _failure(node.body[-1:])
        if not (steps and failure and accepted) or accepted != node.handlers[: len(accepted)]:
            return node
        if has_assertion(steps) or any(_without_prints(handler.body) for handler in accepted):
            return node
        kinds = [k for h in accepted for k in _alternatives(h.type or expression("Exception"))]
        catches_failure = names_read(kinds) & {"Exception", "BaseException", "AssertionError"}
        if catches_failure and not node.orelse:
            return node
        body = _must_raise(steps, kinds, failure.msg)
    return ast.Try(body, [], [], node.finalbody) if node.finalbody else body


def _only_reports(node: ast.Try) -> bool:
    """Whether a `try` holds only assertions, and does no more than print when they fail."""
    body = _without_prints(node.body)
    return (
        bool(body)
        and all(isinstance(s, ast.Assert) for s in body)
        and [getattr(handler.type, "id", "") for handler in node.handlers] == ["AssertionError"]
        and not _without_prints([*node.handlers[0].body, *node.orelse])
    )


def _from_raises(node: ast.With | ast.Expr) -> Any:
    call = node.value if isinstance(node, ast.Expr) else node.items[0].context_expr
    if not isinstance(call, ast.Call) or called_name(call) not in _RAISES or not call.args:
        return node
    kinds = _alternatives(call.args[0])
    if isinstance(node, ast.Expr) and len(call.args) > 1:
        step = ast.Expr(ast.Call(call.args[1], call.args[2:], call.keywords))
        return _must_raise([step], kinds, None)
    if isinstance(node, ast.With) and len(node.items) == 1 and not node.items[0].optional_vars:
        pattern = next((k.value for k in call.keywords if k.arg == "match"), None)
        if len(call.keywords) == bool(pattern) and not has_assertion(node.body):
            return _must_raise(node.body, kinds, None, pattern)
    return node


def _must_raise(
    steps: list[ast.stmt], kinds: list[ast.expr], message: Any, pattern: ast.expr | None = None
) -> list[ast.stmt]:
    """Return statements that assert that `steps` raise, with a text that `pattern` is found in."""
    if len(steps) == 1 and isinstance(steps[0], (ast.Expr, ast.Assign)):
        before, step = [], expression("lambda: A", A=steps[0].value)
    else:
        before, step = [_function("attempt", steps)], expression("attempt")
    if not pattern and "code" not in names_read(kinds):
        test = expression("is_instance(raised(A))", A=step)
        test.args += kinds
        return [*before, ast.Assert(test, message)]
    kind = kinds[0] if len(kinds) == 1 else ast.Tuple(kinds, ast.Load())
    test = _from_type_test(expression("isinstance(exception, A)", A=kind))
    found = [statement("assert re.search(A, str(exception))", A=pattern)] if pattern else []
    return [*before, statement("exception = caught(A)", A=step), ast.Assert(test, message), *found]


def _from_comparison(node: ast.Compare) -> ast.expr:
    left, operator = called_name(node.left), type(node.ops[0])
    if left == "keys" and operator is ast.Eq and len(node.ops) == 1:
        # A dictionary's keys compare as a set, but would leave the sandbox as a list.
        node.left, node.comparators[0] = (
            expression("set(A)", A=side) if called_name(side) == "keys" else side
            for side in (node.left, node.comparators[0])
        )
    if left == "type" and operator in (ast.NotEq, ast.IsNot, ast.NotIn) and len(node.ops) == 1:
        return ast.UnaryOp(ast.Not(), _from_type_test(_negated(node)))  # type: ignore[arg-type]
    return _from_type_test(node)


def _from_type_test(node: ast.Call | ast.Compare) -> ast.expr:
    if isinstance(node, ast.Call):
        if getattr(node.func, "id", "") != "isinstance" or len(node.args) != 2:
            return node
        template, value, kind = "is_instance(class_names(A))", *node.args
    elif len(node.ops) == 1 and isinstance(node.ops[0], (ast.Eq, ast.Is, ast.In)):
        left: Any = node.left
        if getattr(getattr(left, "func", None), "id", "") != "type" or len(left.args) != 1:
            return _from_dtype_test(node)
        template, value, kind = "is_type(class_names(A))", left.args[0], node.comparators[0]
    else:
        return node
    kinds = _alternatives(kind)
    if "code" in names_read(kinds):
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq):
            node.ops = [ast.Is()]  # A class cannot leave the sandbox, and `is` cannot be faked.
        return node
    test = expression(template, A=value)
    test.args += kinds
    return test


def _from_dtype_test(node: ast.Compare) -> ast.expr:
    """A dtype is not plain data, but its name is."""
    is_numpy = not any(word in ast.unparse(node.comparators[0]) for word in ("torch", ".dtype"))
    if is_numpy and getattr(node.left, "attr", "") == "dtype":
        node.left = expression("dtype_named(str(A))", A=node.left)
    return node


def _alternatives(kinds: ast.expr) -> list[ast.expr]:
    if isinstance(kinds, (ast.Tuple, ast.List, ast.Set)):
        return [kind for item in kinds.elts for kind in _alternatives(item)]
    if isinstance(kinds, ast.BinOp):
        return _alternatives(kinds.left) + _alternatives(kinds.right)
    return [kinds]


def _function(name: str, body: list[ast.stmt]) -> ast.stmt:
    function = statement(f"def {name}(): pass")
    function.body = body
    return function
