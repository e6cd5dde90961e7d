"""A result is stored as JSON and read back."""

from autograder.grading.result import SubmissionResult, dump_result, load_result
from autograder.records.feedback import Failure
from autograder.records.result import CheckResult, QuestionResult, Status


def result_with(text):
    check = CheckResult("small", False, Status.WRONG, 0.25, Failure(text), metrics={"error": 1e-17})
    return SubmissionResult("graded", "hw.py", {"f": QuestionResult([check])}, notes=[text])


def test_a_result_comes_back_whole():
    result = result_with('छात्र "quoted"\n\x1b')
    assert load_result(dump_result(result)) == result


def test_a_lone_surrogate_is_stored_as_a_question_mark():
    assert load_result(dump_result(result_with("a\ud800é"))) == result_with("a?é")
