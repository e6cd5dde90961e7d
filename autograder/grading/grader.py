"""Grade one submission: find its files, score each that holds answers, and keep the best."""

from __future__ import annotations

import dataclasses
import posixpath
from collections.abc import Collection, Mapping

from autograder.code.notebook import Document
from autograder.code.plan import Plan
from autograder.code.statements import Statement
from autograder.code.student_code import StudentCode
from autograder.code.versions import describe
from autograder.course.key import Key
from autograder.course.requirements import grading_versions
from autograder.errors import GraderFault
from autograder.files import decode, digest
from autograder.grading.candidates import Candidates, find_candidates
from autograder.grading.choosing import best_result
from autograder.grading.documents import SubmittedFiles, Ungradable, find_documents
from autograder.grading.host import SandboxHost
from autograder.grading.key_sandbox import sandbox_for
from autograder.grading.result import SubmissionResult, grader_error
from autograder.grading.scheme import Scheme, scheme_of
from autograder.grading.scoring_key import scoring_key
from autograder.grading.written import find_written_work
from autograder.records.result import QuestionResult, Status
from autograder.run.process import HostFault
from autograder.sandbox.sandbox import Sandbox
from autograder.scoring.engine import Engine
from autograder.scoring.key import ScoringKey
from autograder.scoring.observer import Observer
from autograder.scoring.scorer import Scorer
from autograder.version import build_id

MAX_DOCUMENTS = 4
MAX_STATEMENTS = 5000
TRIES = 3

Uploads = dict[str, bytes]
"""A submission's files as they were handed in, archives still packed."""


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
            environment = describe(grader.versions)
            return dataclasses.replace(result, gaps=grader.sandbox.gaps(), environment=environment)
        except Ungradable as ungradable:
            return ungradable.result
        except (GraderFault, HostFault) as fault:
            reason = str(fault)
            grader.sandbox.close()
        except Exception as error:
            grader.sandbox.close()
            return grader_error(repr(error))
    return grader_error(reason)


class Grader:
    """The engine in a sandbox. Making one starts no process.

    A subclass for each kind of assignment says which of a submission's files hold its answers.
    """

    stamp: str
    """Changes whenever anything that a result rests on does."""
    handed_out = ""
    """Code that any student might have without copying."""
    digests: dict[str, str]
    """By question id: the same, for that question's result alone."""

    def __init__(
        self,
        key: ScoringKey,
        scheme: Scheme,
        sandbox: Sandbox,
        versions: Mapping[str, str],
        staff_files: Collection[str],
    ) -> None:
        """`versions` are those of Python and the libraries. No student replaces `staff_files`."""
        self.scheme, self.versions = scheme, versions
        self.host = SandboxHost(sandbox, key)
        self.engine = Engine(key, self.host)
        self.handout = self.engine.handout
        self._staff_modules = {posixpath.basename(n) for n in staff_files if n.endswith(".py")}

    @property
    def sandbox(self) -> Sandbox:
        return self.host.sandbox

    def judge(self, uploads: Uploads, known: Mapping[str, QuestionResult]) -> SubmissionResult:
        """Return the result, or raise Ungradable or GraderFault."""
        found = self.find_files(uploads)
        candidates = self.find_candidates(found)
        known = self._still_valid(known) if len(candidates.written) == 1 else {}
        self.host.submission += 1
        scorers = [
            Scorer(self.engine, code, known, self.versions)
            for code in candidates.written[:MAX_DOCUMENTS]
        ]
        for scorer in scorers:
            scorer.score_public()
        public = self._result(found, candidates, scorers) if len(scorers) > 1 else None
        for scorer in scorers:
            scorer.score_all()
        return dataclasses.replace(self._result(found, candidates, scorers), public=public)

    def find_files(self, uploads: Uploads) -> SubmittedFiles:
        """Unpack a submission and return its notebooks and scripts, or raise Ungradable."""
        raise NotImplementedError

    def find_candidates(self, found: SubmittedFiles) -> Candidates:
        """Return the documents that answer this assignment, or raise Ungradable."""
        raise NotImplementedError

    def complete(
        self, result: SubmissionResult, found: SubmittedFiles, best: Scorer
    ) -> SubmissionResult:
        """Return the result of the `best` file with what this kind of assignment adds to it."""
        raise NotImplementedError

    def read(self, document: Document, found: SubmittedFiles) -> StudentCode:
        """Return a document's code, or raise Ungradable if it has too many statements."""
        own = {
            n: d for n, d in found.files.items() if posixpath.basename(n) not in self._staff_modules
        }
        code = self.engine.read(document, own)
        if code.program.end > MAX_STATEMENTS:
            raise Ungradable(
                "refused",
                f"{document.name} has {code.program.end:,} top-level statements; the limit is "
                f"{MAX_STATEMENTS:,}. Remove generated or pasted code and submit it again.",
            )
        return code

    def student_code(self, uploads: Uploads, file: str) -> StudentCode:
        """Return the code of the file that a result names, or raise Ungradable."""
        found = self.find_files(uploads)
        for document in found.documents:
            if document.name == file:
                return self.read(document, found)
        return self.find_candidates(found).written[0]

    def code(self, uploads: Uploads, file: str) -> list[Statement]:
        """Return the statements of the graded file that its answers need."""
        names = [name for question in self.engine.key.questions for name in question.own_names]
        return self.student_code(uploads, file).rescue(names).all_statements

    def observer(self, plan: Plan) -> Observer:
        """Return an observer that runs checks on this plan in the grader's sandbox."""
        return self.engine.observer(plan)

    def _still_valid(self, known: Mapping[str, QuestionResult]) -> dict[str, QuestionResult]:
        """Return the results of unchanged questions, unless they could lean on one that changed."""
        valid = {
            q: known[q] for q in self.digests if q in known and known[q].digest == self.digests[q]
        }
        changed = len(valid) < len(self.digests)
        return {
            question: result
            for question, result in valid.items()
            if not changed or all(check.status is Status.PASSED for check in result.checks)
        }

    def _result(
        self, found: SubmittedFiles, candidates: Candidates, scorers: list[Scorer]
    ) -> SubmissionResult:
        """Return the result of the file that has earned the most so far."""
        best = max(scorers, key=lambda scorer: self.scheme.earned(scorer.results))
        result = best_result(self.scheme, found, candidates, scorers, best)
        questions = {
            question: dataclasses.replace(result.questions[question], digest=stamp)
            for question, stamp in self.digests.items()
        }
        return self.complete(dataclasses.replace(result, questions=questions), found, best)


class KeyGrader(Grader):
    """Grades submissions against an answer key."""

    def __init__(
        self, key: Key, hide: tuple[str, ...] = (), sandbox: Sandbox | None = None
    ) -> None:
        """Without a `sandbox`, it makes one in which the folders `hide` cannot be read."""
        self.key, scoring, limits = key, scoring_key(key), key.settings.limits
        sandbox = sandbox or sandbox_for(key, hide)
        super().__init__(scoring, scheme_of(key), sandbox, grading_versions(key), key.grader_files)
        modules = [decode(data) for name, data in key.files.items() if name.endswith(".py")]
        self.handed_out = "\n".join([key.skeleton, *modules, *key.references.values()])
        seeds = scoring.cell_seed, scoring.cell_seed_variable
        loading = key.allowed_imports, seeds, limits, scoring.limits.statement, self.versions
        handout = key.skeleton, self.handout.checkpoints, list(key.files)
        shared = digest(build_id(), loading, handout, *sandbox.files.values())
        self.digests = {
            q.id: digest(shared, key.digests[q.id], scoring.limits.call[q.id])
            for q in key.questions
        }
        cells = [(cell.kind, cell.source, cell.written) for cell in key.cells]
        self.stamp = digest(self.digests, cells, key.references)

    def find_files(self, uploads: Uploads) -> SubmittedFiles:
        names = [self.handout.split(name).top for name in self.key.graded_names]
        return find_documents(uploads, self.key.name, names, self.key.settings.limits)

    def find_candidates(self, found: SubmittedFiles) -> Candidates:
        return find_candidates(found, self.key, self.handout, self.read)

    def complete(
        self, result: SubmissionResult, found: SubmittedFiles, best: Scorer
    ) -> SubmissionResult:
        documents = sorted(found.documents, key=lambda other: other is not best.code.document)
        work = find_written_work(self.key, documents, found.files)
        return dataclasses.replace(
            result,
            written=work.answers,
            notes=result.notes + work.notes,
            staff_notes=work.staff_notes,
        )
