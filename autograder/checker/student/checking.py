"""Check one question as the grader would, and put the outcome into words."""

from __future__ import annotations

import dataclasses
import html
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import Any

from ..diagnosis import diagnose_observations, keep_fitting_hints
from ..display import printable
from ..judge import judge
from ..questions import Check, Fault, Observation, Question
from ..result import CheckResult, Diagnosis, Failure, QuestionResult, Status
from ..wording import first_notes, report
from .kernel import current_source
from .records import load_manifest, load_question
from .restrictions import find_restriction
from .running import MAX_PRINTED, LocalRunner
from .source import LoadFailure, Source, bare

DIAGNOSIS_SECONDS = 5.0
"""An answer is not run on spare inputs if that would take longer than this."""
_AFTER_RESTART = "After a restart, run all the cells above again."


@dataclass(frozen=True, repr=False)
class Feedback:
    """The outcome of one question's public checks. A notebook shows it as HTML."""

    name: str
    result: QuestionResult
    printed: str = ""
    interrupted: bool = False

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
    def text(self) -> str:
        """Everything but the heading."""
        return "\n".join(filter(None, [report(self.result), self.printed]))

    def summary(self) -> str:
        verdict = "All test cases passed!" if self.passed_all else self._verdict
        return f"{self.name} results: {verdict}\n{self.text}"

    __repr__ = summary

    @property
    def _verdict(self) -> str:
        if self.passed_all:
            hidden = load_manifest().questions[self.name].hidden
            return "passes its public checks" if hidden else "passes its checks"
        if self.interrupted:
            return "interrupted"
        return "not written yet" if self.unfinished else "does not pass yet"

    def _repr_html_(self) -> str:
        pictures = [picture for check in self.result.checks for picture in check.pictures]
        shown = "".join(
            f'<img alt="Your figure" src="data:image/png;base64,{p}">' for p in pictures[:1]
        )
        return html_box(f"{self.name}: {self._verdict}", self.text, self.passed_all, shown)


def html_box(heading: str, text: str, good: bool, more_html: str = "") -> str:
    """Return a heading and plain text as HTML. The classes keep `$` from starting a formula."""
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="padding:2px 10px;'
        f'border-left:4px solid {"#2e9e44" if good else "#d93025"}">'
        f"<strong>{html.escape(heading)}</strong>"
        '<pre style="white-space:pre-wrap;word-break:normal;margin:4px 0">'
        f"{html.escape(text)}</pre>{more_html}</div>"
    )


def check(question_id: str, namespace: dict[str, Any]) -> None:
    """Raise AssertionError with the feedback unless the question passes, as otter's tests do."""
    feedback = check_question(load_question(question_id), namespace, current_source())
    if feedback.interrupted:
        raise KeyboardInterrupt
    if not feedback.passed_all:
        raise AssertionError("\n" + feedback.text)


def check_question(
    question: Question, namespace: dict[str, Any], source: Source, explain: bool = True
) -> Feedback:
    """Run a question's checks. Without `explain`, no further calls are made to find a cause."""
    manifest = load_manifest()
    if failure := source.failure_of(question.own_names):
        results = [CheckResult(c.title, c.hidden, Status.NOT_RUN) for c in question.checks]
        diagnosis = _describe_failure(failure)
        return Feedback(question.id, QuestionResult(results, diagnoses=[diagnosis]))
    runner = LocalRunner(question, namespace, manifest.questions[question.id].seconds)
    seen = [_reworded(got, source) for got in runner.observe(question.checks, pictures=explain)]
    results = [judge(check, got) for check, got in zip(question.checks, seen)]
    printed = _printed(runner.printed, results)
    notes = first_notes(seen) + _about_time(question, runner, source)
    diagnoses: list[Diagnosis] = []
    if restriction := find_restriction(question, source, manifest):
        diagnoses = [restriction]
        refused = {"status": Status.FORBIDDEN, "score": 0.0, "failure": Failure(restriction.text)}
        results = [dataclasses.replace(r, **refused) if r.score else r for r in results]  # type: ignore[arg-type]
    elif explain and not runner.interrupted and not all(result.passed for result in results):
        if wrong := _wrong_helpers(question, namespace, source):
            notes.insert(0, _about_helpers(wrong))
        else:
            diagnoses = _diagnose(question, seen, runner)
    results = keep_fitting_hints(question.checks, results)
    result = QuestionResult(results, diagnoses=diagnoses, notes=notes)
    return Feedback(question.id, result, printed, runner.interrupted)


def _describe_failure(failure: LoadFailure) -> Diagnosis:
    step = "Mend it and run that cell again." if failure.label.startswith("cell") else "Mend it."
    text = (
        f"Your answer was not checked, because Python stopped at {failure.label}, line "
        f"{failure.line}, with {failure.error.rstrip('.')}. {step}"
    )
    return Diagnosis("line", printable(text), printable(failure.code, 160))


def _reworded(seen: Observation, source: Source) -> Observation:
    """Return an observation whose fault allows for cells that have not been run."""
    fault = seen.fault
    if not (fault and source.in_kernel):
        return seen
    if fault.kind == Status.MISSING:
        name = fault.text.partition(" ")[0]
        text = (
            f"{name} does not exist in this session yet. Run the cell that defines it. "
            f"{_AFTER_RESTART} If you renamed it, put the handout's name back."
        )
    elif fault.kind == Status.UNFINISHED:
        text = f"{fault.text}\nIf you have written it, run its cell and then this one."
    elif fault.text.startswith("NameError"):
        text = f"{fault.text}\nIf a cell defines that name, run it. {_AFTER_RESTART}"
    else:
        return seen
    return dataclasses.replace(seen, fault=Fault(fault.kind, text, fault.frames))


def _printed(by_check: list[list[str]], results: Sequence[CheckResult]) -> str:
    """Return what the first failing call printed, or else what all the calls did."""
    failing = ((trials, r.failure) for trials, r in zip(by_check, results) if r.failure)
    trials, failure = next(failing, ([], Failure("")))
    heading, text = "The failing call printed:", "".join(trials[failure.trial : failure.trial + 1])
    if not text.strip():
        heading, text = "Your code printed:", "".join(t for trials in by_check for t in trials)
    lines = printable(text.rstrip(), MAX_PRINTED).split("\n")
    shown = "\n".join(lines if len(lines) <= 30 else [*lines[:30], "[...]"])
    return f"{heading}\n{indent(shown, '    ')}" if text.strip() else ""


def _about_time(question: Question, runner: LocalRunner, source: Source) -> list[str]:
    """Return warnings about code that passes here but is near a time limit of the grader."""
    notes = []
    if not runner.stopped and runner.slowest > runner.seconds / 2:
        notes.append(
            f"One call took {runner.slowest:.1f} s, and the limit is {runner.seconds:g} s. "
            "The grader's computer may be slower than yours, and its inputs larger."
        )
    limit = load_manifest().statement_seconds
    needed = source.needed_statements(question.own_names)
    # Defining a function or importing a library is never the slow part that the grader charges.
    labels = [
        s.label for s in needed if not hasattr(s.node, "name") and not hasattr(s.node, "names")
    ]
    for label in [label for label in labels if source.seconds.get(label, 0) > limit][:1]:
        notes.append(
            f"This answer needs {label}, which took {source.seconds[label]:.0f} s. When your work "
            f"is graded, a statement that takes more than {limit:g} s is stopped."
        )
    return notes


def _wrong_helpers(question: Question, namespace: dict[str, Any], source: Source) -> list[str]:
    """Return the earlier answers that the question uses and that fail their own public checks."""
    entries, needed = load_manifest().questions, source.needed_names(question.names)
    return [
        name
        for name, owner in entries[question.id].helpers.items()
        if bare(name) in needed
        and entries[owner].public
        and not check_question(load_question(owner), namespace, source, explain=False).passed_all
    ]


def _about_helpers(names: list[str]) -> str:
    listed = " and ".join(f"`{name}`" for name in names)
    return (
        f"This answer relies on your {listed}, which fails its own checks, so start there. When "
        f"your work is graded, this question is also tried with a right {listed}."
    )


class _Abandoned(Exception):
    """The further calls that a diagnosis needs would be too slow, or were stopped."""


def _diagnose(question: Question, seen: list[Observation], runner: LocalRunner) -> list[Diagnosis]:
    def observe(checks: Sequence[Check]) -> list[Observation]:
        if runner.slowest * sum(len(check.inputs) for check in checks) > DIAGNOSIS_SECONDS:
            raise _Abandoned
        observations = runner.observe(checks)
        if runner.stopped:
            raise _Abandoned
        return observations

    try:
        return diagnose_observations(question, seen, observe)
    except _Abandoned:
        return []
