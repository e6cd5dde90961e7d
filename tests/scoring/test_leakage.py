"""A right score from a model that has seen the test set goes to staff."""

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader, grade
from autograder.records.doubts import Cause
from tests.support import as_bytes, edit, lost, save

SOLUTION = "accuracy = Nearest().fit(Scaler().fit(train).transform(train)).score(test)"
MASTER = f"""\
# %%
import numpy as np


class Scaler:
    def fit(self, X):
        return self

    def transform(self, X):
        return X

    fit_transform = transform


class Nearest(Scaler):
    def score(self, X):
        return 0.75


table = np.arange(40.0).reshape(20, 2)
columns = [0, 1]
train, test = table[:16], table[16:]

# %%
{SOLUTION}  # SOLUTION
"""
CHECKS = 'from autograder import check\n\n\n@check("accuracy")\ndef value():\n    pass\n'


@pytest.fixture(scope="module")
def doubts(tmp_path_factory):
    home = tmp_path_factory.mktemp("course")
    save(home / "solutions/a", {"a.py": MASTER, "checks.py": CHECKS})
    save(home, {"grading_config.yaml": "seed: a secret for tests\nassignments: {a: {}}"})
    key = load_key(open_course(home), "a")
    assert key.questions[0].held_out == ["table", "test"]
    assert key.questions[0].public().held_out == []
    grader = KeyGrader(key)

    def doubts(answer):
        result = grade(grader, as_bytes({"a.py": edit(MASTER, SOLUTION, answer)}))
        assert lost(result) == set()
        return result.all_doubts()

    yield doubts
    grader.sandbox.close()


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        ("accuracy = Nearest().fit(train).score(Scaler().fit_transform(test))", "test"),
        ("accuracy = Nearest().fit(X=table[:, columns]).score(test)", "table"),
        ("both = np.vstack([train, test])\nboth = both + 0\ns = Scaler()\ns.fit(both)\naccuracy = Nearest().fit(s.transform(train)).score(test)", "test"),
        ("centre = table.mean(axis=0)\naccuracy = Nearest().fit(train - centre).score(test - centre)", "table"),
        ("accuracy = Nearest().fit(train).score(test - test.mean(axis=0))", "test"),
    ],
)  # fmt: skip
def test_learning_from_test_rows_is_a_doubt(doubts, answer, name):
    (doubt,) = doubts(answer)
    assert (doubt.cause, doubt.question) == (Cause.LEAKAGE, "accuracy")
    assert f"learns from `{name}`" in doubt.reason
    assert doubt.alternative.scores == {"accuracy": (0.0,)}


@pytest.mark.parametrize(
    "answer",
    [
        SOLUTION,
        "s = Scaler()\na, b = s.fit_transform(train), s.transform(test)\naccuracy = Nearest().fit(a).score(b)",
        "a, b = (part - train.mean(axis=0) for part in (train, test))\naccuracy = Nearest().fit(a).score(b)",
        "accuracy = Nearest().fit(table[:16]).score(table[16:])",
        "accuracy = Nearest().fit(table[:16, columns]).score(test)",
        "accuracy = Nearest().fit(train[: len(table)]).score(test)",
        "scratch = Nearest().fit(test)\nprint(test.mean())\naccuracy = Nearest().fit(train).score(test)",
        "X = table\nX = train\naccuracy = Nearest().fit(X).score(test)",
    ],
)  # fmt: skip
def test_only_testing_on_them_is_none(doubts, answer):
    assert doubts(answer) == []
