"""Run a notebook in IPython, and its tests by the rules of nbgrader and otter."""

from __future__ import annotations

import builtins
import contextlib
import doctest
import inspect
import io
import numbers
import random
import re
import sys
import time
from typing import Any

import numpy as np

from autograder.importing.autotests import RECORDER, assertions_for
from autograder.run.author_tests.notebook_tests import as_in_numpy_1

_CHECK = re.compile(r'grader\.check\("(\w+)"\)')
_OTHER_LANGUAGE = re.compile(r"\s*%%(bash|sh|script|R|perl|ruby|python\d?|system|sx)\b")


def run_notebook(cells: list[str], request: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of an `OldResult`."""
    shell, slowest = _shell(), 0.0
    tests: dict[str, list[dict[str, Any]]] = {}
    errors = {}
    _seed(0)
    for cell in cells:
        began = time.process_time()
        if request["seed_variable"]:
            shell.user_ns[request["seed_variable"]] = request["seed"]
        elif request["seed"] is not None:
            _seed(request["seed"])
        if check := _CHECK.fullmatch(cell):
            tests[check[1]] = [_RUNNERS[t["kind"]](shell, t) for t in request["tests"][check[1]]]
        elif not _OTHER_LANGUAGE.match(cell):
            result = shell.run_cell(cell, store_history=True)
            if error := result.error_before_exec or result.error_in_exec:
                errors[cell] = [type(error).__name__, str(error).partition("\n")[0][:200]]
        _close_figures()
        slowest = max(slowest, time.process_time() - began)
    return {"tests": tests, "cell_errors": errors, "slowest_seconds": slowest}


def _shell() -> Any:
    """Return a shell that runs no commands, as the grader does not, and that draws nothing."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    shell: Any = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    for name in ("system", "showtraceback", "enable_gui"):
        setattr(shell, name, lambda *arguments, **options: None)
    shell.getoutput = lambda *arguments, **options: []
    shell.enable_matplotlib = lambda *arguments: (None, "inline")
    return shell


def _close_figures(*arguments: Any, **options: Any) -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        vars(pyplot)["show"] = _close_figures
        pyplot.close("all")


def _seed(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)


def _problem(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:300].rstrip(": ")


def _run_cell(shell: Any, test: dict[str, Any]) -> dict[str, Any]:
    autotests: dict[int, list[str]] = {}
    shell.user_ns[RECORDER] = lambda number, code, hashed, value: autotests.update(
        {number: assertions_for(code, value, hashed)}
    )
    with contextlib.redirect_stderr(io.StringIO()) as stderr:
        result = shell.run_cell(test["code"], store_history=True)
    error, value = result.error_before_exec or result.error_in_exec, result.result
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return {
        "score": float(not error),
        "problem": _problem(error) if error else "",
        "number": float(value) if is_number else None,
        "shows_number": not isinstance(value, np.generic) or "(" not in repr(value),
        "stderr": stderr.getvalue(),
        "autotests": list(autotests.items()),
    }


def _run_doctest(shell: Any, test: dict[str, Any]) -> dict[str, Any]:
    shown: list[str] = []
    problems: list[str] = []

    class Checker(doctest.OutputChecker):
        def check_output(self, want: str, got: str, optionflags: int) -> bool:
            return super().check_output(as_in_numpy_1(want), as_in_numpy_1(got), optionflags)

    class Runner(doctest.DocTestRunner):
        def report_success(self, out: Any, test: Any, example: Any, got: str) -> None:
            shown.append(got)

        def report_failure(self, out: Any, test: Any, example: Any, got: str) -> None:
            shown.append(got)
            problems.append(f"`{example.source.strip()}` shows {got.strip()[:200] or 'nothing'}")

        def report_unexpected_exception(
            self, out: Any, test: Any, example: Any, exc_info: Any
        ) -> None:
            problems.insert(0, _problem(exc_info[1]))

    try:
        parsed = doctest.DocTestParser().get_doctest(test["code"], shell.user_ns, "", None, None)
    except ValueError as error:
        return {"score": 0.0, "problem": _problem(error), "shown": None}
    Runner(Checker(), verbose=False).run(parsed, clear_globs=False)
    vars(builtins).pop("_", None)
    finished = len(shown) == len(parsed.examples)
    return {
        "score": float(not problems),
        "problem": "".join(problems[:1]),
        "shown": shown if finished else None,
    }


def _run_function(shell: Any, test: dict[str, Any]) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    try:
        exec(test["code"], scope)
        function = [value for value in scope.values() if inspect.isfunction(value)][-1]
        names, given = inspect.signature(function).parameters, shell.user_ns
        function(**{name: given if name == "env" else given.get(name) for name in names})
    except BaseException as error:  # pytest's failures are no Exceptions
        return {"score": 0.0, "problem": _problem(error)}
    return {"score": 1.0, "problem": ""}


_RUNNERS = {"cell_test": _run_cell, "output_test": _run_doctest, "function_test": _run_function}
