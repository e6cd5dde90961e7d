"""The form of a secret answer: what a student may be told, and tested for, at any time."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import arrays
from .difference import Difference, Mismatch
from .display import describe, label, show
from .estimators import Estimator
from .figures import Figure, figures_in
from .rules import WHOLE, Rules
from .snapshot import Snapshot, is_list
from .tables import Table
from .tables.labels import has_unnamed_integers

_CONTAINERS = (list, tuple, set, dict, np.ndarray, Snapshot)


@dataclass(frozen=True)
class Form(Snapshot):
    """It holds no value, row label or length of a table or list. What staff may accept fits it."""

    tag = "form"
    can_be_input = False

    kind: str
    """One of numbers, text, tuple, container, table, figure, model, fitted model and anything."""
    shape: list[int] = field(default_factory=list)
    """For a table, only how many levels of row labels it has."""
    columns: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, value: Any) -> Form:
        """Return the form of an unpacked value."""
        if isinstance(value, Table):
            # The columns of a pivot table are data.
            given = is_list(value.columns, str) and value.names == [None]
            return cls("table", [_keys(value)], list(value.columns or ()) if given else [])
        if isinstance(value, Figure):
            return cls("figure")
        if isinstance(value, Estimator):
            return cls("fitted model" if value.is_fitted() else "model")
        if isinstance(value, (np.ndarray, int, float, str)):
            is_text = np.asarray(value).dtype.kind == "U"
            return cls("text" if is_text else "numbers", list(np.shape(value)))
        if isinstance(value, tuple):
            return cls("tuple", [len(value)])
        return cls("container" if isinstance(value, (list, set, dict)) else "anything")

    def is_valid(self) -> bool:
        return type(self.kind) is str and is_list(self.shape, int) and is_list(self.columns, str)

    def describe(self) -> str:
        return {
            "tuple": f"a tuple of {sum(self.shape)} items",
            "container": "a list, set or dict",
            "table": "a Series or DataFrame",
        }.get(self.kind, f"a {self.kind}")


def differ(got: Any, form: Form, rules: Rules, where: str = WHOLE) -> Difference | None:
    """Return how an answer fails to have a form, or None."""
    if form.kind in ("numbers", "text"):
        model = np.zeros(form.shape, "U1" if form.kind == "text" else complex)
        arrays.conform(got, model, rules, where)
    elif not _fits(got, form):
        have = (
            "not fitted" if isinstance(got, Estimator) and "model" in form.kind else describe(got)
        )
        raise Mismatch(Difference(f"{where} should be {form.describe()}, but it is {have}."))
    elif isinstance(got, Table) and (missing := _missing_columns(got, form)):
        return Difference(f"{where} lacks the columns {show(missing)}.")
    return None


def _fits(got: Any, form: Form) -> bool:
    if form.kind == "figure":
        return any(figure.plots for figure in figures_in(got))
    if "model" in form.kind:
        return isinstance(got, Estimator) and (got.is_fitted() or form.kind == "model")
    if form.kind == "tuple" and isinstance(got, (list, tuple)):
        return [len(got)] == form.shape
    return form.kind == "anything" or (
        isinstance(got, _CONTAINERS) and not isinstance(got, (Figure, Estimator))
    )


def _missing_columns(got: Table, form: Form) -> list[str]:
    """Return the columns that the answer has neither under another name nor laid out otherwise."""
    names = [label(name) for name in (*got.index_names, *(got.columns or got.names[:1]))]
    present = {part for name in names for part in (name if isinstance(name, tuple) else [name])}
    present.update(name for level in got.index for name in level.labels()[:1000])
    missing = [name for name in form.columns if name not in present]
    spare = _keys(got) + len(got.data) - sum(form.shape) - len(form.columns)
    return missing if spare < 0 else []


def _keys(table: Table) -> int:
    return 0 if has_unnamed_integers(table) else len(table.index)
