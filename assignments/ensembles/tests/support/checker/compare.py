"""Is what came back the same as what was expected?

First `conform` converts harmless differences of type and rejects real ones, then `differ` looks
at the values. Nothing broadcasts, NaN equals nothing, and infinities must match exactly.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .display import describe, show
from .values import Matrix, Table, plain

RTOL = 1e-4
ATOL = 1e-5


class Mismatch(Exception):
    """The wrong type or shape."""


def compare(got: Any, expected: Any, rtol: float = RTOL, atol: float = ATOL) -> str | None:
    """None if the two agree, otherwise a sentence that says how they differ."""
    expected = plain(expected)
    try:
        return differ(conform(plain(got), expected), expected, rtol, atol)
    except Mismatch as mismatch:
        return str(mismatch)


def conform(got: Any, expected: Any, any_shape: bool = False, where: str = "the result") -> Any:
    """`got` with the types and structure of `expected`, or Mismatch."""
    if isinstance(expected, (np.ndarray, float, int, str)):
        return _conform_array(got, expected, any_shape, where)
    if isinstance(expected, (list, tuple)):
        if isinstance(got, Table) or (isinstance(got, np.ndarray) and got.ndim):
            got = list(_as_array(got, expected, where))
        if isinstance(got, (list, tuple)):
            models = list(expected)
            if any_shape and isinstance(expected, list) and expected:
                models = [expected[min(i, len(expected) - 1)] for i in range(len(got))]
            if len(got) == len(models):
                return type(expected)(
                    conform(item, model, any_shape, f"item {i} of {where}")
                    for i, (item, model) in enumerate(zip(got, models))
                )
    elif isinstance(expected, dict):
        if isinstance(got, Table) and got.columns is None:
            got = dict(zip(map(_hashable, got.index), _as_array(got, expected, where)))
        if isinstance(got, dict):
            if got.keys() != expected.keys():
                raise Mismatch(f"{_start(where)} should have the keys {show(list(expected))}.")
            return {
                key: conform(got[key], model, any_shape, _part(key, where))
                for key, model in expected.items()
            }
    elif isinstance(expected, Table):
        return _conform_table(got, expected, where)
    elif isinstance(expected, set):
        if isinstance(got, np.ndarray) and got.ndim == 1:
            got = got.tolist()
        if isinstance(got, (set, list, tuple)) and len(set(map(_hashable, got))) == len(got):
            return set(map(_hashable, got))
    elif expected is None and (got is None or any_shape):
        return got
    raise _wrong(got, expected, where)


def _conform_array(got: Any, expected: Any, any_shape: bool, where: str) -> Any:
    if type(got) is type(expected):
        if not isinstance(got, np.ndarray):
            return got
        if got.shape == expected.shape and got.dtype == expected.dtype:
            return got
    model = np.asarray(expected)
    array = _as_array(got, expected, where)
    if isinstance(got, Matrix) and model.ndim < 2 and 1 in array.shape:
        array = array.reshape(() if model.ndim == 0 and array.size == 1 else -1)
    if array.dtype.kind == "c" and model.dtype.kind != "c":
        if np.any(array.imag != 0):
            raise Mismatch(f"{_start(where)} holds complex numbers; it should be real.")
        array = array.real
    if array.size and (array.dtype.kind == "U") != (model.dtype.kind == "U"):
        raise _wrong(array, expected, where)
    if array.shape != model.shape and not (any_shape and array.ndim == model.ndim):
        raise _wrong(array, expected, where)
    if model.dtype.kind == "f":
        array = array.astype(float)
    elif model.dtype.kind in "iu" and array.dtype.kind in "fbu":
        # Whole numbers become integers, so that a judge can index with them.
        small = np.abs(array.astype(float)) < 2**53
        if small.all() and np.all(array.astype(np.int64) == array):
            array = array.astype(np.int64)
    return array if isinstance(expected, np.ndarray) else array.item()


def _conform_table(got: Any, expected: Table, where: str) -> Table:
    if expected.columns is None and not isinstance(got, Table):
        got = Table(None, expected.index, [got])
    if not isinstance(got, Table) or (got.columns is None) != (expected.columns is None):
        raise _wrong(got, expected, where)
    names = [_hashable(name) for name in got.columns or [0]]
    wanted = [_hashable(name) for name in expected.columns or [0]]
    if got.columns == [] != expected.columns or sorted(names, key=repr) != sorted(wanted, key=repr):
        raise Mismatch(f"{_start(where)} should have the columns {show(expected.columns)}.")
    order = range(len(names)) if names == wanted else map(names.index, wanted)
    data = [
        conform(got.data[i], model, where=where if got.columns is None else f"column {name!r}")
        for i, name, model in zip(order, wanted, expected.data)
    ]
    # Row numbers left over from filtering mean nothing; labels do.
    labelled = not all(type(label) is int for label in expected.index)
    if labelled and list(map(_hashable, got.index)) != list(map(_hashable, expected.index)):
        raise Mismatch(f"The row labels of {where} should be {show(expected.index)}.")
    return Table(expected.columns, expected.index, data)


def _as_array(got: Any, expected: Any, where: str) -> np.ndarray:
    if isinstance(got, Table):
        if got.columns is None:
            return _as_array(got.data[0], expected, where)
        return _as_array(got.data, expected, where).T
    if isinstance(got, (list, tuple)):
        if all(type(item) is float for item in got):
            return np.array(got)
        rows = [_as_array(item, expected, f"item {i} of {where}") for i, item in enumerate(got)]
        if len({(row.shape, row.dtype.kind == "U") for row in rows}) > 1:
            raise Mismatch(f"The items of {where} differ in length or type.")
        if rows[0].ndim > 15 or len(rows) * max(row.nbytes for row in rows) > 2**26:
            raise _wrong(got, expected, where)
        return np.stack(rows)
    if isinstance(got, int) and abs(got) >= 2**63:
        return np.asarray(float(got))
    if isinstance(got, (np.ndarray, np.generic, float, int, str)):
        return np.asarray(got)
    raise _wrong(got, expected, where)


def differ(
    got: Any, expected: Any, rtol: float, atol: float, where: str = "the result"
) -> str | None:
    """How a conformed value differs from the expected one. Only floats have a tolerance."""
    if isinstance(expected, float):
        if math.isfinite(expected) and abs(got - expected) <= atol + rtol * abs(expected):
            return None
        return _differ_arrays(np.asarray(got), np.asarray(expected), rtol, atol, where)
    if isinstance(expected, np.ndarray):
        return _differ_arrays(got, expected, rtol, atol, where)
    if isinstance(expected, Table):
        names = [where] if expected.columns is None else [f"column {c!r}" for c in expected.columns]
        parts = list(zip(got.data, expected.data, names))
    elif isinstance(expected, (list, tuple)):
        parts = [(a, b, f"item {i} of {where}") for i, (a, b) in enumerate(zip(got, expected))]
    elif isinstance(expected, dict):
        parts = [(got[key], model, _part(key, where)) for key, model in expected.items()]
    else:
        same = got == expected
        return None if same else f"{_start(where)} is {show(got)}, not {show(expected)}."
    for item, model, name in parts:
        problem = differ(item, model, rtol, atol, name)
        if problem:
            return problem
    return None


def _differ_arrays(
    got: np.ndarray, expected: np.ndarray, rtol: float, atol: float, where: str
) -> str | None:
    right = got == expected
    if right.all():
        return None
    if expected.dtype.kind in "fc":
        with np.errstate(all="ignore"):
            close = np.abs(got - expected) <= atol + rtol * np.abs(expected)
        right = right | (close & np.isfinite(expected))
        if right.all():
            return None
    wrong = ~right
    has_nan = got.dtype.kind == "f" and bool(np.isnan(got).any())
    remark = " NaN comes from steps such as 0/0, inf - inf or log(-1)." if has_nan else ""
    if not expected.ndim:
        return f"{_start(where)} is {show(got)}, not {show(expected)}.{remark}"
    first = tuple(np.argwhere(np.isnan(got) if has_nan else wrong)[0].tolist())
    return (
        f"{int(wrong.sum())} of the {wrong.size} entries of {where} differ. "
        f"At {list(first)} you have {show(got[first])}, not {show(expected[first])}.{remark}"
    )


def has_nan(value: Any) -> bool:
    if isinstance(value, Table):
        return has_nan(value.data)
    if isinstance(value, (list, tuple, dict)):
        return any(map(has_nan, value.values() if isinstance(value, dict) else value))
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "fc" and bool(np.isnan(value).any())
    return isinstance(value, float) and math.isnan(value)


def _wrong(got: Any, expected: Any, where: str) -> Mismatch:
    text = f"{_start(where)} should be {describe(expected)}, but it is {describe(got)}."
    if got is None:
        text += " Is a `return` missing?"
    shape, wanted = getattr(got, "shape", ()), getattr(expected, "shape", ())
    if len(shape) == 2 and shape != wanted == shape[::-1]:
        text += " Its rows and columns are swapped."
    return Mismatch(text)


def _part(key: Any, where: str) -> str:
    return f"`{key}`" if where == "the result" else f"{key!r} in {where}"


def _start(where: str) -> str:
    return where[0].upper() + where[1:]


def _hashable(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_hashable, value))
    return value if isinstance(value, (str, int, float, type(None))) else show(value)
