"""Cut a file of tests down to one, so that a public test does not bring the hidden ones along."""

from __future__ import annotations

import ast
import functools
import re
from collections import Counter
from collections.abc import Mapping

from autograder.code.statements import Statement

_CALLED_BY_THE_RUNNER = re.compile(r"(?i)set_?up|tear_?down|pytest|load_tests|__")


def files_for(files: Mapping[str, str], path: str, test: str) -> dict[str, str]:
    """Return the files of a suite, cut down to what one test in the file at `path` needs."""
    whole = {**files, path: with_one_test(files[path], test)}
    cut = dict(whole)
    for other in files.keys() - {path}:
        elsewhere = " ".join(text for file, text in whole.items() if file != other)
        cut[other] = with_one_test(files[other], test, frozenset(re.findall(r"\w+", elsewhere)))
    return cut


@functools.lru_cache(maxsize=512)
def with_one_test(source: str, test: str, needed: frozenset[str] = frozenset()) -> str:
    """Return a file without its other tests, and without what only they use. Lines stay in place.

    `test` is an id such as `TestMean::test_empty`. The `needed` names stay, for other files.
    """
    tree, lines = ast.parse(source), source.split("\n")
    *classes, function = test.split("::")
    members = {
        member: node.name
        for node in tree.body
        if isinstance(node, ast.ClassDef)
        for member in node.body
        if isinstance(member, ast.FunctionDef) and member.name.startswith("test")
    }
    # The method may be inherited, and then those of that name in all classes stay.
    is_own = any(m.name == function and kind in classes for m, kind in members.items())
    words = _words(tree) + Counter([*classes, *needed])
    removed: list[ast.stmt] = []
    for member, kind in members.items():
        is_wanted = member.name == function and classes and (kind in classes or not is_own)
        if not is_wanted and not words[member.name]:
            removed.append(member)
            words -= _words(member)
    words[function] += not classes
    pending = [node for node in tree.body if _may_be_unused(node)]
    while unused := [node for node in pending if not any(words[n] for n in _names(node))]:
        for node in unused:
            words -= _words(node, without=removed)
            removed.append(node)
            pending.remove(node)
    for node in removed:
        statement = Statement(node, "", source)
        blank = [""] * (statement.end_line - statement.line + 1)
        blank[0] = lines[node.lineno - 1][: node.col_offset] + "pass" if node in members else ""
        lines[statement.line - 1 : statement.end_line] = blank
    return "\n".join(lines)


def _names(node: ast.stmt) -> list[str]:
    return list(Statement(node, "", "").binds)


def _may_be_unused(node: ast.stmt) -> bool:
    """Return whether a statement matters only through the names that it defines."""
    if node.col_offset or not _names(node) or any(map(_CALLED_BY_THE_RUNNER.match, _names(node))):
        return False
    if isinstance(node, ast.FunctionDef):
        marks = " ".join(map(ast.unparse, node.decorator_list))
        return not re.search("autouse|name=|hookimpl", marks)
    # A call could draw random numbers, which would change those that the test draws.
    draws = isinstance(node, ast.Assign) and re.search("rand|rng", ast.unparse(node.value))
    return isinstance(node, (ast.ClassDef, ast.Assign)) and not draws


def _words(top: ast.AST, without: list[ast.stmt] | None = None) -> Counter[str]:
    """Count the names that code mentions, also as parameters and in strings, as fixtures are."""
    found: Counter[str] = Counter()
    pending = [top]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            found[node.id] += 1
        elif isinstance(node, (ast.Attribute, ast.arg)):
            found[node.attr if isinstance(node, ast.Attribute) else node.arg] += 1
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            found[node.value] += 1
        pending += [child for child in ast.iter_child_nodes(node) if child not in (without or ())]
    return found
