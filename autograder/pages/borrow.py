"""Use one module of a library whose package takes seconds to import.

Importing otter or nbconvert loads pandas, IPython and JSON schemas: longer than grading a hundred
submissions. Tests hold what is borrowed here against the real imports.
"""

from __future__ import annotations

import builtins
import importlib.util
import sys
from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.errors import GraderFault


class _Unused:
    """Stands in for a module that the borrowed one imports but does not use here."""

    def __getattr__(self, name: str) -> type:
        return type(None)


def borrow(package: str, file: str, needs: Collection[str] = ()) -> Any:
    """`needs` are the libraries and sibling modules that it may really import."""
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise GraderFault(f"{package} is not installed. Install the grader again.")
    path = Path(spec.origin).parent / file

    def importer(
        name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        top = name.partition(".")[0]
        if level and name in needs:
            return borrow(package, str(Path(file).with_name(f"{name}.py")), needs)
        if not level and (top in needs or top in sys.stdlib_module_names):
            return __import__(name, scope, local, names)
        return _Unused()

    module = sys.modules[f"{__name__}.{path.stem}"] = ModuleType(f"{__name__}.{path.stem}")
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": importer}
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module
