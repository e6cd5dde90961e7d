"""`pull` and `push` against a loopback Canvas."""

import contextlib
import shutil
from types import SimpleNamespace

import pytest

from autograder.lms.systems.canvas import client
from autograder.lms.systems.canvas.api import CanvasAssignment
from tests.lms.canvas_server import Canvas
from tests.lms.course import CONFIG, DUE, HALF, RIGHT, at, grade, make_course, override
from tests.support import change, cli, grades, save

REQUEST = "<script>alert(1)</script> \x1b[2J Please look at summed again."
EXPECTED = {"a": 8, "b": 6.4, "c": 8, "d": 4, "e": 4, "f": 8, "g": None, "h": None}


@contextlib.contextmanager
def canvas_class(course, **settings):
    """a is on time, b is 2 days late, and c has an extension. d and e are a group, f handed in
    twice, g is excused, and h handed in nothing."""
    with Canvas(now="2024-01-20T12:00:00Z") as canvas, pytest.MonkeyPatch.context() as patch:
        work = canvas.add_assignment(
            "HW 1", points=8, due_at=DUE.isoformat(), group_category_id=1, **settings
        )
        users = {letter: canvas.add_student(f"student-{letter}") for letter in EXPECTED}
        canvas.add_group("Team 1", [users["d"], users["e"]])
        canvas.set_late_policy(25)
        work.extend([users["c"]], at(days=3).isoformat())
        work.submit(canvas.add_test_student(), {"tiny.py": RIGHT}, at=at(hours=-9).isoformat())
        attempts = [("a", RIGHT, -1), ("b", RIGHT, 30), ("c", RIGHT, 50), ("d", HALF, -1)]
        for letter, code, hours in [*attempts, ("f", HALF, -5), ("f", RIGHT, -2)]:
            work.submit(users[letter], {"tiny.py": code}, at=at(hours=hours).isoformat())
        work.excuse(users["g"])
        place = f"url: '{canvas.url}', course: {canvas.course_id}"
        config = f"{CONFIG}canvas: {{{place}, assignments: {{tiny: {work.id}}}}}\n"
        save(course, {"grading_config.yaml": config})
        patch.setenv("CANVAS_TOKEN", canvas.token)
        patch.setattr(client, "PAUSES", (0, 0, 0))

        def run(*arguments, **options):
            said = cli(course, *arguments, **options)
            assert canvas.token not in said and "\x1b" not in said
            return " ".join(said.split())

        def ours(letter):
            comments = work.submission(users[letter])["submission_comments"]
            return [comment for comment in comments if comment["author_id"] == canvas.teacher]

        yield SimpleNamespace(
            canvas=canvas,
            work=work,
            users=users,
            course=course,
            run=run,
            push=lambda *options, **named: run("push", "graded", "--yes", *options, **named),
            scores=lambda: {k: work.submission(user)["score"] for k, user in users.items()},
            comments=ours,
        )
        assert not canvas.leaks()
        files = (path for path in course.rglob("*") if path.is_file())
        assert not any(canvas.token.encode() in path.read_bytes() for path in files)


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    with canvas_class(make_course(tmp_path_factory.mktemp("course"))) as week:
        week.run("pull", "tiny", "--out", "work")
        grade(week.course, "work")
    return week.course


@pytest.fixture
def week(graded_course, tmp_path):
    """The class, pulled and graded, with nothing pushed."""
    course = shutil.copytree(graded_course, tmp_path / "course", ignore=lambda *_: ["work"])
    with canvas_class(course) as week:
        yield week


def test_a_whole_week(tmp_path):
    with canvas_class(make_course(tmp_path)) as week:
        canvas, work, users = week.canvas, week.work, week.users
        canvas.throttle(403, skip=1)
        canvas.throttle(429, method="PUT", skip=1, times=2)
        week.run("pull", "tiny", "--out", "work")
        grade(tmp_path, "work")
        said = week.run("push", "graded", input="y\n")
        assert "no grade -> 6.4, no late deduction by Canvas" in said
        assert week.scores() == EXPECTED and work.submission(users["g"])["excused"]
        assert not any(row["flags"] for row in grades(tmp_path / "graded").values())
        assert [len(week.comments(letter)) for letter in users] == [1] * 6 + [0, 0]
        (attached,) = week.comments("b")[0]["attachments"]
        assert b"2 days late" in canvas.contents[attached["id"]]

        work.comment(users["d"], REQUEST)
        work.submit(users["a"], {"tiny.py": HALF}, at=at(hours=-0.5).isoformat())
        downloads = len(canvas.requests("GET", server="files"))
        assert "New files: 1." in week.run("pull", "tiny", "--out", "work")
        assert len(canvas.requests("GET", server="files")) == downloads + 1
        grade(tmp_path, "work")
        assert "summed, " in week.run("regrades", "graded")
        assert "0 open" in week.run("regrades", "graded", "--reply", "1", "It returns 0.")
        # Canvas no longer calls b late, but the penalty is ours and stays. a did better before.
        assert "Nothing to send for 1, held until" in week.push()
        assert week.scores() == EXPECTED
        assert "About your request: It returns 0." in week.comments("d")[1]["comment"]
        assert [len(week.comments(letter)) for letter in "abcdef"] == [1, 1, 1, 2, 1, 1]


@pytest.mark.parametrize("options", [{"input": "n\n"}, {"input": "", "status": 1}])
def test_nothing_is_sent_without_a_yes(week, options):
    assert "6 to change" in week.run("push", "graded", **options)
    assert "6 to change" in week.push("--dry-run")
    assert {request.method for request in week.canvas.log} == {"GET"}


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ({"method": "PUT", "skip": 2}, 1),
        ({"method": "PUT", "skip": 2, "after_write": True}, 0),  # reading back shows it arrived
        ({"method": "PUT", "skip": 1, "status": 401, "times": 3}, 1),
        ({"method": "POST", "skip": 3}, 1),
        ({"skip": 14, "times": 12, "status": 503, "after_write": True}, 1),
    ],
)
def test_a_push_that_fails_half_way_is_finished_by_the_next(week, fault, status):
    week.canvas.fail(**fault)
    week.push(status=status)
    week.push()
    assert week.scores() == EXPECTED
    assert [len(week.comments(letter)) for letter in "abcdef"] == [1] * 6
    writes = len(week.canvas.requests("PUT"))
    assert "0 to change" in week.push() and len(week.canvas.requests("PUT")) == writes


def test_a_grade_sent_just_before_an_interrupt_is_known_to_be_ours(week, monkeypatch):
    def interrupted(self, user, values, update=CanvasAssignment.update):
        update(self, user, values)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(CanvasAssignment, "update", interrupted)
        week.push(status=1)
    assert week.scores()["a"] == 8
    override(week.course, "student-a,total,7")
    week.push()
    assert week.scores() == {**EXPECTED, "a": 7}


def test_what_someone_entered_in_canvas_stays(week):
    week.work.grade(week.users["a"], 5)
    week.work.set_status(week.users["b"], "none")
    said = week.push()
    assert "set the grade to 5 in Canvas, and ours is 8" in said and "as not late" in said
    week.work.grade(week.users["c"], 1)
    week.work.grade(week.users["f"], None)
    override(week.course, "student-c,total,7")
    week.push()
    assert week.scores() == {**EXPECTED, "a": 5, "b": None, "c": 1, "f": None}
    assert not week.comments("a")
    week.push("--replace", "student-a", "--replace", "student-b")
    assert week.scores() == {**EXPECTED, "c": 1, "f": None}


def test_the_zero_that_canvas_gave_while_work_was_missing_is_replaced(week):
    for letter, grader in [("a", week.canvas.ta), ("b", None)]:
        state = week.work._state(week.users[letter])  # the server has no missing-work policy
        state.entered_score, state.grader_id, state.grade_is_current = 0, grader, False
    week.push()
    assert week.scores() == {**EXPECTED, "a": 0}


def test_a_grade_entered_during_the_preview_stays(week, monkeypatch):
    monkeypatch.setattr("click.confirm", lambda question: week.work.grade(week.users["a"], 5))
    assert "Left alone" in week.run("push", "graded", status=1)
    assert week.scores() == {**EXPECTED, "a": 5}


def test_changes_in_canvas_since_the_pull_hold_a_student_back(week):
    week.work.submit(week.users["a"], {"tiny.py": HALF}, at=at(hours=1).isoformat())
    week.work.extend([week.users["b"]], at(days=2).isoformat())
    week.work.extend([week.users["f"]], "2999-01-01T00:00:00Z")
    week.work.grade(week.users["g"], None)
    said = week.push()
    assert "no longer excused" in said and not week.work.submission(week.users["g"])["excused"]
    assert all(cause in said for cause in ("newer work", "deadline has moved", "hidden results"))
    assert week.scores() == {**EXPECTED, "a": None, "b": None, "f": None}
    assert not any(map(week.comments, "abf"))


def test_a_group_gets_one_grade_or_none(week):
    override(week.course, "student-d,total,1")
    assert "Canvas gives a group one grade" in week.push()
    assert week.scores() == {**EXPECTED, "d": None, "e": None}
    week.work.settings["grade_group_students_individually"] = True
    week.push()
    assert week.scores() == {**EXPECTED, "d": 1}


def test_an_excusal_and_a_zero_are_sent(week):
    override(week.course, "student-e,total,EX", "student-h,total,0")
    week.push()
    assert week.scores() == {**EXPECTED, "e": None, "h": 0}
    assert week.work.submission(week.users["e"])["excused"]


def test_without_a_policy_of_ours_canvas_takes_its_own_penalty(week):
    change(week.course / "grading_config.yaml", "percent_per_day: 10, max_days: 3", "")
    week.run("pull", "tiny", "--out", "work")
    grade(week.course, "work")
    week.push()
    assert week.scores() == {**EXPECTED, "b": 4}
    assert "0 to change" in week.push()


def test_other_points_in_canvas(week):
    week.work.settings["points_possible"] = 100
    assert "worth 100 points, but these grades are out of 8" in week.push(status=1)
    week.push("--scale")
    assert week.scores()["b"] == 80


@pytest.mark.parametrize(
    "command", [("pull", "tiny", "--out", "work"), ("push", "graded", "--yes")]
)
def test_a_wrong_token_course_or_assignment(week, monkeypatch, command):
    path, canvas = week.course / "grading_config.yaml", week.canvas
    right = path.read_text()
    for old, new, cause in [
        (f"course: {canvas.course_id}", "course: 9", "in course 9"),
        (f"tiny: {week.work.id}", "tiny: 9", "no assignment 9"),
        (f"tiny: {week.work.id}", "other: 9", "does not say where 'tiny' is"),
        (canvas.url, "ftp://127.0.0.1", "plain https://"),
    ]:
        path.write_text(right.replace(old, new))
        assert cause in week.run(*command, status=1)
    path.write_text(right)
    for token, cause in [("wrong", "refused the token in CANVAS_TOKEN"), ("", "is not set")]:
        monkeypatch.setenv("CANVAS_TOKEN", token)
        assert cause in week.run(*command, status=1)
    assert {r.method for r in canvas.log} == {"GET"} and not (week.course / "work").exists()


def test_a_pull_that_was_cut_off_cannot_be_graded_and_carries_on(week):
    week.canvas.fail("GET", "/files/", skip=3, times=3)
    assert "could not be fetched" in week.run("pull", "tiny", "--out", "work", status=1)
    assert "did not finish" in week.run("grade", "tiny", "work", "--out", "graded", status=1)
    fetched = len(list((week.course / "work/files").iterdir()))
    assert fetched and f"New files: {6 - fetched}." in week.run("pull", "tiny", "--out", "work")
    assert "holds other files" in week.run("pull", "tiny", "--out", "solutions", status=1)


def test_grades_from_a_download_can_be_pushed(week):
    def download(letter, older_by=0):
        user = week.users[letter]
        file = week.work.submission(user)["attachments"][0]["id"] - older_by
        return f"{letter}student_{user}_{file}_tiny.py"

    save(week.course / "download", dict.fromkeys([download("a"), download("f", 1)], HALF))
    week.run("grade", "tiny", "download", "--out", "other", "--jobs", "1")
    assert "Canvas has newer work" in week.run("push", "other", "--yes")
    assert week.scores() == {**dict.fromkeys(EXPECTED), "a": 4}


def test_grades_go_out_but_hidden_checks_wait_for_a_classmates_extension(week):
    def pages():
        files = (comment["attachments"][0]["id"] for comment in week.comments("d"))
        return [b"Many numbers" in week.canvas.contents[file] for file in files]

    week.work.extend([week.users["h"]], "2999-01-01T00:00:00Z")
    assert "leave out the hidden checks" in week.push()
    assert week.scores() == EXPECTED and pages() == [False]
    week.work.extend([week.users["h"]], at(days=1).isoformat())
    week.push()
    assert pages() == [False, True]


def test_canvas_takes_no_penalty_within_an_extension_of_ours(week):
    change(week.course / "grading_config.yaml", "percent_per_day: 10, max_days: 3", "")
    save(week.course, {"extensions.csv": "student,days\nstudent-b,2\n"})
    week.work.extend([week.users["h"]], "2999-01-01T00:00:00Z")
    week.run("pull", "tiny", "--out", "work")
    grade(week.course, "work")
    week.push()
    assert week.scores() == {**EXPECTED, "b": 8}
    assert "their extension is still open" in week.run("term", "graded", "--out", "term.csv")


def test_grades_do_not_go_to_another_assignment(week):
    other = week.canvas.add_assignment("HW 2", points=8, due_at=DUE.isoformat())
    change(week.course / "grading_config.yaml", f"tiny: {week.work.id}", f"tiny: {other.id}")
    assert "it is another assignment" in week.push(status=1)
    assert not week.canvas.requests("PUT")
