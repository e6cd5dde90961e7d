"""Compare numbers, text and arrays. Nothing broadcasts, and NaN must be where it is expected."""

from __future__ import annotations

from typing import Any

import numpy as np

from .difference import Difference, Mismatch, unsure, wrong_type
from .display import show
from .fingerprint import fingerprint
from .rules import Rules
from .snapshot import Matrix, Snapshot
from .topics import Topic

NAN_CAUSES = "steps such as 0/0, inf - inf or log(-1)"
_SOLVER_SLACK = 1e-3
_NEAR = 5e-3
"""Scaling by the other kind of standard deviation moves numbers by this share of their spread."""


def conform(got: Any, expected: Any, rules: Rules, where: str) -> Any:
    """Return `got` with the type and shape of an expected array or scalar, or raise Mismatch."""
    if type(got) is type(expected):
        if not isinstance(got, np.ndarray):
            return got
        if got.shape == expected.shape and got.dtype == expected.dtype:
            return got
    model = np.asarray(expected)
    if isinstance(got, set) and rules.is_variable and model.dtype.kind == "U":
        got = sorted(got, key=str)
    array = as_array(got, expected, where)
    # An array's shape is part of a function's contract. These others only wrap their numbers.
    is_wrapper = isinstance(got, Matrix) or getattr(got, "tag", "") == "table" or rules.is_variable
    if is_wrapper and model.ndim < 2 and 1 in array.shape and array.ndim <= 2:
        array = array.reshape(() if model.ndim == 0 and array.size == 1 else -1)
    if array.dtype.kind == "c" and model.dtype.kind != "c":
        if np.any(array.imag != 0):
            raise Mismatch(Difference(f"{where} holds complex numbers; it should be real."))
        array = array.real
    if array.size and (array.dtype.kind == "U") != (model.dtype.kind == "U"):
        raise wrong_type(array, expected, where)
    if array.shape != model.shape and not (rules.any_shape and array.ndim == model.ndim):
        raise wrong_type(array, expected, where)
    if not array.size:
        array = np.empty(array.shape, model.dtype)
    elif model.dtype.kind == "f":
        array = array.astype(float)
    elif model.dtype.kind in "iu" and array.dtype.kind in "fbu":
        # Whole numbers become integers, so that a judge can index with them.
        small = np.abs(array.astype(float)) < 2**53
        whole = np.rint(array) if array.dtype.kind == "f" else array
        if small.all() and np.all(rules.agree(array, whole.astype(np.int64))):
            array = whole.astype(np.int64)
    return array if isinstance(expected, np.ndarray) else array.item()


def as_array(got: Any, expected: Any, where: str) -> np.ndarray:
    """Return `got` as an array of numbers or text, or raise Mismatch."""
    value = got.simplify(expected) if isinstance(got, Snapshot) else got
    if isinstance(value, (list, tuple)):
        if all(type(item) is float for item in value):
            return np.array(value)
        rows = [as_array(item, expected, f"item {i} of {where}") for i, item in enumerate(value)]
        if len({(row.shape, row.dtype.kind == "U") for row in rows}) > 1:
            raise Mismatch(Difference(f"The items of {where} differ in length or type."))
        if rows[0].ndim > 15 or len(rows) * max(row.nbytes for row in rows) > 2**26:
            raise wrong_type(got, expected, where)
        return np.stack(rows)
    if isinstance(value, int) and abs(value) >= 2**63:
        return np.asarray(float(value))
    if isinstance(value, (np.ndarray, np.generic, float, int, str)):
        return np.asarray(value)
    raise wrong_type(value, expected, where)


def differ(got: np.ndarray, expected: np.ndarray, rules: Rules, where: str) -> Difference | None:
    """Return how an array differs from the expected one of the same shape, or None."""
    if (got == expected).all():
        return None
    wrong = ~rules.agree(got, expected)
    if not wrong.any():
        return None
    stray = wrong & (got != got)
    remark = f" NaN comes from {NAN_CAUSES}." if stray.any() else ""
    if expected.ndim:
        first = tuple(np.argwhere(stray if remark else wrong)[0].tolist())
        text = (
            f"{int(wrong.sum())} of the {wrong.size} entries of {where} differ. "
            f"At {list(first)} you have {show(got[first])}, not {show(expected[first])}.{remark}"
        )
    else:
        text = f"{where} is {show(got)}, not {show(expected)}.{remark}"
    doubt = rules.near_miss(got, expected) or by_convention(got, expected, rules)
    return doubt.with_detail(Difference(text)) if doubt else Difference(text)


def by_convention(got: np.ndarray, expected: np.ndarray, rules: Rules) -> Difference | None:
    """Return a doubt if lab work differs only in something that a question may leave open."""
    if rules.fixed_atol or not rules.is_lab_work or object in (got.dtype, expected.dtype):
        return None
    theirs, ours = got.ravel().tolist(), expected.ravel().tolist()
    reason = ""
    if expected.dtype.kind == "U":
        if [text.casefold().strip() for text in theirs] == [text.casefold() for text in ours]:
            reason = "The answer has other capitals or spaces than ours"
        elif len(set(ours)) == len(ours) and sorted(theirs) == sorted(ours):
            reason = "The items are right, but in another order"
    elif (
        rules.leaves_open(Topic.BLANKS) and expected.ndim and _agree_if_filled(got, expected, rules)
    ):
        return unsure("Zeros and blanks stand for each other", "fill it as the question says")
    elif expected.dtype.kind in "iu" and len(ours) > 5 * len(set(ours)):
        if len(set(zip(theirs, ours))) == len(set(ours)) == len(set(theirs)):
            reason = "The groups are ours, but numbered otherwise"
    elif expected.dtype.kind == "f" and _is_near(got, expected):
        reason = "The answer is very close to ours, which may be another solver or a slip"
    elif expected.dtype.kind == "f" and (doubt := other_signs(got, expected)):
        return doubt
    if not reason:
        return None
    return unsure(reason, "follow the question to the letter", fingerprint(got))


def _agree_if_filled(got: np.ndarray, expected: np.ndarray, rules: Rules) -> bool:
    return bool(rules.agree(np.nan_to_num(got * 1.0), np.nan_to_num(expected * 1.0)).all())


def _is_near(got: np.ndarray, expected: np.ndarray) -> bool:
    known = expected[np.isfinite(expected)]
    size = np.abs(known).max(initial=0)
    slack = max(_SOLVER_SLACK * size, _NEAR * min(size, np.ptp(known)) if len(known) else 0)
    return np.allclose(got, expected, 0, slack, equal_nan=True)


def other_signs(got: np.ndarray, expected: np.ndarray) -> Difference | None:
    """Return a doubt if rows or columns are ours but for their signs, and look like components."""
    for axis in range(expected.ndim) if expected.ndim < 3 else ():
        theirs, ours = (np.moveaxis(m, axis, 0).reshape(m.shape[axis], -1) for m in (got, expected))
        are_components = are_orthogonal(ours) or np.allclose((ours**2).sum(axis=0), 1)
        if are_components and _is_near(theirs * np.sign((theirs * ours).sum(axis=0)), ours):
            reason = "Some rows or columns have the opposite sign to ours"
            return unsure(reason, "follow the question to the letter", fingerprint(got))
    return None


def are_orthogonal(columns: np.ndarray) -> bool:
    """Return whether a few columns are at right angles, as components and their scores are."""
    if not 1 < columns.shape[1] <= min(len(columns), 200):
        return False
    products = columns.T @ columns
    return bool(np.abs(np.triu(products, 1)).max() <= 1e-6 * products.max())
