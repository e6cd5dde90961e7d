import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.gradescope.container import submissions, submit, unpack, valid_results
from tests.support import ROOT, change, cli, grades, save, tiny, visible

as_root = os.geteuid() == 0


@pytest.fixture(scope="module")
def container():
    # Open to every user, as /autograder is, so that only the grader's own steps protect it.
    with tempfile.TemporaryDirectory() as temporary:
        os.chmod(temporary, 0o755)
        cli(ROOT, "bundle", "svm", "--out", temporary)
        yield unpack(Path(temporary, "svm-gradescope.zip"), Path(temporary, "autograder"))


def run(root, files, metadata="", python=sys.executable, **environment):
    submit(root, files, metadata)
    subprocess.run(
        [root / "run_autograder"],
        cwd=root,
        env={**os.environ, "AUTOGRADER_PYTHON": python, **environment},
    )
    return valid_results(root)


def bundled(course):
    cli(course, "bundle", "tiny")
    return unpack(course / "dist/tiny-gradescope.zip", course / "autograder")


@pytest.mark.parametrize("name", submissions(""))
def test_deserved_scores(container, name):
    files, score = submissions(container)[name]
    results = run(container, files)
    assert results["score"] == score
    assert sum(test.get("max_score", 0) for test in results["tests"]) == 90


@pytest.mark.skipif(not as_root, reason="only root can become another user")
@pytest.mark.parametrize("name", ["libraries", "snooping"])
def test_another_user_stands_in_for_landlock(container, name):
    files, score = submissions(container)[name]
    results = run(container, files, AUTOGRADER_SANDBOX="no-landlock")
    assert (results["score"], results["extra_data"]["not_enforced"]) == (score, ["shared"])


def test_students_see_public_checks_with_hints_and_hear_of_hidden_ones(container):
    results = run(container, submissions(container)["wrong"][0], {})
    assert "mean of the losses" in visible(results)
    assert "Hidden checks, worth 67.5 of the 90 points" in results["output"]
    assert "Points on both sides" not in visible(results)
    assert {t["visibility"] for t in results["tests"] if "hidden" in t["name"]} == {
        "after_published"
    }


def test_a_broken_grader_still_leaves_a_valid_file(container):
    results = run(container, {}, python="/bin/false")
    assert results["extra_data"]["status"] == "grader_error"
    assert "not your fault" in results["output"]


def test_the_self_test_passes_only_for_a_working_image(container):
    def self_test(*prelude):
        code = "; ".join(
            [
                *prelude,
                "from autograder.gradescope.run import *",
                f"sys.exit(main(Path({str(container)!r}), True))",
            ]
        )
        return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)

    assert "earns all 90 points" in self_test().stdout
    assert self_test("import sys", "sys.executable = '/bin/false'").returncode == 1


def test_its_own_deadline_keeps_what_was_earned(course):
    change(
        course / "grading_config.yaml",
        "0.4",
        "900",
        "  tiny:",
        "  tiny:\n    gradescope_minutes: 0.15",
    )
    slow = tiny("return np.sum(double(x))", "while len(x) > 3: pass\n    return np.sum(double(x))")
    submit(root := bundled(course), {"tiny.py": slow})
    subprocess.run([sys.executable, "-m", "autograder.gradescope.run", root], check=True)
    results = valid_results(root)
    assert results["score"] == 5
    assert "ran out of time" in results["tests"][-1]["output"]


def attempt(day, score, **more):
    return {
        "submission_time": f"2030-01-{day:02}T10:00:00.000000-08:00",
        "score": score,
        "autograder_error": False,
        **more,
    }


def test_the_attempt_limit(course):
    change(course / "grading_config.yaml", "  tiny:", "  tiny:\n    attempts: 2")
    root = bundled(course)
    free = [
        attempt(2, 0, autograder_error=True),
        attempt(3, 0, results={"extra_data": {"status": "no_code"}}),
        attempt(20, 1),
    ]
    metadata = {
        "created_at": "2030-01-10T10:00:00.123456-08:00",
        "users": [],
        "previous_submissions": [attempt(4, "3.5"), *free],
    }
    results = run(root, {"tiny.py": tiny()}, metadata)
    assert (results["score"], results["output"][-20:]) == (8, " was attempt 2 of 2.")
    metadata["previous_submissions"] += [attempt(1, 6.0, results=None), attempt(5, 7)]
    results = run(root, {"tiny.py": tiny()}, metadata)
    assert results["score"] == 3.5
    assert "3.5" not in visible(results)


def test_the_late_policy_is_the_same_as_locally(course):
    from tests import lms

    change(
        course / "grading_config.yaml",
        "  tiny:",
        "  tiny:\n    due: 2030-01-15 23:59\n    late: {percent_per_day: 25, grace_minutes: 30}",
    )
    save(
        course,
        {"extensions.csv": "student,days,reason\nstudent-d@example.edu,2,a private matter\n"},
    )
    root = bundled(course)
    assert b"private matter" not in (root / "source/extensions.json").read_bytes()
    times = {
        "student-a": lms.late(hours=11),
        "student-b": lms.late(hours=12),
        "student-c": lms.late(days=2),
        "student-d": lms.late(days=3),
    }
    lms.download(
        "gradescope", course / "class.zip", {s: {"tiny.py": tiny()} for s in times}, times, "tiny"
    )
    cli(course, "grade", "tiny", "class.zip", "--out", "out")
    assert [row["total"] for row in grades(course / "out").values()] == ["8", "6", "4", "6"]

    def score(time, *users):
        metadata = {
            "created_at": time.isoformat(),
            "users": users,
            "assignment": {"due_date": "2030-01-15T15:59:00.000000-08:00"},
        }
        return run(root, {"tiny.py": tiny()}, metadata)["score"]

    assert [score(time, {"email": lms.email(s)}) for s, time in times.items()] == [8, 6, 4, 6]
    extended = {
        "email": "student-e@example.edu",
        "assignment": {"due_date": "2030-01-19T15:59:00.000000-08:00"},
    }
    assert score(lms.late(days=3), {"email": "student-a@example.edu"}, extended) == 8


def test_bundles_are_reproducible_and_hold_only_their_own_assignment(container, course):
    cli(course, "bundle", "tiny", "--out", "first")
    for cached in (course / ".autograder").glob("*.key"):
        cached.unlink()
    cli(course, "bundle", "tiny", "--out", "second")
    for name in ("tiny-handout.zip", "tiny-gradescope.zip"):
        assert (course / "first" / name).read_bytes() == (course / "second" / name).read_bytes()
    with zipfile.ZipFile(container.parent / "svm-gradescope.zip") as archive:
        assert not [name for name in archive.namelist() if "solutions" in name or "density" in name]
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o777 == 0o755
            assert archive.read(name).startswith(b"#!") and b"\r" not in archive.read(name)


@pytest.mark.skipif(not as_root, reason="only root can become another user")
def test_student_code_is_not_root(course):
    results = run(
        bundled(course),
        {"tiny.py": tiny("return 2 * x", "return 2 * x * (__import__('os').getuid() > 0)")},
    )
    assert results["score"] == 8
