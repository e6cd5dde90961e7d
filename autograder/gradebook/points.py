"""Turn a result into a grade: points, then marks and overrides, then the late penalty."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from autograder.gradebook.decisions import (
    PENALTY,
    SHEETS,
    TOTAL,
    Decision,
    DecisionTarget,
    Kind,
    SheetConflict,
    StaffDecisions,
    maxima,
)
from autograder.gradebook.grades import Grade
from autograder.gradebook.late import penalty_share
from autograder.gradebook.student import Student
from autograder.gradebook.tables import number_text
from autograder.grading.scheme import Scheme, exact, rounded

_UNSCORED = ("missing", "grader_error")


@dataclass(frozen=True)
class DoubtfulDecision:
    """A reason for staff to look again at a mark or an override."""

    target: DecisionTarget
    text: str
    holds_back: bool
    """Whether the student's grade is kept out of exports until this is settled."""
    version: int = 0
    """That of the decision."""
    conflict: SheetConflict | None = None


def is_outdated(decision: Decision, student: Student) -> bool:
    """Return whether a score was given to work that the student has since changed."""
    current = student.revision_of(decision.target.subject)
    return decision.gives_score and decision.revision != current


def automatic_score(scheme: Scheme, student: Student, subject: str) -> float | None:
    """Return what the checks give a question or the total; None if they give it no score."""
    if student.result.status in _UNSCORED:
        return None
    if subject == TOTAL:
        return rounded(scheme.scaled(scheme.earned(student.result.questions)))
    if subject not in scheme.automatic:
        return None
    return rounded(scheme.questions[subject].earned(student.result.questions.get(subject)))


def decisions_in_force(student: Student, decisions: StaffDecisions) -> StaffDecisions:
    """Return the decisions that give a score to the student's work as it is now."""

    def in_force(kind: Kind) -> dict[str, Decision]:
        latest = decisions.of_kind(kind).items()
        return {s: d for s, d in latest if d.gives_score and not is_outdated(d, student)}

    return StaffDecisions(in_force("mark"), in_force("override"))


def grade_of(scheme: Scheme, student: Student, decisions: StaffDecisions) -> Grade:
    """Return a student's grade. An outdated decision gives no points, and is flagged."""
    result, given = student.result, _staff_scores(scheme, student, decisions)
    scores: dict[str, Fraction | None] = {}
    for question, points in scheme.questions.items():
        if question in given:
            scores[question] = given[question]
        elif question in scheme.written or result.status in _UNSCORED:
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
        elif student.late.days:
            penalty = raw * penalty_share(student.late.days, scheme.settings.late)
        if penalty:
            total, automatic = raw - penalty, automatic - penalty * automatic / raw
    unmarked = [q for q in scheme.written if scores[q] is None and result.status != "missing"]
    if TOTAL in given:
        total, unmarked = given[TOTAL], []
        most = scheme.scaled(sum((each.points for each in scheme.automatic.values()), Fraction()))
        automatic = min(max(total - written, Fraction()), most)
    open_doubts = doubts(scheme, student, decisions)
    unconfirmed = dict.fromkeys(doubt.target.subject for doubt in open_doubts if doubt.holds_back)
    flags = [*student.flags, *result.all_flags(), *(doubt.text for doubt in open_doubts)]
    if student.late.flag and PENALTY not in given and TOTAL not in given:
        flags.append(student.late.flag)
    return Grade(
        person=student.person,
        status=result.status,
        scores={question: _number(score) for question, score in scores.items()},
        raw=_number(raw),
        penalty=rounded(penalty),
        total=_number(total),
        automatic=_number(automatic),
        unmarked=tuple(unmarked),
        submitted=student.submitted,
        file=result.file,
        flags=tuple(flags),
        days_late=student.late.days,
        total_set_by_staff=TOTAL in given,
        penalty_set_by_staff=PENALTY in given,
        unconfirmed=tuple(unconfirmed),
    )


def _staff_scores(
    scheme: Scheme, student: Student, decisions: StaffDecisions
) -> dict[str, Fraction]:
    """Return the scores in force by subject. An override comes after a mark, and replaces it."""
    in_force = decisions_in_force(student, decisions).all()
    most = maxima(scheme, "override") if in_force else {}
    return {
        subject: exact(decision.score(most[subject]) or 0)
        for decision in in_force
        if (subject := decision.target.subject) in most
    }


def doubts(scheme: Scheme, student: Student, decisions: StaffDecisions) -> list[DoubtfulDecision]:
    """Return the reasons for staff to look again at a student's marks and overrides."""
    found = []
    most = maxima(scheme, "override") if decisions.all() else {}
    for decision in decisions.all():
        subject = decision.target.subject
        if subject not in most or not decision.gives_score:
            continue
        text = _doubt_text(scheme, student, decision, most[subject])
        if not text and subject == TOTAL:
            text = _hidden_by_total(decision, decisions_in_force(student, decisions))
        if text:
            found.append(
                DoubtfulDecision(
                    decision.target, text, is_outdated(decision, student), decision.version
                )
            )
    for conflict in decisions.conflicts:
        target = conflict.target
        text = (
            f"The {target.kind} of {target.subject} was changed both in {SHEETS[target.kind]} and "
            "in the browser. Choose which one counts."
        )
        found.append(DoubtfulDecision(target, text, True, conflict=conflict))
    return found


def _doubt_text(scheme: Scheme, student: Student, decision: Decision, maximum: float) -> str:
    kind, subject = decision.target.kind, decision.target.subject
    score = decision.score(maximum) or 0
    if is_outdated(decision, student):
        changed = "The work or its lateness" if subject in (TOTAL, PENALTY) else "The work"
        return (
            f"{changed} has changed since the {kind} of {subject} ({number_text(score)}) was "
            "given, so it does not count until it is confirmed or replaced."
        )
    if decision.out_of != maximum and subject != PENALTY:
        return (
            f"The {kind} of {subject} was given out of {number_text(decision.out_of)}, and now "
            f"counts out of {number_text(maximum)}. Confirm or replace it."
        )
    earned, before = automatic_score(scheme, student, subject), decision.replaced
    if earned is None or earned == before:
        return ""
    if subject == TOTAL:
        change = f"The checks now give {number_text(earned)} points, not what they gave"
        return f"{change} when the total was set to {number_text(score)}. Confirm or replace it."
    if earned > max(score, before or 0):
        return (
            f"The checks now give {subject} {number_text(earned)}, which is more than its "
            f"override of {number_text(score)}. Confirm or remove the override."
        )
    return ""


def _hidden_by_total(total: Decision, in_force: StaffDecisions) -> str:
    """Return a warning if scores were given after the total was set, since they do not move it."""
    later = dict.fromkeys(d.target.subject for d in in_force.all() if d.version > total.version)
    warning = (
        f"A score for {', '.join(later)} was given after the total was set to "
        f"{number_text(total.typed_score or 0)}, and does not change it. Confirm or replace "
        "the total."
    )
    return warning if later else ""


def _number(points: Fraction | None) -> float | None:
    return None if points is None else rounded(points)
