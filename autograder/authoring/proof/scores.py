"""Check that right solutions score full marks and the untouched handout nothing."""

from __future__ import annotations

from textwrap import indent

from autograder.authoring.handout import script
from autograder.authoring.proof.findings import Findings
from autograder.authoring.proof.verifier import Verifier, first_failures
from autograder.course.author_tests.idle import why_it_cannot_fail
from autograder.course.reference import reference_warning
from autograder.grading.documents import listing
from autograder.grading.scheme import rounded
from autograder.records.questions import Check


def verify_right_solutions(verifier: Verifier, findings: Findings) -> None:
    """Grade the master itself, and each solution in right/."""
    master = verifier.assignment.master
    modules = {module.path: module.source.encode() for module in master.modules.values()}
    result = verifier.grade(modules | {master.path.name: master.path.read_bytes()})
    failures = {master.path.name: first_failures(result.questions)}
    # A statement that runs here but not in the sandbox shows only as a missing name below it.
    notes = [note for q, _ in failures[master.path.name] for note in result.questions[q].notes]
    findings.failures += [f"In the sandbox: {note}" for note in dict.fromkeys(notes)]
    failures |= {name: verifier.failures_of(name) for name in verifier.right_solutions}
    for name, failed in failures.items():
        for question_id, check in failed:
            findings.failures.append(
                f"{name} loses points on {question_id}, "
                f"'{check.title}':\n{indent(check.detail, '    ')}"
            )


def verify_skeleton(verifier: Verifier, findings: Findings) -> None:
    """Grade the untouched handout. An imported one may earn what its old tests gave it."""
    key = verifier.key
    handout = script(verifier.assignment.master, key).encode()
    for question_id, result in verifier.grade({f"{key.name}.py": handout}).questions.items():
        earned = verifier.grader.scheme.questions[question_id].earned(result)
        if earned and verifier.is_imported:
            passed = ", ".join(f"'{check.title}'" for check in result.checks if check.score)
            findings.warnings.append(
                f"The untouched handout earns {rounded(earned):g} on {question_id}, from {passed}."
            )
            checks = next(q.checks for q in key.questions if q.id == question_id)
            findings.failures += [
                f"Nothing can fail {question_id}, '{check.title}', since {cause}. Mend it, or add "
                "`free=True` if its points are a gift."
                for check, seen in zip(checks, result.checks)
                if check.test and check.weight and seen.passed
                if (cause := why_it_cannot_fail(check.test))
            ]
        elif earned:
            findings.failures.append(
                f"The untouched skeleton earns points on {question_id}. Is its solution marked?"
            )


def describe_checks(verifier: Verifier, findings: Findings) -> None:
    """Count the checks, and warn of questions that lack a kind and of checks that are weaker."""
    questions = verifier.key.questions
    # A public check of a variable would give its value away.
    own = [q for q in questions if not any(check.test for check in q.checks)]
    functions = [q for q in own if not (q.name and q.variable)]
    for kind, hidden, expected in (("public", False, functions), ("hidden", True, own)):
        lacking = [q.id for q in expected if all(check.hidden != hidden for check in q.checks)]
        if lacking:
            verb = "have" if lacking[1:] else "has"
            findings.warnings.append(f"{listing(lacking)} {verb} no {kind} check.")
    for question in questions:
        findings.warnings += [
            f"{question.id}, '{check.title}', is weaker: its assertions run beside the student's "
            "code, which can read them and fake a pass."
            for check in question.checks
            if check.asserts and not (check.judge or check.test)
        ]
        if question.variable and any(map(_shows_its_value, question.checks)):
            findings.warnings.append(
                f"'{question.id}': its public check prints the right value, and the handout's "
                "tests hold it. Make the check hidden (students still get a check of its form)."
            )
        warnings = (reference_warning(check) for check in question.checks)
        findings.warnings += [f"{question.id}: {warning}" for warning in warnings if warning]
    counts = {
        "question": len(questions),
        "check": sum(len(question.checks) for question in questions),
        "mistake": sum(len(question.mistakes) for question in questions),
        "other right solution": len(verifier.right_solutions),
    }
    findings.facts.append(", ".join(f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items()))


def _shows_its_value(check: Check) -> bool:
    is_compared = not (check.choices or check.judge or check.asserts or any(check.inputs))
    return is_compared and not check.hidden and bool(check.weight)
