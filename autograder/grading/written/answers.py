"""Choose each written answer among a submission's files, and word the warnings about it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.code.notebook import Document
from autograder.course.key import Key
from autograder.grading.documents import listing
from autograder.grading.result import WrittenAnswer
from autograder.grading.written.content import answer_content
from autograder.grading.written.locate import LocatedAnswer, locate_answers
from autograder.values.display import printable

MAX_PROBLEMS = 8
_PHOTOS = (".png", ".jpg", ".jpeg", ".heic")
_TEXTS = (".txt", ".md", ".tex", ".html")  # Canvas and Moodle save typed text as HTML
_WRITE_UPS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", *_TEXTS, *_PHOTOS)
_NOT_WRITE_UPS = ("requirements.txt", "timestamp.txt", "readme.md")


@dataclass(frozen=True)
class WrittenWork:
    answers: dict[str, WrittenAnswer] = field(default_factory=dict)
    """By question id. An answer that was simply left blank is absent."""
    notes: list[str] = field(default_factory=list)
    """For the student."""
    staff_notes: list[str] = field(default_factory=list)
    """For staff."""


def find_written_work(
    key: Key, documents: Sequence[Document], files: Mapping[str, bytes]
) -> WrittenWork:
    """Return the written answers in `documents`, of which the first to have one supplies it.

    `files` is the whole submission, in which linked pictures are looked up.
    """
    work = WrittenWork()
    if not key.written or not documents:
        return work
    located = [(document, locate_answers(key.cells, document)) for document in documents]
    write_ups = _write_ups(key, documents, files)
    has_prose = any(d.notebook or "[markdown]" in d.code for d in documents)
    for question in key.written:
        places = [(document, found[question]) for document, found in located if question in found]
        answer = _first_answer(key, question, places, {**key.files, **files})
        problems = answer.problems
        if not answer.cells and not problems:
            problems = _why_blank(question, documents[0], places, write_ups)
        problems = [printable(text, 400) for text in dict.fromkeys(problems)]
        if len(problems) > MAX_PROBLEMS:
            problems[MAX_PROBLEMS:] = [f"There are {len(problems) - MAX_PROBLEMS} more like these."]
        if answer.cells or problems:
            work.answers[question] = WrittenAnswer(answer.cells, problems)
        if problems:
            warning = f"Written answer {question}: {' '.join(problems)}"
            work.notes.append(warning)
            # Bare code has nowhere for an answer to hide, so telling its marker is enough.
            if places or has_prose or write_ups:
                work.staff_notes.append(warning)
    return work


def _first_answer(
    key: Key,
    question: str,
    places: list[tuple[Document, LocatedAnswer]],
    files: Mapping[str, bytes],
) -> WrittenAnswer:
    """Return the first answer that is not blank, preferring one that is under its label."""
    answers = []
    for document, place in sorted(places, key=lambda pair: not pair[1].labelled):
        answer = answer_content(place.cells, document, files)
        # The handouts of otter and nbgrader never had our labels.
        if answer.cells and not place.labelled and not key.settings.imported_from:
            answer.problems.append(
                f"The line 'Answer ({question}):' is missing from {document.name}, so the marker "
                "is shown what stands in its place."
            )
        if answer.cells or answer.problems:
            answers.append((document, answer))
    if not answers:
        return WrittenAnswer()
    (document, chosen), *others = answers
    texts = [cell.text for cell in chosen.cells]
    if differing := [d.name for d, other in others if [c.text for c in other.cells] != texts]:
        chosen.problems.append(
            f"The marker is shown the answer in {document.name}, but {listing(differing)} has a "
            "different one."
        )
    return chosen


def _why_blank(
    question: str,
    graded: Document,
    places: list[tuple[Document, LocatedAnswer]],
    write_ups: list[str],
) -> list[str]:
    """Return the reasons to doubt that an answer was left blank on purpose."""
    problems = []
    if not places:
        problems.append(
            f"No answer was found in {graded.name}, which has no line 'Answer ({question}):'. "
            "Put that line back above the answer."
        )
    for document, place in places:
        for cell in place.stray_cells[:2]:
            where = f"{cell.label} of {document.name}".removeprefix(" of ")
            problems.append(
                f"The answer is blank, but there is text under no question in {where}: "
                f"'{' '.join(cell.source.split())[:120]}'. If that is the answer, it belongs "
                f"under 'Answer ({question}):'."
            )
    if write_ups:
        problems.append(
            f"{graded.name} has no answer. If it is in {listing(write_ups)}, the marker has to "
            "open that file from the submission."
        )
    return problems


def _write_ups(key: Key, documents: Sequence[Document], files: Mapping[str, bytes]) -> list[str]:
    """Return the student's own files that could hold an answer, such as a report or a photo."""
    known = {*_NOT_WRITE_UPS, *(PurePosixPath(name).name.lower() for name in key.files)}
    for document in documents:  # a printed copy of the notebook holds nothing new
        path = PurePosixPath(document.name.lower())
        known |= {path.name, f"{path.stem}.pdf", f"{path.stem}.html"}
    return [
        name
        for name in files
        if name.lower().endswith(_WRITE_UPS)
        and PurePosixPath(name).name.lower() not in known
        and "tests/support/" not in name
    ]
