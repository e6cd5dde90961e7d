"""Fill in the diagnoses of a scored submission: first the public ones, then the full ones."""

from __future__ import annotations

import dataclasses
import logging
from collections.abc import Mapping

from autograder.code.student_code import StudentCode
from autograder.debugging.answer import EXPLAINED, explain_answer
from autograder.debugging.runner import WrongAnswer
from autograder.debugging.variables import explain_variable
from autograder.grading.grader import Grader, KeyGrader
from autograder.grading.helpers import wrong_helpers
from autograder.grading.result import SubmissionResult
from autograder.records.questions import Question
from autograder.records.result import QuestionResult, Status

MAX_SEARCHES = 4
"""The line is looked for in this many of a submission's wrong answers, in the handout's order."""

_NOT_THE_ANSWERS_FAULT = {Status.NOT_RUN, Status.UNJUDGED, Status.FORBIDDEN}


def diagnose(
    grader: Grader, uploads: dict[str, bytes], result: SubmissionResult
) -> SubmissionResult:
    """Return `result` with diagnoses for its wrong answers, and nothing else changed."""
    if not isinstance(grader, KeyGrader) or not needs_diagnosis(result):
        return result
    try:
        if result.public:
            code = grader.student_code(uploads, result.public.file)
            questions = _with_public_diagnoses(grader, code, result.public.questions)
            public = dataclasses.replace(result.public, questions=questions)
            result = dataclasses.replace(result, public=public)
        code = grader.student_code(uploads, result.file)
        questions = _with_public_diagnoses(grader, code, result.questions)
        result = dataclasses.replace(result, questions=questions)
        result = dataclasses.replace(result, questions=_diagnosed(grader, code, questions, True))
        grader.sandbox.end_session()
    except Exception as error:  # the scores stand, whatever goes wrong here
        logging.getLogger(__name__).warning("%s could not be diagnosed: %r", result.file, error)
        grader.sandbox.close()
    return result


def needs_diagnosis(result: SubmissionResult) -> bool:
    """Return whether `diagnose` could add anything. It runs no code."""
    views = [*result.questions.values(), *(q.public for q in result.questions.values() if q.public)]
    return any(map(_is_unexplained, views)) or bool(
        result.public and needs_diagnosis(result.public)
    )


def _is_unexplained(result: QuestionResult) -> bool:
    statuses = {check.status for check in result.checks}
    if not statuses & EXPLAINED or statuses & _NOT_THE_ANSWERS_FAULT:
        return False
    # A named mistake says enough, unless the student has no failing call to go with it.
    lacks_example = all(check.passed or check.hidden for check in result.checks)
    return not result.diagnoses or (result.diagnoses == [result.mistake] and lacks_example)


def _has_code_to_call(code: StudentCode, question: Question) -> bool:
    """Return whether the answer is a function or class. A variable has one value and no trials."""
    is_named_function = bool(question.name) and not question.variable
    return is_named_function or any(map(code.definitions, question.own_names))


def _with_public_diagnoses(
    grader: KeyGrader, code: StudentCode, results: Mapping[str, QuestionResult]
) -> dict[str, QuestionResult]:
    before = {question: result.before_publication() for question, result in results.items()}
    after = _diagnosed(grader, code, before, hidden=False)
    return {
        question: result
        if after[question] is before[question]
        else dataclasses.replace(result, public=after[question])
        for question, result in results.items()
    }


def _diagnosed(
    grader: KeyGrader, code: StudentCode, results: Mapping[str, QuestionResult], hidden: bool
) -> dict[str, QuestionResult]:
    """Return the results with diagnoses. Without `hidden`, nothing hidden is in reach."""
    diagnosed, searches = dict(results), 0
    for question in grader.key.questions:
        result = results[question.id]
        if not _is_unexplained(result):
            continue
        given = wrong_helpers(grader.key, code, question, results)
        answer = WrongAnswer(grader, code, question if hidden else question.public(), result, given)
        if _has_code_to_call(code, question):
            searches += not result.mistake
            diagnoses = explain_answer(answer, may_search=searches <= MAX_SEARCHES)
        else:
            diagnoses = explain_variable(answer)
        if diagnoses:
            diagnosed[question.id] = dataclasses.replace(result, diagnoses=diagnoses)
    return diagnosed
