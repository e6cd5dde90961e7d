"""The settings that grading uses, as plain records. docs/configuration.md explains each."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Le

Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]
Positive = Annotated[float, Gt(0), Le(1e9)]
Amount = Annotated[float, Ge(0), Le(1e9)]
Share = Annotated[float, Ge(0), Le(1)]
Count = Annotated[int, Gt(0)]

STRICT = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True)
class Limits:
    __pydantic_config__ = STRICT

    call_seconds: Positive = 2.0
    question_seconds: Positive = 40.0
    load_seconds: Positive = 5.0
    cell_seconds: Positive = 30.0
    test_seconds: Positive = 10.0
    memory_mb: Count = 512
    disk_mb: Count = 64
    file_mb: Positive = 200.0
    unpacked_mb: Positive = 400.0
    members: Count = 20_000
    nesting: Count = 4
    code_mb: Positive = 1.0


@dataclass(frozen=True)
class Late:
    __pydantic_config__ = STRICT

    grace_minutes: Amount = 0
    percent_per_day: Annotated[float, Ge(0), Le(100)] = 0
    max_days: Amount | None = None


@dataclass(frozen=True)
class QuestionSettings:
    __pydantic_config__ = STRICT

    points: Amount = 1
    rtol: Amount | None = None
    atol: Amount | None = None
    call_seconds: Positive | None = None
    public_share: Share | None = None
    extra: bool = False
    all_or_nothing: bool = False


@dataclass(frozen=True)
class Settings:
    """One assignment's settings, with the course's defaults filled in."""

    __pydantic_config__ = STRICT

    public_share: Share = 0.25
    rtol: Amount = 1e-4
    atol: Amount = 1e-5
    allowed_imports: tuple[str, ...] = ("numpy", "pandas", "matplotlib")
    load: Literal["needed", "everything"] = "needed"
    hidden_visibility: Visibility = "after_published"
    attempts: Count | None = None
    gradescope_minutes: Positive = 10
    timezone: str | None = None
    due: str | None = None
    files: tuple[str, ...] = ()
    grader_files: tuple[str, ...] = ()
    cell_seed: Annotated[int, Ge(0), Le(2**32 - 1)] | None = None
    cell_seed_variable: str | None = None
    imported_from: Literal["otter", "nbgrader", "unittest", "pytest", "notebook"] | None = None
    examples: bool = True
    weight: Amount = 1
    leaderboard: dict[str, Literal["asc", "desc"]] = field(default_factory=dict)
    late: Late = field(default_factory=Late)
    limits: Limits = field(default_factory=Limits)
    questions: dict[str, QuestionSettings] = field(default_factory=dict)

    def of(self, question_id: str) -> QuestionSettings:
        return self.questions.get(question_id) or QuestionSettings()

    def call_seconds(self, question_id: str) -> float:
        return self.of(question_id).call_seconds or self.limits.call_seconds

    def question_seconds(self, question_id: str) -> float:
        """A question that is given longer calls is given room for several of them."""
        return max(self.limits.question_seconds, 4 * (self.of(question_id).call_seconds or 0))


@dataclass(frozen=True)
class Term:
    """How assignments add up to a grade for the term."""

    __pydantic_config__ = STRICT

    slip_days: Annotated[int, Ge(0)] = 0
    drop_lowest: Annotated[int, Ge(0)] = 0


@dataclass(frozen=True)
class Canvas:
    """Where `pull` and `push` find the course."""

    __pydantic_config__ = STRICT

    url: str
    course: Count
    assignments: dict[str, Count] = field(default_factory=dict)
    """By an assignment's name: its id in Canvas."""


@dataclass(frozen=True)
class Mail:
    """The SMTP server through which `mail` sends feedback."""

    __pydantic_config__ = STRICT

    host: str
    sender: str
    port: Annotated[int, Ge(1), Le(65535)] = 587
    username: str | None = None
