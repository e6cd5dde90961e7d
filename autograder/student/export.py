"""Write the one file that a student hands in, and say what it holds and what it lacks."""

from __future__ import annotations

import html
import sys
import time
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..records.questions import Question
from ..run.observe import look_up
from .checking import check_question
from .contents import accompanying_files, edited_script, member_name
from .feedback import AMBER, GREEN, RED, html_box
from .kernel import current_source
from .records import Manifest, handout_folder, load_manifest, load_question
from .restrictions import find_restriction
from .risks import risks_in_source
from .running import packages_bound
from .saved import SavedNotebook, saved_notebooks
from .source import Source, module_label


@dataclass(frozen=True, repr=False)
class ExportSummary:
    """What `grader.export()` shows."""

    heading: str
    lines: list[str]
    colour: str
    link: str = ""

    def __repr__(self) -> str:
        return "\n".join([self.heading, *self.lines])

    def _repr_html_(self) -> str:
        name = html.escape(self.link)
        link = f'<a href="{quote(self.link)}" download="{name}">Download {name}</a>'
        return html_box(self.heading, "\n".join(self.lines), self.colour, link if name else "")


def submission_path() -> Path:
    return handout_folder() / f"{load_manifest().name}-submission.zip"


def export(
    namespace: dict[str, Any],
    passed: Mapping[str, Collection[str]],
    notebook_path: Path | None,
    just_saved: bool,
    target: Path,
    files: Sequence[str],
) -> ExportSummary:
    """Write the zip, replacing the last one, and return what to tell the student.

    `passed` has, for each question whose last check passed, the statements that it needed then.
    """
    manifest, kernel = load_manifest(), current_source()
    graded = [name for entry in manifest.questions.values() for name in entry.names]
    on_colab = "google.colab" in sys.modules  # its files may hold the untouched notebook
    notebooks = [] if on_colab else saved_notebooks(kernel, graded)
    notebook = SavedNotebook(notebook_path) if notebook_path else next(iter(notebooks), None)
    progress, complete = _progress(manifest, namespace, kernel, passed, notebook)
    if not notebook:
        heading, lines = _without_notebook(target, kernel, on_colab)
        return ExportSummary(heading, lines + progress, GREEN if complete else AMBER)
    members, warnings = accompanying_files(manifest, notebook, files, target.name)
    _write_zip(target, {notebook.path.name: notebook.data, **members})
    problems = list(_differences(manifest, notebook, kernel))
    lines = [*problems, f"It holds {notebook.path.name}, {_when_saved(notebook, just_saved)}"]
    lines += [f"It also holds {', '.join(members)}."] if members else []
    others = [other.path.name for other in notebooks if not other.path.samefile(notebook.path)]
    others += edited_script(manifest, members)
    lines += [f"It does not hold {', '.join(others)}."] if others else []
    lines += warnings + progress
    if problems:
        heading = f"Do not hand in {target.name} yet: it differs from what you have run"
        return ExportSummary(heading, lines, RED)
    link = target.name if target.parent == handout_folder() else ""
    if complete and not warnings:
        return ExportSummary(f"Hand in {target.name}", lines, GREEN, link)
    return ExportSummary(f"Wrote {target.name}, but your work is not complete", lines, AMBER, link)


def is_exported(kernel: Source, names: Collection[str]) -> bool:
    """Return False if there is a zip, and it lacks the code that these answers have now."""
    try:
        with zipfile.ZipFile(submission_path()) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        notebooks = [
            SavedNotebook(submission_path(), data)
            for name, data in members.items()
            if name.endswith(".ipynb")
        ]
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile):
        return True
    modules = kernel.module_files.values()
    changed = any(members.get(module_label(path)) != path.read_bytes() for path in modules)
    return not changed and not any(notebook.lacks(kernel, names) for notebook in notebooks[:1])


def _when_saved(notebook: SavedNotebook, just_saved: bool) -> str:
    if just_saved:
        return "which was saved just now."
    minutes = round((time.time() - notebook.saved_at) / 60)
    age = f"{minutes} minutes" if minutes > 1 else "a minute or less"
    return (
        f"as it was saved {f'{minutes // 60} hours' if minutes >= 120 else age} ago. If you have "
        "changed any text since, save and run this cell again."
    )


def _without_notebook(target: Path, kernel: Source, on_colab: bool) -> tuple[str, list[str]]:
    """Return the heading and the steps for a notebook that is not stored beside its kernel."""
    step, lines = "Choose File > Download > Download .ipynb", []
    if not on_colab:
        step = "Save or download the notebook"
        lines.append(f"No notebook is saved in {handout_folder()}, so none could be packed.")
    if modules := kernel.module_files.values():
        _write_zip(target, {member_name(path): path.read_bytes() for path in modules})
        lines.append(f"Download {target.name} and hand it in too: it holds your .py files.")
    return f"{step}, and hand in that file", lines


def _differences(manifest: Manifest, notebook: SavedNotebook, kernel: Source) -> Iterator[str]:
    """Yield what keeps the saved notebook from being the work that was checked."""
    if not kernel.in_kernel:
        return
    unsaved, not_run, replaced, repeated = [], [], [], []
    for question, entry in manifest.questions.items():
        names = [name for name in entry.names if "." not in name]
        if notebook.lacks(kernel, names):
            unsaved.append(question)
        elif notebook.is_ahead(kernel, names):
            not_run.append(question)
        elif any(notebook.has_other_last_definition(kernel, name) for name in names):
            replaced.append(question)
        elif notebook.was_repeated(kernel, names):
            repeated.append(question)
    file = notebook.path.name
    if unsaved:
        yield (
            f"The saved {file} lacks code that you ran for {', '.join(unsaved)}. Save the notebook "
            "in this folder and run this cell again. If this message stays, you have changed or "
            "deleted a cell since it ran: restart the kernel and run all cells."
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
    if repeated:
        yield (
            f"Your answer to {', '.join(repeated)} builds on a cell that you ran more than once, "
            "and the grader runs each cell once. Restart the kernel and run all cells."
        )


def _progress(
    manifest: Manifest,
    namespace: dict[str, Any],
    kernel: Source,
    passed: Mapping[str, Collection[str]],
    notebook: SavedNotebook | None,
) -> tuple[list[str], bool]:
    """Return a line for each state that questions are in, and whether none of them is open."""
    done: dict[str, list[str]] = defaultdict(list)
    still_open: dict[str, list[str]] = defaultdict(list)
    for question, entry in manifest.questions.items():
        if not entry.public:
            if not all(_is_answered(name, namespace) for name in entry.names):
                still_open["Not written yet"].append(question)
            elif problem := _unchecked_problem(question, kernel, manifest):
                still_open[f"{problem} This concerns"].append(question)
            else:
                done["Answered, with no public check"].append(question)
            continue
        recorded = load_question(question)
        feedback = check_question(recorded, namespace, kernel, explain=False)
        if feedback.interrupted:
            raise KeyboardInterrupt
        # A variable counts as it was at its check cell, and later cells may use its name again.
        at_its_cell = (recorded.variable or not recorded.name) and question in passed
        if at_its_cell and notebook:
            at_its_cell = notebook.forms.issuperset(passed[question])
        if not (feedback.passed_all or at_its_cell):
            still_open["Not written yet" if feedback.unfinished else "Not passing"].append(question)
        elif feedback.warnings:
            still_open["Passing here, with a warning in its check cell"].append(question)
        elif recorded.checks[0].choices:
            done["Answered, with no public check"].append(question)
        else:
            done["Passing the public checks"].append(question)
    if notebook:
        problems = dict(notebook.written_problems(manifest))
        done["Written answers"] = [q for q in manifest.written if q not in problems]
        still_open["Written answers to finish"] = [f"{q} ({why})" for q, why in problems.items()]
    states = [*still_open.items(), *done.items()]
    lines = [f"{state}: {', '.join(questions)}." for state, questions in states if questions]
    return lines, not any(still_open.values())


def _unchecked_problem(question_id: str, kernel: Source, manifest: Manifest) -> str:
    """Return what the source alone shows to be wrong with an answer that has no public check."""
    entry = manifest.questions[question_id]
    for name in entry.names:
        question = Question(question_id, name, entry.variable, [], [], [], entry.forbid)
        if restriction := find_restriction(question, kernel, manifest):
            return restriction.text
        if risks := risks_in_source(question, kernel, manifest):
            return risks[0]
    return ""


def _is_answered(name: str, namespace: dict[str, Any]) -> bool:
    try:
        with packages_bound([name], namespace):
            value = look_up(namespace, name)
    except Exception:  # missing, or its module does not run
        return False
    return value is not ... and "NotImplementedError" not in getattr(
        getattr(value, "__code__", None), "co_names", ()
    )


def _write_zip(target: Path, members: dict[str, bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
