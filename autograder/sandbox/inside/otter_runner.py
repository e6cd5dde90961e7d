"""Run a whole notebook and otter's own tests, as otter does, one cell or test case at a time."""

from __future__ import annotations

import builtins
import copy
import doctest
import importlib
import os
import random
import sys
import types
from typing import Any

import numpy as np
import numpy.random

from autograder.run.faults import explain
from autograder.run.observe import Excerpt
from autograder.sandbox import messages
from autograder.sandbox.inside.link import Link
from autograder.sandbox.inside.otter_shell import KernelShell, ignore
from autograder.sandbox.scratch import furnish
from autograder.values.packing import pack


class OtterRunner:
    """Each public method answers the request of the same name."""

    shell: KernelShell
    otter: Any
    asked: list[str] = []
    """The questions that the current cell passed to grader.check."""

    @classmethod
    def warm(cls) -> None:
        """Set up, in the first server, what every child needs."""
        otter = cls.otter = _import_otter()
        cls.shell = KernelShell.create()
        cls.shell.transform_cell("%time pass")  # compiles the tokenizer's patterns
        assert cls.shell.display_formatter  # which is built on its first use
        doctest.DocTestRunner().run(doctest.DocTest([], {}, "", "", 0, ""))  # imports readline
        _clean_up_after_doctest()
        otter.Notebook.init_grading_mode("./tests")
        otter.Notebook.__init__ = otter.Notebook.run_plugin = ignore
        otter.Notebook.check = lambda self, question, global_env=None: cls.asked.append(question)
        np.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]

    def __init__(self, link: Link) -> None:
        self._link, self._namespace = link, self.shell.user_ns
        self._test_files: dict[str, Any] = {}
        link.namespace = self._namespace
        self.shell.on_statement = self._begin_statement
        sys.path.append(os.getcwd())
        sys.stdout = sys.stderr = Excerpt()  # type: ignore[assignment]
        _seed(0)

    def add_files(self, files: dict[str, bytes]) -> bytes:
        """Put the student's files in the scratch folder."""
        furnish(files)
        if any(name.endswith(".py") for name in files):
            importlib.invalidate_caches()
        return pack(None)

    def run_cell(
        self, label: str, source: str, seed: int | None, variable: str | None, skipped: list[int]
    ) -> bytes:
        """Reply with the error, if any, and the questions to check now."""
        if seed is not None and variable:
            self._namespace[variable] = seed
        elif seed is not None:
            _seed(seed)
        result = self.shell.run_labelled(label, source, skipped)
        error = result.error_before_exec or result.error_in_exec
        asked = [str(question) for question in self.asked[:1000]]
        self.asked.clear()
        self._link.accept_threads()
        return pack([explain(error, self._namespace).text if error else "", asked])

    def describe_test(self, path: str, source: str) -> bytes:
        """Reply with a test file's name, rule and cases; or with why it cannot be loaded."""
        try:
            test = self._test_file(path, source)
        except Exception as error:
            return pack(f"{type(error).__name__}: {error}")
        cases = [
            [c.name, c.points, bool(c.hidden), c.failure_message or ""] for c in test.test_cases
        ]
        return pack([test.name, bool(test.all_or_nothing), cases])

    def run_case(self, path: str, source: str, number: int) -> bytes:
        """Reply with whether one test case passes, and otter's message."""
        self._link.begin(0)
        try:
            self.shell.adapt_libraries()
            test = copy.copy(self._test_file(path, source))
            test.test_cases = [test.test_cases[number]]
            test.run(self._namespace)
            result = test.test_case_results[0]
            passed = result.passed is True
            message = result.message.removeprefix("❌ Test case failed\n")
        except BaseException as error:
            passed, message = False, explain(error, self._namespace).text
        _clean_up_after_doctest()
        self._link.accept_threads()
        return pack([passed, message[:4000]])

    def _begin_statement(self, number: int) -> None:
        self._link.send(messages.STEP, str(number).encode())
        self._link.begin(0)

    def _test_file(self, path: str, source: str) -> Any:
        if path not in self._test_files:
            scope: dict[str, Any] = {}
            exec(source, scope)
            formats = self.otter.test_files
            # Before version 4, otter wrote only the OK format, and did not say so.
            if scope.get("OK_FORMAT", isinstance(scope.get("test"), dict)):
                test = formats.OKTestFile.from_spec(scope["test"], path)
            else:
                if "OK_FORMAT" not in scope and "test_case" not in source:
                    raise ValueError("it has neither a `test` dictionary nor any `@test_case`")
                test = formats.ExceptionTestFile.from_string(source, path)
            self._test_files[path] = test
        return self._test_files[path]


def _import_otter() -> types.ModuleType:
    """Import otter without the parts that are slow to import and have no use in a sandbox.

    Its exporters and its own runner start programs, and its widgets need a screen. jsonschema,
    which otter imports, would prepare to check dates and addresses if JupyterLab is installed.
    """
    stand_in = types.ModuleType("unused")
    vars(stand_in).update(
        dict.fromkeys(("export_notebook", "Button", "HTML", "Output", "VBox"), ignore)
    )
    sys.modules.update({"otter.api": stand_in, "otter.export": stand_in})
    # Only for now, since a notebook may import these itself.
    hidden: dict[str, Any] = dict.fromkeys(("rfc3987_syntax", "isoduration"))
    hidden |= dict.fromkeys(("ipylab", "ipywidgets"), stand_in)
    sys.modules.update(hidden)
    try:
        return importlib.import_module("otter")
    finally:
        for name in hidden:
            del sys.modules[name]


def _clean_up_after_doctest() -> None:
    """doctest leaves a built-in `_` behind, and IPython then stops setting its own."""
    vars(builtins).pop("_", None)


def _seed(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)
