"""An assignment as its author wrote it: the master and checks.py, checked against each other."""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import os
import re
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from autograder.checker.observe import MAIN
from autograder.course.master import Master, read_master
from autograder.course.vocabulary import (
    DECLARED,
    Declared,
    DeclaredCheck,
    DeclaredMistake,
    DeclaredQuestion,
)
from autograder.errors import AutograderError, suggest
from autograder.files import read_text
from autograder.loading.needs import Program
from autograder.loading.statements import DEFINITIONS, Statement, statements_in

D = TypeVar("D", bound=Declared)

RESERVED = {
    *("student", "raw", "penalty", "total", "status", "unmarked", "submitted"),
    *("name", "email", "sid", "file", "flags"),
}
_VOCABULARY = {"check", "mistake", "question", "compare"}


@dataclass
class Assignment:
    folder: Path
    master: Master
    declared: list[Declared]

    @property
    def checks_path(self) -> Path:
        return self.folder / "checks.py"

    def refuse(self, line: int, problem: str) -> NoReturn:
        raise AutograderError(f"{self.checks_path}, line {line}: {problem}")

    def all(self, kind: type[D], question: str | None = None) -> list[D]:
        return [d for d in self.declared if isinstance(d, kind) and question in (None, d.question)]

    @cached_property
    def names(self) -> dict[str, str]:
        """The name that students define for each question id, in the handout's order."""
        renamed = {d.question: d.name for d in self.all(DeclaredQuestion)}
        checked = {d.question for d in self.all(DeclaredCheck)}
        program = self.master.program
        known = [name for name in program.touching if program.binders(name)]
        for entry in self.declared:
            name = renamed.get(entry.question, entry.question)
            if name not in known:
                self.refuse(
                    entry.line,
                    f"{self.master.path.name} does not define '{name}'. "
                    + suggest(name, [*known, *renamed.keys() - {name}]),
                )
            if entry.question not in checked:
                self.refuse(entry.line, f"'{entry.question}' has no check. Add one with @check.")
            if entry.question in RESERVED or not entry.question.isidentifier():
                self.refuse(
                    entry.line,
                    f"'{entry.question}' cannot be a question id, which is a column of grades.csv. "
                    f"Give it another with question('other_id', name='{name}').",
                )
        names = {question: renamed.get(question, question) for question in sorted(checked)}
        return dict(sorted(names.items(), key=lambda pair: program.binders(pair[1])[-1]))

    def is_variable(self, name: str) -> bool:
        program = self.master.program
        return not any(program.statements[i].binds[name] == "def" for i in program.binders(name))

    @cached_property
    def _checks(self) -> Program:
        return Program(statements_in(read_text(self.checks_path), str(self.checks_path)))

    def source_of(self, function: Callable[..., Any], line: int, secret: bool = False) -> str:
        """A function from checks.py with just what it needs, to run far from the rest."""
        name, program = getattr(function, "__name__", ""), self._checks
        binders = program.binders(name)
        if not binders or "<locals>" in getattr(function, "__qualname__", ""):
            self.refuse(
                line, "an experiment, judge or mistake must be a top-level def in this file."
            )
        index = binders[-1]
        if len(binders) > 1:
            if not secret:
                self.refuse(line, f"'{name}' is defined more than once here. Rename one.")
            index = min(i for i in binders if program.statements[i].node.end_lineno >= line)  # type: ignore[operator]
        own = program.statements[index]
        node = ast.parse(own.text).body[0]
        if secret and isinstance(node, DEFINITIONS):
            node.decorator_list = []
        text = ast.unparse(node) if secret else own.text
        needed = {n for reads in statements_in(text, "")[0].reads for n in reads}
        needed -= _VOCABULARY | {name}
        for other in sorted(needed):
            indices, reads = program.needs(other, frozenset({"compare"}))
            if not secret and reads & {"check", "mistake", "__file__", "autograder"}:
                self.refuse(
                    own.line,
                    f"'{name}' runs beside students' code, but needs '{other}', which is secret "
                    "or reads staff files. Have the check pass what it needs as an input.",
                )
            for foreign in (program.statements[i] for i in indices):
                if (
                    isinstance(foreign.node, ast.ImportFrom)
                    and foreign.node.module == self.folder.name
                ):
                    self.refuse(
                        foreign.line, "do not import the master. Use `code` or `reference`."
                    )
        source = program.source(sorted(needed), frozenset(_VOCABULARY))
        return f"{source}{text}\n{MAIN} = {name}\n"

    def variant(self, mistake: DeclaredMistake) -> str:
        """The reference's code with one mistake in it: a submission like any other."""
        name, program = self.names[mistake.question], self.master.program
        if mistake.variant is None:
            return self._edited(mistake, name)
        reference = program.source(self.names.values())
        wrong = self.source_of(mistake.variant, mistake.line, secret=True)
        if inspect.isclass(mistake.variant):
            result = f"type({name!r}, (wrong[{MAIN!r}], reference.{name}), {{}})"
        elif self.is_variable(name):
            result = f"wrong[{MAIN!r}](reference)"
        else:
            result = f"lambda *a, **k: wrong[{MAIN!r}](reference, *a, **k)"
        patch = (
            "def _mistake():\n"
            "    import types\n"
            "    reference, wrong = types.ModuleType('reference'), {'__name__': 'wrong'}\n"
            f"    exec({reference!r}, vars(reference))\n"
            f"    exec({wrong!r}, wrong)\n"
            f"    return {result}\n"
            f"{name} = _mistake()\n"
        )
        last = program.statements[program.binders(name)[-1]]
        return "".join(s.text + "\n" + (patch if s is last else "") for s in self.needed())

    def needed(self) -> list[Statement]:
        """The reference, without the handout's plots and examples."""
        program = self.master.program
        indices = {index for name in self.names.values() for index in program.needs(name)[0]}
        return [program.statements[index] for index in sorted(indices)]

    def _edited(self, mistake: DeclaredMistake, name: str) -> str:
        if not mistake.name or not mistake.replace or len(mistake.replace) % 2:
            self.refuse(mistake.line, "give a name and replace=(old, new), or decorate a function.")
        program = self.master.program
        others = frozenset(self.names.values()) - {name}
        texts = {s: s.text for s in self.needed()}
        own = [program.statements[index] for index in sorted(program.needs(name, others)[0])]
        for old, new in zip(mistake.replace[::2], mistake.replace[1::2]):
            holders = [s for s in own if old in _code_of(texts[s])]
            count = sum(_code_of(texts[s]).count(old) for s in holders)
            if count != 1:
                self.refuse(
                    mistake.line,
                    f"{old!r} occurs {count} times in the solution of '{name}'. Quote text that "
                    "occurs once.",
                )
            at = _code_of(texts[holders[0]]).index(old)
            texts[holders[0]] = texts[holders[0]][:at] + new + texts[holders[0]][at + len(old) :]
        source = "".join(text + "\n" for text in texts.values())
        try:
            ast.parse(source)
        except SyntaxError as error:
            self.refuse(
                mistake.line, f"after this replacement the code is not Python ({error.msg})."
            )
        return source

    @contextlib.contextmanager
    def running(self, doing: str) -> Iterator[None]:
        """Run the author's code in its own folder, and report its errors by file and line."""
        before = os.getcwd()
        os.chdir(self.folder)
        try:
            yield
        except AutograderError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f for f in frames if f.filename.startswith(str(self.folder))]
            place = f"{own[-1].filename}, line {own[-1].lineno}" if own else str(self.checks_path)
            if isinstance(error, SyntaxError):
                place = f"{error.filename}, line {error.lineno}"
            raise AutograderError(
                f"{place}: {doing} raised {type(error).__name__}: {error}. Mend this line."
            ) from None
        finally:
            os.chdir(before)

    def reference(self) -> types.ModuleType:
        module = types.ModuleType("reference")
        with self.running("the reference"), _registered(module):
            for statement in self.needed():
                exec(statement.code or "", vars(module))
        return module


def _code_of(text: str) -> str:
    """The text with docstrings blanked, since they often quote the code's own formula."""
    return re.sub(r'""".*?"""', lambda match: " " * len(match[0]), text, flags=re.S)


@contextlib.contextmanager
def _registered(module: types.ModuleType) -> Iterator[None]:
    """Dataclasses look their module up while they are being defined."""
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        del sys.modules[module.__name__]


def read_assignment(folder: Path) -> Assignment:
    folder = folder.absolute()
    assignment = Assignment(folder, read_master(folder), [])
    path, module = assignment.checks_path, types.ModuleType("checks")
    if not path.is_file():
        raise AutograderError(f"{path} is missing. `autograder new NAME` writes an example.")
    module.__file__ = str(path)
    linecache.checkcache(str(path))
    with assignment.running("checks.py"), _registered(module):
        exec(compile(read_text(path), path, "exec", dont_inherit=True), vars(module))
    assignment.declared = getattr(module, DECLARED, [])
    if not assignment.names:
        raise AutograderError(f"{path} declares no check. Add one with @check.")
    return assignment
