"""Score one document: its public checks, then its hidden ones, charging each fault once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ..code.student_code import StudentCode
from ..diagnosis import keep_fitting_hints, named_mistake, recognise
from ..judging.forgiveness import forgive
from ..judging.judge import judge
from ..records.doubts import Cause, Doubt
from ..records.feedback import Diagnosis
from ..records.questions import Observation
from ..records.result import CheckResult, QuestionResult, Status
from ..values.figures import figures_in
from ..values.fingerprint import fingerprint
from . import notes
from .doubts import doubts_about, settle_unsure, shared_fault, spoilt_data
from .engine import Engine
from .helpers import first_difference, helpers_among, wrong_helpers
from .observer import Task
from .readings import Readings
from .runs import Run


class Scorer:
    """Call `score_public`, then `score_all`. The first must not depend on any hidden input."""

    def __init__(
        self,
        engine: Engine,
        code: StudentCode,
        known: Mapping[str, QuestionResult] | None = None,
        versions: Mapping[str, str] | None = None,
    ) -> None:
        """`known` holds the results that need not be worked out again.

        `versions` are those of Python and the libraries here, if they may not be the student's.
        """
        self.engine, self.key, self.code = engine, engine.key, code
        self._known, self._versions = known or {}, versions or {}
        self._questions = [q for q in self.key.questions if q.id not in self._known]
        self.readings = Readings(engine, code, self._questions)
        self.results: dict[str, QuestionResult] = {}
        self.runs: dict[str, Run] = {}
        """By question id: the run that gave its final result."""
        self._helped: dict[tuple[str, ...], Readings] = {}
        self._on_spares: dict[str, list[Observation]] = {}
        self._paid_for: set[str] = set()
        """The helpers that passed their checks, and whose fault a later question has paid for."""

    def score_public(self) -> None:
        """Fill `results` from the public checks alone."""
        self.results = {q: result.before_publication() for q, result in self._known.items()}
        for question, run in self.readings.best_runs(hidden=False).items():
            result = self._result(run, hidden=False)
            if found := doubts_about(self.readings, run, result, self._versions, hidden=False):
                result = replace(result, doubts=[*result.doubts, *found])
            self.results[question] = result

    def score_all(self) -> None:
        """Fill `results` from all the checks, with their doubts."""
        public, self.results = self.results, dict(self._known)
        self.runs = self.readings.best_runs(hidden=True)
        for question, run in self.runs.items():
            result = self._result(run, hidden=True)
            if not (result.passed or run.broken_rule):
                result = self._with_fault_in_passing_helper(run, result)
            found = doubts_about(self.readings, run, result, self._versions, hidden=True)
            failed = [other for other, each in self.results.items() if not each.passed]
            found += spoilt_data(self.readings, run.question, result, failed)
            self.results[question] = replace(
                result,
                doubts=[*result.doubts, *found],
                fingerprint=_fingerprint(run, result),
                public=None
                if public[question] == result.before_publication()
                else public[question],
            )

    def _result(self, run: Run, hidden: bool) -> QuestionResult:
        question, code = run.question, self.code
        if run.passes(hidden) and not run.broken_rule:
            return QuestionResult(run.verdicts(hidden), notes=notes.about_answer(code, run))
        self._draw(run, hidden)
        checks, diagnoses, remarks = run.verdicts(hidden), [], notes.about_answer(code, run)
        doubts: list[Doubt] = []
        if run.broken_rule:
            diagnoses = [run.broken_rule.diagnosis]
        else:
            if given := wrong_helpers(self.key, code, question, self.results):
                own, helped = checks, self._with_helpers(run, given, hidden)
                checks = forgive(own, helped, self.key.points[question.id])
                doubts += shared_fault(code, question, given, checks, helped)
                remarks += notes.about_helpers(code, question, given, checks != own)
            else:
                diagnoses = self._known_mistake(run, hidden)
            if not all(c.passed for c in checks) and (problems := notes.load_problems(code, run)):
                remarks += problems
                checks = [notes.with_cause_if_missing(code, check) for check in checks]
        result = QuestionResult(
            keep_fitting_hints(question.checks, checks),
            diagnoses=diagnoses,
            doubts=doubts,
            notes=list(dict.fromkeys(remarks)),
            plain=run.observer.plan.plain,
        )
        return settle_unsure(question, result)

    def _draw(self, run: Run, hidden: bool) -> None:
        """Add a picture to the first wrong figure. Drawing costs more than all the rest."""
        wrong = (n for n, r in enumerate(run.results) if r.status is Status.WRONG)
        number = next((n for n in wrong if run.results[n].hidden == hidden), None)
        if number is None or run.results[number].pictures or not self.engine.wrong_pictures:
            return
        if figures_in(run.seen[number].values):
            check = run.question.checks[number]
            task = Task(run.question, check, stop=run.stop, pictures=True)
            drawn = judge(check, run.observer.observe([task])[0])
            run.results[number] = replace(
                run.results[number],
                pictures=drawn.pictures,
                pictures_are_secret=drawn.pictures_are_secret,
            )

    def _known_mistake(self, run: Run, hidden: bool) -> list[Diagnosis]:
        """Return the authored mistake that the answer behaves like, if the evidence suffices."""
        question, passed = run.question, [result.passed for result in run.verdicts(hidden)]
        seen = run.seen[: len(passed)]
        if not hidden and recognise(question, seen, passed):
            spares = [Task(question, c, stop=run.stop) for c in question.spares if not c.hidden]
            self._on_spares[question.id] = run.observer.observe(spares)
        mistake = named_mistake(question, seen, passed, self._on_spares.get(question.id, []))
        return [mistake] if mistake else []

    # One fault, one penalty

    def _with_helpers(self, run: Run, given: dict[str, str], hidden: bool) -> list[CheckResult]:
        """Return the verdicts with the reference's `given` answers. No student may see them."""
        question = run.question
        if not self.key.references:
            return run.verdicts(hidden)
        identity = (question.id, *given)
        if identity not in self._helped:
            # Logs of their own: no student may see the text of a process that holds a reference.
            self._helped[identity] = Readings(
                self.engine, self.code, [question], given, self.readings
            )
        return self._helped[identity].best_runs(hidden)[question.id].verdicts(hidden)

    def _with_fault_in_passing_helper(self, run: Run, result: QuestionResult) -> QuestionResult:
        """See whether the fault lies in a helper that passed. The first to meet it pays."""
        key, question = self.key, run.question
        earlier = key.helpers.get(question.id, {})
        passing = [n for n in earlier if n in key.functions and self.results[earlier[n]].passed]
        broke = any(check.status in (Status.WRONG, Status.ERROR) for check in result.checks)
        if not (broke and passing and key.references) or result.mistake:
            return result
        suspects = [n for n in earlier if n in passing or not self.results[earlier[n]].passed]
        given = helpers_among(key, self.code, question, suspects)
        if given.keys().isdisjoint(passing):
            return result
        helped = self._with_helpers(run, given, hidden=True)
        checks = forgive(run.verdicts(hidden=True), helped, key.points[question.id])
        if sum(check.score for check in checks) <= sum(result.scores):
            return result
        failed = [check for check, own in zip(question.checks, result.checks) if not own.passed]
        evidence = first_difference(self.engine, self.code, question, failed, given)
        differing = evidence.pop("name", "")
        blamed = [name for name in given if name in passing]
        blamed = [differing] if differing in blamed else blamed
        names = notes.listed(blamed)
        text = (
            f"This does better with a right {names} in place of yours, so look there: it passes "
            "its own checks, but is not right in every case."
        )
        if self._paid_for.intersection(blamed):
            paid = f"{text} That has already cost you points, so it costs none here."
            return replace(result, checks=checks, notes=[*result.notes, paid])
        self._paid_for.update(blamed)
        reason = f"{names} passes its checks but makes {question.id} fail, so they have a hole."
        doubt = Doubt(Cause.WEAK_CHECKS, reason, earlier[blamed[0]], evidence, names)
        diagnosis = Diagnosis("condition", text, name=f"a fault in {names}")
        return replace(result, diagnoses=[diagnosis], doubts=[*result.doubts, doubt])


def _fingerprint(run: Run, result: QuestionResult) -> str:
    """Return what is equal for students with the same wrong values and no known mistake."""
    wrong = any(check.status is Status.WRONG for check in result.checks)
    if not wrong or result.mistake or result.scores != tuple(r.score for r in run.results):
        return ""
    return fingerprint(*(check.group for check in result.checks))
