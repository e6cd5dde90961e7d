"""Load an assignment's checks: one checks.py, or a folder checks/ with a file for each topic."""

from __future__ import annotations

import importlib
import importlib.machinery
import linecache
import sys
import types
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autograder.course.vocabulary import DECLARED, Declaration
from autograder.errors import AutograderError
from autograder.files import read_text

PACKAGE = "checks"


def checks_path(folder: Path) -> Path:
    """Return an assignment's checks.py, or its checks/ folder."""
    file, package = folder / f"{PACKAGE}.py", folder / PACKAGE
    is_package = any(package.glob("*.py"))
    if is_package and file.exists():
        raise AutograderError(f"{folder} has both checks.py and checks/. Move the file inside.")
    if not is_package and not file.is_file():
        raise AutograderError(f"{file} is missing. `autograder new NAME` writes an example.")
    return package if is_package else file


def load_declarations(path: Path) -> list[Declaration]:
    """Run the checks, and return what they declare, file by file in order of name."""
    files = {PACKAGE: path}
    if path.is_dir():
        files = {PACKAGE: path / "__init__.py"}
        files |= {
            f"{PACKAGE}.{f.stem}": f for f in sorted(path.glob("*.py")) if f.stem != "__init__"
        }
    finder = _ChecksFinder(files)
    shadowed = {name: sys.modules.pop(name) for name in files if name in sys.modules}
    sys.meta_path.insert(0, finder)
    try:
        modules = [importlib.import_module(name) for name in files]
    finally:
        sys.meta_path.remove(finder)
        for name in files:
            sys.modules.pop(name, None)
        sys.modules.update(shadowed)
    return [declaration for module in modules for declaration in getattr(module, DECLARED, ())]


class _ChecksFinder:
    """Imports the checks from text in any encoding, and never from stale bytecode."""

    def __init__(self, files: dict[str, Path]) -> None:
        self.files = files

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self.files:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=name == PACKAGE)  # type: ignore[arg-type]

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        file = self.files[module.__name__]
        module.__file__ = str(file)
        linecache.checkcache(str(file))
        if file.exists():
            exec(compile(read_text(file), file, "exec", dont_inherit=True), vars(module))
