"""The files in marking/, on which staff read written answers while they fill in marks.csv."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.grading.result import WrittenAnswer
from autograder.grading.scheme import rounded
from autograder.pages.html import page

PER_PAGE = 300
PAGE_BYTES = 20_000_000
"""A page ends early once its students' results, pictures included, are this large."""


def page_name(question: str, number: int = 0) -> str:
    return f"{question}-{number + 1}.html" if number else f"{question}.html"


def marking_pages(store: Store, students: Sequence[Student]) -> Iterator[tuple[str, str]]:
    """Yield each file's name and text, with the students in the order of marks.csv."""
    scheme, students = store.scheme(), [student for student in students if student.folder]
    pages = _paginate(students, store.students.result_sizes())
    for number, on_page in enumerate(pages):
        written = [(s, store.students[s.person.id].result.written) for s in on_page]
        for question, prompt in scheme.written.items():
            text = page(
                "marking",
                question=question,
                points=rounded(scheme.questions[question].points),
                prompt=prompt,
                model_answer=(scheme.model_answers or {}).get(question, ""),
                answers=[(s, found.get(question) or WrittenAnswer()) for s, found in written],
                pages=[page_name(question, n) for n in range(len(pages))],
                current=number,
            )
            yield page_name(question, number), text


def _paginate(students: Sequence[Student], sizes: Mapping[str, int]) -> list[list[Student]]:
    pages: list[list[Student]] = []
    room = 0
    for student in students:
        if room <= 0 or len(pages[-1]) == PER_PAGE:
            pages.append([])
            room = PAGE_BYTES
        pages[-1].append(student)
        room -= sizes[student.person.id]
    return pages
