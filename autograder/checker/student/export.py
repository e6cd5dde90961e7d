"""Write the one file that a student hands in, and say what it holds and what it lacks."""

from __future__ import annotations

import ast
import html
import os
import re
import sys
import time
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from ..observe import MissingName, look_up
from .checking import check_question, html_box
from .kernel import current_source
from .records import Manifest, checksum, handout_folder, load_manifest, load_question
from .running import packages_bound
from .saved import SavedNotebook, ask_jupyter_to_save, saved_notebooks
from .source import Source

MAX_EXTRA_MB = 20
"""A larger file of the student's own is left out, with a warning."""
_LINKED = re.compile(r"""\]\(<?([^)>"]+?)>?(?: +"[^"]*")?\)|\bsrc=["']([^"']+)""")


@dataclass(frozen=True, repr=False)
class ExportSummary:
    """What `grader.export()` shows."""

    heading: str
    lines: list[str]
    ready: bool
    """Whether the file holds the work that the kernel does."""
    complete: bool
    link: str = ""

    def __repr__(self) -> str:
        return "\n".join([self.heading, *self.lines])

    def _repr_html_(self) -> str:
        name = html.escape(self.link)
        link = f'<a href="{quote(self.link)}" download="{name}">Download {name}</a>'
        more = link if self.ready and self.link else ""
        return html_box(self.heading, "\n".join(self.lines), self.ready and self.complete, more)


def export(
    namespace: dict[str, Any],
    passed: Collection[str],
    notebook_path: str | None = None,
    zip_path: str | None = None,
    files: Sequence[str] = (),
) -> ExportSummary:
    """Write the zip, replacing the last one. `passed` are the questions whose last check passed."""
    manifest, folder, kernel = load_manifest(), handout_folder(), current_source()
    ask_jupyter_to_save()
    graded = [name for entry in manifest.questions.values() for name in entry.names]
    notebooks = saved_notebooks(kernel, graded)
    notebook = SavedNotebook(Path(notebook_path)) if notebook_path else next(iter(notebooks), None)
    on_colab = "google.colab" in sys.modules  # its files may hold the untouched notebook
    progress, complete = _progress(
        manifest, namespace, kernel, passed, None if on_colab else notebook
    )
    target = Path(zip_path or folder / f"{manifest.name}-submission.zip")
    if on_colab or not notebook:
        return _without_notebook(target, kernel, progress, complete, on_colab)
    members, warnings = _members(manifest, notebook, files, target)
    _write_zip(target, {notebook.path.name: notebook.data, **members})
    problems = list(_differences(manifest, notebook, kernel))
    saved_at = time.strftime("%d %b at %H:%M:%S %Z", time.localtime(notebook.saved_at))
    lines = [*problems, f"It holds {notebook.path.name}, as saved on {saved_at}."]
    lines += [f"It also holds {', '.join(members)}."] if members else []
    others = [other.path.name for other in notebooks if not other.path.samefile(notebook.path)]
    others += _edited_script(manifest, members)
    lines += [f"It does not hold {', '.join(others)}."] if others else []
    if problems:
        heading = f"Do not hand in {target.name} yet: it differs from what you have run"
    else:
        heading = f"Hand in {target.name}" + ("" if complete else " (some questions are open)")
    link = target.name if target.parent == folder else ""
    return ExportSummary(heading, lines + warnings + progress, not problems, complete, link)


def _without_notebook(
    target: Path, kernel: Source, progress: list[str], complete: bool, on_colab: bool
) -> ExportSummary:
    """Return the steps for a notebook that is not stored beside its kernel."""
    step = (
        "Choose File > Download > Download .ipynb" if on_colab else "Save or download the notebook"
    )
    heading, lines = f"{step}, and hand in that file", []
    if not on_colab:
        lines.append(f"No notebook is saved in {handout_folder()}, so none could be packed.")
    if modules := kernel.module_files.values():
        _write_zip(target, {_relative(path): path.read_bytes() for path in modules})
        lines.append(f"Download {target.name} and hand it in too: it holds your .py files.")
    return ExportSummary(heading, lines + progress, True, complete)


def _differences(manifest: Manifest, notebook: SavedNotebook, kernel: Source) -> Iterator[str]:
    """Yield what keeps the saved notebook from being the work that was checked."""
    if not kernel.in_kernel:
        return
    unsaved, not_run, replaced = [], [], []
    for question, entry in manifest.questions.items():
        names = [name for name in entry.names if "." not in name]
        if notebook.lacks(kernel, names):
            unsaved.append(question)
        elif notebook.is_ahead(kernel, names):
            not_run.append(question)
        elif any(notebook.has_other_last_definition(kernel, name) for name in names):
            replaced.append(question)
    file = notebook.path.name
    if unsaved:
        yield (
            f"The saved {file} lacks code that you ran for {', '.join(unsaved)}. Save the notebook "
            "and run this cell again. If this message stays, you have changed or deleted a cell "
            "since it ran: restart the kernel and run all cells."
        )
    if not_run:
        yield (
            f"The saved {file} has code for {', '.join(not_run)} that has not run in this "
            "session, so it is unchecked. Restart the kernel and run all cells."
        )
    if replaced:
        yield (
            f"{file} defines {', '.join(replaced)} more than once. The lowest definition is "
            "graded, but you last ran another. Delete the one that you do not want, and run all "
            "cells."
        )


def _progress(
    manifest: Manifest,
    namespace: dict[str, Any],
    kernel: Source,
    passed: Collection[str],
    notebook: SavedNotebook | None,
) -> tuple[list[str], bool]:
    """Return a line for each state that questions are in, and whether none of them is open."""
    done: dict[str, list[str]] = defaultdict(list)
    still_open: dict[str, list[str]] = defaultdict(list)
    for question, entry in manifest.questions.items():
        if not entry.public:
            if all(_is_answered(name, namespace) for name in entry.names):
                done["Answered, with no public check"].append(question)
            else:
                still_open["Not written yet"].append(question)
            continue
        recorded = load_question(question)
        feedback = check_question(recorded, namespace, kernel, explain=False)
        if feedback.interrupted:
            raise KeyboardInterrupt
        # A variable counts as it was at its check cell, and later cells may use its name again.
        at_its_cell = (recorded.variable or not recorded.name) and question in passed
        if feedback.passed_all or at_its_cell:
            done["Passing the public checks"].append(question)
        else:
            still_open["Not written yet" if feedback.unfinished else "Not passing"].append(question)
    if notebook:
        problems = dict(notebook.written_problems(manifest))
        done["Written answers"] = [q for q in manifest.written if q not in problems]
        still_open["Written answers to see to"] = [f"{q} ({why})" for q, why in problems.items()]
    states = [*still_open.items(), *done.items()]
    lines = [f"{state}: {', '.join(questions)}." for state, questions in states if questions]
    return lines, not any(still_open.values())


def _is_answered(name: str, namespace: dict[str, Any]) -> bool:
    try:
        with packages_bound([name], namespace):
            value = look_up(namespace, name)
    except (MissingName, ImportError, SyntaxError):
        return False
    return value is not ... and "NotImplementedError" not in getattr(
        getattr(value, "__code__", None), "co_names", ()
    )


def _members(
    manifest: Manifest, notebook: SavedNotebook, asked_for: Sequence[str], target: Path
) -> tuple[dict[str, bytes], list[str]]:
    """Return the files that go with the notebook, and warnings about those that were left out."""
    folder, warnings = handout_folder(), []
    paths = list(notebook.source.module_files.values())
    for path in (folder / name for name in asked_for):
        paths += sorted(path.rglob("*")) if path.is_dir() else [path]
        warnings += [] if path.exists() else [f"{path} does not exist."]
    for name in sorted(_mentioned_files(notebook) - {*manifest.files, target.name}):
        path = folder / name
        private = any(part.startswith(".") for part in Path(name).parts)
        # `os.path.isfile` takes any string, also one that is too long to be a path.
        if private or os.path.isabs(name) or not os.path.isfile(path) or _is_ours(name, manifest):
            continue
        if path.stat().st_size > MAX_EXTRA_MB * 2**20:
            warnings.append(f"{name} is left out, because it is over {MAX_EXTRA_MB} MB.")
        else:
            paths.append(path)
    return {_relative(path): path.read_bytes() for path in paths if path.is_file()}, warnings


def _mentioned_files(notebook: SavedNotebook) -> set[str]:
    """Return the strings in the code and the links in the text, any of which may name a file."""
    statements = [s for module in notebook.source.modules.values() for s in module]
    nodes = (node for statement in statements for node in ast.walk(statement.node))
    found = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    for text in notebook.texts:
        found.update(unquote(link or source) for link, source in _LINKED.findall(text))
    return {name.removeprefix("./") for name in found}


def _is_ours(name: str, manifest: Manifest) -> bool:
    """Return whether a file is a notebook, or belongs to the handout and not to the answers."""
    given = ("requirements.txt", f"{manifest.name}.py", f"{manifest.name}-handout.zip")
    return name in given or name.startswith("tests/") or name.endswith(".ipynb")


def _edited_script(manifest: Manifest, members: Collection[str]) -> list[str]:
    script = handout_folder() / f"{manifest.name}.py"
    edited = script.is_file() and checksum(script.read_bytes()) != manifest.script_checksum
    return [f"{script.name}, which you have edited"] * (edited and script.name not in members)


def _relative(path: Path) -> str:
    folder = handout_folder()
    inside = path.is_relative_to(folder) and ".." not in path.parts
    return path.relative_to(folder).as_posix() if inside else path.name


def _write_zip(target: Path, members: dict[str, bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
