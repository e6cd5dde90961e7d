"""Record the answer key from a plain run of the master."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from pathlib import Path

from autograder.code.handout import HandoutCell
from autograder.code.names import methods_of
from autograder.code.statements import statements_in
from autograder.course.assignment import RESERVED, Assignment
from autograder.course.isolation import TooSlow
from autograder.course.key import Key
from autograder.course.literals import literal
from autograder.course.master import STAFF_ONLY
from autograder.course.methods import reference_of_method
from autograder.course.plain_run import PlainRun, plain_run
from autograder.course.record_questions import record_mistakes, record_question
from autograder.course.variants import as_submission
from autograder.errors import AutograderError
from autograder.files import digest, read_text, tree
from autograder.judging.decisions import DECISIONS_FILE, GroupDecision, parse_decisions
from autograder.records.questions import Question, as_plain
from autograder.settings import Settings
from autograder.values.packing import pack

MAX_LITERAL = 200_000
SLOW_SECONDS = 1


def record(assignment: Assignment, settings: Settings, seed: str) -> Key:
    """Return the key for these settings. Hidden checks draw their inputs from `seed`."""
    recorded: dict[str, Question] = {}
    references: dict[str, str] = {}
    owners: dict[str, str] = {}
    with plain_run(assignment.master, settings) as run:
        # A question with no check cell of the author's own is recorded at the end.
        for question_id in sorted(assignment.names, key=assignment.statements_above):
            _run_up_to(assignment, run, question_id)
            with assignment.running("a check"):
                question = record_question(assignment, run, settings, seed, question_id)
            recorded[question_id] = question
            for name in _answers_of(assignment, question):
                if owners.setdefault(name, question_id) == question_id:
                    references[name] = _reference(assignment, run, question_id, name)
    warnings = [assignment.describe_error(error, "the master") for error in run.errors.values()]
    with assignment.running("a mistake"):
        questions = [record_mistakes(assignment, settings, recorded[q]) for q in assignment.names]
    graded = [name for q in questions for name, owner in owners.items() if owner == q.id]
    cells = _handout_cells(assignment, graded)
    staff_files = _listed_files(assignment, settings.grader_files)
    files = _listed_files(assignment, ("data", *settings.files))
    files |= assignment.master.module_skeletons(graded)
    return Key(
        name=assignment.folder.name,
        questions=questions,
        digests={q.id: digest(pack(as_plain(q))) for q in questions},
        references={name: references[name] for name in graded},
        functions=[name for name in graded if not assignment.is_variable(name)],
        helpers=_helpers(assignment, owners, references),
        written=_prompts(assignment),
        order=[q for cell in cells for q in (cell.written, *cell.checked) if q],
        cells=cells,
        files={path: data for path, data in files.items() if path not in staff_files},
        solution={n: data for n, data in as_submission(assignment).items() if n not in staff_files},
        settings=settings,
        grader_files=staff_files,
        warnings=warnings,
        # Coarse, so that recording again gives the same limits.
        seconds={
            n: 2.0 ** math.ceil(math.log2(s)) for n, s in run.seconds.items() if s > SLOW_SECONDS
        },
        decisions=_decisions(assignment.folder / DECISIONS_FILE),
        reused_below=[q.id for q in questions if _is_reused_below(assignment, q)],
    )


def _decisions(path: Path) -> list[GroupDecision]:
    try:
        return parse_decisions(read_text(path)) if path.exists() else []
    except ValueError as error:
        raise AutograderError(f"{path}: {error}. Restore it, or delete it.") from None


def _is_reused_below(assignment: Assignment, question: Question) -> bool:
    """Return whether the master gives one of a question's names a new value below its check."""
    below = assignment.master.program.statements[assignment.statements_above(question.id) :]
    names = question.names
    if question.name:  # reuse in code that is no other question's leaves both readings open
        names = [question.name] if list(assignment.names.values()).count(question.name) > 1 else []
    return any(n in s.binds or s.changes.get(n) == "set" for s in below for n in names)


def _run_up_to(assignment: Assignment, run: PlainRun, question: str) -> None:
    """Run the master to where a question is recorded. Raise if a part of an answer failed."""
    master, name = assignment.master, assignment.names[question]
    run.run_through(assignment.check_cells.get(question))
    needs = master.program.needs(name.partition(".")[0], at=assignment.statements_above(question))
    needed = {master.program.statements[index] for index in needs.indices}
    for statement, error in run.errors.items():
        if isinstance(error, TooSlow):
            raise AutograderError(f'{statement.place}: {error} If not, tag its cell "explore".')
        if statement in needed or master.solution_lines(statement):
            raise AutograderError(assignment.describe_error(error, "the reference"))
    with assignment.running("the reference"):
        run.import_modules(list(assignment.names.values()))


def _answers_of(assignment: Assignment, question: Question) -> list[str]:
    """Return the names that students write for a question."""
    master, at = assignment.master, assignment.statements_above(question.id)
    names = []
    for name in question.own_names:
        program, top = master.locate(name)
        above = [i for i in program.binders(top) if i < at or program is not master.program]
        solved = above and master.solution_lines(program.statements[above[-1]])
        if name == question.name or solved:
            names.append(name)
    return names


def _reference(assignment: Assignment, run: PlainRun, question: str, name: str) -> str:
    """Return source that gives a graded name the reference's value, and holds no later answer."""
    program, bare = assignment.master.locate(name)
    value = run.namespace.get(name)
    # A table's exact types would be lost, so it is rebuilt from its statements instead.
    if name in run.namespace and type(value).__name__ not in ("DataFrame", "Series"):
        with contextlib.suppress(TypeError, RecursionError):
            if len(text := literal(value)) < MAX_LITERAL:
                return f"{name} = {text}\n"
    at = assignment.statements_above(question) if program is assignment.master.program else None
    if assignment.master.split(name).method:
        return reference_of_method(assignment.master, name, assignment.names.values(), at)
    return program.source([bare], at=at)


def _helpers(
    assignment: Assignment, owners: dict[str, str], references: dict[str, str]
) -> dict[str, dict[str, str]]:
    """Return for each question the earlier answers that the master has not rebound since."""

    def version(name: str, question: str) -> int:
        at = assignment.statements_above(question)
        return sum(index < at for index in assignment.master.program.binders(name))

    def gives_away(name: str, question: str) -> bool:
        _, top, method = assignment.master.split(assignment.names[question])
        # Another class may have a method of the same name, such as the one that this overrides.
        statements = statements_in(references[name], name) if method else ()
        return any(top in s.binds and method in methods_of(s.node) for s in statements)

    ids = list(assignment.names)
    return {
        question: {
            name: owner
            for owner in ids[:position]
            for name in owners
            if owners[name] == owner and version(name, owner) == version(name, question)
            if not gives_away(name, question)
        }
        for position, question in enumerate(ids)
    }


def _handout_cells(assignment: Assignment, graded: list[str]) -> list[HandoutCell]:
    master = assignment.master
    places = {q: assignment.check_cell(q, name) for q, name in assignment.names.items()}
    return [
        HandoutCell(
            cell.kind,
            master.skeleton(cell, graded),
            cell.skipped,
            cell.written or "",
            cell.model_answer if cell.written else "",
            tuple(question for question, place in places.items() if place == index),
            cell.locked,
        )
        for index, cell in enumerate(master.cells)
    ]


def _prompts(assignment: Assignment) -> dict[str, str]:
    """Return, by written question's id, the markdown cell above its answer."""
    cells = assignment.master.cells
    prompts: dict[str, str] = {}
    for above, cell in zip([None, *cells], cells):
        if cell.written in {*prompts, *assignment.names, *RESERVED}:
            place = assignment.master.place(cell)
            raise AutograderError(f"{place}: the id '{cell.written}' is taken. Choose another.")
        if cell.written:
            asks = above and above.kind == "markdown" and not above.written
            prompts[cell.written] = above.source if above and asks else ""
    return prompts


def _listed_files(assignment: Assignment, names: Sequence[str]) -> dict[str, bytes]:
    """Return these files and folders of the assignment, by relative path."""
    folder = assignment.folder
    files: dict[str, bytes] = {}
    for name in names:
        path, parts = folder / name, Path(name).parts
        secret = (*STAFF_ONLY, "checks.py", assignment.master.path.name, "..")
        if name != "data" and (
            not path.exists() or not parts or parts[0] in secret or path.anchor in parts
        ):
            raise AutograderError(
                f"{path} is listed in the config, but is missing or is not for "
                "students. List only files and folders inside the assignment's folder."
            )
        found = {"": path.read_bytes()} if path.is_file() else tree(path)
        files |= {Path(name, inner).as_posix(): data for inner, data in found.items()}
    return files
