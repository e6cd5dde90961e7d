"""A right value goes to staff if its model saw the test set, or its function changed the table."""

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


def test_changing_the_table_is_a_doubt_only_if_the_question_forbids_it(tmp_path):
    body = "    return table.assign(b=1)  # SOLUTION"
    master = "".join(
        f'# %%\ndef {name}(table):\n    """{words}"""\n{body}\n\n\n'
        for name, words in (("strict", "Return a copy with ones."), ("loose", "Add ones."))
    )
    checks = "import pandas as pd\nfrom autograder import check\n" + "".join(
        f'@check("{name}")\ndef of_{name}():\n    return dict(table=pd.DataFrame(dict(a=[2, 3])))\n'
        for name in ("strict", "loose")
    )
    save(tmp_path / "solutions/a", {"a.py": master, "checks.py": checks})
    config = "seed: a secret for tests\nassignments: {a: {allowed_imports: [pandas]}}"
    grader = KeyGrader(load_key(open_course(save(tmp_path, {"grading_config.yaml": config})), "a"))
    found = []
    for first in ("out = table", "out = table.copy()", "table = table.copy(); out = table"):
        answer = master.replace(body, f"    {first}\n    out['b'] = 1\n    return out")
        result = grade(grader, as_bytes({"a.py": answer}))
        assert lost(result) == set()
        found.append([(doubt.cause, doubt.question) for doubt in result.all_doubts()])
    grader.sandbox.close()
    assert found == [[(Cause.RULE, "strict")], [], []]
