"""Put the reference's answers in place of the student's, so that one fault is charged once."""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from ..code.names import split_name
from ..values.compare import compare
from ..values.display import show
from ..values.packing import plain

DIFFERENCE = "__difference__"
"""The global of the main program in which a comparing run leaves what it found."""
_TOLERANCE = 1e-6


class Helpers:
    """The reference's source for some graded names."""

    def __init__(
        self,
        sources: Mapping[str, str],
        modules: Collection[str],
        difference: dict[str, str] | None = None,
    ) -> None:
        """With `difference`, it is filled in at the first call that the two answer differently."""
        self._sources, self._difference = sources, difference
        self._names = {name: split_name(name, modules) for name in sources}

    def of_module(self, module: str) -> list[str]:
        """Return the names that lie in a module, or with "", in the main program."""
        return [name for name, parts in self._names.items() if parts.module == module]

    def give(self, namespace: dict[str, Any], names: Iterable[str]) -> None:
        """Set these names of one module's namespace to the reference's values."""
        for name in names:
            _, top, method = self._names[name]
            # Globals of its own, or its `__globals__` would lead to the student's code.
            scope: dict[str, Any] = {
                "__name__": "reference",
                "__package__": namespace.get("__package__"),
            }
            with contextlib.suppress(Exception):  # it may need a module that the student broke
                exec(self._sources[name], scope)
                if method:
                    self._give_method(name, namespace[top], scope[top], method)
                else:
                    namespace[top] = self._watched(name, scope[top], namespace.get(top))

    def _give_method(self, name: str, own: type, reference: type, method: str) -> None:
        for attribute, value in vars(reference).items():
            if attribute == method:
                setattr(own, method, self._watched(name, value, vars(own).get(method)))
            elif not hasattr(own, attribute):  # the reference's private helpers
                setattr(own, attribute, value)
            if inspect.isfunction(value) and "__class__" in value.__code__.co_freevars:
                cell = value.__code__.co_freevars.index("__class__")
                value.__closure__[cell].cell_contents = own  # type: ignore[index]  # for super()

    def _watched(self, name: str, right: Any, own: Any) -> Any:
        """Return `right`, which in a comparing run also tries the student's `own`."""
        found = self._difference
        if found is None or not (inspect.isfunction(right) and callable(own)):
            return right
        own = getattr(own, "students_own", own)

        @functools.wraps(right)
        def both(*arguments: Any, **options: Any) -> Any:
            if not found:
                with contextlib.suppress(Exception):
                    seen = _difference(name, right, own, arguments, options)
                    found.update(found or seen)  # a helper that it called may have been first
            return right(*arguments, **options)

        vars(both)["students_own"] = own
        return both


def _difference(
    name: str,
    right: Callable[..., Any],
    own: Callable[..., Any],
    arguments: tuple[Any, ...],
    options: dict[str, Any],
) -> dict[str, str]:
    """Return the call and both outcomes as text, or nothing if they are the same."""

    def outcome(function: Callable[..., Any]) -> dict[str, Any]:
        given, named = copy.deepcopy((arguments, options))
        result = plain(function(*given, **named))
        return {"Returned": result, "Arguments afterwards": plain([*given, *named.values()])}

    expected = outcome(right)
    try:
        got = outcome(own)
    except Exception as error:
        got = dict.fromkeys(expected, f"{type(error).__name__}: {error}")
    for part in expected:
        if compare(got[part], expected[part], _TOLERANCE, _TOLERANCE):
            inputs = inspect.signature(right).bind(*arguments, **options).arguments
            call = ", ".join(
                f"{key}={show(plain(v))}" for key, v in inputs.items() if key != "self"
            )
            shown = {part: show(got[part]), "With the reference": show(expected[part])}
            return {"name": name, "Call": f"{name}({call})", **shown}
    return {}
