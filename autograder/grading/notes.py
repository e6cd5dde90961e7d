"""What to tell a student about an answer, besides its verdicts."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from autograder.code.statements import DEFINITIONS, Statement
from autograder.code.student_code import StudentCode
from autograder.diagnosis.wording import first_notes
from autograder.grading.observer import LoadLog
from autograder.grading.readings import QuestionRun
from autograder.records.questions import Fault, Question
from autograder.records.result import CheckResult, Status
from autograder.run.observe import KEEP_THE_NAME
from autograder.values.display import printable


def about_answer(code: StudentCode, question: Question, run: QuestionRun) -> list[str]:
    """Return what the public checks noticed, and which definition was graded if there are two."""
    public = [seen for seen, check in zip(run.seen, question.checks) if not check.hidden]
    found = code.definitions(question.name)
    if len({statement.text for statement in found}) < 2 or code.is_redefined_in_handout(
        question.name
    ):
        return first_notes(public)
    twice = f"`{question.name}` is defined {len(found)} times."
    return [*first_notes(public), f"{twice} The last one, at {found[-1].place}, was graded."]


def about_helpers(
    code: StudentCode, question: Question, helpers: Collection[str], helped: bool
) -> list[str]:
    """Return the note that a question was also tried with right helpers."""
    reached = code.reached(question.names)
    names = [name for name in helpers if helped or name.rpartition(".")[2] in reached]
    listed = " and ".join(f"`{name}`" for name in names)
    note = (
        f"`{question.name or question.id}` relies on your {listed}, which fails its own checks. "
        f"One error costs points once, so this question was also tried with a right {listed}, "
        "and the better score counts."
    )
    return [note] if names else []


def load_problems(code: StudentCode, question: Question, log: LoadLog) -> list[str]:
    """Return a note for each syntax error and failed statement that the question needs."""
    notes = []
    for statement in _syntax_errors(code, question)[:3]:
        assert statement.problem
        number = statement.problem.error_line
        line = "".join(statement.source.split("\n")[number - 1 : number]).strip()[:160]
        notes.append(f"{statement.label}, line {number}: {statement.problem.message}\n    {line}")
    for statement, fault in failed_statements(code, question, log).items():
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


def failed_statements(
    code: StudentCode, question: Question, log: LoadLog
) -> dict[Statement, Fault]:
    """Return the statements that the question needs and that failed, in order."""
    indices = {index for name in question.names for index in code.needs(name).indices}
    needed = [code.program.statements[index] for index in sorted(indices)]
    return {statement: log.failed[statement] for statement in needed if statement in log.failed}


def _syntax_errors(code: StudentCode, question: Question) -> list[Statement]:
    """Return the unparsable lines in, or right after, the definitions that a question needs."""
    found = []
    for name in question.names:
        program, bare = code.locate(name)
        needs = code.needs(name) if program is code.program else program.needs(bare)
        for index in sorted(needs.indices):
            statement = program.statements[index]
            if statement.code is None:
                found.append(statement)
            elif isinstance(statement.node, DEFINITIONS):
                following = program.statements[index + 1 : index + 2]
                same_cell = (after for after in following if after.label == statement.label)
                found += [after for after in same_cell if after.code is None and not after.binds]
    return list(dict.fromkeys(found))
