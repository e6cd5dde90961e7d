"""Send final grades and feedback to Canvas, and read them back."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from autograder.gradebook.decisions import EXCUSED
from autograder.gradebook.store.deliveries import Part
from autograder.lms.common.feedback import short_comment
from autograder.lms.common.scores import OutgoingScores
from autograder.lms.systems.canvas.api import ApiSubmission
from autograder.lms.systems.canvas.client import CanvasError
from autograder.lms.systems.canvas.plan import MARK, PushRules, Target, grade_in

MAX_FAILURES_IN_A_ROW = 3

Plan = list[tuple[Target, ApiSubmission]]


@dataclass
class PushOutcome:
    done: list[str] = field(default_factory=list)
    """The students whose changes were read back from Canvas."""
    failed: dict[str, str] = field(default_factory=dict)
    """The cause, by student."""


def preview(rules: PushRules, plan: Plan) -> Iterator[str]:
    """Yield a line for each student for whom something would change."""
    for target, there in plan:
        if change := rules.change(target, there):
            before = grade_in(there) or "no grade"
            parts = [f"{before} -> {target.score}" if change.sets_grade else f"stays {before}"]
            parts += ["no late deduction by Canvas"] * change.clears_lateness
            parts += ["new feedback"] * change.adds_feedback
            yield f"{target.grade.person.id}: {', '.join(parts)}"


def push(
    rules: PushRules, plan: Plan, scores: OutgoingScores, say: Callable[[str], None]
) -> PushOutcome:
    """Carry out a plan. Each request is recorded first, so that it is safe to run this again."""
    waiting = [target for target, there in plan if rules.change(target, there)]
    errors, in_a_row = {}, 0
    for count, target in enumerate(waiting, 1):
        if in_a_row == MAX_FAILURES_IN_A_ROW:
            errors[target.user] = "Not tried, after the failures before it."
            continue
        try:
            if objection := _send(rules, target, scores):
                errors[target.user] = f"Left alone, because {objection}."
            in_a_row = 0
        except CanvasError as error:
            errors[target.user], in_a_row = str(error), in_a_row + 1
        if count % 25 == 0:
            say(f"{count} of {len(waiting)}...")
    try:
        now = rules.canvas.submissions() if waiting else {t.user: there for t, there in plan}
    except CanvasError as error:
        raise CanvasError(
            f"The grades could not be read back. {error} What was sent is recorded, and the same "
            "command carries on from there."
        ) from None
    outcome, tried = PushOutcome(), {target.user for target in waiting}
    for target, _ in plan:
        student, there = target.grade.person.id, now.get(target.user)
        if there and not rules.change(target, there):
            _record_as_sent(rules, target)
            outcome.done += [student] * (target.user in tried)
        else:
            outcome.failed[student] = errors.get(target.user, "Canvas does not show what we sent.")
    return outcome


def _send(rules: PushRules, target: Target, scores: OutgoingScores) -> str | None:
    """Send one student's grade and feedback in one request, or return an objection to it."""
    # Read afresh: someone may have graded since the preview, or a groupmate's grade has arrived.
    there = rules.canvas.submission(target.user)
    if objection := rules.objection(target, there):
        return objection
    change = rules.change(target, there)
    values: dict[str, Any] = {}
    parts: list[tuple[Part, str]] = []
    if change.sets_grade or change.clears_lateness:
        parts.append(("grade", target.score))
        if target.score == EXCUSED:
            values["submission[excuse]"] = "true"
        else:
            values["submission[posted_grade]"] = target.score
    if change.clears_lateness:
        values["submission[late_policy_status]"] = "none"
    if change.adds_feedback:
        parts.append(("feedback", target.feedback))
        values |= _comment(rules, target, there, scores)
    for part, content in parts:
        rules.log.note(str(target.user), part, content, "sending")
    try:
        if values:
            rules.canvas.update(target.user, values)
    except CanvasError as error:
        for part, content in parts if error.was_refused else ():
            rules.log.note(str(target.user), part, content, "not sent")
        raise
    return None


def _comment(
    rules: PushRules, target: Target, there: ApiSubmission, scores: OutgoingScores
) -> dict[str, Any]:
    """Upload the feedback page, and return the comment that carries it and any new replies."""
    feedback = rules.pages.of(target.grade.person.id)
    said = "\n".join(comment.comment or "" for comment in there.submission_comments)
    replies = (f"About your request: {reply}" for reply in feedback.replies)
    lines = [
        f"{short_comment(target.grade, scores)} The attached page has the details.",
        *(reply for reply in replies if reply not in said),
        MARK + target.feedback,
    ]
    return {
        "comment[text_comment]": "\n\n".join(lines),
        "comment[file_ids][]": rules.canvas.upload_page(target.user, feedback.page),
    }


def _record_as_sent(rules: PushRules, target: Target) -> None:
    parts: list[tuple[Part, str]] = [("grade", target.score), ("feedback", target.feedback)]
    for part, content in parts:
        standing = rules.log.standing(str(target.user), part)
        if content and [(d.content, d.state) for d in standing] != [(content, "sent")]:
            rules.log.note(str(target.user), part, content, "sent")
