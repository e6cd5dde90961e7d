"""Grade one submission against an answer key."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Protocol

from autograder.checker.judge import JudgeFailed
from autograder.checker.result import QuestionResult
from autograder.course.key import Key
from autograder.errors import GraderFault
from autograder.files import digest
from autograder.judging.attempt import Attempt
from autograder.judging.documents import Found, Ungradable, find_documents, listing, provenance
from autograder.judging.observer import History, Observer, Requests
from autograder.judging.result import SubmissionResult, grader_error
from autograder.judging.scheme import Scheme, scheme_of
from autograder.judging.written import written_answers
from autograder.loading.needs import Program
from autograder.loading.plan import Plan, Work
from autograder.loading.statements import Statement, statements_in
from autograder.sandbox.policy import Policy
from autograder.sandbox.sandbox import Sandbox
from autograder.version import build_id

MAX_DOCUMENTS = 4
MAX_STATEMENTS = 5000


class Grader(Protocol):
    """Grades one kind of assignment. Making one starts no process."""

    scheme: Scheme
    stamp: str
    """Changes whenever anything that a result rests on does."""
    sandbox: Sandbox
    handed_out: str
    """Code that any student might have without copying."""

    def code(self, uploads: dict[str, bytes], file: str) -> list[Statement]:
        """The statements of the graded file that count."""

    def judge(
        self, uploads: dict[str, bytes], known: Mapping[str, QuestionResult]
    ) -> SubmissionResult: ...


def grade(
    grader: Grader, uploads: dict[str, bytes], known: Mapping[str, QuestionResult] | None = None
) -> SubmissionResult:
    """Never raises. After a fault of the grader it tries again, and then reports the fault."""
    for _ in range(3):
        try:
            result = grader.judge(uploads, known or {})
            grader.sandbox.end_session()
            return dataclasses.replace(result, gaps=grader.sandbox.gaps())
        except Ungradable as ungradable:
            return ungradable.result
        except GraderFault as fault:
            reason = str(fault)
            grader.sandbox.close()
        except Exception as error:
            grader.sandbox.close()
            return grader_error(str(error) if isinstance(error, JudgeFailed) else repr(error))
    return grader_error(reason)


class KeyGrader:
    def __init__(self, key: Key, hide: tuple[str, ...] = (), other_user: bool = False) -> None:
        settings, limits = key.settings, key.settings.limits
        self.key, self.scheme = key, scheme_of(key)
        policy = Policy(
            settings.allowed_imports, limits.memory_mb, limits.disk_mb, hide, other_user=other_user
        )
        self.sandbox = Sandbox(policy, key.files)
        self.handout = Program(statements_in(key.skeleton, "the handout"), key.functions)
        self.handed_out = "\n".join([key.skeleton, *key.references.values()])
        self.requests = Requests()
        shared = digest(
            build_id(),
            settings.allowed_imports,
            settings.load,
            limits,
            key.skeleton,
            *key.files.values(),
        )
        self.digests = {
            q.id: digest(shared, key.digests[q.id], settings.of(q.id).call_seconds)
            for q in key.questions
        }
        self.stamp = digest(self.digests, list(key.written), key.references)

    def judge(
        self, uploads: dict[str, bytes], known: Mapping[str, QuestionResult]
    ) -> SubmissionResult:
        key = self.key
        names = [question.name for question in key.questions]
        found = find_documents(uploads, key.name, names, key.settings.limits)
        works, untouched = self._candidates(found, names)
        known = self._reusable(known) if len(works) == 1 else {}
        attempts = [
            Attempt(key, self.digests, w, self._observer, known) for w in works[:MAX_DOCUMENTS]
        ]
        for attempt in attempts:
            attempt.run(hidden=False)
        first = self._best(attempts)
        early = self._result(found, first, attempts, untouched) if len(attempts) > 1 else None
        for attempt in attempts:
            attempt.run(hidden=True)
        best = self._best(attempts)
        result = self._result(found, best, attempts, untouched)
        if len(works) > MAX_DOCUMENTS:
            result.flags.append(
                f"{len(works)} files hold answers; only {MAX_DOCUMENTS} were tried."
            )
        documents = sorted(found.documents, key=lambda d: d is not best.work.document)
        ran = all(o.status != "not_run" for a in result.questions.values() for o in a.checks)
        written = written_answers(key, documents)
        return dataclasses.replace(result, written=written, public=early, complete=ran)

    def work(self, uploads: dict[str, bytes], file: str) -> Work:
        key = self.key
        found = find_documents(uploads, key.name, list(key.references), key.settings.limits)
        for document in found.documents:
            if document.name == file:
                return Work(document, found.files, self.handout, key.settings.load == "everything")
        raise Ungradable("no_code", f"{file} is not in the submission.")

    def code(self, uploads: dict[str, bytes], file: str) -> list[Statement]:
        return self.work(uploads, file).plan(list(self.key.references)).statements

    def _observer(self, plan: Plan, history: History) -> Observer:
        return Observer(self.sandbox, self.requests, self.key.settings, plan, history)

    def _reusable(self, known: Mapping[str, QuestionResult]) -> dict[str, QuestionResult]:
        """Answers to unchanged questions, unless they could lean on one that changed."""
        kept, changed = {}, False
        for question, current in self.digests.items():
            answer = known.get(question)
            if answer is None or answer.digest != current:
                changed = True
            elif not (changed and any(o.status != "passed" for o in answer.checks)):
                kept[question] = answer
        return kept

    def _candidates(self, found: Found, names: list[str]) -> tuple[list[Work], list[str]]:
        """The documents worth grading, likeliest first; and those left as they were handed out."""
        key, works, seen = self.key, [], set()
        for document in found.documents:
            if document.code in seen or not any(
                n in c.source for c in document.cells for n in names
            ):
                continue
            seen.add(document.code)
            work = Work(document, found.files, self.handout, key.settings.load == "everything")
            if work.program.end > MAX_STATEMENTS:
                raise Ungradable(
                    "refused",
                    f"{document.name} has {work.program.end:,} top-level statements; the limit is "
                    f"{MAX_STATEMENTS:,}. Remove generated or pasted code and submit it again.",
                )
            count = sum(bool(work.program.binders(name)) for name in names)
            if count > (len(names) / 2 if document.assignment not in ("", key.name) else 0):
                works.append(work)
        if not works:
            other = next(
                (d.assignment for d in found.documents if d.assignment not in ("", key.name)), ""
            )
            what = f"is the assignment '{other}'" if other else "looks like another assignment"
            raise Ungradable(
                "wrong_assignment",
                f"{listing([d.name for d in found.documents])} {what}: it does not define "
                f"{listing(names[:3])} or the other answers of '{key.name}'. "
                f"Submit {key.name}.ipynb or {key.name}.py.",
            )
        if len(works) == 1:
            return works, []
        done = {work: sum(map(work.written, names)) for work in works}
        works.sort(key=lambda work: (-done[work], not work.document.notebook))
        touched = [work for work in works if done[work]] or works[:1]
        return touched, [work.document.name for work in works if work not in touched]

    def _best(self, attempts: list[Attempt]) -> Attempt:
        return (
            max(attempts, key=lambda a: self.scheme.earned(a.answers))
            if attempts[1:]
            else attempts[0]
        )

    def _result(
        self, found: Found, best: Attempt, attempts: list[Attempt], untouched: list[str]
    ) -> SubmissionResult:
        document = best.work.document
        notes, flags = provenance(found, document)
        if untouched:
            notes.append(
                f"{listing(untouched)} was not graded, because it is the untouched skeleton."
            )
        others = [attempt for attempt in attempts if attempt is not best]
        if others:
            notes.append(
                f"{listing([a.work.document.name for a in others])} also holds answers, but does "
                "not score more. Only one file is graded, so put all your answers in one file."
            )
        for other in others:
            worths = self.scheme.automatic.items()
            if better := [
                q for q, w in worths if w.earned(other.answers[q]) > w.earned(best.answers[q])
            ]:
                flags.append(
                    f"Answers are split between files: {other.work.document.name} does better on "
                    f"{', '.join(better)} than {document.name}, which was graded."
                )
        code = {cell.label: cell.source for cell in document.cells if cell.kind == "code"}
        answers = {question.id: best.answers[question.id] for question in self.key.questions}
        return SubmissionResult("graded", document.name, answers, notes, flags, code=code)
