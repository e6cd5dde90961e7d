"""Run a handout's script for pytest as the grader does: each statement failing alone."""

from __future__ import annotations
import __future__

import ast
import os
import sys
import traceback
import types
from typing import Any

from .checking import check_question
from .feedback import Feedback
from .records import checksum, handout_folder, load_manifest, load_question
from .running import stop_fault
from .source import Source, SourceStatement, read_code
from .watchdog import Watchdog


class ScriptRun:
    """The student's script, run once, and the checks on what it defined."""

    def __init__(self) -> None:
        manifest, folder = load_manifest(), handout_folder()
        os.chdir(folder)
        os.environ.setdefault("MPLBACKEND", "Agg")
        sys.path.insert(0, str(folder))
        self.path = folder / f"{manifest.name}.py"
        module = sys.modules["submission"] = types.ModuleType("submission")
        module.__file__ = str(self.path)
        self.namespace: dict[str, Any] = vars(module)
        self.errors: list[str] = []
        """A sentence for each problem with the script, such as a statement that failed."""
        self._source = Source()
        self._variables: dict[str, Feedback] = {}
        if self.path.is_file():
            self._run(read_code(self.path))
            has_modules = any("." in n for q in manifest.questions.values() for n in q.names)
            if checksum(self.path.read_bytes()) == manifest.script_checksum and not has_modules:
                self.errors.append(
                    f"{self.path.name} is as it was handed out. pytest checks that file alone, "
                    "not a notebook or a copy. Save your answers in it."
                )
        else:
            self.errors.append(f"There is no {self.path.name}: put it back, under that name.")

    def check(self, question: str) -> Feedback:
        """Return the feedback at the script's end, or for a variable, below its own cell."""
        above = self._variables.get(question)
        if above and above.passed_all:
            return above
        feedback = self._check(question)
        return feedback if feedback.passed_all else above or feedback

    def _check(self, question: str) -> Feedback:
        source = Source(list(self._source.statements), list(self._source.failures))
        feedback = check_question(load_question(question), self.namespace, source)
        if feedback.interrupted:
            raise KeyboardInterrupt(feedback.text)
        return feedback

    def _run(self, text: str) -> None:
        numbers = {line.strip().removeprefix("# "): n for n, line in enumerate(text.split("\n"), 1)}
        places = {
            question: min(lines)
            for question, entry in load_manifest().questions.items()
            if entry.public
            and (lines := [numbers[mark] for mark in _marks(entry.landmarks) if mark in numbers])
        }
        flags = 0
        for statement in self._source.parse(text, self.path.name):
            for question in [q for q, line in places.items() if line <= statement.node.lineno]:
                self._variables[question] = self._check(question)
                del places[question]
            flags = self._execute(statement, flags)

    def _execute(self, statement: SourceStatement, flags: int) -> int:
        """Run one statement, and return the `__future__` flags for the next."""
        code = compile(ast.Module([statement.node], []), self.path, "exec", flags, True)
        line, problem = statement.node.lineno, ""
        with Watchdog(load_manifest().statement_seconds, self.namespace) as watchdog:
            try:
                exec(code, self.namespace)
            except (Exception, SystemExit) as error:
                problem = traceback.format_exception_only(type(error), error)[-1].strip()
        if watchdog.interrupted:
            raise KeyboardInterrupt(stop_fault(watchdog).frames)
        if watchdog.timed_out:
            problem = f"the time limit of {watchdog.seconds:g} s"
        if problem.startswith("NotImplementedError") or not problem:
            self._source.statements.append(statement)
        else:
            self._source.add_failure([statement], line, problem)
            self.errors.append(f"{self.path.name}, line {line}, stopped with {problem}")
        return flags | code.co_flags & __future__.annotations.compiler_flag


def _marks(landmarks: list[str]) -> list[str]:
    """Return lines as they are looked up: prose is commented out in a script."""
    return [form for line in landmarks for form in (line, line.removeprefix("# "))]
