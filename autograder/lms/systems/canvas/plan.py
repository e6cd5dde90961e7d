"""Decide what `push` may change in Canvas, by comparing our grades with what is there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta

from autograder.errors import AutograderError
from autograder.gradebook.decisions import EXCUSED
from autograder.gradebook.grades import Grade
from autograder.gradebook.late import penalises
from autograder.gradebook.store.deliveries import DeliveryLog
from autograder.gradebook.student import Student
from autograder.gradebook.tables import number_text
from autograder.intake.submission import Person
from autograder.lms.common.feedback import FeedbackPages, due_scores, why_not_due
from autograder.lms.common.matching import pair_with_lms
from autograder.lms.common.scores import AMBIGUOUS, OutgoingScores, scaled
from autograder.lms.common.system import System
from autograder.lms.systems.canvas.api import ApiSubmission, CanvasAssignment
from autograder.lms.systems.canvas.download import attachment_in
from autograder.lms.systems.canvas.system import Canvas

MARK = "Feedback reference: "
"""Our comments end in this and the feedback's digest, by which we know what Canvas has."""


@dataclass(frozen=True)
class Target:
    """What one student should have in Canvas."""

    grade: Grade
    student: Student
    user: int
    score: str
    """Points as text, or EX."""
    feedback: str
    """The digest of their feedback; nothing if they get none."""


@dataclass(frozen=True)
class Change:
    """What it takes to get there. If nothing, it is false."""

    sets_grade: bool
    clears_lateness: bool
    adds_feedback: bool

    def __bool__(self) -> bool:
        return self.sets_grade or self.clears_lateness or self.adds_feedback


def grade_in(submission: ApiSubmission) -> str:
    """Return the grade as it was entered in Canvas, before any late policy; nothing if blank."""
    if submission.excused:
        return EXCUSED
    score = submission.score if submission.entered_score is None else submission.entered_score
    return "" if score is None else number_text(score)


def same_grade(first: str, second: str) -> bool:
    """Return whether two grades are equal to the two decimals that Canvas may round to."""
    if {first, second} & {"", EXCUSED}:
        return first == second
    return abs(float(first) - float(second)) < 0.00501


class PushRules:
    """The rules are asked for the preview, again just before each request, and once more after."""

    def __init__(
        self, canvas: CanvasAssignment, pages: FeedbackPages, replacing: Collection[str] = ()
    ) -> None:
        self.canvas, self.pages, self._scheme = canvas, pages, pages.store.scheme()
        self.log = DeliveryLog(pages.store.database, canvas.address)
        self._replacing = replacing

    def change(self, target: Target, there: ApiSubmission) -> Change:
        # Without a policy or a decision of ours, the penalty is Canvas's to take.
        grade = target.grade
        is_ours = (
            penalises(self._scheme.settings.late)
            or grade.penalty_set_by_staff
            or grade.total_set_by_staff
            or _is_within_our_extension(grade, there)
        )
        is_late = bool(there.late or there.points_deducted) and target.score != EXCUSED
        return Change(
            sets_grade=not same_grade(grade_in(there), target.score),
            clears_lateness=is_ours and is_late,
            adds_feedback=bool(target.feedback) and not self._has_feedback(target, there),
        )

    def _has_feedback(self, target: Target, there: ApiSubmission) -> bool:
        comments = sorted(there.submission_comments, key=lambda comment: comment.id)
        texts = [c.comment or "" for c in comments if c.author_id != target.user]
        ours = [text.rpartition(MARK)[2] for text in texts if MARK in text]
        sent = self.log.standing(str(target.user), "feedback")  # staff may have deleted it since
        return (bool(ours) and ours[-1].startswith(target.feedback)) or any(
            (delivery.content, delivery.state) == (target.feedback, "sent") for delivery in sent
        )

    def objection(self, target: Target, there: ApiSubmission) -> str | None:
        """Return why this student must be left as they are in Canvas, if they must."""
        if target.score == EXCUSED and target.student.excused and not there.excused:
            return "they are no longer excused in Canvas (pull and grade again)"
        if target.score != EXCUSED:
            if _was_handed_in_again(target.student, there):
                return "Canvas has newer work (pull and grade again)"
            due, graded_with = there.cached_due_date, target.grade.due
            if reason := why_not_due(self._scheme, due):
                return reason
            if target.grade.days_late and due and graded_with and due > graded_with:
                return "their deadline has moved in Canvas (pull and grade again)"
        if target.grade.person.id in self._replacing:
            return None
        current, ours = grade_in(there), self.log.standing(str(target.user), "grade")
        expected = [target.score, *(delivery.content for delivery in ours)]
        if not any(delivery.state == "sent" for delivery in ours):
            expected += ["", current] if there.has_stale_missing_grade else [""]
        if not any(same_grade(current, grade) for grade in expected):
            return (
                f"someone has set the grade to {current or 'blank'} in Canvas, and ours is "
                f"{target.score} (override ours, or add --replace STUDENT)"
            )
        is_waived = there.late_policy_status in ("none", "extended") and not ours
        if is_waived and target.grade.penalty and self.change(target, there).sets_grade:
            return (
                "someone has marked it as not late in Canvas (override our penalty, or add "
                "--replace STUDENT)"
            )
        return None


def _is_within_our_extension(grade: Grade, there: ApiSubmission) -> bool:
    """Return whether the work is on time by an extension of ours, which Canvas does not know of."""
    if not (grade.due and there.cached_due_date and there.submitted_at):
        return False
    is_extended = grade.due > there.cached_due_date + timedelta(minutes=1)
    return is_extended and there.submitted_at <= grade.due


def _was_handed_in_again(student: Student, there: ApiSubmission) -> bool:
    if there.submitted_at is None:
        return False
    if student.submitted:
        return there.submitted_at > (student.late.passed_over or student.submitted)
    if attachment := attachment_in(student.feedback_name):
        return attachment not in (file.id for file in there.attachments or ())
    return not student.folder


def plan_push(
    rules: PushRules,
    submissions: dict[int, ApiSubmission],
    scores: OutgoingScores,
    source: System,
    scale: bool | None,
) -> list[tuple[Target, ApiSubmission]]:
    """Return the students whom Canvas may be brought into line with, and leave out the others."""
    details = rules.canvas.details
    if details.grading_type in ("pass_fail", "not_graded"):
        raise AutograderError(
            f"'{details.name}' takes no points in Canvas. Set its 'Display Grade as' to Points."
        )
    factor = scores.factor(f"'{details.name}' in Canvas", details.points_possible, scale)
    users = _user_ids([user.as_row().person for user in rules.canvas.students], scores, source)
    students = {student.person.id: student for student in rules.pages.store.students.outlines()}
    _check_same_work(details.name, students.values(), submissions.values())
    planned = []
    for grade, score in due_scores(rules.pages.store, scores):
        student, user = students[grade.person.id], users[grade.person.id]
        if isinstance(user, str) or user not in submissions:
            scores.leave_out(grade, user if isinstance(user, str) else "not assigned it in Canvas")
            continue
        score = scaled(score, factor)
        has_page = student.folder and not grade.excused
        feedback = rules.pages.of(grade.person.id).digest if has_page else ""
        text = score if isinstance(score, str) else number_text(score)
        target = Target(grade, student, user, text, feedback)
        if reason := rules.objection(target, submissions[user]):
            scores.leave_out(grade, reason)
        else:
            planned.append((target, submissions[user]))
    if details.group_category_id and not details.grade_group_students_individually:
        planned = _whole_groups(planned, submissions, scores)
    # An excusal goes first, or a groupmate's grade would reach the excused student too.
    return sorted(planned, key=lambda pair: pair[0].score != EXCUSED)


def _check_same_work(
    title: str, students: Iterable[Student], submissions: Iterable[ApiSubmission]
) -> None:
    """Refuse an assignment that has none of the files that came from Canvas to be graded."""
    ours = {attachment_in(student.feedback_name) for student in students} - {None}
    attempts = (attempt for each in submissions for attempt in (each, *each.submission_history))
    if ours and ours.isdisjoint(file.id for each in attempts for file in each.attachments or ()):
        raise AutograderError(
            f"'{title}' in Canvas has none of the work that was graded here, so it is another "
            "assignment. Check its number under `canvas` in grading_config.yaml."
        )


def _user_ids(listed: list[Person], scores: OutgoingScores, source: System) -> dict[str, int | str]:
    """Return each student's id in Canvas, or else why it is not known."""
    people = [grade.person for grade in scores.book.grades]
    pairings = pair_with_lms(people, source, listed, Canvas())
    if not any(pairing.candidates for pairing in pairings):
        raise AutograderError(
            "None of these students is in the Canvas course. Check `canvas` in "
            "grading_config.yaml, or grade again with a --roster that links the two."
        )
    return {
        person.id: int(listed[pairing.position].lms_id)
        if pairing.position is not None
        else (AMBIGUOUS if pairing.candidates else "not in the Canvas course")
        for person, pairing in zip(people, pairings)
    }


def _whole_groups(
    planned: list[tuple[Target, ApiSubmission]],
    submissions: dict[int, ApiSubmission],
    scores: OutgoingScores,
) -> list[tuple[Target, ApiSubmission]]:
    """Return the plan without the groups in which a grade would reach someone it is not for."""
    wanted = {target.user: target.score for target, _ in planned}
    group_scores = defaultdict(set)
    for user, submission in submissions.items():
        if submission.group_id and wanted.get(user, grade_in(submission)) != EXCUSED:
            group_scores[submission.group_id].add(wanted.get(user))
    kept = []
    for target, there in planned:
        if target.score != EXCUSED and len(group_scores.get(there.group_id or 0, ())) > 1:
            scores.leave_out(
                target.grade,
                "Canvas gives a group one grade, and a groupmate's differs or is not ready (settle "
                "it, or tick 'Assign Grades to Each Student Individually')",
            )
        else:
            kept.append((target, there))
    return kept
