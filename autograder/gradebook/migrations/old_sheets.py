"""Keep the sheets of an earlier release's folder readable."""

from __future__ import annotations

from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import read_text, write
from autograder.gradebook.decisions import SHEETS


def convert_to_utf8(folder: Path) -> None:
    """Save each sheet that is not Unicode again. Those releases read it as Windows-1252."""
    for path in (folder / name for name in SHEETS.values()):
        try:
            if path.is_file():
                read_text(path)
        except AutograderError:
            write(path, path.read_bytes().decode("cp1252", "replace").encode("utf-8-sig"))
