"""Run every proof for one assignment."""

from __future__ import annotations

from pathlib import Path

from autograder.authoring.proof.bench import Bench, Findings
from autograder.authoring.proof.examples import prove_examples
from autograder.authoring.proof.mutants import prove_mutants
from autograder.authoring.proof.notebooks import prove_notebooks
from autograder.authoring.proof.scores import prove_scores, prove_seeds, prove_tolerances
from autograder.authoring.proof.secrecy import leaks
from autograder.course.assignment import read_assignment
from autograder.course.cache import load_key
from autograder.course.config import Course
from autograder.errors import AutograderError


def verify(
    course: Course,
    name: str,
    mutants: bool = False,
    seeds: int = 0,
    notebooks: bool = True,
    keep: Path | None = None,
) -> Findings:
    findings = Findings()
    try:
        key = load_key(course, name)
        bench = Bench(read_assignment(course.folder(name)), key)
        built = course.root / "assignments" / name
        findings.failures += leaks(bench.assignment.master, key, course.seed, built)
        findings.warnings += key.warnings + prove_examples(bench.assignment, key)
        with bench.grader.sandbox:
            prove_scores(bench, findings)
            if not findings.failures:
                prove_tolerances(bench, findings)
            if notebooks:
                prove_notebooks(bench, findings, keep)
            if seeds:
                prove_seeds(bench, findings, seeds)
            if mutants:
                prove_mutants(bench, findings)
    except AutograderError as error:
        findings.failures.append(str(error))
    return findings
