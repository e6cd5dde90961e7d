"""Read a `tests/` folder in the OK format, or in otter's exception-based one. Nothing is run."""

from __future__ import annotations

import ast
import posixpath
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from autograder.code.statements import Statement
from autograder.errors import AutograderError
from autograder.importing.readers.otter import share_points, with_config
from autograder.importing.readers.project import Project
from autograder.importing.source import Source, SourceQuestion, SourceTest

_TEST_FILE = re.compile(rb"(?m)^test *= *\{|^OK_FORMAT *=|^@test_case\b")

Case = tuple[SourceTest, dict[str, Any]]


def ok_files(files: Mapping[str, bytes]) -> list[str]:
    """Return the files that each hold one question's tests, with q2 before q10."""
    found = [path for path, data in files.items() if path[-3:] == ".py" and _TEST_FILE.search(data)]
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(9), path))


def add_ok_question(
    source: Source, project: Project, path: str, starter_has_tests: bool
) -> SourceQuestion:
    """Add a file's question. If the starter has tests, then exactly those are public."""
    spec, cases = _read(project, path, project.text(path))
    given = _read(project, path, project.given(path))[1] if project.given(path) else []
    if not cases:
        raise AutograderError(f"{project.folder / path} has no test cases. Add one, or delete it.")
    for test, config in cases:
        if config.get("locked"):
            raise AutograderError(f"{project.folder / path} is locked. Give the staff's version.")
        if starter_has_tests:
            config["hidden"] = all(test.code != other.code for other, _ in given)
        with_config(source, test, config, "")
    tests = [test for test, _ in cases]
    points = share_points(source, path, spec.get("points"), tests)
    question = source.add_question(posixpath.basename(path)[:-3], points, path)
    # The OK client, which alone has several suites or a set-up, gives no part of the points.
    suites = spec.get("suites", ())
    is_okpy = len(suites) > 1 or any(suite.get("setup", "").strip() for suite in suites)
    question.tests, question.all_or_nothing = tests, bool(spec.get("all_or_nothing", is_okpy))
    return question


def _read(project: Project, path: str, text: str) -> tuple[dict[str, Any], list[Case]]:
    try:
        statements = [Statement(node, path, text) for node in ast.parse(text).body]
        values = {
            name: ast.literal_eval(s.node.value)
            for s in statements
            if isinstance(s.node, ast.Assign)
            for name in s.binds.keys() & {"test", "points", "all_or_nothing"}
        }
        if "test" in values:
            return values["test"], list(_doctests(path, values["test"]))
        return values, list(_functions(path, statements))
    except (SyntaxError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise AutograderError(
            f"{project.folder / path} cannot be read as an OK test ({type(error).__name__}: "
            f"{error}). Its `test` must be a dictionary of plain values, with suites and cases."
        ) from None


def _doctests(path: str, spec: dict[str, Any]) -> Iterator[Case]:
    for suite in spec["suites"]:
        if suite.get("type", "doctest") != "doctest":
            raise ValueError(f"it has a suite of the type {suite['type']}, which is no doctest")
        for case in suite["cases"]:
            parts = suite.get("setup", ""), case["code"], suite.get("teardown", "")
            code = "\n".join(textwrap.dedent(part).strip("\n") for part in parts).strip()
            yield SourceTest("output_test", code, path), {"hidden": True, **case}


def _functions(path: str, statements: list[Statement]) -> Iterator[Case]:
    """Yield each `@test_case` function, below the rest of its file."""
    marks: dict[Statement, Any] = {
        s: mark
        for s in statements
        for mark in getattr(s.node, "decorator_list", ())
        if ast.unparse(mark).startswith("test_case(")
    }
    settings = {"test_case", "OK_FORMAT", "name", "points", "all_or_nothing"}
    shared = [s.text for s in statements if s not in marks and not s.binds.keys() & settings]
    for statement, mark in marks.items():
        function = statement.source.split("\n")[statement.node.lineno - 1 : statement.end_line]
        config = {keyword.arg: ast.literal_eval(keyword.value) for keyword in mark.keywords}
        test = SourceTest("function_test", "\n".join([*shared, *function]), path)
        yield test, {"hidden": False, **config}
