"""Variants of the master: the reference's code with some statements replaced."""

from __future__ import annotations

import ast
import inspect
import json
import re
from collections.abc import Mapping

from autograder.code.statements import Statement
from autograder.course.assignment import Assignment
from autograder.course.extract import source_of
from autograder.course.plain_run import edited_modules, edited_source
from autograder.course.vocabulary import DeclaredMistake
from autograder.run.observe import MAIN

Edits = Mapping[Statement, str]
"""The new text of some of the master's statements."""

_STAND_IN = """
def _mistake(live=globals()):
    import types
    reference, wrong = types.ModuleType("reference"), {{"__name__": "wrong"}}
    reference.__package__ = live.get("__package__")
    exec({reference!r}, vars(reference))
    reference.__getattr__ = lambda name: live[name] if name in live else getattr(object, name)
    exec({wrong!r}, wrong)
    return {result}
{name} = _mistake()
"""


def as_submission(assignment: Assignment, edits: Edits | None = None) -> dict[str, bytes]:
    """Return the files that a student who wrote the master's code, so edited, would hand in."""
    master, edits, sources = assignment.master, edits or {}, []
    checked = {q: assignment.check_cell(q, name) for q, name in assignment.names.items()}
    for index, cell in enumerate(master.cells):
        statements = () if cell.skipped else master.statements(cell)
        if any(statement in edits for statement in statements):
            sources.append(edited_source(statements, edits))
        elif statements:
            sources.append(cell.source)
        sources += [f'grader.check("{q}")' for q, at in checked.items() if at == index]
    notebook = {"cells": [{"cell_type": "code", "source": source} for source in sources]}
    files = {module.path: module.source for module in master.modules.values()}
    files |= {f"{master.path.stem}.ipynb": json.dumps(notebook), **edited_modules(master, edits)}
    return {name: text.encode() for name, text in files.items()}


def edits_of(assignment: Assignment, mistake: DeclaredMistake) -> Edits:
    """Return the edits that turn the master into a known mistake."""
    return (_replacements if mistake.variant is None else _stand_in)(assignment, mistake)


def own_statements(assignment: Assignment, question: str) -> list[Statement]:
    """Return the master's statements that make up one question's answer, without its helpers'."""
    master, name = assignment.master, assignment.names[question]
    program, bare = master.locate(name)
    at = assignment.statements_above(question) if program is master.program else None
    others = frozenset(master.locate(other)[1] for other in assignment.names.values()) - {bare}
    own = [program.statements[i] for i in sorted(program.needs(bare, others, at).indices)]
    if program is master.program and assignment.is_variable(name):
        # A variable may be built by statements that never name it.
        cell = master.cells[assignment.check_cell(question, name)]
        own += [s for s in master.statements(cell) if s not in own and master.solution_lines(s)]
    return own


def _stand_in(assignment: Assignment, mistake: DeclaredMistake) -> Edits:
    """Return an edit that rebinds the answer to the mistake's function, class or value."""
    assert mistake.variant
    full_name = assignment.names[mistake.question]
    program, name = assignment.master.locate(full_name)
    if not name:
        mistake.refuse("say which answer this stands in for, with question(ID, name=...).")
    variable = assignment.is_variable(full_name)
    functions = {
        assignment.master.locate(n)[1]
        for n in assignment.names.values()
        if not assignment.is_variable(n)
    }
    if inspect.isclass(mistake.variant):
        result = f"type({name!r}, (wrong[{MAIN!r}], reference.{name}), {{}})"
    elif method := assignment.master.split(full_name).method:
        call = f"lambda self, *a, **k: wrong[{MAIN!r}](reference, *a, **k)"
        result = f"type({name!r}, (reference.{name},), {{{method!r}: {call}}})"
    elif variable:
        result = f"wrong[{MAIN!r}](reference)"
    else:
        result = f"lambda *a, **k: wrong[{MAIN!r}](reference, *a, **k)"
    # Functions are defined afresh, or the reference's own would call the mistake.
    reference = program.source(functions)
    wrong = source_of(mistake.variant, mistake, secret=True)
    last = program.statements[program.binders(name)[-1]]
    if variable:
        last = max(own_statements(assignment, mistake.question), key=program.statements.index)
    patch = _STAND_IN.format(reference=reference, wrong=wrong, result=result, name=name)
    return {last: last.runnable + patch}


def _replacements(assignment: Assignment, mistake: DeclaredMistake) -> Edits:
    if not mistake.name or not mistake.replace or len(mistake.replace) % 2:
        mistake.refuse("give a name and replace=(old, new), or decorate a function.")
    texts = {s: s.runnable for s in own_statements(assignment, mistake.question)}
    for old, new in zip(mistake.replace[::2], mistake.replace[1::2]):
        holders = [s for s, text in texts.items() if old in _without_docstrings(text)]
        count = sum(_without_docstrings(texts[s]).count(old) for s in holders)
        if count != 1:
            name = assignment.names[mistake.question] or mistake.question
            mistake.refuse(
                f"{old!r} occurs {count} times in the solution of '{name}'. Quote text that "
                "occurs once."
            )
        text = texts[holders[0]]
        at = _without_docstrings(text).index(old)
        texts[holders[0]] = text[:at] + new + text[at + len(old) :]
    edits = {statement: text for statement, text in texts.items() if text != statement.runnable}
    try:
        ast.parse("\n".join(edits.values()))
    except SyntaxError as error:
        mistake.refuse(f"after this replacement the code is not Python ({error.msg}).")
    return edits


def _without_docstrings(text: str) -> str:
    """Return the text with docstrings blanked, since they often quote the code's own formula."""
    return re.sub(r'""".*?"""', lambda match: " " * len(match[0]), text, flags=re.S)
