"""Turn a notebook or script into the steps that are run, one request each."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field
from typing import Any

from autograder.code.notebook import Cell, Document
from autograder.code.statements import statements_in
from autograder.sandbox.session import request

# Read as text, because a cell need not be valid Python. A wrong guess costs only time.
_IMPORT = re.compile(r"^[ \t]*import +([\w., ]+)", re.M)
_FROM_IMPORT = re.compile(r"^[ \t]*from +([\w.]+) +import +(\([\w,\s]*|[\w, ]*)", re.M)
_PANDAS_PLOT = re.compile(r"\.(?:plot|hist|boxplot)\b")


@dataclass
class Step:
    """One cell of a notebook, or one statement of a script."""

    label: str
    source: str
    seeded: bool
    """Whether otter would seed the generators before it."""
    tests: list[str]
    """The questions that its metadata says to check after it."""
    skipped: list[int] = field(default_factory=list)
    """Its statements that hung or crashed."""
    dropped: bool = False

    def request(self, config: dict[str, Any]) -> bytes:
        """Return the request that runs this step, under otter's `config`."""
        return request(
            {
                "op": "run_cell",
                "label": self.label,
                "source": self.source,
                "skipped": self.skipped,
                "seed": config.get("seed") if self.seeded else None,
                "variable": config.get("seed_variable"),
            }
        )


def steps_of(document: Document) -> list[Step]:
    """Return the steps that otter would run: every code cell that is not marked as ignored."""
    if not document.notebook:
        return _script_steps(document.cells[0])
    steps = []
    for cell in document.cells:
        metadata = _mapping(cell.extras.get("metadata"))
        otter = _mapping(metadata.get("otter"))
        if "otter_ignore" not in _names(metadata.get("tags")) and not otter.get("ignore"):
            source, tests = cell.source if cell.kind == "code" else "", _names(otter.get("tests"))
            if source or tests:
                steps.append(Step(cell.label, source, not source.startswith("%%"), tests))
    return steps


def imported_modules(code: str) -> set[str]:
    """Return the dotted names that `code` seems to import."""
    modules = {name for names in _IMPORT.findall(code) for name in _first_words(names)}
    for package, names in _FROM_IMPORT.findall(code):
        modules |= {package, *(f"{package}.{name}" for name in _first_words(names.lstrip("(")))}
    if "pandas" in modules and _PANDAS_PLOT.search(code):
        modules.add("matplotlib.pyplot")
    return modules


def _first_words(names: str) -> list[str]:
    """Return `a` and `c` for 'a as b, c'."""
    return [name.split()[0] for name in names.split(",") if name.strip()]


def _script_steps(script: Cell) -> list[Step]:
    """Return a step for each statement, so that an error does not take the rest with it."""
    statements = statements_in(script.source, script.label)
    lines = script.source.split("\n")
    starts = {
        s.line - 1 for s in statements if s.line <= len(lines) and lines[s.line - 1][:1].strip()
    }
    cuts = sorted({0, *starts, len(lines)})
    return [
        Step(f"{script.label} from line {start + 1}", "\n".join(lines[start:end]), start == 0, [])
        for start, end in itertools.pairwise(cuts)
    ]


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _names(value: Any) -> list[str]:
    return [name for name in value if isinstance(name, str)] if isinstance(value, list) else []
