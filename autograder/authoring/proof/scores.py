"""Right solutions score full, the skeleton nothing, and each mistake loses its own question."""

from __future__ import annotations

from textwrap import indent

from autograder.authoring.handout import script
from autograder.authoring.proof.bench import Bench, Findings, first_failures, scaled
from autograder.checker.diagnosis import recognise
from autograder.checker.judge import judge
from autograder.checker.questions import (
    Mistake,
    Observation,
    Question,
)
from autograder.course.record import record
from autograder.course.variants import as_submission, edits_of
from autograder.course.vocabulary import DeclaredMistake

MARGIN = 5
"""A tolerance should be this many times clear of right solutions and of mistakes."""


def prove_scores(bench: Bench, findings: Findings) -> None:
    assignment, key = bench.assignment, bench.key
    master = assignment.master
    modules = {module.path: module.source.encode() for module in master.modules.values()}
    result = bench.grade(modules | {master.path.name: master.path.read_bytes()})
    losses = {master.path.name: first_failures(result.questions)}
    losses |= {name: bench.losses(name) for name in bench.right}
    for name, lost in losses.items():
        for question_id, outcome in lost:
            findings.failures.append(
                f"{name} loses points on {question_id}, "
                f"'{outcome.title}':\n{indent(outcome.detail, '    ')}"
            )
    skeleton = bench.grade({f"{key.name}.py": script(master, key).encode()})
    for question_id, answer in skeleton.questions.items():
        if bench.grader.scheme.questions[question_id].earned(answer):
            findings.failures.append(
                f"The untouched skeleton earns points on {question_id}. Is its solution marked?"
            )
    for question in key.questions:
        if len({check.hidden for check in question.checks}) < 2:
            missing = "public" if question.checks[0].hidden else "hidden"
            findings.warnings.append(f"{question.id} has no {missing} check.")
        for declared, mistake in zip(
            assignment.all(DeclaredMistake, question.id), question.mistakes
        ):
            _prove_mistake(bench, findings, question, declared, mistake)
    count = sum(len(question.mistakes) for question in key.questions)
    checks = sum(len(question.checks) for question in key.questions)
    sizes = {"question": len(key.questions), "check": checks, "mistake": count}
    sizes["other right solution"] = len(bench.right)
    findings.facts.append(", ".join(f"{n} {noun}{'s' * (n != 1)}" for noun, n in sizes.items()))


def _prove_mistake(
    bench: Bench,
    findings: Findings,
    question: Question,
    declared: DeclaredMistake,
    mistake: Mistake,
) -> None:
    assignment = bench.assignment
    label = f"{declared.place}: mistake '{mistake.name}' of {question.id}"
    edits = edits_of(assignment, declared)
    edited = {name for statement in edits for name in (*statement.binds, *statement.changes)}
    code = bench.grader.student_code(bench.key.solution, "")
    affected = [
        q.id for q in bench.key.questions if q is question or edited & code.reached(q.names)
    ]
    answers = bench.grade(as_submission(assignment, edits), affected).questions
    twins = [other.name for other in _twins(question, mistake)]
    if answers[question.id].passed:
        findings.failures.append(f"{label} keeps full marks. Add a check that exposes it.")
    elif twins:
        findings.warnings.append(f"{label} cannot be told apart from {', '.join(twins)}.")
    elif getattr(answers[question.id].mistake, "name", "") != mistake.name:
        findings.failures.append(
            f"{label} is not recognised when it is graded. Is it repeatable, and quick?"
        )
    for other, _ in first_failures(answers):
        if other != question.id:
            findings.failures.append(f"{label} also costs points on {other}.")


def _twins(question: Question, mistake: Mistake) -> list[Mistake]:
    seen = [observed or Observation([]) for observed in mistake.observed]
    matches = recognise(question, seen, [observed is None for observed in mistake.observed])
    return [other for other in matches if other is not mistake]


def prove_tolerances(bench: Bench, findings: Findings) -> None:
    strict = bench.with_key(scaled(bench.key, 1 / MARGIN))
    for name in bench.right:
        for question, outcome in strict.losses(name):
            findings.warnings.append(
                f"{name} is within {MARGIN} times of failing {question}, '{outcome.title}', "
                "through rounding. Loosen the tolerance or draw tamer inputs."
            )
    for loose in scaled(bench.key, MARGIN).questions:
        for mistake in loose.mistakes:
            pairs = [(c, seen) for c, seen in zip(loose.checks, mistake.observed) if seen]
            if pairs and all(judge(check, seen).passed for check, seen in pairs):
                findings.warnings.append(
                    f"Mistake '{mistake.name}' of {loose.id} is within {MARGIN} times "
                    "the tolerance "
                    "of passing. Draw inputs that make its error larger."
                )


def prove_seeds(bench: Bench, findings: Findings, seeds: int) -> None:
    luck: dict[str, list[int]] = {}
    details: dict[str, str] = {}
    for number in range(seeds):
        other = bench.with_key(record(bench.assignment, bench.key.settings, f"verify {number}"))
        for name in bench.right:
            for question_id, outcome in other.losses(name):
                what = f"{name} loses points on {question_id}, '{outcome.title}',"
                luck.setdefault(what, []).append(number)
                details.setdefault(what, "\n" + indent(outcome.detail, "    "))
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
