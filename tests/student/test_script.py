"""What `pytest` tells a student who works in the script."""

import subprocess
import sys

from tests.student.practice import MODULES, unpack_handout
from tests.support import change, cli, save

WITHOUT_THIS_PACKAGE = (
    "import sys, pytest; sys.modules['autograder'] = None; sys.exit(pytest.main(['-q', '-rp']))"
)


def pytest_in(folder):
    command = [sys.executable, "-c", WITHOUT_THIS_PACKAGE]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_each_fault_fails_one_question_with_its_cause(practice, tmp_path):
    save(unpack_handout(practice, tmp_path), MODULES)
    change(
        tmp_path / "practice.py",
        *('raise NotImplementedError("double")', "return np.array([2 * v for v in x])"),
        *('raise NotImplementedError("summed")', "while True: pass"),
        *("tallest = ...", f"tallest = max(np.loadtxt({str(tmp_path / 'data/heights.txt')!r}))"),
        *("letter = ...", "letter = 'a'\ntallest = open('missing.csv')"),
        *("overall = ...", "overall = (heights.sum()"),
    )
    output = pytest_in(tmp_path)
    assert "3 failed, 4 passed" in output and "SyntaxError" in output
    assert "must be answered without loops" in output and "time limit of 0.4 s" in output
    assert "Warning on tallest: Your answer names" in output


def test_a_student_who_works_in_a_copy_is_told_which_file_is_checked(course):
    cli(course, "build")
    assert "tiny.py is as it was handed out" in pytest_in(course / "assignments/tiny")
