"""Grade one submission with an otter assignment's tests."""

from __future__ import annotations

import dataclasses
import posixpath

from autograder.code.statements import Statement
from autograder.course.requirements import unrestricted_versions
from autograder.files import digest
from autograder.grading.candidates import Candidates
from autograder.grading.documents import SubmittedFiles, Ungradable, find_documents
from autograder.grading.grader import Grader, Uploads
from autograder.grading.otter.assignment import OtterAssignment
from autograder.grading.result import SubmissionResult
from autograder.scoring.saved import load_errors
from autograder.scoring.scorer import Scorer
from autograder.values.display import printable
from autograder.version import build_id

MAX_ERRORS = 10


class OtterGrader(Grader):
    """Grades submissions to an otter autograder zip."""

    def __init__(self, assignment: OtterAssignment, hide: tuple[str, ...] = ()) -> None:
        self.assignment, key, files = assignment, assignment.scoring_key(), assignment.files
        versions = unrestricted_versions(assignment.libraries)
        super().__init__(key, assignment.scheme(), assignment.sandbox(hide), versions, files)
        settings = key.cell_seed, key.cell_seed_variable, assignment.settings.limits, versions
        self.stamp = digest(build_id(), settings, assignment.tests, list(files), *files.values())
        self.digests = {test.name: self.stamp for test in assignment.tests}

    def find_files(self, uploads: Uploads) -> SubmittedFiles:
        return find_documents(uploads, self.assignment.name, (), self.assignment.settings.limits)

    def find_candidates(self, found: SubmittedFiles) -> Candidates:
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
        return Candidates([self.read(d, found) for d in ours or own or found.documents], [])

    def complete(
        self, result: SubmissionResult, found: SubmittedFiles, best: Scorer
    ) -> SubmissionResult:
        """Add the notebook's errors, since it is not known which answers they concern."""
        errors = [printable(f"{e.place}: {e.fault.text}", 400) for e in load_errors(best)]
        return dataclasses.replace(result, notes=result.notes + errors[:MAX_ERRORS])

    def code(self, uploads: Uploads, file: str) -> list[Statement]:
        return list(self.student_code(uploads, file).program.statements)
