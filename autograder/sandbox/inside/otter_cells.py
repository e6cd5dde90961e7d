"""Run a whole notebook and otter's own tests, as otter does, one cell or test case at a time."""

from __future__ import annotations

import contextlib
import copy
import importlib
import os
import random
import sys
from typing import Any

import numpy as np
import otter
from IPython.core.interactiveshell import InteractiveShell
from otter.test_files import ExceptionTestFile, OKTestFile
from traitlets.config import Config

from autograder.checker.faults import explain
from autograder.checker.observe import Excerpt
from autograder.checker.values import pack
from autograder.sandbox.inside.link import Link
from autograder.sandbox.scratch import furnish


class Shell(InteractiveShell):
    """A kernel's shell without a screen or a system shell."""

    link: Link
    skipped: list[int]
    statement = 0

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        self.statement += 1
        if self.statement in self.skipped:
            return False
        self.link.send(b"S", str(self.statement).encode())
        self.link.begin(0)
        return await super().run_code(code_obj, result, async_=async_)

    def ignore(self, *arguments: Any, **options: Any) -> Any:
        return None

    showtraceback = showsyntaxerror = showindentationerror = enable_gui = system = ignore

    def getoutput(self, *arguments: Any, **options: Any) -> Any:
        return []

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return None, "inline"


class Role:
    shell: Shell
    asked: list[str] = []
    """The questions that the current cell passed to grader.check."""

    @classmethod
    def warm(cls, modules: list[str]) -> None:
        for name in modules:
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        if hasattr(cls, "shell"):
            return
        config = Config(HistoryManager={"enabled": False})
        cls.shell = Shell.instance(config=config, ast_node_interactivity="none")
        otter.Notebook.init_grading_mode("./tests")
        otter.Notebook.__init__ = otter.Notebook.run_plugin = Shell.ignore
        otter.Notebook.check = lambda self, question, global_env=None: cls.asked.append(question)
        np.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]

    def __init__(self, link: Link) -> None:
        self.link = self.shell.link = link
        link.namespace = self.shell.user_ns
        self.tests: dict[str, Any] = {}

    def start(self, files: dict[str, bytes]) -> bytes:
        furnish(files)
        sys.path.append(os.getcwd())
        sys.stdout = sys.stderr = Excerpt()  # type: ignore[assignment]
        _seed(0)
        return pack(None)

    def cell(
        self, source: str, seed: int | None, variable: str | None, skipped: list[int]
    ) -> bytes:
        """Replies with the error, if any, and the questions to check now."""
        if seed is not None and variable:
            self.shell.user_ns[variable] = seed
        elif seed is not None:
            _seed(seed)
        self.shell.statement, self.shell.skipped = 0, skipped
        result = self.shell.run_cell(source)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # as the inline backend does
        error = result.error_before_exec or result.error_in_exec
        asked = [str(question) for question in self.asked[:1000]]
        self.asked.clear()
        self.link.accept_threads()
        return pack([explain(error, self.shell.user_ns).text if error else "", asked])

    def describe(self, path: str, source: str) -> bytes:
        try:
            test = self._test(path, source)
        except Exception as error:
            return pack(repr(error))
        cases = [
            [c.name, c.points, bool(c.hidden), c.failure_message or ""] for c in test.test_cases
        ]
        return pack([test.name, bool(test.all_or_nothing), cases])

    def case(self, path: str, source: str, number: int) -> bytes:
        self.link.begin(0)
        try:
            test = copy.copy(self._test(path, source))
            test.test_cases = [test.test_cases[number]]
            test.run(self.shell.user_ns)
            result = test.test_case_results[0]
            passed, message = (
                result.passed is True,
                result.message.removeprefix("❌ Test case failed\n"),
            )
        except BaseException as error:
            passed, message = False, explain(error, self.shell.user_ns).text
        self.link.accept_threads()
        return pack([passed, message[:4000]])

    def _test(self, path: str, source: str) -> Any:
        if path not in self.tests:
            scope: dict[str, Any] = {}
            exec(source, scope)
            if scope["OK_FORMAT"]:
                self.tests[path] = OKTestFile.from_spec(scope["test"], path)
            else:
                self.tests[path] = ExceptionTestFile.from_string(source, path)
        return self.tests[path]


def _seed(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)
