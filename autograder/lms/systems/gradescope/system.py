"""Gradescope, as a source of submissions."""

from __future__ import annotations

from autograder.gradebook.late import written_points_warning
from autograder.grading.scheme import Scheme
from autograder.intake.submission import Download, RosterRow
from autograder.lms.common.level import DownloadLevel
from autograder.lms.common.system import System
from autograder.lms.systems.gradescope import download


class Gradescope(System):
    name = "gradescope"

    def read_download(self, level: DownloadLevel) -> Download | None:
        return download.read(level)

    def names_submission(self, folder: str) -> bool:
        return bool(download.FOLDER.fullmatch(folder))

    def notices(self, scheme: Scheme) -> list[str]:
        return [warning] if (warning := written_points_warning(scheme)) else []

    def expected_id(self, row: RosterRow) -> str:
        return row.email.lower() or row.id
