"""Check that the handout holds no secret, and that hidden checks have inputs of their own."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.handout import handout_files
from autograder.authoring.leaks import advice, find_leaks
from autograder.authoring.proof.findings import Findings
from autograder.authoring.proof.verifier import Verifier
from autograder.course.key import Key
from autograder.files import tree
from autograder.student.records import SUPPORT
from autograder.values.packing import pack


def verify_secrecy(verifier: Verifier, findings: Findings, seed: str, built: Path) -> None:
    """Look for secrets in what a build would write, and in whatever else lies in `built`."""
    assignment, key = verifier.assignment, verifier.key
    files = handout_files(assignment.master, key)
    strays = {
        name: data
        for name, data in tree(built).items()
        if files.get(name) != data and not name.startswith(f"{SUPPORT}/")
    }
    leaks = [leak for each in (files, strays) for leak in find_leaks(assignment, key, seed, each)]
    findings.failures += [f"{leak} {advice(assignment)}" for leak in leaks]
    findings.failures += _hidden_checks_with_public_inputs(key)


def _hidden_checks_with_public_inputs(key: Key) -> Iterator[str]:
    for question in key.questions:
        public = {pack(t) for c in question.checks if not c.hidden for t in c.inputs if t}
        for check in question.checks:
            if check.hidden and all(pack(trial) in public for trial in check.inputs):
                yield (
                    f"Hidden check '{check.title}' of {question.id} has only public inputs. "
                    "Draw others."
                )
