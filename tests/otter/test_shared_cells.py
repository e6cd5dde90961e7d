"""An otter zip whose notebooks begin alike. It is as old otter wrote it, without OK_FORMAT."""

import sys

import pytest

from autograder.batch.spec import GraderSpec, load_assignment
from autograder.errors import AutograderError
from autograder.grading.grader import grade
from tests.sandbox.libraries import notebook_of, write_otter_zip
from tests.support import ROOT, lost, save

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="cells are shared only on Linux")

SHARED = [
    "import otter, os, random, time\ngrader = otter.Notebook()\nimport numpy as np",
    "rows = open('rows.txt').read().split()\nrandom.random(), np.random.rand()\n"
    "began = time.time()\ntime.sleep(0.05)",
]
ANSWERS = ["rows.pop()\ncount = len(rows)", "draws = round(random.random() + np.random.rand(), 4)"]
CONDITIONS = {"count": "count == 2", "draws": "draws == 1.4731"}  # the second draws from seed 0


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    home = tmp_path_factory.mktemp("old")
    path = write_otter_zip(home / "old.zip", CONDITIONS, header="", files={"rows.txt": "a b c"})
    grader = GraderSpec(load_assignment(str(path), home, {})[0], (str(home),)).grader()
    with grader.sandbox:
        assert lost(graded(grader, *ANSWERS)) == set()  # now it knows that the cells are slow
        yield grader


def graded(grader, *cells, shared=SHARED):
    return grade(grader, {"old.ipynb": notebook_of([*shared, *cells])})


def value_of(grader, expression, **options):
    """Return an expression's text, carried out in the note about a cell that raised an error."""
    notes = graded(grader, f"raise ValueError({expression})", **options).notes
    return next(note for note in notes if "ValueError" in note).partition("ValueError: ")[2]


def test_a_zip_without_ok_format_tells_right_from_wrong(grader):
    assert lost(graded(grader, "count = 3", ANSWERS[1])) == {"count"}


def test_a_test_file_of_no_known_format_gets_advice(tmp_path):
    from tests.rough.cases import archive

    save(tmp_path, {"odd.zip": archive({"tests/q1.py": "tests = []"})})
    with pytest.raises(AutograderError, match=r"tests/q1.py .* neither a `test` .* Correct the"):
        load_assignment(str(tmp_path / "odd.zip"), tmp_path, {})


def test_the_same_first_cells_run_once_and_other_cells_run_afresh(grader):
    once = value_of(grader, "began")
    assert value_of(grader, "began") == once
    assert value_of(grader, "began", shared=[SHARED[0], SHARED[1] + "\nmine = 1"]) != once


def test_no_student_changes_what_the_next_one_starts_with(grader):
    spoiler = "rows.clear(), random.seed(), np.random.seed()\nopen('rows.txt', 'w').write('x')"
    assert lost(graded(grader, spoiler)) == {"count", "draws"}
    assert lost(graded(grader, *ANSWERS)) == set()
    assert value_of(grader, "open('rows.txt').read()") == "a b c"


def test_a_check_does_not_end_the_history_of_values(grader):
    assert lost(graded(grader, "grader.check('draws')", "1 + 1", "count = _")) == {"draws"}


@pytest.mark.parametrize(
    "secret", ["autograder/authoring/examples/lab/master.py", "solutions/svm/svm.py"]
)
def test_solutions_stay_unreadable_and_the_refusal_is_flagged(grader, secret):
    result = graded(grader, ANSWERS[1], f"open({str(ROOT / secret)!r}).read()\ncount = 2")
    assert lost(result) == {"count"}
    assert [(d.cause, d.question) for d in result.all_doubts()] == [("refusal", "count")]
    assert f"reading {ROOT / secret}" in result.all_doubts()[0].reason


def test_a_shell_command_is_flagged_if_it_could_have_mattered(grader):
    harmless = "%pip install nothing\n!ls\n!mkdir out\nopen('out/file', 'w').close()\ncount = 2"
    result = graded(grader, harmless)
    assert (lost(result), result.all_doubts()) == ({"draws"}, [])
    result = graded(grader, ANSWERS[1], "!echo 2 > n.txt\ncount = int(open('n.txt').read())")
    assert "starting a process" in result.questions["count"].doubts[0].reason
