"""A short digest that is equal for equal values, on any machine."""

from __future__ import annotations

import hashlib
from typing import Any

import numpy as np

from .snapshot import Snapshot

_BITS = 18
"""About five digits are kept, so that another order of summation gives the same digest."""
_ROUND_OFF = 1e-12


def fingerprint(*values: Any) -> str:
    """Return a digest of unpacked values that ignores their round-off, types and style."""
    return hashlib.sha256(repr(_rounded(values)).encode()).hexdigest()[:12]


def _rounded(value: Any) -> Any:
    if isinstance(value, Snapshot):
        return _rounded(value.meaning())
    if isinstance(value, (list, tuple)):
        if value and all(isinstance(item, (int, float)) for item in value):
            return _rounded(np.array(value, float))
        return [_rounded(item) for item in value]
    if isinstance(value, dict):
        return sorted(map(repr, map(_rounded, value.items())))
    if isinstance(value, set):
        return sorted(map(repr, map(_rounded, value)))
    if isinstance(value, (int, float)):
        value = np.asarray(value, float)
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.kind == "c":
        return _rounded((value.real, value.imag))
    if value.dtype.kind not in "biuf":
        return _rounded(value.tolist())
    return value.shape, hashlib.sha256(_coarse(np.array(value, float).ravel())).hexdigest()


def _coarse(numbers: np.ndarray) -> bytes:
    """Return the numbers rounded, apart from whole ones, which are exact."""
    with np.errstate(all="ignore"):
        sizes = np.abs(numbers)
        numbers[sizes < _ROUND_OFF * sizes[np.isfinite(sizes)].max(initial=0)] = 0
        fractions, exponents = np.frexp(numbers)
        rounded = np.ldexp(np.rint(fractions * 2**_BITS), exponents - _BITS)
        rounded = np.where(numbers == np.rint(numbers), numbers, rounded)
    return np.where(np.isnan(rounded), np.nan, rounded + 0.0).tobytes()
