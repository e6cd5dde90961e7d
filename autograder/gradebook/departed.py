"""Notice staff's scores that were left behind when a submission passed to other students."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from autograder.gradebook.points import decisions_in_force
from autograder.gradebook.store import Store
from autograder.gradebook.student import Student
from autograder.records.doubts import Cause, Doubt


def hold_same_files(store: Store, students: Sequence[Student]) -> None:
    """Hold everyone whose files had an override under an id that has gone, such as a team's."""
    doubts = defaultdict(list)
    for gone in store.students.departed():
        decisions = decisions_in_force(gone, store.decisions.of_student(gone.person.id))
        for subject, override in decisions.overrides.items() if gone.files else ():
            reason = (
                f"The same files were graded as {gone.person.id}, whose {subject} staff set to "
                f"{override.typed_score or 0:g} ('{override.comment}'). "
                "Override it here too, if it applies."
            )
            about = subject if subject in store.scheme().questions else ""
            doubts[gone.files].append(Doubt(Cause.OVERRIDE, reason, about))
    held = ((s.person.id, doubt) for s in students for doubt in doubts.get(s.files, ()))
    store.doubts.set_found("departed", held)
