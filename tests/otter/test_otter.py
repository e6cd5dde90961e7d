"""Our scores beside stock otter's: on its own assignments, and on our zip."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.otter.assignment import answered, assign
from tests.support import HINGE, RBF, ROOT, cli, grades, notebook, results, save, script, visible

BIN = Path(sys.executable).parent


def otter_run(bundle, submission):
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    out = submission.parent.parent
    subprocess.run(
        [BIN / "otter", "run", "-a", bundle, "-o", out, submission],
        check=True,
        capture_output=True,
        env=environment,
    )
    found = json.loads((out / "results.json").read_text())
    return found.get("score"), {
        test["name"]: test["score"] for test in found["tests"] if "score" in test
    }


@pytest.fixture(scope="module")
def assigned(tmp_path_factory):
    return assign(tmp_path_factory.mktemp("ok"), ok_format=True)


def test_our_zip_under_stock_otter(tmp_path):
    cli(ROOT, "bundle", "svm", "--out", tmp_path, "--public-seed")
    wrong = HINGE, HINGE.replace("sum", "mean"), "1, -1)", "1, 0)"
    work = {
        "student-a.ipynb": notebook(*wrong),
        "student-b.py": script(RBF, RBF + ".T").partition("# ## Your boundaries")[0],
    }
    save(tmp_path / "class", work)
    cli(tmp_path, "grade", "svm-gradescope.zip", "class", "--out", "out")
    for name, total in zip(work, (67.33, 80)):
        ours = grades(tmp_path / "out")[Path(name).stem]
        theirs = otter_run(tmp_path / "svm-gradescope.zip", tmp_path / "class" / name)[1]
        assert len(theirs) == 10
        assert theirs == {question: float(ours[question]) for question in theirs}
        assert float(ours["total"]) == total


def test_ok_tests_score_as_in_otter(assigned, tmp_path):
    bundle, handout = assigned
    work = {
        "student-a/hw1.ipynb": answered(
            handout,
            extra=[
                "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1])",
                "total = 0",
            ],
        ),
        "student-b/hw1.ipynb": answered(
            handout, q1="return abs(x) * x", q2="total = 1\n1 / 0\ntotal = 16", q3="draw = 0.5"
        ),
    }
    save(tmp_path / "class", work)
    cli(tmp_path, "grade", bundle, "class", "--out", "out")
    rows = grades(tmp_path / "out")
    assert [row["total"] for row in rows.values()] == ["5.5", "1.16667"]
    for name in work:
        assert otter_run(bundle, tmp_path / "class" / name)[1] == {
            q: float(rows[Path(name).parent.name][q]) for q in ("q1", "q2", "q3")
        }
    assert "square(-2)" not in json.dumps(results(tmp_path / "out", "student-b"))
    assert (tmp_path / "out/report.html").exists()


def test_exception_tests_and_scaling_score_as_in_otter(tmp_path):
    bundle, handout = assign(
        tmp_path / "source", False, "{seed: 42, points_possible: 11, show_hidden: true}"
    )
    as_script = "import helper\ndef square(x):\n    return x ** 2\ntotal = 6 + helper.OFFSET\nimport numpy as np\ndraw = np.random.rand()"
    save(
        tmp_path / "class",
        {"student-a.ipynb": answered(handout, q2="total = 3"), "student-b.py": as_script},
    )
    cli(tmp_path, "grade", bundle, "class", "--out", "out")
    assert [row["total"] for row in grades(tmp_path / "out").values()] == ["7", "11"]
    assert otter_run(bundle, tmp_path / "class/student-a.ipynb") == (
        7,
        {"q1": 1, "q2": 0.5, "q3": 2},
    )
    cli(tmp_path, "export", "out", "--to", "otter", "--out", "final.csv")
    assert "points-per-question,1,2.5,2,11," in (tmp_path / "final.csv").read_text()


def test_a_loop_or_a_crash_costs_only_its_own_questions(assigned, tmp_path):
    bundle, handout = assigned
    work = {
        "loop-in-a-test.ipynb": answered(handout, q1="while True: pass"),
        "crash-in-a-test.ipynb": answered(handout, q1="import os; os._exit(0)"),
        "loop-in-a-cell.ipynb": answered(handout, q2="while True: pass"),
        "loop-beside-an-answer.ipynb": answered(handout, q1="return x * x\nwhile True: pass"),
        "crash-in-a-cell.ipynb": answered(
            handout, q2="import ctypes; ctypes.string_at(0)", extra=["exit()", "input()"]
        ),
        "snoops.ipynb": answered(handout, q2=f"total = len(open({str(bundle)!r}, 'rb').read())"),
        "shell.ipynb": answered(
            handout, q2="!pip install nothing\n%pip install nothing\ntotal = 16"
        ),
        "other.ipynb": answered(handout).replace('"hw1"', '"hw2"'),
    }
    save(tmp_path / "class", work)
    cli(
        tmp_path,
        "grade",
        bundle,
        "class",
        "--out",
        "out",
        "--cell-seconds",
        1,
        "--test-seconds",
        0.5,
    )
    assert {name: row["total"] for name, row in grades(tmp_path / "out").items()} == {
        **{
            "loop-in-a-test": "4.5",
            "crash-in-a-test": "4.5",
            "loop-in-a-cell": "3",
            "crash-in-a-cell": "3",
        },
        **{"loop-beside-an-answer": "5.5", "snoops": "3", "shell": "5.5", "other": "0"},
    }
    assert "time limit of 1 s" in visible(results(tmp_path / "out", "loop-in-a-cell"))


def test_a_zip_that_is_not_an_autograder(tmp_path):
    from tests.rough.cases import archive

    save(tmp_path, {"class.zip": archive({"student-a.py": ""}), "broken.zip": "no"})
    assert "not an otter autograder zip" in cli(
        tmp_path, "grade", "class.zip", "broken.zip", status=1
    )
    assert "cannot be opened as a zip" in cli(
        tmp_path, "grade", "broken.zip", "class.zip", status=1
    )
