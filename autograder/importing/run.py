"""Import an assignment from another tool into a course."""

from __future__ import annotations

import keyword
import re
import shutil
import sys
import tempfile
from pathlib import Path

from autograder.course.config import CONFIG, Course
from autograder.errors import AutograderError
from autograder.files import read_text, write
from autograder.importing.config_entry import with_entry
from autograder.importing.convert import ImportedAssignment, convert
from autograder.importing.readers.recognise import read_sources

_MODULES = {*sys.stdlib_module_names, "checks", "conftest", "numpy", "pandas", "otter", "tests"}


def import_path(
    course: Course, path: Path, name: str | None = None, starter: Path | None = None
) -> list[ImportedAssignment]:
    """Write an assignment for each one at `path`. If this raises, nothing has been written."""
    if name:
        _check_name(course, name, [])
    sources = read_sources(path, starter)
    if not name:
        name = _default_name(path.resolve().name if path.is_dir() else path.stem)
        taken = {file.partition("/")[0].removesuffix(".ipynb") for file in sources[0].handed_out}
        name += "_hw" * (name in taken)
    names = [f"{name}_{_default_name(s.path.stem)}" for s in sources] if sources[1:] else [name]
    for each in names:
        _check_name(course, each, names)
    imported = [convert(course, source, each) for source, each in zip(sources, names)]
    _write(course, imported)
    return imported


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
    # Staged beside the course, so that a failure does not leave half a folder.
    with tempfile.TemporaryDirectory(prefix=".import-", dir=course.root) as temporary:
        staging = Path(temporary)
        for assignment in imported:
            for path, data in assignment.files.items():
                write(staging / "solutions" / assignment.name / path, data)
        (course.root / "solutions").mkdir(exist_ok=True)
        for folder in (staging / "solutions").iterdir():
            shutil.move(folder, course.root / "solutions" / folder.name)
        write(course.root / CONFIG, config)
