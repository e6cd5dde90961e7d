"""Tell which tool a file or folder is for, and have its reader read it."""

from __future__ import annotations

from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import read_bytes
from autograder.importing.readers.nbgrader import is_nbgrader_source, read_nbgrader
from autograder.importing.readers.notebook import read_notebook
from autograder.importing.readers.notebook_folder import read_notebook_folder, solved_notebook
from autograder.importing.readers.ok_files import ok_files
from autograder.importing.readers.otter import read_otter
from autograder.importing.readers.otter_blocks import is_otter_master
from autograder.importing.readers.project import read_project
from autograder.importing.readers.suite import read_suite, suite_files
from autograder.importing.source import Source


def read_sources(path: Path, starter: Path | None) -> list[Source]:
    """Return the assignments at `path`. Only a folder of masters can have several."""
    if path.suffix.lower() == ".zip":
        raise AutograderError(
            f"{path} is a zip. Give the master or the folder that it was made from, or grade "
            f"with an otter zip as it is: `autograder grade {path.name} SUBMISSIONS`."
        )
    masters = (_read_master(file, path.is_dir()) for file in _notebooks(path))
    if found := [source for source in masters if source and source.questions]:
        if starter:
            found[0].notes.append("The master says what students get, so --starter was not used.")
        return found
    if (source := _read_with_tests_beside(path, starter)) and source.questions:
        return [source]
    if path.is_file():
        raise AutograderError(
            f"{path} has no graded questions: no `# BEGIN QUESTION` cell with tests or "
            "`manual: true`, no nbgrader cell with points, and no tests beside it. Give the "
            "notebook that you wrote, not one that `otter assign` generated."
        )
    below = sorted(path.glob("[!.]*/**/[!.]*.ipynb"))
    raise AutograderError(
        f"{path} holds no otter master, no nbgrader source notebook and no files of tests. "
        f"Give the folder of one assignment{f', such as {below[0].parent}' if below else ''}."
    )


def _notebooks(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    notebooks = sorted(path.glob("[!.]*.ipynb"))
    texts = (file for file in sorted(path.glob("[!.]*.md")) if b"{code-cell}" in read_bytes(file))
    return notebooks + [file for file in texts if file.with_suffix(".ipynb") not in notebooks]


def _read_master(path: Path, whole_folder: bool) -> Source | None:
    cells = read_notebook(path)
    if is_otter_master(cells):
        return read_otter(path, cells)
    return read_nbgrader(path, cells, whole_folder) if is_nbgrader_source(cells) else None


def _read_with_tests_beside(path: Path, starter: Path | None) -> Source | None:
    folder = path if path.is_dir() else path.parent
    # A notebook may lie among all manner of files, which are not to be read for nothing.
    if path.is_file() and not any([*folder.glob("*test*.py"), *folder.glob("*tests/*.py")]):
        return None
    project = read_project(folder, starter)
    notebook = path.name if path.is_file() else solved_notebook(project)
    if notebook or ok_files(project.files):
        source = read_notebook_folder(project, notebook, starter)
        if source.questions or path.suffix == ".ipynb":
            return source
    return read_suite(project) if suite_files(project) else None
