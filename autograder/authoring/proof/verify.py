"""Run every part of `verify` for one assignment."""

from __future__ import annotations

from pathlib import Path

from autograder.authoring.proof.examples import example_problems
from autograder.authoring.proof.findings import Findings
from autograder.authoring.proof.margins import verify_seeds, verify_tolerances
from autograder.authoring.proof.mistakes import verify_mistakes
from autograder.authoring.proof.mutants import verify_mutants
from autograder.authoring.proof.notebooks import verify_notebooks
from autograder.authoring.proof.scores import (
    describe_checks,
    verify_right_solutions,
    verify_skeleton,
)
from autograder.authoring.proof.secrecy import verify_secrecy
from autograder.authoring.proof.spoiling import verify_spoilt_answers
from autograder.authoring.proof.verifier import Verifier
from autograder.course.assignment import read_assignment
from autograder.course.cache import load_key
from autograder.course.config import Course
from autograder.course.requirements import refuse_unlisted_libraries
from autograder.errors import AutograderError


def verify(
    course: Course,
    name: str,
    mutants: bool = False,
    seeds: int = 0,
    notebooks: bool = True,
    keep: Path | None = None,
) -> Findings:
    """Return what is wrong with an assignment. With `keep`, save its executed notebook there."""
    findings = Findings()
    try:
        key = load_key(course, name)
        refuse_unlisted_libraries(key)
        verifier = Verifier(read_assignment(course.folder(name)), key)
        verify_secrecy(verifier, findings, course.seed, course.root / "assignments" / name)
        findings.warnings += key.warnings + example_problems(verifier.assignment, key)
        with verifier.grader.sandbox:
            describe_checks(verifier, findings)
            verify_right_solutions(verifier, findings)
            verify_skeleton(verifier, findings)
            verify_mistakes(verifier, findings)
            verify_spoilt_answers(key, findings)
            if not findings.failures:
                verify_tolerances(verifier, findings)
            if notebooks:
                verify_notebooks(verifier, findings, keep)
            if seeds:
                verify_seeds(verifier, findings, seeds)
            if mutants:
                verify_mutants(verifier, findings)
    except AutograderError as error:
        findings.failures.append(str(error))
    return findings
