"""Line up the numbers that an answer returned with the right ones, part by part."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..records.questions import Check, Observation
from ..values.tables import Table
from ..values.tensors import Tensor
from .trials import Trial

MAX_PARTS = 8
MAX_ENTRIES = 100_000


@dataclass(frozen=True)
class ResultPart:
    """One number or array in a trial's result, beside the right one. Their shapes may differ."""

    trial: Trial
    got: np.ndarray
    expected: np.ndarray

    def close(self, one: Any, other: Any) -> np.ndarray:
        """Return where `one` is within the check's tolerance of `other`."""
        return np.isclose(one, other, self.trial.check.rtol, self.trial.check.atol, equal_nan=True)

    @property
    def same_shape(self) -> bool:
        return self.got.shape == self.expected.shape

    @property
    def wrong_entries(self) -> np.ndarray:
        return ~self.close(self.got, self.expected)

    @property
    def right(self) -> bool:
        return self.trial.right or (self.same_shape and not self.wrong_entries.any())


def parts_by_name(trials: Sequence[Trial]) -> dict[str, list[ResultPart]]:
    """Return each part of the result, such as `result[1]`, over all the trials.

    Where a judge decides, the reference's result is only one of the right ones, so those trials
    are left out. So is a part that is not numeric in some trial.
    """
    parts: dict[str, list[ResultPart]] = {}
    unreadable = set()
    for trial in trials:
        if trial.fault or not trial.has_one_right_result:
            continue
        for name, got, expected in _split(trial.value, trial.expected):
            got, expected = as_numbers(got), as_numbers(expected)
            if got is None or expected is None:
                unreadable.add(name)
            else:
                parts.setdefault(name, []).append(ResultPart(trial, got, expected))
    return {name: found for name, found in parts.items() if name not in unreadable}


def right_parts(check: Check, seen: Observation) -> set[str]:
    """Return the names of the parts of a check's result that are right in all its trials."""
    if len(seen.values) < len(check.inputs) or not isinstance(check.expected[0], (dict, tuple)):
        return set()
    trials = [Trial(check, n, False, got) for n, got in zip(range(len(check.inputs)), seen.values)]
    with np.errstate(all="ignore"):
        parts = parts_by_name(trials)
        return {name for name, of_name in parts.items() if all(part.right for part in of_name)}


def _split(got: Any, expected: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    if isinstance(expected, dict) and len(expected) <= MAX_PARTS:
        for key, item in expected.items():
            own = got.get(key) if isinstance(got, dict) else None
            yield from _split(own, item, f"{path}[{key!r}]")
    elif _has_items(expected):
        fits = isinstance(got, (list, tuple)) and len(got) == len(expected)
        for index, item in enumerate(expected):
            yield from _split(got[index] if fits else None, item, f"{path}[{index}]")
    else:
        if isinstance(expected, Table):
            got = _lined_up(got, expected) if isinstance(got, Table) else None
        yield f"`result{path}`" if path else "your result", got, expected


def _has_items(value: Any) -> bool:
    """Return whether a value is a few results side by side, as opposed to one list of numbers."""
    if not isinstance(value, (tuple, list)) or not 0 < len(value) <= MAX_PARTS:
        return False
    return isinstance(value, tuple) or all(isinstance(item, Tensor) for item in value)


def _lined_up(got: Table, expected: Table) -> Table | None:
    """Return a table with its rows in the order of the right one, if they have the same labels."""
    positions = {label: position for position, label in enumerate(got.row_labels())}
    labels = expected.row_labels()
    if got.columns != expected.columns or len(got) != len(labels) or set(labels) != set(positions):
        return None
    if len(positions) < len(got) or got.numbered or expected.numbered:
        return None  # the labels do not say which row is which
    return got.take(np.array([positions[label] for label in labels], int))


def as_numbers(value: Any) -> np.ndarray | None:
    """Return a number, or an array, tensor, table or regular list of them, as floats; or None."""
    if isinstance(value, (Tensor, Table)):
        value = value.simplify()
    elif isinstance(value, (list, tuple)) and any(isinstance(item, Tensor) for item in value):
        value = [as_numbers(item) for item in value]
    if not isinstance(value, (np.ndarray, int, float, list, tuple)):
        return None
    try:
        array = np.asarray(value)
    except (ValueError, TypeError):
        return None
    return array.astype(float) if array.dtype.kind in "biuf" and array.size <= MAX_ENTRIES else None
