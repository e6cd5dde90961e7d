"""One assignment in Canvas's API, as typed records. Only the fields that we use are listed."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar

from pydantic import AwareDatetime, BaseModel, ValidationError

from autograder.errors import AutograderError
from autograder.intake.submission import RosterRow
from autograder.lms.systems.canvas.client import TOKEN, CanvasClient, CanvasError
from autograder.lms.systems.canvas.download import student_id
from autograder.settings import Canvas


class ApiAssignment(BaseModel):
    id: int
    name: str
    points_possible: float | None = None
    grading_type: str = "points"
    due_at: AwareDatetime | None = None
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False
    post_manually: bool | None = False
    anonymize_students: bool | None = None
    anonymous_grading: bool | None = False
    moderated_grading: bool | None = False


class ApiUser(BaseModel):
    id: int
    name: str
    sortable_name: str | None = None
    email: str | None = None
    sis_user_id: str | None = None
    login_id: str | None = None

    def as_row(self) -> RosterRow:
        id, login = student_id(self.sortable_name or self.name, self.id), self.login_id or ""
        email = self.email or (login if "@" in login else "")
        return RosterRow(id, self.name, email, self.sis_user_id or "", login, str(self.id))


class ApiFile(BaseModel):
    id: int
    display_name: str = ""
    url: str = ""


class ApiGroup(BaseModel):
    id: int | None = None


class ApiComment(BaseModel):
    id: int
    author_id: int | None = None
    comment: str | None = None
    created_at: str | None = None


class ApiAttempt(BaseModel):
    submitted_at: AwareDatetime | None = None
    attachments: list[ApiFile] | None = None
    body: str | None = None
    url: str | None = None


class ApiSubmission(ApiAttempt):
    user_id: int
    cached_due_date: AwareDatetime | None = None
    excused: bool | None = None
    score: float | None = None
    entered_score: float | None = None
    """The score before Canvas's late policy."""
    grader_id: int | None = 0
    """None if no person entered the score."""
    grade_matches_current_submission: bool | None = True
    points_deducted: float | None = None
    late: bool | None = None
    late_policy_status: str | None = None
    group: ApiGroup | None = None
    submission_comments: list[ApiComment] = []
    submission_history: list[ApiAttempt] = []

    @property
    def has_stale_missing_grade(self) -> bool:
        """Whether the score is one that Canvas's policy gave before the work came in."""
        is_automatic = self.grader_id is None and not self.excused
        return is_automatic and self.grade_matches_current_submission is False

    @property
    def group_id(self) -> int | None:
        return self.group.id if self.group else None


Record = TypeVar("Record", bound=BaseModel)


class CanvasAssignment:
    """An assignment that the token can read. Making one checks the token and both ids."""

    def __init__(self, client: CanvasClient, course: int, assignment: int) -> None:
        self.client, self._course = client, f"courses/{course}"
        self._path = f"{self._course}/assignments/{assignment}"
        self.address = f"{client.url}/{self._path}"
        try:
            self.details = _parsed(ApiAssignment, client.call("GET", self._path))
        except CanvasError as error:
            if error.status != 404:
                raise
            raise AutograderError(
                f"{client.url} has no assignment {assignment} in course {course}. Copy both "
                "numbers from the assignment's address into `canvas` in grading_config.yaml."
            ) from None
        details = self.details
        is_anonymous = details.anonymous_grading and details.anonymize_students is not False
        if is_anonymous or details.moderated_grading:
            raise AutograderError(
                f"'{details.name}' has {'anonymous' if is_anonymous else 'moderated'} grading in "
                "Canvas, which `pull` and `push` cannot do. Turn it off, or use Canvas's download."
            )

    @cached_property
    def students(self) -> list[ApiUser]:
        wanted = {"enrollment_type[]": "student", "include[]": "email"}
        users = (_parsed(ApiUser, u) for u in self.client.pages(f"{self._course}/users", wanted))
        return list({user.id: user for user in users}.values())

    def submissions(self, *include: str) -> dict[int, ApiSubmission]:
        """Return each student's submission by user id, with its group and its comments.

        The test student, and those who left the course, have one too, which is left out.
        """
        wanted = {"include[]": ["group", "submission_comments", *include]}
        found = self.client.pages(f"{self._path}/submissions", wanted)
        parsed, enrolled = (_parsed(ApiSubmission, s) for s in found), {u.id for u in self.students}
        return {each.user_id: each for each in parsed if each.user_id in enrolled}

    def submission(self, user: int) -> ApiSubmission:
        wanted = {"include[]": "submission_comments"}
        return _parsed(ApiSubmission, self.client.call("GET", self._submission(user), wanted))

    def upload_page(self, user: int, page: bytes) -> int:
        """Upload a feedback page, and return the id by which a comment can attach it."""
        path = f"{self._submission(user)}/comments/files"
        return _parsed(ApiFile, self.client.upload(path, "feedback.html", page, "text/html")).id

    def update(self, user: int, values: dict[str, Any]) -> None:
        self.client.call("PUT", self._submission(user), values)

    def _submission(self, user: int) -> str:
        return f"{self._path}/submissions/{user}"


@contextlib.contextmanager
def connect(config: Canvas | None, name: str) -> Iterator[CanvasAssignment]:
    """Yield the Canvas assignment that the config gives for ours, with the environment's token."""
    if config is None or name not in config.assignments:
        raise AutograderError(
            f"grading_config.yaml does not say where '{name}' is in Canvas. Add `canvas: {{url: "
            f"https://canvas.example.edu, course: 101, assignments: {{{name}: 7001}}}}`, with the "
            "numbers from the assignment's address."
        )
    if not os.environ.get(TOKEN):
        raise AutograderError(
            f"{TOKEN} is not set. Make a token in Canvas (Account, Settings, New Access Token), "
            "and put it in that environment variable."
        )
    with contextlib.closing(CanvasClient(config.url, os.environ[TOKEN])) as client:
        yield CanvasAssignment(client, config.course, config.assignments[name])


def _parsed(record: type[Record], data: Any) -> Record:
    try:
        return record.model_validate(data)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "the whole answer"
        raise CanvasError(
            f"Canvas's answer is not as its API describes (at {field}). Check `canvas: url` in "
            "grading_config.yaml, or use Canvas's download."
        ) from None
