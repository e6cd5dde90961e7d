"""Doubts about right answers, which only their source can raise."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..code.leakage import leaks
from ..code.names import changes_to_arguments
from ..code.student_code import StudentCode
from ..records.doubts import Alternative, Cause, Doubt
from ..records.questions import Question
from ..values.topics import Topic


def doubts_from_source(code: StudentCode, question: Question) -> list[Doubt]:
    """Return the faults that a right answer's values cannot show, but its code suggests."""
    return [*_leakage(code, question), *_changed_argument(code, question)]


def _changed_argument(code: StudentCode, question: Question) -> Iterator[Doubt]:
    """Yield a doubt if only the question's words, and no rule, forbid what the function does."""
    if not any(Topic.COPY.name in (c.topics or ()) and not c.keep_inputs for c in question.checks):
        return
    for definition in code.definitions(question.name)[-1:]:
        for node, name in [*changes_to_arguments(definition.node)][:1]:
            reason = (
                f"It is right, but changes its argument in `{name}`, where a copy is asked for."
            )
            evidence = {definition.place: definition.text[:2000]}
            without = Alternative("nothing for it", {question.id: (0.0,) * len(question.checks)})
            yield Doubt(Cause.RULE, reason, "", evidence, ast.unparse(node)[:200], without)


def _leakage(code: StudentCode, question: Question) -> Iterator[Doubt]:
    """Yield a doubt if the student's own work on a variable learns from held-out rows."""
    if not question.held_out:
        return
    answers = frozenset().union(*code.questions.values()) - {question.name}
    shared, given = answers | code.provided, {s.text for s in code.handout.program.statements}
    needed = (
        code.program.statements[n] for n in sorted(code.needs(question.name, answers).indices)
    )
    own = [statement for statement in needed if statement.text not in given]
    held_out = shared.intersection(question.held_out)
    for statement, call, name in [*leaks(own, code.program, shared, set(held_out))][:1]:
        reason = f"It is right, but {statement.place} learns from `{name}`, which has test rows."
        evidence = {statement.place: statement.text[:2000]}
        without = Alternative("nothing for it", {question.id: (0.0,) * len(question.checks)})
        yield Doubt(Cause.LEAKAGE, reason, "", evidence, ast.unparse(call)[:200], without)
