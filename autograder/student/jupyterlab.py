"""Have JupyterLab or Notebook 7 save the student's work, and learn which file it is in."""

from __future__ import annotations

import contextlib
import json
import os
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from .saved import notebook_paths

SAVE_SECONDS = 6.0


@dataclass(frozen=True)
class Saving:
    """What came of asking the editor to save."""

    tried: bool = False
    notebook: Path | None = None
    """The file that now holds the notebook on the screen."""


def save_open_files() -> Saving:
    """Save all open files, and find the notebook that is running this cell.

    A kernel is not told of Save As or a rename. So this cell shows a mark for a moment, and the
    notebook that is saved with that mark in it is the one.
    """
    if "JPY_SESSION_NAME" not in os.environ:  # another editor, or no editor at all
        return Saving()
    try:
        from ipylab import JupyterFrontEnd  # otter-grader installs it
    except ImportError:
        return Saving()
    from IPython.display import display

    mark, before = uuid.uuid4().hex, _save_times()
    shown = display({"text/plain": "Saving..."}, raw=True, metadata={mark: 1}, display_id=True)
    JupyterFrontEnd().commands.execute("docmanager:save-all")
    deadline = time.monotonic() + SAVE_SECONDS
    try:
        while time.monotonic() < deadline:
            time.sleep(0.2)
            for path, _ in _save_times() - before:
                with contextlib.suppress(OSError, ValueError):  # it is still being written
                    if mark.encode() in (data := path.read_bytes()) and json.loads(data):
                        time.sleep(0.3)  # for the other files
                        return Saving(True, path)
        return Saving(True)
    finally:
        shown.update({"text/plain": ""}, raw=True)


def _save_times() -> set[tuple[Path, float]]:
    times = set()
    for path in notebook_paths():
        with contextlib.suppress(OSError):
            times.add((path, path.stat().st_mtime))
    return times
