"""The notebook as it is saved on disk, and how it differs from what the kernel has run."""

from __future__ import annotations

import ast
import contextlib
import itertools
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ..code.scopes import DEFINITIONS
from .kernel import as_python
from .records import Manifest, handout_folder
from .source import Source, SourceStatement


class SavedNotebook:
    """One .ipynb file. Raises ValueError, LookupError or TypeError if it is not a notebook."""

    def __init__(self, path: Path, data: bytes = b"") -> None:
        self.path, self.saved_at, self.data = path, path.stat().st_mtime, data or path.read_bytes()
        self.cells: list[dict[str, Any]] = json.loads(self.data)["cells"]
        self.texts = ["".join(cell["source"]) for cell in self.cells]

    @cached_property
    def source(self) -> Source:
        source = Source()
        for number, (cell, text) in enumerate(zip(self.cells, self.texts), 1):
            if cell["cell_type"] == "code":
                source.statements += source.parse(as_python(text), f"cell {number}")
        return source

    @cached_property
    def forms(self) -> set[str]:
        return {statement.form for statement in self.source.statements}

    def lacks(self, kernel: Source, graded: Collection[str]) -> bool:
        """Return whether these answers rest on code that the kernel ran and this file lacks."""
        return _any_new(kernel.needed_statements(graded), self.source)

    def is_ahead(self, kernel: Source, graded: Collection[str]) -> bool:
        """Return whether this file has code for these answers that the kernel never ran."""
        if kernel.failure_of(graded):
            return False  # it did run, and the answer's own check reports the error
        needed = self.source.needed_statements(graded)
        return _any_new(needed, kernel) or bool(self.source.failure_of(graded))

    def has_other_last_definition(self, kernel: Source, name: str) -> bool:
        """Return whether the file's last definition of a function is not the one last run."""
        saved, live = self.source.definition(name), kernel.definition(name)
        if not (saved and live and isinstance(live.node, DEFINITIONS)):
            return False
        return saved.form != live.form

    def was_repeated(self, kernel: Source, graded: Collection[str]) -> bool:
        """Return whether these answers build on a statement, such as `x += 1`, that ran again."""
        ran = Counter(
            statement.form
            for statement in kernel.needed_statements(graded)
            if _accumulates(statement.node)
        )
        return bool(ran - Counter(statement.form for statement in self.source.statements))

    def answer_texts(self, question: str, manifest: Manifest) -> list[str]:
        """Return the text of a written answer's cell, and of the student's own cells below it."""
        if (at := self._answer_cell(question)) is None:
            return []
        below = zip(self.cells[at + 1 :], self.texts[at + 1 :])
        own = itertools.takewhile(lambda pair: _is_own(pair[0], manifest), below)
        return [self.texts[at], *(text for _, text in own)]

    def written_problems(self, manifest: Manifest) -> Iterator[tuple[str, str]]:
        """Yield each written question that a marker would find nothing for, with the reason."""
        for question, blank in manifest.written.items():
            if (at := self._answer_cell(question)) is None:
                yield question, f"the line 'Answer ({question}):' is missing"
            elif " ".join(self.answer_texts(question, manifest)).split() == blank.split():
                yield question, "blank"
            elif self.cells[at]["cell_type"] == "code" and not self._was_run(at):
                yield question, "not run, so the marker sees no output"

    def _answer_cell(self, question: str) -> int | None:
        label = re.compile(rf"Answer \({re.escape(question)}\)")
        return next((n for n, text in enumerate(self.texts) if label.search(text)), None)

    def _was_run(self, at: int) -> bool:
        return bool(self.cells[at].get("outputs") or self.cells[at].get("execution_count"))


def _is_own(cell: dict[str, Any], manifest: Manifest) -> bool:
    return "id" in cell and cell["id"] not in manifest.cell_ids


def _accumulates(node: ast.stmt) -> bool:
    """Return whether a statement does arithmetic on its own result, or appends to a list."""
    for part in () if isinstance(node, DEFINITIONS) else ast.walk(node):
        if isinstance(part, ast.AugAssign) or getattr(part, "attr", "") in ("append", "extend"):
            return True
        if isinstance(part, ast.Assign) and isinstance(part.value, ast.BinOp):
            target = ast.unparse(part.targets[0])
            if target in map(ast.unparse, (part.value.left, part.value.right)):
                return True
    return False


def _any_new(statements: list[SourceStatement], other: Source) -> bool:
    forms = {statement.form for statement in other.statements}
    return any(statement.form not in forms for statement in statements)


def notebook_paths() -> list[Path]:
    return sorted(handout_folder().glob("[!.]*.ipynb"))


def saved_notebooks(kernel: Source, graded: Collection[str]) -> list[SavedNotebook]:
    """Return the folder's notebooks, with the one that the kernel is running first.

    A kernel is not told of Save As or a rename, so that one is known by its code, and among
    equals it is the last to be saved.
    """
    notebooks = []
    for path in notebook_paths():
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            notebooks.append(SavedNotebook(path))
    live = {statement.form for statement in kernel.needed_statements(graded)}

    def likelihood(notebook: SavedNotebook) -> tuple[bool, int, float]:
        shared = live & notebook.forms
        return any("grader." in text for text in notebook.texts), len(shared), notebook.saved_at

    return sorted(notebooks, key=likelihood, reverse=True)
