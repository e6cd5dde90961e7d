"""Check that each known mistake loses points on its own question only, and is recognised."""

from __future__ import annotations

from autograder.authoring.proof.findings import Findings
from autograder.authoring.proof.verifier import Verifier, first_failures
from autograder.course.variants import as_submission, edits_of
from autograder.course.vocabulary import DeclaredMistake
from autograder.diagnosis import recognise
from autograder.records.questions import Mistake, Observation, Question


def verify_mistakes(verifier: Verifier, findings: Findings) -> None:
    for question in verifier.key.questions:
        declarations = verifier.assignment.all(DeclaredMistake, question.id)
        for declared, mistake in zip(declarations, question.mistakes):
            _verify_mistake(verifier, findings, question, declared, mistake)


def _verify_mistake(
    verifier: Verifier,
    findings: Findings,
    question: Question,
    declared: DeclaredMistake,
    mistake: Mistake,
) -> None:
    assignment = verifier.assignment
    label = f"{declared.place}: mistake '{mistake.name}' of {question.id}"
    edits = edits_of(assignment, declared)
    edited = {name for statement in edits for name in (*statement.binds, *statement.changes)}
    code = verifier.grader.student_code(verifier.key.solution, "")
    affected = [
        q.id for q in verifier.key.questions if q is question or edited & code.reached(q.names)
    ]
    answers = verifier.grade(as_submission(assignment, edits), affected).questions
    lookalikes = [other.name for other in _indistinguishable(question, mistake)]
    if answers[question.id].passed:
        findings.failures.append(f"{label} keeps full marks. Add a check that exposes it.")
    elif lookalikes:
        findings.warnings.append(f"{label} cannot be told apart from {', '.join(lookalikes)}.")
    elif getattr(answers[question.id].mistake, "name", "") != mistake.name:
        findings.failures.append(
            f"{label} is not recognised when it is graded. Is it repeatable, and quick?"
        )
    for other, _ in first_failures(answers):
        if other != question.id:
            findings.failures.append(f"{label} also costs points on {other}.")


def _indistinguishable(question: Question, mistake: Mistake) -> list[Mistake]:
    """Return the other mistakes that give the same results as this one on every check."""
    seen = [observed or Observation([]) for observed in mistake.observed]
    matches = recognise(question, seen, [observed is None for observed in mistake.observed])
    return [other for other in matches if other is not mistake]
