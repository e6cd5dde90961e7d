"""Refuse to import a library that the assignment does not allow."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Callable, Iterable
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from .faults import NotAllowed


class ImportGuard:
    """Gives the reason when a banned library is imported. Landlock is what hides its files."""

    def __init__(self, allowed: Iterable[str], names: set[str], scratch: str) -> None:
        self.listed, self.scratch = ", ".join(allowed), scratch + os.sep
        self.names = {name.split(".")[0] for name in names} | set(sys.stdlib_module_names)
        self.report: Callable[[str], None] = lambda library: None

    def install(self) -> None:
        """Guard every import from now on."""
        sys.meta_path.insert(0, self)
        find_spec = importlib.util.find_spec

        def find_allowed_spec(name: str, package: str | None = None) -> ModuleSpec | None:
            """Libraries ask whether their optional helpers are installed, and expect no error."""
            try:
                return find_spec(name, package)
            except NotAllowed:
                if "." in name:
                    raise
                return None

        importlib.util.find_spec = find_allowed_spec

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Raise NotAllowed for a banned library, and leave an allowed one to Python's finders."""
        top = name.partition(".")[0]
        if top in self.names or top.startswith("_sysconfigdata"):
            return None
        own = [
            p for p in path or sys.path if (os.path.abspath(p) + os.sep).startswith(self.scratch)
        ]
        if own and (spec := PathFinder.find_spec(name, own)):
            return spec
        if own and path:  # a module that the student's own package lacks
            return None
        self.report(top)
        raise NotAllowed(
            f"This assignment does not allow the library `{top}`: only {self.listed} and "
            f"Python's standard library are allowed. If {top}.py is your own file, "
            "hand it in too.",
            name=top,
        )
