"""A zip of the students' feedback pages, named so that their LMS takes it back."""

from __future__ import annotations

import zipfile
from pathlib import Path

from autograder.files import replacing
from autograder.lms.common.feedback import FeedbackPages, due_for_feedback
from autograder.lms.common.scores import OutgoingScores
from autograder.lms.common.system import System
from autograder.lms.systems import system_named


def write_feedback_zip(pages: FeedbackPages, scores: OutgoingScores, out: Path) -> list[str]:
    """Pack the pages of the final grades whose deadline has passed. Return notices for staff."""
    system, packed, unnamed = system_named(scores.book.system), set(), []
    with replacing(out) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for _, student in due_for_feedback(pages.store, scores):
            if not (name := system.feedback_name(student)):
                name = System().feedback_name(student)
                unnamed.append(student.person.id)
            if name not in packed:  # an LMS may have one name for a whole group
                packed.add(name)
                archive.writestr(name, pages.of(student.person.id).page)
    if unnamed:
        scores.notices.append(
            f"The LMS will ignore the pages of {', '.join(unnamed)}, as we know no name that it "
            "takes for them. Grade again with a --roster (in Moodle, the grading worksheet), or "
            "hand these out yourself."
        )
    return [*scores.report("No page packed"), f"Feedback pages packed: {len(packed)}."]
