"""Decide whether what came back is what was expected, and say how it differs.

First `conform` converts harmless differences of type and rejects real ones, then `differ` looks
at the values. Nothing broadcasts. Infinities and NaN must be exactly where they are expected.
Tables, figures and other snapshots compare themselves, in `converters`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .display import describe, label, sentence, show
from .packing import plain
from .snapshot import Matrix, Mismatch, Snapshot, has_nan, is_array, leaves

RTOL = 1e-4
ATOL = 1e-5
NAN_CAUSES = "steps such as 0/0, inf - inf or log(-1)"
_WHOLE = "the result"
_ROUNDING = 1e-9
"""How far a float may be from an expected integer: 0.07 * 100 is 7.000000000000001."""


def compare(
    got: Any,
    expected: Any,
    rtol: float = RTOL,
    atol: float = ATOL,
    *,
    ordered: bool | None = None,
    dtypes: bool = False,
) -> str | None:
    """Return None if the two agree, otherwise a sentence that says how they differ.

    `ordered` and `dtypes` are as for `check`.
    """
    expected = plain(expected)
    problem = Comparison(rtol, atol, False, ordered, dtypes).problem(plain(got), expected)
    # A judge often computes both sides from the student's result, so both may have gone wrong.
    if not problem and any(map(is_only_nan, leaves(expected))):
        return f"The result is NaN, which comes from {NAN_CAUSES}."
    return problem


@dataclass(frozen=True)
class Comparison:
    """The rules by which two unpacked values are compared. `where` names a part in a message."""

    rtol: float = RTOL
    atol: float = ATOL
    any_shape: bool = False
    ordered: bool | None = None
    dtypes: bool = False
    inputs: Any = None
    """Every trial's inputs, which show whether a result's row labels came from one of them."""

    def problem(self, got: Any, expected: Any, where: str = _WHOLE) -> str | None:
        """Return how `got` differs from `expected` in type, shape or value, or None."""
        try:
            return self.differ(self.conform(got, expected, where), expected, where)
        except Mismatch as mismatch:
            return str(mismatch)

    def conform(self, got: Any, expected: Any, where: str = _WHOLE) -> Any:
        """Return `got` with the types and structure of `expected`, or raise Mismatch."""
        if isinstance(expected, (np.ndarray, float, int, str)):
            return self._conform_array(got, expected, where)
        if isinstance(expected, Snapshot):
            return expected.conform(got, self, where)
        value = got.simplify(expected) if isinstance(got, Snapshot) else got
        if isinstance(expected, (list, tuple)):
            if isinstance(value, np.ndarray) and value.ndim:
                value = list(np.asarray(value))
            if isinstance(value, (list, tuple)):
                models = list(expected)
                if self.any_shape and isinstance(expected, list) and expected:
                    models = [expected[min(i, len(expected) - 1)] for i in range(len(value))]
                if len(value) == len(models):
                    return type(expected)(
                        self.conform(item, model, f"item {i} of {where}")
                        for i, (item, model) in enumerate(zip(value, models))
                    )
        elif isinstance(expected, dict):
            if isinstance(value, dict):
                return self._conform_dict(value, expected, where)
        elif isinstance(expected, set):
            if isinstance(value, np.ndarray) and value.ndim == 1:
                value = value.tolist()
            if isinstance(value, (set, list, tuple)) and len(set(map(label, value))) == len(value):
                return set(map(label, value))
        elif expected is None and (value is None or self.any_shape):
            return value if value is None else got
        raise self.wrong_type(got, expected, where)

    def _conform_dict(self, got: dict[Any, Any], expected: dict[Any, Any], where: str) -> Any:
        if got.keys() != expected.keys():
            by_label = {label(key): item for key, item in got.items()}
            if len(got) != len(expected) or by_label.keys() != set(map(label, expected)):
                raise Mismatch(sentence(f"{where} should have the keys {show(list(expected))}."))
            got = {key: by_label[label(key)] for key in expected}
        return {
            key: self.conform(got[key], model, _part(key, where)) for key, model in expected.items()
        }

    def _conform_array(self, got: Any, expected: Any, where: str) -> Any:
        if type(got) is type(expected):
            if not isinstance(got, np.ndarray):
                return got
            if got.shape == expected.shape and got.dtype == expected.dtype:
                return got
        model = np.asarray(expected)
        array = self.as_array(got, expected, where)
        if isinstance(got, Matrix) and model.ndim < 2 and 1 in array.shape:
            array = array.reshape(() if model.ndim == 0 and array.size == 1 else -1)
        if array.dtype.kind == "c" and model.dtype.kind != "c":
            if np.any(array.imag != 0):
                raise Mismatch(sentence(f"{where} holds complex numbers; it should be real."))
            array = array.real
        if array.size and (array.dtype.kind == "U") != (model.dtype.kind == "U"):
            raise self.wrong_type(array, expected, where)
        if array.shape != model.shape and not (self.any_shape and array.ndim == model.ndim):
            raise self.wrong_type(array, expected, where)
        if not array.size:
            array = np.empty(array.shape, model.dtype)
        elif model.dtype.kind == "f":
            array = array.astype(float)
        elif model.dtype.kind in "iu" and array.dtype.kind in "fbu":
            # Whole numbers become integers, so that a judge can index with them.
            small = np.abs(array.astype(float)) < 2**53
            whole = np.rint(array) if array.dtype.kind == "f" else array
            if small.all() and np.all(self.agree(array, whole.astype(np.int64))):
                array = whole.astype(np.int64)
        return array if isinstance(expected, np.ndarray) else array.item()

    def as_array(self, got: Any, expected: Any, where: str) -> np.ndarray:
        """Return `got` as an array of numbers or text, or raise Mismatch."""
        value = got.simplify(expected) if isinstance(got, Snapshot) else got
        if isinstance(value, (list, tuple)):
            if all(type(item) is float for item in value):
                return np.array(value)
            rows = [
                self.as_array(item, expected, f"item {i} of {where}")
                for i, item in enumerate(value)
            ]
            if len({(row.shape, row.dtype.kind == "U") for row in rows}) > 1:
                raise Mismatch(f"The items of {where} differ in length or type.")
            if rows[0].ndim > 15 or len(rows) * max(row.nbytes for row in rows) > 2**26:
                raise self.wrong_type(got, expected, where)
            return np.stack(rows)
        if isinstance(value, int) and abs(value) >= 2**63:
            return np.asarray(float(value))
        if isinstance(value, (np.ndarray, np.generic, float, int, str)):
            return np.asarray(value)
        raise self.wrong_type(value, expected, where)

    def differ(self, got: Any, expected: Any, where: str = _WHOLE) -> str | None:
        """Return how a conformed value differs from the expected one, or None."""
        if isinstance(expected, float):
            tolerance = self.atol + self.rtol * abs(expected)
            if math.isfinite(expected) and abs(got - expected) <= tolerance:
                return None
            return self._differ_arrays(np.asarray(got), np.asarray(expected), where)
        if isinstance(expected, np.ndarray):
            return self._differ_arrays(got, expected, where)
        if isinstance(expected, Snapshot):
            return expected.differ(got, self, where)
        if isinstance(expected, (list, tuple)):
            parts = [(a, b, f"item {i} of {where}") for i, (a, b) in enumerate(zip(got, expected))]
        elif isinstance(expected, dict):
            parts = [(got[key], model, _part(key, where)) for key, model in expected.items()]
        elif got == (set(map(label, expected)) if isinstance(expected, set) else expected):
            return None
        else:
            return sentence(f"{where} is {show(got)}, not {show(expected)}.")
        for item, model, name in parts:
            problem = self.differ(item, model, name)
            if problem:
                return problem
        return None

    def agree(self, got: Any, expected: Any) -> np.ndarray:
        """Return, entry by entry, whether two arrays agree. Only floats have a tolerance."""
        if expected.dtype.kind in "iu" and got.dtype.kind == "f":
            return np.abs(got - expected) <= _ROUNDING
        right = got == expected
        if expected.dtype.kind not in "fc" or right.all():
            return right
        with np.errstate(all="ignore"):
            close = np.abs(got - expected) <= self.atol + self.rtol * np.abs(expected)
        finite = np.isfinite(expected)
        if finite.all():
            return right | close
        return right | (close & finite) | (np.isnan(got) & np.isnan(expected))

    def _differ_arrays(self, got: np.ndarray, expected: np.ndarray, where: str) -> str | None:
        if (got == expected).all():
            return None
        wrong = ~self.agree(got, expected)
        if not wrong.any():
            return None
        stray = wrong & (got != got)
        remark = f" NaN comes from {NAN_CAUSES}." if stray.any() else ""
        if not expected.ndim:
            return sentence(f"{where} is {show(got)}, not {show(expected)}.{remark}")
        first = tuple(np.argwhere(stray if remark else wrong)[0].tolist())
        return (
            f"{int(wrong.sum())} of the {wrong.size} entries of {where} differ. "
            f"At {list(first)} you have {show(got[first])}, not {show(expected[first])}.{remark}"
        )

    @staticmethod
    def wrong_type(got: Any, expected: Any, where: str) -> Mismatch:
        """Return the error for a value of the wrong type or shape."""
        text = f"{where} should be {describe(expected)}, but it is {describe(got)}."
        if is_array(got, "biufc") and is_array(expected, "U"):
            text += " It holds numbers, not text."
        if got is None:
            text += " Is a `return` missing?"
        shape, wanted = (v.shape if isinstance(v, np.ndarray) else () for v in (got, expected))
        if len(shape) == 2 and shape != wanted == shape[::-1]:
            text += " Its rows and columns are swapped."
        return Mismatch(sentence(text))


def is_only_nan(value: Any) -> bool:
    """Return whether `value` is NaN, or an array of nothing else."""
    return isinstance(value, (float, np.ndarray)) and has_nan(value) and bool(np.isnan(value).all())


def conform(got: Any, expected: Any, any_shape: bool = False) -> Any:
    """Return `got` with the types and structure of `expected`, or raise Mismatch."""
    return Comparison(any_shape=any_shape).conform(got, expected)


def differ(got: Any, expected: Any, rtol: float, atol: float) -> str | None:
    """Return how a conformed value differs from the expected one, or None."""
    return Comparison(rtol, atol).differ(got, expected)


def _part(key: Any, where: str) -> str:
    return f"`{key}`" if where == _WHOLE else f"{show(key)} in {where}"
