"""Grade one document: public checks, then hidden ones, charging each error once."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Mapping
from functools import cached_property

from autograder.checker.forgiveness import forgive
from autograder.checker.judge import judge, recognise
from autograder.checker.questions import (
    Observation,
    Question,
)
from autograder.checker.result import CheckResult, Diagnosis, QuestionResult
from autograder.checker.student import first_notes
from autograder.course.key import Key
from autograder.judging.observer import History, Observer
from autograder.judging.remarks import duplicates, fingerprint, load_problems, suspicions
from autograder.loading.plan import Plan, Work
from autograder.loading.sharing import keeps_to_itself

# Failures that no other question's code can have caused, or that cost too much to see twice.
_FINAL = ("passed", "missing", "unfinished", "timeout", "not_run")
EARLIER_DEFINITIONS = 2


class Attempt:
    def __init__(
        self,
        key: Key,
        digests: Mapping[str, str],
        work: Work,
        observer: Callable[[Plan, History], Observer],
        known: Mapping[str, QuestionResult],
    ) -> None:
        """`known` holds answers that need not be judged again."""
        self.key, self.digests, self.work, self._observer = key, digests, work, observer
        self.answers = dict(known)
        self.questions = [question for question in key.questions if question.id not in known]
        self.history = History()
        self._shared = self._sandbox(self.questions)
        self._seen: dict[str, list[Observation]] = {q.id: [] for q in self.questions}
        self._own: dict[str, list[CheckResult]] = {q.id: [] for q in self.questions}

    def run(self, hidden: bool) -> None:
        """Call with False, then True: the first pass must not depend on any hidden input."""
        numbers = {
            q.id: [n for n, c in enumerate(q.checks) if c.hidden == hidden] for q in self.questions
        }
        seen = iter(self._shared.observe([(q, n) for q in self.questions for n in numbers[q.id]]))
        for question in self.questions:
            got = {number: next(seen) for number in numbers[question.id]}
            outcomes = {number: judge(question.checks[number], got[number]) for number in got}
            if self._doubtful({outcome.status.value for outcome in outcomes.values()}):
                # Sharing a process is quick, but another answer may have spoilt it. Only a
                # failure in a process of its own counts.
                again = [n for n in got if outcomes[n].status not in ("timeout", "not_run")]
                alone = self._sandbox([question]).observe([(question, n) for n in again])
                got.update(zip(again, alone))
                outcomes.update({n: judge(question.checks[n], got[n]) for n in again})
            self._seen[question.id] += got.values()
            self._own[question.id] += outcomes.values()
            self.answers[question.id] = self._answer(question, hidden)

    def _doubtful(self, kinds: set[str]) -> bool:
        if kinds <= {*_FINAL, "wrong"} and "wrong" in kinds:
            return not self._independent
        return not kinds <= {*_FINAL}

    @cached_property
    def _independent(self) -> bool:
        return keeps_to_itself(self._shared.plan)

    def _sandbox(
        self, questions: list[Question], given: Mapping[str, str] | None = None
    ) -> Observer:
        names = [name for q in questions for name in (q.name, *q.uses)]
        # A sandbox with a reference helper gets a history of its own: nobody may see its text.
        history = History(skipped=set(self.history.skipped)) if given else self.history
        return self._observer(self.work.plan(names, given), history)

    def _answer(self, question: Question, hidden: bool) -> QuestionResult:
        seen, own = self._seen[question.id], self._own[question.id]
        before = self.answers.get(question.id)
        notes = before.notes if before else first_notes(seen) + duplicates(self.work, question)
        answer = QuestionResult(list(own), self.digests[question.id], notes=notes)
        if answer.passed:
            return answer
        wrong = self._wrong_helpers(question)
        outcomes = self._helped(question, own, wrong) if wrong else list(own)
        notes = notes + load_problems(self.work, self.history, question)
        if wrong:
            helpers = " and ".join(f"`{name}`" for name in wrong)
            notes.append(
                f"`{question.name}` relies on your {helpers}, which fails its own "
                "checks. One error "
                f"costs points once, so this question was also tried with a right {helpers}, and "
                "the better score counts."
            )
        answer = dataclasses.replace(answer, checks=outcomes, notes=list(dict.fromkeys(notes)))
        if hidden:
            answer = dataclasses.replace(answer, public=before)
        if answer.passed:
            return answer
        mistakes = recognise(question, seen, [outcome.passed for outcome in own])
        if len(mistakes) == 1:
            answer = dataclasses.replace(
                answer, diagnoses=[Diagnosis("mistake", mistakes[0].hint, name=mistakes[0].name)]
            )
        if not hidden:
            return answer
        unnamed = not answer.mistake and not wrong and any(o.status == "wrong" for o in own)
        shared = fingerprint(seen, own) if unnamed else ""
        reasons = suspicions(question, answer, seen) + self._better_before(question, answer)
        flags = [f"{question.id}: {reason}" for reason in reasons]
        return dataclasses.replace(answer, flags=flags, fingerprint=shared)

    def _wrong_helpers(self, question: Question) -> dict[str, str]:
        """Reference source for the earlier answers that this one reaches and that are wrong."""
        program = self.work.program
        reached = {n for name in (question.name, *question.uses) for n in program.needs(name)[1]}
        earlier = self.key.questions[: [q.id for q in self.key.questions].index(question.id)]
        return {
            q.name: self.key.references[q.name]
            for q in earlier
            if q.name in reached
            and not self._works(q, question)
            # Never a reference that would bring this question's own answer along.
            and not re.search(
                rf"^(def |class )?{question.name}\b", self.key.references[q.name], re.M
            )
        }

    def _works(self, helper: Question, asker: Question) -> bool:
        answer = self.answers[helper.id]
        # An answer kept from an earlier run already has its hidden checks in it.
        public_pass = asker.id not in self.answers
        return (answer.before_publication() if public_pass else answer).passed

    def _helped(
        self, question: Question, own: list[CheckResult], given: dict[str, str]
    ) -> list[CheckResult]:
        if not self.work.written(question.name):
            return list(own)
        numbers = range(len(own))
        seen = self._sandbox([question], given).observe([(question, n) for n in numbers])
        helped = [judge(question.checks[n], got) for n, got in zip(numbers, seen)]
        return forgive(own, helped, [1.0] * len(own))

    def _better_before(self, question: Question, answer: QuestionResult) -> list[str]:
        found = self.work.definitions(question.name)
        tasks = [(question, number) for number in range(len(question.checks))]
        tried = {statement.text for statement in found[-1:]}
        for keep in range(len(found) - 1, max(0, len(found) - 1 - EARLIER_DEFINITIONS), -1):
            if found[keep - 1].text in tried:
                continue
            tried.add(found[keep - 1].text)
            plan = self.work.without(found[keep:]).plan([question.name, *question.uses])
            seen = self._observer(plan, History(skipped=set(self.history.skipped))).observe(tasks)
            passed = sum(judge(check, got).passed for check, got in zip(question.checks, seen))
            if passed > sum(outcome.passed for outcome in answer.checks):
                return [f"the earlier definition at {found[keep - 1].place} would score more"]
        return []
