"""The key comes from a plain run of the master, and follows everything that it rests on."""

import json

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader, grade
from tests.support import as_bytes, cell, change, cli, edit, lost, save

VALUES = "from autograder import check\nfor id in {!r}:\n    @check(id)\n    def value(rng): ...\n"


def key_of(course, master, checks, **files):
    master = {"hw.py": master} if isinstance(master, str) else {"hw.ipynb": master()}
    checks = {"checks.py": checks} if isinstance(checks, str) else checks
    save(course / "solutions/hw", master | checks | files)
    return load_key(open_course(course), "hw")


def expected(key):
    return {question.id: question.checks[-1].expected[0] for question in key.questions}


def test_statements_that_do_not_name_an_answer_count(course):
    master = "# %%\n# BEGIN SOLUTION\nw = [0]\nalias = w\nalias.append(1)\n# END SOLUTION\nopen('made.txt', 'w').close()"
    key = key_of(course, master, VALUES.format(["w"]))
    assert expected(key) == {"w": [0, 1]}
    assert key.cells[0].source.startswith("w = ...")
    assert not (course / "solutions/hw/made.txt").exists()


def test_a_notebook_master_with_magics_and_an_annotated_answer(course):
    cells = [cell("%matplotlib inline\n!ls"), cell("# BEGIN SOLUTION\nk: int = 5\n# END SOLUTION")]
    notebook = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    assert expected(key_of(course, lambda: notebook, VALUES.format(["k"]))) == {"k": 5}
    cli(course, "build", "hw")
    assert "k = ..." in (course / "assignments/hw/hw.py").read_text()


def test_check_cells_let_a_name_be_used_twice(course):
    master = "\n# %%\n".join(["", "x = 1  # SOLUTION", 'grader.check("a")', "x = x + 5  # SOLUTION", 'grader.check("b")'])  # fmt: skip
    checks = VALUES.format(["a", "b"]) + "from autograder import question\nquestion('a', name='x')\nquestion('b', name='x')"  # fmt: skip
    key = key_of(course, master, checks)
    assert expected(key) == {"a": 1, "b": 6}
    grader = KeyGrader(key)
    with grader.sandbox:
        assert lost(grade(grader, key.solution)) == set()
        assert lost(grade(grader, {"hw.py": edit(master, "+ 5", "+ 4").encode()})) == {"b"}


def test_one_questions_answer_does_not_count_for_another_of_the_same_name(course):
    def written(first, second, marker=""):
        cells = [f"x = {first}{marker}", 'grader.check("a")', f"x = {second}{marker}", 'grader.check("b")']  # fmt: skip
        return "\n# %%\n".join(["", *cells])

    checks = VALUES.format(["a", "b"]) + "from autograder import question\nquestion('a', name='x')\nquestion('b', name='x')"  # fmt: skip
    grader = KeyGrader(key_of(course, written(1, 1, "  # SOLUTION"), checks))
    with grader.sandbox:
        for answers, wrong in {(1, 1): set(), (2, 1): {"a"}, (1, 2): {"b"}}.items():
            assert lost(grade(grader, {"hw.py": written(*answers).encode()})) == wrong


def test_a_variable_is_recorded_where_its_own_work_ends(course):
    cells = [
        "w = alias = [0]  # SOLUTION",
        "alias.append(1)",
        "print(w)",
        "x = other = [5]  # SOLUTION",
        "y = alias.pop()  # SOLUTION",
        "other.append(6)  # SOLUTION",
        "other.clear()\nz = 1  # SOLUTION",
    ]
    key = key_of(course, "\n# %%\n".join(["", *cells]), VALUES.format(list("wxyz")))
    assert expected(key) == {"w": [0, 1], "x": [5, 6], "y": 1, "z": 1}
    assert [c.checked for c in key.cells] == [(), ("w",), (), (), ("y",), ("x",), ("z",)]
    grader = KeyGrader(key)
    with grader.sandbox:
        assert lost(grade(grader, key.solution)) == set()


def test_a_failing_statement_is_an_error_in_a_solution_and_a_warning_elsewhere(course):
    key = key_of(course, "# %%\nprint(1 / 0)\nx = 1  # SOLUTION", VALUES.format(["x"]))
    assert "hw.py, line 2: the master raised ZeroDivisionError" in key.warnings[0]
    change(course / "solutions/hw/hw.py", "1 / 0)", "1 / 0)  # SOLUTION")
    assert "hw.py, line 2: the reference raised" in cli(course, "build", "hw", status=1)


@pytest.mark.parametrize(
    ("file", "reads"),
    [("k.txt", "int(open('../../k.txt').read())"), ("lib/k.py", "__import__('k').K")],
)
def test_the_key_follows_files_outside_the_assignments_folder(course, file, reads):
    checks = f"import sys\nsys.path.append('../../lib')\nK = {reads}\nfrom autograder import check\n@check('f')\ndef one(rng):\n    return dict(x=K)"
    for value in (1, 22):
        save(course, {file: f"{'K = ' * file.endswith('.py')}{value}"})
        key = key_of(course, "# %%\ndef f(x):\n    return x  # SOLUTION", checks)
        assert expected(key) == {"f": value}


FOLDER = {
    "checks/shared.py": "import numpy as np\nSECRET = 99\ndef near(target, limits):\n    def judge(got, expected, x, slack=target):\n        if np.abs(got - target) > limits[0] * slack:\n            return 'Too far.'\n    return judge\ndef plus_one(v):\n    return v + 1",
    "checks/topic.py": "import numpy as np\nfrom autograder import check\nfrom .shared import near, plus_one as bump\ndef call(code, x):\n    return code.f(bump(x))\n@check('f', run=call, judge=near(4, np.array([0.25])))\ndef one(rng):\n    return dict(x=3)",
}  # fmt: skip


def test_checks_may_be_a_folder_and_a_judge_may_come_from_a_factory(course):
    key = key_of(course, "# %%\ndef f(x):\n    return x  # SOLUTION", FOLDER)
    assert "SECRET" not in key.questions[0].checks[0].experiment
    grader = KeyGrader(key)
    with grader.sandbox:
        for error, failed in ((0.9, set()), (1.1, {"f"})):
            assert lost(grade(grader, {"a.py": f"def f(x): return x + {error}".encode()})) == failed


PACKAGE = {
    "net/__init__.py": "",
    "net/layers.py": "def affine(x):\n    return 2 * x  # SOLUTION\n\ndef relu(x):\n    return max(x, 0)  # SOLUTION\n",
    "net/models/deep.py": "from ..layers import affine\n\ndef forward(x):\n    return affine(affine(x))  # SOLUTION\n",
}
PACKAGE_CHECKS = """
from autograder import check, mistake, question
for id, name in dict(forward="models.deep.forward", affine="layers.affine", relu="layers.relu").items():
    question(id, name=f"net.{name}")
    @check(id, public=True)
    def numbers(rng):
        return [dict(x=3), dict(x=-1)]
mistake("affine", "triples", replace=("2 *", "3 *"), hint="Three?")
"""


def test_packages(course):
    key = key_of(course, "# %%\nimport net.layers", PACKAGE_CHECKS, **PACKAGE)
    assert key.order == ["affine", "relu", "forward"]
    assert b"2 * x" not in key.files["net/layers.py"]
    layers, deep = PACKAGE["net/layers.py"], PACKAGE["net/models/deep.py"]
    grader = KeyGrader(key)

    def failed(files):
        return lost(grade(grader, as_bytes(files)))

    with grader.sandbox:
        assert failed(key.solution) == set()
        assert failed({f"work/{name}": text for name, text in PACKAGE.items()}) == set()
        assert failed({"layers.py": layers, "deep.py": deep}) == set()
        assert failed({"net/layers.py": layers}) == {"forward"}
        assert failed(key.files) == {"affine", "relu", "forward"}
        for wrong in ("3 * x", "2 * (x"):
            assert failed(key.solution | {"net/layers.py": edit(layers, "2 * x", wrong)}) == {
                "affine"
            }
        assert failed(PACKAGE | {"net/layers.py": layers + "while True: pass"}) == set()
    assert "mutants lose points" in cli(course, "verify", "hw", "--quick", "--mutants")


def test_a_handed_out_script_need_not_be_utf_8(course):
    extra = {"data/notes.py": "# café".encode("cp1252")}
    grader = KeyGrader(key_of(course, "# %%\nk = 5  # SOLUTION", VALUES.format(["k"]), **extra))
    with grader.sandbox:
        assert lost(grade(grader, {"hw.py": b"k = 5"})) == set()


def test_a_wrong_variable_costs_once(course):
    master = "\n# %%\n".join(["", "a = [1, 2]  # SOLUTION", "# BEGIN SOLUTION\nb = []\nadd = b.append\nadd(sum(a))\n# END SOLUTION"])  # fmt: skip
    grader = KeyGrader(key_of(course, master, VALUES.format(["a", "b"])))
    with grader.sandbox:
        assert lost(grade(grader, {"hw.py": edit(master, "[1, 2]", "[1, 5]").encode()})) == {"a"}


def test_a_model_of_text_is_probed_with_the_masters_texts_and_not_its_source(tmp_path):
    pytest.importorskip("sklearn")
    config = "seed: a secret for tests\nassignments: {hw: {allowed_imports: [numpy, sklearn]}}"
    master = (
        "from sklearn.feature_extraction.text import CountVectorizer\n"
        "texts = ['', 'red apple', 'green pear']\n"
        "words = CountVectorizer().fit(texts)  # SOLUTION\n"
    )
    key = key_of(save(tmp_path, {"grading_config.yaml": config}), master, VALUES.format(["words"]))
    assert key.questions[0].checks[-1].probes == [["", "red apple", "green pear"]]
