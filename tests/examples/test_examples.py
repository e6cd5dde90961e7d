"""Each example of `new --like` gives the deserved scores, in a batch and on Gradescope."""

import pytest

from autograder.course.config import open_course
from autograder.gradescope.run import main
from tests.examples.classes import CLASSES, MAXIMUM
from tests.gradescope.container import submit, unpack, valid_results
from tests.support import cli, grades, results, save


@pytest.fixture(params=CLASSES)
def graded(request, tmp_path_factory):
    """The example's kind, and a course in which it has been bundled and its class graded."""
    kind = request.param
    if kind == "lab":
        pytest.importorskip("sklearn")
    course = save(tmp_path_factory.mktemp(kind), {"grading_config.yaml": "seed: for tests\n"})
    cli(course, "new", "work", "--like", kind)
    for student, (files, _) in CLASSES[kind].items():
        save(course / "class" / student, files)
    cli(course, "grade", "work", "class", "--out", "graded", "--jobs", 1)
    cli(course, "bundle", "work")
    return kind, course


def scores(results):
    return {test["name"]: test["score"] for test in results["tests"] if test.get("max_score")}


def test_a_batch_and_gradescope_give_the_deserved_scores(graded):
    kind, course = graded
    container = unpack(course / "dist/work-gradescope.zip", course / "autograder")
    for student, (files, lost) in CLASSES[kind].items():
        row, in_batch = grades(course / "graded")[student], results(course / "graded", student)
        assert float(row["total"]) == MAXIMUM[kind] - sum(lost.values()), row
        submit(container, files)
        assert main(container) == 0
        online = valid_results(container)
        assert online["score"] == in_batch["score"] == float(row["total"])
        assert scores(online).items() <= scores(in_batch).items()
        assert online.get("leaderboard") == in_batch.get("leaderboard")
        assert bool(online.get("leaderboard")) == (kind == "leaderboard")


def test_new_adds_its_settings_to_an_empty_list_of_assignments(tmp_path):
    save(tmp_path, {"grading_config.yaml": "seed: for tests\nassignments: {}\n"})
    cli(tmp_path, "new", "work", "--like", "leaderboard")
    assert open_course(tmp_path).settings("work").leaderboard == {"accuracy": "desc"}


def test_right_figures_are_drawn_only_when_asked_for(tmp_path):
    pytest.importorskip("sklearn")
    course = save(tmp_path, {"grading_config.yaml": "seed: for tests\n"})
    cli(course, "new", "work", "--like", "lab")
    save(course, {"class/student-a.py": (course / "solutions/work/work.py").read_text()})

    def drawn(*options):
        cli(course, "grade", "work", "class", "--out", "graded", "--jobs", 1, *options)
        page = (course / "graded/students/student-a/feedback.html").read_text()
        return "data:image/png" in page, grades(course / "graded")["student-a"]["total"]

    (before, total), after = drawn(), drawn("--pictures")
    assert (before, after) == (False, (True, total))
