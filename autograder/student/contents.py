"""Choose the files that are handed in with the notebook."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from ..code.student_code import StudentCode
from .files import member_name, module_files
from .records import checksum, handout_folder, load_manifest
from .saved import SavedNotebook

MAX_EXTRA_MB = 20
"""The grader reads this much of the student's own data. More is left out, with a warning."""
_PICTURE = re.compile(
    r"""!\[[^\]]*\]\(<?([^)>"]+?)>?(?: +"[^"]*")?\)|<img[^>]*\bsrc=["']([^"']+)"""
)
_LINK = re.compile(r"""\]\(<?([^)>"]+?)>?(?: +"[^"]*")?\)""")


def accompanying_files(
    notebook: SavedNotebook, asked_for: Sequence[str], zip_name: str
) -> tuple[dict[str, bytes], list[str]]:
    """Return the modules and the files that the notebook names, and warnings about the others."""
    named, warnings = named_files(notebook.code, zip_name)
    found = module_files(notebook.document) | named
    for path in (handout_folder() / name for name in asked_for):
        paths = sorted(path.rglob("*")) if path.is_dir() else [path]
        found |= {member_name(each): each.read_bytes() for each in paths if each.is_file()}
        warnings += [] if path.exists() else [f"{path} does not exist."]
    return found, [*_lost_pictures(notebook), *warnings]


def named_files(code: StudentCode, zip_name: str = "") -> tuple[dict[str, bytes], list[str]]:
    """Return the student's own files that the work names, and warnings about those too large."""
    names = _mentioned_files(code) - {*load_manifest().files, zip_name}
    own = [handout_folder() / name for name in names if _is_inside(name) and not _is_given(name)]
    found, warnings, room = {}, [], MAX_EXTRA_MB * 2**20
    for size, path in sorted((path.stat().st_size, path) for path in own):
        if (room := room - size) < 0:
            limit = f"your own files may take {MAX_EXTRA_MB} MB in all"
            warnings.append(f"{member_name(path)} is left out, because {limit}.")
        else:
            found[member_name(path)] = path.read_bytes()
    return found, warnings


def edited_script(members: Collection[str]) -> list[str]:
    """Return words for the handout's script, if it has been worked on and is not handed in."""
    manifest = load_manifest()
    script = handout_folder() / f"{manifest.name}.py"
    edited = script.is_file() and checksum(script.read_bytes()) != manifest.script_checksum
    return [f"{script.name}, which you have edited"] * (edited and script.name not in members)


def _mentioned_files(code: StudentCode) -> set[str]:
    """Return the strings in the code and the links in the text, any of which may name a file."""
    programs = [code.program, *(module.program for module in code.modules.values())]
    statements = (statement for program in programs for statement in program.statements)
    nodes = (node for statement in statements for node in ast.walk(statement.node))
    found = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    for text in (cell.source for cell in code.document.cells):
        found.update(map(unquote, _LINK.findall(text)), _pictures(text))
    return {name.removeprefix("./") for name in found}


def _pictures(text: str) -> list[str]:
    return [unquote(link or source) for link, source in _PICTURE.findall(text)]


def _lost_pictures(notebook: SavedNotebook) -> Iterator[str]:
    """Yield a warning for each picture in a written answer that the marker would not see."""
    for question in load_manifest().written:
        for text in notebook.answer_texts(question):
            for name in _pictures(text):
                if not (name.startswith(("data:", "attachment:")) or _is_inside(name)):
                    yield (
                        f"The marker of {question} will not see {name[:80]}, which is not a file "
                        "in this folder. Paste the picture into the cell."
                    )


def _is_inside(name: str) -> bool:
    """Return whether a string names a file, and not a hidden one, in the handout's folder."""
    hidden = any(part.startswith(".") for part in Path(name).parts)
    # `os.path.isfile` takes any string, also one that is too long to be a path.
    return not (hidden or os.path.isabs(name)) and os.path.isfile(handout_folder() / name)


def _is_given(name: str) -> bool:
    """Return whether a file is a notebook, or belongs to the handout and not to the answers."""
    own = load_manifest().name
    given = ("requirements.txt", f"{own}.py", f"{own}-handout.zip", f"{own}-submission.zip")
    return name in given or name.startswith("tests/") or name.endswith(".ipynb")
