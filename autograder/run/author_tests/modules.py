"""Import the files of a test from memory, so that they are neither the student's nor on disk."""

from __future__ import annotations

import ast
import contextlib
import importlib.machinery
import os
import sys
import types
from collections.abc import Iterator
from typing import Any

from .parsing import LABEL, trees_of
from .watching import Watcher


def dotted(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


@contextlib.contextmanager
def importable(namespace: dict[str, Any], test: dict[str, Any], watcher: Watcher) -> Iterator[None]:
    """Have `import` find the test's files before all others, and forget them afterwards."""
    finder = _Finder({p: nodes for p, nodes in trees_of(test).items() if p != LABEL}, watcher)
    main: dict[str, Any] = {test["main"]: _Main(namespace)} if "main" in test else {}
    names = [*finder.paths, *main]
    shadowed = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    sys.modules.update(main)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(shadowed)


class _Main:
    """Stands for the student's script as a module. A real one could not share its globals."""

    __spec__ = None

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__dict__ = namespace


class _Finder:
    def __init__(self, trees: dict[str, list[ast.stmt]], watcher: Watcher) -> None:
        self.trees, self.watcher = trees, watcher
        self.paths: dict[str, str] = {}
        # A test runner puts a test's own folder on the path, so each tail of a path names it.
        for path in trees:
            parts = dotted(path).split(".")
            self.paths |= {".".join(parts[start:]): path for start in range(len(parts))}
        self.folders = {name.rsplit(".", n)[0] for name in self.paths for n in range(1, 9)}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.paths:
            return self._folder(name, path) if name in self.folders else None
        file = os.path.abspath(self.paths[name])
        spec = importlib.machinery.ModuleSpec(name, self, origin=file)  # type: ignore[arg-type]
        spec.has_location = True
        if file.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(file)]
        return spec

    def _folder(self, name: str, path: Any) -> Any:
        """Return the student's package of this name, in which a test may stand, or an empty one."""
        others = (finder for finder in sys.meta_path if finder is not self)
        found = (finder.find_spec(name, path) for finder in others)
        return next(filter(None, found), None) or importlib.machinery.ModuleSpec(
            name, None, is_package=True
        )

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        path = self.paths[module.__name__]
        tree = ast.Module(self.watcher.watched(path, self.trees[path]), [])
        exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
