"""Groups of students whose code gave the same result, which staff decide on once for all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import shorten

from autograder.files import digest
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.judging.decisions import GroupDecision
from autograder.pages.causes import why_unsure
from autograder.records.result import CheckResult, QuestionResult


@dataclass(frozen=True)
class AnswerGroup:
    question: str
    results: tuple[str, ...]
    """The `group` of each check that a decision is about."""
    is_unsure: bool
    """False if the comparison is sure that the answer is wrong."""
    students: list[Student]
    decisions: list[GroupDecision | None]
    """One for each of `results`. They differ if another group shares only some of those."""

    @property
    def is_decided(self) -> bool:
        return None not in self.decisions

    @property
    def decision(self) -> GroupDecision | None:
        """The decision that all of its results have, if there is one."""
        different = {each and (each.score, each.comment) for each in self.decisions}
        return self.decisions[0] if len(different) == 1 else None

    @property
    def key(self) -> str:
        return digest(self.question, list(self.results))[:12]

    @property
    def is_open(self) -> bool:
        """Whether it holds its members' grades."""
        return self.is_unsure and not self.is_decided

    @property
    def summary(self) -> str:
        """The difference in one line, from what an outline holds."""
        member = self.students[0]
        check, diagnoses = self.checks(member)[0], member.result.questions[self.question].diagnoses
        if check.unsure:
            return why_unsure(check)
        if not diagnoses:
            return f"Fails “{check.title}”"
        first = diagnoses[0]  # the text about a line names the member's own file
        return (
            f"`{shorten(first.code, 80, placeholder=' …')}`"
            if first.code
            else first.text.partition("\n")[0]
        )

    def checks(self, student: Student) -> list[CheckResult]:
        """Return the checks of a member that a decision is about."""
        checks = student.result.questions[self.question].checks
        return [check for check in checks if check.group in self.results]

    def points(self, store: Store) -> float:
        """Return what those checks are worth."""
        checks = self.students[0].result.questions[self.question].checks
        worth = store.scheme().questions[self.question].checks
        return float(sum(p for check, p in zip(checks, worth) if check.group in self.results))

    def version(self, store: Store) -> str:
        return digest([store.group_decisions.version(self.question, r) for r in self.results])

    def decide(self, store: Store, credit: float | None, comment: str, author: str) -> None:
        """Give a share of the points to all who have this result, now or later. None withdraws."""
        with store.database.transaction():
            for result in self.results:
                store.group_decisions.save(self.question, result, credit, comment, author)


def answer_groups(store: Store, students: Sequence[Student]) -> list[AnswerGroup]:
    """Return the unsure groups and then the failed ones, each kind with the largest first."""
    members = defaultdict(list)
    for student in students:
        for question, result in student.result.questions.items():
            for is_unsure, results in _results_of(result):
                members[question, results, is_unsure].append(student)
    decided, groups = store.group_decisions.all(), []
    for (question, results, is_unsure), own in members.items():
        decisions = [decided.get((question, result)) for result in results]
        groups.append(AnswerGroup(question, results, is_unsure, own, decisions))
    return sorted(groups, key=lambda group: (not group.is_unsure, -len(group.students)))


def also_reached(group: AnswerGroup, groups: Sequence[AnswerGroup]) -> int:
    """Return how many students of other groups have the same result on only some of its checks."""
    others = (each for each in groups if each.question == group.question and each is not group)
    return sum(len(each.students) for each in others if set(each.results) & set(group.results))


def following(group: AnswerGroup, groups: Sequence[AnswerGroup]) -> AnswerGroup | None:
    """Return the next group of the same kind that has no decision, going round to the start."""
    at = groups.index(group)
    others = (*groups[at + 1 :], *groups[:at])
    return next((g for g in others if g.is_unsure == group.is_unsure and not g.is_decided), None)


def _results_of(result: QuestionResult) -> Iterator[tuple[bool, tuple[str, ...]]]:
    """Yield the results of the checks that are unsure for one reason, and of all that failed."""
    grouped = [check for check in result.checks if check.group and not check.passed]
    for reason in dict.fromkeys(check.unsure for check in grouped):
        yield bool(reason), tuple(dict.fromkeys(c.group for c in grouped if c.unsure == reason))
