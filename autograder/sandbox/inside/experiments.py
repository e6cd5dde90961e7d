"""Load a student's statements, then run experiments on them."""

from __future__ import annotations

import contextlib
import importlib.machinery
import linecache
import marshal
import os
import random
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import numpy.random

from autograder.run.faults import STUDENT_MODULE, explain
from autograder.run.kernel import Kernel
from autograder.run.observe import REMARKS, observe
from autograder.sandbox.inside import old_numpy
from autograder.sandbox.inside.link import Link
from autograder.sandbox.scratch import furnish
from autograder.values.packing import pack

MAX_FAILURES = 50


class ExperimentRunner:
    """Answers the requests of `judging.observer`: load, edit and observe."""

    random_state: tuple[Any, Any]
    """The global generators, as the last `load` left them."""

    @staticmethod
    def warm() -> None:
        """Prepare the server. Whatever is set up here, no child has to set up again."""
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
        self.namespace["__file__"] = os.path.abspath("submission.py")
        old_numpy.watch(self.namespace)

    def _set_up(
        self,
        modules: dict[str, tuple[str, list[bytes]]],
        packages: list[str],
        files: dict[str, bytes],
        sources: dict[str, str],
        given: dict[str, str],
        seed: tuple[int | None, str | None],
    ) -> None:
        """Put the student's files and modules in place. `packages` hold graded names."""
        for label, source in sources.items():
            linecache.cache[label] = (
                len(source),
                None,
                [f"{line}\n" for line in source.split("\n")],
                label,
            )
        for name, data in files.items():
            with contextlib.suppress(OSError):  # it clashes with one of the assignment's files
                furnish({name: data})
        self.given, self.packages = given, packages
        sys.path.append(os.getcwd())  # for modules that the code writes, or names in a string
        if modules:
            sys.meta_path.insert(0, StudentModules(modules, self._give))
        self.kernel = Kernel(self.namespace, *seed)
        self._give(self.namespace, [name for name in given if "." not in name])

    def load(self, steps: list[Any], retry: bool, set_up: dict[str, Any] | None = None) -> bytes:
        """Run statements, and reply with those that failed and why."""
        if set_up:
            self._set_up(**set_up)
        else:  # the checks that ran in between must not move the code's generators
            np.random.set_state(self.random_state[0])
            random.setstate(self.random_state[1])
        failed = {}
        for number, step in enumerate(steps):
            if step and (error := self._run_step(number, *step)):
                failed[number] = error
        # Cells that were run out of order work the second time round.
        for number in [n for n, error in failed.items() if retry and isinstance(error, NameError)]:
            if not self._run_step(number + len(steps), *steps[number]):
                del failed[number]
        self.kernel.end_cell()
        self.namespace.update({p: sys.modules[p] for p in self.packages if p in sys.modules})
        self.random_state = np.random.get_state(), random.getstate()
        self.link.accept_threads()
        faults = {n: explain(failed[n], self.namespace) for n in list(failed)[:MAX_FAILURES]}
        return pack([[number, fault.kind, fault.text] for number, fault in faults.items()])

    def _run_step(
        self,
        number: int,
        code: bytes,
        may_hang: bool,
        cell: str,
        protected: list[str],
        restored: list[str],
    ) -> BaseException | None:
        """Run one statement, and return what it raised."""
        namespace = self.namespace
        before = {name: namespace[name] for name in protected if name in namespace}
        if may_hang or restored:
            self.link.send(b"S", str(number).encode())
            self.link.begin(0)
        try:
            if cell:
                self.kernel.begin_cell(cell)
            self.kernel.run(marshal.loads(code))
        except BaseException as error:
            return error
        finally:
            for name, old in before.items():
                useful = callable(old) or isinstance(old, types.ModuleType)
                if useful and (not callable(namespace.get(name)) or "*" in protected):
                    namespace[name] = old
            self._give(namespace, restored)
        return None

    def _give(self, namespace: dict[str, Any], names: Sequence[str] | None = None) -> None:
        """Set names to the reference's values; by default, those of this namespace's module."""
        if names is None:
            names = [n for n in self.given if n.rpartition(".")[0] == namespace["__name__"]]
        for name in names:
            # Globals of its own, or its `__globals__` would lead to the student's code.
            scope = {"__name__": "reference", "__package__": namespace.get("__package__")}
            with contextlib.suppress(Exception):  # it may need a module that the student broke
                exec(self.given[name], scope)
                bare = name.rpartition(".")[2]
                namespace[bare] = scope[bare]

    def edit(self, code: bytes, module: str) -> bytes:
        """Run a changed statement in the main program or a module. Replies whether it ran."""
        self.link.begin(0)
        try:
            eval(marshal.loads(code), vars(sys.modules[module]) if module else self.namespace)
        except BaseException:
            return pack(False)
        return pack(True)

    def observe(self, experiment: bytes, **trials: Any) -> bytes:
        """Run one check's trials, and reply with the packed Observation."""
        code = marshal.loads(experiment) if experiment else ""
        limit = sys.getrecursionlimit()
        try:
            return observe(self.namespace, experiment=code, on_trial=self.link.begin, **trials)
        finally:
            sys.setrecursionlimit(max(limit, 1000))


class StudentModules:
    """Imports the student's own modules a statement at a time, so that each fails alone."""

    def __init__(
        self, modules: dict[str, tuple[str, list[bytes]]], give: Callable[[dict[str, Any]], None]
    ) -> None:
        """`modules` holds each one's path and statements; `give` puts in reference helpers."""
        self.modules, self.give = modules, give

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        has_children = any(module.startswith(f"{name}.") for module in self.modules)
        if not (has_children or name in self.modules):
            return None
        file = self.modules[name][0] if name in self.modules else f"{name}/__init__.py"
        spec = importlib.machinery.ModuleSpec(name, self, origin=os.path.abspath(file))  # type: ignore[arg-type]
        spec.has_location = True
        if has_children or file.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.abspath(os.path.dirname(file))]
        return spec

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        scope = vars(module)
        scope[STUDENT_MODULE] = True
        path, statements = self.modules.get(module.__name__, ("", []))
        for code in statements:
            try:
                eval(marshal.loads(code), scope)
            except (Exception, SystemExit) as error:
                REMARKS.append(f"Part of {path} was not loaded. {explain(error, scope).text}")
            self.give(scope)
        if not statements:
            self.give(scope)
