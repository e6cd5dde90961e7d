"""Find the wrong earlier answers that a question relies on, so that one error costs once."""

from __future__ import annotations

from collections.abc import Mapping

from autograder.code.student_code import StudentCode
from autograder.course.key import Key
from autograder.judging.forgiveness import choose_helpers
from autograder.records.questions import Question
from autograder.records.result import QuestionResult


def wrong_helpers(
    key: Key, code: StudentCode, question: Question, results: Mapping[str, QuestionResult]
) -> dict[str, str]:
    """Return, by name, the reference's source for each failed answer that `question` reaches."""
    failed = [name for name, owner in key.helpers[question.id].items() if not results[owner].passed]
    if not failed:
        return {}
    names = list(question.names)
    if question.variable:
        # A variable may be built by statements that never name it, such as `opt.step()`.
        names += [name for statement in code.work_above(question.id) for name in statement.reads]
    sources = {name: key.references[name] for name in failed}
    reached, earlier = code.reached(names), key.helpers[question.id]
    return choose_helpers(question, sources, reached, code.is_written, earlier, code.reached)
