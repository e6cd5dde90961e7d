"""Load a student's statements, then run experiments on them."""

from __future__ import annotations

import importlib.machinery
import linecache
import marshal
import random
import sys
import types
from typing import Any

import numpy as np
import numpy.random

from autograder.checker.faults import STUDENT_MODULE, explain
from autograder.checker.observe import REMARKS, observe
from autograder.checker.values import pack
from autograder.sandbox.inside import old_numpy
from autograder.sandbox.inside.link import Link
from autograder.sandbox.scratch import furnish


class Role:
    @staticmethod
    def warm(modules: list[str]) -> None:
        """Runs in the server: whatever is set up here, no child has to set up again."""
        old_numpy.install()
        # As `observe` does, but for generators that are made while the code loads.
        numpy.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]
        trial = {"a": np.ones((2, 2))}
        for _ in range(20):
            observe({"f": lambda a: np.unique(np.exp(a @ a).sum(0))}, "f", False, "", [trial])

    def __init__(self, link: Link) -> None:
        self.link = link
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        self.namespace = link.namespace = vars(module)
        self.namespace.update(display=print, get_ipython=lambda: None, __file__="submission.py")
        old_numpy.watch(self.namespace)

    def load(self, steps: list[Any], given: dict[str, str], **rest: Any) -> bytes:
        """Replies with the steps that failed, and why."""
        self._furnish(**rest)
        np.random.seed(0)
        random.seed(0)
        for name, source in given.items():
            scope: dict[str, Any] = {"__name__": "reference"}
            exec(source, scope)
            self.namespace[name] = scope[name]
        failed = {}
        for number, step in enumerate(steps):
            if step and (error := self._step(number, *step)):
                failed[number] = error
        # Cells that were run out of order work the second time round.
        for number in [n for n, error in failed.items() if isinstance(error, NameError)]:
            if not self._step(number + len(steps), *steps[number]):
                del failed[number]
        self.link.accept_threads()
        return pack([[n, explain(error, self.namespace).text] for n, error in failed.items()][:50])

    def _step(
        self, number: int, code: bytes, risky: bool, fixed: list[str], guarded: list[str]
    ) -> BaseException | None:
        namespace = self.namespace
        before = {name: namespace[name] for name in (*fixed, *guarded) if name in namespace}
        if risky:
            self.link.send(b"S", str(number).encode())
            self.link.begin(0)
        try:
            exec(marshal.loads(code), namespace)
        except BaseException as error:
            return error
        finally:
            for name, old in before.items():
                useful = callable(old) or isinstance(old, types.ModuleType)
                if name in fixed or (useful and not callable(namespace.get(name))):
                    namespace[name] = old
        return None

    def _furnish(
        self, modules: dict[str, list[bytes]], files: dict[str, bytes], sources: dict[str, str]
    ) -> None:
        for label, source in sources.items():
            linecache.cache[label] = (len(source), None, source.split("\n"), label)
        furnish(files)
        if modules:
            sys.meta_path.insert(0, HelperModules(modules))

    def observe(self, experiment: bytes, **trials: Any) -> bytes:
        code = marshal.loads(experiment) if experiment else ""
        limit = sys.getrecursionlimit()
        try:
            return observe(self.namespace, experiment=code, on_trial=self.link.begin, **trials)
        finally:
            sys.setrecursionlimit(max(limit, 1000))


class HelperModules:
    """Imports the student's own modules from their compiled steps."""

    def __init__(self, modules: dict[str, list[bytes]]) -> None:
        self.modules = modules

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        known = any(f"{module}.".startswith(f"{name}.") for module in self.modules)
        if known and name not in sys.stdlib_module_names:
            return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        scope = vars(module)
        scope[STUDENT_MODULE] = True
        for code in self.modules.get(module.__name__, ()):
            try:
                exec(marshal.loads(code), scope)
            except (Exception, SystemExit) as error:
                REMARKS.append(
                    f"Part of {module.__name__}.py was not loaded. {explain(error, scope).text}"
                )
