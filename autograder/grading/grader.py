"""Grade one submission against an answer key."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Protocol

from autograder.code.handout import Handout
from autograder.code.plan import Plan
from autograder.code.statements import Statement
from autograder.code.student_code import StudentCode
from autograder.course.key import Key
from autograder.errors import GraderFault
from autograder.files import decode, digest
from autograder.grading.candidates import Candidates, find_candidates, student_code
from autograder.grading.documents import (
    SubmittedFiles,
    Ungradable,
    find_documents,
    listing,
    provenance,
)
from autograder.grading.observer import LoadLog, Observer
from autograder.grading.replies import Replies
from autograder.grading.requests import CheckRequests
from autograder.grading.result import SubmissionResult, grader_error
from autograder.grading.scheme import Scheme, scheme_of
from autograder.grading.scorer import Scorer
from autograder.grading.written import find_written_work
from autograder.records.result import QuestionResult, Status
from autograder.sandbox.policy import Policy
from autograder.sandbox.sandbox import Sandbox
from autograder.version import build_id

MAX_DOCUMENTS = 4
TRIES = 3

Uploads = dict[str, bytes]
"""A submission's files as they were handed in, archives still packed."""


class Grader(Protocol):
    """Grades one kind of assignment. Making one starts no process."""

    scheme: Scheme
    stamp: str
    """Changes whenever anything that a result rests on does."""
    sandbox: Sandbox
    handed_out: str
    """Code that any student might have without copying."""

    def code(self, uploads: Uploads, file: str) -> list[Statement]:
        """Return the statements of the graded file that count."""

    def judge(self, uploads: Uploads, known: Mapping[str, QuestionResult]) -> SubmissionResult:
        """Return the result, or raise Ungradable or GraderFault."""


def grade(
    grader: Grader, uploads: Uploads, known: Mapping[str, QuestionResult] | None = None
) -> SubmissionResult:
    """Score one submission. The batch, Gradescope and `verify` all come through here.

    It never raises: after a fault of the grader it tries again, and then reports the fault.
    `known` holds this submission's earlier results, which are kept where they still apply.
    """
    for _ in range(TRIES):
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
            return grader_error(repr(error))
    return grader_error(reason)


class KeyGrader:
    """Grades submissions against an answer key."""

    def __init__(self, key: Key, hide: tuple[str, ...] = (), other_user: bool = False) -> None:
        """`hide` and `other_user` are as in the sandbox's Policy."""
        settings, limits = key.settings, key.settings.limits
        self.key, self.scheme = key, scheme_of(key)
        # The tool that an imported assignment came from banned no library.
        allowed = None if settings.imported_from else settings.allowed_imports
        policy = Policy(allowed, limits.memory_mb, limits.disk_mb, hide, other_user=other_user)
        self.sandbox = Sandbox(policy, key.files | key.grader_files)
        self.handout = Handout(key.cells, key.files, frozenset(key.functions))
        modules = [decode(data) for name, data in key.files.items() if name.endswith(".py")]
        self.handed_out = "\n".join([key.skeleton, *modules, *key.references.values()])
        self.requests, self.replies = CheckRequests(), Replies()
        loading = allowed, settings.load, settings.cell_seed, settings.cell_seed_variable, limits
        handout = key.skeleton, self.handout.checkpoints, list(key.files)
        shared = digest(build_id(), loading, handout, *self.sandbox.files.values())
        self.digests = {
            q.id: digest(shared, key.digests[q.id], settings.of(q.id).call_seconds)
            for q in key.questions
        }
        cells = [(cell.kind, cell.source, cell.written) for cell in key.cells]
        self.stamp = digest(self.digests, cells, key.references)

    def judge(self, uploads: Uploads, known: Mapping[str, QuestionResult]) -> SubmissionResult:
        key, found = self.key, self._find(uploads)
        candidates = find_candidates(found, key, self.handout)
        known = self._still_valid(known) if len(candidates.written) == 1 else {}
        scorers = [
            Scorer(key, self.scheme, code, self.observer, self.digests, known)
            for code in candidates.written[:MAX_DOCUMENTS]
        ]
        for scorer in scorers:
            scorer.score_public()
        public = self._best_result(found, candidates, scorers) if len(scorers) > 1 else None
        for scorer in scorers:
            scorer.score_all()
        return dataclasses.replace(self._best_result(found, candidates, scorers), public=public)

    def student_code(self, uploads: Uploads, file: str) -> StudentCode:
        """Return the code of the file that a result names, or raise Ungradable."""
        found = self._find(uploads)
        for document in found.documents:
            if document.name == file:
                return student_code(document, found, self.key, self.handout)
        return find_candidates(found, self.key, self.handout).written[0]

    def code(self, uploads: Uploads, file: str) -> list[Statement]:
        return self.student_code(uploads, file).shortcut(self.key.graded_names).all_statements

    def observer(self, plan: Plan, log: LoadLog | None = None) -> Observer:
        """Return an observer that runs checks on this plan in the grader's sandbox."""
        settings = self.key.settings
        return Observer(self.sandbox, self.requests, self.replies, settings, plan, log or LoadLog())

    def _find(self, uploads: Uploads) -> SubmittedFiles:
        names = [name.rpartition(".")[2] for name in self.key.graded_names]
        return find_documents(uploads, self.key.name, names, self.key.settings.limits)

    def _still_valid(self, known: Mapping[str, QuestionResult]) -> dict[str, QuestionResult]:
        """Return the results of unchanged questions, unless they could lean on one that changed."""
        kept, changed = {}, False
        for question, current in self.digests.items():
            result = known.get(question)
            if result is None or result.digest != current:
                changed = True
            elif not (changed and any(c.status is not Status.PASSED for c in result.checks)):
                kept[question] = result
        return kept

    def _best_result(
        self, found: SubmittedFiles, candidates: Candidates, scorers: list[Scorer]
    ) -> SubmissionResult:
        """Return the result of the file that has earned the most so far."""
        best = max(scorers, key=lambda scorer: self.scheme.earned(scorer.results))
        document = best.code.document
        notes, flags = provenance(found, document)
        if candidates.untouched:
            names = listing(candidates.untouched)
            notes.append(f"{names} was not graded, because it is the untouched skeleton.")
        if others := [scorer for scorer in scorers if scorer is not best]:
            notes.append(
                f"{listing([other.code.document.name for other in others])} also holds answers, "
                "but does not score more. Only one file is graded, so put all your answers in one "
                "file."
            )
            flags += filter(None, (self._split_answers(best, other) for other in others))
        if (count := len(candidates.written)) > MAX_DOCUMENTS:
            flags.append(f"{count} files hold answers; only {MAX_DOCUMENTS} were tried.")
        documents = sorted(found.documents, key=lambda other: other is not document)
        written = find_written_work(self.key, documents, found.files)
        results = {question.id: best.results[question.id] for question in self.key.questions}
        statuses = {check.status for result in results.values() for check in result.checks}
        return SubmissionResult(
            "graded",
            document.name,
            results,
            notes + written.notes,
            flags + written.flags,
            written=written.answers,
            code=best.code.sources,
            complete=Status.NOT_RUN not in statuses,
        )

    def _split_answers(self, best: Scorer, other: Scorer) -> str:
        """Return a flag if a file that was not graded does better on some question."""
        better = [
            question
            for question, points in self.scheme.automatic.items()
            if points.earned(other.results[question]) > points.earned(best.results[question])
        ]
        flag = (
            f"Answers are split between files: {other.code.document.name} does better on "
            f"{', '.join(better)} than {best.code.document.name}, which was graded."
        )
        return flag if better else ""
