"""Write the one file that a student hands in, and say what the grader will make of it."""

from __future__ import annotations

import html
import os
import sys
import time
import zipfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from ..code.notebook import DamagedNotebook
from ..code.student_code import StudentCode
from ..run.process import HostFault
from .contents import accompanying_files, edited_script, named_files
from .feedback import AMBER, GREEN, RED, html_box
from .files import check_files, module_files
from .jupyterlab import Saving
from .progress import Progress, State, progress_of
from .records import handout_folder, load_key, load_manifest
from .saved import SavedNotebook, saved_notebooks
from .session import Session
from .versions import record_file

GREY = "#808890"
"""For work that is complete, when it cannot be known whether the screen has been saved."""


@dataclass(frozen=True, repr=False)
class ExportSummary:
    """What `grader.export()` shows."""

    heading: str
    lines: list[str]
    colour: str
    target: Path | None
    """The zip, if one was written."""

    def __repr__(self) -> str:
        return "\n".join([self.heading, *self.lines])

    def _repr_html_(self) -> str:
        link = ""
        if self.target and self.target.absolute().is_relative_to(handout_folder()):
            path = quote(Path(os.path.relpath(self.target, handout_folder())).as_posix())
            name = html.escape(self.target.name)
            link = f'<a href="{path}" download="{name}">Download {name}</a>'
        return html_box(self.heading, "\n".join(self.lines), self.colour, link)


def submission_path() -> Path:
    return handout_folder() / f"{load_manifest().name}-submission.zip"


def export(
    session: Session,
    passed: Collection[str],
    saving: Saving,
    notebook_path: Path | None,
    target: Path,
    files: Sequence[str],
) -> ExportSummary:
    """Write the zip, replacing the last one, and return what to tell the student.

    `passed` are the questions whose last check in this session passed.
    """
    on_colab = "google.colab" in sys.modules  # its files may hold the untouched notebook
    notebooks = [] if on_colab else saved_notebooks(session)
    path = notebook_path or saving.notebook
    if not (notebook := SavedNotebook(path) if path else next(iter(notebooks), None)):
        return _without_notebook(session, target, on_colab)
    members, warnings = accompanying_files(notebook, files, target.name)
    packed = {notebook.path.name: notebook.data, **members}
    progress = _write_and_check(notebook.code, packed, passed, target)
    just_saved = bool(saving.notebook and saving.notebook.samefile(notebook.path))
    lines = [f"It holds {notebook.path.name}, {_when_saved(notebook, just_saved)}"]
    lines += [f"It also holds {', '.join(members)}."] if members else []
    others = [other.path.name for other in notebooks if not other.path.samefile(notebook.path)]
    others += edited_script(members)
    lines += [f"It does not hold {', '.join(others)}."] if others else []
    unfinished = dict(notebook.written_problems())
    lines += [*warnings, *progress.lines(), *_written_lines(unfinished)]
    if not just_saved and (problem := _not_saved(notebook, session, saving)):
        heading = f"Do not hand in {target.name} yet: it may lack your latest work"
        return ExportSummary(heading, [problem, *lines], RED, target)
    if unfinished or not progress.complete:
        heading = f"Wrote {target.name}, but your work is not complete"
        return ExportSummary(heading, lines, AMBER, target)
    if warnings or progress.warnings:
        return ExportSummary(f"Wrote {target.name}: read the warning first", lines, AMBER, target)
    return ExportSummary(f"Hand in {target.name}", lines, GREEN if just_saved else GREY, target)


def is_exported(session: Session, names: Collection[str]) -> bool:
    """Return False if there is a zip, and it lacks the code that these answers have now."""
    try:
        with zipfile.ZipFile(submission_path()) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        packed = [data for name, data in members.items() if name.endswith(".ipynb")]
        notebooks = [SavedNotebook(submission_path(), data) for data in packed[:1]]
    except (OSError, DamagedNotebook, zipfile.BadZipFile):
        return True
    modules_are_same = module_files(session.code.document).items() <= members.items()
    return modules_are_same and not any(notebook.lacks(session, names) for notebook in notebooks)


def _write_and_check(
    code: StudentCode, members: Mapping[str, bytes], passed: Collection[str], target: Path
) -> Progress:
    """Write the zip, and return the engine's view of its files."""
    _write_zip(target, members)  # first, so that nothing below can leave a student without it
    try:
        progress = progress_of(code, check_files(code.document.name, members), passed)
    except (KeyboardInterrupt, HostFault, OSError) as error:
        cause = str(error) or "you interrupted the check"
        progress = Progress({}, [], [f"Warning: the saved work was not checked ({cause})."])
    record = record_file(load_manifest().versions, progress.questions(State.PASSING))
    _write_zip(target, {**members, **record})
    return progress


def _not_saved(notebook: SavedNotebook, session: Session, saving: Saving) -> str:
    """Return why the saved notebook may not be what is on the screen, if there is a sign of it."""
    if saving.tried and not saving.notebook:
        return (
            "This notebook could not be saved in the assignment's folder. If a dialog is open, "
            "answer it. If the notebook is open in another tab, close that tab. If you have moved "
            "it, move it back. Then save, and run this cell again."
        )
    if unsaved := [q.id for q in load_key().questions if notebook.lacks(session, q.own_names)]:
        return (
            f"The saved {notebook.path.name} lacks code that you ran for {', '.join(unsaved)}. "
            "Save the notebook in this folder and run this cell again. If this message stays, you "
            "have changed or deleted a cell since it ran: restart the kernel and run all cells."
        )
    return ""


def _when_saved(notebook: SavedNotebook, just_saved: bool) -> str:
    if just_saved:
        return "which was saved just now."
    minutes = round((time.time() - notebook.saved_at) / 60)
    age = f"{minutes} minutes" if minutes > 1 else "a minute or less"
    return (
        f"as it was saved {f'{minutes // 60} hours' if minutes >= 120 else age} ago. If you have "
        "changed anything since, save and run this cell again."
    )


def _written_lines(unfinished: Mapping[str, str]) -> list[str]:
    groups = {
        "Written answers": [q for q in load_manifest().written if q not in unfinished],
        "Written answers to finish": [f"{q} ({why})" for q, why in unfinished.items()],
    }
    return [f"{state}: {', '.join(ids)}." for state, ids in groups.items() if ids]


def _without_notebook(session: Session, target: Path, on_colab: bool) -> ExportSummary:
    """Return the steps for a notebook that is not stored beside its kernel."""
    step, lines = "Choose File > Download > Download .ipynb", []
    if not on_colab:
        step = "Save or download the notebook"
        lines.append(f"No notebook is saved in {handout_folder()}, so none could be packed.")
    code = session.code
    if members := {**named_files(code)[0], **module_files(code.document)}:
        _write_zip(target, members)
        lines.append(f"Download {target.name} and hand it in too: it holds {', '.join(members)}.")
    heading, written = f"{step}, and hand in that file", target if members else None
    if not session.seconds:  # outside IPython, nothing is known of what has run
        return ExportSummary(heading, lines, AMBER, written)
    name = code.document.name
    checked = check_files(name, {**members, name: session.as_notebook()})
    # Its cells are numbered by when they ran, so the places of errors would mislead.
    progress = progress_of(code, replace(checked, errors=[]), ())
    lines += ["Going by the cells that you have run:", *progress.lines()]
    return ExportSummary(heading, lines, GREY if on_colab and progress.complete else AMBER, written)


def _write_zip(target: Path, members: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
