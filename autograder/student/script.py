"""Check a handout's script for pytest, as the grader will."""

from __future__ import annotations

from ..code.notebook import read_document
from .checking import passing_verdict
from .contents import named_files
from .feedback import Feedback
from .files import check_files, module_files, read_code
from .progress import error_lines, warnings_about
from .records import checksum, handout_folder, load_manifest, load_question
from .risks import changed_data


class ScriptRun:
    """The public checks on the student's script."""

    def __init__(self) -> None:
        manifest = load_manifest()
        path = handout_folder() / f"{manifest.name}.py"
        data = path.read_bytes() if path.is_file() else b""
        self._code = read_code(document := read_document(path.name, data))
        files = {**named_files(self._code)[0], **module_files(document), path.name: data}
        self._checked = check_files(path.name, files, explain=True)
        self.errors = [*error_lines(self._checked), *changed_data()]
        """A sentence for each problem with the script, such as a statement that failed."""
        if not path.is_file():
            self.errors.insert(0, f"There is no {path.name}: put it back, under that name.")
        elif checksum(data) == manifest.script_checksum and not self._code.graded_modules:
            self.errors.insert(
                0,
                f"{path.name} is as it was handed out. pytest checks that file alone, "
                "not a notebook or a copy. Save your answers in it.",
            )

    def check(self, question_id: str) -> Feedback:
        """Return the feedback on one question."""
        question, result = load_question(question_id), self._checked.results[question_id]
        warnings = warnings_about(self._code, question, result)
        return Feedback(question_id, result, warnings, passing_verdict=passing_verdict(question))
