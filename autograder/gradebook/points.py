"""What a student's work earns before the late penalty: from the checks, and from staff."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from autograder.gradebook.decisions import TOTAL, Decision, Kind, StaffDecisions, maxima
from autograder.gradebook.student import Student
from autograder.grading.result import SubmissionResult
from autograder.grading.scheme import Scheme, exact, rounded
from autograder.judging.decisions import GroupDecision, apply_decisions

UNSCORED = ("missing", "grader_error")


def with_group_decisions(
    scheme: Scheme, student: Student, decisions: Sequence[GroupDecision]
) -> Student:
    """Return a student with their result as decided: with the assignment, then in this folder."""
    decisions = [*scheme.decisions, *decisions]
    if not decisions:
        return student

    def decided(result: SubmissionResult) -> SubmissionResult:
        questions = {q: apply_decisions(q, each, decisions) for q, each in result.questions.items()}
        return replace(result, questions=questions, public=result.public and decided(result.public))

    return replace(student, result=decided(student.result))


def is_outdated(decision: Decision, student: Student) -> bool:
    """Return whether a score was given to work that the student has since changed."""
    current = student.revision_of(decision.target.subject)
    return decision.gives_score and decision.revision != current


def automatic_score(scheme: Scheme, student: Student, subject: str) -> float | None:
    """Return what the checks give a question or the total; None if they give it no score."""
    if student.result.status in UNSCORED:
        return None
    if subject == TOTAL:
        return rounded(scheme.scaled(scheme.earned(student.result.questions)))
    if subject not in scheme.automatic:
        return None
    return rounded(scheme.questions[subject].earned(student.result.questions.get(subject)))


def decisions_in_force(student: Student, decisions: StaffDecisions) -> StaffDecisions:
    """Return the decisions without the marks and overrides that give the present work no score."""

    def in_force(kind: Kind) -> dict[str, Decision]:
        latest = decisions.of_kind(kind).items()
        return {s: d for s, d in latest if d.gives_score and not is_outdated(d, student)}

    return replace(decisions, marks=in_force("mark"), overrides=in_force("override"))


def staff_scores(
    scheme: Scheme, student: Student, decisions: StaffDecisions
) -> dict[str, Fraction]:
    """Return the scores in force by subject. An override comes after a mark, and replaces it."""
    scores = {}
    for decision in decisions.all():
        most = maxima(scheme, decision.target.kind).get(decision.target.subject)
        if most is not None and decision.gives_score and not is_outdated(decision, student):
            scores[decision.target.subject] = exact(decision.score(most) or 0)
    return scores
