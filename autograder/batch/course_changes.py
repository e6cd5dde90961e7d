"""Notice that a course has been edited since a folder was graded with it."""

from __future__ import annotations

from pathlib import Path

from pydantic import TypeAdapter

from autograder.course.config import CONFIG, Course, find_root, open_course
from autograder.course.dates import zone_of
from autograder.errors import AutograderError
from autograder.files import digest, tree
from autograder.gradebook.sheets import extensions_of_assignment, read_extensions
from autograder.gradebook.store import Store
from autograder.settings import Settings

EXTENSIONS = "extensions.csv"


def course_digests(course: Course, name: str) -> dict[str, str]:
    """Return a digest of each part of the course that an assignment's grades rest on, by path."""
    settings = course.settings(name)
    extensions = read_extensions(course.root / EXTENSIONS, zone_of(settings))
    rows = [(e.student, str(e.due), e.extra) for e in extensions_of_assignment(extensions, name)]
    # The weight counts only in `term`, which reads it from the config.
    values = TypeAdapter(Settings).dump_json(settings, exclude_defaults=True, exclude={"weight"})
    files = tree(course.root / "solutions" / name)
    files = {file: data for file, data in files.items() if not file.startswith("right/")}
    return {
        CONFIG: digest(values),
        EXTENSIONS: digest(sorted(map(repr, rows))),
        f"solutions/{name}": digest(list(files), *files.values()),
    }


def course_change_notices(folder: Path, store: Store) -> list[str]:
    """Return a notice if the course around the folder, or around us, has changed since grading."""
    name, graded_with = store.scheme().name, store.run().course_digests
    root = find_root(folder) or find_root(Path.cwd())
    if not (root and graded_with):
        return []
    try:
        course = open_course(root)
        if name not in (*course.assignments, *course.names()):
            return []
        current = course_digests(course, name)
    except AutograderError as error:
        return [f"These grades could not be compared with the course: {error}"]
    changed = [path for path, known in graded_with.items() if current.get(path) != known]
    notice = (
        f"Changed since this folder was graded: {', '.join(changed)}. These grades do not show "
        "that. Run `autograder grade` again to bring them up to date."
    )
    return [notice] if changed else []
