"""Choose the grading folder when `grade` is given none."""

from __future__ import annotations

import contextlib
from pathlib import Path

from autograder.course.cache import load_key
from autograder.course.config import find_root, open_course
from autograder.errors import AutograderError
from autograder.gradebook.folder import STORE, GradingFolder
from autograder.gradebook.renames import is_same_assignment
from autograder.grading.scheme import scheme_of


def default_folder(name: str) -> Path:
    """Return graded/NAME, or the folder of an assignment that has been renamed to NAME."""
    own = Path("graded", Path(name).stem)
    course = open_course() if not own.exists() and find_root(Path.cwd()) else None
    if course is None or name not in course.names():
        return own
    for store_file in sorted(own.parent.glob(f"*/{STORE}")):
        if store_file.parent.name in course.names():
            continue
        folder = GradingFolder(store_file.parent)
        with contextlib.suppress(AutograderError), folder.open(during_grading=True) as store:
            # Not one that --out once put there, such as a trial run under its present name.
            was_default = folder.path.name in (
                store.scheme().name,
                *store.database.former_names("assignment"),
            )
            if was_default and is_same_assignment(
                store.scheme(), scheme_of(load_key(course, name)), course
            ):
                return folder.path
    return own
