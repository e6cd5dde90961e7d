"""Run statements as a notebook's kernel would. The master and every submission run here."""

from __future__ import annotations

import importlib.machinery
import inspect
import marshal
import os
import random
import sys
import time
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .author_tests.stand_ins import supply_stand_ins
from .faults import STUDENT_MODULE
from .helpers import Helpers
from .shell import Shell

_NOTHING = marshal.dumps(compile("", "", "exec"))


class Step(NamedTuple):
    """One statement to run."""

    number: int
    code: bytes
    """Marshalled. It is empty for a statement that is left out."""
    cell: str = ""
    """The source of the cell that it begins, if it begins one."""
    may_hang: bool = True
    protected: Sequence[str] = ()
    """Names that keep their function or module. After "*", whatever is put in its place."""
    restored: Sequence[str] = ()
    """Names that get the reference's value afterwards."""


class _Grader:
    """The notebook's `grader`, whose methods do nothing while the notebook is graded."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *arguments, **options: None


class Runner:
    """A namespace with the names and habits of Jupyter: `_`, `In`, `display` and inline plots."""

    def __init__(
        self,
        namespace: dict[str, Any],
        seed: int | None = None,
        seed_variable: str | None = None,
        strict: bool = False,
        on_step: Callable[[int], None] = lambda number: None,
    ) -> None:
        """With a `seed`, every cell starts from it: in `seed_variable`, or in the generators.

        With `strict`, an error ends its cell or module. `on_step` hears of each step that may hang.
        """
        self.namespace, self.seed, self.seed_variable = namespace, seed, seed_variable
        self.strict, self.on_step = strict, on_step
        self.helpers = Helpers({}, ())
        self.errors: dict[int, BaseException] = {}
        """What each step raised, by its number."""
        self.seconds: dict[int, float] = {}
        self._running = -1
        self._cell_failed = False
        self._inputs: list[str] = [""]
        self._outputs: dict[int, Any] = {}
        self._value: Any = None
        self._shown: Any = ""
        self._undo: dict[str, Callable[[], None]] = {}
        shell = Shell(namespace)
        namespace.update(In=self._inputs, Out=self._outputs, _=self._shown, grader=_Grader())
        namespace.update(display=print, get_ipython=lambda: shell)
        _seed(0)

    def run(self, steps: Sequence[Step], retry: bool = False) -> None:
        """Run steps of the main program. With `retry`, those that lacked a name run once more."""
        for step in steps:
            if step.cell:
                self._begin_cell(step.cell)
            self._run_in_cell(step)
        for step in steps if retry else ():  # cells that were out of order work the second time
            if isinstance(self.errors.get(step.number), NameError):
                del self.errors[step.number]
                self._run_in_cell(step)

    def run_module(self, module: types.ModuleType, steps: Sequence[Step]) -> None:
        """Run the steps of one of the student's modules."""
        scope, outer = vars(module), self._running
        scope[STUDENT_MODULE] = True
        given = self.helpers.of_module(module.__name__)
        self.helpers.give(scope, given)
        for step in steps:
            self._execute(step, scope)
            if self.strict and step.number in self.errors:
                raise self.errors[step.number]
            self.helpers.give(scope, given)
        if outer >= 0:
            self._announce(outer)

    def close(self) -> None:
        """Put back what was changed in pyplot and pandas."""
        while self._undo:
            self._undo.popitem()[1]()

    def _run_in_cell(self, step: Step) -> None:
        namespace = self.namespace
        before = {name: namespace[name] for name in step.protected if name in namespace}
        self._adapt_libraries()
        self._value = None if self._cell_failed else self._execute(step, namespace)
        self._cell_failed |= self.strict and step.number in self.errors
        for name, old in before.items():
            useful = callable(old) or isinstance(old, types.ModuleType)
            if useful and (not callable(namespace.get(name)) or "*" in step.protected):
                namespace[name] = old
        self.helpers.give(namespace, step.restored)

    def _execute(self, step: Step, scope: dict[str, Any]) -> Any:
        """Run one step and return its value, or note its error."""
        if step.may_hang:
            self._announce(step.number)
        began = time.perf_counter()
        try:
            code = marshal.loads(step.code or _NOTHING)
            value = eval(code, scope)
            if code.co_flags & inspect.CO_COROUTINE:
                import asyncio

                value = asyncio.run(value)
            return value
        except BaseException as error:
            self.errors[step.number] = error
        finally:
            self.seconds[step.number] = time.perf_counter() - began

    def _announce(self, number: int) -> None:
        self._running = number
        self.on_step(number)

    def _begin_cell(self, source: str) -> None:
        self.end_cell()
        self._cell_failed = False
        self._inputs.append(source)
        supply_stand_ins(source)
        if not source.startswith("%%"):  # as otter does
            self.seed_cell()

    def seed_cell(self) -> None:
        """Do what the `seed` asks for at the start of a cell."""
        if self.seed is not None and self.seed_variable:
            self.namespace[self.seed_variable] = self.seed
        elif self.seed is not None:
            _seed(self.seed)

    def end_cell(self) -> None:
        """Keep the cell's last value as `_`, and close its figures."""
        if self._value is not None:
            if self.namespace.get("_") is self._shown:  # not if the code uses `_` itself
                self.namespace["_"] = self._shown = self._value
            self._outputs[len(self._inputs) - 1], self._value = self._value, None
        if "matplotlib.pyplot" in sys.modules:
            _close_figures()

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


class ModuleImporter:
    """Has a runner import the student's own modules, a statement at a time."""

    def __init__(self, runner: Runner, modules: Mapping[str, tuple[str, Sequence[Step]]]) -> None:
        """`modules` holds each one's path and steps, by its dotted name."""
        self._runner, self._modules = runner, modules

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        has_children = any(module.startswith(f"{name}.") for module in self._modules)
        if not (has_children or name in self._modules):
            return None
        file = self._modules[name][0] if name in self._modules else f"{name}/__init__.py"
        spec = importlib.machinery.ModuleSpec(name, self, origin=os.path.abspath(file))  # type: ignore[arg-type]
        spec.has_location = True
        if has_children or file.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.abspath(os.path.dirname(file))]
        return spec

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        self._runner.run_module(module, self._modules.get(module.__name__, ("", ()))[1])


def generator_states() -> Callable[[], None]:
    """Return a function that puts the global random generators back as they are now."""
    torch = sys.modules.get("torch")
    states = np.random.get_state(), random.getstate(), torch and torch.get_rng_state()

    def restore() -> None:
        np.random.set_state(states[0])
        random.setstate(states[1])
        if torch:
            torch.set_rng_state(states[2])

    return restore


def _seed(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)


def _close_figures(*arguments: Any, **options: Any) -> None:
    sys.modules["matplotlib.pyplot"].close("all")
