"""Write the declarations of imported tests, each with its text as the author wrote it."""

from __future__ import annotations

import json
from typing import Any

from autograder.importing.source import Source, SourceQuestion, SourceTest


def checks_text(name: str, source: Source) -> str:
    """Return the checks of an assignment."""
    if not source.tests:
        return f'"""{name} has no automatic checks: staff mark all of its questions."""\n'
    where = "checks/suite/ holds their files" if source.suite else "edit them here"
    header = (
        f'"""The tests of {name}, imported from {source.tool}. They run as written; {where}."""'
    )
    kinds = ", ".join(sorted({test.kind for _, test in source.tests}))
    declarations = [_declaration(question, test) for question, test in source.tests]
    return "\n\n".join([header, f"from autograder import {kinds}", *declarations]) + "\n"


def _declaration(question: SourceQuestion, test: SourceTest) -> str:
    options = {name: value for name, value in test.options.items() if value or name == "guard"}
    if test.hidden == (test.kind == "cell_test"):  # only a cell is public by default
        options = {"public": not test.hidden, **options}
    if len({other.points for other in question.tests if other.hidden == test.hidden}) > 1:
        options["weight"] = float(f"{test.points:.10g}")
    text = _literal(test.code) if test.kind == "suite_test" else _block(test.code)
    arguments = [_literal(question.id), text, *(f"{k}={_literal(v)}" for k, v in options.items())]
    line = f"{test.kind}({', '.join(arguments)})"
    if max(map(len, (line.partition("\n")[0], line.rpartition("\n")[2]))) <= 100:
        return line
    return "".join([f"{test.kind}(\n", *(f"    {argument},\n" for argument in arguments), ")"])


def _literal(value: Any) -> str:
    is_text = isinstance(value, (str, list))
    return json.dumps(value, ensure_ascii=False) if is_text else repr(value)


def _block(code: str) -> str:
    """Return a string literal in which code reads as it was written."""
    text = f"\n{code.strip(chr(10))}\n"
    for quotes in ('"""', "'''"):
        if quotes not in text:
            return f"r{quotes}{text}{quotes}"
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'"""{escaped}"""'
