"""The result of a check and of a question. Points are applied later, from the config."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from .doubts import Doubt
from .feedback import Diagnosis, Failure


class Status(str, Enum):
    """How a check ended."""

    PASSED = "passed"
    FORGIVEN = "forgiven"
    """It passes once a wrong earlier answer is replaced by the reference's."""
    WRONG = "wrong"
    """It returned a value that is not fully right. The score may still be above 0."""
    MISSING = "missing"
    UNFINISHED = "unfinished"
    ERROR = "error"
    FORBIDDEN = "forbidden"
    VERSION = "version"
    """It fails on something that another version of Python or of a library allows."""
    TIMEOUT = "timeout"
    CRASH = "crash"
    UNJUDGED = "unjudged"
    """The author's judge raised an error on the value, so staff must look."""
    NOT_RUN = "not_run"


@dataclass(frozen=True)
class CheckResult:
    """The verdict on one check."""

    title: str
    hidden: bool
    status: Status
    score: float = 0.0
    """The share of the check's points that it earns, from 0 to 1."""
    failure: Failure | None = None
    hint: str = ""
    """The author's hint for this check."""
    comment: str = ""
    """What the judge said with its credit, or where a variable is wrong. It is never hidden."""
    metrics: dict[str, float] = field(default_factory=dict)
    pictures: list[str] = field(default_factory=list)
    """The student's figures, each a PNG in base64."""
    pictures_are_secret: bool = False
    """Whether they may show a hidden input. A figure in a variable has no inputs."""
    unsure: str = ""
    """Why a fair marker might go either way. The score is that of the comparison as it stands."""
    group: str = ""
    """Equal for equal observations of a check that failed or is unsure."""

    @property
    def passed(self) -> bool:
        return self.status in (Status.PASSED, Status.FORGIVEN)

    @property
    def detail(self) -> str:
        """The failing trial as text, or nothing."""
        return self.failure.text() if self.failure else ""


@dataclass(frozen=True)
class QuestionResult:
    """The verdicts on one question's checks, public ones first, and what to say about them."""

    checks: list[CheckResult]
    digest: str = ""
    """What it was graded with. It is graded again when this changes."""
    diagnoses: list[Diagnosis] = field(default_factory=list)
    """The most useful one first."""
    notes: list[str] = field(default_factory=list)
    """For the student."""
    doubts: list[Doubt] = field(default_factory=list)
    fingerprint: str = ""
    """Equal for students whose wrong outputs are the same."""
    plain: bool = False
    """It failed, and these verdicts come from a plain run of the code, not from the rescue."""
    public: QuestionResult | None = None
    """This result before any hidden check ran, unless everything passed."""

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def scores(self) -> tuple[float, ...]:
        return tuple(check.score for check in self.checks)

    @property
    def mistake(self) -> Diagnosis | None:
        """The authored mistake that was recognised, if any."""
        return next((d for d in self.diagnoses if d.kind == "mistake"), None)

    def before_publication(self) -> QuestionResult:
        """Return all that a student may see until results are published."""
        public_checks = [check for check in self.checks if not check.hidden]
        return self.public or QuestionResult(public_checks, self.digest, notes=self.notes)
