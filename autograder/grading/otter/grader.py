"""Grade one submission with an otter assignment's tests."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from pathlib import PurePosixPath

from autograder.code.notebook import Document
from autograder.code.statements import Statement, statements_in
from autograder.files import digest
from autograder.grading.documents import (
    SubmittedFiles,
    Ungradable,
    find_documents,
    listing,
    provenance,
)
from autograder.grading.grader import MAX_DOCUMENTS
from autograder.grading.otter.assignment import OtterAssignment
from autograder.grading.otter.notebook_run import NotebookRun
from autograder.grading.otter.shared_cells import SharedCells
from autograder.grading.result import SubmissionResult
from autograder.records.result import QuestionResult
from autograder.version import build_id


class OtterGrader:
    """The Grader for an otter autograder zip."""

    def __init__(self, assignment: OtterAssignment, hide: tuple[str, ...] = ()) -> None:
        self.assignment, self.scheme = assignment, assignment.scheme()
        self.sandbox = assignment.sandbox(hide)
        self._shared_cells = SharedCells(assignment, self.sandbox)
        config, sources = assignment.config, [test.source for test in assignment.tests]
        settings = config.get("seed"), config.get("seed_variable"), assignment.settings.limits
        self.stamp = digest(
            build_id(), settings, sources, list(assignment.files), *assignment.files.values()
        )
        self.handed_out = ""
        folders = {str(up) for name in assignment.files for up in PurePosixPath(name).parents}
        self._support_paths = folders | assignment.files.keys()

    def judge(
        self, uploads: dict[str, bytes], known: Mapping[str, QuestionResult]
    ) -> SubmissionResult:
        """Grade a submission. Nothing `known` is kept, since tests share the notebook's state."""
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
        """Return the statements of the graded file."""
        cells = [c for d in self._find(uploads).documents if d.name == file for c in d.cells]
        return [
            s
            for cell in cells
            if cell.kind == "code"
            for s in statements_in(cell.source, cell.label)
        ]

    def _find(self, uploads: dict[str, bytes]) -> SubmittedFiles:
        return find_documents(uploads, self.assignment.name, (), self.assignment.settings.limits)

    def _candidates(self, found: SubmittedFiles) -> list[Document]:
        """Return this assignment's notebooks; failing that, the student's own scripts."""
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

    def _grade(self, found: SubmittedFiles, document: Document) -> SubmissionResult:
        run = NotebookRun(self._shared_cells, document, self._own_files(found, document))
        run.run()
        notes, flags = provenance(found, document)
        notes += [f"{place}: {text}" for place, text in list(run.problems.items())[:10]]
        code = {cell.label: cell.source for cell in document.cells if cell.kind == "code"}
        questions = {
            test.name: QuestionResult(run.checks[test.name], self.stamp)
            for test in self.assignment.tests
        }
        lost = [name for name in questions if run.refusals[name] and not questions[name].passed]
        if lost:
            refused = listing({refusal for name in lost for refusal in run.refusals[name]})
            flags.append(f"Lost points on {listing(lost)}, and the sandbox refused {refused}.")
        return SubmissionResult("graded", document.name, questions, notes, flags, code=code)

    def _own_files(self, found: SubmittedFiles, document: Document) -> dict[str, bytes]:
        """Return the student's files in the notebook's folder, smallest first while they fit."""
        home, files = posixpath.dirname(document.name), {}
        room = self.assignment.settings.limits.disk_mb * 2**20 // 2
        for name in sorted(found.files, key=lambda name: len(found.files[name]))[:1000]:
            path = posixpath.relpath(name, home or ".")
            parents = map(str, PurePosixPath(path).parents)
            taken = path in self._support_paths or any(p in self.assignment.files for p in parents)
            if not taken and path.split("/")[0] not in ("..", "tests"):
                room -= len(found.files[name])
                if room > 0:
                    files[path] = found.files[name]
        return files
