"""The line is found wherever the answer is, and its example can be run. All code is model-written."""

import sys
import types

import numpy as np
import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.debugging.shrinking import other_inputs, smaller_inputs
from autograder.diagnosis.differences import describe_variable
from autograder.diagnosis.trials import Trial
from autograder.gradebook.student import Student
from autograder.grading.grader import KeyGrader
from autograder.intake.submission import Person
from autograder.pages.feedback import feedback_page
from autograder.pages.student_view import student_view
from autograder.records.questions import Check
from autograder.values.packing import pack
from tests.browser import CUT_OFF, UNFOLD, chromium, watched_page
from tests.debugging.stats_course import by_kind, diagnosed
from tests.support import edit, save

MEANS = 'means = sales.groupby("shop")["price"].mean()'
ERROR = "errors = y_test - slope * x_test\nrmse = np.sqrt(np.mean(errors**2))"
KEPT = 'kept = table[table["price"] <= limit]'
MASTER = f"""\
# %%
import numpy as np
import pandas as pd

from hw import linear

sales = pd.DataFrame({{"shop": list("aabbcc"), "price": np.sqrt(range(2, 8)), "size": range(6)}})
x_train, x_test = np.sqrt(range(1, 6)), np.sqrt(range(6, 10))
y_train, y_test, slope = np.log(x_train + 1), np.log(x_test + 1), 0.6

# %%
# BEGIN SOLUTION
{MEANS}
# END SOLUTION

# %%
# BEGIN SOLUTION
{ERROR}
# END SOLUTION

# %%
# BEGIN SOLUTION
big = int((sales["price"] > 2).sum())
# END SOLUTION


# %%
def cheap(table, limit):
    # BEGIN SOLUTION
    {KEPT}
    return kept[["price"]]
    # END SOLUTION
"""
LINEAR = """\
import functools

import numpy as np


def loss(W, X, y, reg):
    # BEGIN SOLUTION
    n = X.shape[0]
    errors = X @ W - y
    value = np.sum(errors**2) / n + reg * np.sum(W * W)
    dW = 2 * X.T @ errors / n
    dW += 2 * reg * W
    return value, dW
    # END SOLUTION


class Base:
    def shift(self, X):
        return X - 1


class Near(Base):
    def slow(self, X):
        # BEGIN SOLUTION
        return np.abs(X).sum(axis=1)
        # END SOLUTION

    def fast(self, X):
        # BEGIN SOLUTION
        return super().shift(X).max(axis=0)
        # END SOLUTION
"""
CHECKS = '''\
import pandas as pd

from autograder import check, question

question("loss", name="hw.linear.loss")

for name in ("means", "rmse", "big"):

    @check(name)
    def the_value():
        """The value"""


@check("cheap", trials=2)
def at_the_limit(rng):
    """A price equals the limit"""
    table = pd.DataFrame({"price": rng.permutation(500)[:91], "size": rng.normal(size=91)})
    return dict(table=table, limit=int(table["price"].median()))


@check("loss", trials=4)
def oblong(rng):
    """Oblong"""
    W, X, y = (rng.normal(size=shape) for shape in ((12, 5), (40, 12), (40, 5)))
    return dict(W=W, X=X, y=y, reg=rng.uniform(0.1, 0.9))


def slow(code, X):
    """Near().slow(X)"""
    return code.hw.linear.Near().slow(X)


def fast(code, X):
    """Near().fast(X)"""
    return code.hw.linear.Near().fast(X)


for method in (slow, fast):
    question(method.__name__, name=f"hw.linear.Near.{method.__name__}")

    @check(method.__name__, run=method, public=True)
    def points(rng):
        """Points"""
        return dict(X=rng.normal(size=(3, 2)))
'''
FILES = {"shop.py": MASTER, "hw/__init__.py": "", "hw/linear.py": LINEAR}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    course = tmp_path_factory.mktemp("shop")
    save(course / "solutions/shop", {**FILES, "checks.py": CHECKS})
    save(course, {"grading_config.yaml": "seed: a secret for tests\nassignments:\n  shop: {}\n"})
    grader = KeyGrader(load_key(open_course(course), "shop"))
    with grader.sandbox:
        yield grader


def told(shop, question, *edits):
    file = "shop.py" if edits[0] in MASTER else "hw/linear.py"
    result = diagnosed(shop, FILES | {file: edit(FILES[file], *edits)})
    return by_kind(result.questions[question])


@pytest.mark.parametrize(
    ("question", "edits", "code", "words"),
    [
        ("means", ('"].mean()', '"].sum()'), MEANS.replace(".mean", ".sum"), "Look at `sum`."),
        ("means", ('"shop")["price"]', '"shop")["size"]'), MEANS.replace("price", "size"), "`size`"),
        ("rmse", ("y_test - slope * x_test", "y_train - slope * x_train"), "errors = y_train - slope * x_train", ""),
        ("rmse", ("np.sqrt(np.mean(errors**2))", "np.mean(np.sqrt(errors**2))"), "rmse = np.mean(np.sqrt(errors**2))", ""),
        ("rmse", ("errors = y_test -", "y_test -= 1\nerrors = y_test -"), "y_test -= 1", ""),
        ("cheap", ("<=", "<"), KEPT.replace("<=", "<"), ""),
        ("loss", ("2 * reg * W", "reg * W"), "dW += reg * W", "hw/linear.py, line 12"),
        ("fast", ("max(axis=0)", "max(axis=1)"), "return super().shift(X).max(axis=1)", ""),
    ],
)  # fmt: skip
def test_the_line_behind_a_variable_a_table_a_module_and_a_method(
    shop, question, edits, code, words
):
    line = told(shop, question, *edits)["line"]
    assert line.code == code and words in line.text


def test_an_error_in_each_part_of_the_result_gets_both_lines(shop):
    line = told(shop, "loss", "+ reg *", "+ 0.5 * reg *", "2 * reg * W", "reg * W")["line"]
    assert "line 10 and hw/linear.py, line 12 make all" in line.text


def test_a_line_that_mends_one_part_says_so(shop):
    line = told(shop, "loss", "+ reg *", "- reg *", "2 * X.T @ errors / n", "W * 0")["line"]
    assert line.text.endswith("line 10 makes `result[0]` right. Something else is wrong too.")


def test_a_count_that_an_unrelated_edit_would_hit_gets_no_line(shop):
    found = told(shop, "big", 'int((sales["price"] > 2).sum())', 'len(sales["shop"].unique()) - 1')
    assert "line" not in found or "- 1" in found["line"].code
    assert found["relation"].text == "`big` is too low."


@pytest.mark.parametrize(
    ("question", "edits", "relation"),
    [
        ("rmse", ("np.sqrt(np.mean(errors**2))", "np.mean(errors**2)"), "`rmse` is the square of the right one."),
        ("means", ('"].mean()', '"].sum()'), "`means` is the right one times a constant."),
    ],
)  # fmt: skip
def test_a_relation_holds_no_number(shop, question, edits, relation):
    assert told(shop, question, *edits)["relation"].text.endswith(relation)


def test_nan_in_the_place_of_0_is_not_called_a_factor():
    check = Check("", True, 1, [{}], [np.array([0.0, 3, 4, 9])], "", 1e-6, 1e-9)
    found = describe_variable("counts", Trial(check, 0, False, np.array([np.nan, 3, 4, 9])))
    assert found.text.endswith("the first at [0], and each is NaN.")


@pytest.mark.parametrize(("question", "edits"), [("cheap", ("<=", "<")), ("loss", ("/ n\n", "\n"))])
def test_an_example_is_short_and_gives_what_it_says_when_it_is_run(
    shop, question, edits, monkeypatch
):
    failure = told(shop, question, *edits)["example"].failure
    assert "..." not in failure.code and len(failure.code) < 600
    hw = types.ModuleType("hw")
    hw.linear = types.ModuleType("hw.linear")
    monkeypatch.setitem(sys.modules, "hw", hw)
    monkeypatch.setitem(sys.modules, "hw.linear", hw.linear)

    def result_of(*edits):
        scope = {}
        exec(edit(LINEAR, *edits) if question == "loss" else LINEAR, vars(hw.linear))
        exec(edit(MASTER, *edits) if question == "cheap" else MASTER, scope)
        imports, _, call = failure.code.rpartition("import ")
        exec(imports + "import " + call.partition("\n")[0], scope)
        return eval(call.partition("\n")[2], scope)

    wrong, right = result_of(*edits), result_of()
    if question == "cheap":
        assert len(wrong) + 1 == len(right) == len(failure.grids["Expected"].rows) - 1
    else:
        assert f"{wrong[1][0, 0]:.5g}" in failure.returned
        assert f"{right[1][0, 0]:.5g}" in failure.expected


def test_shrinking_keeps_what_a_function_may_assume():
    rng = np.random.default_rng(0)
    inputs = dict(p=rng.dirichlet(np.ones(7), 30), y=np.arange(30) % 7, k=12)
    smaller = list(smaller_inputs(inputs))
    assert smaller and all(each["p"].shape == (15, 7) == (len(each["y"]), 7) for each in smaller)


def test_other_inputs_keep_none_of_a_hidden_tests_data():
    inputs = dict(x=[3, 1, 4, 1, 5], n=9, mode="fast")
    others = list(other_inputs(inputs, 10))
    assert others and all(e["x"] != inputs["x"] and e["n"] != 9 for e in others)
    assert len(set(map(pack, others))) > 1
    assert not list(other_inputs(dict(text="a secret sentence", n=9), 10))


def test_the_page_fits_a_phone_and_keeps_its_tables(shop, tmp_path):
    files = FILES | {"shop.py": edit(MASTER, "<=", "<", '"].mean()', '"].sum()')}
    view = student_view(shop.scheme, Student(Person("student-a"), diagnosed(shop, files)))
    save(tmp_path, {"feedback.html": feedback_page(view)})
    with chromium() as browser, watched_page(browser) as page:
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto((tmp_path / "feedback.html").as_uri())
        page.evaluate(UNFOLD)
        assert page.evaluate(CUT_OFF) == []
        rows = page.locator("#question-cheap tr").all()
        assert len(rows) > 4 and all(row.bounding_box()["height"] < 32 for row in rows)
