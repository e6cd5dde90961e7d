"""What to tell a student about an answer, besides its verdicts."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from ..code.names import DEFINITIONS, methods_of
from ..code.statements import Statement
from ..code.student_code import StudentCode
from ..diagnosis.wording import first_notes
from ..records.questions import Fault, Question
from ..records.result import CheckResult, Status
from ..run.observe import KEEP_THE_NAME
from ..values.display import printable
from .runs import Run


def about_answer(code: StudentCode, run: Run) -> list[str]:
    """Return what the public checks noticed, and which definition was graded if there are two."""
    question = run.question
    notes = first_notes(
        [seen for seen, check in zip(run.seen, question.checks) if not check.hidden]
    )
    module, top, _ = code.handout.split(question.name)
    found = code.definitions(question.name)
    if len({s.text for s in found}) > 1 and len(code.handout.program_of(module).binders(top)) < 2:
        twice = f"`{top}` is defined {len(found)} times."
        notes.append(f"{twice} The last one, at {found[-1].place}, was graded.")
    return notes


def listed(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)


def about_helpers(
    code: StudentCode, question: Question, helpers: Collection[str], helped: bool
) -> list[str]:
    """Return the note that a question is also tried with right helpers."""
    reached = code.reached(question.names)
    names = listed(name for name in helpers if helped or code.handout.split(name).top in reached)
    note = (
        f"`{question.name or question.id}` relies on your {names}, which fails its own checks. "
        f"One error costs points once, so this question is also graded with a right {names}, "
        "and the better score counts."
    )
    return [note] if names else []


def load_problems(code: StudentCode, run: Run) -> list[str]:
    """Return a note for each syntax error and failed statement that the question needs."""
    notes = []
    for statement in syntax_errors(code, run.question)[:3]:
        assert statement.problem
        number = statement.problem.error_line
        line = statement.source_line(number)
        notes.append(f"{statement.label}, line {number}: {statement.problem.message}\n    {line}")
    for statement, fault in failed_statements(code, run).items():
        names = ", ".join(f"`{name}`" for name in list(statement.binds)[:4] if name != "*")
        outcome = f"{names} was not loaded, because" if names else "The statement at"
        notes.append(f"{outcome} {statement.place} failed. {fault.text}")
    return [printable(note) for note in notes[:5]]


def with_cause_if_missing(code: StudentCode, check: CheckResult) -> CheckResult:
    """Return a check that blames a missing name on code that failed to load, not on a renaming."""
    if check.status is not Status.MISSING or not check.failure:
        return check
    program, name = code.locate(check.failure.problem.lstrip("`").partition("`")[0])
    if not program.binders(name):
        return check
    problem = check.failure.problem.replace(KEEP_THE_NAME, "The code that defines it did not run.")
    return replace(check, failure=replace(check.failure, problem=problem))


def failed_statements(code: StudentCode, run: Run) -> dict[Statement, Fault]:
    """Return the statements that a run's question needs and that failed, in order."""
    failed = run.observer.log.failed
    return {s: failed[s] for s in code.needed(run.question.names) if s in failed} if failed else {}


def syntax_errors(code: StudentCode, question: Question) -> list[Statement]:
    """Return the unparsable lines in, or right after, the definitions that a question needs."""
    needed = set(code.needed(question.names))
    own_method = code.handout.split(question.name).method
    found = []
    for program in (code.program, *(module.program for module in code.modules.values())):
        above: Statement | None = None
        for statement in program.statements:
            if statement.problem is None and (statement not in needed or statement.code):
                is_definition = isinstance(statement.node, DEFINITIONS)
                above = statement if is_definition and statement in needed else None
            elif statement in needed:
                found.append(statement)
            elif above and above.label == statement.label and not statement.binds:
                broken = [
                    n for n, m in methods_of(above.node).items() if m.lineno == statement.line
                ]
                found += [statement] * (not own_method or broken in ([], [own_method]))
    return found
