"""A title for a public test. Students see those of hidden tests too, so they get only a number."""

from __future__ import annotations

import ast
import re

from autograder.code.statements import statements_in

TITLE_LENGTH = 80


def title_of(code: str) -> str:
    """Return a test's docstring or first comment, or its only expression, if that is short."""
    nodes = [statement.node for statement in statements_in(code, "")]
    if len(nodes) == 1 and isinstance(function := nodes[0], ast.FunctionDef):
        text = ast.get_docstring(function) or function.name.removeprefix("test_").replace("_", " ")
    elif docstring := ast.get_docstring(ast.Module(nodes, [])):
        text = docstring
    elif comment := re.match(r"\s*#+ *(\w.*)", code):
        text = comment[1]
    elif len(nodes) == 1 and isinstance(nodes[0], (ast.Assert, ast.Expr)):
        text = ast.unparse(getattr(nodes[0], "test", nodes[0]))
    else:
        return ""
    text = " ".join(text.split())
    return text if len(text) <= TITLE_LENGTH else ""
