"""A known mistake as a whole submission: the reference's code with one thing wrong."""

from __future__ import annotations

import ast
import inspect
import re

from autograder.checker.observe import MAIN
from autograder.course.assignment import Assignment
from autograder.course.extract import source_of
from autograder.course.vocabulary import (
    DeclaredMistake,
)


def variant(assignment: Assignment, mistake: DeclaredMistake) -> str:
    name, program = assignment.names[mistake.question], assignment.master.program
    if mistake.variant is None:
        return _edited(assignment, mistake, name)
    reference = program.source(assignment.names.values())
    wrong = source_of(assignment, mistake.variant, mistake.line, secret=True)
    if inspect.isclass(mistake.variant):
        result = f"type({name!r}, (wrong[{MAIN!r}], reference.{name}), {{}})"
    elif assignment.is_variable(name):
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
    return "".join(s.text + "\n" + (patch if s is last else "") for s in assignment.needed())


def _edited(assignment: Assignment, mistake: DeclaredMistake, name: str) -> str:
    if not mistake.name or not mistake.replace or len(mistake.replace) % 2:
        assignment.refuse(
            mistake.line, "give a name and replace=(old, new), or decorate a function."
        )
    program = assignment.master.program
    others = frozenset(assignment.names.values()) - {name}
    texts = {s: s.text for s in assignment.needed()}
    own = [program.statements[index] for index in sorted(program.needs(name, others)[0])]
    for old, new in zip(mistake.replace[::2], mistake.replace[1::2]):
        holders = [s for s in own if old in _code_of(texts[s])]
        count = sum(_code_of(texts[s]).count(old) for s in holders)
        if count != 1:
            assignment.refuse(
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
        assignment.refuse(
            mistake.line, f"after this replacement the code is not Python ({error.msg})."
        )
    return source


def _code_of(text: str) -> str:
    """The text with docstrings blanked, since they often quote the code's own formula."""
    return re.sub(r'""".*?"""', lambda match: " " * len(match[0]), text, flags=re.S)
