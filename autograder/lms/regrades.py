"""Take in regrade requests, from a download or from a form's answers."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import digest
from autograder.gradebook.identity import PersonIndex
from autograder.gradebook.tables import heading_key, read_table
from autograder.intake.regrade import Regrade
from autograder.intake.submission import Person

MAX_CHARACTERS = 10_000
# A form's headings are whatever staff typed. These are in the order in which they are trusted.
_WHO = (
    "email$|emailaddress$",
    "^(your)?(username|login|netid)$",
    "^sid$|student(id|number)$",
    "^student$|^(your|full|student)*name$",
)
_WHEN = re.compile("^(timestamp|time|date|completiontime|submitted(at|on)?)$")


def named_question(text: str, questions: Collection[str]) -> str:
    """Return the question that a request names, or nothing if it names none, or several."""
    patterns = {q: re.escape(q).replace("_", "[_ ]") for q in questions}
    named = [q for q, pattern in patterns.items() if re.search(rf"(?i)\b{pattern}\b", text)]
    return named[0] if len(named) == 1 else ""


def read_form(
    path: Path, people: Sequence[Person], assignment: str, questions: Collection[str]
) -> tuple[list[Regrade], list[str]]:
    """Return the requests in a form's answers, and notices of the rows that were not taken."""
    table = read_table(path, _kind_of_column, "a column called Email or Student, and the request")
    kinds = [_kind_of_column(heading) for heading in table.header]
    who = [at for kind in _WHO for at in range(len(kinds)) if kinds[at] == kind]
    asked = [at for at, kind in enumerate(kinds) if kind == "text"]
    if table.header and not (who and asked):
        raise AutograderError(
            f"{path}: needs a column called Email or Student, and another with the request "
            f"(found: {', '.join(filter(None, table.header))}). Add or rename one."
        )
    when = kinds.index("when") if "when" in kinds else None
    which = kinds.index("assignment") if "assignment" in kinds else None
    index, requests, notices = PersonIndex(people), [], []
    for row in table.rows:
        table.check_width(row)
        if row.get(which) and not named_question(row.get(which), [assignment]):
            notices.append(f"{table.where(row)}: is about '{row.get(which)}', so it was skipped.")
            continue
        typed = [row.get(at) for at in who if row.get(at)]
        student = next((found[0] for text in typed if len(found := index.find(text)) == 1), None)
        answers = {table.header[at]: row.get(at) for at in asked if row.get(at)}
        if student is None:
            name = "".join(typed[:1])
            notices.append(f"{table.where(row)}: '{name}' is not one student of this class.")
        elif answers:
            question = next(
                filter(None, (named_question(a, questions) for a in answers.values())), ""
            )
            parts = {heading: answer for heading, answer in answers.items() if answer != question}
            labelled = (
                f"{h}: {answer}" if len(parts) > 1 else answer for h, answer in parts.items()
            )
            text = "\n".join(labelled)[:MAX_CHARACTERS] or question
            # Without the time, which a spreadsheet rewrites when it saves the file.
            id = f"form-{digest(typed[0].casefold(), list(answers.values()))}"
            requests.append(Regrade(id, student.id, question, text, row.get(when)))
    return requests, notices


def _kind_of_column(heading: str) -> str | None:
    """Return one of _WHO, "when", "assignment", "text", or None for a column of the form's own."""
    key = heading_key(heading)
    if not key or key in ("id", "starttime", "lastmodifiedtime"):
        return None
    if re.match("(which)?(assignment|homework)", key):
        return "assignment"
    return "when" if _WHEN.match(key) else next((p for p in _WHO if re.search(p, key)), "text")
