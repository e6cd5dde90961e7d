"""Each kind of diagnosis, from a submission to what the student is told."""

import json

import pytest

from autograder.debugging import diagnose, mistake_to_paste, needs_diagnosis, search
from autograder.diagnosis.wording import report
from autograder.grading.grader import grade
from tests.debugging.stats_course import (
    CHECKS,
    GRAM,
    HINGE,
    MIDDLE,
    OBJECTIVE,
    answered,
    by_kind,
    diagnosed,
    results_json,
    stats_grader,
)
from tests.support import as_bytes

UPPER_MIDDLE = "return np.sort(x)[len(x) // 2]"


@pytest.fixture
def searches(monkeypatch):
    """The line searches that were started."""
    started, original = [], search.LineSearch.find

    def recorded(self, *arguments):
        started.append(self)
        return original(self, *arguments)

    monkeypatch.setattr(search.LineSearch, "find", recorded)
    return started


def test_a_right_submission_starts_no_sandbox(stats, monkeypatch):
    uploads = as_bytes(answered())
    result = grade(stats, uploads)
    monkeypatch.setattr(stats, "student_code", None)
    assert not needs_diagnosis(result)
    assert diagnose(stats, uploads, result) is result


@pytest.mark.parametrize(
    ("lines", "blamed", "edit"),
    [
        (["each = np.maximum(0, 1 - y * scores)", "return each.mean()"], 1, "return each.sum()"),
        (["m = y + scores", "return np.maximum(0, 1 - m).sum()"], 0, "m = y * scores"),
        (["total = 0", "for m in y * scores:", "    total = max(0, 1 - m)", "return total"], 2, "total += max(0, 1 - m)"),
        (["total = 0", "for m in y * scores:", "    total += max(0, 1 - m)", "    return total"], 3, "(moved out of its block, to after it)"),
        (["total = 0", "for m in y * scores:", "    if m > 1:", "        break", "    total += max(0, 1 - m)", "return total"], 3, "(the line is removed)"),
    ],
)  # fmt: skip
def test_the_student_gets_the_line_and_only_staff_the_edit(stats, lines, blamed, edit):
    result = diagnosed(stats, answered(HINGE, "\n    ".join(lines)))
    line = result.questions["hinge"].diagnoses[0]
    assert (line.kind, line.code, line.edit) == ("line", lines[blamed].strip(), edit)
    assert f"stats.py, line {7 + blamed} " in line.text
    assert edit not in json.dumps(results_json(stats, result))


def test_two_statements_in_the_wrong_order_are_both_shown(stats):
    lines = ["each = 1 - y * scores", "total = each.sum()", "each = each.clip(0)", "return total"]
    line = diagnosed(stats, answered(HINGE, "\n    ".join(lines))).questions["hinge"].diagnoses[0]
    assert line.code.split("\n") == lines[1:3] and "lines 8 to 9" in line.text


def test_an_answer_is_searched_once_whatever_its_layout(stats, searches):
    diagnosed(stats, answered(GRAM, "return -A @ B.T"))
    count = len(searches)
    result = diagnosed(stats, answered(GRAM, "# Mine.\n    return -A@B.T"))
    assert len(searches) == count > 0
    assert result.questions["gram"].diagnoses[0].code == "return -A@B.T"


def test_a_hidden_crash_has_the_line_and_shapes_of_a_spare_input(stats):
    answer = diagnosed(stats, answered(GRAM, "return A @ B.reshape(3, 3).T")).questions["gram"]
    crash = answer.diagnoses[0]
    assert (crash.kind, crash.code) == ("crash", "return A @ B.reshape(3, 3).T")
    assert "line 19, with ValueError" in crash.text and "`B` has shape (5, 4)" in crash.text
    assert answer.before_publication().diagnoses == []


@pytest.mark.parametrize(
    ("code", "words", "line"),
    [
        ("while x.sum() < np.inf:\n        x = x + 1", "Time ran out", "while x.sum() < np.inf:"),
        ("import ctypes\n    ctypes.string_at(0)", "Python itself stopped", "ctypes.string_at(0)"),
        ("return np.ones(10**12)", "runs out of memory", "return np.ones(10**12)"),
    ],
)
def test_a_time_out_a_segfault_and_want_of_memory_get_their_line(stats, code, words, line):
    answer = diagnosed(stats, answered(MIDDLE, code)).questions["middle"]
    for view in (answer, answer.before_publication()):
        crash = view.diagnoses[0]
        assert (crash.kind, crash.code) == ("crash", line)
        assert words in crash.text


@pytest.mark.parametrize(
    "edits",
    [
        (GRAM, "return np.array([B @ a + 1 for a in A])"),
        (MIDDLE, "return [np.empty(10**7) for _ in range(99)]"),
    ],
    ids=["broken rule", "out of memory"],
)
def test_no_search_is_started(stats, searches, edits):
    result = diagnosed(stats, answered(*edits))
    (diagnosis,) = (d for answer in result.questions.values() for d in answer.diagnoses)
    assert diagnosis.name in ("rule: loops", "crash: out of memory")
    assert not searches


def test_slow_calls_end_the_search(stats, searches, monkeypatch):
    monkeypatch.setattr(search, "SLOW_CALL_SECONDS", 0.05)
    monkeypatch.setattr(search, "MAX_STOPS", 1000)
    diagnosed(
        stats, answered(MIDDLE, "return np.median(x) + (len(x) == 5 and sum(range(3_000_000)))")
    )
    assert searches and all(each._budget > search.BUDGET / 2 for each in searches)


def test_a_condition_and_an_example_from_inputs_that_are_not_scored(stats):
    found = by_kind(diagnosed(stats, answered(MIDDLE, UPPER_MIDDLE)).questions["middle"])
    assert found["condition"].name in (
        "wrong when `x` has an even number of entries",
        "right when `x` has an odd number of entries",
    )
    (question,) = (q for q in stats.key.questions if q.id == "middle")

    def is_shown(check):
        return any(f"{trial['x'][0]:.3f}"[:-1] in found["example"].text and f"{trial['x'][1]:.3f}"[:-1] in found["example"].text for trial in check.inputs)  # fmt: skip

    assert any(map(is_shown, question.spares)) and not any(map(is_shown, question.checks))
    assert "Returned:" in found["example"].text and "Expected:" in found["example"].text


def test_an_assignment_can_turn_examples_off(tmp_path):
    grader = stats_grader(tmp_path, examples=False)
    with grader.sandbox:
        result = diagnosed(grader, answered(MIDDLE, UPPER_MIDDLE))
    assert "condition" in by_kind(result.questions["middle"])
    assert "Expected:" not in json.dumps(results_json(grader, result))


def test_results_json_has_the_agreed_fields(stats):
    result = diagnosed(stats, answered(GRAM, "return A @ B", HINGE, f"{HINGE} / len(y)"))
    entries = {test["name"]: test for test in results_json(stats, result)["tests"]}
    found = {n: t["extra_data"]["diagnosis"] for n, t in entries.items() if "extra_data" in t}
    assert set(found) == {n for n, test in entries.items() if test.get("status") == "failed"}
    assert [d["kind"] for d in found["gram: hidden checks"]][:2] == ["crash", "line"]
    assert found["hinge: hidden checks"][1] == {
        "kind": "relation",
        "text": "In all 30 trials, your result is the right one divided by the length of `y`.",
    }
    for diagnosis in (d for each in found.values() for d in each):
        has_code = diagnosis["kind"] in ("line", "crash")
        assert set(diagnosis) == {"kind", "text"} | ({"code"} if has_code else set())


def test_a_mistake_is_not_named_on_one_public_trial(stats):
    # On the public check, 2.25 is both the squared loss and one and a half times the loss.
    lookalike = diagnosed(stats, answered(HINGE, f"{HINGE} * 1.5")).questions["hinge"]
    assert not lookalike.mistake and not lookalike.before_publication().mistake
    squared = diagnosed(stats, answered("y * scores))", "y * scores) ** 2)")).questions["hinge"]
    assert squared.before_publication().mistake.name == squared.mistake.name == "squared"


def test_an_edges_hint_needs_the_ordinary_checks_to_pass(stats):
    def feedback(code):
        return report(grade(stats, as_bytes(answered(HINGE, code))).questions["hinge"])

    assert "scores are huge" in feedback("return np.clip(1 - y * scores, 0, 100).sum()")
    assert "scores are huge" not in feedback("return np.clip(1 - y * scores, 0, 2).sum()")


def test_an_error_behind_a_wrong_helper_is_found_with_the_right_one(stats):
    files = answered("1 - y", "1 + y", OBJECTIVE, "return 1 - cost * hinge(y, scores)")
    line = diagnosed(stats, files).questions["objective"].diagnoses[0]
    assert line.edit == OBJECTIVE
    assert line.text.endswith("This was found with a right `hinge` in place of yours.")


def test_the_declaration_to_paste_names_the_same_answer_next_time(stats, tmp_path):
    files = answered(MIDDLE, UPPER_MIDDLE)
    declaration = mistake_to_paste("middle", grade(stats, as_bytes(files)))
    grader = stats_grader(tmp_path, checks=f"{CHECKS}\n\n{declaration}\n")
    with grader.sandbox:
        assert grade(grader, as_bytes(files)).questions["middle"].mistake.name[:7] == "middle_"


def test_a_round_number_gets_no_relation_that_could_be_luck_or_give_it_away(stats):
    answer = diagnosed(stats, answered("0.25", "0.5")).questions["level"]
    assert [diagnosis.text for diagnosis in answer.diagnoses] == ["`level` is too high."]


def test_a_fault_while_diagnosing_is_reported_and_costs_one_answers_diagnoses(stats, monkeypatch):
    monkeypatch.setattr("autograder.debugging.submission.explain_variable", None)
    result = diagnosed(stats, answered("0.25", "0.5", GRAM, "return B @ A.T"), fault="level: Type")
    assert result.questions["gram"].diagnoses and not result.questions["level"].diagnoses


@pytest.mark.parametrize(
    ("question", "edits", "text"),
    [
        ("weights", ("2.5", "3.5"), "1 of the 4 entries of `weights` are wrong, the first at [2], and each is too high."),
        ("weights", (", 4.0", ""), "`weights` has too few entries."),
        ("weights", ("np.array([0.5", "-np.array([0.5"), "`weights` is the right one with the opposite sign."),
        ("level", ("0.25", "'0.25'"), "`level` holds text, where numbers are wanted."),
        ("middle", (MIDDLE, "return str(np.median(x))"), "failing trials, your result holds text, where numbers are wanted."),
    ],
)  # fmt: skip
def test_a_hidden_value_is_described_and_not_given_away(stats, question, edits, text):
    answer = diagnosed(stats, answered(*edits)).questions[question]
    assert any(diagnosis.text.endswith(text) for diagnosis in answer.diagnoses)
    assert question == "middle" or answer.before_publication().diagnoses == []
