"""What a child process does for the requests of `scoring.observer`: load, edit and observe."""

from __future__ import annotations

import contextlib
import importlib
import linecache
import marshal
import os
import random
import sys
import types
from collections.abc import Collection
from typing import Any

import numpy as np
import numpy.random

from ..values.packing import pack
from . import messages, old_numpy
from .faults import explain
from .helpers import DIFFERENCE, Helpers
from .link import Link
from .observe import observe
from .packages import packages_of, rebound
from .runner import ModuleImporter, Runner, Step, generator_states

MAX_FAILURES = 50
SLOW_SECONDS = 0.025
"""A statement that takes this long is reported, since its host may run it once for a class."""


class Responder:
    """Each public method answers the request of the same name."""

    @staticmethod
    def warm() -> None:
        """Prepare the process. Whatever is set up here, none of its forks has to set up again."""
        old_numpy.install()
        # As `observe` does, but for generators that are made while the code loads.
        numpy.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]
        trial = {"a": np.ones((2, 2))}
        for _ in range(20):
            observe({"f": lambda a: np.unique(np.exp(a @ a).sum(0))}, "f", False, "", [trial])

    def __init__(self, link: Link) -> None:
        self._link = link
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        self._namespace = link.namespace = vars(module)
        self._namespace["__file__"] = os.path.abspath("submission.py")
        old_numpy.watch(self._namespace)
        sys.path.append(os.getcwd())  # for modules that the code writes, or names in a string
        self._runner = Runner(self._namespace, on_step=self._begin_step)
        self._graded_modules: list[str] = []
        self._loading = self._testing = False
        self._restore_generators = lambda: None

    def load(self, steps: list[Step], retry: bool, set_up: dict[str, Any] | None) -> bytes:
        """Run statements. Reply with those that failed and why, and with those that were slow."""
        runner = self._runner
        self._restore_generators()  # the checks that ran in between must not move them
        if set_up:
            self._set_up(**set_up)
        self._loading, self._testing = True, False
        runner.run(steps, retry)
        runner.end_cell()
        self._loading, self._restore_generators = False, generator_states()
        self._link.accept_threads()
        errors = list(runner.errors.items())[:MAX_FAILURES]
        faults = {number: explain(error, self._namespace) for number, error in errors}
        slow = [number for number, seconds in runner.seconds.items() if seconds > SLOW_SECONDS]
        runner.errors.clear()
        runner.seconds.clear()
        return pack([[[number, f.kind, f.text] for number, f in faults.items()], slow])

    def edit(self, code: bytes) -> bytes:
        """Run a changed statement in the main program. Reply with whether it ran."""
        self._link.begin(0)
        try:
            eval(marshal.loads(code), self._namespace)
        except BaseException:
            return pack(False)
        return pack(True)

    def observe(self, experiment: bytes, in_place: bool, **trials: Any) -> bytes:
        """Run one check's trials, and reply with the packed Observation.

        A test that is `in_place` is part of the notebook, so its draws move the generators.
        """
        if "test" in trials and not self._testing:  # they go on from the cell that checks
            self._restore_generators()
            self._runner.seed_cell()
        self._testing = "test" in trials
        code = marshal.loads(experiment) if experiment else ""
        limit = sys.getrecursionlimit()
        try:
            with rebound(self._namespace, packages_of(self._graded_modules)):
                return observe(
                    self._namespace, experiment=code, on_trial=self._link.begin, **trials
                )
        finally:
            sys.setrecursionlimit(max(limit, 1000))
            if in_place:
                self._restore_generators = generator_states()

    def _begin_step(self, number: int) -> None:
        if self._loading:  # a module that a check imports is part of that check's time
            self._link.send(messages.STEP, str(number).encode())
            self._link.begin(0)

    def _set_up(
        self,
        modules: dict[str, tuple[str, list[Step]]],
        graded_modules: list[str],
        files: dict[str, bytes],
        replacing: Collection[str],
        sources: dict[str, str],
        given: dict[str, str],
        compared: bool,
        habits: dict[str, Any],
    ) -> None:
        """Put the student's files and modules in place, and the reference's `given` answers.

        Only the files in `replacing` take the place of the assignment's own.
        """
        for label, source in sources.items():
            lines = [f"{line}\n" for line in source.split("\n")]
            linecache.cache[label] = (len(source), None, lines, label)
        for name, data in files.items():
            with contextlib.suppress(OSError):  # it clashes with one of the assignment's files
                if name in replacing and os.path.lexists(name):
                    os.unlink(name)
                os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
                with open(name, "xb") as file:
                    file.write(data)
        if files:
            importlib.invalidate_caches()
        runner, self._graded_modules = self._runner, graded_modules
        vars(runner).update(habits)
        if modules:
            sys.meta_path.insert(0, ModuleImporter(runner, modules))
        difference = self._namespace.setdefault(DIFFERENCE, {}) if compared else None
        runner.helpers = Helpers(given, modules, difference)
        runner.helpers.give(self._namespace, runner.helpers.of_module(""))
