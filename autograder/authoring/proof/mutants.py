"""Grade every mutation of the reference, and list those that keep full marks."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Iterator
from pathlib import Path

import yaml

from autograder.authoring.proof.findings import Findings
from autograder.authoring.proof.survivors import GradedMutant, report_by_question, warnings_by_line
from autograder.authoring.proof.verifier import Verifier
from autograder.code.mutations import mutations
from autograder.code.names import methods_of
from autograder.code.statements import Statement
from autograder.course.assignment import Assignment
from autograder.course.reference import gives_figure_or_model, is_open_ended
from autograder.course.variants import as_submission
from autograder.errors import AutograderError
from autograder.files import read_text

EQUIVALENT = "equivalent.yaml"
REQUIRED_SHARE = 0.98


def verify_mutants(verifier: Verifier, findings: Findings) -> None:
    """List the mutants that keep full marks, and fail if too many are not listed as equivalent."""
    path = verifier.assignment.folder / EQUIVALENT
    listed = _read_equivalent(path)
    mutants = list(_graded_mutants(_for_mutants(verifier)))
    # An altered model that still reaches the top tier of a metric deserves its marks.
    open_ended = {q.id for q in verifier.key.questions if is_open_ended(q)}
    drawn_or_fitted = {q.id for q in verifier.key.questions if gives_figure_or_model(q)}
    equivalent = [
        m
        for m in mutants
        if not m.loses_points
        and (
            m.question in open_ended
            or m.names & listed
            or (m.question in drawn_or_fitted and m.changes_only_what_is_free)
            or (verifier.is_imported and m.prints)
        )
    ]
    counted = [mutant for mutant in mutants if mutant not in equivalent]
    if verifier.is_imported:
        findings.report = report_by_question(counted)
    else:
        findings.warnings += warnings_by_line(counted)
    for question, line in sorted(listed.difference(*(m.names for m in equivalent))):
        findings.warnings.append(
            f"{path}: no surviving mutant of {question} is `{line}`. Remove the entry."
        )
    caught = sum(mutant.loses_points for mutant in counted)
    findings.facts.append(
        f"{caught} of {len(counted)} mutants lose points; {len(equivalent)} more are equivalent"
    )
    if caught < REQUIRED_SHARE * len(counted):
        findings.failures.append(
            f"Fewer than {REQUIRED_SHARE:.0%} of the mutants lose points. Add checks that expose "
            f"them, or give the reason why one is still right in {path}."
        )


def _for_mutants(verifier: Verifier) -> Verifier:
    """Return a quicker verifier, with short time limits, since mutants often loop for ever."""
    key, limits = verifier.key, verifier.key.settings.limits
    if verifier.is_imported:
        # The old tool ran each test only where it stood, which also saves runs of the notebook.
        key = dataclasses.replace(key, reused_below=[q.id for q in key.questions if not q.name])
        # Its limits are generous, since the old tool had next to none.
        began = time.monotonic()
        verifier.grade(key.solution)
        seconds = max(2, 3 * (time.monotonic() - began))
        limits = dataclasses.replace(
            limits,
            call_seconds=min(limits.call_seconds, seconds),
            cell_seconds=min(limits.cell_seconds, seconds),
        )
    limits = dataclasses.replace(
        limits, question_seconds=min(limits.question_seconds, 2 * limits.call_seconds)
    )
    settings = dataclasses.replace(key.settings, limits=limits)
    return verifier.with_key(dataclasses.replace(key, settings=settings))


def _graded_mutants(verifier: Verifier) -> Iterator[GradedMutant]:
    assignment, master = verifier.assignment, verifier.assignment.master
    code = verifier.grader.student_code(verifier.key.solution, "")
    reached = {q.id: code.reached(q.names) for q in verifier.key.questions}
    programs = [*(module.program for module in master.modules.values()), master.program]
    manual = {s for cell in master.cells if cell.written for s in master.statements(cell)}
    for statement in (s for program in programs for s in program.statements if s not in manual):
        marked = master.solution_lines(statement)
        questions = _questions_using(assignment, statement, reached) if marked else []
        for mutation in mutations(statement.runnable, marked) if questions else ():
            files = as_submission(assignment, {statement: mutation.text})
            loses_points = any(_loses_points(verifier, files, q) for q in questions)
            if mutation.if_fractions and not loses_points:
                probe = as_submission(assignment, {statement: mutation.if_fractions})
                if not any(_loses_points(verifier, probe, q) for q in questions):
                    continue
            lines = statement.runnable.split("\n")
            last = mutation.line + len(lines) - len(mutation.text.split("\n"))
            yield GradedMutant(
                question=_owner(assignment, statement, mutation.line, questions),
                place=f"{statement.label}, line {statement.line + mutation.line - 1}",
                solution_line=" ".join(line.strip() for line in lines[mutation.line - 1 : last]),
                mutation=mutation,
                loses_points=loses_points,
            )


def _owner(assignment: Assignment, statement: Statement, line: int, questions: list[str]) -> str:
    """Return the question whose method holds a line of a statement, or else the first."""
    for question in questions:
        node = methods_of(statement.node).get(
            assignment.master.split(assignment.names[question]).method
        )
        if node and node.lineno <= statement.line + line - 1 <= (node.end_lineno or 0):
            return question
    return questions[0]


def _loses_points(verifier: Verifier, files: dict[str, bytes], question: str) -> bool:
    """Return whether a submission loses points on a question, or fails one that has no points."""
    result = verifier.grade(files, [question]).questions[question]
    scoring = verifier.grader.scheme.questions[question]
    return scoring.earned(result) < scoring.points if scoring.points else not result.passed


def _questions_using(
    assignment: Assignment, statement: Statement, reached: dict[str, set[str]]
) -> list[str]:
    """Return the questions whose answers a statement is part of, its own question first."""
    touched = {*statement.binds, *statement.changes}
    master, questions = assignment.master, []
    cells = (n for n, cell in enumerate(master.cells) if statement in master.statements(cell))
    position = next(cells, -1)
    for question, name in assignment.names.items():
        if assignment.check_cells.get(question, position) < position:
            continue
        beside = assignment.is_variable(name) and assignment.check_cell(question, name) == position
        if beside or touched & reached[question]:
            questions.append(question)
    return questions


def _read_equivalent(path: Path) -> set[tuple[str, str]]:
    """Return the question and changed line of each mutant that the author says is still right."""
    if not path.exists():
        return set()
    try:
        listed = yaml.safe_load(read_text(path)) or {}
        return {(q, entry["mutant"].strip()) for q in listed for entry in listed[q] if entry["why"]}
    except (yaml.YAMLError, TypeError, KeyError, AttributeError) as error:
        raise AutograderError(
            f"{path}: cannot be read ({error}). Under each question id, list entries with "
            "`mutant:` (the changed line, quoted) and `why:`."
        ) from None
