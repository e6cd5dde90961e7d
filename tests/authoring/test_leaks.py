"""`build` and `bundle` stop for a secret in the handout, whatever it is packed in."""

import base64
import gzip
import json

import pytest

from autograder.authoring.leaks import find_leaks
from autograder.course.assignment import read_assignment
from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.files import zipped
from tests.support import change, cli, save, tiny_course

SOLUTION = "np.sum(double(x)) + 0 * np.linalg.norm(x)"
HIDDEN = "dict(x=rng.uniform(1, 2, 9) * 1.234567)"
HELPER = "weights = [0.25, 0.5, 0.125, 0.0625, 0.0625]"
LABELS = "".join(f"row {number},{number % 3}0000\n" for number in range(9))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("leaks"))
    folder = save(course / "solutions/tiny", {"key.py": f"{HELPER}\n", "labels.csv": LABELS})
    change(folder / "tiny.py", "np.sum(double(x))", SOLUTION)
    change(folder / "checks.py", "dict(x=rng.uniform(1, 2, 9))", HIDDEN)
    change(course / "grading_config.yaml", "  tiny:\n", "  tiny:\n    grader_files: [key.py, labels.csv]\n")  # fmt: skip
    return course


@pytest.fixture(scope="module")
def leaks_in(course):
    key = load_key(open_course(course), "tiny")
    assignment = read_assignment(course / "solutions/tiny")
    return lambda files: [leak.what for leak in find_leaks(assignment, key, "", files)]


PACKINGS = {
    "a.txt": lambda data: data,
    "a.ipynb": lambda data: json.dumps({"cells": [{"source": [data.decode()]}]}).encode(),
    "a.zip": lambda data: zipped({"inner.zip": zipped({"a.py": data})}),
    "a.gz": gzip.compress,
    "a.md": lambda data: b"Decode " + base64.b64encode(gzip.compress(data)),
}


@pytest.mark.parametrize("name", PACKINGS)
@pytest.mark.parametrize(
    ("secret", "what"),
    [
        (SOLUTION.replace(" ", ""), "the solution's line"),
        (HIDDEN, "a hidden test's line"),
        (HELPER, "key.py"),
        (LABELS[:-30], "the grader-only file labels.csv"),
    ],
    ids=["solution", "hidden", "module", "data"],
)
def test_a_secret_is_found_in_any_packing(leaks_in, name, secret, what):
    assert what in "".join(leaks_in({name: PACKINGS[name](f"Some text\n{secret}".encode())}))
    assert leaks_in({name: PACKINGS[name](b"Some text, and nothing that is secret at all.")}) == []


def test_nothing_is_written_until_the_line_is_gone_or_allowed(course, tmp_path):
    save(course, {"solutions/tiny/data/hint.txt": SOLUTION})
    for command in (["build", "tiny"], ["bundle", "tiny", "--out", tmp_path]):
        assert "data/hint.txt in the handout holds" in cli(course, *command, status=1)
    assert not [*tmp_path.iterdir(), *course.glob("assignments/*/*")]
    save(course, {"solutions/tiny/shown.txt": SOLUTION})
    cli(course, "build", "tiny")
