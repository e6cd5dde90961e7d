"""Score one document: its public checks, then its hidden ones, charging each error once."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping

from autograder.code.student_code import StudentCode
from autograder.course.key import Key
from autograder.diagnosis import keep_fitting_hints, named_mistake, recognise
from autograder.grading import flags, notes
from autograder.grading.helpers import wrong_helpers
from autograder.grading.observer import LoadLog, Task
from autograder.grading.readings import MakeObserver, QuestionRun, Readings
from autograder.grading.rules import broken_rule
from autograder.grading.scheme import Scheme
from autograder.judging.forgiveness import forgive
from autograder.judging.judge import judge
from autograder.records.questions import Observation, Question
from autograder.records.result import CheckResult, Diagnosis, QuestionResult, Status

EARLIER_DEFINITIONS = 2
"""How many replaced definitions of a failed answer are tried, to tell staff if one was better."""


class Scorer:
    """Call `score_public`, then `score_all`. The first must not depend on any hidden input."""

    def __init__(
        self,
        key: Key,
        scheme: Scheme,
        code: StudentCode,
        make_observer: MakeObserver,
        digests: Mapping[str, str],
        known: Mapping[str, QuestionResult],
    ) -> None:
        """`known` holds the results that need not be worked out again."""
        self.key, self.scheme, self.code = key, scheme, code
        self._make_observer, self._digests, self._known = make_observer, digests, known
        self._questions = [question for question in key.questions if question.id not in known]
        self._readings = Readings(key, code, self._questions, scheme, make_observer)
        self._helped: dict[tuple[str, ...], Readings] = {}
        self._on_spares: dict[str, list[Observation]] = {}
        self.results: dict[str, QuestionResult] = {}

    def score_public(self) -> None:
        """Fill `results` from the public checks alone."""
        self.results = {q: result.before_publication() for q, result in self._known.items()}
        runs = self._readings.best_runs(hidden=False)
        for question in self._questions:
            self.results[question.id] = self._result(question, runs[question.id], hidden=False)

    def score_all(self) -> None:
        """Fill `results` from all the checks."""
        public, self.results = self.results, dict(self._known)
        runs = self._readings.best_runs(hidden=True)
        for question in self._questions:
            run, before = runs[question.id], public[question.id]
            result = self._result(question, run, hidden=True)
            reasons = flags.reasons_to_look(
                self.code, question, result, run, self._readings.refusals(question)
            )
            if not result.passed:
                reasons += self._better_earlier_definition(question, result)
            own_error = result.checks == keep_fitting_hints(question.checks, run.results)
            wrong = any(check.status is Status.WRONG for check in result.checks)
            unnamed = wrong and own_error and not result.mistake
            self.results[question.id] = dataclasses.replace(
                result,
                flags=[f"{question.id}: {reason}" for reason in reasons],
                fingerprint=flags.fingerprint(run.seen, run.results) if unnamed else "",
                public=None if before == result.before_publication() else before,
            )

    def _result(self, question: Question, run: QuestionRun, hidden: bool) -> QuestionResult:
        checks, diagnoses = list(run.results), []
        remarks = notes.about_answer(self.code, question, run)
        if run.broken_rule:
            diagnoses = [run.broken_rule.diagnosis]
        elif not run.passed:
            problems = notes.load_problems(self.code, question, run.observer.log)
            if given := wrong_helpers(self.key, self.code, question, self.results):
                checks = self._with_right_helpers(question, checks, given, hidden)
                remarks += notes.about_helpers(self.code, question, given, checks != run.results)
            else:
                diagnoses = self._known_mistake(question, run, hidden)
            if problems and not all(check.passed for check in checks):
                remarks += problems
                checks = [notes.with_cause_if_missing(self.code, check) for check in checks]
        checks = keep_fitting_hints(question.checks, checks)
        return QuestionResult(
            checks,
            self._digests[question.id],
            diagnoses,
            list(dict.fromkeys(remarks)),
            plain=run.observer.plan.plain and not run.passed,
        )

    def _with_right_helpers(
        self, question: Question, own: list[CheckResult], given: dict[str, str], hidden: bool
    ) -> list[CheckResult]:
        identity = (question.id, *given)
        if identity not in self._helped:
            # Logs of their own: nobody may see the text of a sandbox that holds a reference.
            self._helped[identity] = Readings(
                self.key,
                self.code,
                [question],
                self.scheme,
                self._make_observer,
                given,
                self._readings,
            )
        helped = self._helped[identity].best_runs(hidden)[question.id].results
        return forgive(own, helped, [float(p) for p in self.scheme.questions[question.id].checks])

    def _known_mistake(self, question: Question, run: QuestionRun, hidden: bool) -> list[Diagnosis]:
        """Return the authored mistake that the answer behaves like, if the evidence suffices."""
        passed = [result.passed for result in run.results]
        if not hidden and recognise(question, run.seen, passed):
            spares = [Task(question, c, stop=run.stop) for c in question.spares if not c.hidden]
            self._on_spares[question.id] = run.observer.observe(spares)
        mistake = named_mistake(question, run.seen, passed, self._on_spares.get(question.id, []))
        return [mistake] if mistake else []

    def _better_earlier_definition(self, question: Question, result: QuestionResult) -> list[str]:
        found = self.code.definitions(question.name) if "." not in question.name else []
        if question.variable and not question.checks[0].choices:
            found = self.code.assignments(question.name, question.id)
        tried = {statement.text for statement in found[-1:]}
        tasks = [Task(question, check) for check in question.checks]
        for keep in range(len(found) - 1, max(0, len(found) - 1 - EARLIER_DEFINITIONS), -1):
            earlier = found[keep - 1]
            if earlier.text in tried or any(c.status is Status.NOT_RUN for c in result.checks):
                continue
            tried.add(earlier.text)
            plan = self.code.shortcut(
                question.names, without=self.code.from_on(found[keep], question.name)
            )
            if broken_rule(self.key, self.code.handout, question, plan, None):
                continue
            seen = self._make_observer(plan, LoadLog()).observe(tasks)
            score = sum(judge(check, got).score for check, got in zip(question.checks, seen))
            if score > sum(result.scores):
                return [f"the earlier definition at {earlier.place} would score more"]
        return []
