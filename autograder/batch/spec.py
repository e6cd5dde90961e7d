"""What to grade with, in a form that can be sent to a worker."""

from __future__ import annotations

import dataclasses
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.course.key import KEY_FILE, Key
from autograder.errors import AutograderError, GraderFault
from autograder.grading.grader import Grader, KeyGrader
from autograder.grading.otter.assignment import OtterAssignment, read_config, read_otter
from autograder.grading.otter.grader import OtterGrader
from autograder.settings import Limits, Settings

if TYPE_CHECKING:
    from autograder.course.config import Course

OTTER_MEMORY_MB = 2048


@dataclass(frozen=True)
class GraderSpec:
    """An assignment, and the paths that its sandboxes must not read."""

    assignment: Key | OtterAssignment
    hide: tuple[str, ...]

    def grader(self) -> Grader:
        if isinstance(self.assignment, Key):
            return KeyGrader(self.assignment, self.hide)
        return OtterGrader(self.assignment, self.hide)


def load_assignment(
    name: str, start: Path | None, limits: dict[str, Any]
) -> tuple[Key | OtterAssignment, Course | None]:
    """Return the assignment with this name, or in this zip, and the course around `start`.

    `limits` replace the config's.
    """
    from autograder.course.cache import load_key
    from autograder.course.config import find_root, open_course

    def limited(settings: Settings) -> Settings:
        return dataclasses.replace(settings, limits=dataclasses.replace(settings.limits, **limits))

    if not name.lower().endswith(".zip"):
        home = open_course(start)
        key = load_key(home, name)
        return dataclasses.replace(key, settings=limited(key.settings)), home
    course = open_course(start) if find_root(start or Path.cwd()) else None
    path = Path(name)
    members = _members(path)
    if KEY_FILE in members:
        try:
            key = Key.from_bytes(members[KEY_FILE])
        except GraderFault as fault:
            step = "Run `autograder bundle` again, or give the assignment's name in its place."
            raise AutograderError(f"{path}: {fault} {step}") from None
        return dataclasses.replace(key, settings=limited(key.settings)), course
    config = read_config(path, members)
    title = str(
        config.get("assignment_name")
        or path.stem.partition("-autograder")[0].partition("autograder_")[0]
        or "otter"
    )
    settings = Settings(limits=Limits(memory_mb=OTTER_MEMORY_MB))
    if course and title in course.assignments:
        settings = course.settings(title)
    return read_otter(path, members, title, config, limited(settings)), course


def _members(path: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            names = [
                n for n in archive.namelist() if not n.endswith("/") and ".." not in n.split("/")
            ]
            return {name: archive.read(name) for name in names}
    except (OSError, zipfile.BadZipFile) as error:
        raise AutograderError(
            f"{path}: cannot be opened as a zip ({error}). Check the path."
        ) from None
