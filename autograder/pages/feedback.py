"""feedback.html: the page that a student gets back once grades are published."""

from __future__ import annotations

from markupsafe import Markup

from autograder.checker.display import printable
from autograder.checker.wording import shown, title
from autograder.judging.scheme import rounded
from autograder.pages.html import number, page
from autograder.pages.student_view import StudentView


def feedback_page(view: StudentView) -> str:
    scheme, grade = view.scheme, view.grade
    notes = [
        *view.result.notes,
        view.student.late.note,
        view.comment("penalty"),
        view.comment("total"),
    ]
    if grade.penalty:
        notes.append(
            f"Raw score {number(grade.raw)}, less a late penalty of {number(grade.penalty)}."
        )
    pending = sum(scheme.questions[question].points for question in grade.unmarked)
    if pending:
        notes.append(f"Written answers worth {float(pending):g} more points are not marked yet.")
    return page(
        "feedback",
        assignment=scheme.name,
        student=printable(grade.person.name or grade.person.id),
        grade=grade,
        possible=rounded(scheme.total - pending),
        notes=filter(None, notes),
        questions=[_question(view, question) for question in scheme.questions],
    )


def _question(view: StudentView, question: str) -> Markup:
    worth = view.scheme.questions[question]
    score, points = view.grade.scores[question], rounded(worth.points)
    answer = view.result.questions.get(question)
    never = view.scheme.settings.hidden_visibility == "hidden"
    if answer and never:
        answer = answer.before_publication()
    checks = []
    if answer:
        for (outcome, detail, hint), value in zip(
            shown(answer.checks, answer.mistake.text if answer.mistake else ""),
            [f"{rounded(p):g}" for p in worth.checks],
        ):
            mark = ("✓", "good") if outcome.passed else ("✗", "bad")
            name = title(outcome) + " (hidden)" * outcome.hidden
            checks.append(
                (*mark, name, f"{value if outcome.passed else 0} / {value}", detail, hint)
            )
    passed = sum(outcome.passed for outcome in answer.checks) if answer else 0
    state = "not marked yet" if question in view.scheme.written else "not graded"
    about = {
        "id": question,
        "score": f"{state} / {number(points)}"
        if score is None
        else f"{number(score)} / {number(points)}",
        "tone": "soft" if score is None else "good" if score >= points else "bad",
        "hint": answer.mistake.text if answer and answer.mistake else "",
        "notes": filter(None, [view.comment(question), *(answer.notes if answer else ())]),
        "summary": f"{passed} of {len(checks)} {'public ' * never}checks passed",
        "checks": checks,
    }
    return Markup(page("question", question=about))
