"""The cells of an instructor's notebook, with all the metadata that the old tools go by."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.errors import AutograderError
from autograder.files import read_text

_LOOKALIKE = re.compile(r"#\s*(?:(?:begin|end)?[ _]?solutions?|(?-i:SEED))\s*$", re.I)
_CLIENT = re.compile(
    r"(import otter|from (otter|client\.api\.notebook|gofer\.ok) import \w+|"
    r"\w+ = (otter\.)?Notebook\(.*\)|(_ = )?(grader|ok)\.\w+\(.*\));?\s*"
)


@dataclass(frozen=True)
class NotebookCell:
    number: int
    kind: str
    text: str
    metadata: dict[str, Any] = field(default_factory=dict)
    outputs: list[Any] = field(default_factory=list)

    @property
    def place(self) -> str:
        return f"cell {self.number}"


def read_notebook(path: Path) -> list[NotebookCell]:
    """Return the cells of a Python notebook, with pasted pictures written into their text."""
    import nbformat

    if path.suffix.lower() in (".rmd", ".qmd", ".r"):
        raise AutograderError(f"{path} is an R assignment. Only Python notebooks can be imported.")
    try:
        notebook = _parse(path)
        cells = [
            NotebookCell(
                n, c.cell_type, _text(c), dict(c.get("metadata", {})), c.get("outputs", [])
            )
            for n, c in enumerate(notebook.cells, 1)
        ]
        kernel = notebook.metadata.get("kernelspec", {})
        language = kernel.get("language") or notebook.metadata.get("language_info", {}).get("name")
    except (ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError) as error:
        cause = (
            "it is not valid JSON" if isinstance(error.__cause__, json.JSONDecodeError) else error
        )
        raise AutograderError(
            f"{path} is not a notebook ({cause}). Give the .ipynb file that holds the solutions."
        ) from None
    if language and "python" not in str(language).lower():
        raise AutograderError(
            f"{path} is written in {language}. Only Python notebooks can be imported."
        )
    return cells


def _parse(path: Path) -> Any:
    """Return a notebook from JSON, or from MyST or another of jupytext's text formats."""
    import jupytext
    import nbformat
    import yaml

    text = read_text(path)
    if path.suffix.lower() not in (".md", ".py"):
        return nbformat.convert(nbformat.reader.reads(text), 4)
    try:
        return jupytext.reads(text, fmt="md:myst" if "{code-cell}" in text else path.suffix.lower())
    except (yaml.YAMLError, jupytext.myst.MystMetadataParsingError) as error:
        raise ValueError(str(error).partition("\n")[0]) from None


def _text(cell: Any) -> str:
    text = cell.source.replace("\r\n", "\n")
    for name, picture in (cell.get("attachments") or {}).items():
        for kind, data in picture.items():
            text = text.replace(f"attachment:{name}", f"data:{kind};base64,{''.join(data.split())}")
    return text


def with_lookalikes_disarmed(code: str, keep: str = r"(?!)") -> str:
    """Add a colon to comments such as `# Solution`, which a master would take for markers.

    Lines that match the pattern `keep` are real markers.
    """
    return "\n".join(
        line.rstrip() + ":" if _LOOKALIKE.search(line) and not re.match(keep, line) else line
        for line in code.split("\n")
    )


def without_client(code: str) -> str:
    """Return a cell without the lines that call otter or OK. The handout has its own."""
    return "\n".join(line for line in code.split("\n") if not _CLIENT.fullmatch(line))
