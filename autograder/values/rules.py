"""A check's rules for comparing, and how close two numbers must be under them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from .difference import Difference, unsure
from .snapshot import leaves
from .topics import Topic, quoted

RTOL = 1e-4
ATOL = 1e-5
WHOLE = "the result"
"""How messages name the answer itself, as opposed to a part of it."""
_INTEGER_SLACK = 1e-9
"""How far a float may be from an expected integer: 0.07 * 100 is 7.000000000000001."""
_ATOL_SHARE = 1e-3
"""The default `atol` is at most this share of the size of what is measured."""
_NOISE = 1e-7
"""A smaller value may be what cancellation or an iterative solver left of a zero."""


@dataclass(frozen=True)
class Rules:
    rtol: float = RTOL
    atol: float = ATOL
    any_shape: bool = False
    ordered: bool | None = None
    dtypes: bool = False
    inputs: Any = None
    """Every trial's inputs, which show whether a result's row labels came from one of them."""
    fixed_atol: bool = False
    """Whether the author chose `atol` for this value, so that it stands however small that is."""
    topics: list[str] | None = None
    """What the question's words speak of, as `topics_in` found. None if they are not known."""

    def asks_for(self, topic: Topic) -> bool:
        return topic.name in (self.topics or ())

    def leaves_open(self, topic: Topic) -> bool:
        return self.topics is not None and topic.name not in self.topics

    def mentions(self, name: Any) -> bool:
        """Return whether the question has the name of one of our columns or parameters."""
        return quoted(name) in (self.topics or ())

    @property
    def is_lab_work(self) -> bool:
        """Whether the answer is a variable or comes from a table, and so has no strict contract."""
        given = (getattr(part, "tag", "") for part in leaves(self.inputs))
        return self.is_variable or "table" in given

    @property
    def is_variable(self) -> bool:
        """Whether the answer is a variable, as opposed to what a function returns."""
        return self.inputs is not None and not any(self.inputs)

    def atol_for(self, expected: np.ndarray) -> float:
        """Return the absolute tolerance for these values, which follows their size."""
        if self.fixed_atol or expected.dtype.kind not in "fc":
            return self.atol
        largest = _largest(expected)
        if not largest or _is_round_off(largest):
            return self.atol
        return min(self.atol, _ATOL_SHARE * abs(largest))

    def agree(self, got: Any, expected: Any, atol: float | None = None) -> np.ndarray:
        """Return, entry by entry, whether two arrays agree. Only floats have a tolerance.

        If `expected` is part of a larger array, give that array's `atol_for`.
        """
        if expected.dtype.kind in "iu" and got.dtype.kind == "f":
            return np.abs(got - expected) <= _INTEGER_SLACK
        right = got == expected
        if expected.dtype.kind not in "fc" or right.all():
            return right
        with np.errstate(all="ignore"):
            excess = np.abs(got - expected) - self.rtol * np.abs(expected)
        finite = np.isfinite(expected)
        if finite.all() and (excess <= 0).all():
            return finite
        close = excess <= (self.atol_for(expected) if atol is None else atol)
        return right | (close & finite) | (np.isnan(got) & np.isnan(expected))

    def rounding(self, got: float, expected: float) -> Difference | None:
        """Return a doubt if a number is ours, but rounded, even within the tolerance."""
        is_ours = math.isclose(got, expected, rel_tol=1e-11)
        decimals = None if is_ours else rounded_to(np.array([got]), np.array([expected]))
        return None if decimals is None else _rounded(decimals)

    def near_miss(self, got: np.ndarray, expected: np.ndarray) -> Difference | None:
        """Return why numbers that do not agree may still be acceptable, or None."""
        if expected.dtype.kind != "f" or got.dtype.kind not in "iuf":
            return None
        largest = _largest(expected)
        noisy = abs(largest) < _NOISE and (got.any() or _has_few_digits(largest))
        if noisy and self.agree(got, expected, self.atol).all():
            return unsure(
                "The answer differs from ours, but both are so small that this may be round-off",
                "compute it in the way that the question describes",
            )
        if (decimals := rounded_to(got, expected)) is not None:
            return _rounded(decimals)
        for fractions, factor in ((expected, 100), (got, 0.01)):
            if abs(_largest(fractions)) > 1:
                continue
            if self.agree(got / factor, expected).all() or rounded_to(got, expected * factor):
                return unsure(
                    "The answer seems to confuse a percentage with a fraction",
                    "give the one that the question asks for",
                    factor,
                )
        return None


def _rounded(decimals: int) -> Difference:
    return unsure("The answer seems to be rounded", "do not round it", decimals)


def rounded_to(got: np.ndarray, expected: np.ndarray) -> int | None:
    """Return the decimals to which `expected` was rounded to give `got`, if two digits are left."""
    size = abs(_largest(expected))
    with np.errstate(all="ignore"):
        for decimals in (n for n in range(9) if 10.0**-n <= size / 10):
            if not np.allclose(got, expected, 1e-9, 10.0**-decimals / 2, equal_nan=True):
                break  # more decimals would have to be closer still
            if np.allclose(got, got.round(decimals), 1e-12, 0, equal_nan=True):
                return decimals
    return None


def _largest(values: np.ndarray) -> float:
    """Return the finite entry that is furthest from zero."""
    finite = values[np.isfinite(values)]
    finite = np.abs(finite) if finite.dtype.kind == "c" else finite
    return float(finite[np.argmax(np.abs(finite))]) if finite.size else 0.0


def _is_round_off(number: float) -> bool:
    """Return whether a number is what arithmetic leaves of a zero, rather than truly small."""
    if not 1e-20 < abs(number) < 1e-13:
        return False
    return 1e-18 <= number < 5e-16 or number < 0 or _has_few_digits(number)


def _has_few_digits(number: float) -> bool:
    """Return whether a number is a few last bits of a sum, or a mean or a norm of such bits.

    A product such as a likelihood fills its mantissa; cancellation leaves a simple fraction.
    """
    mantissa = math.frexp(number)[0]
    return any(
        abs(float(Fraction(part).limit_denominator(2**20)) - part) < 4e-16
        for part in (mantissa, mantissa**2)
    )
