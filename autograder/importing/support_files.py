"""Find the data files and modules that come with a notebook."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from autograder.errors import AutograderError
from autograder.files import decode, tree
from autograder.importing.source import Source

_QUOTED = re.compile(r"""["']([^"'\n]{1,200})["']|\]\(([^)\s]{1,200})""")
_IMPORTED = re.compile(r"(?m)^\s*(?:from|import|%run)\s+(\w+)")


@dataclass
class SupportFiles:
    handed_out: dict[str, bytes] = field(default_factory=dict)
    grader_only: dict[str, bytes] = field(default_factory=dict)
    by_students: dict[str, bytes] = field(default_factory=dict)
    """The instructor's versions of the files that students write and hand in."""

    @property
    def all(self) -> dict[str, bytes]:
        return self.handed_out | self.grader_only | self.by_students

    def modules(self) -> dict[str, str]:
        """Return the source of each Python file, by its dotted name."""
        return {
            name.removesuffix(".py").removesuffix("/__init__").replace("/", "."): decode(data)
            for name, data in self.all.items()
            if name.endswith(".py")
        }


def find_support_files(source: Source, name: str, whole_folder: bool) -> SupportFiles:
    """Return the files that the config lists or the notebook names, or all in its folder."""
    folder = source.path.parent
    found = SupportFiles(
        _listed(source, source.files),
        _listed(source, source.grader_files),
        _listed(source, [path for path in source.student_files if (folder / path).exists()]),
    )
    texts = [cell.text for cell in source.cells if not cell.staff_only]
    texts += [test.code for q in source.questions for test in q.tests if not test.hidden]
    extra = tree(folder) if whole_folder else _named(source, "\n".join(texts))
    for path, data in extra.items():
        if path not in found.all and not path.endswith((".ipynb", "nbgrader_config.py")):
            found.handed_out[path] = data
    reserved = {"checks.py", "checks", "right", "equivalent.yaml", f"{name}.py", f"{name}.ipynb"}
    for path in found.all:
        if path.partition("/")[0] in reserved:
            raise AutograderError(
                f"{folder / path} has a name that solutions/{name}/ needs for itself. "
                "Rename it in a copy of the folder, or choose another --name."
            )
    return found


def _listed(source: Source, paths: list[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for path in paths:
        if not _is_below(path):
            source.notes.append(_outside(path))
        elif (source.path.parent / path).exists():
            found |= _read(source.path.parent, path)
        else:
            source.notes.append(f"The config lists {path}, which is not beside the notebook.")
    return found


def _named(source: Source, text: str) -> dict[str, bytes]:
    """Return the files and folders that `text` quotes, links to or imports."""
    folder = source.path.parent
    found: dict[str, bytes] = {}
    paths = {unquote(quoted or linked) for quoted, linked in _QUOTED.findall(text)}
    modules = set(_IMPORTED.findall(text))
    for path in sorted(paths | modules | {f"{module}.py" for module in modules}):
        if not path.strip("./ ") or not _exists(folder / path):
            continue
        if _is_below(path):
            found |= _read(folder, path)
        elif (folder / path).is_file() and not path.endswith(".ipynb"):
            source.notes.append(_outside(path))
    imported = {m for n in found if n.endswith(".py") for m in _IMPORTED.findall(decode(found[n]))}
    if more := {module for module in imported - modules if _exists(folder / f"{module}.py")}:
        return _named(source, text + "".join(f"\nimport {module}" for module in more))
    return found


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # Most quoted text is no file name, and may be too long for one.
        return False


def _is_below(path: str) -> bool:
    return not PurePosixPath(path).is_absolute() and ".." not in PurePosixPath(path).parts


def _outside(path: str) -> str:
    return (
        f"{path} lies outside the notebook's folder, so it was not copied. "
        "Put it in the assignment's data/ folder, and change the path in the master."
    )


def _read(folder: Path, path: str) -> dict[str, bytes]:
    relative = PurePosixPath(path)
    if (folder / path).is_dir():
        return {str(relative / name): data for name, data in tree(folder / path).items()}
    return {str(relative): (folder / path).read_bytes()}
