"""What tests import from gradescope-utils and from nose, so that neither has to be installed.

nose does not run on today's Python, and gradescope-utils looks for work in Gradescope's folders.
"""

from __future__ import annotations

import functools
import os
import re
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any

Decorator = Callable[[Any], Any]


def supply_stand_ins(source: str) -> None:
    """Make whichever of the two libraries `source` names importable."""
    if "gradescope_utils" in source:
        _add_module("gradescope_utils.autograder_utils.decorators", _gradescope_decorators())
        _add_module("gradescope_utils.autograder_utils.files", {"check_submitted_files": _missing})
        _add_module("gradescope_utils.autograder_utils.json_test_runner", {"JSONTestRunner": None})
    if re.search(r"\bnose\b", source):
        _add_module("nose.tools", nose_tools())


def _add_module(name: str, contents: dict[str, Any]) -> None:
    module = sys.modules.setdefault(name, types.ModuleType(name))
    vars(module).update(contents)
    package, _, last = name.rpartition(".")
    if package:
        _add_module(package, {last: module, "__path__": []})


def _missing(paths: Iterable[str], base: str = "") -> list[str]:
    return [path for path in paths if not os.path.isfile(path)]


def _gradescope_decorators() -> dict[str, Any]:
    def marking(**marks: Any) -> Decorator:
        def mark(function: Any) -> Any:
            vars(function).update({f"__{name}__": value for name, value in marks.items()})
            return function

        return mark

    def with_setter(keyword: str, mark: str, **marks: Any) -> Decorator:
        """Return a decorator that passes the test a function with which to set a mark."""

        def decorate(function: Any) -> Any:
            @functools.wraps(function)
            def test(*arguments: Any, **options: Any) -> Any:
                options[keyword] = lambda value: marking(**{mark: value})(test)
                return function(*arguments, **options)

            return marking(**marks)(test)

        return decorate

    return {
        "weight": lambda val: marking(weight=val),
        "number": lambda val: marking(number=str(val)),
        "visibility": lambda val: marking(visibility=val),
        "hide_errors": lambda val="Test failed": marking(hide_errors=val),
        "tags": lambda *tags: marking(tags=tags),
        "partial_credit": lambda weight: with_setter("set_score", "score", weight=weight),
        "leaderboard": lambda column_name, sort_order="desc": with_setter(
            "set_leaderboard_value",
            "leaderboard_value",
            leaderboard_column=column_name,
            leaderboard_sort_order=sort_order,
        ),
    }


@functools.cache
def nose_tools() -> dict[str, Any]:
    """Return unittest's assertions under the names that nose gave them."""
    import unittest

    case = unittest.TestCase()
    tools = {
        re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name): getattr(case, name)
        for name in dir(case)
        if re.fullmatch("assert[A-Za-z]+", name)
    }
    tools |= {f"{name}s": tools[name] for name in tools if name.endswith("_equal")}
    return tools | {"ok_": case.assertTrue, "eq_": case.assertEqual}
