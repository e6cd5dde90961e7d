"""Turn a result into a grade: points, then marks and overrides, then the late penalty."""

from __future__ import annotations

from fractions import Fraction

from autograder.gradebook.decisions import PENALTY, TOTAL, StaffDecisions
from autograder.gradebook.doubts import days_late, is_excused, open_doubts, unmarked
from autograder.gradebook.grades import Grade
from autograder.gradebook.late import penalty_share
from autograder.gradebook.points import UNSCORED, staff_scores, with_group_decisions
from autograder.gradebook.student import Student
from autograder.grading.scheme import Scheme, rounded


def grade_of(scheme: Scheme, student: Student, decisions: StaffDecisions) -> Grade:
    """Return a student's grade as it stands, with the doubts that keep it from being final."""
    student = with_group_decisions(scheme, student, decisions.groups)
    result, given = student.result, staff_scores(scheme, student, decisions)
    days, excused = days_late(scheme, student, decisions), is_excused(student, decisions)
    scores: dict[str, Fraction | None] = {}
    for question, points in scheme.questions.items():
        if question in given:
            scores[question] = given[question]
        elif question in scheme.written or result.status in UNSCORED:
            scores[question] = None
        else:
            scores[question] = points.earned(result.questions.get(question))
    written = sum(filter(None, (scores[question] for question in scheme.written)), Fraction())
    automatic_scores = [scores[question] for question in scheme.automatic]
    raw = total = automatic = None
    penalty = Fraction()
    if all(score is not None for score in automatic_scores):
        automatic = scheme.scaled(sum(filter(None, automatic_scores), Fraction()))
        raw = total = automatic + written
        if PENALTY in given:
            penalty = min(raw, given[PENALTY])
        elif days:
            penalty = raw * penalty_share(days, scheme.settings.late)
        if penalty:
            total, automatic = raw - penalty, automatic - penalty * automatic / raw
    if TOTAL in given:
        total = given[TOTAL]
        most = scheme.scaled(sum((each.points for each in scheme.automatic.values()), Fraction()))
        automatic = min(max(total - written, Fraction()), most)
    if excused:
        total = automatic = None
    return Grade(
        person=student.person,
        status=result.status,
        scores={question: _number(score) for question, score in scores.items()},
        raw=_number(raw),
        penalty=rounded(penalty),
        total=_number(total),
        automatic=_number(automatic),
        unmarked=() if excused else tuple(unmarked(scheme, student, given)),
        submitted=student.submitted,
        file=result.file,
        doubts=tuple(each.doubt for each in open_doubts(scheme, student, decisions, given)),
        notes=(*student.notes, *result.staff_notes, *_diagnosis_notes(result.diagnosis_fault)),
        days_late=days,
        total_set_by_staff=TOTAL in given,
        penalty_set_by_staff=PENALTY in given,
        excused=excused,
        due=student.late.due,
    )


def _diagnosis_notes(fault: str) -> list[str]:
    return [f"The grader failed while diagnosing ({fault}). The scores stand."] if fault else []


def _number(points: Fraction | None) -> float | None:
    return None if points is None else rounded(points)
