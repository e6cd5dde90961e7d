"""What an author writes in the checks to have a test run as it stands."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograder.code.statements import statements_in
from autograder.course.author_tests.pruning import files_for
from autograder.course.markers import split_regions
from autograder.course.vocabulary import Declaration, DeclaredCheck, caller
from autograder.files import read_text

SUITE = "checks/suite"
"""Holds the files of a suite, as they stood beside the solution."""
HIDDEN_TESTS = "BEGIN HIDDEN TESTS", "END HIDDEN TESTS"

Origin = tuple[list[Declaration], str, int]


def cell_test(
    question: str,
    source: str,
    *,
    public: bool = True,
    out_of: float | None = None,
    modules: Sequence[str] = (),
    **options: Any,
) -> None:
    """Declare a test cell, as in nbgrader. It runs in the notebook, and any exception fails it.

    What stands outside `### BEGIN HIDDEN TESTS` and `### END HIDDEN TESTS` is a public check,
    unless `public` is false. If anything is hidden, the whole cell alone decides the points.

    out_of: a number at the end of the cell is the score, out of this many points.
    modules: files of the assignment that hold test functions which the cell imports.
    """
    origin, source = caller(), _dedented(source)
    try:
        visible, hidden = split_regions(source, *HIDDEN_TESTS)
    except ValueError as error:
        Declaration(question, *origin[1:]).refuse(str(error))
    test: dict[str, Any] = {"style": "cell", "source": source, "out_of": out_of}
    test["modules"] = _read_modules(origin, question, modules)
    if public and hidden.strip() and has_code(visible):
        part = test | {"source": visible, "out_of": None, "part": True}
        _declare(origin, question, part, True, **{**options, "weight": 0, "title": ""})
    _declare(origin, question, test, public and not hidden.strip(), **options)


def output_test(question: str, source: str, *, public: bool = False, **options: Any) -> None:
    """Declare a doctest, as in the OK format: `>>>` lines, each with what it must show."""
    test = {"style": "doctest", "source": _dedented(source)}
    _declare(caller(), question, test, public, **options)


def function_test(question: str, source: str, *, public: bool = False, **options: Any) -> None:
    """Declare an exception-based test, as in otter. The last function in `source` is called.

    Its parameters are given the student's values of those names, and `env` is given them all.
    """
    origin, source = caller(), _dedented(source)
    nodes = [statement.node for statement in statements_in(source, "")]
    names = [node.name for node in nodes if isinstance(node, ast.FunctionDef)]
    if not names:
        Declaration(question, *origin[1:]).refuse("this test must define a function.")
    test = {"style": "function", "source": source, "name": names[-1]}
    _declare(origin, question, test, public, **options)


def suite_test(
    question: str,
    test: str,
    *,
    runner: str = "pytest",
    public: bool = False,
    released: bool = False,
    cases: int = 1,
    modules: Sequence[str] = (),
    **options: Any,
) -> None:
    """Declare one test of a file in checks/suite/, as in "tests/test_a.py::TestA::test_empty".

    runner: "pytest" or "unittest".
    released: whether the handout may hold the text of this public test.
    cases: how many sets of parameters it has. It earns the share of them that pass.
    modules: the other files of the suite that it needs, such as a conftest.py.
    """
    origin = caller()
    path, _, name = test.partition("::")
    files = _read_modules(origin, question, [path, *modules])
    if runner not in ("pytest", "unittest") or not name:
        problem = 'name a test as "FILE::NAME", and give "pytest" or "unittest" as its runner.'
        Declaration(question, *origin[1:]).refuse(problem)
    try:
        files = files_for(files, path, name)
    except SyntaxError as error:
        problem = f"the test's files are not valid Python ({error.msg}, line {error.lineno})."
        Declaration(question, *origin[1:]).refuse(problem)
    found = {"style": runner, "source": files.pop(path), "path": path, "name": name}
    rest = {"modules": files, "out_of": cases, "withheld": not (public and released)}
    _declare(origin, question, found | rest, public, **options)


def has_code(source: str) -> bool:
    """Return whether a cell holds more than comments and docstrings."""
    nodes = (statement.node for statement in statements_in(source, ""))
    return not all(isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant) for n in nodes)


def _declare(
    origin: Origin,
    question: str,
    test: dict[str, Any],
    public: bool,
    *,
    title: str = "",
    weight: float = 1,
    hint: str = "",
    success: str = "",
    guard: bool = True,
    free: bool = False,
    unsolved: bool = False,
) -> None:
    """Add a check. These options are common to every style of test.

    success: shown when it passes.
    guard: whether its comparisons are made again outside the sandbox.
    free: it is meant to give its points to everyone.
    unsolved: the master may fail it. While it does, staff decide on each answer that fails too.
    """
    declared, file, line = origin
    earlier = [d for d in declared if isinstance(d, DeclaredCheck) and d.question == question]
    number = f"{'Test' if public else 'Hidden test'} {len(earlier) + 1}"

    def titled() -> None:
        pass

    titled.__doc__ = title if title and "path" in test else f"{number}: {title}".rstrip(": ")
    test = test | {"success": success, "guard": guard, "free": free, "unsolved": unsolved}
    options: dict[str, Any] = {"weight": weight, "hint": hint, "asserts": True, "test": test}
    declared.append(DeclaredCheck(question, file, line, titled, public, **options))


def _dedented(source: str) -> str:
    return re.sub(r"\A[ \t]*\n", "", textwrap.dedent(source) if source[:2] == "\n " else source)


def _read_modules(origin: Origin, question: str, paths: Sequence[str]) -> dict[str, str]:
    """Return these files from checks/suite/, or else from the assignment's folder."""
    file, found = Path(origin[1]), {}
    folder = file.parent.parent if file.parent.name == "checks" != file.stem else file.parent
    for path in paths:
        places = [place for place in (folder / SUITE / path, folder / path) if place.is_file()]
        if not places:
            Declaration(question, *origin[1:]).refuse(f"{folder / SUITE / path} is missing.")
        found[path] = read_text(places[0])
    return found
