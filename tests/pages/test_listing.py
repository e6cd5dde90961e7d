"""Where comments on lines of code are shown."""

import pytest

from autograder.gradebook.decisions import LineComment
from autograder.grading.result import SubmissionResult
from autograder.pages.listing import commented_excerpts, place_comments

COMMENT = LineComment("cell 2", 2, "    return 3 * x", "Why 3?")


@pytest.mark.parametrize(
    "code, places",
    [
        ({"cell 2": "def f(x):\n    return 3 * x\n    return 3 * x"}, [("cell 2", 2)]),
        ({"cell 5": "def f(x):\n    # Doubles\n    return 3 * x"}, [("cell 5", 3)]),
        ({"cell 2": "def f(x):\n    return 2 * x"}, []),
        ({"cell 5": "    return 3 * x", "cell 6": "    return 3 * x"}, []),
    ],
)
def test_a_comment_follows_its_line_and_never_lands_on_another(code, places):
    assert list(place_comments(SubmissionResult("graded", code=code), [COMMENT])) == places


def test_a_student_sees_only_the_lines_near_a_comment():
    code = {"cell 1": "import numpy", "cell 2": "def f(x):\n    return 3 * x" + "\npass" * 9}
    (excerpt,) = commented_excerpts(SubmissionResult("graded", code=code), [COMMENT])
    assert [(line.number, line.comment) for line in excerpt.lines] == [
        (n, COMMENT if n == 2 else None) for n in range(1, 6)
    ]
