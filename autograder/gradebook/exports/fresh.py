"""An LMS import file made without the LMS's own download.

Students without a score get no row, since an empty cell can erase a grade.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from autograder.errors import AutograderError
from autograder.gradebook.exports.columns import (
    above_maximum_notice,
    check_takes_scores,
    parse_heading,
)
from autograder.gradebook.exports.layouts import DOWNLOADS
from autograder.gradebook.exports.scores import ExportedScores
from autograder.gradebook.tables import number_text
from autograder.intake.submission import Person

Rows = list[Sequence[object]]


def fresh_table(scores: ExportedScores, to: str, column: str | None, keep_points: bool) -> Rows:
    """Return the rows of an import file for the LMS `to`, and add notices to `scores`."""
    writers = {
        "canvas": _canvas,
        "moodle": _moodle,
        "blackboard": _blackboard,
        "brightspace": _brightspace,
    }
    title = column or scores.book.assignment
    heading = f"{title} (0)" if to == "canvas" else title  # Canvas needs no id in a heading
    if to != "moodle" and (described := parse_heading(to, 0, heading)):
        check_takes_scores(to, replace(described, title=title), "--column", keep_points)
    rows = writers[to](scores, title)
    above = [g.person.id for g, score in scores.for_record() if score > scores.maximum + 1e-6]
    scores.notices.append(
        f"Exported {len(rows) - 1} scores out of {number_text(scores.maximum)}. Check that the "
        f"assignment is worth that in {to.title()}, or use --template to have it checked."
    )
    scores.notices += above_maximum_notice(to, above)
    return rows


def _needs_template(to: str, cause: str) -> AutograderError:
    return AutograderError(
        f"A {to.title()} file needs --template here, because {cause}. Download {DOWNLOADS[to]} "
        "and give it as --template."
    )


def _identified(
    scores: ExportedScores, to: str, needs: str, has: Callable[[Person], object]
) -> list[tuple[Person, float]]:
    """Return the final scores of those who have the identifier that the LMS `needs`."""
    if not any(has(grade.person) for grade in scores.book.grades):
        raise _needs_template(to, f"these grades have no {needs}")
    found = []
    for grade, score in scores.for_record():
        if has(grade.person):
            found.append((grade.person, score))
        else:
            scores.leave_out(grade, f"no {needs}")
    return found


def _canvas(scores: ExportedScores, title: str) -> Rows:
    def canvas_id(person: Person) -> str:
        # From any other source, the number may be a Moodle participant's.
        return person.lms_id if scores.book.system == "canvas" else ""

    needs = "Canvas id, student number or username"
    found = _identified(scores, "canvas", needs, lambda p: canvas_id(p) or p.sid or p.username)
    # No points row: Canvas would change the assignment's points to match it.
    scores.notices.append(f"Canvas offers '{title}' as a new assignment unless it has that title.")
    return [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title],
        *([p.name, canvas_id(p), p.sid, p.username, None, score] for p, score in found),
    ]


def _moodle(scores: ExportedScores, title: str) -> Rows:
    if scores.book.system != "moodle":
        raise _needs_template("moodle", "its participant numbers differ for each assignment")
    found = _identified(scores, "moodle", "participant number", lambda p: p.lms_id)
    scores.notices.append(
        "This worksheet suits a Moodle shown in English and individual submissions only. Moodle "
        "skips students who already have a grade, unless you allow it to overwrite them."
    )
    return [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        *([f"Participant {p.lms_id}", p.name, score, None] for p, score in found),
    ]


def _blackboard(scores: ExportedScores, title: str) -> Rows:
    column = parse_heading("blackboard", 0, title)
    if column is None:
        raise _needs_template("blackboard", "a column without its id becomes a new text column")
    found = _identified(scores, "blackboard", "username", lambda p: p.username)
    if column.unit == "percent":
        found = [(person, round(100 * score / (scores.maximum or 1), 4)) for person, score in found]
        scores.notices.append(f"'{column.title}' shows percentages, so it is given percentages.")
    return [["Username", title], *([p.username, score] for p, score in found)]


def _brightspace(scores: ExportedScores, title: str) -> Rows:
    needs = "student number or username"
    found = _identified(scores, "brightspace", needs, lambda p: p.sid or p.username)
    heading = title if " Points Grade" in title else f"{title} Points Grade"
    fields = {"OrgDefinedId": "sid", "Username": "username"}
    used = {name: f for name, f in fields.items() if any(getattr(p, f) for p, _ in found)} or fields
    rows: Rows = [[*used, heading, "End-of-Line Indicator"]]
    for person, score in found:
        ids = (getattr(person, field) for field in used.values())
        rows.append([*(f"#{id}" if id else None for id in ids), score, "#"])
    return rows
