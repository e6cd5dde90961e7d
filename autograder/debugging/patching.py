"""Put edited code into a loaded submission. This file's source is run in the sandbox.

A function gets new code in place, so every importer, subclass and instance sees the edit.
Top-level statements are run again, each time from the state in which they first began.
"""

import contextlib
import copy
import marshal
import random
import sys
from typing import Any

import numpy as np


class OutOfSteps(BaseException):
    """An edit made the code run for far longer than it did."""


class Patcher:
    """Counts steps, which are the blocks that the code enters, and applies edits."""

    def __init__(self, namespace: dict[str, Any], rerun_names: list[str]) -> None:
        """`rerun_names` are those whose values the statements that are run again may change."""
        self.allowed = self.used = 0
        self.entered: set[int] = set()
        self._namespace, self._before = namespace, dict(namespace)
        self._rerun_names = [name for name in rerun_names if name in namespace]
        self._random = random.getstate(), np.random.get_state()
        torch = sys.modules.get("torch")
        self._torch_random = torch.get_rng_state() if torch else None

    def step(self, block: int) -> None:
        self.entered.add(block)
        self.used += 1
        if self.used > self.allowed:
            raise OutOfSteps

    def apply(
        self, steps: int, patches: list[tuple[str, list[str], bytes]], rerun: list[bytes]
    ) -> int:
        """Apply an edit and allow it so many steps. Return how many the last one took."""
        used, self.used, self.allowed = self.used, 0, steps
        for module, path, code in patches:
            _patch(vars(sys.modules[module]) if module else self._namespace, path, code)
        if rerun:
            self._go_back()
        for code in rerun:
            with contextlib.suppress(Exception):  # each statement fails alone, as in grading
                eval(marshal.loads(code), self._namespace)
        return used

    def _go_back(self) -> None:
        self._namespace.clear()
        self._namespace.update(self._before)
        copied: dict[int, Any] = {}  # an optimiser must go on holding its model's parameters
        for name in self._rerun_names:
            with contextlib.suppress(Exception):  # such as a module
                self._namespace[name] = copy.deepcopy(self._before[name], copied)
        random.setstate(self._random[0])
        np.random.set_state(self._random[1])
        if self._torch_random is not None:
            sys.modules["torch"].set_rng_state(self._torch_random)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")


def _patch(scope: dict[str, Any], path: list[str], code: bytes) -> None:
    """Give the function at `path` the code of the one that `code` defines; with no path, run it."""
    defined = {} if path else scope
    exec(marshal.loads(code), scope, defined)
    if path:
        old, new = _function(scope, path), _function(defined, path)
        old.__code__, old.__defaults__ = new.__code__, new.__defaults__
        old.__kwdefaults__ = new.__kwdefaults__


def _function(scope: dict[str, Any], path: list[str]) -> Any:
    """Return a function or a method without the decorators around it."""
    found = scope[path[0]] if len(path) == 1 else vars(scope[path[0]])[path[1]]
    while inner := getattr(found, "__wrapped__", None) or getattr(found, "fget", None):
        if hasattr(found, "cache_clear"):
            found.cache_clear()
        found = inner
    return found
