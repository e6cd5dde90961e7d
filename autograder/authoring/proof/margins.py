"""Check that no score depends on a narrow tolerance or on the luck of the seed."""

from __future__ import annotations

import dataclasses
from textwrap import indent

from autograder.authoring.proof.findings import Findings
from autograder.authoring.proof.verifier import Verifier
from autograder.course.key import Key
from autograder.course.record import record
from autograder.judging.judge import judge

MARGIN = 5
"""A tolerance should be this many times clear of right solutions and of mistakes."""


def verify_tolerances(verifier: Verifier, findings: Findings) -> None:
    """Warn of right solutions that nearly fail, and of mistakes that nearly pass."""
    strict = verifier.with_key(_with_tolerances_scaled(verifier.key, 1 / MARGIN))
    for name in verifier.right_solutions:
        for question, check in strict.failures_of(name):
            findings.warnings.append(
                f"{name} is within {MARGIN} times of failing {question}, '{check.title}', "
                "through rounding. Loosen the tolerance or draw inputs that round less."
            )
    for loose in _with_tolerances_scaled(verifier.key, MARGIN).questions:
        for mistake in loose.mistakes:
            pairs = [(c, seen) for c, seen in zip(loose.checks, mistake.observed) if seen]
            if pairs and all(judge(check, seen).passed for check, seen in pairs):
                findings.warnings.append(
                    f"Mistake '{mistake.name}' of {loose.id} is within {MARGIN} times "
                    "the tolerance of passing. Draw inputs that make its error larger."
                )


def verify_seeds(verifier: Verifier, findings: Findings, seeds: int) -> None:
    """Grade the right solutions and the mistakes on the inputs that other seeds draw."""
    luck: dict[str, list[int]] = {}
    details: dict[str, str] = {}
    for number in range(seeds):
        other = verifier.with_key(
            record(verifier.assignment, verifier.key.settings, f"verify {number}")
        )
        for name in verifier.right_solutions:
            for question_id, check in other.failures_of(name):
                what = f"{name} loses points on {question_id}, '{check.title}',"
                luck.setdefault(what, []).append(number)
                details.setdefault(what, "\n" + indent(check.detail, "    "))
        # Recording has already run every mistake on the new inputs.
        for question in other.key.questions:
            for mistake in question.mistakes:
                if not any(mistake.observed):
                    luck.setdefault(
                        f"Mistake '{mistake.name}' of {question.id} keeps full marks", []
                    ).append(number)
    for what, numbers in luck.items():
        findings.failures.append(
            f"{what} under {len(numbers)} of {seeds} seeds.{details.get(what, '')}"
        )
    findings.facts.append(f"{seeds} seeds, {len(luck)} results that depend on luck")


def _with_tolerances_scaled(key: Key, factor: float) -> Key:
    """Return the key with every tolerance multiplied."""
    questions = [
        dataclasses.replace(
            q,
            checks=[
                dataclasses.replace(c, rtol=c.rtol * factor, atol=c.atol * factor) for c in q.checks
            ],
        )
        for q in key.questions
    ]
    return dataclasses.replace(key, questions=questions)
