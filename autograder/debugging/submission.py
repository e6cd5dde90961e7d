"""Fill in the diagnoses of a scored submission: first the public ones, then the full ones."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping

from autograder.code.student_code import StudentCode
from autograder.debugging.functions import explain_function
from autograder.debugging.runner import WrongAnswer
from autograder.debugging.variables import explain_variable
from autograder.diagnosis.wording import is_unsure, listed
from autograder.grading.grader import Grader
from autograder.grading.result import SubmissionResult
from autograder.records.feedback import Diagnosis
from autograder.records.result import QuestionResult, Status
from autograder.scoring.helpers import wrong_helpers
from autograder.values.display import printable

MAX_SEARCHES = 8
"""Once this many of a submission's answers have got no line, the others are not searched."""
MAX_HANGING = 2
"""If more answers than this time out, they get the line of their loop and no search."""

_EXPLAINED = {Status.WRONG, Status.ERROR, Status.VERSION, Status.TIMEOUT, Status.CRASH}
"""The ways to fail that a diagnosis can add something to."""
_NOT_THE_ANSWERS_FAULT = {Status.NOT_RUN, Status.UNJUDGED, Status.FORBIDDEN}


def diagnose(
    grader: Grader, uploads: dict[str, bytes], result: SubmissionResult
) -> SubmissionResult:
    """Return `result` with diagnoses for its wrong answers, and no score changed.

    It never raises. What went wrong is in `diagnosis_fault`, and costs only one answer's diagnoses.
    """
    if not needs_diagnosis(result):
        return result
    faults: list[str] = []
    try:
        if result.public:
            code = grader.student_code(uploads, result.public.file)
            questions = _with_public_diagnoses(grader, code, result.public.questions, faults)
            public = dataclasses.replace(result.public, questions=questions)
            result = dataclasses.replace(result, public=public)
        code = grader.student_code(uploads, result.file)
        questions = _with_public_diagnoses(grader, code, result.questions, faults)
        questions = _diagnosed(grader, code, questions, True, faults)
        result = dataclasses.replace(result, questions=questions)
        grader.sandbox.end_session()
    except Exception as error:
        faults.append(repr(error))
        grader.sandbox.close()
    return dataclasses.replace(result, diagnosis_fault=printable("".join(faults[:1]), 300))


def needs_diagnosis(result: SubmissionResult) -> bool:
    """Return whether `diagnose` could add anything. It runs no code."""
    views = [*result.questions.values(), *(q.public for q in result.questions.values() if q.public)]
    return any(map(_is_unexplained, views)) or bool(
        result.public and needs_diagnosis(result.public)
    )


def _is_unexplained(result: QuestionResult) -> bool:
    statuses = {check.status for check in result.checks}
    if not statuses & _EXPLAINED or statuses & _NOT_THE_ANSWERS_FAULT or is_unsure(result):
        return False
    # A named mistake says enough, unless the student has no failing call to go with it.
    lacks_example = all(check.passed or check.hidden for check in result.checks)
    return not result.diagnoses or (result.diagnoses == [result.mistake] and lacks_example)


def _with_public_diagnoses(
    grader: Grader, code: StudentCode, results: Mapping[str, QuestionResult], faults: list[str]
) -> dict[str, QuestionResult]:
    before = {question: result.before_publication() for question, result in results.items()}
    after = _diagnosed(grader, code, before, False, faults)
    return {
        question: result
        if after[question] is before[question]
        else dataclasses.replace(result, public=after[question])
        for question, result in results.items()
    }


def _diagnosed(
    grader: Grader,
    code: StudentCode,
    results: Mapping[str, QuestionResult],
    hidden: bool,
    faults: list[str],
) -> dict[str, QuestionResult]:
    """Return the results with diagnoses. Without `hidden`, nothing hidden is in reach."""
    key, diagnosed, searches = grader.engine.key, dict(results), 0
    hanging = {q for q, r in results.items() if any(c.status is Status.TIMEOUT for c in r.checks)}
    for question in key.questions:
        result = results[question.id]
        if not _is_unexplained(result):
            continue
        given = wrong_helpers(key, code, question, results)
        asked = question if hidden else question.public()
        answer = WrongAnswer(grader, code, asked, result, given, hidden)
        is_slow = question.id in hanging and len(hanging) > MAX_HANGING
        if is_slow and given:  # it would hang again, and its note already points to the helper
            continue
        try:
            diagnoses = _explain(answer, may_search=searches < MAX_SEARCHES and not is_slow)
        except Exception as error:
            faults.append(f"{question.id}: {error!r}")
            grader.sandbox.close()
            continue
        searches += not any(each.kind in ("line", "mistake") for each in diagnoses)
        if diagnoses:
            diagnosed[question.id] = dataclasses.replace(result, diagnoses=diagnoses)
    return diagnosed


def _explain(answer: WrongAnswer, may_search: bool) -> list[Diagnosis]:
    question = answer.question
    may_search &= all(c.passed or c.status in _EXPLAINED for c in answer.result.checks)
    defined = (answer.code.definitions(name) for name in question.own_names if name)
    has_code_to_call = (bool(question.name) and not question.variable) or any(defined)
    found = (explain_function if has_code_to_call else explain_variable)(answer, may_search)
    return [_noting_helpers(answer, diagnosis) for diagnosis in found if diagnosis]


def _noting_helpers(answer: WrongAnswer, diagnosis: Diagnosis) -> Diagnosis:
    reached = answer.code.reached(answer.question.names) if answer.given else ()
    used = [name for name in answer.given if set(name.split(".")).intersection(reached)]
    if not used or diagnosis.kind == "mistake":
        return diagnosis
    helpers = listed([f"`{name}`" for name in used])
    text = f"{diagnosis.text} This was found with a right {helpers} in place of yours."
    return dataclasses.replace(diagnosis, text=text)
