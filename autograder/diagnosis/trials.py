"""Take checks apart into single trials, each with its own verdict."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..judging.judge import JudgeFailed, problem_with
from ..records.questions import Check, Fault, Observation

Observe = Callable[[Sequence[Check]], list[Observation]]
"""Runs checks on the student's code."""

RAISED = ("error", "version")
"""The kinds of fault that are an exception in the student's code."""
MAX_TRIALS_AFTER_FAULTS = 60


@dataclass(frozen=True)
class Trial:
    """One set of inputs, and what the student's code did with it."""

    check: Check
    number: int
    right: bool
    value: Any = None
    fault: Fault | None = None

    @property
    def inputs(self) -> dict[str, Any]:
        return self.check.inputs[self.number]

    @property
    def expected(self) -> Any:
        return self.check.expected[self.number]

    @property
    def has_one_right_result(self) -> bool:
        """Whether `expected` is the only right result. A judge may accept others."""
        return not (self.check.judge or self.check.asserts or self.check.choices)


def single_trial(check: Check, number: int) -> Check:
    """Return `check` with only one of its trials."""
    only = slice(number, number + 1)
    facts = check.facts and check.facts[only]
    return dataclasses.replace(
        check, inputs=check.inputs[only], expected=check.expected[only], facts=facts
    )


def all_right(check: Check, seen: Observation) -> bool:
    """Return whether every trial gave a right value. Unlike `judge`, it formats no failure."""
    if seen.fault or len(seen.values) != len(check.inputs):
        return False
    try:
        return not any(problem_with(check, n, value) for n, value in enumerate(seen.values))
    except JudgeFailed:
        return False


def collect_trials(
    checks: Sequence[Check], seen: Sequence[Observation], observe: Observe
) -> list[Trial]:
    """Return the checks' trials. Those that an exception kept from running are run now."""
    trials, skipped = [], []
    for check, observation in zip(checks, seen):
        trials += _trials_in(check, observation)
        fault = observation.fault
        # After running out of memory or stack, further trials would be slow and say no more.
        if fault and fault.kind in RAISED and not _is_exhaustion(fault):
            skipped += [(check, n) for n in range(len(observation.values) + 1, len(check.inputs))]
    skipped = skipped[:MAX_TRIALS_AFTER_FAULTS]
    singles = [single_trial(check, number) for check, number in skipped]
    for (check, number), observation in zip(skipped, observe(singles) if singles else []):
        trials += _trials_in(check, observation, number, count=1)
    return trials


def _trials_in(check: Check, seen: Observation, first: int = 0, count: int = 0) -> list[Trial]:
    """Return the trials that `seen` covers: `count` of them from `first`, or else all."""
    numbers = range(first, first + (count or len(check.inputs)))
    trials = []
    for number, value in zip(numbers, seen.values):
        try:
            trials.append(Trial(check, number, not problem_with(check, number, value), value))
        except JudgeFailed:
            continue
    at = len(seen.values) or seen.trial
    if seen.fault and seen.fault.kind != "not_run" and at < len(numbers):
        trials.append(Trial(check, numbers[at], False, fault=seen.fault))
    return trials


def is_out_of_memory(error: str) -> bool:
    """Return whether a fault's text says that the code went past the limit on memory."""
    return "more memory than the limit" in error


def _is_exhaustion(fault: Fault) -> bool:
    return is_out_of_memory(fault.text) or "RecursionError" in fault.text
