"""No mark, override or page outlives the work or the student that it was about."""

import shutil

import pytest

import autograder
from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.settling import doubt_groups
from tests import lms
from tests.support import change, cli, grades, rows, save, tiny

CONFIG, OVERRIDES = "grading_config.yaml", "student,question,score,reason\n"
A, B = (lms.student_id("canvas", student) for student in ("student-a", "student-b"))
WORK = {"tiny.py": tiny()}

pytestmark = pytest.mark.usefixtures("pool")


def grade(course, path="class.zip", *options):
    return cli(course, "grade", "tiny", path, "--out", "out", "--jobs", 1, *options)


@pytest.fixture(scope="module")
def first_run(recorded_course, tmp_path_factory):
    """From Canvas: student-a handed in late, and student-b has not yet."""
    course = shutil.copytree(recorded_course, tmp_path_factory.mktemp("first") / "course")
    change(course / CONFIG, "  tiny:", "  tiny:\n    due: 2030-01-14")
    lms.download("canvas", course / "class.zip", {"student-a": WORK}, due=lms.late(hours=-24))
    grade(course, "class.zip", "--roster", lms.roster("canvas", course / "roster.csv", ["student-a", "student-b"]))  # fmt: skip
    return course


@pytest.fixture
def course(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "course")


def waiting(course):
    with GradingFolder(course / "out").open() as store:
        members = [member for group in doubt_groups(store) for member in group.members]
    return {
        m.student.person.id: (m.found.decision.target.subject,) for m in members if m.found.decision
    }


def test_a_zero_for_missing_work_follows_the_student_to_their_new_id(course):
    save(course, {"out/overrides.csv": OVERRIDES + "student-b,total,0,Nothing handed in\n"})
    lms.download("canvas", course / "class.zip", {"student-a": WORK, "student-b": WORK})
    output = grade(course)
    assert waiting(course) == {B: ("total",)}
    assert "not in this one" not in output
    assert f"Moved: {B}, total: – -> 8" in output


def test_marks_from_the_browser_survive_another_kind_of_download(course):
    with GradingFolder(course / "out").open() as store:
        store.decisions.save({DecisionTarget("mark", A, "why"): 0}, "marker-a", 1.5)
    GradingFolder(course / "out").gradebook()
    save(course, {"class/student-a/tiny.py": tiny()})
    assert "Ran 0 in" in grade(course, "class")
    assert grades(course / "out")["student-a"]["total"] == "9.5"
    assert [path.name for path in (course / "out/students").iterdir()] == ["student-a"]


def test_a_penalty_set_by_hand_waits_once_an_extension_is_given(course):
    save(course, {"out/overrides.csv": OVERRIDES + f"{A},penalty,2,A day late\n"})
    grade(course)
    assert (grades(course / "out")[A]["total"], waiting(course)) == ("6", {})
    save(course, {"extensions.csv": "student,days\nStudent A,3\n"})
    grade(course)
    assert waiting(course) == {A: ("penalty",)}


def test_a_mark_given_after_the_total_was_set_is_flagged(course):
    save(course, {"out/overrides.csv": OVERRIDES + f"{A},total,5,Appeal\n{A},double,1,Ditto\n"})
    assert autograder.load_grades(course / "out").loc[A, "flags"] == ""
    save(course, {"out/marks.csv": f"student,question,score\n{A},why,2\n"})
    flags = autograder.load_grades(course / "out").loc[A, "flags"]
    assert "A score for why was given after the total set by staff (5)" in flags
    assert "1 settled, 0 waiting" in cli(course, "confirm", "out", "--all")


def test_a_row_typed_before_the_student_was_known_waits(course):
    save(course, {"out/overrides.csv": OVERRIDES + "student-c,total,0,Nothing handed in\n"})
    save(course, {"class/student-a/tiny.py": tiny(), "class/student-c.pdf": "%PDF"})
    grade(course, "class")
    assert waiting(course) == {"student-c": ("total",)}


def test_pages_go_with_the_submission_and_the_mark_returns_with_it(course):
    save(course, {"out/marks.csv": f"student,question,score\n{A},why,2\n"})
    lms.download("canvas", course / "part.zip", {"student-b": {"a.pdf": b"%PDF"}})
    assert "but none in this one (1): student-a" in grade(course, "part.zip")
    assert [path.name for path in (course / "out/students").iterdir()] == [B]
    grade(course)
    assert (grades(course / "out")[A]["total"], waiting(course)) == ("10", {})


def test_an_older_extension_does_not_make_work_late(course):
    due = "due: 2030-01-17\n    late: {percent_per_day: 10}"
    change(course / CONFIG, "due: 2030-01-14", due)
    save(course, {"extensions.csv": "student,due\nStudent A,2030-01-14\n"})
    lms.download("gradescope", course / "class.zip", {"student-a": WORK}, assignment="tiny")
    assert "The later date is used" in grade(course)
    assert rows(course / "out/grades.csv")[0]["total"] == "8"


def test_the_report_counts_overrides_and_only_the_marked_points(course):
    save(course, {"out/overrides.csv": OVERRIDES + f"{A},double,1,Copied from the board\n"})
    assert "5 / 8   graded    double" in grade(course)
    report = (course / "out/report.html").read_text()
    assert "<b>5</b>mean, of 8" in report


def test_a_pair_leaves_the_similarity_page_when_its_work_is_replaced(course):
    steps = (f"x = x + len(str([{n}] * {n})) * 0 - min(x.size, {n}) % 1" for n in range(1, 9))
    steps = [
        *steps,
        "x = np.array([v if v > -1e99 else None for v in x.tolist()]).reshape(x.shape)",
    ]
    steps += [
        "assert {k: (k, -k) for k in range(3)}.keys() >= {0} and not isinstance(x, (str, int))"
    ]
    copied = tiny("return 2 * x", "\n    ".join([*steps, "return 2 * x"]))
    save(course / "class", {"student-a.py": copied, "student-b.py": copied})
    grade(course, "class", "--similarity")
    pages = [course / "out/similarity.html", course / "out/report.html"]
    assert "Student B" in pages[0].read_text() and "have similar code" in pages[1].read_text()
    save(course / "class", {"student-b.py": tiny()})
    grade(course, "class")
    assert (
        "Student B" not in pages[0].read_text() and "have similar code" not in pages[1].read_text()
    )


def test_scores_follow_a_file_outside_the_assignments_folder(course):
    table = save(course, {"inputs.txt": "1 2 3"}) / "inputs.txt"
    reading = f"__import__('numpy').loadtxt({str(table)!r})"
    change(course / "solutions/tiny/checks.py", "rng.uniform(1, 2, 9)", reading)
    save(course, {"class/student-a.py": tiny("return 2 * x", "return 2 * abs(x)")})
    grade(course, "class")
    table.write_text("1 -2 3")
    assert "Moved: student-a, double: 4 -> 1" in grade(course, "class")
