"""Read the JSON of a version 1 grading folder as today's records."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from pydantic import TypeAdapter

from autograder.checker.result import CheckResult, Diagnosis, Failure, QuestionResult, Status
from autograder.judging.result import AnswerCell, SubmissionResult, WrittenAnswer
from autograder.judging.scheme import QuestionPoints, Scheme
from autograder.settings import Settings


def read_scheme(data: dict[str, Any]) -> Scheme:
    """Return the scheme in grading.json's `rubric`."""
    questions = {
        name: QuestionPoints(Fraction(points), list(map(Fraction, checks)), hidden, all_or_nothing)
        for name, (points, checks, hidden, all_or_nothing) in data["questions"].items()
    }
    settings = TypeAdapter(Settings).validate_python(data["settings"])
    return Scheme(**{**data, "questions": questions, "settings": settings})


def read_result(data: dict[str, Any]) -> SubmissionResult:
    """Return the result in a record.json's `result`."""
    written = {
        question: WrittenAnswer(
            [AnswerCell(c["kind"], c["text"], list(map(tuple, c["images"]))) for c in cells]
        )
        for question, cells in data["written"].items()
    }
    return SubmissionResult(
        **{name: data[name] for name in ("status", "file", "notes", "flags", "gaps", "complete")},
        questions={name: _question(answer) for name, answer in data["answers"].items()},
        written=written,
        public=data["early"] and read_result(data["early"]),
    )


def _question(data: dict[str, Any]) -> QuestionResult:
    named = [Diagnosis("mistake", data.get("hint", ""), name=data.get("mistake", ""))]
    return QuestionResult(
        [_check(*outcome) for outcome in data["outcomes"]],
        data.get("digest", ""),
        named if "mistake" in data else [],
        data.get("notes", []),
        data.get("flags", []),
        data.get("fingerprint", ""),
        _question(data["public"]) if "public" in data else None,
    )


def _check(
    title: str, hidden: bool, kind: str, detail: str = "", hint: str = "", trial: int = 0
) -> CheckResult:
    status = Status.FORGIVEN if kind == "restored" else Status(kind)
    if status in (Status.PASSED, Status.FORGIVEN):
        return CheckResult(title, hidden, status, 1.0)
    return CheckResult(title, hidden, status, 0.0, Failure(detail, trial), hint)
