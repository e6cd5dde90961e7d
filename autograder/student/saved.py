"""The notebook as it is saved on disk."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from ..code.notebook import Cell, DamagedNotebook, read_document
from ..code.student_code import StudentCode
from .files import read_code
from .records import handout_folder, load_key, load_manifest
from .session import Session, form


class SavedNotebook:
    """One .ipynb file. Raises DamagedNotebook."""

    def __init__(self, path: Path, data: bytes = b"") -> None:
        self.path, self.saved_at, self.data = path, path.stat().st_mtime, data or path.read_bytes()
        self.document = read_document(path.name, self.data)
        self.cells = self.document.cells
        if not self.document.notebook:
            raise DamagedNotebook(f"{path.name} is not a notebook.")

    @cached_property
    def code(self) -> StudentCode:
        return read_code(self.document)

    @cached_property
    def forms(self) -> set[str]:
        return set(map(form, self.code.program.statements))

    def lacks(self, session: Session, graded: Collection[str]) -> bool:
        """Return whether the code that was last run for these answers is not in this file."""
        if failure := session.failure_of(graded):
            statements = [failure.statement]
        else:
            statements = session.code.needed(graded)
        return any(form(s) not in self.forms for s in statements if s.label in session.seconds)

    def answer_texts(self, question: str) -> list[str]:
        """Return the text of a written answer's cell, and of the student's own cells below it."""
        if (at := self._answer_cell(question)) is None:
            return []
        own = itertools.takewhile(_is_own, self.cells[at + 1 :])
        return [cell.source for cell in (self.cells[at], *own)]

    def written_problems(self) -> Iterator[tuple[str, str]]:
        """Yield each written question that a marker would find nothing for, with the reason."""
        for question, blank in load_manifest().written.items():
            if (at := self._answer_cell(question)) is None:
                yield question, f"the line 'Answer ({question}):' is missing"
            elif " ".join(self.answer_texts(question)).split() == blank.split():
                yield question, "blank"
            elif self.cells[at].kind == "code" and not _was_run(self.cells[at]):
                yield question, "not run, so the marker sees no output"

    def _answer_cell(self, question: str) -> int | None:
        label = re.compile(rf"Answer \({re.escape(question)}\)")
        return next((n for n, cell in enumerate(self.cells) if label.search(cell.source)), None)


def _was_run(cell: Cell) -> bool:
    return bool(cell.extras.get("outputs") or cell.extras.get("execution_count"))


def _is_own(cell: Cell) -> bool:
    return "id" in cell.extras and cell.extras["id"] not in load_manifest().cell_ids


def notebook_paths() -> list[Path]:
    return sorted(handout_folder().glob("[!.]*.ipynb"))


def saved_notebooks(session: Session) -> list[SavedNotebook]:
    """Return the folder's notebooks, with the one that the kernel is running first.

    A kernel is not told of Save As or a rename, so that one is known by its code, and among
    equals it is the last to be saved.
    """
    notebooks = []
    for path in notebook_paths():
        with contextlib.suppress(OSError, DamagedNotebook):
            notebooks.append(SavedNotebook(path))
    graded = [name for question in load_key().questions for name in question.names]
    live = set(map(form, session.code.needed(graded)))

    def likelihood(notebook: SavedNotebook) -> tuple[bool, int, float]:
        return "grader." in notebook.document.code, len(live & notebook.forms), notebook.saved_at

    return sorted(notebooks, key=likelihood, reverse=True)
