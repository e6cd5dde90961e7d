"""Run the tests of notebooks: nbgrader's cells, OK-format doctests and otter's functions."""

from __future__ import annotations

import ast
import builtins
import contextlib
import inspect
import io
import numbers
import re
import warnings
from textwrap import indent
from typing import Any

from ...code.statements import Statement
from .outcome import Outcome, share
from .parsing import LABEL, examples_in, nodes_of, trees_of
from .watching import Watcher


def run_cell(namespace: dict[str, Any], test: dict[str, Any], watcher: Watcher) -> Outcome:
    """Run a cell among the student's own names. A number at its end is its score."""
    stderr = io.StringIO()
    with contextlib.redirect_stderr(stderr), warnings.catch_warnings():
        warnings.showwarning = lambda message, kind, *_: print(  # type: ignore[assignment]
            f"{kind.__name__}: {message}", file=stderr
        )
        last = _run_statements(namespace, test, watcher)
    outcome = Outcome(stderr=stderr.getvalue().strip()[:300])
    if test.get("out_of") and isinstance(last, numbers.Real) and not isinstance(last, bool):
        outcome.score = share(float(last), test["out_of"])
    return outcome


def run_function(namespace: dict[str, Any], test: dict[str, Any], watcher: Watcher) -> Outcome:
    """Call a function with the student's values of its parameters' names. `env` has them all."""
    scope: dict[str, Any] = {"__name__": "test"}
    _run_statements(scope, test, watcher)
    function = scope[test["name"]]
    function = getattr(function, "test_func", function)  # under otter's own decorator
    names = inspect.signature(function).parameters
    function(**{name: namespace if name == "env" else namespace.get(name) for name in names})
    return Outcome()


def _run_statements(scope: dict[str, Any], test: dict[str, Any], watcher: Watcher) -> Any:
    """Run the test's statements until one raises, and return the value of the last."""
    value = None
    for node in watcher.watched(LABEL, trees_of(test)[LABEL]):
        code = Statement(node, LABEL, test["source"]).compiled(False)
        value = eval(code, scope)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            value = asyncio.run(value)
    return value


def run_doctest(namespace: dict[str, Any], test: dict[str, Any], watcher: Watcher) -> Outcome:
    """Run a doctest on a copy of the student's names, and compare what it shows."""
    import doctest

    examples, outcome = examples_in(test["source"]), Outcome()
    written = {id(example): example.source.strip() for example in examples}

    class Checker(doctest.OutputChecker):
        def check_output(self, want: str, got: str, optionflags: int) -> bool:
            return super().check_output(as_in_numpy_1(want), as_in_numpy_1(got), optionflags)

    class Runner(doctest.DocTestRunner):
        def report_failure(self, out: Any, test: Any, example: Any, got: str) -> None:
            if outcome.score:
                outcome.score, source = 0.0, written[id(example)]
                outcome.problem = _wrong_output(source, example.want, got, watcher)

        def report_unexpected_exception(
            self, out: Any, test: Any, example: Any, exc_info: Any
        ) -> None:
            if outcome.score:
                outcome.score, outcome.error = 0.0, exc_info[1]

    for example in examples:
        nodes = nodes_of(example)
        if len(nodes) == 1 and watcher.sites:
            example.source = ast.unparse(watcher.watched(LABEL, nodes)[0]) + "\n"
    runner = Runner(Checker(), verbose=False, optionflags=doctest.FAIL_FAST)
    try:
        runner.run(doctest.DocTest(examples, namespace, LABEL, None, None, None), clear_globs=False)
    finally:
        vars(builtins).pop("_", None)  # left behind, it stops IPython from setting its own
    if outcome.error:
        outcome.problem = written[id(examples[runner.tries - 1])]
    return outcome


def as_in_numpy_1(text: str) -> str:
    """Return a doctest's output with np.float64(2.0) as 2.0, so that older tests still pass."""
    text = re.sub(r"np\.(?:str_|(?:u?int|float)\d+)\(([^()]*)\)", r"\1", text)
    return re.sub(r"np\.(True|False)_", r"\1", text)


def _wrong_output(source: str, want: str, got: str, watcher: Watcher) -> str:
    if want == "True\n" and as_in_numpy_1(got) == "False\n":
        return "\n".join([f"This does not hold: {source[:400]}", *watcher.last_operands()])
    want, got = (indent(text.rstrip()[:600] or "nothing", "    ") for text in (want, got))
    return f"{source[:400]}\nshould show\n{want}\nbut it shows\n{got}"
