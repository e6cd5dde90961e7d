"""The outcome of a student's own check, as text and as HTML."""

from __future__ import annotations

import dataclasses
import html
from dataclasses import dataclass, field

from ..diagnosis.wording import diagnosis_text, report
from ..records.result import CheckResult, QuestionResult, Status

GREEN, AMBER, RED = "#2e9e44", "#e08a00", "#d93025"
VALID_CHOICE = "is a valid choice (whether it is right is not checked here)"
_NOTHING_TO_COMPARE = (Status.MISSING, Status.UNFINISHED, Status.NOT_RUN)


@dataclass(frozen=True, repr=False)
class Feedback:
    """The outcome of one question's public checks. A notebook shows it as HTML."""

    name: str
    result: QuestionResult
    warnings: list[str] = field(default_factory=list)
    """Reasons why the answer may do worse when it is graded."""
    printed: str = ""
    interrupted: bool = False
    passing_verdict: str = "passes its checks"

    @property
    def passed_all(self) -> bool:
        return self.result.passed

    @property
    def grade(self) -> float:
        """1 if every public check passed and otherwise 0, as in otter's results."""
        return float(self.passed_all)

    @property
    def unfinished(self) -> bool:
        return any(check.status is Status.UNFINISHED for check in self.result.checks)

    @property
    def verdict(self) -> str:
        """The words of the heading."""
        if self.passed_all:
            return "passes here, but may not when graded" if self.warnings else self.passing_verdict
        if self.interrupted:
            return "interrupted"
        if all(check.status in (Status.MISSING, Status.NOT_RUN) for check in self.result.checks):
            return "could not be checked"
        return "not written yet" if self.unfinished else "does not pass yet"

    @property
    def text(self) -> str:
        """Everything but the heading."""
        warnings = [f"Warning: {warning}" for warning in self.warnings]
        return "\n".join(filter(None, [*warnings, _short_report(self.result), self.printed]))

    def summary(self) -> str:
        """Return the feedback as text, with otter's words for a pass, which scripts look for."""
        is_right = self.passed_all and self.passing_verdict != VALID_CHOICE
        verdict = "All test cases passed!" if is_right else self.verdict
        return f"{self.name} results: {verdict}\n{self.text}"

    __repr__ = summary

    def _repr_html_(self) -> str:
        checks = sorted(self.result.checks, key=lambda check: check.passed)
        pictures = [picture for check in checks for picture in check.pictures][:1]
        shown = "".join(
            f'<img alt="Your figure" src="data:image/png;base64,{p}">' for p in pictures
        )
        colour = (AMBER if self.warnings else GREEN) if self.passed_all else RED
        return html_box(f"{self.name}: {self.verdict}", self.text, colour, shown)


def html_box(heading: str, text: str, colour: str, more_html: str = "") -> str:
    """Return a heading and plain text as HTML. The classes keep `$` from starting a formula."""
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="padding:2px 10px;'
        f'border-left:4px solid {colour}"><strong>{html.escape(heading)}</strong>'
        '<pre style="white-space:pre-wrap;word-break:normal;margin:4px 0">'
        f"{html.escape(text)}</pre>{more_html}</div>"
    )


def _short_report(result: QuestionResult) -> str:
    """Return the grader's report, without checks that did not run or a crash that is told twice."""
    if all(check.status in _NOTHING_TO_COMPARE for check in result.checks):
        problems = [check.failure.problem for check in result.checks if check.failure][:1]
        notes = [f"Note: {note}" for note in result.notes]
        return "\n".join([*map(diagnosis_text, result.diagnoses), *problems, *notes])
    crash = "".join(diagnosis_text(d) for d in result.diagnoses if d.kind == "crash")
    checks = [_without(crash, c) for c in result.checks if c.status is not Status.NOT_RUN]
    return report(dataclasses.replace(result, checks=checks))


def _without(crash: str, check: CheckResult) -> CheckResult:
    """Return a check's result without the error and the single line that `crash` tells."""
    if not (failure := check.failure):
        return check
    error, _, advice = failure.problem.partition("\n")
    places = [line for line in failure.where.split("\n") if not line.startswith(" ")]
    if not (crash and failure.call) or error.rstrip(".") not in crash:
        return check
    where = failure.where if len(places) > 1 else ""
    return dataclasses.replace(
        check, failure=dataclasses.replace(failure, problem=advice, where=where)
    )
