"""Rank the questions by difficulty, and count each failure of one under a single cause."""

from __future__ import annotations

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.gradebook.decisions import Decision, RubricItem
from autograder.gradebook.grades import Grade
from autograder.gradebook.points import decisions_in_force
from autograder.gradebook.student import Student
from autograder.pages.class_results import ClassResults
from autograder.pages.html import signed
from autograder.records.feedback import Diagnosis
from autograder.records.result import CheckResult, QuestionResult, Status

MOST_CAUSES = 8
"""For one question. The rarer ones are counted together."""

_OTHER = ("other", "Other causes, each of them rare")
_ALONE = ("other", "A wrong result that nobody else has")
_BY_STATUS = {
    Status.UNFINISHED: "Not attempted",
    Status.MISSING: "Not defined",
    Status.FORBIDDEN: "Does something that is not allowed",
    Status.TIMEOUT: "Over the time limit",
    Status.CRASH: "Ends the Python process",
    Status.VERSION: "Needs an older NumPy",
    Status.UNJUDGED: "The judge failed on the result",
    Status.NOT_RUN: "The grader ran out of time",
}


@dataclass(frozen=True)
class Cause:
    """Why a group of students lost points on a question."""

    label: str
    students: list[Student]
    example: Student | None = None
    """The member whom the remaining fields describe."""
    diagnosis: Diagnosis | None = None
    failed_check: CheckResult | None = None
    to_paste: str = ""
    """A `mistake` for checks.py that would name the example's wrong answer."""


@dataclass(frozen=True)
class QuestionSummary:
    id: str
    points: float
    mean: float | None
    """After marks and overrides. None if nobody has a score yet."""
    scored: int
    lost: int
    """How many of the `scored` students have less than full points."""
    causes: list[Cause]
    checks: list[tuple[CheckResult, float]]
    """Each check, with the share of students who passed it."""

    @property
    def share(self) -> float:
        return 1.0 if self.mean is None or not self.points else self.mean / self.points


def summarise_questions(results: ClassResults) -> list[QuestionSummary]:
    """Return the questions, the hardest first. Those that nobody has a score for come last."""
    summaries = [_summarise(results, question) for question in results.scheme.questions]
    return sorted(summaries, key=lambda summary: (summary.mean is None, summary.share))


def why_unsure(check: CheckResult) -> str:
    """Return the reason alone, without the advice that is meant for the student."""
    return check.unsure.partition(" To pass outright")[0]


def _summarise(results: ClassResults, question: str) -> QuestionSummary:
    points, scores = results.book.points[question], []
    groups: defaultdict[tuple[str, str], list[Student]] = defaultdict(list)
    for student, grade in results.graded:
        if (score := grade.scores[question]) is not None:
            scores.append(score)
            if score < points:
                groups[_cause_of(results, student, grade, question)].append(student)
    for key in [key for key, members in groups.items() if key[0] == "output" and not members[1:]]:
        groups[_ALONE] += groups.pop(key)
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    if len(ranked) > MOST_CAUSES:
        rare = [student for _, members in ranked[MOST_CAUSES - 1 :] for student in members]
        ranked[MOST_CAUSES - 1 :] = [(_OTHER, rare)]
    return QuestionSummary(
        question,
        points,
        statistics.fmean(scores) if scores else None,
        len(scores),
        sum(map(len, groups.values())),
        [_describe(results, question, *key, members) for key, members in ranked],
        _pass_rates(results, question),
    )


def _cause_of(
    results: ClassResults, student: Student, grade: Grade, question: str
) -> tuple[str, str]:
    """Return the kind of cause, and what is equal for the students who share it."""
    decisions = results.decisions.get(student.person.id)
    in_force = decisions and decisions_in_force(student, decisions)
    result = student.result.questions.get(question)
    if result is None or result.passed:
        if in_force and question in in_force.overrides:
            return "other", "Set by staff"
        mark = in_force.marks.get(question) if in_force else None
        return "other", _what_was_lost(mark, results.rubric) if mark else "Not run"
    failed = next(check for check in result.checks if not check.passed)
    status = failed.status
    if failed.unsure:
        return "other", why_unsure(failed)
    if result.mistake:
        return "mistake", result.mistake.name
    if question in results.syntax_errors(student):
        return "other", "Syntax error"
    if status in _BY_STATUS:
        return "other", _BY_STATUS[status]
    if named := _leading_diagnosis(result):
        return "diagnosis", named.name
    if status is Status.ERROR:
        return "other", "Raises an exception"
    if all(check.score or check.metrics for check in result.checks):
        return "other", "Partial credit" if any(result.scores) else "Below the lowest tier"
    return ("output", result.fingerprint) if result.fingerprint else ("check", failed.title)


def _what_was_lost(mark: Decision, rubric: Sequence[RubricItem]) -> str:
    """Return a mark's deductions, after the items that it lacks if its rubric adds up from 0."""
    if not mark.items:
        return "Marked with no rubric item"
    own = (item for item in rubric if item.question == mark.target.subject and not item.from_full)
    lacks = [
        f"Lacks “{i.text}” ({signed(i.points)})"
        for i in own
        if i.points > 0 and i not in mark.items
    ]
    deductions = [f"{item.text} ({signed(item.points)})" for item in mark.items if item.points < 0]
    return "; ".join([*lacks, *deductions]) or "Given less than full points"


def _leading_diagnosis(result: QuestionResult) -> Diagnosis | None:
    return result.mistake or next((each for each in result.diagnoses if each.name), None)


def _describe(
    results: ClassResults, question: str, kind: str, name: str, members: list[Student]
) -> Cause:
    if kind == "other":
        return Cause(name, members)
    outputs = Counter(member.result.questions[question].fingerprint for member in members)
    ((commonest, sharing),) = outputs.most_common(1)
    example = next(m for m in members if m.result.questions[question].fingerprint == commonest)
    submission = results.full_result(example)
    result = submission.questions[question]
    diagnosis, failed = _leading_diagnosis(result), next(c for c in result.checks if not c.passed)
    to_paste = ""
    if kind != "mistake" and commonest and sharing > 1 and failed.status is Status.WRONG:
        from autograder.debugging.paste import mistake_to_paste  # late: it loads the search too

        graded_name = results.names.get(question, "")
        to_paste = mistake_to_paste(question, submission, graded_name, [*results.names.values()])
    label = f"Fails first at “{name}”" if kind == "check" else _label(diagnosis, len(members))
    return Cause(label, members, example, diagnosis, failed, to_paste)


def _label(diagnosis: Diagnosis | None, size: int) -> str:
    if diagnosis is None:
        return "The same wrong result"
    if diagnosis.kind == "mistake":
        return f"Known mistake: {diagnosis.name.replace('_', ' ')}"
    if diagnosis.name.startswith("line:"):
        return "The same wrong result, from one line" if size > 1 else "One wrong line"
    return diagnosis.name[:1].upper() + diagnosis.name[1:]


def _pass_rates(results: ClassResults, question: str) -> list[tuple[CheckResult, float]]:
    answers = (student.result.questions.get(question) for student, _ in results.graded)
    columns = zip(*(answer.checks for answer in answers if answer))
    return [(checks[0], sum(check.passed for check in checks) / len(checks)) for checks in columns]
