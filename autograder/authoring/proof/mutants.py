"""Grade every mutation of the reference, and list those that keep full marks."""

from __future__ import annotations

import dataclasses
from pathlib import Path

import yaml

from autograder.authoring.proof.bench import Bench, Findings, first_failures
from autograder.course.assignment import Assignment
from autograder.course.variants import as_submission
from autograder.errors import AutograderError
from autograder.files import read_text
from autograder.loading.mutations import mutations
from autograder.loading.statements import Statement

EQUIVALENT = "equivalent.yaml"
REQUIRED = 0.98


def prove_mutants(bench: Bench, findings: Findings) -> None:
    assignment = bench.assignment
    master = assignment.master
    path = assignment.folder / EQUIVALENT
    excused = _read_equivalent(path)
    # Mutants often loop for ever, and the reference's own path needs no time for slow styles.
    limits = bench.key.settings.limits
    limits = dataclasses.replace(
        limits, question_seconds=min(limits.question_seconds, 2 * limits.call_seconds)
    )
    bench = bench.with_key(
        dataclasses.replace(
            bench.key, settings=dataclasses.replace(bench.key.settings, limits=limits)
        )
    )
    code = bench.grader.student_code(bench.key.solution, "")
    reached = {q.id: code.reached(q.names) for q in bench.key.questions}
    programs = [*(module.program for module in master.modules.values()), master.program]
    manual = {s for cell in master.cells if cell.written for s in master.statements(cell)}
    caught, survivors, matched = 0, [], set()
    for statement in (s for program in programs for s in program.statements if s not in manual):
        users = _users(assignment, statement, reached)
        marked = master.solution_lines(statement)
        for mutation in mutations(statement.runnable, marked) if users and marked else ():
            files = as_submission(assignment, {statement: mutation.text})
            identity = users[0], mutation.after
            if any(first_failures(bench.grade(files, [q]).questions) for q in users):
                caught += 1
            elif identity in excused:
                matched.add(identity)
                survivors.append("")
            else:
                place = f"{statement.label}, line {statement.line + mutation.line - 1}"
                survivors.append(f"{place}: {users[0]} keeps full marks with: {mutation.after}")
    unexplained = [survivor for survivor in survivors if survivor]
    findings.warnings += unexplained
    for question, after in sorted(excused - matched):
        findings.warnings.append(
            f"{path}: no surviving mutant of {question} is `{after}`. Remove the entry."
        )
    counted = caught + len(unexplained)
    findings.facts.append(
        f"{caught} of {counted} mutants lose points; {len(survivors) - len(unexplained)} more "
        "are equivalent"
    )
    if caught < REQUIRED * counted:
        findings.failures.append(
            f"Fewer than {REQUIRED:.0%} of the mutants lose points. Add checks that expose them, "
            f"or give the reason why one is still right in {path}."
        )


def _users(assignment: Assignment, statement: Statement, reached: dict[str, set[str]]) -> list[str]:
    """Return the questions whose answers a statement is part of, its own question first."""
    touched = {*statement.binds, *statement.changes}
    master, users = assignment.master, []
    for question, name in assignment.names.items():
        cell = master.cells[assignment.check_cell(question, name)]
        beside = assignment.is_variable(name) and statement in master.statements(cell)
        if beside or touched & reached[question]:
            users.append(question)
    return users


def _read_equivalent(path: Path) -> set[tuple[str, str]]:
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
