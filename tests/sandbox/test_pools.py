"""Answers that use process pools. with_libraries.py tries PyTorch's data loader."""

import pytest

from autograder.batch.spec import GraderSpec, load_assignment
from autograder.grading.grader import grade
from tests.support import lost, tiny, tiny_course

HELPER = "import numpy as np\nimport multiprocessing, os\nfrom concurrent import futures\n\ndef twice(v):\n    return {}\n"
POOL = "with multiprocessing.Pool(4) as pool:\n        return np.array(pool.map(twice, x))"
EXECUTOR = (
    "with futures.ProcessPoolExecutor() as pool:\n        return np.array([*pool.map(twice, x)])"
)
BOMB = "while True:\n        try:\n            {}\n        except OSError:\n            pass"


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("pools"))
    grader = GraderSpec(load_assignment("tiny", course, {})[0], ()).grader()
    with grader.sandbox:
        yield grader


@pytest.mark.parametrize(
    ("task", "answer", "expected"),
    [
        ("2 * v", POOL, set()),
        ("2 * v", EXECUTOR, set()),
        ("3 * v", POOL, {"double"}),
        ("2 * v", POOL.replace("twice", "lambda v: 2 * v"), {"double"}),  # as with real processes
        ("2 * v * bool(open('/etc/passwd'))", EXECUTOR, {"double"}),
        ("sum(range(10**12))", POOL, {"double"}),
        ("multiprocessing.Pool().apply(twice, [v])", POOL, {"double"}),
        ("0", BOMB.format("os.fork()"), {"double"}),
        ("0", BOMB.format("multiprocessing.Process(target=double, args=[x]).start()"), {"double"}),
    ],
)
def test_a_pool_meets_the_limits_of_any_other_code(grader, task, answer, expected):
    work = tiny("import numpy as np\n", HELPER.format(task), "return 2 * x", answer)
    assert lost(grade(grader, {"tiny.py": work})) == expected
