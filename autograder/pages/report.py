"""report.html: the class at a glance. `serve` shows the same page, with live figures."""

from __future__ import annotations

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from autograder.gradebook.finality import HEADINGS
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.student import Student
from autograder.pages.causes import summarise_questions
from autograder.pages.class_results import ClassResults
from autograder.pages.html import TEMPLATES, page, read_script
from autograder.pages.leaderboard import leaderboard
from autograder.pages.marking import page_name
from autograder.pages.review import CATEGORIES, ReviewItem, review_items
from autograder.records.doubts import Cause

BINS = 10
TABLE_SCRIPT, TABLE_SCRIPT_SOURCE = read_script(TEMPLATES / "table.js")


def report_page(results: ClassResults, has_similarity_page: bool = False) -> str:
    """Return the report as a file that links to the other files of the grading folder."""
    return page(
        "report",
        **report_values(results),
        student_url=lambda s: s.folder and f"students/{quote(s.folder, safe='')}/feedback.html",
        marking_url=lambda question: f"marking/{quote(page_name(question), safe='')}",
        similarity_url="similarity.html" if has_similarity_page else "",
        review_url="",
        doubts_url="",
        is_comparing=False,
        script_source=TABLE_SCRIPT_SOURCE,
    )


def report_values(results: ClassResults) -> dict[str, Any]:
    """Return what the report's template shows, apart from its links."""
    book, items = results.book, review_items(results)
    unmarked = Counter(question for grade in book.grades for question in grade.unmarked)
    left_out = [question for question in book.written if unmarked[question]]
    extra = [question for question in left_out if book.settings.of(question).extra]
    possible = book.maximum - sum(book.points[q] for q in left_out if q not in extra)
    totals = [_total_without(grade, left_out) for grade in book.grades if grade.total is not None]
    counts = Counter(min(BINS - 1, int(BINS * total / (possible or 1))) for total in totals)
    still_open = [item for item in items if not item.reviewed_by]
    return dict(
        book=book,
        statuses=Counter(grade.status for grade in book.grades).most_common(),
        possible=possible,
        left_out=left_out,
        mean=round(statistics.fmean(totals), 1) if totals else None,
        median=round(statistics.median(totals), 2) if totals else None,
        bins=[(possible * n / BINS, counts[n]) for n in range(BINS)],
        unmarked=unmarked,
        submitted=sum(grade.status != "missing" for grade in book.grades),
        questions=summarise_questions(results),
        held=sum(grade.is_held for grade in book.grades),
        doubts=_by_cause(book, results.students),
        shares=results.shares,
        reasons=_by_reason(still_open),
        to_review={item.student.person.id for item in still_open},
        ticked=len(items) - len(still_open),
        leaderboard=leaderboard(results.scheme, results.students),
        rows=_rows(book, results.students),
        table_script=TABLE_SCRIPT,
    )


def _total_without(grade: Grade, questions: list[str]) -> float:
    """Return the total without some questions, so that marked and unmarked work compare."""
    points = sum(grade.scores[question] or 0 for question in questions)
    after_penalty = points * (1 - grade.penalty / grade.raw) if grade.raw else points
    return max(0.0, (grade.total or 0) - after_penalty)


def _by_cause(
    book: Gradebook, students: list[Student]
) -> list[tuple[str, dict[str, list[Student]]]]:
    """Return each cause of doubt in words, with the students who have each of its reasons."""
    groups: dict[Cause, dict[str, list[Student]]] = {cause: {} for cause in HEADINGS}
    for student, grade in zip(students, book.grades):
        for cause, text in dict.fromkeys((doubt.cause, doubt.text) for doubt in grade.doubts):
            groups[cause].setdefault(text, []).append(student)
    return [(HEADINGS[cause], reasons) for cause, reasons in groups.items() if reasons]


def _by_reason(items: Iterable[ReviewItem]) -> list[tuple[str, str, list[Student]]]:
    """Return each category's heading and reason, with the students whom it applies to."""
    groups = defaultdict(list)
    for item in items:
        groups[CATEGORIES[item.category], item.reason].append(item.student)
    return [(*key, students) for key, students in groups.items()]


def _rows(
    book: Gradebook, students: list[Student]
) -> list[tuple[Student, Grade, float, list[str]]]:
    return [
        (student, grade, book.maximum_so_far(grade), book.lost_points_on(grade))
        for student, grade in zip(students, book.grades)
    ]
