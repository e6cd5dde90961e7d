"""Save a folder's decisions on groups of answers with the assignment."""

from __future__ import annotations

from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import read_text, write
from autograder.gradebook.course_changes import find_course
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store import Store
from autograder.judging.decisions import DECISIONS_FILE, decisions_text, parse_decisions


def save_with_assignment(folder: GradingFolder, store: Store) -> Path:
    """Add the decisions to those in solutions/NAME, and return the file that holds them."""
    course, name = find_course(folder.path, store), store.scheme().name
    if course is None:
        raise AutograderError(f"The course of {name} was not found. Run this inside the course.")
    path = course.folder(name) / DECISIONS_FILE
    try:
        saved = parse_decisions(read_text(path)) if path.exists() else []
    except ValueError as error:
        raise AutograderError(f"{path}: {error}. Mend it or delete it.") from None
    write(path, decisions_text([*saved, *store.group_decisions.all().values()]))
    return path
