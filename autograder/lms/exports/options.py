"""What staff can ask of an export, and where it may be written."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import AutograderError

_IN_GRADING_FOLDER = ("marks", "overrides", "grading")
_IN_COURSE = ("extensions", "grading_config")


@dataclass(frozen=True)
class ExportOptions:
    template: Path | None = None
    column: str | None = None
    scale: bool | None = None
    """What to do if the LMS has other points than ours. With None, that is an error."""
    auto_only: bool = False


def check_destination(out: Path, inputs: Iterable[Path | str | None]) -> None:
    """Refuse to write over one of `inputs` or a file in one, or where staff keep their own work."""
    stem, folder = out.stem.lower(), out.parent
    is_staffs = (
        ((stem in _IN_GRADING_FOLDER or out.name == "grades.csv") and any(folder.glob("grading.*")))
        or (stem in _IN_COURSE and (folder / "grading_config.yaml").exists())
        or (stem == "roster" and out.exists())  # which release 1.1.0 kept no note of
    )
    courses = (p for p in out.resolve().parents if (p / "grading_config.yaml").exists())
    inputs = [*inputs, *(course / "solutions" for course in courses)]
    places = (Path(place) for place in inputs if place and out.exists() and Path(place).exists())
    if is_staffs or any(
        out.samefile(p) or out.resolve().is_relative_to(p.resolve()) for p in places
    ):
        raise AutograderError(f"{out} is a file that grading reads or keeps. Choose another --out.")
