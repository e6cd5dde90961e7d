"""Say in words what an undo took back."""

from __future__ import annotations

from autograder.gradebook.store import Store
from autograder.gradebook.store.undo import Row, Undone
from autograder.pages.html import counted, number, person_name, signed


def needs_instructor(undone: Undone) -> bool:
    """Return whether the change was one that a TA could not have made."""
    return "rulings" in undone.rows or any(each.kind == "override" for each in undone.targets)


def describe(store: Store, undone: Undone, with_names: bool) -> str:
    """Return what was taken back, as in "the mark of why for student-a"."""

    def whom(rows: list[Row]) -> str:
        ids = list(dict.fromkeys(row["student"] for row in rows))
        student = store.students.outline(ids[0]) if with_names and not ids[1:] else None
        return person_name(student.person) if student else counted(len(ids), "student")

    parts = []
    for table, rows in undone.rows.items():
        row = rows[0]
        if table == "decisions":
            subjects = ", ".join(dict.fromkeys(each["subject"] for each in rows))
            scores = {each["score"] for each in rows}
            score = f" ({number(row['score'])})" if None not in scores and len(scores) == 1 else ""
            parts.append(f"the {row['kind']} of {subjects}{score} for {whom(rows)}")
        elif table == "rulings":
            parts.append(f"settling {counted(len(rows), 'doubt')} about {whom(rows)}")
        elif table == "group_decisions":
            parts.append(f"the decision on a group of answers to {row['question']}")
        elif table == "rubric_items":
            verb = "deleting" if row["deleted"] else "saving"
            parts.append(f"{verb} the rubric item “{row['text'][:60]}” ({signed(row['points'])})")
        elif table == "rubric_starts" and "rubric_items" not in undone.rows:
            parts.append(f"the starting score of {row['question']}")
        elif table == "line_comments":
            parts.append(f"the comment on {row['label']}, line {row['line']}, for {whom(rows)}")
        elif table == "reviews":
            parts.append(f"the tick for {whom(rows)}")
        elif table == "regrade_replies":
            parts.append("the reply to a regrade request")
    return ", and ".join(parts)
