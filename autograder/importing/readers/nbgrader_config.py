"""What a course's nbgrader_config.py says about the parts that students do not get."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.errors import AutograderError
from autograder.files import read_text

FILE = "nbgrader_config.py"
LEVELS_UP = 4

_DEFAULTS: dict[str, Any] = {
    "begin_solution_delimeter": "BEGIN SOLUTION",
    "end_solution_delimeter": "END SOLUTION",
    "begin_test_delimeter": "BEGIN HIDDEN TESTS",
    "end_test_delimeter": "END HIDDEN TESTS",
    "begin_mark_scheme_delimeter": "BEGIN MARK SCHEME",
    "end_mark_scheme_delimeter": "END MARK SCHEME",
    "ignore": [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"],
    "include": ["*"],
    "source_directory": "source",
    "header": "",
    "footer": "",
}


@dataclass(frozen=True)
class NbgraderConfig:
    path: Path | None
    values: dict[str, Any]
    """By nbgrader's own names, with its spelling."""

    def with_usual_markers(self, text: str) -> str:
        """Return a cell with the usual delimiters in place of the course's own."""
        names = [n for n in _DEFAULTS if n.endswith("delimeter") and self.values[n] != _DEFAULTS[n]]
        names.sort(key=lambda name: -len(self.values[name]))  # one may be part of another
        lines = text.split("\n")
        for number, line in enumerate(lines):
            if name := next((name for name in names if self.values[name] in line), None):
                lines[number] = f"{line[: len(line) - len(line.lstrip())]}### {_DEFAULTS[name]}"
        return "\n".join(lines)


def read_config(notebook: Path) -> NbgraderConfig:
    """Return the config of the course that a notebook stands in. The file is read, not run."""
    places = (folder / FILE for folder in notebook.resolve().parents[:LEVELS_UP])
    path, values = next(filter(Path.is_file, places), None), dict(_DEFAULTS)
    try:
        nodes = list(ast.walk(ast.parse(read_text(path)))) if path else []
    except SyntaxError as error:
        raise AutograderError(f"{path}, line {error.lineno}: {error.msg}. Mend it.") from None
    settings = [found for node in nodes if (found := _setting(node))]
    for name, value, adds in sorted(settings, key=lambda setting: setting[1].lineno):
        try:
            given = ast.literal_eval(value)
            if type(given) is not type(_DEFAULTS[name]):
                raise ValueError
        except ValueError:
            raise AutograderError(
                f"{path}, line {value.lineno}: `{name}` decides what students get, and is not "
                "written as a plain string or list. Write its value out, and import again."
            ) from None
        values[name] = values[name] + given if adds else given
    return NbgraderConfig(path, values)


def _setting(node: Any) -> tuple[str, ast.expr, bool] | None:
    """Return the name that a statement sets, the value, and whether that is added to the old."""
    if isinstance(node, (ast.Assign, ast.AugAssign)):
        adds = isinstance(node, ast.AugAssign)
        target, value = getattr(node, "targets", None) or [node.target], node.value  # type: ignore[union-attr]
        name = getattr(target[0], "attr", "")
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("append", "extend"):
        method: Any = node.func
        name, adds = getattr(method.value, "attr", ""), True
        listed = ast.copy_location(ast.List(node.args, ast.Load()), node)
        value = node.args[0] if method.attr == "extend" and node.args else listed
    else:
        return None
    return (name, value, adds) if name in _DEFAULTS else None
