"""Fill one column of an LMS's own file, and change nothing else."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from autograder.errors import AutograderError
from autograder.gradebook.exports.layouts import DOWNLOADS, Column, Layout, read_layout
from autograder.gradebook.exports.scores import AMBIGUOUS, Scores
from autograder.gradebook.identity import id_key, pair
from autograder.gradebook.tables import Spreadsheet, heading_key, number_text, parse_number
from autograder.intake.submission import Person

_UNGRADED = re.compile(r"(?i)|-|(needs (grading|marking)|ready to grade).*")


def fill(
    scores: Scores, to: str, path: Path, column: str | None, scale: bool, keep_points: bool
) -> Spreadsheet:
    layout = read_layout(path, to)
    target = _column(layout, scores.book.assignment, column)
    factor = _factor(scores, path, target, scale, keep_points)
    _check_worksheet(scores, to, layout)
    ready = scores.for_record()
    # Those with no score yet still count as rivals for a row, unless they handed in nothing.
    scored = {grade.person.id for grade, _ in ready}
    rivals = [g for g in scores.book.grades if g.person.id not in scored and g.status != "missing"]
    people = [_comparable(g.person, scores.book.system, to) for g in [g for g, _ in ready] + rivals]
    pairings = pair(people, [person for _, person in layout.students], scores.book.system)
    if ready and not any(pairing.candidates for pairing in pairings):
        raise AutograderError(
            f"{path}: none of its students matches these grades (such as {ready[0][0].person.id}). "
            "Check that it is for this course, or grade again with a --roster that links the two."
        )
    filled, replaced, over = 0, [], []
    for (grade, score), pairing in zip(ready, pairings):
        if pairing.position is None:
            scores.leave(grade, AMBIGUOUS if pairing.candidates else f"not in {path.name}")
            continue
        row = layout.students[pairing.position][0]
        cell, score = row.get(target.position), score if factor == 1 else round(score * factor, 2)
        try:
            before = None if _UNGRADED.fullmatch(cell) else parse_number(cell, 0)
        except ValueError:  # excused, exempt or not assigned
            scores.leave(grade, f"the gradebook says '{cell}'")
            continue
        if row.position in layout.locked:
            scores.leave(grade, "the grade is locked")
            continue
        filled += 1
        if before is None or abs(before - score) > 1e-6:
            layout.table.set(row, target.position, score)
            if before is not None:
                replaced.append(f"{grade.person.id} ({cell} to {number_text(score)})")
        if target.most is not None and score > target.most + 1e-6:
            over.append(grade.person.id)
    title = layout.table.header[target.position]
    scores.notices.append(f"Filled '{title}' for {filled} of {len(layout.students)} students.")
    if replaced:
        scores.notices.append(f"Replaced earlier scores: {', '.join(replaced)}.")
    if over:
        effect = {"moodle": "will skip", "brightspace": "may cap"}.get(to, "will accept")
        scores.notices.append(f"Above the maximum, which {to.title()} {effect}: {', '.join(over)}.")
    return layout.table


def _comparable(person: Person, system: str, to: str) -> Person:
    """Without an LMS number that belongs to another LMS, or to another Moodle assignment."""
    if system == to or (to == "canvas" and system != "moodle"):
        return person
    return replace(person, lms_id="")


def _check_worksheet(scores: Scores, to: str, layout: Layout) -> None:
    if to == scores.book.system == "moodle":
        ours = {id_key(g.person.lms_id) for g in scores.book.grades if g.status != "missing"}
        if ours.isdisjoint(id_key(person.lms_id) for _, person in layout.students):
            raise AutograderError(
                f"{layout.table.path}: its participant numbers are not those of these "
                "submissions, so it is for another assignment, or the submissions are teams'. "
                f"Download {DOWNLOADS[to]}."
            )


def _column(layout: Layout, assignment: str, asked: str | None) -> Column:
    header, columns = layout.table.header, layout.columns
    if layout.certain and asked is None:
        return columns[0]
    name = assignment if asked is None else asked.strip()
    found = (
        [c for c in columns if name in (header[c.position], c.title)]
        or [
            c
            for c in columns
            if heading_key(name) in (heading_key(c.title), heading_key(header[c.position]))
        ]
        or [c for c in columns if name == c.id]
    )
    if not found and asked is None:
        # "HW 3: SVM" will do for svm, but never at the cost of scores already there.
        words = (
            " " + re.sub(r"(?<=\D)(?=.)", " ?", "".join(_words(name))) + " "
        )  # kmeans is also K-Means
        found = [c for c in columns if re.search(words, f" {' '.join(_words(c.title))} ")]
        cells = (row.get(c.position) for c in found for row, _ in layout.students)
        if any(cell[:1].isdigit() for cell in cells):
            found = []
    if len(found) != 1:
        cause = "more than one column fits" if found else "no column is clearly the one for"
        choices = ", ".join(f"'{header[c.position]}'" for c in found or columns)
        raise AutograderError(
            f"{layout.table.path}: {cause} '{name}'. Choose one with --column: {choices}."
        )
    return found[0]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


def _factor(scores: Scores, path: Path, target: Column, scale: bool, keep_points: bool) -> float:
    ours = number_text(scores.most)
    if scale and not (target.most and scores.most):
        raise AutograderError(
            f"{path}: scores out of {ours} cannot be scaled, as the file gives '{target.title}' "
            "no points or they are worth none. Set the points and download it again, or use "
            "--no-scale."
        )
    if target.most is None:
        scores.notices.append(f"{path.name} gives no points: check that they are {ours}.")
        return 1
    if abs(target.most - scores.most) < 0.005:
        return 1
    theirs = number_text(target.most)
    if scale:
        scores.notices.append(f"Scaled from {ours} points to {theirs}.")
        return target.most / scores.most
    if keep_points:
        scores.notices.append(f"Not scaled: scores out of {ours} are in a column worth {theirs}.")
        return 1
    raise AutograderError(
        f"{path}: '{target.title}' is worth {theirs} points, but these grades are out of {ours}. "
        f"Add --scale to convert them to {theirs}, or --no-scale to enter them as they are."
    )
