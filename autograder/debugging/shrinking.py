"""Make inputs that are like a trial's, but short enough to read.

What a function may assume of its arguments is written nowhere, so a new trial must keep every plain
property that the old one has: rows that sum to 1, labels that index another argument, and so on.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from autograder.values.tables import Table
from autograder.values.tensors import Tensor

Inputs = dict[str, Any]

SHORT_AXIS = 3
DIGITS = (2, 3, 4)


def smaller_inputs(inputs: Inputs) -> Iterator[Inputs]:
    """Yield versions of the inputs in which all the axes of one length are cut, the longest first.

    Each is cut to its first few positions, to its first half, and to its second half.
    """
    sizes = sorted({size for part in _parts(inputs) for size in _shape(part)}, reverse=True)
    kept = _properties(inputs)
    for size in sizes:
        # Axes of different lengths stay different, or a wrong transpose would not show.
        free = [length for length in range(2, size) if length not in sizes]
        few = next((length for length in free if length >= SHORT_AXIS), 0)
        half = next((length for length in free if 2 * length >= size), 0)
        for rows in dict.fromkeys([range(min(few, half)), range(half), range(size - half, size)]):
            if rows and kept <= _properties(cut := _mapped(inputs, _cutter(size, np.array(rows)))):
                yield cut


def rounded_inputs(inputs: Inputs) -> Iterator[Inputs]:
    """Yield the inputs with fewer digits, the fewest first, where that loses no property."""
    kept = _properties(inputs)
    for digits in DIGITS:
        rounded = _mapped(inputs, partial(_rounded, digits=digits))
        if kept <= _properties(rounded):
            yield rounded


def other_inputs(inputs: Inputs, count: int) -> Iterator[Inputs]:
    """Yield inputs of the same sort as a trial's, in which none of its data is left."""
    rng, kept = np.random.default_rng(0), _properties(inputs)
    for _ in range(count):
        varied = _mapped(inputs, lambda part: _varied(part, rng))
        pairs = zip(_parts(inputs), _parts(varied))
        if kept <= _properties(varied) and not any(_is_same_data(*pair) for pair in pairs):
            yield varied


def _is_vector(value: Any) -> bool:
    """Return whether a value is a list of numbers, or of equally long lists of them."""
    if type(value) is not list or not value:
        return False
    if all(map(_is_vector, value)):
        return len({len(row) for row in value}) == 1 and not isinstance(value[0][0], list)
    return all(type(item) in (int, float) for item in value)


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """Return inputs with each array, table and number changed. A list of numbers is an array."""
    if _is_vector(value):
        return change(np.array(value)).tolist()
    if isinstance(value, dict):
        return {key: _mapped(item, change) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)(_mapped(item, change) for item in value)
    if isinstance(value, Tensor):
        return replace(value, values=change(value.values))
    return change(value)


def _parts(inputs: Inputs) -> list[Any]:
    found: list[Any] = []
    _mapped(inputs, lambda part: found.append(part) or part)  # type: ignore[func-returns-value]
    return found


def _shape(part: Any) -> tuple[int, ...]:
    return (len(part),) if isinstance(part, Table) else getattr(part, "shape", ())


def _cutter(size: int, rows: np.ndarray) -> Callable[[Any], Any]:
    """Return a function that keeps these positions of every axis that has this length."""

    def cut(part: Any) -> Any:
        if isinstance(part, Table) and len(part) == size:
            return part.take(rows)
        for axis, length in enumerate(part.shape if type(part) is np.ndarray else ()):
            part = part.take(rows, axis) if length == size else part
        return part

    return cut


def _rounded(part: Any, digits: int = 3) -> Any:
    if type(part) is float:
        return float(f"{part:.{digits}g}")
    if type(part) is np.ndarray and part.dtype.kind == "f":
        rounded = [float(f"{x:.{digits + (abs(x) >= 1)}g}") for x in part.flat]
        return np.array(rounded, part.dtype).reshape(part.shape)
    return part


def _varied(part: Any, rng: np.random.Generator) -> Any:
    if type(part) is int and abs(part) > 1:
        return part + int(rng.choice([-1, 1, 2, 3]))
    if type(part) is float and np.isfinite(part):
        return _rounded(part * float(rng.uniform(0.6, 0.95)))
    if type(part) is np.ndarray and part.size and part.dtype.kind in "iuf":
        low, high = part.min(), part.max()
        if part.dtype.kind == "f" and np.isfinite(part).all():
            return _rounded(rng.uniform(low, high, part.shape).astype(part.dtype))
        if part.dtype.kind != "f":
            return rng.integers(low, high, part.shape, part.dtype, endpoint=True)
    return part


def _is_same_data(old: Any, new: Any) -> bool:
    """Return whether a part was left as it was, unless it is only an option such as `True`."""
    if old is None or type(old) is bool or (type(old) in (int, float) and old in (-1, 0, 1)):
        return False
    if type(old) is str:
        return not old.isidentifier()
    return np.array_equal(old, new) if type(old) is np.ndarray else old is new or old == new


def _properties(inputs: Inputs) -> set[tuple[Any, ...]]:
    """Return the plain facts about the inputs that a function might rely on."""
    parts = _parts(inputs)
    axes = {
        (n, axis): size for n, part in enumerate(parts) for axis, size in enumerate(_shape(part))
    }
    found: set[tuple[Any, ...]] = set()
    for number, part in enumerate(parts):
        if type(part) not in (np.ndarray, int, float) or np.asarray(part).dtype.kind not in "iuf":
            continue
        array = np.asarray(part)
        if not array.size:
            continue
        with np.errstate(all="ignore"):
            found |= {(number, name) for name, holds in _facts(array).items() if holds}
        for axis, size in axes.items():
            if array.dtype.kind == "f" or array.min() < 0 or axis[0] == number:
                continue
            # It may be an index into that axis, or a number of its entries.
            top = array.max()
            facts = {"below": top < size, "at most": top <= size, "equal": top == size}
            if array.ndim:
                facts = {"below": top < size}
            found |= {(number, name, axis) for name, holds in facts.items() if holds}
    # A matrix may take a whole row of another argument, flattened.
    rows = {n: int(np.prod(_shape(p)[1:])) for n, p in enumerate(parts) if len(_shape(p)) > 2}
    return found | {(n, "flat", axis) for n in rows for axis in axes if axes[axis] == rows[n]}


def _facts(array: np.ndarray) -> dict[str, Any]:
    distinct = np.unique(array)
    facts = {
        "positive": (array > 0).all(),
        "not negative": (array >= 0).all(),
        "at most 1": (abs(array) <= 1).all(),
        "below 1": (abs(array) < 1).all(),
        "varies": len(distinct) > 1,
        "no ties": len(distinct) == array.size and array.dtype.kind == "f",
    }
    if array.ndim == 1:
        facts["sorted"] = len(array) > 3 and (array[1:] >= array[:-1]).all()
        facts["permutation"] = len(array) > 3 and np.array_equal(distinct, np.arange(len(array)))
    if array.ndim == 2 and len(array) == array.shape[1] > 1:
        facts["symmetric"] = np.allclose(array, array.T)
    for axis in (None, *range(array.ndim)) if array.size > 1 else ():
        facts[f"sums to 1 along {axis}"] = np.allclose(array.sum(axis), 1)
        facts[f"sums to 0 along {axis}"] = array.dtype.kind == "f" and np.allclose(
            array.sum(axis), 0
        )
        facts[f"unit length along {axis}"] = np.allclose((array**2).sum(axis), 1)
    return facts
