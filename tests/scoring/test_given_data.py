"""The handout's data: a path that only the student's machine has, and a change that spreads."""

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader, grade
from tests.support import as_bytes, edit, lost, save

MASTER = """\
# %%
import numpy as np

values = np.loadtxt("data/values.txt")

# %% [markdown]
# ## The total

# %%
summed = values.sum()  # SOLUTION

# %% [markdown]
# ## The largest

# %%
largest = values.max()  # SOLUTION

# %% [markdown]
# ## Centring


# %%
def centred(x):
    return x - values.mean()  # SOLUTION
"""
CHECKS = """\
from autograder import check


@check("summed")
def the_total():
    pass


@check("largest")
def the_largest():
    pass


@check("centred", public=True)
def three(rng):
    return dict(x=rng.normal(size=3))
"""
PATH, ALL = '"data/values.txt"', {"summed", "largest", "centred"}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    files = {"a.py": MASTER, "checks.py": CHECKS, "data/values.txt": "1.25 2.5 7.75"}
    home = tmp_path_factory.mktemp("course")
    save(home / "solutions/a", files)
    save(home, {"grading_config.yaml": "seed: a secret for tests\nassignments: {a: {}}"})
    grader = KeyGrader(load_key(open_course(home), "a"))
    yield lambda *edits, **more: grade(grader, as_bytes({"a.py": edit(MASTER, *edits), **more}))
    grader.sandbox.close()


@pytest.mark.parametrize(
    "edits",
    [
        (PATH, '"/content/drive/MyDrive/lab 1/values.txt"'),
        (PATH, r'r"C:\Users\student-a\values.txt"'),
        (PATH, '"../data/values.txt"'),
        (PATH, '"values.txt"'),
        (PATH, "FILE", "import numpy as np", 'import numpy as np\nFILE = "~/values.txt"'),
        (PATH, 'os.path.join("data", "values.txt")', "import numpy", "import os, numpy"),
        (PATH, '"./data" + "/values.txt"'),
    ],
)
def test_a_path_that_suits_the_students_own_machine_costs_nothing(graded, edits):
    result = graded(*edits)
    assert (lost(result), result.all_doubts()) == (set(), [])


def test_a_wrong_answer_stays_wrong_with_the_path_mended(graded):
    assert lost(graded(PATH, '"/lab/values.txt"', ".max()", ".min()")) == {"largest"}


def test_a_file_that_was_handed_in_is_not_replaced(graded):
    assert lost(graded(PATH, '"values.txt"', **{"values.txt": "1 2 3"})) == ALL


@pytest.mark.parametrize(
    ("edits", "loses"),
    [
        ((PATH, '"/lab" + "/values.txt"'), ALL),
        (("    return", '    np.save("out/x.npy", x)\n    return'), {"centred"}),
    ],
)
def test_points_lost_for_want_of_a_file_or_folder_go_to_staff(graded, edits, loses):
    result = graded(*edits)
    held = {doubt.question for doubt in result.all_doubts() if doubt.cause == "files"}
    assert lost(result) == held == loses


@pytest.mark.parametrize("change", ["values = values.round()", "values[:] = values.round()"])
def test_a_change_to_the_data_that_costs_a_second_question_goes_to_staff(graded, change):
    result = graded("summed = ", f"{change}\nsummed = ")
    doubts = [doubt for doubt in result.all_doubts() if doubt.cause == "shared_fault"]
    assert {doubt.question for doubt in doubts} == lost(result) - {"summed"} == ALL - {"summed"}
    assert [doubt.alternative.scores for doubt in doubts] == [{"largest": (1,)}, {"centred": (1,)}]


def test_two_faults_are_not_held_for_a_harmless_change(graded):
    result = graded("summed = ", "values = values[::-1]\nsummed = 2 * ", ".max()", ".min()")
    assert (lost(result), result.all_doubts()) == ({"summed", "largest"}, [])


def test_data_whose_line_was_deleted_is_loaded_as_the_handout_loads_it(graded):
    assert lost(graded(f"values = np.loadtxt({PATH})", "", ".max()", ".min()")) == {"largest"}


def test_an_edit_to_the_handouts_own_line_that_costs_a_second_question_goes_to_staff(graded):
    result = graded(PATH + ")", PATH + ")[:2]")
    assert lost(result) == ALL
    assert [doubt.question for doubt in result.all_doubts()] == ["largest", "centred"]


def test_a_change_that_leaves_its_own_answer_right_costs_the_first_question_that_it_spoils(graded):
    result = graded("summed = ", "values = np.array([values.sum()])\nsummed = ")
    assert lost(result) == {"largest", "centred"}
    assert [doubt.question for doubt in result.all_doubts()] == ["centred"]


@pytest.mark.parametrize("lost_data", [(PATH, '"/lab/values.txt"'), (f"values = np.loadtxt({PATH})", "")])  # fmt: skip
@pytest.mark.parametrize(
    ("answer", "loses"),
    [
        ("largest = np.zeros(1)\nview = largest[:]\nview += values.max()\nlargest = largest[0]", set()),
        ("largest = 0\nfor value in values:\n    largest = max(largest, value)", set()),
        ("largest = np.array(values.max())\nalias = largest\nalias *= 2", {"largest"}),
    ],
)  # fmt: skip
def test_with_the_data_put_back_a_variable_is_what_python_makes_of_it(
    graded, lost_data, answer, loses
):
    assert lost(graded(*lost_data, "largest = values.max()", answer)) == loses
