"""Import a notebook or a folder of them into a course."""

from __future__ import annotations

import keyword
import re
import shutil
import sys
import tempfile
from pathlib import Path

from autograder.course.config import CONFIG, Course, open_course
from autograder.errors import AutograderError
from autograder.files import read_text, write
from autograder.importing.config_entry import with_entry
from autograder.importing.convert import ImportedAssignment, convert
from autograder.importing.from_nbgrader import is_nbgrader_source, read_nbgrader
from autograder.importing.from_otter import read_otter
from autograder.importing.otter_blocks import is_otter_master
from autograder.importing.source import Source, read_notebook

_MODULES = {*sys.stdlib_module_names, "checks", "conftest", "numpy", "pandas", "otter", "tests"}


def import_path(course: Course, path: Path, name: str | None = None) -> list[ImportedAssignment]:
    """Write an assignment for each source notebook at `path`. On an error, nothing is written."""
    sources = _read_folder(path) if path.is_dir() else [_read_file(path)]
    name = name or _default_name(path.resolve().name if path.is_dir() else path.stem)
    names = [f"{name}_{_default_name(s.path.stem)}" for s in sources] if sources[1:] else [name]
    for each in names:
        _check_name(course, each, names)
    # nbgrader hands out everything in source/ASSIGNMENT/, whereas otter goes by its config.
    is_assignment_folder = path.is_dir() or path.resolve().parent.parent.name == "source"
    imported = [
        convert(source, each, whole_folder=is_assignment_folder and source.tool == "nbgrader")
        for source, each in zip(sources, names)
    ]
    _write(course, imported)
    return imported


def _read(path: Path) -> Source | None:
    cells = read_notebook(path)
    if is_otter_master(cells):
        return read_otter(path, cells)
    return read_nbgrader(path, cells) if is_nbgrader_source(cells) else None


def _read_file(path: Path) -> Source:
    if path.suffix.lower() == ".zip":
        raise AutograderError(
            f"{path} is a zip. Give the master notebook that it was made from, or grade with it "
            f"as it is: `autograder grade {path.name} SUBMISSIONS`."
        )
    source = _read(path)
    if source is None or not source.questions:
        raise AutograderError(
            f"{path} has no graded questions: no `# BEGIN QUESTION` cell with tests or "
            "`manual: true`, and no nbgrader cell with points. Give the notebook that you wrote, "
            "not one that `otter assign` generated."
        )
    return source


def _read_folder(folder: Path) -> list[Source]:
    sources = [_read(path) for path in sorted(folder.glob("[!.]*.ipynb"))]
    if found := [source for source in sources if source and source.questions]:
        return found
    below = sorted(folder.glob("[!.]*/**/[!.]*.ipynb"))
    advice = f", such as {below[0].parent}" if below else ""
    raise AutograderError(
        f"{folder} holds no otter master or nbgrader source notebook. "
        f"Give the folder of one assignment{advice}."
    )


def _default_name(text: str) -> str:
    name = re.sub(r"[^\w-]+", "_", text, flags=re.A).strip("_-")[:28]
    return name if name[:1].isalpha() and name not in _MODULES else f"hw_{name}"


def _check_name(course: Course, name: str, names: list[str]) -> None:
    if not re.fullmatch(r"[A-Za-z][\w-]{0,60}", name, re.A):
        problem = f"'{name}' cannot name an assignment, which takes letters, digits, _ and -."
    elif keyword.iskeyword(name) or name in _MODULES:
        problem = f"{name}.py would hide a module that students need."
    elif (course.root / "solutions" / name).exists():
        problem = f"{course.root / 'solutions' / name} already exists, and is never overwritten."
    elif name in course.assignments:
        problem = f"{course.root / CONFIG} already has an entry for {name}."
    elif names.count(name) > 1:
        raise AutograderError(f"Two notebooks would be named {name}. Import them one at a time.")
    else:
        return
    raise AutograderError(f"{problem} Choose another name with --name.")


def _write(course: Course, imported: list[ImportedAssignment]) -> None:
    config = read_text(course.root / CONFIG)
    for assignment in imported:
        config = with_entry(config, assignment.name, assignment.config_entry)
    # Staged beside the course, so that a failure leaves neither half a folder nor a bad config.
    with tempfile.TemporaryDirectory(prefix=".import-", dir=course.root) as temporary:
        staging = Path(temporary)
        write(staging / CONFIG, config)
        try:
            open_course(staging)
        except AutograderError as error:
            cause = str(error).partition(": ")[2]
            raise AutograderError(
                f"{imported[0].source.path}: its config cannot be used, since {cause}"
            ) from None
        for assignment in imported:
            for path, data in assignment.files.items():
                write(staging / "solutions" / assignment.name / path, data)
        (course.root / "solutions").mkdir(exist_ok=True)
        for folder in (staging / "solutions").iterdir():
            shutil.move(folder, course.root / "solutions" / folder.name)
        write(course.root / CONFIG, config)
