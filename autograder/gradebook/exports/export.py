"""Choose the writer for a format, and write the file."""

from __future__ import annotations

from pathlib import Path

from autograder.errors import AutograderError, suggest
from autograder.files import write
from autograder.gradebook.exports.fresh import fresh_table
from autograder.gradebook.exports.layouts import DOWNLOADS
from autograder.gradebook.exports.plain import final_table, otter_table
from autograder.gradebook.exports.scores import ExportedScores
from autograder.gradebook.exports.template import fill_template
from autograder.gradebook.grades import Gradebook
from autograder.gradebook.tables import csv_bytes, xlsx_bytes

FORMATS = ("canvas", "moodle", "blackboard", "brightspace", "otter", "csv", "xlsx")
_STAFF_SHEETS = ("marks", "overrides", "extensions")


def check_destination(out: Path) -> None:
    """Refuse to write over a file that holds staff's own work."""
    is_sheet = out.stem.lower() in _STAFF_SHEETS and any(out.parent.glob("grading[._]*"))
    if is_sheet or out.name in ("grading.sqlite", "grading_config.yaml"):
        raise AutograderError(f"{out} is a file that grading reads. Choose another --out.")


def export(
    book: Gradebook,
    to: str,
    out: Path,
    template: Path | None = None,
    column: str | None = None,
    scale: bool = False,
    auto_only: bool = False,
    keep_points: bool = False,
) -> list[str]:
    """Write `out`, and return notices for staff. Nothing is written if there is an error."""
    if to not in FORMATS:
        raise AutograderError(f"'{to}' is not an export format. {suggest(to, FORMATS)}")
    if scale and keep_points:
        raise AutograderError("--scale and --no-scale contradict each other. Give one.")
    if to not in DOWNLOADS and (template or column or scale):
        raise AutograderError(
            f"--template, --column and --scale do not apply to {to}. Leave them out, or export "
            f"to one of {', '.join(DOWNLOADS)}."
        )
    if scale and template is None:
        raise AutograderError("--scale takes the points from the LMS's file. Add --template.")
    if template is not None and out.resolve() == template.resolve():
        raise AutograderError(
            f"{out} is the template, your record of the grades before. Choose another --out."
        )
    check_destination(out)
    scores = ExportedScores(book, auto_only)
    is_workbook = to == "xlsx"
    if template is not None:
        filled = fill_template(scores, to, template, column, scale, keep_points)
        content, is_workbook = filled.to_bytes(), filled.is_workbook
        if is_workbook:
            scores.notices.append(f"Save {out.name} as CSV before importing it.")
    elif to in DOWNLOADS:
        content = csv_bytes(fresh_table(scores, to, column, keep_points))
    elif to == "otter":
        content = csv_bytes(otter_table(scores))
    else:
        content = (xlsx_bytes if is_workbook else csv_bytes)(final_table(scores))
    if out.suffix.lower() == (".csv" if is_workbook else ".xlsx"):
        kind, suffix = ("a workbook", ".xlsx") if is_workbook else ("text", ".csv")
        source = ", like its template" if template else ""
        raise AutograderError(f"{out}: this export is {kind}{source}. End --out with {suffix}.")
    write(out, content)
    return scores.report()
