"""The student's own files in the handout's folder, and the engine's view of their code."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType

from ..code.notebook import Document, source_text
from ..code.statements import statements_in
from ..code.student_code import StudentCode
from ..scoring.saved import Checked, check_saved
from .records import handout_folder, load_handout, load_key, load_manifest


def read_code(document: Document) -> StudentCode:
    """Return a document with the modules that it uses, each name taken as it stands at the end."""
    names = [name for question in load_key().questions for name in question.names]
    return StudentCode(document, module_files(document), load_handout(), {"": names})


def module_files(document: Document) -> dict[str, bytes]:
    """Return, by path, the handout's modules and those of the student's own that are imported."""
    folder, found = handout_folder(), {}
    sources = [cell.source for cell in document.cells if cell.kind == "code"]
    pending = load_manifest().packages.union(*map(_imported_by, sources))
    while pending:
        top = pending.pop()
        for path in [folder / f"{top}.py", *sorted((folder / top).glob("**/*.py"))]:
            name = member_name(path)
            parts = name.removesuffix(".py").split("/")
            if path.is_file() and name not in found and all(map(str.isidentifier, parts)):
                found[name] = path.read_bytes()
                pending |= _imported_by(source_text(found[name]))
    return found


def _imported_by(source: str) -> set[str]:
    modules = (module for s in statements_in(source, "") for module in s.imports)
    return {module.partition(".")[0] for module in modules} - {"", "tests"}


def check_files(name: str, files: Mapping[str, bytes], explain: bool = False) -> Checked:
    """Run the public checks on the notebook or script `name`, as the grader will."""
    paths = {path: handout_folder() / path for path in load_manifest().files}
    data = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
    return check_saved(load_key(), name, files, data, explain)


def member_name(path: Path) -> str:
    """Return the name that a file has in the zip."""
    folder = handout_folder()
    inside = path.is_relative_to(folder) and ".." not in path.parts
    return path.relative_to(folder).as_posix() if inside else path.name


def loaded_modules() -> Iterator[ModuleType]:
    """Yield the imported modules that lie in the handout's folder under their own names."""
    for name, module in list(sys.modules.items()):
        start = os.path.join(handout_folder(), *name.split("."))
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        if file in (f"{start}.py", os.path.join(start, "__init__.py")):
            yield module
