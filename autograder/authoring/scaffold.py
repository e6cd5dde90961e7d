"""Start a course, or an assignment in one."""

from __future__ import annotations

import keyword
import re
import secrets
import sys
from collections.abc import Collection
from pathlib import Path

from autograder.authoring.builtin import builtin
from autograder.authoring.templating import fill
from autograder.course.config import CONFIG, Course, open_course
from autograder.course.lock import LOCK_FILE
from autograder.errors import AutograderError
from autograder.files import read_text, tree, write

EXAMPLES = Path(__file__).parent / "examples"
"""A folder for each kind: an assignment's files, with master.py and its settings.yaml."""
_MODULES = (
    *("checks", "conftest", "otter", "pytest"),
    *("matplotlib", "numpy", "pandas", "scipy", "seaborn", "sklearn", "torch"),
)


def init(folder: Path, only: Collection[str] | None = None) -> Course:
    """Write a course with a seed of its own, and return it. `only` picks built-in assignments."""
    source = builtin()
    config = re.sub(r"(?m)^seed: .*", f"seed: {secrets.token_hex(16)}", read_text(source / CONFIG))
    if only is not None and not only:
        config = config.partition("\nassignments:")[0] + "\nassignments:\n"
    files = {CONFIG: config.encode(), ".gitignore": fill("gitignore").encode()}
    for name, data in tree(source / "solutions").items():
        # A new course takes its author's versions.
        if (only is None or name.split("/")[0] in only) and Path(name).name != LOCK_FILE:
            files[f"solutions/{name}"] = data
    if (folder / ".gitignore").exists():
        del files[".gitignore"]
    if taken := [name for name in files if (folder / name).exists()]:
        raise AutograderError(
            f"{folder / taken[0]} already exists, and would be overwritten. Choose a new folder."
        )
    for name, data in files.items():
        write(folder / name, data)
    (folder / "solutions").mkdir(exist_ok=True)
    (folder / "solutions").chmod(0o700)
    (folder / CONFIG).chmod(0o600)
    return open_course(folder)


def new(course: Course, name: str, notebook: bool = False, like: str = "blank") -> list[Path]:
    """Copy an example to solutions/NAME, add it to the config, and return the files written."""
    folder = course.root / "solutions" / name
    if not re.fullmatch(r"[A-Za-z][\w-]{0,60}", name, re.A):
        raise AutograderError(
            f"'{name}' cannot name an assignment. Use letters, digits, _ and -, as in hw1."
        )
    files = tree(EXAMPLES / like)
    folders = {file.partition("/")[0] for file in files}
    if keyword.iskeyword(name) or name in {*sys.stdlib_module_names, *_MODULES, *folders}:
        raise AutograderError(
            f"{name}.py would hide a module that students need. Choose another name."
        )
    if folder.exists():
        raise AutograderError(
            f"{folder} already exists. Choose another name, or edit that assignment."
        )
    master, settings = files.pop("master.py").decode(), files.pop("settings.yaml").decode()
    if notebook:
        import jupytext

        master = jupytext.writes(jupytext.reads(master, fmt="py:percent"), fmt="ipynb")
    files = {f"{name}.{'ipynb' if notebook else 'py'}": master.encode(), **files}
    for file, data in files.items():
        write(folder / file, data)
    return [folder / file for file in files] + _add_settings(course, name, settings)


def _add_settings(course: Course, name: str, settings: str) -> list[Path]:
    """Insert the assignment as text, which keeps the config's comments."""
    path = course.root / CONFIG
    if name in course.assignments:
        return []
    text = read_text(path).rstrip("\n") + "\n"
    text = re.sub(r"(?m)^assignments: *(\{ *\}|null|~)", "assignments:", text)
    if ("assignments",) not in course.lines:
        text += "\nassignments:\n"
    match = re.search(r"(?m)^assignments: *(?:#.*)?\n(?=(?:\s*#.*\n|\n)*( +)|\Z)", text)
    if not match:
        raise AutograderError(
            f"solutions/{name} is written, but {CONFIG} has its assignments on one line. "
            f"Add '{name}' to them, with these settings:\n{settings}"
        )
    step = match[1] or "  "
    lines = [f"{name}:", *(step + line.replace("  ", step) for line in settings.splitlines())]
    write(
        path,
        text[: match.end()]
        + "".join(f"{step}{line}\n" for line in lines)
        + "\n"
        + text[match.end() :],
    )
    return [path]
