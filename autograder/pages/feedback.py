"""feedback.html: the page that a student gets back once grades are published."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from markupsafe import Markup

from autograder.diagnosis.html import failure_html, pictures_html
from autograder.diagnosis.wording import shown_checks, symbol
from autograder.gradebook.decisions import PENALTY, TOTAL, Decision
from autograder.gradebook.student import Student
from autograder.grading.result import WrittenAnswer
from autograder.grading.scheme import rounded
from autograder.pages.html import ENVIRONMENT, number, page
from autograder.pages.student_view import StudentView
from autograder.records.doubts import Cause
from autograder.records.feedback import Failure
from autograder.records.result import CheckResult, QuestionResult


@dataclass(frozen=True)
class CheckView:
    """One check, with as much about it as the page's reader may see."""

    check: CheckResult
    points: float
    failure: Failure | None
    hint: str
    remarks: str
    pictures: list[str]

    @property
    def symbol(self) -> str:
        return symbol(self.check)

    @property
    def html(self) -> Markup:
        """Its failing trial and its pictures."""
        if self.failure:
            return Markup(failure_html(self.failure, self.pictures))
        return Markup(pictures_html(self.pictures))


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
    choice_prompt: str | None
    """None unless it is multiple choice."""
    in_doubt: bool
    """Whether staff have yet to settle its score."""

    @property
    def lost_points(self) -> bool:
        return self.score is not None and self.score < self.points

    @property
    def is_waiting(self) -> bool:
        return self.score is None or (self.in_doubt and not self.staff)

    @cached_property
    def checks(self) -> list[CheckView]:
        """Its checks, but for those without points that passed, such as a check of its form."""
        points = [*map(rounded, self.check_points)]
        views = _check_views(self.result, points, self.staff) if self.result else []
        return [v for v in views if v.points or v.remarks or not v.check.passed] or views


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
    is_held = any(doubt.cause is not Cause.UNMARKED for doubt in grade.doubts)
    if grade.penalty and not is_held:
        notes.append(
            f"Raw score {number(grade.raw)}, less a late penalty of {number(grade.penalty)}."
        )
    for subject in (PENALTY, TOTAL):
        if override := in_force.overrides.get(subject):
            notes.append(f"The {subject} was set by staff: {override.comment}")
    commented = []
    if in_force.line_comments:
        from autograder.pages.listing import commented_excerpts  # late: it imports pygments

        commented = commented_excerpts(student.result, in_force.line_comments)
    return page(
        "feedback",
        is_held=is_held,
        commented=commented,
        regrades=[regrade for regrade in in_force.regrades if regrade.reply],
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
    doubted = {doubt.question for doubt in grade.doubts}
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
                choice_prompt=(scheme.prompts or {}).get(question),
                in_doubt=question in doubted,
            )
        )
    return views


def _check_views(result: QuestionResult, points: list[float], staff: bool) -> list[CheckView]:
    views: list[CheckView] = []
    for shown, share in zip(shown_checks(result), points):
        check = shown.check
        may_see = staff or not check.pictures_are_secret
        is_new = not any(view.pictures for view in views)
        pictures = check.pictures if may_see and is_new else []
        failure = check.failure if staff else shown.failure
        views.append(CheckView(check, share, failure, shown.hint, shown.remarks, pictures))
    return views
