"""One student's notebook or script: what it holds for each answer, and the plans that load it."""

from __future__ import annotations

import ast
import re
import sys
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from .data_paths import with_data_paths
from .handout import LABEL, Handout
from .layout import Layout
from .modules import Module, OwnFiles, needed_statements
from .names import methods_of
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
        modules = {handout.split(name).module for names in questions.values() for name in names}
        self.graded_modules = sorted(modules - {""})
        self._mended: dict[Statement, Statement] = {}

    @cached_property
    def modules(self) -> dict[str, Module]:
        return self.own_files.modules(self.graded_modules)

    @cached_property
    def provided(self) -> frozenset[str]:
        """The names that the handout defines, apart from the answers."""
        handout = self.handout.program
        answers = set().union(*self.questions.values()) - handout.protected
        return frozenset(handout.bound).difference(answers, handout.graded)

    @property
    def sources(self) -> dict[str, str]:
        """All the code that may run, by the label that feedback uses for it."""
        cells = {cell.label: cell.source for cell in self.document.cells if cell.kind == "code"}
        return cells | {module.path: module.source for module in self.modules.values()}

    # What it holds

    def locate(self, name: str) -> tuple[Program, str]:
        """Return the program in which a graded name stands, and its top-level name there."""
        module, top, _ = self.handout.split(name)
        if not module:
            return self.program, top
        return self.modules[module].program if module in self.modules else Program([]), top

    def definitions(self, name: str) -> list[Statement]:
        """Return the `def` and `class` statements of a graded name that are valid Python."""
        program, top = self.locate(name)
        found = (program.statements[index] for index in program.binders(top))
        return [s for s in found if s.binds[top] == "def" and s.code]

    def assignments(self, name: str, question: str) -> list[Statement]:
        """Return the statements in a question's own cells that give a variable a fresh value."""
        fresh = (s for s in self.work_above(question) if s.binds.get(name) == "assign" and s.code)
        return [s for s in fresh if name not in s.reads_now and not s.text.endswith("...")]

    def is_written(self, name: str) -> bool:
        """Return whether the student has anything for this name that the handout did not."""
        (module, top, method), program = self.handout.split(name), self.locate(name)[0]

        def form(statement: Statement) -> str:
            node = methods_of(statement.node).get(method)
            return ast.dump(node) if node else statement.text

        stubs = set(map(form, self.handout.program_of(module).touched_by(top)))
        own = (s for s in program.touched_by(top) if top in s.binds or s.changes.get(top) == "set")
        return any(s.problem or form(s) not in stubs for s in own)

    def is_replaced(self, name: str, question: str) -> bool:
        """Return whether the student defined a function again below its check cell."""
        top = name.partition(".")[0]

        def definitions(program: Program) -> list[int]:
            return [i for i in program.binders(top) if _defines(program.statements[i], top)]

        at, statements = self.layout.checkpoint(question) or 0, self.program.statements
        checked = [statements[i].text for i in definitions(self.program) if i < at][-1:]
        later = [statements[i].text for i in definitions(self.program) if i >= at]
        handout_at = self.handout.checkpoints.get(question, self.handout.program.end)
        intended = any(index >= handout_at for index in definitions(self.handout.program))
        return bool(later) and later[-1:] != checked and not intended

    def work_above(self, question: str) -> list[Statement]:
        """Return the statements between a question's check cell and the one before it."""
        end = self.layout.checkpoint(question) or self.program.end
        earlier = [at for q in self.questions if (at := self.layout.checkpoint(q)) and at < end]
        return self.layout.statements[max(earlier, default=0) : end]

    # What an answer needs

    def needs(self, name: str, given: frozenset[str] = frozenset()) -> Needs:
        """Return what a name needs of this file, at the first check cell that uses it."""
        return self.program.needs(name.partition(".")[0], given, self._first_checkpoint(name))

    def reached(self, names: Iterable[str]) -> set[str]:
        """Return the undotted names that `names` seem to use, through every module."""
        return self._reach(names)[0]

    def needed(self, names: Iterable[str]) -> list[Statement]:
        """Return the statements that `names` seem to need, in this file and in every module."""
        return self._reach(names)[1]

    def _reach(self, names: Iterable[str]) -> tuple[set[str], list[Statement]]:
        found: set[str] = set()
        statements: list[Statement] = []
        for name in names:
            module, top, _ = self.handout.split(name)
            needs = Needs(set(), {top}) if module else self.needs(name)
            found |= needs.names
            statements += [self.program.statements[index] for index in sorted(needs.indices)]
        if self.modules:  # a name is followed into every module that binds it
            found.update(*(statement.attributes for statement in statements))
        pending = sorted(found) if self.modules else []
        while pending:
            name = pending.pop()
            for program in (module.program for module in self.modules.values()):
                for index in sorted(program.needs(name).indices) if program.binders(name) else ():
                    statements.append(statement := program.statements[index])
                    pending += sorted(new := (statement.reads | statement.attributes) - found)
                    found |= new
        return found, list(dict.fromkeys(statements))

    def _first_checkpoint(self, name: str) -> int | None:
        question = next((q for q, names in self.questions.items() if name in names), "")
        return self.layout.checkpoint(question)

    # The two readings

    def rescue(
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
        needs = [
            program.needs(name.partition(".")[0], held) if without else self.needs(name, held)
            for name in names
        ]
        chosen = {program.statements[index] for each in needs for index in each.indices}
        read = {name for each in needs for name in each.names}
        if self.lacks_data(names, program):
            # No plain run had the data, and a slice would miss what changes a variable in place.
            chosen |= self._above_variables(names).difference(without)
            read.update(*(statement.reads for statement in chosen))
        before = self._deleted(read, program)
        indices = [i for i, s in enumerate(self.program.statements) if s in chosen]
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

    def lacks_data(self, names: Collection[str], program: Program | None = None) -> bool:
        """Return whether the code above a variable uses something that the rescue puts back."""
        bound = (program or self.program).bound
        return any(
            self._with_data_paths(s) is not s or (s.reads & self.provided).difference(bound)
            for s in self._above_variables(names)
        )

    def plain(self, given: Mapping[str, str] | None = None, *, strict: bool = False) -> Plan:
        """Return a plan that runs everything in order.

        With `strict`, a notebook runs as in Jupyter and a script as when it is imported.
        """
        modules = {name: module.program.statements for name, module in self.modules.items()}
        return self._plan([], self.layout.to_run(strict), modules, given or {}, True, strict)

    def plain_stop(self, question: str, *, strict: bool = False) -> int | None:
        """Return how many statements of a plain run stand above a question's check cell."""
        at = self.layout.checkpoint(question)
        if at is None:
            return None
        return len(self.graded_modules) + bisect_left(self.layout.to_run(strict), at)

    def _plan(
        self,
        before: list[Statement],
        indices: list[int],
        modules: Mapping[str, Sequence[Statement]],
        given: Mapping[str, str],
        plain: bool,
        strict: bool = False,
    ) -> Plan:
        imports = [
            s for name in self.graded_modules for s in statements_in(f"import {name}", LABEL)
        ]
        own = [self.program.statements[index] for index in indices]
        statements = [*before, *(own if plain else map(self._with_data_paths, own))]
        sections = [self.layout.section_numbers[index] for index in indices]
        cells = [
            "" if number == previous else self.layout.sections[number].cell.source
            for previous, number in zip([None, *sections], sections)
        ]
        restored = self._restored(indices, given, plain)
        offset = len(imports) + len(before)
        return Plan(
            statements=[*imports, *statements],
            cells=[statement.text for statement in imports] + [""] * len(before) + cells,
            plain=plain,
            # The rescue forgives an annotation that names a missing library.
            lazy_annotations=not plain or bool(_LAZY_ANNOTATIONS.search(self.document.code)),
            strict=strict,
            modules=modules,
            module_paths={name: module.path for name, module in self.modules.items()},
            lazy_modules=frozenset(
                name
                for name, module in self.modules.items()
                if not plain or _LAZY_ANNOTATIONS.search(module.source)
            ),
            graded_modules=self.graded_modules,
            files=self.own_files.data,
            graded=frozenset(() if plain else filter(self.definitions, self.program.graded)),
            protected=frozenset() if plain else self.program.protected,
            given=given,
            restored={offset + position: names for position, names in restored.items()},
        )

    def _above_variables(self, names: Collection[str]) -> set[Statement]:
        """Return what a plain run executes above the check cells of the variables among `names`."""
        program = self.program
        variables = (name for name in names if "." not in name and name not in program.functions)
        end = max((self._first_checkpoint(name) or program.end for name in variables), default=0)
        return {program.statements[index] for index in self.layout.to_run(False) if index < end}

    def _with_data_paths(self, statement: Statement) -> Statement:
        """Return a statement as the rescue runs it: always the same one, since logs name it."""
        if self.handout.data_paths and statement not in self._mended:
            usable = self.handout.usable_paths.union(self.own_files.data)
            self._mended[statement] = with_data_paths(statement, self.handout.data_paths, usable)
        return self._mended.get(statement, statement)

    def _restored(
        self, indices: list[int], given: Collection[str], plain: bool
    ) -> dict[int, list[str]]:
        """Return, by position in `indices`, the given names to put back after that statement."""
        restored: dict[int, list[str]] = {}
        for name in given:
            (module, top, _), end = self.handout.split(name), self.program.end
            if plain and top not in self.program.graded:
                # Below its check cell, later answers may change a variable on purpose.
                end = self._first_checkpoint(name) or end
            above = [] if module else [at for at, index in enumerate(indices) if index < end]
            touching = {*self.program.touching.get(top, ()), *self.program.binders("*")}
            for position in above:
                if indices[position] in touching or (plain and position == above[-1]):
                    restored.setdefault(position, []).append(name)
        return restored

    def _deleted(self, names: set[str], program: Program) -> list[Statement]:
        """Return the handout's own imports, helpers and data, where `program` has lost them."""
        handout = self.handout.program
        answers = frozenset(handout.graded).union(*self.questions.values()) - self.provided
        indices: set[int] = set()
        for name in names & self.provided:
            if not program.binders(name):
                indices |= handout.needs(name, answers).indices
        return [handout.statements[index] for index in sorted(indices)]


def _defines(statement: Statement, name: str) -> bool:
    is_lambda = isinstance(statement.values.get(name), ast.Lambda)
    return (statement.binds[name] == "def" or is_lambda) and bool(statement.code)
