"""The result of grading one submission, and its one serialisation."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from autograder.records.doubts import Cause, Doubt
from autograder.records.result import QuestionResult

if TYPE_CHECKING:
    from pydantic import TypeAdapter

SubmissionStatus = Literal[
    "graded", "empty", "no_code", "wrong_assignment", "refused", "grader_error", "missing"
]


@dataclass(frozen=True)
class AnswerCell:
    """One notebook cell of a written answer."""

    kind: Literal["markdown", "code"]
    text: str
    images: list[tuple[str, str]] = field(default_factory=list)
    """Plots and pasted pictures, each as a media type and base64."""
    output: str = ""
    """What a code cell printed."""


@dataclass(frozen=True)
class WrittenAnswer:
    """What a student wrote for a question that staff mark."""

    cells: list[AnswerCell] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What could not be found or shown, for both the marker and the student."""


@dataclass(frozen=True, slots=True)
class SubmissionResult:
    """Verdicts without points: those are a function of this and the config."""

    status: SubmissionStatus
    file: str = ""
    """The notebook or script that was graded."""
    questions: dict[str, QuestionResult] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """For the student, about the submission as a whole."""
    doubts: list[Doubt] = field(default_factory=list)
    """Those about the submission as a whole. Each question holds its own."""
    staff_notes: list[str] = field(default_factory=list)
    """What staff may want to know, though it changes no total."""
    diagnosis_fault: str = ""
    """Why the grader failed while diagnosing. For staff; it changes no score."""
    environment: str = ""
    """The Python and the libraries that made this result. It is made again when they change."""
    gaps: list[str] = field(default_factory=list)
    """What the sandbox could not enforce."""
    written: dict[str, WrittenAnswer] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)
    """The graded code, by the label that feedback uses for it: 'cell 7', or a file name."""
    public: SubmissionResult | None = None
    """If several files held answers: the result of the one that the public checks alone choose."""
    complete: bool = True
    """False if it should be graded again, because the grader failed or ran out of time."""

    def all_doubts(self) -> list[Doubt]:
        return [*self.doubts, *(d for result in self.questions.values() for d in result.doubts)]


def dump_result(result: SubmissionResult) -> bytes:
    """Return the result as JSON, without the fields that have their default value."""
    return dump_record(_adapter(), result)


def dump_record(adapter: TypeAdapter[Any], record: object) -> bytes:
    """Return a record as JSON. A lone surrogate, which a notebook may hold, becomes '?'."""
    try:
        return adapter.dump_json(record, exclude_defaults=True)
    except ValueError:  # pydantic's own writer is faster, but refuses a lone surrogate
        data = adapter.dump_python(record, mode="json", exclude_defaults=True)
        return json.dumps(data, ensure_ascii=False).encode(errors="replace")


def load_result(data: bytes | str) -> SubmissionResult:
    """Return the result that `dump_result` wrote."""
    return _adapter().validate_json(data)


@cache
def _adapter() -> TypeAdapter[SubmissionResult]:
    from pydantic import TypeAdapter  # late: workers never need it

    return TypeAdapter(SubmissionResult)


def grader_error(reason: str) -> SubmissionResult:
    """Return the result for a submission on which the grader itself failed."""
    note = (
        "The grader failed on this submission. That is not your fault and not a score of zero: "
        "please tell the course staff."
    )
    doubts = [Doubt(Cause.GRADER_FAULT, f"Grader fault: {reason}")]
    return SubmissionResult("grader_error", notes=[note], doubts=doubts, complete=False)
