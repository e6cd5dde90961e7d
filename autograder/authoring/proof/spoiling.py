"""Restyle and spoil what the reference gave, to see that the checks tell the two apart."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.authoring.proof.findings import Findings
from autograder.course.key import Key
from autograder.judging.judge import judge
from autograder.records.questions import Check, Observation, Question
from autograder.values.figures import Figure
from autograder.values.figures.plot import RGB, Mark, Plot
from autograder.values.fingerprint import fingerprint
from autograder.values.packing import plain
from autograder.values.tables import Column, Table

Change = Callable[[Any], Any]
"""Returns one part of a result changed, or as it is if the change is not for its kind."""


def verify_spoilt_answers(key: Key, findings: Findings) -> None:
    """Fail a question whose checks pass a spoilt answer or 0, or reject a restyled one."""
    tried = 0
    for question in key.questions:
        checks = [check for check in question.checks if not (check.asserts or check.choices)]
        if len(checks) < len(question.checks):
            continue
        for what, change in _SPOILS.items():
            if _changes_something(question, change):
                tried += 1
                if all(_passes(check, change) for check in checks):
                    findings.failures.append(
                        f"{question.id} gives full marks to {what}. Tighten its tolerance, or "
                        "have its judge look at the values, for example with `compare`."
                    )
        for what, change in _RESTYLINGS.items():
            strict = [check for check in checks if not check.dtypes and _is_rich(check)]
            if failed := next((check for check in strict if not _passes(check, change)), None):
                findings.failures.append(
                    f"{question.id}, '{failed.title}', rejects {what}, which means the same. "
                    "Have its judge look only at what the question asks for."
                )
    findings.facts.append(f"{tried} spoilt answers tried")


def _passes(check: Check, change: Change) -> bool:
    return judge(check, Observation(_changed(check.expected, change))).passed


def _is_rich(check: Check) -> bool:
    return any(isinstance(value, (Table, Figure)) for value in check.expected)


def _changes_something(question: Question, change: Change) -> bool:
    """Return whether a change alters the reference's results by more than round-off."""
    values = [check.expected for check in question.checks]
    if change is _zero:
        return fingerprint(_changed(values, _rounded)) != fingerprint(_changed(values, _zero))
    return fingerprint(_changed(values, change)) != fingerprint(values)


def _changed(value: Any, change: Change) -> Any:
    if isinstance(value, dict):
        return {key: _changed(item, change) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)(_changed(item, change) for item in value)
    return change(value)


def _with_numbers(value: Any, change: Callable[[np.ndarray], np.ndarray]) -> Any:
    """Return a number, an array or a table with a function applied to its numbers."""
    if isinstance(value, Table):
        data = [
            Column(column.dtype, change(cells))
            if (cells := column.cells()).dtype.kind in "iuf"
            else column
            for column in value.data
        ]
        return replace(value, data=data)
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf":
        return change(value)
    return change(np.asarray(value)).item() if type(value) in (int, float) else value


def _zero(value: Any) -> Any:
    return _with_numbers(value, np.zeros_like)


def _rounded(value: Any) -> Any:
    return _with_numbers(value, lambda x: np.where(np.abs(x) < 1e-13, 0, x).astype(x.dtype))


def _other_numbers(value: Any) -> Any:
    return _with_numbers(value, lambda x: 2 * x[::-1] + 1) if isinstance(value, Table) else value


def _half_the_rows(value: Any) -> Any:
    return value.take(np.arange(len(value) // 2)) if isinstance(value, Table) else value


def _with_marks(value: Any, change: Callable[[Plot], list[Mark]]) -> Any:
    if not isinstance(value, Figure):
        return value
    return replace(value, plots=[replace(plot, marks=change(plot)) for plot in value.plots])


def _other_data(value: Any) -> Any:
    def spoilt(mark: Mark) -> Mark:
        values = None if mark.values is None else mark.values[::-1] ** 2 + 1
        moved = mark.moved("y", lambda y: 3 * y + 1).moved("-", lambda level: level[::-1] / 2)
        return replace(moved, values=values)

    return _with_marks(value, lambda plot: list(map(spoilt, plot.marks)))


def _first_mark_only(value: Any) -> Any:
    return _with_marks(value, lambda plot: plot.of_kind(*[mark.kind for mark in plot.marks[:1]]))


def _other_colours(value: Any) -> Any:
    def recoloured(mark: Mark) -> Mark:
        styles = mark.styles.copy()
        styles[:, RGB] = 1 - styles[:, RGB]
        return replace(mark, styles=styles)

    return _with_marks(value, lambda plot: list(map(recoloured, plot.marks)))


def _other_layout(value: Any) -> Any:
    if not isinstance(value, Table):
        return value
    table = value.restore()
    table = table.iloc[:, ::-1] if table.ndim == 2 and table.columns.is_unique else table
    names = [name for name in table.index.names if name]
    can_move = len(names) == table.index.nlevels and not {*names} & {
        *(value.columns or value.names)
    }
    return plain(table.reset_index() if can_move else table)


_SPOILS: dict[str, Change] = {
    "an answer in which every number is 0": _zero,
    "a table with other numbers": _other_numbers,
    "a table with half of its rows": _half_the_rows,
    "a figure of other data": _other_data,
    "a figure with only its first kind of mark": _first_mark_only,
}
_RESTYLINGS: dict[str, Change] = {
    "the table with its keys in columns and its columns in reverse order": _other_layout,
    "the figure in other colours": _other_colours,
}
