"""Find how an answer's results relate to the right ones on every trial: a factor, a sign..."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from .parts import ResultPart, as_numbers
from .trials import Trial

MIN_VALUES = 4
"""A relation must explain this many different wrong numbers."""
MIN_TRIALS_FOR_DIRECTION = 8

Prediction = Callable[[ResultPart], Any]
"""Returns what the student's result would be if the relation held."""

_FIXED: dict[str, Prediction] = {
    "is the right one with the opposite sign": lambda part: -part.expected,
    "is the right one without its sign": lambda part: np.abs(part.expected),
    "is the right one with its fractions cut off": lambda part: np.trunc(part.expected),
    "is the right one rounded to whole numbers": lambda part: np.round(part.expected),
    "is the right one with rows and columns swapped": lambda part: part.expected.T,
    "is the right one in reverse order": lambda part: np.flip(part.expected, -1),
    "is the square of the right one": lambda part: part.expected**2,
    "is the square root of the right one": lambda part: np.sqrt(part.expected),
    "is the logarithm of the right one": lambda part: np.log(part.expected),
    "is e to the power of the right one": lambda part: np.exp(part.expected),
    "is 1 divided by the right one": lambda part: 1 / part.expected,
    "is 1 minus the right one": lambda part: 1 - part.expected,
}


def find_relation(name: str, parts: Sequence[ResultPart]) -> str | None:
    """Return a clause such as 'your result is 2 times the right one' that holds for all `parts`."""
    wrong = [part for part in parts if not part.right]
    if len({number for part in wrong for number in part.expected.flat[:50]}) >= MIN_VALUES:
        for clause, predict in _candidates(wrong):
            if all(_predicts(predict, part) for part in (*wrong, *parts)):
                return f"{name} {clause}"
        if all(_same_numbers(part) for part in parts):
            same_shape = all(part.same_shape for part in parts)
            return (
                f"{name} has the right numbers, in another order{'' if same_shape else ' or shape'}"
            )
        if all(np.array_equal(part.got, wrong[0].got) for part in parts) and len(wrong) > 2:
            return f"{name} is the same, whatever the arguments"
    return None


def describe_errors(name: str, parts: Sequence[ResultPart]) -> str | None:
    """Return a weaker clause, such as 'your result is too large', about the wrong parts only."""
    wrong = [part for part in parts if not part.right]
    if len(wrong) < 2:
        return None
    if not all(part.same_shape for part in wrong):
        return describe_shapes(name, wrong)
    got = np.concatenate([part.got[part.wrong_entries] for part in wrong])
    expected = np.concatenate([part.expected[part.wrong_entries] for part in wrong])
    subject = f"each wrong entry of {name}" if any(part.got.ndim for part in wrong) else name
    many = len(wrong) >= MIN_TRIALS_FOR_DIRECTION
    varied = len(np.unique(expected)) >= MIN_VALUES
    clauses = {
        "is NaN": np.isnan(got),
        "is infinite": np.isinf(got),
        "is infinite or NaN": ~np.isfinite(got),
        "is finite where the right one is infinite": np.isinf(expected) & np.isfinite(got),
        "is 0": varied & (got == 0),
        "has the opposite sign to the right one": varied & wrong[0].close(got, -expected),
        "is off by less than 1%": varied & (np.abs(got - expected) < 0.01 * np.abs(expected)),
        "is too large": many & (got > expected),
        "is too small": many & (got < expected),
        "is too close to 0": many & (np.abs(got) < np.abs(expected)),
        "is too far from 0": many & (np.abs(got) > np.abs(expected)),
    }
    return next((f"{subject} {text}" for text, holds in clauses.items() if holds.all()), None)


def describe_shapes(name: str, wrong: Sequence[ResultPart]) -> str | None:
    """Return a clause about how the parts' shapes are all wrong, without giving the right ones."""
    shapes = [(part.got.shape, part.expected.shape) for part in wrong]
    if all(not got and right for got, right in shapes):
        return f"{name} is one number, where an array is wanted"
    if all(got and not right for got, right in shapes):
        return f"{name} is an array, where one number is wanted"
    if all(len(got) > len(right) for got, right in shapes):
        return f"{name} has too many axes"
    if all(len(got) < len(right) for got, right in shapes):
        return f"{name} has too few axes"
    if all(len(got) == len(right) > 0 and got[1:] == right[1:] for got, right in shapes):
        unit = "rows" if all(len(right) > 1 for _, right in shapes) else "entries"
        if all(got[0] > right[0] for got, right in shapes):
            return f"{name} has too many {unit}"
        if all(got[0] < right[0] for got, right in shapes):
            return f"{name} has too few {unit}"
    return None


def _predicts(predict: Prediction, part: ResultPart) -> bool:
    try:
        predicted = np.asarray(predict(part))
    except (KeyError, ValueError):  # the trial lacks the argument, or the result lacks the axis
        return False
    return predicted.shape == part.got.shape and bool(part.close(part.got, predicted).all())


def _same_numbers(part: ResultPart) -> bool:
    if part.got.size != part.expected.size:
        return False
    return bool(part.close(np.sort(part.got, None), np.sort(part.expected, None)).all())


def _candidates(wrong: Sequence[ResultPart]) -> Iterator[tuple[str, Prediction]]:
    """Yield the relations to try, simplest first."""
    yield from _FIXED.items()
    yield from _constant_relations(wrong)
    for text in _quantities(wrong[0].trial):
        yield from _quantity_relations(text)
    for digits in (1, 2, 3):
        yield _rounding_relation(digits)


def _rounding_relation(digits: int) -> tuple[str, Prediction]:
    clause = f"is the right one rounded to {digits} decimal place{'s' * (digits > 1)}"
    return clause, lambda part: np.round(part.expected, digits)


def _constant_relations(wrong: Sequence[ResultPart]) -> Iterator[tuple[str, Prediction]]:
    if not all(part.same_shape for part in wrong):
        return
    got = np.concatenate([part.got.ravel() for part in wrong])
    expected = np.concatenate([part.expected.ravel() for part in wrong])
    usable = np.isfinite(got) & np.isfinite(expected) & (expected != 0)
    # With one trial, a constant cannot be told from something that depends on the arguments.
    if len(wrong) < 3 or not usable.any():
        return
    factor = float(np.median(got[usable] / expected[usable]))
    offset = float(np.median(got[usable] - expected[usable]))
    if 1e-6 < abs(factor) < 1e6:
        yield f"is {_number(factor)} times the right one", lambda part: factor * part.expected
    if abs(offset) < 1e6:
        size = "large" if offset > 0 else "small"
        yield f"is too {size} by {_number(abs(offset))}", lambda part: part.expected + offset


def _quantity_relations(text: str) -> Iterator[tuple[str, Prediction]]:
    def amount(part: ResultPart) -> float:
        return _quantities(part.trial)[text]

    yield f"is the right one divided by {text}", lambda part: part.expected / amount(part)
    yield f"is the right one multiplied by {text}", lambda part: part.expected * amount(part)
    yield f"is the right one plus {text}", lambda part: part.expected + amount(part)
    yield f"is the right one minus {text}", lambda part: part.expected - amount(part)


def _quantities(trial: Trial) -> dict[str, float]:
    """Return the trial's numeric arguments and the sizes of its arrays, by their descriptions."""
    found: dict[str, float] = {}
    for name, value in trial.inputs.items():
        array = as_numbers(value)
        if array is None:
            continue
        if array.ndim == 0:
            found[f"`{name}`"] = float(array)
        elif array.ndim == 1:
            found[f"the length of `{name}`"] = len(array)
        else:
            found[f"the number of rows of `{name}`"] = array.shape[0]
            found[f"the number of columns of `{name}`"] = array.shape[1]
    return found


def _number(value: float) -> str:
    fraction = Fraction(value).limit_denominator(12)
    return str(fraction) if abs(fraction - value) < 1e-5 * abs(value) else f"about {value:.3g}"
