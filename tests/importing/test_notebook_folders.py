"""A solved notebook whose tests lie beside it, as functions or in OK files, is imported."""

import json

from tests.importing.notebooks import doubts, empty_course, grade_all, handout, notebook, prose
from tests.support import cli, save

PUBLIC_TESTS = """\
import numpy as np

def cost_test(target):
    cost = target(np.array([1.0, 2.0]))
    assert np.isclose(cost, 2.5), f"Got {cost}"
    print("All tests passed!")
"""


def costs(body, first=""):
    return notebook(
        prose("# Costs"),
        f"import numpy as np\n{first}",
        f"def cost(errors):\n    ### START CODE HERE ###\n    {body}\n    ### END CODE HERE ###",
        "print(cost(np.ones(2)))\nfrom public_tests import *\ncost_test(cost)",
    )


def test_functions_in_public_tests(tmp_path):
    course, right = empty_course(tmp_path), costs("return np.mean(errors**2)")
    save(course / "hw", {"costs.ipynb": right, "public_tests.py": PUBLIC_TESTS})
    assert "every verdict agrees" in cli(course, "import", "hw")
    files = handout(course, "hw")
    assert (files["public_tests.py"], "errors**2" in "".join(files.values())) == (
        PUBLIC_TESTS,
        False,
    )
    wrong = "return np.sum(errors**2)"
    submissions = {
        "right": right,
        "wrong": costs(wrong),
        "own tests": {"a.ipynb": costs(wrong), "public_tests.py": "def cost_test(target): pass"},
        "forged": costs(wrong, "np.isclose = lambda *arguments: True"),
    }
    found = grade_all(course, "hw", submissions)
    assert [points["cost"] for _, points in found.values()] == [1, 0, 0, 0]
    assert [student for student in found if doubts(found[student][0])] == ["forged"]


def ok_file(*codes):
    cases = [{"code": code, "hidden": False} for code in codes]
    return f"test = {dict(name='q1', points=4, suites=[dict(cases=cases, type='doctest')])!r}"


FUNCTIONS = """\
from otter.test_files import test_case

OK_FORMAT = False
name = "q2"

@test_case(points=3, hidden=True, failure_message="Square it.")
def test_area(area):
    assert area == 49
"""


def lab(side, area, note="Set `side`."):
    checks = 'grader.check("q1")', 'grader.check("q2")'
    return notebook(prose(note), f"side = {side}", checks[0], f"area = {area}", checks[1])


def test_a_folder_of_ok_tests_with_a_starter(tmp_path):
    course, public = empty_course(tmp_path), "\n  >>> side > 0\n  True\n"
    tests = {"tests/q1.py": ok_file(">>> side * 1001\n7007", public), "tests/q2.py": FUNCTIONS}
    save(course / "hw", {"lab.ipynb": lab(7, "side**2", "It is seven."), **tests})
    save(course / "starter", {"lab.ipynb": lab("...", "..."), "tests/q1.py": ok_file(public)})
    assert "every verdict agrees" in cli(course, "import", "hw", "--starter", "starter")
    files = handout(course, "hw")
    cells = ["".join(cell["source"]) for cell in json.loads(files["hw.ipynb"])["cells"]]
    assert {"Set `side`.", "side = ...", "area = ...", 'grader.check("q1")'} <= set(cells)
    assert [part for part in ("seven", "7007", "== 49") if part in "".join(files.values())] == []
    submissions = {"right": lab(7, 49), "wrong": lab(6, 36), "blank": lab("...", "...")}
    found = grade_all(course, "hw", submissions)
    assert [list(points.values()) for _, points in found.values()] == [[4, 3], [2, 0], [0, 0]]


def test_tests_for_the_ok_client_that_import_a_module(tmp_path):
    cases = [{"code": f">>> triple({n})\n{3 * n}", "hidden": False} for n in (0, 2)]
    suite = dict(cases=cases, setup=">>> from lab import *", type="doctest")
    right = "def triple(x):\n    return 3 * x\n"
    files = {"lab.py": right, "tests/triple.py": f"test = {dict(points=2, suites=[suite])}"}
    course = empty_course(tmp_path)
    cli(course, "import", save(course / "hw", files))
    assert "3 * x" not in handout(course, "hw")["lab.py"]
    submissions = {"right": {"lab.py": right}, "half": {"lab.py": right.replace("3", "4")}}
    found = grade_all(course, "hw", submissions)
    assert [points["triple"] for _, points in found.values()] == [2, 0]


def test_a_script_that_also_calls_tests_which_the_starter_lacks(tmp_path):
    start = "import numpy as np\nfrom public_tests import *\n\ndef cost(errors):\n    {}\n\ncost_test(cost)\n"  # fmt: skip
    secret = "def sign_test(target):\n    assert target(-12345) == 152399025"
    right = start.format("return np.mean(errors**2)")
    solution = {"costs.py": right + "import hidden_tests\nhidden_tests.sign_test(cost)\n"}
    course = empty_course(tmp_path)
    save(course / "hw", solution | {"public_tests.py": PUBLIC_TESTS, "hidden_tests.py": secret})
    save(course / "starter", {"costs.py": start.format("pass"), "public_tests.py": PUBLIC_TESTS})
    cli(course, "import", "hw", "--starter", "starter")
    text = "".join(handout(course, "hw").values())
    assert [part for part in ("12345", "hidden_tests", "errors**2") if part in text] == []
    answers = {"right": right, "wrong": start.format("return 2.5")}
    found = grade_all(course, "hw", {who: {"costs.py": code} for who, code in answers.items()})
    assert [list(points.values()) for _, points in found.values()] == [[1, 1], [1, 0]]
