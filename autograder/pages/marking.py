"""The pages on which staff read the written answers, one question at a time."""

from __future__ import annotations

from collections.abc import Iterator

from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.judging.scheme import rounded
from autograder.pages.html import page

PER_PAGE = 300


def page_name(question: str, number: int = 0) -> str:
    return f"{question}-{number + 1}.html" if number else f"{question}.html"


def marking_pages(store: Store, students: list[Student]) -> Iterator[tuple[str, str]]:
    """File names and contents, with the students in the order of marks.csv."""
    from autograder.pages.markdown import to_html  # not needed when nothing has changed

    scheme, entries = store.scheme(), [student for student in students if student.folder]
    starts = range(0, len(entries), PER_PAGE)
    for number, start in enumerate(starts):
        results = [
            (entry, (store.students.get(entry.person.id) or entry).result)
            for entry in entries[start : start + PER_PAGE]
        ]
        for question, prompt in scheme.written.items():
            yield (
                page_name(question, number),
                page(
                    "marking",
                    question=question,
                    points=rounded(scheme.questions[question].points),
                    prompt=prompt,
                    answers=[
                        (e, r.written[question].cells if r and question in r.written else [])
                        for e, r in results
                    ],
                    pages=[page_name(question, n) for n in range(len(starts))],
                    current=number,
                    to_html=to_html,
                ),
            )
