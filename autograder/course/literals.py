"""Write plain data as Python source, which any version of numpy or pandas can read back."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

_BRACKETS: dict[type, str] = {
    list: "[{}]",
    tuple: "({})",
    set: "set([{}])",
    frozenset: "frozenset([{}])",
}


def literal(value: Any) -> str:
    """Return an expression that builds `value`. Raises TypeError if it is not plain data."""
    kind, pandas = type(value), sys.modules.get("pandas")
    if kind is float and not math.isfinite(value):
        return f"float('{value}')"
    if kind in (type(None), bool, int, float, str, bytes, range):
        return repr(value)
    if kind in _BRACKETS:
        items = sorted(map(literal, value)) if kind in (set, frozenset) else map(literal, value)
        return _BRACKETS[kind].format("".join(f"{item}, " for item in items))
    if kind is dict:
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biufUO":
        array = f"__import__('numpy').array({literal(value.ravel().tolist())}, {value.dtype.str!r})"
        return f"{array}.reshape({value.shape})" + ("" if kind is np.ndarray else "[()]")
    if pandas and kind is pandas.Series:
        parts = literal(value.to_numpy()), literal(value.index.tolist()), literal(value.name)
        return "__import__('pandas').Series({}, {}, name={})".format(*parts)
    if pandas and kind is pandas.DataFrame:
        columns = literal({name: column.to_numpy() for name, column in value.items()})
        return f"__import__('pandas').DataFrame({columns}, {literal(value.index.tolist())})"
    raise TypeError(kind.__name__)
