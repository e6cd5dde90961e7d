"""Run statements as a notebook's kernel would. Both the master and submissions run here."""

from __future__ import annotations

import inspect
import random
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

import numpy as np

from .shell import Shell


class Kernel:
    """A namespace with the names and habits of Jupyter: `_`, `In`, `display` and inline plots."""

    def __init__(
        self, namespace: dict[str, Any], seed: int | None = None, seed_variable: str | None = None
    ) -> None:
        """With a `seed`, every cell starts from it: in `seed_variable`, or in the generators."""
        self.namespace, self.seed, self.seed_variable = namespace, seed, seed_variable
        self._inputs: list[str] = [""]
        self._outputs: dict[int, Any] = {}
        self._value: Any = None
        self._shown: Any = ""
        self._undo: dict[str, Callable[[], None]] = {}
        shell = Shell(namespace)
        namespace.update(In=self._inputs, Out=self._outputs, _=self._shown)
        namespace.update(display=print, get_ipython=lambda: shell)
        np.random.seed(0)
        random.seed(0)

    def begin_cell(self, source: str) -> None:
        """End the cell before, and start one with this source."""
        self.end_cell()
        self._inputs.append(source)
        if self.seed is not None and self.seed_variable:
            self.namespace[self.seed_variable] = self.seed
        elif self.seed is not None:
            np.random.seed(self.seed)
            random.seed(self.seed)

    def end_cell(self) -> None:
        """Keep the cell's last value as `_`, and close its figures."""
        if self._value is not None:
            if self.namespace.get("_") is self._shown:  # not if the code uses `_` itself
                self.namespace["_"] = self._shown = self._value
            self._outputs[len(self._inputs) - 1], self._value = self._value, None
        if "matplotlib.pyplot" in sys.modules:
            _close_figures()

    def run(self, code: CodeType) -> None:
        """Run one compiled statement. Its exceptions are the caller's."""
        self._value = None
        self._adapt_libraries()
        value = eval(code, self.namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            value = asyncio.run(value)
        self._value = value

    def close(self) -> None:
        """Put back what was changed in pyplot and pandas."""
        while self._undo:
            self._undo.popitem()[1]()

    def _adapt_libraries(self) -> None:
        if "pyplot" not in self._undo and (pyplot := sys.modules.get("matplotlib.pyplot")):
            show = pyplot.show
            vars(pyplot)["show"] = _close_figures
            self._undo["pyplot"] = lambda: vars(pyplot).update(show=show)
        if "torch" not in self._undo and (torch := sys.modules.get("torch")):
            torch.manual_seed(0)
            self._undo["torch"] = lambda: None
        if "pandas" not in self._undo and (pandas := sys.modules.get("pandas")):
            columns = pandas.get_option("display.max_columns")
            pandas.set_option("display.max_columns", 20)
            self._undo["pandas"] = lambda: pandas.set_option("display.max_columns", columns)


def _close_figures(*arguments: Any, **options: Any) -> None:
    sys.modules["matplotlib.pyplot"].close("all")
