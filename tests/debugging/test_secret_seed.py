"""Nothing that a student sees before publication depends on the secret seed."""

import pytest

from autograder.authoring.handout import handout_files
from autograder.course.master import read_master
from tests.debugging.stats_course import (
    GRAM,
    HINGE,
    MASTER,
    MIDDLE,
    OBJECTIVE,
    answered,
    diagnosed,
    results_json,
    stats_grader,
)
from tests.support import save, visible

REMEMBERS = (
    "middle.seen = getattr(middle, 'seen', []) + [x[0]]\n    raise ValueError(middle.seen[-3:])"
)
SUBMISSIONS = {
    "a line, a relation and a crash": answered(HINGE, f"{HINGE} / len(y)", GRAM, "return A @ B"),
    "a mistake and a wrong helper": answered("1 - y", "1 + y", OBJECTIVE, "return hinge(y, scores)"),
    "exceptions that quote the inputs": answered(MIDDLE, REMEMBERS),
    "wrong on some inputs only": answered(HINGE, f"{HINGE} + (scores[0] > 1)"),
    "two files": {**answered(GRAM, "return B @ A.T"), "other.py": MASTER.replace("1 - y", "2 - y")},
}  # fmt: skip


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    grader = stats_grader(tmp_path_factory.mktemp("other"), seed="another secret altogether")
    with grader.sandbox:
        yield grader


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_visible_results_are_the_same_under_another_seed(stats, other, name):
    one, two = (results_json(g, diagnosed(g, SUBMISSIONS[name])) for g in (stats, other))
    assert visible(one) == visible(two)
    assert '"kind"' in visible(one)


def test_the_published_example_does_depend_on_the_seed(stats, other):
    files = answered(HINGE, "return np.clip(1 - y * scores, 0, 100).sum()")
    one, two = (results_json(g, diagnosed(g, files)) for g in (stats, other))
    assert visible(one) == visible(two)
    assert one["score"] == two["score"] and one != two


def test_the_handout_with_its_spare_inputs_is_the_same(stats, other, tmp_path):
    master = read_master(save(tmp_path / "stats", {"stats.py": MASTER}))
    assert any(question.public().spares for question in stats.key.questions)
    assert handout_files(master, stats.key) == handout_files(master, other.key)
