"""Find the wrong earlier answers that a question relies on, so that one error costs once."""

from __future__ import annotations

import re
from collections.abc import Mapping

from autograder.checker.questions import Question
from autograder.checker.result import QuestionResult
from autograder.course.key import Key
from autograder.loading.student_code import StudentCode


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
    reached = code.reached(names)
    given: dict[str, str] = {}
    for name in reversed(failed):
        source = key.references[name]
        if _undotted(name) in reached and not _defines(source, _undotted(question.name)):
            given[name] = source
            if "." in name:  # the reference imports the student's other modules
                reached.update(re.findall(r"\w+", source))
    # With nothing of the student's own left, the reference would be answering by itself.
    if not any(code.is_written(name) for name in question.own_names if name not in given):
        return {}
    return dict(reversed(given.items()))


def _defines(source: str, name: str) -> bool:
    """Return whether a helper's reference would bring the answer `name` along."""
    return bool(name and re.search(rf"^(def |class )?{name}\b", source, re.M))


def _undotted(name: str) -> str:
    return name.rpartition(".")[2]
