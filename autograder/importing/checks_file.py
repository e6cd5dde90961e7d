"""Write imported tests as the text of checks.py."""

from __future__ import annotations

import ast
import inspect
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable
from typing import Any

from autograder.errors import AutograderError
from autograder.importing.lifting import helpers
from autograder.importing.lifting.libraries import Imports
from autograder.importing.lifting.lift import ImportedTest
from autograder.importing.lifting.recorded import PARTIAL_CREDIT
from autograder.importing.lifting.scope import HELPERS
from autograder.importing.lifting.syntax import (
    called_name,
    names_read,
    parse_cell,
    statement,
    text_of,
)
from autograder.importing.source import Source

TITLE_LENGTH = 80

_INTRODUCTION = '''"""The checks of {name}, imported from the {tool} notebook {file}.

Each `..._values` function runs in the sandbox and yields what the student's code gives. The
assertions below it run outside, on those values, where the student's code cannot reach them.
"""
'''


def checks_text(name: str, source: Source, tests: list[ImportedTest]) -> str:
    """Return the checks of an assignment, formatted."""
    if not tests:
        return f'"""{name} has no automatic checks: staff mark all of its questions."""\n'
    header = _INTRODUCTION.format(name=name, tool=source.tool, file=source.path.name)
    return _formatted(f"{header}\nfrom autograder import assertions\n{functions_text(tests)}")


def functions_text(tests: list[ImportedTest], decorated: bool = True) -> str:
    """Return the tests' functions, with the imports and helpers that they need."""
    used = _helpers_used(part for test in tests for part in (*test.experiment, *test.judge))
    shared = Imports()
    for node in ast.parse(inspect.getsource(helpers)).body:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            shared.add(node)
    needed = set().union(*(names_read(ast.parse(text)) for text in used))
    shared.forget(shared.targets.keys() - needed)
    functions = [_functions(test, shared, decorated) for test in tests]
    lines = dict.fromkeys(line for text in shared.lines.values() for line in text.split("\n"))
    heading = ["\n# Helpers that the checks above call.\n"] if used else []
    return "\n".join([*lines, *functions, *heading, *used])


def function_names(test: ImportedTest) -> tuple[str, str]:
    """Return the names of a test's experiment and of its check."""
    name = f"{test.question.id}_test_{test.number}"
    return f"{name}_values" if test.judge else name, name


def _helpers_used(statements: Iterable[ast.stmt]) -> list[str]:
    names = set().union(*map(names_read, statements)) & HELPERS
    sources = {
        name: inspect.getsource(getattr(helpers, name)) for name in vars(helpers) if name in HELPERS
    }
    for name in reversed(sources):  # Each helper calls only those above it.
        if name in names:
            names |= names_read(ast.parse(sources[name]))
    return [text for name, text in sources.items() if name in names]


def _functions(test: ImportedTest, shared: Imports, decorated: bool) -> str:
    experiment, check = function_names(test)
    original, parts = test.original, []
    options = [repr(test.question.id)]
    if test.judge:
        parts.append(f"def {experiment}(code):\n{_body(test, test.experiment, shared)}\n")
        options.append(f"run={experiment}")
    else:
        comment = f"Weaker: this runs beside the student's code, since {test.why_kept}."
        parts += ["", *(f"# {line}" for line in textwrap.wrap(comment, 98))]
    if not original.hidden:
        options.append("public=True")
    alike = [other.points for other in test.question.tests if other.hidden == original.hidden]
    if len(set(alike)) > 1:
        options.append(f"weight={original.points:.10g}")
    if original.hint:
        options.append(f"hint={original.hint!r}")
    parts += [f"@assertions({', '.join(options)})"] if decorated else []
    title = _title(test).replace("\\", "\\\\").replace('"', "'")
    parts.append(f'def {check}({"got" if test.judge else "code"}):\n    """{title}"""')
    parts.append(_body(test, test.judge or test.experiment, shared))
    return "\n".join(parts) + "\n"


def _body(test: ImportedTest, statements: list[ast.stmt], shared: Imports) -> str:
    """Return a function's body. Its imports go into `shared`, unless their names are taken."""
    imports = test.standalone.imports
    own: list[ast.stmt] = []
    for name in sorted(names_read(statements) & imports.targets.keys()):
        lines = imports.lines[name].split("\n")
        if shared.targets.get(name, imports.targets[name]) != imports.targets[name]:
            own += map(statement, lines)
            continue
        for line in lines:
            shared.add_line(line)
    code = [
        s for s in statements if not (isinstance(s, ast.Expr) and type(s.value) is ast.Constant)
    ]
    last: Any = getattr(code[-1], "value", None) if code else None
    if called_name(last) == PARTIAL_CREDIT:
        code[-1] = ast.Return(last.args[0])
    function = statement("def function(): pass")
    function.body = [*own, *code] or function.body
    return re.sub(r"(?m)^( +yield )\((.*)\)$", r"\1\2", text_of(function).partition("\n")[2])


def _title(test: ImportedTest) -> str:
    """Students see the titles of hidden checks too, so those say nothing about the test."""
    if test.original.hidden:
        return f"Hidden test {test.number}"
    code = test.original.code.strip()
    statements = parse_cell(code)
    holder = statements[0] if test.original.is_function else ast.Module(statements, [])
    comment = re.match(r"#+ *(\w.*)", code)
    text = ast.get_docstring(holder) or (comment[1] if comment else "")  # type: ignore[arg-type]
    text = test.original.title or text
    if not text and isinstance(holder, ast.FunctionDef):
        text = holder.name.removeprefix("test_").replace("_", " ")
    elif (
        not text
        and "__described__" not in code
        and len(statements) == 1
        and isinstance(statements[0], (ast.Assert, ast.Expr))
    ):
        text = ast.get_source_segment(code, getattr(statements[0], "test", statements[0])) or ""
    text = " ".join(text.split())
    return f"Test {test.number}" + (f": {text}" if 0 < len(text) <= TITLE_LENGTH else "")


def _formatted(text: str) -> str:
    for command in (["check", "--select=I,F541,UP034", "--fix", "--exit-zero"], ["format"]):
        options = ["--isolated", "--no-cache", "--quiet", "--line-length=100", "-"]
        done = subprocess.run(
            [sys.executable, "-m", "ruff", *command, *options],
            input=text,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise AutograderError(f"ruff could not format the checks: {done.stderr.strip()}")
        text = done.stdout
    return text
