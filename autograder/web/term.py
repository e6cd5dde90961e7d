"""The term, made from the grading folders that lie beside the one that is served."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradebook.course_changes import find_course
from autograder.gradebook.folder import STORE, GradingFolder
from autograder.gradebook.store import Store
from autograder.term.totals import TermGrades, term_of


def neighbours(folder: GradingFolder, chosen: Collection[str]) -> dict[Path, bool]:
    """Return each such folder, and whether it counts. If none is `chosen` by name, all do."""
    paths = sorted(store.parent for store in folder.path.parent.glob(f"*/{STORE}"))
    return {path: path.name in chosen or not chosen for path in paths}


def term_of_folders(
    served: GradingFolder, store: Store, folders: Mapping[Path, bool]
) -> TermGrades:
    """Return the term of the folders that count, by the config of the served folder's course."""
    course = find_course(served.path, store)
    if course is None:
        raise AutograderError("The course was not found. Run `autograder serve` inside it.")
    books = [GradingFolder(path).gradebook() for path, counts in folders.items() if counts]
    return term_of(course, books)
