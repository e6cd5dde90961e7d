"""The result of grading one submission. It holds verdicts; points are applied later."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.checker.judge import Outcome


@dataclass(frozen=True)
class Answer:
    """How one question went."""

    digest: str
    """What it was judged under; it is judged again when this changes."""
    outcomes: list[Outcome]
    mistake: str = ""
    hint: str = ""
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    """For staff only."""
    fingerprint: str = ""
    """Equal for students whose wrong outputs are the same."""
    public: Answer | None = None
    """As it stood before any hidden check ran, if it was not simply all passed."""

    @property
    def passed(self) -> bool:
        return all(outcome.passed for outcome in self.outcomes)

    @cached_property
    def bits(self) -> str:
        """A 1 or a 0 for each check."""
        return "".join(["01"[outcome.passed] for outcome in self.outcomes])

    def preview(self) -> Answer:
        """All that a student may see before results are published."""
        if self.public:
            return self.public
        return Answer(self.digest, [o for o in self.outcomes if not o.hidden], notes=self.notes)

    def to_data(self) -> dict[str, Any]:
        data = {name: value for name, value in vars(self).items() if value and name != "bits"}
        data["outcomes"] = [[*vars(o).values()][: 3 if o.passed else None] for o in self.outcomes]
        return {**data, "public": self.public.to_data()} if self.public else data

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Answer:
        public = cls.from_data(data["public"]) if "public" in data else None
        return cls(
            **{**data, "outcomes": [Outcome(*o) for o in data["outcomes"]], "public": public}
        )


@dataclass(frozen=True)
class Result:
    status: str
    """graded, empty, no_code, wrong_assignment, refused or grader_error."""
    file: str = ""
    answers: dict[str, Answer] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """For the student, about the submission as a whole."""
    flags: list[str] = field(default_factory=list)
    """Reasons for staff to look."""
    gaps: list[str] = field(default_factory=list)
    """What the sandbox could not enforce."""
    written: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """The notebook cells of each written answer."""
    contested: bool = False
    """Several files held answers, so the points decided which one counts."""
    early: Result | None = None
    """For a contested result, the one that the public checks alone would choose."""
    complete: bool = True
    """False if it should be graded again: the grader failed or ran out of time."""

    def all_flags(self) -> list[str]:
        return self.flags + [flag for answer in self.answers.values() for flag in answer.flags]

    def to_data(self) -> dict[str, Any]:
        answers = {question: answer.to_data() for question, answer in self.answers.items()}
        return {**vars(self), "answers": answers, "early": self.early and self.early.to_data()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Result:
        answers = {question: Answer.from_data(a) for question, a in data["answers"].items()}
        early = data["early"] and cls.from_data(data["early"])
        return cls(**{**data, "answers": answers, "early": early})


def grader_error(reason: str) -> Result:
    note = (
        "The grader failed on this submission. That is not your fault and not a score of zero: "
        "please tell the course staff."
    )
    return Result("grader_error", notes=[note], flags=[f"Grader fault: {reason}"], complete=False)
