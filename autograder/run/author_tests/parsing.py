"""The syntax trees of a test. The guard is planned on the same trees as those that run."""

from __future__ import annotations

import ast
from typing import Any

from ...code.statements import statements_in

LABEL = "<test>"
"""Stands for a file name in the code of a notebook's test."""


def sources_of(test: dict[str, Any]) -> dict[str, str]:
    """Return the text of each part of a test, by the file name that its code carries."""
    return {**test.get("modules", {}), test.get("path", LABEL): test["source"]}


def trees_of(test: dict[str, Any]) -> dict[str, list[ast.stmt]]:
    """Return the statements of each part of a test, with the line numbers of its text."""
    trees = {}
    for label, source in sources_of(test).items():
        if label != LABEL:
            trees[label] = ast.parse(source, label).body
        elif test["style"] == "doctest":
            trees[label] = [node for example in examples_in(source) for node in nodes_of(example)]
        else:
            statements = statements_in(source, LABEL)
            trees[label] = [s.node for s in statements if s.as_main is not False]
    return trees


def examples_in(source: str) -> list[Any]:
    """Return the examples of a doctest."""
    import doctest  # late: it brings a debugger along

    return doctest.DocTestParser().get_examples(source, LABEL)


def nodes_of(example: Any) -> list[ast.stmt]:
    """Return the statements of a doctest's example; none if it is not Python."""
    try:
        return ast.increment_lineno(ast.parse(example.source), example.lineno).body
    except SyntaxError:
        return []
