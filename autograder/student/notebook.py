"""The `grader` of a handout's notebook. Its methods are called as those of otter's `Notebook`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .checking import check_question
from .export import export, is_exported, submission_path
from .feedback import Feedback
from .jupyterlab import save_open_files
from .kernel import current_session, kernel_history, prepare_shell
from .modules import reload_changed_modules
from .records import load_key, load_manifest, load_question
from .versions import show_version_notice


class Interrupted(KeyboardInterrupt):
    """Ends the cell, and so a Run All, with one line in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return ["The check was interrupted."]


class AllFeedback(list):
    """The feedback on several questions."""

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self))

    def _repr_html_(self) -> str:
        return "".join(feedback._repr_html_() for feedback in self)


class NotebookGrader:
    """Runs a notebook's checks, and writes the file to hand in."""

    def __init__(self) -> None:
        self._passed: set[str] = set()
        """The questions whose last check passed."""
        if history := kernel_history():
            prepare_shell(history.shell)
            show_version_notice(load_manifest().versions)

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> Feedback:
        """Run a question's public checks on the notebook's variables, or on `global_env`."""
        if question not in (known := _public_questions()):
            raise ValueError(f"'{question}' has no public check. These do: {', '.join(known)}.")
        reload_changed_modules()
        recorded, session = load_question(question), current_session()
        namespace = sys._getframe(1).f_globals if global_env is None else global_env
        try:
            feedback = check_question(recorded, namespace, session)
        except KeyboardInterrupt:
            raise Interrupted from None
        if feedback.interrupted:
            _show(feedback)
            raise Interrupted
        self._passed.discard(question)
        if feedback.passed_all:
            self._passed.add(question)
            if not is_exported(session, recorded.own_names):
                feedback.result.notes.append(
                    f"{submission_path().name} is older than this answer. Run the last cell "
                    "before you hand in."
                )
        return feedback

    def check_all(self) -> AllFeedback:
        """Run every question's public checks."""
        namespace = sys._getframe(1).f_globals
        return AllFeedback(self.check(question, namespace) for question in _public_questions())

    def export(
        self,
        nb_path: str | None = None,
        export_path: str | None = None,
        files: Sequence[str] | None = None,
        **otter_options: Any,
    ) -> None:
        """Write NAME-submission.zip, with any further `files`, and say what is in it."""
        target, path = Path(export_path or submission_path()), Path(nb_path) if nb_path else None
        try:
            saving = save_open_files()
            passed = [question for question in _public_questions() if question in self._passed]
            _show(export(current_session(), passed, saving, path, target, files or ()))
        except KeyboardInterrupt:
            raise Interrupted from None

    def __getattr__(self, name: str) -> Any:
        """Leave the rest, such as `to_pdf`, to otter."""
        if name.startswith("_"):
            raise AttributeError(name)
        import otter

        return getattr(otter.Notebook(), name)


def open_grader() -> Any:
    """Return the notebook's `grader`. Under stock otter, it is otter's own, which keeps score."""
    if not load_manifest().scored:
        return NotebookGrader()
    import otter

    kernel_history()
    return otter.Notebook()


def _public_questions() -> list[str]:
    return [question.id for question in load_key().questions if question.checks]


def _show(outcome: object) -> None:
    if kernel_history():
        from IPython.display import display

        display(outcome)
    else:
        print(outcome)
