"""The notebook as it is saved on disk, and how it differs from what the kernel has run."""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from ..scopes import DEFINITIONS
from .kernel import as_python
from .records import Manifest, handout_folder
from .source import Source, SourceStatement

SAVE_SECONDS = 4.0


class SavedNotebook:
    """One .ipynb file. Raises ValueError, LookupError or TypeError if it is not a notebook."""

    def __init__(self, path: Path) -> None:
        self.path, self.saved_at, self.data = path, path.stat().st_mtime, path.read_bytes()
        self.cells: list[dict[str, Any]] = json.loads(self.data)["cells"]
        self.texts = ["".join(cell["source"]) for cell in self.cells]

    @cached_property
    def source(self) -> Source:
        source = Source()
        for number, (cell, text) in enumerate(zip(self.cells, self.texts), 1):
            if cell["cell_type"] == "code":
                source.statements += source.parse(as_python(text), f"cell {number}")
        return source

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

    def written_problems(self, manifest: Manifest) -> Iterator[tuple[str, str]]:
        """Yield each written question that a marker would find nothing for, with the reason."""
        for question, blank in manifest.written.items():
            label = re.compile(rf"Answer \({question}\)")
            at = next((n for n, text in enumerate(self.texts) if label.search(text)), None)
            if at is None:
                yield question, f"the line 'Answer ({question}):' is missing"
            elif self.texts[at].split() == blank.split():
                if not self._has_own_cell_below(at, manifest):
                    yield question, "blank"
            elif self.cells[at]["cell_type"] == "code" and not self._was_run(at):
                yield question, "not run, so the marker sees no output"

    def _was_run(self, at: int) -> bool:
        return bool(self.cells[at].get("outputs") or self.cells[at].get("execution_count"))

    def _has_own_cell_below(self, at: int, manifest: Manifest) -> bool:
        below = zip(self.cells[at + 1 :], self.texts[at + 1 :])
        cell = next((cell for cell, text in below if text.strip()), {})
        return "id" in cell and cell["id"] not in manifest.cell_ids


def _any_new(statements: list[SourceStatement], other: Source) -> bool:
    forms = {statement.form for statement in other.statements}
    return any(statement.form not in forms for statement in statements)


def saved_notebooks(kernel: Source, graded: Collection[str]) -> list[SavedNotebook]:
    """Return the folder's notebooks, with the one that the kernel is running first.

    A kernel is not told of Save As or a rename, so that one is known by its code, and among
    equals it is the last to be saved.
    """
    notebooks = []
    for path in handout_folder().glob("[!.]*.ipynb"):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            notebooks.append(SavedNotebook(path))
    live = {statement.form for statement in kernel.needed_statements(graded)}

    def likelihood(notebook: SavedNotebook) -> tuple[bool, int, float]:
        shared = live.intersection(statement.form for statement in notebook.source.statements)
        return any("grader." in text for text in notebook.texts), len(shared), notebook.saved_at

    return sorted(notebooks, key=likelihood, reverse=True)


def ask_jupyter_to_save() -> None:
    """Have JupyterLab or Notebook 7 save the open notebook, and wait briefly until it has."""
    if "JPY_SESSION_NAME" not in os.environ:  # another editor, or no editor at all
        return
    try:
        from ipylab import JupyterFrontEnd  # otter-grader installs it
    except ImportError:
        return

    def times() -> dict[Path, float]:
        return {path: path.stat().st_mtime for path in handout_folder().glob("[!.]*.ipynb")}

    before, deadline = times(), time.monotonic() + SAVE_SECONDS
    JupyterFrontEnd().commands.execute("docmanager:save")
    while times() == before and time.monotonic() < deadline:
        time.sleep(0.1)
    time.sleep(0.3)  # the server may still be writing
