"""Let students use names that their own, older numpy has and the grader's has removed."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from .faults import STUDENT_MODULE
from .observe import REMARKS

_REPLACEMENTS = {
    **{
        "mat": "np.asmatrix",
        "product": "np.prod",
        "cumproduct": "np.cumprod",
        "round_": "np.round",
    },
    **{"alltrue": "np.all", "sometrue": "np.any", "row_stack": "np.vstack", "in1d": "np.isin"},
    **{"Inf": "np.inf", "Infinity": "np.inf", "infty": "np.inf", "PINF": "np.inf"},
    **{"NINF": "-np.inf", "NaN": "np.nan", "NAN": "np.nan", "float_": "np.float64"},
    **{"float": "float", "int": "int", "object": "object", "trapz": "np.trapezoid"},
    **{"asfarray": "lambda a: np.asarray(a, float)", "math": "__import__('math')"},
}
_watched: list[dict[str, Any]] = []


def watch(namespace: dict[str, Any]) -> None:
    _watched.append(namespace)


def install() -> None:
    original = vars(np)["__getattr__"]

    def lookup(name: str) -> Any:
        caller = sys._getframe(1).f_globals
        # Libraries probe for these names to learn numpy's version, so they get the truth.
        own = STUDENT_MODULE in caller or any(caller is namespace for namespace in _watched)
        if name not in _REPLACEMENTS or not own:
            return original(name)
        remark = (
            f"np.{name} works only in older versions of NumPy. It was accepted here; "
            f"write {_REPLACEMENTS[name]} instead."
        )
        if remark not in REMARKS:
            REMARKS.append(remark)
        return eval(_REPLACEMENTS[name], {"np": np})

    vars(np)["__getattr__"] = lookup
