"""One student's notebook or script, and the plans by which it can be loaded."""

from __future__ import annotations

import ast
import re
import sys
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from autograder.files import decode

from .handout import LABEL, Handout
from .layout import Layout
from .modules import Module, OwnFiles, module_name, needed_statements, read_module
from .notebook import Document
from .plan import Plan
from .program import Needs, Program
from .statements import Statement, statements_in

_LAZY_ANNOTATIONS = re.compile(r"^from __future__ import .*annotations", re.M)


class StudentCode:
    """One document, with the files around it and the handout that it began as."""

    def __init__(
        self,
        document: Document,
        files: Mapping[str, bytes],
        handout: Handout,
        questions: Mapping[str, Sequence[str]],
    ) -> None:
        """`questions` gives, by question id, the names that its checks take from the code."""
        self.document, self.handout, self.questions = document, handout, questions
        self.layout = Layout(document, handout)
        self.own_files = OwnFiles(document, files, handout.files)
        self.program = Program(self.layout.statements, handout.program.graded)
        dotted = (name for names in questions.values() for name in names if "." in name)
        self.graded_modules = sorted({name.rpartition(".")[0] for name in dotted})

    @cached_property
    def modules(self) -> dict[str, Module]:
        return self.own_files.modules(self.graded_modules)

    @property
    def sources(self) -> dict[str, str]:
        """All the code that may run, by the label that feedback uses for it."""
        cells = {cell.label: cell.source for cell in self.document.cells if cell.kind == "code"}
        return cells | {module.path: module.source for module in self.modules.values()}

    def locate(self, name: str) -> tuple[Program, str]:
        """Return the program in which a graded name stands, and its name there."""
        module, _, bare = name.rpartition(".")
        if not module:
            return self.program, name
        return self.modules[module].program if module in self.modules else Program([]), bare

    def definitions(self, name: str) -> list[Statement]:
        """Return the `def` and `class` statements of a graded name that are valid Python."""
        program, bare = self.locate(name)
        found = (program.statements[index] for index in program.binders(bare))
        return [s for s in found if s.binds[bare] == "def" and s.code]

    def assignments(self, name: str, question: str) -> list[Statement]:
        """Return the statements in a question's own cells that give a variable a fresh value."""
        fresh = (s for s in self.work_above(question) if s.binds.get(name) == "assign" and s.code)
        return [s for s in fresh if name not in s.reads_now and not s.text.endswith("...")]

    def from_on(self, first: Statement, name: str) -> list[Statement]:
        """Return a statement, and those below it that bind or change `name`."""
        touching = [self.program.statements[index] for index in self.program.touching[name]]
        return touching[touching.index(first) :]

    def is_written(self, name: str) -> bool:
        """Return whether the student has anything for this name that the handout did not."""
        program, bare = self.locate(name)
        original, module = self.handout.program, name.rpartition(".")[0]
        for path, data in self.handout.files.items() if module else ():
            if path.endswith(".py") and module_name(path) == module:
                original = read_module(module, path, decode(data)).program
        stubs = {original.statements[index].text for index in original.touching.get(bare, ())}
        own = (program.statements[index] for index in program.binders(bare))
        return any(s.problem or s.text not in stubs for s in own) or self._is_changed(name, stubs)

    def _is_changed(self, name: str, stubs: Collection[str]) -> bool:
        """Return whether a statement of the student's own sets an item or attribute of `name`."""
        changers = (self.program.statements[i] for i in self.program.touching.get(name, ()))
        return any(s.changes.get(name) == "set" and s.text not in stubs for s in changers)

    def is_replaced(self, name: str, question: str) -> bool:
        """Return whether the student defined a function again below its check cell."""

        def definitions(program: Program) -> list[int]:
            return [i for i in program.binders(name) if _defines(program.statements[i], name)]

        at, statements = self.layout.checkpoint(question) or 0, self.program.statements
        checked = [statements[i].text for i in definitions(self.program) if i < at][-1:]
        later = [statements[i].text for i in definitions(self.program) if i >= at]
        handout_at = self.handout.checkpoints.get(question, self.handout.program.end)
        intended = any(index >= handout_at for index in definitions(self.handout.program))
        return bool(later) and later[-1:] != checked and not intended

    def is_redefined_in_handout(self, name: str) -> bool:
        return len(self.handout.program.binders(name)) > 1

    def needs(self, name: str, given: frozenset[str] = frozenset()) -> Needs:
        """Return what a name needs at the check cell of the first question that uses it."""
        question = next((q for q, names in self.questions.items() if name in names), "")
        return self.program.needs(name, given, self.layout.checkpoint(question))

    def reached(self, names: Iterable[str]) -> set[str]:
        """Return the undotted names that `names` seem to use, through every module."""
        found = {name.rpartition(".")[2] for name in names}
        found.update(*(self.needs(name).names for name in list(found)))
        programs = [self.program, *(module.program for module in self.modules.values())]
        pending = list(found) if self.modules else []
        while pending:
            name = pending.pop()
            for program in programs:
                for index in program.needs(name).indices if program.binders(name) else ():
                    statement = program.statements[index]
                    pending += (new := (statement.reads | statement.attributes) - found)
                    found |= new
        return found

    def shortcut(
        self,
        names: Collection[str],
        given: Mapping[str, str] | None = None,
        without: Collection[Statement] = (),
    ) -> Plan:
        """Return a plan of only what `names` seem to need, as if `without` were not there."""
        held, program = frozenset(given or ()), self.program
        if without:
            left_out = set(without)
            program = Program([s for s in program.statements if s not in left_out], program.graded)
        needs = [program.needs(n, held) if without else self.needs(n, held) for n in names]
        chosen = {program.statements[index] for each in needs for index in each.indices}
        indices = [i for i, s in enumerate(self.program.statements) if s in chosen]
        before = self._deleted({name for each in needs for name in each.names})
        sources = {name: module.source for name, module in self.modules.items()}
        modules = {
            name: needed_statements(
                module,
                [self.document.code, *names, *(text for n, text in sources.items() if n != name)],
            )
            for name, module in self.modules.items()
            if name.partition(".")[0] not in sys.stdlib_module_names or name in self.graded_modules
        }
        return self._plan(before, indices, modules, given or {}, plain=False)

    def plain(self, given: Mapping[str, str] | None = None, as_main: bool = True) -> Plan:
        """Return a plan that runs everything in order, as a main program or as an import."""
        modules = {name: module.program.statements for name, module in self.modules.items()}
        return self._plan([], self._plain_indices(as_main), modules, given or {}, plain=True)

    def plain_stop(self, question: str, as_main: bool = True) -> int | None:
        """Return how many statements of a plain run stand above a question's check cell."""
        at = self.layout.checkpoint(question)
        if at is None:
            return None
        return len(self.graded_modules) + bisect_left(self._plain_indices(as_main), at)

    def unreached(self, failed: Collection[Statement]) -> frozenset[Statement]:
        """Return what Python skips after errors: the rest of the cell, or of the script."""
        cells = [section.statements for section in self.layout.sections]
        found: list[Statement] = []
        for statements in cells if self.document.notebook else [self.layout.statements]:
            errors = (n for n, s in enumerate(statements) if s in failed and not s.imports)
            found += statements[next(errors, len(statements)) + 1 :]
        return frozenset(found)

    def work_above(self, question: str) -> list[Statement]:
        """Return the statements between a question's check cell and the one before it."""
        end = self.layout.checkpoint(question) or self.program.end
        earlier = [at for q in self.questions if (at := self.layout.checkpoint(q)) and at < end]
        return self.layout.statements[max(earlier, default=0) : end]

    def _plain_indices(self, as_main: bool) -> list[int]:
        """Return the statements that a plain run executes."""
        return [
            index
            for index, statement in enumerate(self.program.statements)
            if statement.as_main in (None, as_main) and index not in self.layout.unneeded
        ]

    def _plan(
        self,
        before: list[Statement],
        indices: list[int],
        modules: Mapping[str, Sequence[Statement]],
        given: Mapping[str, str],
        plain: bool,
    ) -> Plan:
        imports = [
            s for name in self.graded_modules for s in statements_in(f"import {name}", LABEL)
        ]
        statements = [*before, *(self.program.statements[index] for index in indices)]
        sections = [self.layout.section_numbers[index] for index in indices]
        cells = [
            "" if number == previous else self.layout.sections[number].cell.source
            for previous, number in zip([None, *sections], sections)
        ]
        restored = self._restored(indices, given, plain)
        offset = len(imports) + len(before)
        return Plan(
            statements=[*imports, *statements],
            cells=[""] * offset + cells,
            plain=plain,
            # The shortcut forgives an annotation that names a missing library.
            lazy_annotations=not plain or bool(_LAZY_ANNOTATIONS.search(self.document.code)),
            modules=modules,
            module_paths={name: module.path for name, module in self.modules.items()},
            lazy_modules=frozenset(
                name
                for name, module in self.modules.items()
                if not plain or _LAZY_ANNOTATIONS.search(module.source)
            ),
            packages=sorted({name.partition(".")[0] for name in self.graded_modules}),
            files=self.own_files.data,
            graded=frozenset(() if plain else filter(self.definitions, self.program.graded)),
            protected=frozenset() if plain else self.program.protected,
            given=given,
            restored={offset + position: names for position, names in restored.items()},
        )

    def _restored(
        self, indices: list[int], given: Collection[str], plain: bool
    ) -> dict[int, list[str]]:
        """Return, by position in `indices`, the given names to put back after that statement."""
        restored: dict[int, list[str]] = {}
        for name in given:
            end = self.program.end
            if plain and name not in self.program.graded:
                # Below its check cell, later answers may change a variable on purpose.
                owner = next((q for q, names in self.questions.items() if name in names), "")
                end = self.layout.checkpoint(owner) or end
            above = [position for position, index in enumerate(indices) if index < end]
            touching = {*self.program.touching.get(name, ()), *self.program.binders("*")}
            for position in above:
                if indices[position] in touching or (plain and position == above[-1]):
                    restored.setdefault(position, []).append(name)
        return restored

    def _deleted(self, names: set[str]) -> list[Statement]:
        """Return the handout's own imports and helpers, where the student deleted their cell."""
        handout = self.handout.program
        graded = frozenset(handout.graded)
        indices: set[int] = set()
        for name in names.intersection(handout.protected) - graded:
            if not self.program.binders(name):
                indices |= handout.needs(name, graded).indices
        return [handout.statements[index] for index in sorted(indices)]


def _defines(statement: Statement, name: str) -> bool:
    is_lambda = isinstance(getattr(statement.node, "value", None), ast.Lambda)
    return (statement.binds[name] == "def" or is_lambda) and bool(statement.code)
