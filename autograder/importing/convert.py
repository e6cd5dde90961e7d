"""Convert one notebook into an assignment's files and config entry, without writing them."""

from __future__ import annotations

import ast
import importlib.util
import re
import sys
from dataclasses import dataclass
from typing import Any

from autograder.files import decode
from autograder.importing.checks_file import checks_text, function_names
from autograder.importing.config_entry import entry_for
from autograder.importing.lifting.lift import ImportedTest
from autograder.importing.lifting.scope import NotebookScope, statements_of
from autograder.importing.lifting.syntax import walk
from autograder.importing.master_file import master_cells, master_text
from autograder.importing.master_run import MasterRun, settle_tests
from autograder.importing.source import Source, SourceCell
from autograder.importing.support_files import SupportFiles, find_support_files

_SHELL = re.compile(r"(?m)^\s*(?:!|%(?:pip|conda)\b|%%(?:bash|sh|R)\b).*")


@dataclass
class ImportedAssignment:
    name: str
    source: Source
    tests: list[ImportedTest]
    files: dict[str, bytes]
    """By their paths in solutions/NAME/."""
    config_entry: dict[str, Any]


def convert(source: Source, name: str, whole_folder: bool) -> ImportedAssignment:
    """What needs the instructor is added to `source.notes`."""
    support = find_support_files(source, name, whole_folder)
    tests = _standalone_tests(source, support)
    cells = master_cells(source)
    files = support.handed_out | support.grader_only
    for path, data in support.by_students.items():
        if path.endswith(".py"):
            # A module that the master imports is part of it, and students get it with blanks.
            files[path] = f"# BEGIN SOLUTION\n{decode(data).strip()}\n# END SOLUTION\n".encode()
            cells.insert(1, SourceCell("code", f"import {path[:-3].replace('/', '.')}"))
    outcome = settle_tests(source, name, files | {f"{name}.py": master_text(cells).encode()}, tests)
    for cell in cells:
        # Tutorials raise errors on purpose, and both tools go on to the next cell.
        harmless = not (outcome.lacks_something and outcome.problems)
        if harmless and cell.text.strip("\n") in outcome.cell_errors:
            cell.may_fail = True
    if not any(question.points for question in source.questions):
        source.notes.append("Every question is worth 0 points. Give them points in the config.")
    checks = checks_text(name, source, tests)
    libraries = _libraries([*cells, SourceCell("code", checks)], support)
    source.notes += _notes(cells, tests, libraries, outcome)
    files |= {f"{name}.py": master_text(cells).encode(), "checks.py": checks.encode()}
    entry = entry_for(source, support, libraries, outcome.slowest_seconds)
    return ImportedAssignment(name, source, tests, files, entry)


def _standalone_tests(source: Source, support: SupportFiles) -> list[ImportedTest]:
    scope = NotebookScope(source.cells, support.modules(), source.tool == "nbgrader")
    tests = []
    for cell in source.cells:
        scope.add_cell(cell)
        if question := cell.question:
            tests += [ImportedTest(question, test, scope.add_test(test)) for test in question.tests]
    return tests


def _libraries(cells: list[SourceCell], support: SupportFiles) -> list[str]:
    """Return the names of the libraries that the cells and the modules import."""
    modules = support.modules()
    cells = [*cells, *(SourceCell("code", text) for text in modules.values())]
    paths = {"numpy"}
    for node in walk(statement for cell in cells for statement in statements_of(cell)):
        if isinstance(node, ast.Import):
            paths.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            paths.add(node.module or "")
    own = {"autograder", "otter", *(module.partition(".")[0] for module in modules)}
    return sorted({path.partition(".")[0] for path in paths} - own - sys.stdlib_module_names)


def _notes(
    cells: list[SourceCell], tests: list[ImportedTest], libraries: list[str], outcome: MasterRun
) -> list[str]:
    notes = []
    if missing := [library for library in libraries if not importlib.util.find_spec(library)]:
        notes.append(
            f"Not installed here: {', '.join(missing)}. Install what the assignment needs beside "
            "the grader, then delete the assignment and import it again."
        )
    if commands := [c for cell in cells if cell.kind == "code" for c in _SHELL.findall(cell.text)]:
        notes.append(
            f"Grading runs no shell commands, such as `{commands[0].strip()[:60]}`. "
            "If they download a file, put it in the assignment's data/ folder."
        )
    if outcome.stopped:
        notes.append(f"The tests could not be tried on the master. {outcome.stopped}")
    notes += [f"In the master, {error}" for error in outcome.cell_errors.values()]
    for test in tests:
        if problem := outcome.problems.get(function_names(test)[1]):
            notes.append(f"The master fails {test.place}: {' '.join(problem.split())[:200]}")
    return notes
