"""Turn one of a student's documents into the steps that a sandbox loads."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.files import decode
from autograder.intake.notebook import Document
from autograder.loading.needs import Program
from autograder.loading.statements import DEFINITIONS, Statement, statements_in

MAX_OWN_DATA = 20_000_000
_DEFINES = re.compile(r"^(?:def|class) +(\w+)", re.M)
_WRITEFILE = re.compile(r"\s*%%(?:writefile|file) +([\w./]+\.py)\s*\n")
_WORD = re.compile(r"\w+")
_FILE_NAME = re.compile(r"""["']([\w./ -]{1,200}\.\w{1,8})["']""")


@dataclass(frozen=True)
class Plan:
    """What to run before the checks. Each step runs alone, and may fail alone."""

    statements: list[Statement]
    protected: frozenset[str]
    """Names that hold a function or module, which scratch work must not replace."""
    graded: frozenset[str]
    given: Mapping[str, str] = field(default_factory=dict)
    """Reference source for the names that are not taken from the student."""
    modules: Mapping[str, list[Statement]] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)

    def request(self, skipped: Collection[Statement]) -> dict[str, Any]:
        every = [*self.statements, *(s for module in self.modules.values() for s in module)]
        return {
            "op": "load",
            "steps": [None if s in skipped else self._step(s) for s in self.statements],
            "given": dict(self.given),
            "modules": {name: [s.compiled for s in body] for name, body in self.modules.items()},
            "files": dict(self.files),
            "sources": {statement.label: statement.source for statement in every},
        }

    def _step(self, statement: Statement) -> tuple[bytes, bool, list[str], list[str]] | None:
        """The code, whether it could hang, the names it may not touch, and those it may rewrap."""
        if statement.code is None:
            return None
        imports = isinstance(statement.node, (ast.Import, ast.ImportFrom))
        fixed = [*self.given, *(self.graded if "*" in statement.binds else ())]
        assigned = [n for n, how in statement.binds.items() if how in ("assign", "loop")]
        risky = bool(imports or statement.reads[0] - {"__name__"})
        risky = risky or not isinstance(statement.node, ast.FunctionDef)
        return statement.compiled, risky, fixed, [n for n in assigned if n in self.protected]


class Work:
    """One document, with the files around it and the handout that it began as."""

    def __init__(
        self, document: Document, files: Mapping[str, bytes], handout: Program, everything: bool
    ) -> None:
        self.document, self.files = document, files
        self.handout, self.everything = handout, everything
        self.program = Program(self._statements(), handout.graded)

    def _statements(self) -> list[Statement]:
        cells = self.document.cells
        code = {
            cell.label: statements_in(cell.source, cell.label)
            for cell in cells
            if cell.kind == "code" and not _WRITEFILE.match(cell.source)
        }
        bound = {name for found in code.values() for s in found for name in s.binds}
        for cell in cells:
            # An answer that is only written to a file, or was turned into text by a stray key.
            if cell.label not in code and "def " in cell.source:
                names = set(_DEFINES.findall(cell.source))
                if names and not names & bound:
                    found = statements_in(cell.source, cell.label)
                    code[cell.label] = () if any(s.broken for s in found) else found
        return [statement for cell in cells for statement in code.get(cell.label, ())]

    def without(self, unwanted: Collection[Statement]) -> Work:
        other = Work(self.document, self.files, self.handout, self.everything)
        kept = [statement for statement in self.program.statements if statement not in unwanted]
        other.program = Program(kept, self.handout.graded)
        return other

    def definitions(self, name: str) -> list[Statement]:
        found = (self.program.statements[index] for index in self.program.binders(name))
        return [s for s in found if s.binds[name] == "def" and not s.broken]

    def written(self, name: str) -> bool:
        """Whether the document has anything for this name that the handout did not."""
        stubs = {self.handout.statements[index].text for index in self.handout.binders(name)}
        statements = (self.program.statements[index] for index in self.program.binders(name))
        return any(s.broken or s.text not in stubs for s in statements)

    def plan(self, names: Collection[str], given: Mapping[str, str] | None = None) -> Plan:
        program, held = self.program, frozenset(given or ())
        chosen: set[int] = set()
        read: set[str] = set()
        for name in names:
            indices, reads = program.needs(name, held)
            chosen |= indices
            read |= reads
        if self.everything:
            chosen = set(range(program.end))
        statements = [*self._lost(read), *(program.statements[index] for index in sorted(chosen))]
        imported = {
            n for s in statements for n, how in s.binds.items() if how in ("import", "module")
        }
        modules = self._modules(statements)
        return Plan(
            statements,
            frozenset(program.defined | imported),
            frozenset(name for name in program.graded if self.definitions(name)),
            given or {},
            modules,
            self._data(statements + [s for body in modules.values() for s in body]),
        )

    def _lost(self, names: set[str]) -> list[Statement]:
        """The handout's own imports and helpers, where the student deleted their cell."""
        handout, graded = self.handout, frozenset(self.handout.graded)
        indices: set[int] = set()
        for name in (names & handout.touching.keys()) - graded:
            ways = {handout.statements[index].binds[name] for index in handout.binders(name)}
            own = {self.program.statements[i].binds[name] for i in self.program.binders(name)}
            if ways <= {"def", "module", "import"} and not own:
                indices |= handout.needs(name, graded)[0]
        return [handout.statements[index] for index in sorted(indices)]

    @cached_property
    def _helper_sources(self) -> dict[str, bytes]:
        """Scripts beside the document, by every dotted name under which they might be imported."""
        home = posixpath.dirname(self.document.name)
        scripts = {n: d for n, d in self.files.items() if n.endswith(".py") and len(d) < 500_000}
        scripts.pop(self.document.name, None)
        for cell in self.document.cells:
            if cell.kind == "code" and (match := _WRITEFILE.match(cell.source)):
                scripts[posixpath.join(home, match[1])] = cell.source[match.end() :].encode()
        found: dict[str, bytes] = {}
        for name in sorted(scripts, key=lambda n: (posixpath.dirname(n) != home, n.count("/"), n)):
            # A learning system renames a file that is uploaded again: helper-1.py, helper (1).py.
            stem = re.sub(r"(-\d+| ?\(\d+\))$", "", name[:-3])
            parts = stem.removesuffix("/__init__").split("/")
            for start in range(len(parts)):
                found.setdefault(".".join(parts[start:]), scripts[name])
        return found

    def _modules(self, statements: list[Statement]) -> dict[str, list[Statement]]:
        """From each helper module, the names that the loaded code mentions."""
        modules: dict[str, list[Statement]] = {}
        for _ in range(5 if self._helper_sources else 0):
            loaded = statements + [s for body in modules.values() for s in body]
            words = {
                word for source in {s.source for s in loaded} for word in _WORD.findall(source)
            }
            wanted = [name for name in self._helper_sources if set(name.split(".")) <= words]
            before, modules = modules, {}
            for name in wanted[:20]:
                label = name.rpartition(".")[2] + ".py"
                helper = Program(statements_in(decode(self._helper_sources[name]), label))
                names = helper.defined & words
                outside = {w for s in loaded if s.label != label for w in _WORD.findall(s.text)}
                names |= helper.touching.keys() & outside
                indices = sorted({index for n in names for index in helper.needs(n)[0]})
                modules[name] = [helper.statements[i] for i in indices if helper.statements[i].code]
            if list(map(len, before.values())) == list(map(len, modules.values())):
                break
        return modules

    def _data(self, statements: list[Statement]) -> dict[str, bytes]:
        """The student's other files that the loaded code names."""
        if len(self.files) < 2:
            return {}
        home, found, size = posixpath.dirname(self.document.name), {}, 0
        for name in sorted({n for s in statements for n in _FILE_NAME.findall(s.text)}):
            name = posixpath.normpath(name)
            data = self.files.get(posixpath.join(home, name))
            inside = not name.startswith(("/", "..", "data/"))
            if data is not None and inside and (size := size + len(data)) <= MAX_OWN_DATA:
                found[name] = data
        return found

    def syntax_errors(self, name: str) -> list[Statement]:
        """Broken lines in or right after the definitions that `name` needs."""
        statements, found = self.program.statements, []
        for index in sorted(self.program.needs(name)[0]):
            if statements[index].code is None:
                found.append(statements[index])
            elif isinstance(statements[index].node, DEFINITIONS):
                for after in statements[index + 1 : index + 2]:
                    if after.label == statements[index].label and after.code is None:
                        found += [after] if not after.binds else []
        return found
