"""The student's own modules and data files, beside the graded notebook or script."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from .notebook import Document, source_text
from .parse import WRITEFILE
from .program import Program
from .statements import Statement, statements_in

MAX_DATA_BYTES = 20_000_000
MAX_FILES = 500
MAX_MODULE_BYTES = 500_000
MAX_MODULES = 100
_WORD = re.compile(r"\w+")
_IMPORT_LINE = re.compile(r"^.*import(?:[^(\n]*\([^)]*\))?.*$", re.M)
# A learning system renames a file that is uploaded again: helper-1.py, helper (1).py.
_COPY_SUFFIX = re.compile(r"(?:-\d+| ?\(\d+\)|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$")


@dataclass(frozen=True)
class Module:
    """One importable file."""

    path: str
    """Relative to the folder that the code runs in."""
    source: str
    statements: Sequence[Statement]
    program: Program
    """Without the statements that run only in a main program."""


def module_name(path: str) -> str:
    """Return the dotted name under which the file at a relative path is imported."""
    stem = _COPY_SUFFIX.sub("", path.removesuffix(".py"))
    return stem.removesuffix("/__init__").replace("/", ".")


def read_module(name: str, path: str, source: str, label: str = "") -> Module:
    """Return the module that has this dotted name, path and source."""
    in_package = "." in name or path.endswith("__init__.py")
    statements = statements_in(source, label or path, in_package)
    return Module(path, source, statements, Program([s for s in statements if not s.as_main]))


class OwnFiles:
    """The other files of a submission, as its code finds them."""

    def __init__(
        self, document: Document, files: Mapping[str, bytes], handed_out: Mapping[str, bytes]
    ) -> None:
        self.document, self.handed_out = document, handed_out
        self.home = posixpath.dirname(document.name)
        self.files = {
            name: data
            for name, data in files.items()
            if name != document.name and "tests/support/" not in name
        }
        for cell in document.cells:
            if cell.kind == "code" and (match := WRITEFILE.match(cell.source)):
                self.files[posixpath.join(self.home, match[1])] = cell.source[
                    match.end() :
                ].encode()

    @cached_property
    def data(self) -> dict[str, bytes]:
        """The files to put in the scratch folder. The assignment's own are already there."""
        found: dict[str, bytes] = {}
        size = 0
        for name in sorted(self.files, key=lambda name: (len(self.files[name]), name)):
            path = posixpath.relpath(f"/{name}", f"/{self.home}")
            if path.startswith("..") or path.endswith(".ipynb") or path in self.handed_out:
                continue
            size += len(self.files[name])
            if size > MAX_DATA_BYTES or len(found) == MAX_FILES:
                break
            found[path] = self.files[name]
        return found

    def modules(self, wanted: Collection[str]) -> dict[str, Module]:
        """Return the `wanted` modules and those that the code seems to import, by dotted name."""
        found: dict[str, Module] = {}
        words = {word for name in wanted for word in name.split(".")}
        sources = [self.document.code] if self._importable else []
        while sources:
            words.update(
                *(_WORD.findall(line) for s in sources for line in _IMPORT_LINE.findall(s))
            )
            sources = []
            for name, (path, data) in self._importable.items():
                if name not in found and words.issuperset(name.split(".")):
                    found[name] = read_module(name, path, source_text(data))
                    sources.append(found[name].source)
                if len(found) == MAX_MODULES:
                    return found
        return found

    @cached_property
    def _importable(self) -> dict[str, tuple[str, bytes]]:
        """Each script's path and content, by every dotted name that might mean it."""
        scripts = [
            n for n, d in self.files.items() if n[-3:] == ".py" and len(d) < MAX_MODULE_BYTES
        ]
        found: dict[str, tuple[str, bytes]] = {}
        for file in sorted(scripts, key=self._distance):
            parts = file.split("/")
            for start in range(len(parts) - (parts[-1] == "__init__.py")):
                path = "/".join(parts[start:])
                # Only a file right beside the graded one hides a module of Python's own.
                hides = module_name(path).partition(".")[0] in sys.stdlib_module_names
                if hides and file != posixpath.join(self.home, path):
                    continue
                found.setdefault(module_name(path), (path, self.files[file]))
        for path, data in self.handed_out.items():
            if path.endswith(".py") and (name := module_name(path)) not in found:
                # Its folders may have been lost in the upload. Failing that, it was not handed in.
                shorter = (name.split(".", n)[-1] for n in range(1, name.count(".") + 1))
                found[name] = path, next((found[s][1] for s in shorter if s in found), data)
        return found

    def _distance(self, file: str) -> tuple[bool, bool, bool, int, str]:
        """Sort key: edited files near the graded one come first."""
        untouched = self.files[file] in self.handed_out.values()
        outside = not file.startswith(f"{self.home}/".lstrip("/"))
        return ".ipynb_checkpoints" in file, outside, untouched, file.count("/"), file


def needed_statements(module: Module, others: Iterable[str]) -> list[Statement]:
    """Return a module's definitions and the values that the `others` sources mention."""
    program = module.program
    words = {word for source in others for word in _WORD.findall(source)}
    names = program.functions | {name for name in program.bound if name in words or name == "*"}
    indices = program.needs_of({*names, "__all__"}).indices
    return [program.statements[index] for index in sorted(indices)]
