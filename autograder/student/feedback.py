"""The outcome of a student's own check, as text and as HTML."""

from __future__ import annotations

import dataclasses
import html
from dataclasses import dataclass, field

from ..diagnosis.html import code_block, diagnosis_html, failure_html, paragraph, pictures_html
from ..diagnosis.wording import diagnosis_text, is_unsure, report, shown_checks, symbol, title
from ..records.result import QuestionResult, Status

GREEN, AMBER, RED = "#2e9e44", "#e08a00", "#d93025"
NOT_CHECKED = "(whether it is right is not checked here)"
VALID_CHOICE = f"is a valid choice {NOT_CHECKED}"
VALID_FORM = f"has the right form {NOT_CHECKED}"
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
        if is_unsure(self.result):
            return "staff will look at this"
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
        is_right = self.passed_all and NOT_CHECKED not in self.passing_verdict
        verdict = "All test cases passed!" if is_right else self.verdict
        return f"{self.name} results: {verdict}\n{self.text}"

    __repr__ = summary

    def _repr_html_(self) -> str:
        parts = [paragraph(warning, "Warning") for warning in self.warnings]
        parts += [_report_html(self.result), code_block(self.printed)]
        colour = GREEN if self.passed_all else RED
        if (self.passed_all and self.warnings) or is_unsure(self.result):
            colour = AMBER
        return html_box(f"{self.name}: {self.verdict}", "", colour, "".join(parts))


def html_box(heading: str, text: str, colour: str, more_html: str = "") -> str:
    """Return a heading and plain text as HTML. The classes keep `$` from starting a formula."""
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="padding:2px 10px;min-width:0;'
        f'border-left:4px solid {colour}"><strong>{html.escape(heading)}</strong>'
        f"{paragraph(text) if text else ''}{more_html}</div>"
    )


def _problems_before_any_result(result: QuestionResult) -> list[str] | None:
    """Return why no check gave a result, or None if one did."""
    if all(check.status in _NOTHING_TO_COMPARE for check in result.checks):
        return [check.failure.problem for check in result.checks if check.failure][:1]
    return None


def _that_ran(result: QuestionResult) -> QuestionResult:
    checks = [check for check in result.checks if check.status is not Status.NOT_RUN]
    return dataclasses.replace(result, checks=checks)


def _short_report(result: QuestionResult) -> str:
    """Return the grader's report, without the checks that did not run."""
    if (problems := _problems_before_any_result(result)) is None:
        return report(_that_ran(result))
    notes = [f"Note: {note}" for note in result.notes]
    return "\n".join([*map(diagnosis_text, result.diagnoses), *problems, *notes])


def _report_html(result: QuestionResult) -> str:
    """Return the same as HTML, with the failed checks first."""
    parts = [diagnosis_html(diagnosis) for diagnosis in result.diagnoses]
    if (problems := _problems_before_any_result(result)) is not None:
        parts += map(paragraph, problems)
    else:
        checks = sorted(shown_checks(_that_ran(result)), key=lambda shown: shown.check.passed)
        drawn = next((shown for shown in checks if shown.check.pictures), None)
        for shown in checks:
            pictures = shown.check.pictures[:1] if shown is drawn else []
            below = [
                shown.hint and paragraph(shown.hint, "Hint"),
                shown.remarks and paragraph(shown.remarks),
                failure_html(shown.failure, pictures) if shown.failure else pictures_html(pictures),
            ]
            parts.append(paragraph(f"{symbol(shown.check)} {title(shown.check)}"))
            parts.append(f'<div style="margin-left:1.2em">{"".join(below)}</div>')
    return "".join([*parts, *(paragraph(note, "Note") for note in result.notes)])
