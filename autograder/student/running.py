"""Run checks on the student's live objects, within the time limit, and keep what they print."""

from __future__ import annotations

import contextlib
import importlib
import random
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..records.questions import Check, Fault, Observation, Question, parse_observation
from ..run.faults import STUDENT_MODULE, explain
from ..run.observe import Excerpt, observe
from ..run.packages import packages_of, rebound
from ..values.packing import unpack
from .files import loaded_modules
from .modules import raise_load_error
from .records import load_handout, load_key
from .watchdog import Watchdog

MAX_PRINTED = 3000
_SKIPPED = Fault("not_run", "This check was not run, because the one above was stopped.")


class Printed(Excerpt):
    """Standard output that keeps the start of what each trial prints."""

    def __init__(self) -> None:
        super().__init__()
        self.trials: list[str] = []

    def write(self, text: Any) -> int:
        if len(self.trials[-1]) <= MAX_PRINTED:
            self.trials[-1] += str(text[: MAX_PRINTED + 1])
        return len(text)


class LiveRunner:
    """Observes one question in this process. After code was stopped, it runs nothing more."""

    def __init__(self, question: Question, namespace: dict[str, Any]) -> None:
        self.question, self.namespace = question, namespace
        self.seconds = load_key().limits.call[question.id]
        self.printed: list[list[str]] = []
        """For each check that was observed, what each of its trials printed."""
        self.slowest = 0.0
        self.stopped = self.interrupted = False

    def observe(self, checks: Sequence[Check], pictures: bool = False) -> list[Observation]:
        """Return an observation for each check."""
        with contextlib.ExitStack() as stack:
            if not any(check.in_place for check in checks):  # those are cells of the notebook
                stack.enter_context(_random_state_kept())
            try:
                stack.enter_context(_packages_bound(self.question.names, self.namespace))
            except Exception as error:
                self.printed += [[] for _ in checks]
                return [Observation([], explain(error, self.namespace)) for _ in checks]
            return [self._observe(check, pictures) for check in checks]

    def _observe(self, check: Check, pictures: bool) -> Observation:
        printed, watchdog = Printed(), Watchdog(self.seconds, self.namespace)
        self.printed.append(printed.trials)
        if self.stopped:
            return Observation([], _SKIPPED)

        def on_trial(number: int) -> None:
            watchdog.restart()
            printed.trials.append("")

        reply = b""
        with watchdog:
            reply = observe(
                self.namespace,
                self.question.name,
                self.question.variable,
                check.experiment,
                check.inputs,
                on_trial=on_trial,
                pictures=pictures,
                output=printed,
                **check.options,
            )
        seen = parse_observation(unpack(reply)) if reply else Observation([])
        self.slowest = max(self.slowest, watchdog.slowest)
        if not watchdog.stopped:
            return seen
        self.stopped, self.interrupted = True, watchdog.interrupted
        trial = max(len(printed.trials) - 1, 0)
        return Observation(seen.values[:trial], _stop_fault(watchdog), seen.notes, trial)


def _stop_fault(watchdog: Watchdog) -> Fault:
    """Return the fault for code that a watchdog stopped."""
    text = (
        f"Your code was still running at the time limit of {watchdog.seconds:g} s, which also "
        "holds when it is graded. Is a loop endless, or too slow?"
    )
    if watchdog.interrupted:
        text = "You interrupted the check while your code was running."
    return Fault("timeout", text, watchdog.where)


@contextlib.contextmanager
def _packages_bound(names: Sequence[str], namespace: dict[str, Any]) -> Iterator[None]:
    """Import the modules of dotted names, and bind their packages in `namespace` meanwhile."""
    modules = {load_handout().split(name).module for name in names} - {""}
    for name in sorted(modules):
        importlib.import_module(name)
    for module in loaded_modules():
        setattr(module, STUDENT_MODULE, True)
    raise_load_error(modules)
    with rebound(namespace, packages_of(modules)):
        yield


@contextlib.contextmanager
def _random_state_kept() -> Iterator[None]:
    """Undo the checks' seeding, so that a check does not change the cells below it."""
    with contextlib.ExitStack() as stack:
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(random.setstate, random.getstate())
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
        yield
