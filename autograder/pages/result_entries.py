"""Split each question's score into the entries of results.json, by when students may see them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.diagnosis.wording import report
from autograder.grading.scheme import QuestionPoints, rounded
from autograder.pages.student_view import StudentView
from autograder.records.feedback import Diagnosis
from autograder.records.result import QuestionResult


@dataclass(frozen=True)
class ScoredEntry:
    """One entry of results.json that has a score."""

    name: str
    score: float
    possible: float
    text: str
    visibility: str
    passed: bool
    diagnoses: Sequence[Diagnosis] = ()


def gradescope_tests(entries: Sequence[ScoredEntry]) -> list[dict[str, Any]]:
    """Return the entries as items of results.json's `tests`, with the keys that otter writes."""
    tests = []
    for entry in entries:
        test: dict[str, Any] = {
            "name": entry.name,
            "score": round(entry.score, 5),
            "max_score": round(entry.possible, 5),
            "visibility": entry.visibility,
            "output": entry.text,
            "status": "passed" if entry.passed else "failed",
        }
        if not entry.passed:
            diagnoses = [
                {"kind": d.kind, "text": d.text}
                | ({"code": d.code} if d.kind in ("line", "crash") else {})
                for d in entry.diagnoses
            ]
            test["extra_data"] = {"diagnosis": diagnoses}
        tests.append(test)
    return tests


_LAST_RIGHT_ENTRIES: dict[str, tuple[object, list[ScoredEntry]]] = {}


def scored_entries(view: StudentView) -> list[ScoredEntry]:
    """Return the entries of the automatic questions, then those of the marked written ones."""
    scheme = view.scheme
    entries: list[ScoredEntry] = []
    for question in (*scheme.automatic, *scheme.written):
        found = (_written_entries if question in scheme.written else _check_entries)(view, question)
        entries += map(_as_extra_credit, found) if scheme.questions[question].extra else found
    return entries


def _check_entries(view: StudentView, question: str) -> list[ScoredEntry]:
    """Return an automatic question's entries. Most of a class has the same for a right answer."""
    full = view.result.questions.get(question)
    arguments = (
        view.scheme.questions[question],
        view.scheme.settings.hidden_visibility,
        full,
        (view.result.public or view.result).questions.get(question),
        view.grade.scores[question] or 0.0,
        view.comment(question),
    )
    last, entries = _LAST_RIGHT_ENTRIES.get(question, (None, []))
    if last != arguments:
        entries = list(_split_score(question, *arguments))
        if full and full.passed:
            _LAST_RIGHT_ENTRIES[question] = arguments, entries
    return entries


def _split_score(
    question: str,
    points: QuestionPoints,
    later: str,
    full: QuestionResult | None,
    public: QuestionResult | None,
    score: float,
    comment: str,
) -> Iterator[ScoredEntry]:
    """Yield entries for the public checks, the hidden checks, and any change to their sum."""
    public = public and public.before_publication()
    public_score, hidden_score = rounded(points.earned(public)), rounded(points.earned_hidden(full))
    if not all(points.hidden):
        name = f"{question}: public checks"
        yield _entry(name, public_score, rounded(points.public), public, "visible")
    if any(points.hidden):
        name, hidden = f"{question}: hidden checks", full and _hidden_part(full, public)
        yield _entry(name, hidden_score, rounded(points.points - points.public), hidden, later)
    difference = round(score - public_score - hidden_score, 5)
    if comment or abs(difference) > 2e-5:
        reason = comment or "The public checks' points, corrected in the light of the hidden ones."
        yield ScoredEntry(f"{question}: adjustment", difference, 0, reason, later, difference >= 0)


def _entry(
    name: str, score: float, possible: float, result: QuestionResult | None, visibility: str
) -> ScoredEntry:
    if result is None:
        return ScoredEntry(name, score, possible, "Not run.", visibility, False)
    text = report(result)
    return ScoredEntry(name, score, possible, text, visibility, result.passed, result.diagnoses)


def _hidden_part(full: QuestionResult, public: QuestionResult | None) -> QuestionResult:
    """Return the hidden checks, with the notes that the public entry does not have."""
    notes = [note for note in full.notes if not public or note not in public.notes]
    part = QuestionResult([check for check in full.checks if check.hidden], notes=notes)
    return part if part.passed else replace(part, diagnoses=full.diagnoses)


def _written_entries(view: StudentView, question: str) -> Iterator[ScoredEntry]:
    """Yield the entry of a written question, if it has been marked."""
    if (score := view.grade.scores[question]) is not None:
        possible = rounded(view.scheme.questions[question].points)
        mark, later = view.decisions.marks.get(question), view.scheme.settings.hidden_visibility
        rubric = [f"{item.points:+g} {item.text}" for item in mark.items] if mark else []
        text = "\n".join(filter(None, [*rubric, view.comment(question)]))
        yield ScoredEntry(question, score, possible, text, later, score >= possible)


def _as_extra_credit(entry: ScoredEntry) -> ScoredEntry:
    """Return the entry out of 0, so that the maxima add up to the assignment's points."""
    heading = f"Extra credit, worth up to {entry.possible:g}.\n" if entry.possible else ""
    return replace(entry, possible=0, text=heading + entry.text)
