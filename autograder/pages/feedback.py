"""feedback.html: the page that a student gets back once grades are published."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from markupsafe import Markup

from autograder.diagnosis.wording import remarks, shown
from autograder.gradebook.decisions import PENALTY, TOTAL, Decision
from autograder.gradebook.student import Student
from autograder.grading.result import WrittenAnswer
from autograder.grading.scheme import rounded
from autograder.pages.html import ENVIRONMENT, number, page
from autograder.pages.student_view import StudentView
from autograder.records.result import CheckResult, QuestionResult


@dataclass(frozen=True)
class CheckView:
    """One check, with as much about it as the page's reader may see."""

    check: CheckResult
    points: float
    detail: str
    hint: str
    remarks: str
    pictures: list[str]


@dataclass(frozen=True)
class QuestionView:
    """One question of one student, ready for a page."""

    id: str
    score: float | None
    points: float
    extra: bool
    all_or_nothing: bool
    result: QuestionResult | None
    check_points: list[Fraction]
    staff: bool
    prompt: str | None
    """None unless staff mark it."""
    answer: WrittenAnswer
    mark: Decision | None
    override: Decision | None

    @property
    def lost_points(self) -> bool:
        return self.score is not None and self.score < self.points

    @cached_property
    def checks(self) -> list[CheckView]:
        points = [*map(rounded, self.check_points)]
        return _check_views(self.result, points, self.staff) if self.result else []


_LAST_RIGHT_BOX: dict[str, tuple[QuestionView, Markup]] = {}


def feedback_page(view: StudentView) -> str:
    """Return the student's page, which opens with what to fix."""
    scheme, student, grade, in_force = view.scheme, view.student, view.grade, view.decisions
    questions = question_views(view)
    if student.result.status != "graded":  # the notes say why; empty boxes would add nothing
        questions = [question for question in questions if question.mark or question.override]
    waiting = (scheme.questions[question] for question in grade.unmarked)
    pending = sum(each.points for each in waiting if not each.extra)
    notes = submission_notes(student)
    if grade.penalty:
        notes.append(
            f"Raw score {number(grade.raw)}, less a late penalty of {number(grade.penalty)}."
        )
    for subject in (PENALTY, TOTAL):
        if override := in_force.overrides.get(subject):
            notes.append(f"The {subject} was set by staff: {override.comment}")
    return page(
        "feedback",
        scheme=scheme,
        person=student.person,
        grade=grade,
        possible=rounded(scheme.total - pending),
        pending=float(pending),
        notes=notes,
        file=student.result.file,
        questions=questions,
        box=_question_box,
    )


def _question_box(question: QuestionView, status: str) -> Markup:
    """Return the HTML of one question. Most of a class has the same box for a right answer."""
    last, html = _LAST_RIGHT_BOX.get(question.id, (None, Markup()))
    if last != question:
        html = vars(ENVIRONMENT.get_template("parts.html").module)["question_box"](question, status)
        if question.result and question.result.passed:
            _LAST_RIGHT_BOX[question.id] = question, html
    return html


def submission_notes(student: Student) -> list[str]:
    """Return the notes about the whole submission, but for the name of the file that was graded."""
    notes = [*student.result.notes, student.late.note]
    return [note for note in notes if note not in ("", f"Graded file: {student.result.file}")]


def question_views(view: StudentView, staff: bool = False) -> list[QuestionView]:
    """Return every question in the handout's order. Only `staff` see hidden checks' inputs."""
    scheme, student, grade, in_force = view.scheme, view.student, view.grade, view.decisions
    views = []
    for question, points in scheme.questions.items():
        result = student.result.questions.get(question)
        if result and not staff and scheme.settings.hidden_visibility == "hidden":
            result = result.before_publication()
        views.append(
            QuestionView(
                id=question,
                score=grade.scores[question],
                points=rounded(points.points),
                extra=points.extra,
                all_or_nothing=points.all_or_nothing,
                result=result,
                check_points=points.checks,
                staff=staff,
                prompt=scheme.written.get(question),
                answer=student.result.written.get(question) or WrittenAnswer(),
                mark=in_force.marks.get(question),
                override=in_force.overrides.get(question),
            )
        )
    return views


def _check_views(result: QuestionResult, points: list[float], staff: bool) -> list[CheckView]:
    diagnosed = "\n".join(diagnosis.text for diagnosis in result.diagnoses)  # not to be repeated
    return [
        CheckView(
            check,
            share,
            check.detail if staff else ("" if detail in diagnosed else detail),
            hint,
            "" if remarks(check) in diagnosed.split("\n") else remarks(check),
            check.pictures if staff or not check.pictures_are_secret else [],
        )
        for (check, detail, hint), share in zip(shown(result.checks, result.mistake), points)
    ]
