"""Find the data files and modules that come with a notebook, and who may see each."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from autograder.course.author_tests.declaring import HIDDEN_TESTS
from autograder.course.markers import split_regions, without_solutions
from autograder.files import decode, tree
from autograder.importing.source import Source

_QUOTED = re.compile(r"""["']([^"'\n]{1,200})["']|\]\(([^)\s]{1,200})""")
_IMPORTED = re.compile(r"(?m)^[ \t>]*(?:from|import|%run)[ \t]+(\w+)")


def listed_files(source: Source, paths: list[str]) -> dict[str, bytes]:
    """Return the files and folders that a config lists."""
    found: dict[str, bytes] = {}
    for path in paths:
        if not _is_below(path):
            source.notes.append(_outside(path))
        elif (source.path.parent / path).exists():
            found |= _read(source.path.parent, path)
        else:
            source.notes.append(f"The config lists {path}, which is not beside the notebook.")
    return found


def add_named_files(source: Source, may_hand_out: bool, kept_back: Collection[str] = ()) -> None:
    """Add the other files that the notebook names.

    If the old tool had no list of files, then `may_hand_out` gives students those that their own
    version of the notebook names. All others are for the grader only.
    """
    cells = [cell for cell in source.cells if not cell.staff_only]
    shown = [without_solutions(c.text) if c.kind == "code" else c.text for c in cells]
    public = (test.code for _, test in source.tests if not test.hidden)
    shown += [split_regions(code, *HIDDEN_TESTS)[0] for code in public]
    visible = named_files(source, "\n".join(shown))
    words = _file_names("\n".join(shown))
    secret = _file_names("\n".join(test.code for _, test in source.tests)) - words
    code = [cell.text for cell in cells if cell.kind == "code"]
    everything = named_files(source, "\n".join(code + [test.code for _, test in source.tests]))
    known = {*source.handed_out, *source.grader_only, *kept_back}
    withheld = []
    for path, data in (visible | everything).items():
        # The prose may name a file that only the solution loads, or a folder with secrets in it.
        name = path.rpartition("/")[2]
        is_named = name in words or (path in visible and name not in secret)
        if path in known or path.endswith(".ipynb") or path == source.path.name:
            continue
        (source.handed_out if is_named and may_hand_out else source.grader_only)[path] = data
        withheld += [path] * (path in source.grader_only)
    if withheld:
        source.notes.append(
            f"Only the grader gets {', '.join(withheld[:5])}{' and more' * bool(withheld[5:])}. "
            "Move what students need from `grader_files` to `files` in the config."
        )


def _file_names(text: str) -> set[str]:
    return {word.rstrip(".") for word in re.findall(r"[\w.-]+", text)}


def named_files(source: Source, text: str) -> dict[str, bytes]:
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
        return named_files(source, text + "".join(f"\nimport {module}" for module in more))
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
