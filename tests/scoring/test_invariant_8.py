"""On random notebooks, the engine says what plain Python says, in the sandbox and outside it."""

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader, grade
from autograder.scoring.saved import check_saved
from tests.scoring.notebooks import CHECK, START, Notebook, random_notebook, state_course
from tests.support import examples, save


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    warm = KeyGrader(load_key(open_course(state_course(tmp_path_factory.mktemp("state"))), "state"))
    with warm.sandbox:
        yield warm


def graded(grader, notebook, script=False):
    name, text = ("state.py", notebook.script) if script else ("state.ipynb", notebook.ipynb)
    return grade(grader, {name: text.encode()}).questions


def test_a_variable_scores_as_in_python_and_a_function_scores_no_less(grader):
    outcomes = set()
    for seed in range(examples(60)):
        notebook = random_notebook(seed)
        results = graded(grader, notebook, script=seed % 3 == 0)
        assert results["weights"].passed == notebook.right["weights"], (seed, notebook.cells)
        assert results["double"].passed >= notebook.right["double"], (seed, notebook.cells)
        if results["double"].passed > notebook.right["double"]:
            assert is_right_when_rescued(grader, notebook), (seed, notebook.cells)
        outcomes.add((results["weights"].passed, results["double"].passed))
    assert len(outcomes) == 4, "the notebooks are right and wrong in every combination"


def is_right_when_rescued(grader, notebook):
    code = grader.student_code({"state.ipynb": notebook.ipynb.encode()}, "")
    cells = [statement.text for statement in code.rescue(["double"]).statements]
    return Notebook.of(["weights = 0", *cells]).right["double"]


def test_the_students_own_computer_gives_the_graders_public_verdicts(grader):
    for seed in range(examples(3)):
        notebook = random_notebook(seed)
        files = {"state.ipynb": notebook.ipynb.encode()}
        checked = check_saved(grader.engine.key.public(), "state.ipynb", files, {})
        for question, result in graded(grader, notebook).items():
            assert checked.results[question].checks == result.before_publication().checks


@pytest.mark.parametrize(
    "spoiler",
    [
        "doubled = weights\ndoubled *= 2",
        "view = weights[1:]\nview[0] = 0",
        "flat = weights.reshape(-1)\nflat += 1",
        "scaled = np.multiply(weights, 2, out=weights)",
        "_ = halve(weights)",
        "kept = [weights]\nkept[0][0] = 9",
        "box = Box(weights)\nbox.grow()",
        "for each in [weights]:\n    each -= 1",
    ],
)
def test_a_variable_that_was_changed_under_another_name_is_wrong(grader, spoiler):
    cells = [START, "weights = np.array([1.0, 2.0, 3.0])", spoiler, CHECK["weights"]]
    assert graded(grader, Notebook.of(cells))["weights"].scores == (0,)


def test_an_extra_draw_from_the_generator_is_wrong(grader):
    answer = "np.random.seed(1)\n{}\nweights = np.array([1, 2, 3]) * np.random.rand() / 0.417022"
    assert graded(grader, Notebook.of([START, answer.format("")]))["weights"].passed
    assert not graded(grader, Notebook.of([START, answer.format("x = np.random.rand()")]))["weights"].passed  # fmt: skip


def test_a_variable_with_no_value_is_rescued(grader):
    cells = ["weights = ...", "weights = np.array(parts)", CHECK["weights"], "parts = [1, 2, 3]"]
    assert graded(grader, Notebook.of(cells))["weights"].passed


def test_a_name_that_two_questions_use_in_turn_is_not_two_guesses(tmp_path):
    master = "# %%\nk = 1  # SOLUTION\n\n# %%\ngrader.check('a')\n\n# %%\nk = 2  # SOLUTION\n\n# %%\ngrader.check('b')\n"  # fmt: skip
    checks = "from autograder import check, question\nfor id in 'ab':\n    question(id, name='k')\n    @check(id)\n    def value(): ..."  # fmt: skip
    save(state_course(tmp_path) / "solutions/state", {"state.py": master, "checks.py": checks})
    reusing = KeyGrader(load_key(open_course(tmp_path), "state"))
    cells = ["k = 1", "grader.check('a')", "k = 2", "grader.check('b')"]
    with reusing.sandbox:
        results = [graded(reusing, Notebook(cells + more, {})) for more in ([], ["k = 3"])]
    assert all(result.passed for each in results for result in each.values())
    assert [[q for q in each if each[q].doubts] for each in results] == [[], ["b"]]
