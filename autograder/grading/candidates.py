"""Choose which of a submission's notebooks and scripts to grade."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder.code.handout import Handout
from autograder.code.modules import module_name
from autograder.code.notebook import Cell, Document
from autograder.code.student_code import StudentCode
from autograder.course.key import Key
from autograder.grading.documents import SubmittedFiles, Ungradable, listing

Read = Callable[[Document, SubmittedFiles], StudentCode]


@dataclass(frozen=True)
class Candidates:
    """The files that hold answers."""

    written: list[StudentCode]
    """Those worth grading, the likeliest first."""
    untouched: list[str]
    """The names of those that are as they were handed out."""


def find_candidates(found: SubmittedFiles, key: Key, handout: Handout, read: Read) -> Candidates:
    """Return the documents that answer this assignment, or raise Ungradable."""
    names = key.graded_names
    outside = [name for name in names if not handout.split(name).module]
    modules = [d for d in found.documents if _is_handout_module(d, key)]
    documents = [d for d in found.documents if not any(d is module for module in modules)]
    codes = [read(document, found) for document in _mentioning(documents, key)]
    codes = [code for code in codes if _is_this_assignment(code, key, outside)]
    if not codes and outside != names:
        codes = _without_a_notebook(modules, found, key, handout, read)
    if not codes:
        raise _wrong_assignment(found, key)
    if len(codes) == 1:
        return Candidates(codes, [])
    done = {code: sum(map(code.is_written, names)) for code in codes}
    codes.sort(key=lambda code: (-done[code], not code.document.notebook))
    if names and not outside:
        return Candidates(codes[:1], [])  # all of them would load the same modules
    written = [code for code in codes if done[code]] or codes[:1]
    return Candidates(written, [code.document.name for code in codes if code not in written])


def _is_handout_module(document: Document, key: Key) -> bool:
    stem = module_name(posixpath.basename(document.name))
    stems = (module_name(posixpath.basename(path)) for path in key.files if path.endswith(".py"))
    return not document.notebook and stem in stems


def _mentioning(documents: list[Document], key: Key) -> list[Document]:
    """Return the distinct documents that have a graded name, or its package, anywhere in them."""
    words = {name.partition(".")[0] for name in key.graded_names} or {""}
    distinct: dict[str, Document] = {}
    for document in documents:
        if any(word in cell.source for cell in document.cells for word in words):
            distinct.setdefault(document.code, document)
    return list(distinct.values())


def _is_this_assignment(code: StudentCode, key: Key, outside: list[str]) -> bool:
    """`outside` are the graded names that lie in no module."""
    if key.settings.imported_from == "nbgrader":
        # Its untouched handout may define no name at all, but the test cells have their ids.
        found = sum(code.layout.checkpoint(q.id) is not None for q in key.questions)
        if found > len(key.questions) / 2:
            return True
    # Any script may import the package, and that does not make it the assignment's.
    is_main = code.document.notebook or key.name in posixpath.basename(code.document.name)
    names = key.graded_names if is_main else outside
    defined = sum(bool(program.binders(bare)) for program, bare in map(code.locate, names))
    # An imported assignment's old handout may carry the name that it had before.
    foreign = code.document.assignment not in ("", key.name) and not key.settings.imported_from
    return not key.graded_names or defined > (len(names) / 2 if foreign else 0)


def _without_a_notebook(
    modules: list[Document], found: SubmittedFiles, key: Key, handout: Handout, read: Read
) -> list[StudentCode]:
    """Return a package that was handed in alone, with the handout's own code as its notebook."""
    if not modules:
        found, modules = _under_its_own_name(found, key, handout)
    if not modules:
        return []
    first = min(modules, key=lambda module: (module.name.count("/"), module.name))
    paths = [path for path in key.files if f"/{first.name}".endswith(f"/{path}")]
    home = first.name.removesuffix(paths[0]) if paths else ""
    name = home + (paths[0].partition("/")[0] if paths else first.name)
    cells = [Cell(c.kind, c.source, f"cell {n}") for n, c in enumerate(key.cells, 1)]
    cells = [cell for cell, given in zip(cells, key.cells) if not given.written]
    return [read(Document(f"{name} (the package)", cells, True), found)]


def _under_its_own_name(
    found: SubmittedFiles, key: Key, handout: Handout
) -> tuple[SubmittedFiles, list[Document]]:
    """If all answers lie in one module, take a script that defines one to be that module."""
    names = [handout.split(name) for name in key.graded_names]
    modules = {name.module for name in names}
    paths = [path for path in key.files if path.endswith(".py") and {module_name(path)} == modules]
    defines = re.compile(rf"^(def|class) +({'|'.join(name.top for name in names)})\b", re.M)
    for script in found.documents if paths else ():
        if not script.notebook and defines.search(script.code):
            files = {**found.files, paths[0]: script.code.encode()}
            return replace(found, files=files), [replace(script, name=paths[0])]
    return found, []


def _wrong_assignment(found: SubmittedFiles, key: Key) -> Ungradable:
    others = [d.assignment for d in found.documents if d.assignment not in ("", key.name)]
    what = f"is the assignment '{others[0]}'" if others else "looks like another assignment"
    return Ungradable(
        "wrong_assignment",
        f"{listing([d.name for d in found.documents])} {what}: it does not define "
        f"{listing(key.graded_names[:3])} or the other answers of '{key.name}'. "
        f"Submit {key.name}.ipynb or {key.name}.py.",
    )
