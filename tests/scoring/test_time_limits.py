"""Limits follow the master, a costly time-out is tried again, and staff hear of one that stays."""

import dataclasses

import pytest

from autograder.course import record
from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader, grade
from autograder.grading.scoring_key import time_limits
from tests.scoring.notebooks import CHECK, Notebook, state_course
from tests.support import change, lost, save, svm_key

RIGHT = "def double(x):\n    return 2 * x"
SLOW = "import time\nparts = time.sleep({}) or [1, 2, 3]\nweights = [float(n) for n in parts]"


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    home = state_course(tmp_path_factory.mktemp("state"))
    change(home / "grading_config.yaml", "[numpy]", "[numpy]\n    limits: {load_seconds: 0.2, cell_seconds: 0.9, call_seconds: 0.2}")  # fmt: skip
    warm = KeyGrader(load_key(open_course(home), "state"))
    with warm.sandbox:
        yield warm


def graded(grader, *cells, **files):
    return grade(grader, {"state.ipynb": Notebook(list(cells), {}).ipynb.encode(), **files})


def test_a_slow_right_statement_is_tried_again_under_the_longer_limit(grader):
    result = graded(grader, SLOW.format(0.45), CHECK["weights"], RIGHT)
    assert (lost(result), result.all_doubts()) == (set(), [])


def test_one_that_is_still_too_slow_is_put_before_staff(grader):
    result = graded(grader, SLOW.format(99), CHECK["weights"], RIGHT)
    assert lost(result) == {"weights"}
    assert "`parts` was not loaded" in result.questions["weights"].notes[0]
    assert "time limit of 0.9 s" in result.questions["weights"].notes[0]
    assert [(d.cause, d.question) for d in result.all_doubts()] == [("timeout", "weights")]


def test_an_endless_scratch_cell_is_no_doubt_and_is_not_tried_again(grader):
    result = graded(grader, "weights = [0, 0, 0]", "while True:\n    pass", CHECK["weights"], RIGHT)
    assert (lost(result), result.all_doubts()) == ({"weights"}, [])


def test_an_endless_statement_in_a_module_fails_alone(grader):
    helper = b"while True:\n    pass\nPARTS = [1, 2, 3]"
    result = graded(grader, "import helper\nweights = helper.PARTS", RIGHT, **{"helper.py": helper})
    assert lost(result) == set()


def test_a_call_that_times_out_is_put_before_staff(grader):
    result = graded(grader, "weights = [1, 2, 3]", "def double(x):\n    while True:\n        pass")
    (doubt,) = result.all_doubts()
    assert (doubt.cause, doubt.question) == ("timeout", "double")
    assert "in double" in doubt.evidence["Where it was"]
    assert result.questions["double"].before_publication().doubts == [doubt]


def test_a_slow_right_loop_keeps_its_whole_limit_beside_two_endless_ones(tmp_path):
    master = "".join(f"def {name}(x):\n    return x  # SOLUTION\n" for name in "fgh")
    checks = "from autograder import check\nfor id in 'fgh':\n    @check(id)\n    def one(rng):\n        return dict(x=rng.normal())"  # fmt: skip
    config = "seed: a secret for tests\nassignments: {a: {allowed_imports: [numpy], limits: {call_seconds: 0.6}}}"  # fmt: skip
    save(tmp_path, {"solutions/a/a.py": master, "solutions/a/checks.py": checks, "grading_config.yaml": config})  # fmt: skip
    endless = "".join(f"def {name}(x):\n    while True:\n        pass\n" for name in "fg")
    slow = "import time\ndef h(x):\n    while time.sleep(0.3):\n        pass\n    return x"
    grader = KeyGrader(load_key(open_course(tmp_path), "a"))
    with grader.sandbox:
        assert lost(grade(grader, {"a.py": (endless + slow).encode()})) == {"f", "g"}


def test_the_masters_slow_statement_is_recorded(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "SLOW_SECONDS", 0.2)
    change(state_course(tmp_path) / "solutions/state/state.py", "as np\n", "as np, time\ntime.sleep(0.3)\n")  # fmt: skip
    assert load_key(open_course(tmp_path), "state").seconds[""] >= 0.3


def test_limits_rise_with_the_masters_times_and_never_fall():
    usual = time_limits(svm_key())
    slow = time_limits(dataclasses.replace(svm_key(), seconds={"": 8, "rbf_kernel": 2}))
    assert (usual.statement, usual.slow_statement, usual.call["rbf_kernel"]) == (5, 30, 2)
    assert (slow.statement, slow.slow_statement, slow.call["rbf_kernel"]) == (40, 80, 10)
    assert slow.call["hinge_loss"] == 2


def test_an_explore_cell_that_changes_an_answer_is_run(tmp_path):
    draw = "rng = np.random.default_rng(0)\n\n# %% tags=[\"explore\"]\nprint(rng.normal())\n\n# %%\nweights = rng.normal(size=3)"  # fmt: skip
    change(state_course(tmp_path) / "solutions/state/state.py", "weights = np.array([1.0, 2.0, 3.0])", draw)  # fmt: skip
    grader = KeyGrader(load_key(open_course(tmp_path), "state"))
    start, answer = "import numpy as np\nrng = np.random.default_rng(0)", "weights = rng.normal(size=3)"  # fmt: skip
    with grader.sandbox:
        for explore in ("print(rng.normal())", "print('mine', rng.normal())"):
            assert lost(graded(grader, start, explore, answer, RIGHT)) == set()
