"""Choose the writer for a format, and write the file."""

from __future__ import annotations

from pathlib import Path

from autograder.errors import AutograderError, suggest
from autograder.files import write
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.grades import Gradebook
from autograder.gradebook.tables import csv_bytes, xlsx_bytes
from autograder.lms.common.feedback import FeedbackPages
from autograder.lms.common.scores import OutgoingScores
from autograder.lms.exports.feedback_zip import write_feedback_zip
from autograder.lms.exports.fresh import fresh_table
from autograder.lms.exports.options import ExportOptions, check_destination
from autograder.lms.exports.plain import final_table, otter_table
from autograder.lms.exports.template import fill_template
from autograder.lms.systems import SYSTEMS, system_named

LMS_FORMATS = {system.name: system.gradebook.title for system in SYSTEMS if system.gradebook}
FORMATS = {
    **LMS_FORMATS,
    "otter": "Otter's final_grades.csv",
    "csv": "CSV",
    "xlsx": "Excel workbook",
    "feedback": "Feedback pages (zip)",
}
"""A label for each format, by its name."""


def suffix_of(to: str) -> str:
    return {"xlsx": ".xlsx", "feedback": ".zip"}.get(to, ".csv")


def export_folder(folder: GradingFolder, to: str, out: Path, options: ExportOptions) -> list[str]:
    """Write a grading folder's grades or feedback to `out`, and return notices for staff."""
    book = folder.gradebook()
    if to != "feedback":
        return book.notices + export(book, to, out, options)
    _check(book, to, out, options)
    with folder.open() as store:
        scores = OutgoingScores(book, options.auto_only)
        return book.notices + write_feedback_zip(FeedbackPages(folder, store, scores), scores, out)


def export(book: Gradebook, to: str, out: Path, options: ExportOptions) -> list[str]:
    """Write the grades, and return notices for staff. Nothing is written if there is an error."""
    _check(book, to, out, options)
    scores, system = OutgoingScores(book, options.auto_only), system_named(to)
    is_workbook = to == "xlsx"
    if options.template:
        filled = fill_template(scores, system, options)
        content, is_workbook = filled.to_bytes(), filled.is_workbook
        if is_workbook:
            scores.notices.append(f"Save {out.name} as CSV before importing it.")
    elif system.gradebook:
        content = csv_bytes(fresh_table(scores, system.gradebook, options))
    elif to == "otter":
        content = csv_bytes(otter_table(scores))
    else:
        content = (xlsx_bytes if is_workbook else csv_bytes)(final_table(scores))
    if out.suffix.lower() == (".csv" if is_workbook else ".xlsx"):
        kind, suffix = ("a workbook", ".xlsx") if is_workbook else ("text", ".csv")
        source = ", like its template" if options.template else ""
        raise AutograderError(f"{out}: this export is {kind}{source}. End --out with {suffix}.")
    write(out, content)
    return scores.report()


def _check(book: Gradebook, to: str, out: Path, options: ExportOptions) -> None:
    if to not in FORMATS:
        raise AutograderError(f"There is no format '{to}'. {suggest(to, FORMATS)}")
    if to not in LMS_FORMATS and (options.template or options.column or options.scale):
        raise AutograderError(
            f"--template, --column and --scale do not apply to {to}. Leave them out, or export "
            f"to one of {', '.join(LMS_FORMATS)}."
        )
    if options.scale and options.template is None:
        raise AutograderError("--scale takes the points from the LMS's file. Add --template.")
    check_destination(out, [options.template, *book.inputs])
