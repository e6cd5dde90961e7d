"""Grade one submission with an otter assignment's tests."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping

from autograder.checker.result import QuestionResult
from autograder.files import digest
from autograder.intake.notebook import Document
from autograder.judging.documents import Found, Ungradable, find_documents, listing, provenance
from autograder.judging.grader import MAX_DOCUMENTS
from autograder.judging.otter.assignment import OtterAssignment
from autograder.judging.otter.run import Run
from autograder.judging.result import SubmissionResult
from autograder.loading.statements import Statement, statements_in
from autograder.version import build_id


class OtterGrader:
    def __init__(self, assignment: OtterAssignment, hide: tuple[str, ...] = ()) -> None:
        self.assignment, self.scheme = assignment, assignment.scheme()
        self.sandbox = assignment.sandbox(hide)
        config, sources = assignment.config, [test.source for test in assignment.tests]
        settings = config.get("seed"), config.get("seed_variable"), assignment.settings.limits
        self.stamp = digest(
            build_id(), settings, sources, list(assignment.files), *assignment.files.values()
        )
        self.handed_out = ""

    def judge(
        self, uploads: dict[str, bytes], known: Mapping[str, QuestionResult]
    ) -> SubmissionResult:
        """Nothing `known` can be kept: tests share the notebook's state with each other."""
        found = self._find(uploads)
        documents = self._candidates(found)
        results = [self._grade(found, document) for document in documents[:MAX_DOCUMENTS]]
        best = max(results, key=lambda result: self.scheme.earned(result.questions))
        if len(documents) > 1:
            others = listing(
                [document.name for document in documents if document.name != best.file]
            )
            best.notes.append(f"{others} did not score more. Submit only one file.")
        return best

    def code(self, uploads: dict[str, bytes], file: str) -> list[Statement]:
        cells = [c for d in self._find(uploads).documents if d.name == file for c in d.cells]
        return [
            s
            for cell in cells
            if cell.kind == "code"
            for s in statements_in(cell.source, cell.label)
        ]

    def _find(self, uploads: dict[str, bytes]) -> Found:
        return find_documents(uploads, self.assignment.name, (), self.assignment.settings.limits)

    def _candidates(self, found: Found) -> list[Document]:
        notebooks = [document for document in found.documents if document.notebook]
        wanted = self.assignment.config.get("assignment_name")
        ours = [d for d in notebooks if not wanted or d.assignment in ("", wanted)]
        if notebooks and not ours:
            raise Ungradable(
                "wrong_assignment",
                f"{notebooks[0].name} is the assignment '{notebooks[0].assignment}'. Submit "
                f"your notebook for '{wanted}'.",
            )
        own = [
            d for d in found.documents if posixpath.basename(d.name) not in self.assignment.files
        ]
        return ours or own or found.documents

    def _grade(self, found: Found, document: Document) -> SubmissionResult:
        assignment = self.assignment
        home, files = posixpath.dirname(document.name), {}
        room = assignment.settings.limits.disk_mb * 2**19
        shared = set() if assignment.copied else {name.split("/")[0] for name in assignment.files}
        for name in sorted(found.files, key=lambda name: len(found.files[name]))[:1000]:
            relative = posixpath.relpath(name, home or ".")
            if (
                relative.split("/")[0] not in {"..", "tests", *shared}
                and (room := room - len(found.files[name])) > 0
            ):
                files[relative] = found.files[name]
        run = Run(assignment, self.sandbox, document, files | assignment.copied)
        run.run()
        notes, flags = provenance(found, document)
        notes += [f"{place}: {text}" for place, text in list(run.problems.items())[:10]]
        code = {cell.label: cell.source for cell in document.cells if cell.kind == "code"}
        answers = {
            test.name: QuestionResult(run.checks[test.name], self.stamp)
            for test in assignment.tests
        }
        return SubmissionResult("graded", document.name, answers, notes, flags, code=code)
