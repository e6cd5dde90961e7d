"""The plain facts about a trial's inputs, from which a condition is chosen."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..values.snapshot import Snapshot
from .parts import as_numbers
from .trials import Trial

LARGE, TINY = 100, 1e-6
MAX_INPUTS = 10

SIZES, _RESULT = "sizes", "the right result"

Predicate = tuple[int, str, str, Any]
"""A rank, a statement, its opposite (or nothing), and whether the statement holds."""


class Fact(NamedTuple):
    """Something that is true of a trial."""

    text: str
    rank: int
    """Low for a likely cause of errors."""
    topic: str
    """Facts of one topic tend to follow from each other, so one of them is enough."""


def facts_about(trial: Trial, with_result: bool) -> list[Fact]:
    """Return the facts about a trial's inputs and, if asked, about its right result."""
    inputs = {f"`{name}`": value for name, value in list(trial.inputs.items())[:MAX_INPUTS]}
    arrays = {name: as_numbers(value) for name, value in inputs.items()}
    numeric = {name: array for name, array in arrays.items() if array is not None}
    topics: list[tuple[str, Iterator[Predicate]]] = []
    for name, value in inputs.items():
        array = arrays[name]
        topics.append((name, _argument_facts(name, value, array)))
        if array is not None and array.ndim and array.size:
            topics.append((SIZES, _shape_facts(name, array)))
            topics.append((f"{name} size", _magnitude_facts(name, array)))
    for (name, array), (other_name, other) in combinations(numeric.items(), 2):
        topics.append((SIZES, _length_facts(name, array, other_name, other)))
        topics.append((other_name, _pair_facts(name, array, other_name, other)))
    if with_result:
        topics.append((_RESULT, _result_facts(trial.expected)))
    return [
        Fact(yes if holds else no, rank, topic)
        for topic, predicates in topics
        for rank, yes, no, holds in predicates
        if holds or no
    ]


def _argument_facts(name: str, value: Any, array: np.ndarray | None) -> Iterator[Predicate]:
    yield 0, f"{name} is None", f"{name} is not None", value is None
    if isinstance(value, bool) or (isinstance(value, str) and value.isidentifier()):
        yield 0, f"{name} is {value!r}", "", True
    elif array is not None and array.ndim == 0:
        yield from _number_facts(name, value if isinstance(value, int) else float(array))
    elif array is not None:
        yield 0, f"{name} is empty", f"{name} is not empty", array.size == 0
        if array.size:
            plain = value.simplify() if isinstance(value, Snapshot) else value
            yield from _value_facts(name, array, np.asarray(plain).dtype.kind in "iu")
    elif isinstance(value, (list, tuple, dict, np.ndarray)):
        yield 1, f"{name} has one item", f"{name} does not have just one item", len(value) == 1
        if isinstance(value, np.ndarray):
            yield 1, f"{name} holds text", "", value.dtype.kind == "U"


def _number_facts(name: str, number: float) -> Iterator[Predicate]:
    yield 0, f"{name} is 0", f"{name} is not 0", number == 0
    yield 0, f"{name} is 1", f"{name} is not 1", number == 1
    yield 1, f"{name} is negative", f"{name} is not negative", number < 0
    yield 2, f"{name} is 2", f"{name} is not 2", number == 2
    for limit in (1, 2, 10):
        yield 3, f"{name} is more than {limit}", f"{name} is at most {limit}", number > limit
    if isinstance(number, int):
        yield 2, f"{name} is even", f"{name} is odd", number % 2 == 0


def _shape_facts(name: str, array: np.ndarray) -> Iterator[Predicate]:
    one, several = ("entry", "entries") if array.ndim == 1 else ("row", "rows")
    count = len(array)
    yield 0, f"{name} has one {one}", f"{name} has several {several}", count == 1
    yield 3, f"{name} has more than two {several}", f"{name} has one or two {several}", count > 2
    yield (
        2,
        f"{name} has an even number of {several}",
        f"{name} has an odd number of {several}",
        (count % 2 == 0),
    )
    for axes in (1, 2):
        limit = "one axis" if axes == 1 else "two axes"
        yield 1, f"{name} has more than {limit}", f"{name} has at most {limit}", array.ndim > axes
    if array.ndim == 2:
        columns = array.shape[1]
        yield 0, f"{name} has one column", f"{name} has several columns", columns == 1
        yield 1, f"{name} is square", f"{name} is not square", columns == count
        yield 2, f"{name} has more columns than rows", "", columns > count


def _holds(rank: int, name: str, what: str, where: np.ndarray) -> Predicate:
    return rank, f"{name} holds {what}", f"{name} does not hold {what}", where.any()


def _magnitude_facts(name: str, array: np.ndarray) -> Iterator[Predicate]:
    sizes = np.abs(array[np.isfinite(array)])
    yield _holds(1, name, f"a number beyond ±{LARGE}", sizes > LARGE)
    yield _holds(1, name, "a number very close to 0", (sizes > 0) & (sizes < TINY))


def _value_facts(name: str, array: np.ndarray, integers: bool) -> Iterator[Predicate]:
    distinct = np.unique(array)
    yield _holds(0, name, "NaN", np.isnan(array))
    yield _holds(0, name, "an infinity", np.isinf(array))
    yield _holds(1, name, "a negative number", array < 0)
    yield _holds(2, name, "a zero", array == 0)
    yield 1, f"{name} has an integer type", f"{name} has a float type", integers
    yield 1, f"{name} is all zeros", f"{name} is not all zeros", not array.any()
    yield 1, f"{name} holds only one value", f"{name} holds different values", len(distinct) == 1
    if array.ndim == 1:
        yield 2, f"{name} has repeats", f"{name} has no repeats", len(distinct) < len(array)
        in_order = (array[1:] >= array[:-1]).all()
        yield 2, f"{name} is in increasing order", f"{name} is not in increasing order", in_order
    if array.ndim == 1 and integers:
        many = f"{name} holds more than two different values"
        yield 2, many, f"{name} holds at most two different values", len(distinct) > 2
        counted = np.array_equal(distinct, np.arange(len(distinct)))
        values = f"the values in {name} are"
        yield 1, f"{values} 0, 1, 2 and so on", f"{values} not just 0, 1, 2 and so on", counted
    if array.ndim == 2 and len(array) > 1:
        repeats = len({row.tobytes() for row in array}) < len(array)
        yield 1, f"{name} has equal rows", f"{name} has no equal rows", repeats
        constant = (array == array[0]).all(axis=0).any()
        yield 1, f"{name} has a constant column", f"{name} has no constant column", constant


def _length_facts(
    name: str, one: np.ndarray, other_name: str, other: np.ndarray
) -> Iterator[Predicate]:
    if one.ndim and other.ndim:
        both, same = f"{name} and {other_name}", len(one) == len(other)
        unit = "number of rows" if one.ndim > 1 and other.ndim > 1 else "length"
        yield 0, f"{both} have the same {unit}", f"{both} do not have the same {unit}", same
        yield 3, f"{name} is longer than {other_name}", "", len(one) > len(other)
        yield 3, f"{name} is shorter than {other_name}", "", len(one) < len(other)
    elif other.ndim:
        yield from _length_facts(other_name, other, name, one)
    elif one.ndim:
        length = f"the length of {name}"
        yield 1, f"{other_name} is {length}", f"{other_name} is not {length}", other == len(one)


def _pair_facts(
    name: str, one: np.ndarray, other_name: str, other: np.ndarray
) -> Iterator[Predicate]:
    if one.ndim == other.ndim:
        both = f"{name} and {other_name}"
        yield 1, f"{both} are equal", f"{both} differ", np.array_equal(one, other)
    elif one.ndim == 0:
        yield from _pair_facts(other_name, other, name, one)
    elif other.ndim == 0:
        entry = f"entry of {name} equals {other_name}"
        yield 1, f"an {entry}", f"no {entry}", (one == other).any()


def _result_facts(expected: Any) -> Iterator[Predicate]:
    name = _RESULT
    yield 0, f"{name} is None", f"{name} is not None", expected is None
    array = as_numbers(expected)
    if array is None or isinstance(expected, bool):
        return
    yes, no = ("holds", "does not hold") if array.ndim else ("is", "is not")
    for rank, what, where in (
        (0, "an infinity", np.isinf(array)),
        (1, "a negative number", array < 0),
        (2, "0", array == 0),
    ):
        yield rank, f"{name} {yes} {what}", f"{name} {no} {what}", where.any()
