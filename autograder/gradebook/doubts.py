"""Gather every doubt about one student's grade, and leave out those that staff have settled."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from autograder.files import digest
from autograder.gradebook.decisions import (
    PENALTY,
    TOTAL,
    Clash,
    Decision,
    SheetScore,
    StaffDecisions,
    maxima,
)
from autograder.gradebook.late import penalty_share
from autograder.gradebook.points import automatic_score, decisions_in_force, is_outdated
from autograder.gradebook.student import Student
from autograder.gradebook.tables import number_text
from autograder.grading.scheme import Scheme
from autograder.records.doubts import Alternative, Cause, Doubt


@dataclass(frozen=True)
class OpenDoubt:
    student: Student
    doubt: Doubt
    key: str
    """Names it among this student's doubts. It changes with the reason and with the work."""
    decision: Decision | None = None
    """The mark or override that it is about."""
    clash: Clash | None = None


def open_doubts(
    scheme: Scheme, student: Student, decisions: StaffDecisions, scored: Collection[str]
) -> list[OpenDoubt]:
    """Return all that could still change a total. `scored` has the subjects that staff scored."""
    clashes = [_about_clash(scheme, student, decisions, clash) for clash in decisions.clashes]
    if is_excused(student, decisions):
        return [each for each in clashes if each.clash and each.clash.target.subject == TOTAL]
    about_work = _about_work(scheme, student, days_late(scheme, student, decisions))
    doubts = (*about_work, *decisions.found_doubts)
    found = [
        *(_keyed(student, d) for d in doubts if not _is_replaced(scheme, student, d, scored)),
        *_about_decisions(scheme, student, decisions),
        *clashes,
    ]
    found = list({each.key: each for each in found if each.key not in decisions.rulings}.values())
    waiting = {each.doubt.question for each in found if each.doubt.cause is Cause.WORK_CHANGED}
    return found + [
        OpenDoubt(student, _no_mark(question), question)
        for question in unmarked(scheme, student, scored)
        if question not in waiting
    ]


@lru_cache(maxsize=256)  # a large class has thousands of each
def _no_mark(question: str) -> Doubt:
    return Doubt(Cause.UNMARKED, "It has no mark yet.", question)


def unmarked(scheme: Scheme, student: Student, scored: Collection[str]) -> list[str]:
    """Return the written questions that need a mark for the total to be known."""
    if student.result.status == "missing" or TOTAL in scored:
        return []
    return [question for question in scheme.written if question not in scored]


def is_excused(student: Student, decisions: StaffDecisions) -> bool:
    """Return whether the student needs no grade. A total from staff comes before the LMS's word."""
    total = decisions.overrides.get(TOTAL)
    return total.excused if total and (total.excused or total.gives_score) else student.excused


def days_late(scheme: Scheme, student: Student, decisions: StaffDecisions) -> int:
    """Return how late the work is: by the download, unless staff have ruled on it."""
    if not decisions.rulings:
        return student.late.days
    doubts = [*from_download(scheme, student), *_earlier_attempt(student)]
    rulings = (decisions.rulings.get(doubt_key(student, doubt)) for doubt in doubts)
    days = [ruling.days_late for ruling in rulings if ruling and ruling.days_late is not None]
    return days[-1] if days else student.late.days


def doubt_key(student: Student, doubt: Doubt) -> str:
    """Return what a ruling on this doubt is saved under."""
    if doubt.cause in (Cause.IDENTITY, Cause.COURSE_CHANGED, Cause.QUESTION_GONE):
        revision = ""
    elif doubt.question or doubt.cause is Cause.LATENESS:
        revision = student.revision_of(doubt.question or PENALTY)
    else:  # a new deadline may change which attempt is better
        revision = student.revision + student.revision_of(PENALTY) * (doubt.cause is Cause.ATTEMPT)
    group = doubt.group if doubt.cause in (Cause.UNSURE, Cause.COURSE_CHANGED) else ""
    return digest(doubt.cause.value, doubt.question, doubt.reason, group, revision)


def attempt_points(scheme: Scheme, attempt: Alternative) -> Fraction:
    """Return the automatic points of an attempt, after its late penalty."""
    points = (each.points_for(attempt.scores.get(q, ())) for q, each in scheme.automatic.items())
    kept = 1 - penalty_share(attempt.days_late or 0, scheme.settings.late)
    return scheme.scaled(sum(points, Fraction())) * kept


def as_attempt(student: Student, days: int) -> Alternative:
    """Return a student's present work as the earlier attempt that it may become."""
    when = f" of {student.submitted:%Y-%m-%d %H:%M}" if student.submitted else ""
    scores = {question: result.scores for question, result in student.result.questions.items()}
    label = f"the earlier attempt{when} ({student.result.file})"
    return Alternative(label, scores, days, student.submitted)


def _keyed(student: Student, doubt: Doubt, decision: Decision | None = None) -> OpenDoubt:
    key = doubt_key(student, doubt)
    return OpenDoubt(student, doubt, f"{key} {decision.version}" if decision else key, decision)


def from_download(scheme: Scheme, student: Student) -> list[Doubt]:
    return [*student.doubts, *filter(None, [student.late.doubt(scheme.settings.late)])]


def _earlier_attempt(student: Student) -> Iterator[Doubt]:
    if earlier := student.earlier:
        reason = f"This earns less than {earlier.label}."
        yield Doubt(Cause.ATTEMPT, reason, alternative=earlier)


def _about_work(scheme: Scheme, student: Student, days: int) -> Iterator[Doubt]:
    yield from from_download(scheme, student)
    yield from student.result.doubts
    for question, result in student.result.questions.items():
        yield from (doubt for doubt in result.doubts if doubt.cause is not Cause.UNSURE)
        for check in result.checks:
            if check.unsure:
                yield Doubt(Cause.UNSURE, check.unsure, question, group=check.group)
    if student.earlier and student.result.status != "grader_error":
        now = as_attempt(student, days)
        if attempt_points(scheme, student.earlier) > attempt_points(scheme, now):
            yield from _earlier_attempt(student)


def _is_replaced(scheme: Scheme, student: Student, doubt: Doubt, scored: Collection[str]) -> bool:
    """Return whether staff have given the very score that a doubt is about."""
    if doubt.cause in (Cause.COURSE_CHANGED, Cause.QUESTION_GONE):
        return False
    if doubt.cause is Cause.IDENTITY:
        return TOTAL in scored and student.result.status == "missing"
    if TOTAL in scored:
        return True
    if doubt.cause in (Cause.LATENESS, Cause.EXTENSION):
        return PENALTY in scored
    if doubt.question:
        return doubt.question in scored
    is_about_code = doubt.cause not in (Cause.ATTEMPT, Cause.NOT_SUBMITTED)
    return is_about_code and all(question in scored for question in scheme.questions)


def _about_decisions(
    scheme: Scheme, student: Student, decisions: StaffDecisions
) -> Iterator[OpenDoubt]:
    # The total comes last, so that confirming it covers the scores that are confirmed with it.
    for decision in sorted(decisions.all(), key=lambda each: each.target.subject == TOTAL):
        if decision.gives_score and (why := _why_in_doubt(scheme, student, decisions, decision)):
            subject = decision.target.subject
            doubt = Doubt(*why, question="" if subject in (TOTAL, PENALTY) else subject)
            yield _keyed(student, doubt, decision)


def _why_in_doubt(
    scheme: Scheme, student: Student, decisions: StaffDecisions, decision: Decision
) -> tuple[Cause, str] | None:
    kind, subject = decision.target.kind, decision.target.subject
    given = decision.score(decision.out_of) or 0
    what = f"{subject} set by staff" if subject in (TOTAL, PENALTY) else kind
    what = f"{what} ({number_text(given)})"
    maximum = maxima(scheme, kind).get(subject)
    if maximum is None:
        return Cause.QUESTION_GONE, f"The {what} is for a question that is no longer there."
    if is_outdated(decision, student):
        changed = "The work or its lateness" if subject in (TOTAL, PENALTY) else "The work"
        return Cause.WORK_CHANGED, f"{changed} has changed since the {what} was given."
    if decision.out_of != maximum and (given or decision.score(maximum)):
        return Cause.POINTS_CHANGED, (
            f"The {what} was given out of {number_text(decision.out_of)}, and would now count out "
            f"of {number_text(maximum)}."
        )
    earned, before = automatic_score(scheme, student, subject), decision.replaced
    if before and decision.out_of:
        before = before * maximum / decision.out_of
    if earned is not None and (before is None or abs(earned - before) > 1e-4):
        now = f"The checks now give {number_text(earned)}"
        if subject == TOTAL and decision.out_of == maximum:
            return Cause.OVERRIDE, f"{now}, not what they gave when the {what} was given."
        if subject != TOTAL and earned > max(given, before or 0):
            return Cause.OVERRIDE, f"{now}, which is more than the {what}."
    if subject == TOTAL:
        in_force = decisions_in_force(student, decisions).all()
        later = dict.fromkeys(d.target.subject for d in in_force if d.version > decision.version)
        if later:
            return Cause.OVERRIDE, (
                f"A score for {', '.join(later)} was given after the {what}, and does not move it."
            )
    return None


def _about_clash(
    scheme: Scheme, student: Student, decisions: StaffDecisions, clash: Clash
) -> OpenDoubt:
    kind, subject = clash.target.kind, clash.target.subject
    stored = decisions.of_kind(kind).get(subject) or Decision(clash.target)
    row = SheetScore.of(stored, maxima(scheme, kind).get(subject, stored.out_of))
    is_whole = subject in (TOTAL, PENALTY)
    reason = (
        f"A copy of {clash.file} gives {f'the {subject} ' * is_whole}{clash.typed}, but "
        f"{stored.author} gave {row}."
    )
    doubt = Doubt(Cause.CLASH, reason, "" if is_whole else subject)
    return OpenDoubt(student, doubt, clash.key, stored, clash)
