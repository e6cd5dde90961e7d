"""Line up the numbers that an answer returned with the right ones, part by part."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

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
        return np.isclose(one, other, self.trial.check.rtol, self.trial.check.atol)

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
    """Return each part of the result, such as 'item 1 of your result', over all the trials.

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


def _split(got: Any, expected: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(expected, dict) and len(expected) <= MAX_PARTS:
        for key, item in expected.items():
            yield f"`{key}`", got.get(key) if isinstance(got, dict) else None, item
    elif isinstance(expected, tuple) and len(expected) <= MAX_PARTS:
        fits = isinstance(got, (list, tuple)) and len(got) == len(expected)
        for index, item in enumerate(expected):
            yield f"item {index} of your result", got[index] if fits else None, item
    else:
        yield "your result", got, expected


def as_numbers(value: Any) -> np.ndarray | None:
    """Return a number, an array or a regular list of them as floats; anything else as None."""
    if not isinstance(value, (np.ndarray, int, float, list, tuple)):
        return None
    try:
        array = np.asarray(value)
    except (ValueError, TypeError):
        return None
    return array.astype(float) if array.dtype.kind in "biuf" and array.size <= MAX_ENTRIES else None
