"""Import libraries in a fork server, and use each once, so that no child pays for the first use.

A first use imports further modules and fills caches. Nothing here draws a random number or
leaves anything that student code could find, such as an open figure.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import io
import random
import sys
import warnings


def preload(modules: list[str]) -> None:
    """Import `modules`. If one fails, the server exits, and children meet the error themselves."""
    random.seed(0)  # a library may make a generator of its own while it is imported
    for module in modules:
        importlib.import_module(module)
        if module in _FIRST_USES:
            # It only saves time, so a version of the library that it does not fit does without.
            with contextlib.suppress(Exception), warnings.catch_warnings():
                _FIRST_USES[module]()


def _use_pandas() -> None:
    import pandas as pd

    table = pd.read_csv(io.StringIO("a,b,c\n1,x,0.5\n2,y,1.5\n2,x,2.5"))
    table.pivot_table(index="a", columns="b", values="c")
    table[table["a"] > 1].groupby("b")["c"].mean().sort_values()
    repr(table), table.to_csv(), table.to_records()


def _use_pyplot() -> None:
    from matplotlib import font_manager, pyplot

    try:
        pyplot.plot([1, 2])
        pyplot.scatter([1], [2])
        pyplot.bar([1], [2])
        pyplot.xlabel("x")
        if pandas := sys.modules.get("pandas"):
            table = pandas.DataFrame({"a": [1], "b": [2]})
            table.plot.scatter("a", "b")
            table.plot.bar()
        pyplot.savefig(io.BytesIO(), format="png")
    finally:
        pyplot.close("all")
        # A loaded font keeps its file open, and children must not share an open file.
        font_manager._get_font.cache_clear()  # type: ignore[attr-defined]
        gc.collect()


def _use_sklearn() -> None:
    from sklearn.utils import check_X_y

    check_X_y([[1.0]], [1.0])
    if pandas := sys.modules.get("pandas"):
        check_X_y(pandas.DataFrame({"a": [1.0]}), pandas.Series([1.0]))


def _use_torch() -> None:
    importlib.import_module("torch._dynamo")  # every optimizer needs it


_FIRST_USES = {
    "pandas": _use_pandas,
    "matplotlib.pyplot": _use_pyplot,
    "sklearn": _use_sklearn,
    "torch": _use_torch,
}
