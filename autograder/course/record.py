"""Record the answer key: draw every trial, and observe the reference and each mistake."""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
import re
import signal
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.checker.compare import has_nan
from autograder.checker.faults import STUDENT_MODULE
from autograder.checker.judge import JudgeFailed, alike, judge
from autograder.checker.observe import observe
from autograder.checker.questions import (
    Check,
    Mistake,
    Observation,
    Question,
    as_plain,
    parse_observation,
)
from autograder.checker.values import pack, plain, unpack
from autograder.course.assignment import RESERVED, Assignment
from autograder.course.extract import source_of
from autograder.course.key import HandoutCell, Key
from autograder.course.variants import variant
from autograder.course.vocabulary import DeclaredCheck, DeclaredMistake, DeclaredQuestion
from autograder.errors import AutograderError
from autograder.files import digest, tree
from autograder.settings import Settings

PUBLIC_SEED = "public"
PROSE = 60
_PATIENCE = 120


def record(assignment: Assignment, settings: Settings, seed: str) -> Key:
    master, names = assignment.master, assignment.names
    reference = assignment.reference()
    with assignment.running("a check"):
        questions = [_question(assignment, reference, settings, seed, q) for q in names]
    references = {name: master.program.source([name]) for name in names.values()}
    order: list[str] = []
    written: dict[str, str] = {}
    for before, cell in zip([master.cells[0], *master.cells], master.cells):
        if cell.written:
            if cell.written in {*written, *names, *RESERVED}:
                raise AutograderError(
                    f"{master.place(cell)}: the id '{cell.written}' is taken. Choose another."
                )
            written[cell.written] = before.source if before.kind == "markdown" else ""
            order.append(cell.written)
        bound = {name for s in master.statements(cell) for name in s.binds if not cell.explore}
        order += [q for q, name in names.items() if name in bound and q not in order]
    code = [master.skeleton(c) for c in master.cells if c.kind == "code" and not c.explore]
    data = assignment.folder / "data"
    return Key(
        name=assignment.folder.name,
        questions=questions,
        digests={q.id: digest(pack(as_plain(q))) for q in questions},
        references=references,
        written=written,
        order=order,
        skeleton="\n\n".join(code) + "\n",
        prose=[c.source[:PROSE] for c in master.cells if c.kind == "markdown" and not c.written],
        files={f"data/{name}": content for name, content in tree(data).items()},
        settings=settings,
        cells=[
            HandoutCell(
                c.kind,
                master.skeleton(c),
                c.explore,
                c.written or "",
                c.source.partition("\n")[2].strip() if c.written else "",
            )
            for c in master.cells
        ],
    )


def _question(
    assignment: Assignment, reference: Any, settings: Settings, seed: str, question_id: str
) -> Question:
    name = assignment.names[question_id]
    declared = sorted(assignment.all(DeclaredCheck, question_id), key=lambda d: not d.public)
    question = Question(question_id, name, assignment.is_variable(name), [], [], [])
    for entry in declared:
        check = _check(assignment, reference, settings, seed, question, entry)
        if any(check.title == other.title for other in question.checks):
            assignment.refuse(
                entry.line, f"another check of '{question_id}' has this title. Reword it."
            )
        question.checks.append(check)
    reached = {n for c in question.checks for n in re.findall(r"\bcode\.(\w+)", c.experiment)}
    reached.update(n for d in assignment.all(DeclaredQuestion, question_id) for n in d.uses)
    question.uses.extend(sorted({assignment.names.get(n, n) for n in reached} - {name}))
    for mistake in assignment.all(DeclaredMistake, question_id):
        namespace: dict[str, Any] = {"__name__": "builtins"}
        try:
            exec(variant(assignment, mistake), namespace)
        except AutograderError:
            raise
        except Exception as error:
            assignment.refuse(mistake.line, f"this mistake cannot be loaded ({error!r}). Mend it.")
        observed = []
        for check in question.checks:
            seen = _observe(assignment, namespace, question, check, mistake.line)
            passed = _passes(assignment, check, seen, mistake.line)
            observed.append(None if passed else _without_frames(seen))
        question.mistakes.append(Mistake(mistake.name, mistake.hint, observed))
    return question


def _check(
    assignment: Assignment,
    reference: Any,
    settings: Settings,
    seed: str,
    question: Question,
    entry: DeclaredCheck,
) -> Check:
    inputs = _draw(assignment, reference, PUBLIC_SEED if entry.public else seed, entry)
    if not (entry.run or question.variable):
        _check_order(assignment, getattr(reference, question.name), inputs, entry.line)
    own = settings.of(question.id)
    rtol = next(t for t in (entry.rtol, own.rtol, settings.rtol) if t is not None)
    atol = next(t for t in (entry.atol, own.atol, settings.atol) if t is not None)
    call = question.name if question.variable else f"{question.name}({', '.join(inputs[0])})"
    check = Check(
        title=" ".join(
            (inspect.getdoc(entry.draw) or entry.draw.__name__.replace("_", " "))
            .split("\n\n")[0]
            .split()
        ),
        hidden=not entry.public,
        weight=entry.weight,
        inputs=inputs,
        expected=[],
        call=(inspect.getdoc(entry.run) or f"{entry.run.__name__}(...)") if entry.run else call,
        rtol=rtol,
        atol=atol,
        experiment=source_of(assignment, entry.run, entry.line) if entry.run else "",
        judge=source_of(assignment, entry.judge, entry.line) if entry.judge else "",
        facts=entry.expect and [plain(entry.expect(reference, **plain(trial))) for trial in inputs],
        any_shape=entry.any_shape,
        hint=entry.hint,
    )
    if not entry.weight > 0 or (not entry.judge and (entry.expect or entry.any_shape)):
        assignment.refuse(
            entry.line, "`weight` must be positive; `expect` and `any_shape` need a `judge`."
        )
    vars(reference)[STUDENT_MODULE] = True
    seen = _observe(assignment, vars(reference), question, check, entry.line)
    if seen.fault:
        assignment.refuse(
            entry.line, f"the reference fails this check. {seen.fault.text}\n{seen.fault.frames}"
        )
    if b'["opaque"' in pack(seen.values).partition(b"\n")[0] or has_nan(seen.values):
        assignment.refuse(
            entry.line,
            "the reference gives NaN, or something that is not plain data. Have the experiment "
            "return numbers, text, arrays, tables, or lists and dicts of them.",
        )
    check = dataclasses.replace(check, expected=seen.values)
    if not _passes(assignment, check, seen, entry.line):
        assignment.refuse(
            entry.line, f"the judge rejects the reference.\n{judge(check, seen).detail}"
        )
    if not check.judge:
        again = _observe(assignment, vars(reference), question, check, entry.line, seed=1)
        if not alike(check, again, seen):
            assignment.refuse(
                entry.line,
                "the reference is not repeatable: it gives other results for the same inputs. "
                "Pass its randomness in as an input, or decide this check with a judge.",
            )
    return check


def _check_order(assignment: Assignment, answer: Any, inputs: list[Any], line: int) -> None:
    parameters = list(inspect.signature(answer).parameters)
    for names in map(list, inputs):
        if set(names) <= set(parameters) and names != parameters[: len(names)]:
            assignment.refuse(
                line,
                f"arguments are passed by position, but this check gives ({', '.join(names)}) "
                f"for ({', '.join(parameters)}). Put them in that order, leaving none out.",
            )


def _draw(assignment: Assignment, reference: Any, seed: str, entry: DeclaredCheck) -> list[Any]:
    # Seeded by name, so that adding or editing one check leaves the others' inputs alone.
    name = digest(seed, assignment.folder.name, entry.question, entry.draw.__name__)
    arguments = (np.random.default_rng(int(name, 16)), reference)
    count = len(inspect.signature(entry.draw).parameters)
    inputs: list[Any] = []
    for _ in range(entry.trials):
        drawn = entry.draw(*arguments[:count])
        inputs += drawn if isinstance(drawn, list) else [{} if drawn is None else drawn]
    if not inputs or not all(isinstance(trial, dict) for trial in inputs):
        assignment.refuse(entry.line, "a check must return a dict of arguments, or a list of them.")
    if b'["opaque"' in pack(inputs).partition(b"\n")[0]:
        assignment.refuse(
            entry.line,
            "inputs must be plain data. Build functions and objects inside an experiment (`run=`).",
        )
    return plain(inputs)


def _observe(
    assignment: Assignment,
    namespace: dict[str, Any],
    question: Question,
    check: Check,
    line: int,
    seed: int = 0,
) -> Observation:
    try:
        with _patience():
            arguments = question.name, question.variable, check.experiment, check.inputs
            reply = observe(namespace, *arguments, notes=False, seed=seed)
    except _TooSlow:
        assignment.refuse(line, f"this was still running after {_PATIENCE} s. Is a loop endless?")
    return parse_observation(unpack(reply))


def _passes(assignment: Assignment, check: Check, seen: Observation, line: int) -> bool:
    try:
        return judge(check, seen).passed
    except JudgeFailed as failure:
        assignment.refuse(line, f"{failure} A judge must cope with any values of the right shape.")


def _without_frames(seen: Observation) -> Observation:
    """Traceback lines would quote the solution."""
    return Observation(seen.values, seen.fault and dataclasses.replace(seen.fault, frames=""))


class _TooSlow(KeyboardInterrupt):
    """A KeyboardInterrupt, because `observe` lets nothing else through."""


@contextlib.contextmanager
def _patience() -> Iterator[None]:
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return

    def give_up(*_: object) -> None:
        raise _TooSlow

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _PATIENCE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
