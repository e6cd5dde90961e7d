"""Let checks reach the student's modules by their dotted names."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Collection, Iterator, Mapping
from types import ModuleType
from typing import Any


class _Package:
    """A package in which a module comes before any other value of its name.

    After `from hw.softmax import *`, `hw.softmax` may be a function that the module defines.
    """

    def __init__(self, package: ModuleType, children: dict[str, Any]) -> None:
        vars(self).update(children, __package__=package)

    def __getattr__(self, attribute: str) -> Any:
        return getattr(vars(self)["__package__"], attribute)


def _module(name: str, modules: Collection[str]) -> Any:
    inside = (
        module.removeprefix(f"{name}.") for module in modules if module.startswith(f"{name}.")
    )
    children = {child: f"{name}.{child}" for child in (rest.partition(".")[0] for rest in inside)}
    found = {
        child: _module(full, modules) for child, full in children.items() if full in sys.modules
    }
    return _Package(sys.modules[name], found) if found else sys.modules[name]


def packages_of(modules: Collection[str]) -> dict[str, Any]:
    """Return, by name, the imported packages through which these dotted modules are reached."""
    tops = {module.partition(".")[0] for module in modules}
    return {top: _module(top, modules) for top in tops if top in sys.modules}


@contextlib.contextmanager
def rebound(namespace: dict[str, Any], values: Mapping[str, Any]) -> Iterator[None]:
    """Give some names other values for the length of a `with` block."""
    before = {name: namespace[name] for name in values if name in namespace}
    namespace.update(values)
    try:
        yield
    finally:
        for name in values:
            namespace.pop(name, None)
        namespace.update(before)
