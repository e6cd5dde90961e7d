"""Keep the student's imported modules as they are saved, so that no restart is needed.

IPython's autoreload keeps a function that was deleted from its file, and prints a traceback before
every cell that follows a syntax error. Here a changed module runs again from nothing.
"""

from __future__ import annotations

import contextlib
import functools
import linecache
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from .files import loaded_modules, member_name


@dataclass
class _Loaded:
    """By module name: the source that last ran, and the error that stopped it, if any."""

    sources: dict[str, bytes] = field(default_factory=dict)
    errors: dict[str, BaseException] = field(default_factory=dict)


@functools.cache
def _loaded() -> _Loaded:
    return _Loaded()


def note_new_modules() -> None:
    """Remember the source of the student's modules that have just been imported."""
    for module in loaded_modules():
        if module.__name__ not in _loaded().sources:
            _loaded().sources[module.__name__] = _read(module)


def raise_load_error(names: set[str]) -> None:
    """Raise the error that stopped one of these modules, when it was last reloaded."""
    for name in sorted(names & _loaded().errors.keys()):
        raise _loaded().errors[name]


def reload_changed_modules() -> None:
    """If any of the student's modules was saved since it ran, run them all again."""
    note_new_modules()
    modules, loaded = list(loaded_modules()), _loaded()
    sources = {module.__name__: _read(module) for module in modules}
    if sources.items() <= loaded.sources.items():
        return
    loaded.sources.update(sources)
    linecache.checkcache()
    # `sys.modules` lists a module after those that it imports, so each sees the others' new code.
    for module in modules:
        _run_again(module, sources[module.__name__])
    for module in [*modules, sys.modules["__main__"]]:
        _rebind(vars(module), {other.__name__: other for other in modules if other is not module})


def _read(module: ModuleType) -> bytes:
    with contextlib.suppress(OSError):
        return Path(module.__file__ or "").read_bytes()
    return b""


def _run_again(module: ModuleType, source: bytes) -> None:
    """Run a module from its source. Cached bytecode misses two edits within one second."""
    scope, file = vars(module), module.__file__ or ""
    _loaded().errors.pop(module.__name__, None)
    try:
        code = compile(source, file, "exec", dont_inherit=True)
        for name in list(scope):
            is_submodule = f"{module.__name__}.{name}" in sys.modules
            if not (name.startswith("__") or is_submodule):
                del scope[name]
        exec(code, scope)
    except Exception as error:
        _loaded().errors[module.__name__] = error
        label = member_name(Path(file))
        print(f"{label} could not be reloaded. {type(error).__name__}: {error}", file=sys.stderr)


def _rebind(namespace: dict[str, Any], modules: dict[str, ModuleType]) -> None:
    """Point what was taken with `from module import name` at the new definitions."""
    for name, old in list(namespace.items()):
        if isinstance(old, (FunctionType, type)) and old.__module__ in modules:
            namespace[name] = vars(modules[old.__module__]).get(old.__qualname__, old)
