"""Decide whether what came back is what was expected, and say how it differs.

This module opens lists, tuples, dicts and sets. What is in them goes to the module for its kind,
which has two functions: `conform` gives a judge the answer in the expected form, and `differ`
compares it. Both raise Mismatch for a value of the wrong type or shape.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import arrays, estimators, figures, form, sparse, tables
from .arrays import NAN_CAUSES
from .difference import Difference, Mismatch, unsure, worst, wrong_type
from .display import label, show
from .packing import plain
from .rules import ATOL, RTOL, WHOLE, Rules
from .same_values import in_another_form
from .snapshot import Snapshot, has_nan, is_list, leaves
from .times import Time, TimeArray
from .topics import Topic

_MODULES: dict[type, Any] = {
    tables.Table: tables,
    figures.Figure: figures,
    estimators.Estimator: estimators,
    sparse.SparseMatrix: sparse,
    form.Form: form,
}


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

    The default `atol` shrinks for small values. `ordered` and `dtypes` are as for `check`.
    A judge that returns the sentence keeps its verdict, which may be that staff must decide.
    """
    with estimators.probing(estimators.probes_for(leaves(expected), [])):
        got, expected = plain(got), plain(expected)
    fixed = atol is not ATOL  # by identity, so that a 1e-5 that the author wrote stands too
    rules = Comparison(rtol, atol, False, ordered, dtypes, None, fixed)
    problem = rules.problem(got, expected)
    # A judge often computes both sides from the student's result, so both may have gone wrong.
    if not problem and any(map(is_only_nan, leaves(expected))):
        return f"The result is NaN, which comes from {NAN_CAUSES}."
    return problem


@dataclass(frozen=True)
class Comparison(Rules):
    """Compares two unpacked values by its rules. `where` names a part in a message."""

    def problem(self, got: Any, expected: Any, where: str = WHOLE) -> Difference | None:
        """Return how `got` differs from `expected` in type, shape or value, or None."""
        if type(got) is float and type(expected) is float:
            if self.asks_for(Topic.NO_ROUNDING) and (doubt := self.rounding(got, expected)):
                return doubt
            if abs(got - expected) <= self.rtol * abs(expected) and math.isfinite(expected):
                return None
        elif isinstance(expected, figures.Drawn):
            if expected.value is None:
                return self.problem(got, expected.figure, where)
            drawing = figures.differ_beside_value(got, expected, self)
            return worst([self.problem(got, expected.value, where), drawing])
        elif isinstance(expected, Time):
            return self._time_problem(got, expected, where)
        given, wanted = got, expected
        try:
            if module := _MODULES.get(type(expected)):
                return module.differ(_answer_in(got, expected), expected, self, where)
            got, expected = _simplified(got, expected)
            if isinstance(expected, (list, tuple, dict)):
                return self._container_problem(got, expected, where)
            got = self.conform(got, expected, where)
        except Mismatch as mismatch:
            is_open = self._may_take_form(given, wanted)
            doubt = in_another_form(given, wanted, self) if is_open else None
            return doubt.with_detail(mismatch.difference) if doubt else mismatch.difference
        if isinstance(expected, (np.ndarray, float)) or (
            type(expected) is str and self.is_variable
        ):
            return arrays.differ(np.asarray(got), np.asarray(expected), self, where)
        if got == (set(map(label, expected)) if isinstance(expected, set) else expected):
            return None
        return Difference(f"{where} is {show(got)}, not {show(expected)}.")

    def conform(self, got: Any, expected: Any, where: str = WHOLE) -> Any:
        """Return `got` with the types and structure of `expected`, or raise Mismatch."""
        if isinstance(expected, figures.Drawn):
            expected = expected.figure if expected.value is None else expected.value
        if module := _MODULES.get(type(expected)):
            return module.conform(_answer_in(got, expected), expected, self, where)
        if type(got) is type(expected) is TimeArray and got.ticks.shape == expected.ticks.shape:
            return got
        got, expected = _simplified(got, expected)
        if isinstance(expected, (np.ndarray, float, int, str)):
            return arrays.conform(got, expected, self, where)
        if isinstance(expected, (list, tuple, dict)):
            items = [self.conform(*part) for part in self._parts(got, expected, where)]
            return type(expected)(zip(expected, items) if isinstance(expected, dict) else items)
        value = got.simplify(expected) if isinstance(got, Snapshot) else got
        if isinstance(expected, set):
            if isinstance(value, np.ndarray) and value.ndim == 1:
                value = value.tolist()
            if isinstance(value, (set, list, tuple)) and len(set(map(label, value))) == len(value):
                return set(map(label, value))
        elif expected is None and (value is None or self.any_shape):
            return value if value is None else got
        raise wrong_type(got, expected, where)

    def _may_take_form(self, got: Any, expected: Any) -> bool:
        """Return whether a marker might accept this type of answer. A shape is a contract."""
        if isinstance(expected, Snapshot) and not isinstance(expected, tables.Table):
            return False
        if isinstance(got, tables.Table) and isinstance(expected, tables.Table):
            return False  # `tables.differ` knows better
        is_labelled = any(isinstance(one, (dict, tables.Table)) for one in (got, expected))
        is_mixed = len({isinstance(part, str) for part in leaves(got)}) > 1
        may_be_open = self.is_lab_work or isinstance(expected, (dict, tables.Table))
        return (is_labelled or is_mixed) and may_be_open and not self.dtypes

    def _time_problem(self, got: Any, expected: Time, where: str) -> Difference | None:
        """Return how a time differs, as a doubt if it is ours in another form, such as text."""
        value, wanted = _simplified(got, expected)
        problem = self.problem(value, wanted, where)
        if problem and type(value) is str and expected.is_written_as(value):
            remedy = "give it in the form that the question asks for"
            return unsure("The date is ours, but in another form", remedy).with_detail(problem)
        return problem

    def _container_problem(self, got: Any, expected: Any, where: str) -> Difference | None:
        if (
            self.is_variable and expected and is_list(expected, str)
        ):  # names, whose order may be open
            problem = self.problem(got, np.array(expected), where)
            if not problem or problem.unsure:
                return problem
        return worst(self.problem(*part) for part in self._parts(got, expected, where))

    def _parts(self, got: Any, expected: Any, where: str) -> list[tuple[Any, Any, str]]:
        """Return the items of two containers in pairs, each with its name, or raise Mismatch."""
        value = got.simplify(expected) if isinstance(got, Snapshot) else got
        if isinstance(expected, dict):
            if not isinstance(value, dict):
                raise wrong_type(got, expected, where)
            if value.keys() != expected.keys():
                by_label = {label(key): item for key, item in value.items()}
                if len(value) != len(expected) or by_label.keys() != set(map(label, expected)):
                    keys = show(list(expected))
                    raise Mismatch(Difference(f"{where} should have the keys {keys}."))
                value = {key: by_label[label(key)] for key in expected}
            return [(value[key], model, _part(key, where)) for key, model in expected.items()]
        if isinstance(value, np.ndarray) and value.ndim:
            value = list(np.asarray(value))
        if not isinstance(value, (list, tuple)):
            raise wrong_type(got, expected, where)
        items = list(expected)
        if self.any_shape and isinstance(expected, list) and expected:
            items = [expected[min(i, len(expected) - 1)] for i in range(len(value))]
        if len(value) != len(items):
            raise wrong_type(got, expected, where)
        return [(a, b, f"item {i} of {where}") for i, (a, b) in enumerate(zip(value, items))]


def _answer_in(got: Any, expected: Any) -> Any:
    """Return the figure or the value of a function that gave both, whichever is expected."""
    if not isinstance(got, figures.Drawn):
        return got
    return got.figure if isinstance(expected, figures.Figure) else got.value


def _simplified(got: Any, expected: Any) -> tuple[Any, Any]:
    """Return both as ordinary data, if the expected value only stands for such, as a date does."""
    got = _answer_in(got, expected)
    if not isinstance(expected, Snapshot):
        return got, expected
    alike = isinstance(got, Snapshot) and got.tag in ("time", "times") and expected.tag == "time"
    return got.simplify(expected) if alike else got, expected.simplify()


def is_only_nan(value: Any) -> bool:
    """Return whether `value` is NaN, or an array of nothing else."""
    return isinstance(value, (float, np.ndarray)) and has_nan(value) and bool(np.isnan(value).all())


def _part(key: Any, where: str) -> str:
    return f"`{key}`" if where == WHOLE else f"{show(key)} in {where}"
