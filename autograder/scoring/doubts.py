"""What could change an answer's score, and so goes before staff."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from ..code.names import IMPORTS, root_name
from ..code.statements import Statement
from ..code.student_code import StudentCode
from ..code.version_doubts import recorded_versions, version_doubt
from ..diagnosis import recognise
from ..diagnosis.trials import single_trial
from ..judging.judge import judge
from ..records.doubts import Alternative, Cause, Doubt
from ..records.questions import Observation, Question
from ..records.result import CheckResult, QuestionResult, Status
from .guesses import guesses_in, two_guesses
from .notes import failed_statements, listed, syntax_errors
from .observer import Task
from .readings import Readings
from .runs import Run, broken_rule
from .source_doubts import doubts_from_source
from .timeouts import timed_out

EARLIER_DEFINITIONS = 2
"""How many replaced definitions of a failed answer are tried, to tell staff if one was better."""

_CRASHES = (Status.ERROR, Status.VERSION, Status.CRASH)
_DID_NOT_RUN = (Status.ERROR, Status.MISSING, Status.UNFINISHED)
_NOT_A_LOOKUP = {Status.PASSED, Status.FORGIVEN, Status.NOT_RUN, Status.TIMEOUT, Status.UNJUDGED}


def doubts_about(
    readings: Readings, run: Run, result: QuestionResult, versions: Mapping[str, str], hidden: bool
) -> list[Doubt]:
    """Return the doubts about a question whose best run is `run`. `versions` are the grader's.

    Without `hidden`, they rest on the public checks alone.
    """
    question = run.question
    guessed = two_guesses(question.id, guesses_in(readings.code, question))
    if result.passed:
        found = [*_taken_from_a_library(readings, run)] if hidden else []
        found += doubts_from_source(readings.code, question) if hidden else ()
    elif rule := run.broken_rule:  # it was read from the source, so a person should see it too
        reason = f"It lost its points for a rule. {rule.text}"
        found = [Doubt(Cause.RULE, reason, "", {"The line": rule.code}, rule.code)]
    else:
        found = [
            *_grader_faults(result),
            *_refusal(readings, run, result),
            *_timeout(readings, run, result),
            *_missing_file(readings.code, run, result),
            *_other_version(readings.code, run, result, versions),
        ]
        found += _lookup_table(run, result) if hidden else ()
        found += _better_earlier_definition(readings, run, result) if hidden and not guessed else ()
    return guessed + [replace(doubt, question=question.id) for doubt in found]


def settle_unsure(question: Question, result: QuestionResult) -> QuestionResult:
    """Return the result with only those unsure verdicts that staff need to decide as such."""
    if not any(check.unsure for check in result.checks):
        return result
    doubts = [
        Doubt(Cause.TEST_DISAGREES, verdict.unsure, question.id, {verdict.title: verdict.detail})
        for check, verdict in zip(question.checks, result.checks)
        if check.test and verdict.unsure
    ]
    is_wrong = any(c.status is Status.WRONG and not c.unsure for c in result.checks)
    if not (doubts or is_wrong or result.mistake):
        return result
    checks = [replace(check, unsure="") for check in result.checks]
    return replace(result, checks=checks, doubts=[*result.doubts, *doubts[:1]])


def shared_fault(
    code: StudentCode,
    question: Question,
    helpers: Collection[str],
    checks: Sequence[CheckResult],
    helped: Sequence[CheckResult],
) -> Iterator[Doubt]:
    """Yield a doubt if an answer runs with its wrong helpers, but not with the right ones."""
    pairs = zip(checks, helped)
    if any(own.status is Status.WRONG and other.status in _DID_NOT_RUN for own, other in pairs):
        names = listed(helpers)
        reason = (
            f"It is built on a wrong {names}, and does not run with the right one, "
            "so it may have no fault of its own."
        )
        yield Doubt(Cause.SHARED_FAULT, reason, question.id, _code_of(code, question), names)


def spoilt_data(
    readings: Readings, question: Question, result: QuestionResult, failed: Collection[str]
) -> Iterator[Doubt]:
    """Yield a doubt if an answer fails by a change to given data that a `failed` one shares."""
    code, handout = readings.code, readings.code.handout.program
    if result.passed or readings.key.is_imported_test(question):
        return
    given = code.provided - handout.protected
    not_theirs = {s.text for s in (*handout.statements, *code.work_above(question.id))}
    work = {s for q in failed for s in (*code.work_above(q), *code.needed(code.questions[q]))}
    changes = [
        s
        for s in code.needed(question.names)
        if s in work and s.text not in not_theirs and given.intersection({*s.binds, *s.changes})
    ]
    if changes and sum(scores := _scores_without(readings, question, changes)) > sum(result.scores):
        reason = (
            f"It would score more if {changes[0].place} had not changed the handout's data. "
            "An earlier question with that line has lost points too."
        )
        evidence = {statement.place: statement.text[:2000] for statement in changes[:3]}
        alternative = Alternative("the handout's data", {question.id: scores})
        yield Doubt(Cause.SHARED_FAULT, reason, question.id, evidence, alternative=alternative)


def _scores_without(
    readings: Readings, question: Question, statements: Collection[Statement]
) -> tuple[float, ...]:
    """Return the score of each check if these statements were not there."""
    plan = readings.code.rescue(question.names, without=statements)
    if broken_rule(readings.engine, question, plan, None):
        return (0.0,) * len(question.checks)
    seen = readings.engine.observer(plan).observe([Task(question, c) for c in question.checks])
    return tuple(judge(check, got).score for check, got in zip(question.checks, seen))


def _problems(result: QuestionResult, *statuses: Status) -> list[str]:
    return [c.failure.problem for c in result.checks if c.status in statuses and c.failure]


def _first_line(text: str) -> str:
    return text.partition("\n")[0][:200]


def _grader_faults(result: QuestionResult) -> Iterator[Doubt]:
    if _problems(result, Status.NOT_RUN):
        yield Doubt(Cause.GRADER_FAULT, "The grader ran out of time before every check had run.")
    for problem in _problems(result, Status.UNJUDGED)[:1]:
        yield Doubt(Cause.GRADER_FAULT, f"It counted as wrong, but was not judged. {problem}")


def _refusal(readings: Readings, run: Run, result: QuestionResult) -> Iterator[Doubt]:
    question = run.question
    faults = failed_statements(readings.code, run).values()
    refused = _problems(result, Status.FORBIDDEN)
    refused += [fault.text for fault in faults if fault.kind == Status.FORBIDDEN]
    # Scratch work that the best run left out explains a missing name or file, not a wrong value.
    runs = readings.runs[question.id] if _problems(result, Status.ERROR, Status.MISSING) else []
    actions = (action for each in (run, *runs) for action in each.observer.refusals[question.id])
    refused += [f"It was stopped from {action}." for action in actions]
    for line in map(_first_line, refused[:1]):
        reason = f"It lost points, and the sandbox refused something. {line}"
        yield Doubt(Cause.REFUSAL, reason, "", _code_of(readings.code, question), line)


def _timeout(readings: Readings, run: Run, result: QuestionResult) -> Iterator[Doubt]:
    stopped = [c.failure for c in result.checks if c.status is Status.TIMEOUT and c.failure]
    if stopped:
        evidence = {"Where it was": stopped[0].where, **_code_of(readings.code, run.question)}
        yield Doubt(Cause.TIMEOUT, "It lost points because a call ran out of time.", "", evidence)
    elif late := timed_out(readings.code, run):
        reason = f"It lost points, and the statement at {late[0].place} ran out of time."
        yield Doubt(Cause.TIMEOUT, reason, "", {late[0].place: late[0].text[:2000]})


def _missing_file(code: StudentCode, run: Run, result: QuestionResult) -> Iterator[Doubt]:
    errors = _problems(result, Status.ERROR)
    errors += [fault.text for fault in failed_statements(code, run).values()]
    for line in [_first_line(e) for e in errors if e.startswith("FileNotFoundError")][:1]:
        reason = f"It lost points for want of a file or folder that the student may have. {line}"
        yield Doubt(Cause.FILES, reason, "", _code_of(code, run.question), line)


def _code_of(code: StudentCode, question: Question) -> dict[str, str]:
    program, name = code.locate(question.name)
    return {statement.place: statement.text[:2000] for statement in program.touched_by(name)[-1:]}


def _other_version(
    code: StudentCode, run: Run, result: QuestionResult, versions: Mapping[str, str]
) -> Iterator[Doubt]:
    if not versions:
        return
    question = run.question
    errors = _problems(result, *_CRASHES)
    errors += [f.text for f in failed_statements(code, run).values() if f.kind in _CRASHES]
    errors += [s.problem.message for s in syntax_errors(code, question) if s.problem]
    in_public = not all(check.passed or check.hidden for check in result.checks)
    statements = [*code.needed(question.names), *code.work_above(question.id) * question.variable]
    source = "\n".join(statement.text for statement in dict.fromkeys(statements))
    theirs = recorded_versions(code.own_files.files, code.document)
    if doubt := version_doubt(question.id, errors, in_public, source, theirs, versions):
        yield doubt


def _lookup_table(run: Run, result: QuestionResult) -> Iterator[Doubt]:
    question = run.question
    public = {check.status for check in result.checks if not check.hidden}
    hidden = {check.status for check in result.checks if check.hidden}
    if public != {Status.PASSED} or hidden & _NOT_A_LOOKUP or question.variable:
        return
    passed = [check.passed for check in run.results]
    if any(c.unsure for c in result.checks) or recognise(question, run.seen, passed):
        return
    scores = []
    for check, seen in zip(question.checks, run.seen):
        for number, value in enumerate(seen.values[: len(check.inputs)] if check.hidden else ()):
            scores.append(judge(single_trial(check, number), Observation([value])).score > 0)
        scores += [False] * bool(check.hidden and seen.fault)
    if sum(scores) <= 0.25 * len(scores):
        reason = "It is right on every public trial and hardly any hidden one: a lookup table?"
        without = Alternative("nothing for it", {question.id: (0.0,) * len(result.checks)})
        statements = [s for s in run.observer.plan.all_statements if question.name in s.binds]
        evidence = {statement.place: statement.text[:2000] for statement in statements[-1:]}
        yield Doubt(Cause.LOOKUP_TABLE, reason, "", evidence, alternative=without)


def _taken_from_a_library(readings: Readings, run: Run) -> Iterator[Doubt]:
    """Yield a doubt if the function that passed is a library's, under the answer's name."""
    code, question, plan = readings.code, run.question, run.observer.plan
    module, name, _ = code.handout.split(question.name)
    ran = plan.modules.get(module, ()) if module else plan.statements[: run.stop]
    # The rescue lets no star import replace an answer, and has failed if the plain run was needed.
    names = {name, "*"} if plan.plain and len(readings.runs[question.id]) > 1 else {name}
    last = [statement for statement in ran if names & statement.binds.keys()][-1:]
    if question.variable or not last or not _is_from_a_library(code, ran, last[0], name):
        return
    own = [r for r in readings.runs[question.id] if len(r.results) == len(question.checks)]
    scores = min(tuple(result.score for result in each.results) for each in own)
    scores = scores if min(scores) < 1 else (0.0,) * len(scores)
    reason = f"It passes only with the `{name}` that is imported at {last[0].place}."
    evidence = {s.place: s.text[:2000] for s in (*code.definitions(question.name)[-1:], *last)}
    alternative = Alternative("the student's own work", {question.id: scores})
    yield Doubt(Cause.LIBRARY_ANSWER, reason, "", evidence, alternative=alternative)


def _is_from_a_library(
    code: StudentCode, ran: Sequence[Statement], statement: Statement, name: str
) -> bool:
    value = statement.values.get(name)
    if isinstance(value, (ast.Name, ast.Attribute)):
        return any(  # name = library.function
            _is_from_a_library(code, (), other, "")
            for other in ran
            if root_name(value) in other.binds
        )
    own = {"", *(module.partition(".")[0] for module in code.modules)}
    is_import = isinstance(statement.node, IMPORTS)
    return is_import and not any(module.partition(".")[0] in own for module in statement.imports)


def _better_earlier_definition(
    readings: Readings, run: Run, result: QuestionResult
) -> Iterator[Doubt]:
    code, question = readings.code, run.question
    module, name, _ = code.handout.split(question.name)
    found = code.assignments(name, question.id) if question.variable else code.definitions(name)
    if module or _problems(result, Status.NOT_RUN) or readings.key.is_imported_test(question):
        return
    tried = {statement.text for statement in found[-1:]}
    for keep in range(len(found) - 1, max(0, len(found) - 1 - EARLIER_DEFINITIONS), -1):
        earlier, touching = found[keep - 1], code.program.touched_by(name)
        if earlier.text in tried:
            continue
        tried.add(earlier.text)
        scores = _scores_without(readings, question, touching[touching.index(found[keep]) :])
        if sum(scores) > sum(result.scores):
            reason = f"The earlier definition at {earlier.place} would score more."
            evidence = {s.place: s.text[:2000] for s in (earlier, found[-1])}
            alternative = Alternative("the earlier definition", {question.id: scores})
            yield Doubt(Cause.TWO_GUESSES, reason, "", evidence, alternative=alternative)
            return
