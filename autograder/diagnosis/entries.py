"""Find which entries of an array result are wrong: the last one, the diagonal..."""

from __future__ import annotations

from collections.abc import Sequence
from math import comb

import numpy as np

from .features import LARGE, TINY
from .parts import ResultPart, as_numbers

MAX_CHANCE = 1e-4
"""How likely it may be that wrong entries, placed at random, would all fall in a region."""
MIN_SHARE = 0.7
"""This share of a region's entries must be wrong, in the results that have any wrong."""
MAX_VALUE_SHARE = 0.7
"""A region that is chosen by value says nothing if it holds more than this share of the entries."""
MAX_COUNTED = 300


def find_wrong_entries(name: str, parts: Sequence[ResultPart]) -> str | None:
    """Return a clause such as 'your result is wrong only in the last entry', true of `parts`."""
    wrong = [part for part in parts if not part.right]
    if not wrong or not all(part.same_shape and part.got.ndim for part in wrong):
        return None
    regions = [_regions(part) for part in wrong]
    mistaken = [part.wrong_entries for part in wrong]
    best, best_size = None, sum(mask.sum() for mask in mistaken) / MIN_SHARE
    numbers = sum((~np.isnan(part.expected)).sum() for part in wrong)  # a table may have gaps
    for text in regions[0]:
        if not all(text in found for found in regions):
            continue
        pairs = [(found[text], mask) for found, mask in zip(regions, mistaken)]
        size = sum(region.sum() for region, _ in pairs)
        if size >= best_size or any((mask & ~region).any() for region, mask in pairs):
            continue
        if text.startswith("where") and size > MAX_VALUE_SHARE * numbers:
            continue
        if np.prod([_chance(region, mask) for region, mask in pairs]) <= MAX_CHANCE:
            best, best_size = f"{name} is wrong only {text}", size
    return best


def _chance(region: np.ndarray, mistaken: np.ndarray) -> float:
    count = min(int(mistaken.sum()), MAX_COUNTED)
    return comb(int(region.sum()), count) / comb(region.size, count)


def _regions(part: ResultPart) -> dict[str, np.ndarray]:
    """Return masks over the result by their descriptions, the plainest first."""
    expected = part.expected
    regions = _positions(expected.shape)
    arguments = {name: as_numbers(value) for name, value in part.trial.inputs.items()}
    numeric = {name: array for name, array in arguments.items() if array is not None}
    numbers = {f"`{name}`": array for name, array in numeric.items() if array.ndim == 0}
    for name, array in numeric.items():
        if array.shape == expected.shape:
            regions |= _by_value(f"`{name}`", array, {"1": np.array(1.0), **numbers})
    regions |= _by_value("the right value", expected, {})
    return regions


def _positions(shape: tuple[int, ...]) -> dict[str, np.ndarray]:
    units = {1: ["entry"], 2: ["row", "column"]}.get(len(shape), [])
    indices = np.indices(shape)
    regions = {}
    for unit, index, length in zip(units, indices, shape):
        first, last = index == 0, index == length - 1
        regions[f"in the last {unit}"] = last
        regions[f"in the first {unit}"] = first
        regions[f"in the first and the last {unit}"] = first | last
        regions[f"after the first {unit}"] = ~first
        regions[f"before the last {unit}"] = ~last
    if len(shape) == 2:
        regions["on the diagonal"] = indices[0] == indices[1]
        regions["off the diagonal"] = indices[0] != indices[1]
        regions["below the diagonal"] = indices[0] > indices[1]
        regions["above the diagonal"] = indices[0] < indices[1]
    return regions


def _by_value(name: str, array: np.ndarray, limits: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    sizes = np.abs(array)
    regions = {
        "is infinite": np.isinf(array),
        "is 0": array == 0,
        "is negative": array < 0,
        "is positive": array > 0,
        f"is beyond ±{LARGE}": sizes > LARGE,
        "is very close to 0": sizes < TINY,
    }
    for text, limit in limits.items():
        regions[f"equals {text}"] = array == limit
        regions[f"is more than {text}"] = array > limit
        regions[f"is less than {text}"] = array < limit
    return {f"where {name} {text}": region for text, region in regions.items()}
