"""report.html: the class at a glance."""

from __future__ import annotations

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from autograder.gradebook.grades import Gradebook
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.judging.result import SubmissionResult
from autograder.judging.scheme import Scheme, rounded
from autograder.pages.html import page

BINS = 10
MOST = 12
PAGE = 300

Reader = Callable[[Student], SubmissionResult]


def report_page(
    store: Store, book: Gradebook, entries: list[Student], links: dict[str, str]
) -> str:
    """Return the page. `entries` are outlines; only a few examples are read in full."""

    def read(student: Student) -> SubmissionResult:
        return (store.students.get(student.person.id) or student).result

    scheme = store.scheme()
    graded = [entry for entry in entries if entry.result.status == "graded"]
    totals = [grade.total for grade in book.grades if grade.total is not None]
    # Until some written answers are marked, nobody can have their points.
    marked = any(grade.scores[q] is not None for grade in book.grades for q in scheme.written)
    possible = rounded(scheme.total if marked else scheme.scaled(scheme.possible))
    counts = Counter(min(BINS - 1, int(BINS * total / (possible or 1))) for total in totals)
    rows = list(zip(entries, book.grades))
    return page(
        "report",
        book=book,
        possible=possible,
        statuses=Counter(grade.status for grade in book.grades).most_common(),
        mean=round(statistics.fmean(totals), 1) if totals else None,
        median=round(statistics.median(totals), 2) if totals else None,
        unmarked=sum(len(grade.unmarked) for grade in book.grades),
        bins=[
            (possible * n / BINS, counts[n], 100 * counts[n] / max(counts.values(), default=1))
            for n in range(BINS)
        ],
        questions=_questions(scheme, graded, read),
        mistakes=_mistakes(graded, read),
        clusters=_clusters(graded, read),
        looks=_looks(rows),
        rows=[(e, g, book.lost_points_on(g)) for e, g in rows],
        links=links,
        page_size=PAGE,
    )


def _questions(scheme: Scheme, graded: list[Student], read: Reader) -> list[dict[str, Any]]:
    sample = read(graded[0]) if graded else None
    found = []
    for question, answer in sample.questions.items() if sample else ():
        patterns = Counter(entry.result.questions[question].scores for entry in graded)
        worth = scheme.questions[question]
        checks = [
            (outcome, 100 * sum(n for bits, n in patterns.items() if bits[at] == 1) / len(graded))
            for at, outcome in enumerate(answer.checks)
        ]
        mean = sum(n * worth.points_for(bits) for bits, n in patterns.items()) / len(graded)
        full = 100 * patterns[(1,) * len(checks)] / len(graded)
        found.append(
            dict(
                id=question,
                full=full,
                mean=round(float(mean), 1),
                points=rounded(worth.points),
                checks=checks,
            )
        )
    return found


def _groups(graded: list[Student], field: str) -> list[tuple[tuple[str, str], list[Student]]]:
    groups = defaultdict(list)
    for entry in graded:
        for question, result in entry.result.questions.items():
            mistake = result.mistake.name if result.mistake else ""
            if name := mistake if field == "mistakes" else result.fingerprint:
                groups[question, name].append(entry)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def _mistakes(graded: list[Student], read: Reader) -> list[tuple[str, str, int, str]]:
    return [
        (question, name, len(members), result.questions[question].diagnoses[0].text)
        for (question, name), members in _groups(graded, "mistakes")[:MOST]
        if (result := read(members[0]))
    ]


def _clusters(graded: list[Student], read: Reader) -> list[tuple[str, list[Student], Any]]:
    return [
        (question, members, next(o for o in result.questions[question].checks if not o.passed))
        for (question, _), members in _groups(graded, "fingerprints")[:MOST]
        if len(members) > 1 and (result := read(members[0]))
    ]


def _looks(rows: list[Any]) -> list[tuple[str, list[Student]]]:
    """Grouped by reason, the rarest first: those are the ones that need a decision."""
    reasons = defaultdict(list)
    for entry, grade in rows:
        for flag in ["No submission."] * (grade.status == "missing") + list(grade.flags):
            reasons[flag].append(entry)
    return sorted(
        reasons.items(), key=lambda pair: (not pair[0].startswith("Grader"), len(pair[1]))
    )
