"""Tell which submissions are wrong in the same way, so that one diagnosis serves them all."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.files import digest
from autograder.gradebook.stored_code import statements_behind
from autograder.gradebook.student import Student
from autograder.grading.result import SubmissionResult, dump_result, load_result
from autograder.records.feedback import Diagnosis
from autograder.records.result import QuestionResult

_PLAIN_SCRIPT_NAME = re.compile(r"[\w.@ -]{1,60}\.py", re.ASCII)


def wrong_answers_digest(student: Student, graded_names: Mapping[str, Sequence[str]]) -> str:
    """Return a digest of the verdicts, and of the failed questions' code with its line numbers."""
    result = student.result
    if result.public:  # several files hold answers, and the result has the code of only one
        return student.files
    failed = [graded_names.get(q, ()) for q, each in result.questions.items() if not each.passed]
    # Of `Near.fast`, the class is what a statement binds.
    names = {part for each in failed for name in each for part in name.split(".")}
    names = names if all(failed) else set()
    code = [(statement.place, statement.text) for statement in statements_behind(names, result)]
    text, script = repr((code, result.questions)), _script_name(result)
    return digest(text.split(script) if script else text)


def with_diagnoses_of(result: SubmissionResult, diagnosed: SubmissionResult) -> SubmissionResult:
    """Return `result` with the diagnoses of another that has the same `wrong_answers_digest`.

    Nothing else is taken over, so no diagnosis can change a score.
    """
    theirs, own = _script_name(diagnosed), _script_name(result)
    if theirs != own:
        diagnosed = load_result(dump_result(diagnosed).decode().replace(theirs, own))
    code = "\n".join(result.code.values())
    questions = {
        question: _with_diagnoses(answer, diagnosed.questions[question], code)
        for question, answer in result.questions.items()
    }
    public = result.public
    if public and diagnosed.public:
        public = with_diagnoses_of(public, diagnosed.public)
    fault = diagnosed.diagnosis_fault
    return replace(result, questions=questions, public=public, diagnosis_fault=fault)


def _with_diagnoses(answer: QuestionResult, diagnosed: QuestionResult, code: str) -> QuestionResult:
    def fitting(result: QuestionResult) -> list[Diagnosis]:
        # A line may be one that the digest does not cover, such as a step of a training loop.
        return [d for d in result.diagnoses if d.kind != "line" or _is_in(d.code, code)]

    public = answer.public
    if diagnosed.public:
        public = replace(answer.before_publication(), diagnoses=fitting(diagnosed.public))
    return replace(answer, diagnoses=fitting(diagnosed), public=public)


def _is_in(lines: str, code: str) -> bool:
    """Return whether the code has each of these lines, which may have been cut short."""
    return not code or all(line.removesuffix(" [...]") in code for line in lines.split("\n"))


def _script_name(result: SubmissionResult) -> str:
    """Return the name by which feedback calls a script, if it is simple enough to swap."""
    name = result.file.rpartition("/")[2]
    return name if _PLAIN_SCRIPT_NAME.fullmatch(name) else ""
