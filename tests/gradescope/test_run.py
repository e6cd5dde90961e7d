"""The zip's run_autograder, in a folder laid out as Gradescope's container."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
import yaml

from autograder.gradescope.run import main
from tests import lms
from tests.gradescope.container import submissions, submit, unpack, valid_results
from tests.support import (
    ROOT,
    change,
    cli,
    grades,
    save,
    tiny,
    tiny_course,
    visible,
)

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
RIGHT, HALF = {"tiny.py": tiny()}, {"tiny.py": tiny("np.sum(double(x))", "0")}
LONE_PDF = {"tiny.pdf": b"%PDF-1.4"}


@pytest.fixture(scope="module")
def container():
    # Open to every user, as /autograder is, so that only the grader's own steps protect it.
    with tempfile.TemporaryDirectory() as temporary:
        os.chmod(temporary, 0o755)
        cli(ROOT, "bundle", "svm", "--out", temporary, "--public-seed")
        yield unpack(Path(temporary, "svm-gradescope.zip"), Path(temporary, "autograder"))


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """A course with a limit on attempts and a deadline, what `bundle` said, and its container."""
    course = tiny_course(tmp_path_factory.mktemp("strict"))
    rules = """  tiny:
    attempts: 3
    hidden_visibility: visible
    limits: {memory_mb: 64}
    due: 2030-01-15 23:59
    late: {percent_per_day: 12.5, grace_minutes: 30}"""
    change(course / "grading_config.yaml", "  tiny:", rules)
    save(
        course,
        {"extensions.csv": "student,days,reason\nstudent-d@example.edu,2,a private matter\n"},
    )
    said = cli(course, "bundle", "tiny")
    return course, said, unpack(course / "dist/tiny-gradescope.zip", course / "autograder")


@pytest.fixture
def no_diagnoses(monkeypatch):
    """Skip the diagnoses, which change no score and take most of a wrong answer's time."""
    monkeypatch.setattr("autograder.debugging.needs_diagnosis", lambda result: False)


def run(root, files, metadata=None):
    """Run the grader in this process, which saves its start-up."""
    submit(root, files, metadata or {"created_at": "2030-01-01T10:00:00-08:00"})
    assert main(root) == 0
    return valid_results(root)


def run_script(root, files, python=sys.executable):
    submit(root, files)
    environment = {**os.environ, "AUTOGRADER_PYTHON": python}
    subprocess.run([root / "run_autograder"], cwd=root, env=environment)
    return valid_results(root)


def bundled(course):
    cli(course, "bundle", "tiny")
    return unpack(course / "dist/tiny-gradescope.zip", course / "autograder")


@pytest.mark.parametrize("name", ["right", "snooping", "libraries", "empty"])
def test_deserved_scores(container, name, no_diagnoses):
    files, score = submissions(container)[name]
    results = run(container, files)
    assert results["score"] == score
    assert sum(test.get("max_score", 0) for test in results["tests"]) == 90


@pytest.mark.parametrize(
    "fault",
    [
        "while True: pass",
        "import ctypes; ctypes.string_at(0)",
        "return [np.ones(10**6) for _ in range(999)]",
    ],
    ids=["looping", "crashing", "hoarding"],
)
def test_a_fault_costs_one_question(strict, fault, request):
    if "np.ones" in fault:  # each diagnosis would fill the memory again
        request.getfixturevalue("no_diagnoses")
    results = run(strict[2], {"tiny.py": tiny("return np.sum(double(x))", fault)})
    assert [test["score"] for test in results["tests"] if "score" in test] == [1, 3, 0, 0]
    assert results["score"] == 4


@as_root
@pytest.mark.parametrize("name", ["libraries", "snooping"])
def test_another_user_stands_in_for_landlock(container, name, monkeypatch, capsys, no_diagnoses):
    monkeypatch.setenv("AUTOGRADER_SANDBOX", "no-landlock")
    files, score = submissions(container)[name]
    results = run(container, files)
    assert (results["score"], results["extra_data"]["not_enforced"]) == (score, ["shared"])
    assert "Not enforced: " in capsys.readouterr().out


def test_the_script_shows_public_checks_with_hints_and_tells_of_hidden_ones(container):
    files, score = submissions(container)["wrong"]
    results = run_script(container, files)
    assert results["score"] == score
    assert "mean of the losses" in visible(results)
    assert "Hidden checks, worth 67.5 of the 90 points" in results["output"]
    assert "Points on both sides" not in visible(results)
    later = {t["visibility"] for t in results["tests"] if "hidden" in t["name"]}
    assert later == {"after_published"}


def test_a_broken_grader_still_leaves_a_valid_file(container):
    results = run_script(container, {}, python="/bin/false")
    assert results["extra_data"]["status"] == "grader_error"
    assert "not your fault" in results["output"]


def test_a_fault_of_the_grader_takes_no_score_away(strict, monkeypatch, no_diagnoses):
    attempts = attempts_in_turn(strict[2], HALF, RIGHT)
    assert next(attempts)["score"] == 4
    monkeypatch.setattr(sys, "executable", "/bin/false")
    failed = next(attempts)
    assert (failed["score"], failed["extra_data"]["status"]) == (4, "grader_error")
    assert failed["output"].startswith("Not graded") and "last graded attempt" in failed["output"]
    assert not any("score" in test for test in failed["tests"])


@pytest.mark.parametrize(("size", "at_once"), [(3, True), (9, False)], ids=["public", "hidden"])
def test_the_student_reads_that_staff_will_look(course, no_diagnoses, size, at_once):
    answer = f"return 2 * x if len(x) != {size} else open('/etc/passwd')"
    results = run(bundled(course), {"tiny.py": tiny("return 2 * x", answer)})
    assert "staff will look at double" in json.dumps(results)
    assert ("staff will look" in visible(results)) == at_once


def test_the_self_test_passes_only_for_a_working_image(strict, monkeypatch, capsys):
    assert main(strict[2], self_test=True) == 0
    assert "earns all 8 points" in capsys.readouterr().out
    monkeypatch.setattr(sys, "executable", "/bin/false")
    assert main(strict[2], self_test=True) == 1
    monkeypatch.setitem(sys.modules, "numpy", None)
    monkeypatch.setattr("autograder.gradescope.self_test.grade", None)
    assert main(strict[2], self_test=True) == 1
    assert "This image cannot import numpy" in capsys.readouterr().out


def test_its_own_deadline_keeps_what_was_earned(course, capsys):
    limit = "  tiny:\n    gradescope_minutes: 0.05"
    change(course / "grading_config.yaml", "0.4", "900", "  tiny:", limit)
    slow = tiny(
        "return np.sum(double(x))",
        "sum(range(10**12 * (len(x) > 3)))\n    return np.sum(double(x))",
    )
    results = run(bundled(course), {"tiny.py": slow})
    assert results["score"] == 5
    assert "ran out of time" in results["extra_data"]["for_staff"][0]
    assert "For staff: summed: The grader ran out of time" in capsys.readouterr().out
    assert "hidden" not in {test["visibility"] for test in results["tests"]}


def test_a_time_limit_that_gradescope_does_not_offer(course):
    change(course / "grading_config.yaml", "  tiny:", "  tiny:\n    gradescope_minutes: 60")
    assert "40 minutes at most" in cli(course, "bundle", "tiny", status=1)
    assert not (course / "dist").exists()
    cli(course, "build")  # a course that never uses Gradescope goes on working


def test_a_wrong_answer_is_diagnosed(strict):
    results = run(strict[2], {"tiny.py": tiny("np.sum(double(x))", "np.mean(double(x))")})
    failed = [test for test in results["tests"] if test["status"] == "failed"]
    assert len(failed) == 2
    for test in failed:
        (line,) = (d for d in test["extra_data"]["diagnosis"] if d["kind"] == "line")
        assert line["code"] == "return np.mean(double(x))"
    assert "np.sum" not in json.dumps(results)


def attempts_in_turn(root, *submitted):
    """Yield each attempt's results. As on Gradescope, only the latest earlier results are given."""
    earlier = []
    for day, files in enumerate(submitted, 1):
        time = f"2030-01-{day:02}T10:00:00.123456-08:00"
        results = run(root, files, {"created_at": time, "previous_submissions": earlier})
        earlier = [{k: v for k, v in attempt.items() if k != "results"} for attempt in earlier]
        earlier.append({"submission_time": time, "score": results["score"], "results": results})
        yield results


def exported(course, results, time):
    """Grade Gradescope's export of a right submission that has these results there."""
    record = {":submitters": [{":email": "student-a@example.edu"}], ":created_at": time}
    record |= {":score": results["score"], ":results": results, ":history": []}
    files = {"submission_metadata.yml": yaml.dump({"submission_1": record}).encode()}
    lms.save(course / "export.zip", {**files, "submission_1/tiny.py": tiny()})
    out = Path(tempfile.mkdtemp(dir=course))
    cli(course, "grade", "tiny", "export.zip", "--out", out, "--jobs", "1")
    return out, grades(out)["student-a@example.edu"]


def test_an_attempt_without_code_stays_free(strict, no_diagnoses):
    course, _, root = strict
    every = list(attempts_in_turn(root, HALF, HALF, LONE_PDF, RIGHT, RIGHT, LONE_PDF, HALF))
    assert [results["score"] for results in every] == [4, 4, 0, 8, 8, 8, 8]
    assert every[2]["output"].endswith("did not count as an attempt. You have used 2 of 3.")
    assert ["replaces your earlier score" in r["output"] for r in every[1:3]] == [False, True]
    assert every[3]["output"].endswith("This was attempt 3 of 3.")
    assert every[-1]["tests"] == every[3]["tests"] and "was not graded" in every[-1]["output"]

    out, row = exported(course, {**every[-1], "score": 4}, lms.ON_TIME)
    assert "over the limit, and let an earlier attempt's 4 stand" in row["flags"]
    said = cli(course, "export", out, "--to", "csv", "--out", "final.csv", "--auto-only")
    assert "No score exported for 1, held" in said


def late_run(root, time, *users, due="2030-01-15T15:59:00.000000-08:00"):
    metadata = {"created_at": time.isoformat(), "users": users, "assignment": {"due_date": due}}
    return run(root, RIGHT, metadata)


def test_the_late_policy_is_the_same_as_locally(strict):
    course, said_by_bundle, root = strict
    assert b"private matter" not in (root / "source/extensions.json").read_bytes()
    times = {
        "student-a": lms.late(hours=11),
        "student-b": lms.late(hours=12),
        "student-c": lms.late(days=2),
        "student-d": lms.late(days=3),
    }
    lms.download("gradescope", course / "class.zip", dict.fromkeys(times, RIGHT), times, "tiny")
    said = cli(course, "grade", "tiny", "class.zip", "--out", "out", "--jobs", "1")
    assert [row["total"] for row in grades(course / "out").values()] == ["8", "7", "6", "7"]
    there = [late_run(root, time, {"email": lms.email(s)}) for s, time in times.items()]
    assert [results["score"] for results in there] == [8, 7, 6, 7]

    # Gradescope adds the written points afterwards, so everyone is told what comes off those.
    assert "same percentage off these when they are marked: why." in visible(there[1])
    assert "12.5% has been taken off" in visible(there[1])
    for text in (said, said_by_bundle):
        assert "comes off the automatic points only" in " ".join(text.split())
    assert {test["visibility"] for results in there for test in results["tests"]} == {"visible"}


def test_an_extension_given_on_gradescope_counts_there_and_in_its_export(strict):
    course, _, root = strict
    extended = {
        "email": "student-e@example.edu",
        "assignment": {"due_date": "2030-01-19T15:59:00-08:00"},
    }
    results = late_run(root, lms.late(days=3), {"email": "student-a@example.edu"}, extended)
    assert results["score"] == 8
    assert exported(course, results, lms.late(days=3))[1]["total"] == "8"


def test_staff_hear_of_a_deadline_that_moved_only_on_gradescope(strict):
    moved = (lms.ON_TIME + timedelta(days=7)).isoformat()
    results = late_run(strict[2], lms.late(days=1), due=moved)
    assert "on time by Gradescope's due date" in results["extra_data"]["for_staff"][0]


def test_bundles_are_reproducible_and_hold_only_their_own_assignment(container, course):
    cli(course, "bundle", "tiny", "--out", "first")
    for cached in (course / ".autograder").glob("*.key"):
        cached.unlink()
    cli(course, "bundle", "tiny", "--out", "second")
    for name in ("tiny-handout.zip", "tiny-gradescope.zip"):
        assert (course / "first" / name).read_bytes() == (course / "second" / name).read_bytes()
    with zipfile.ZipFile(container.parent / "svm-gradescope.zip") as archive:
        others = ("solutions", "density", "examples/")
        assert not [name for name in archive.namelist() if any(word in name for word in others)]
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o777 == 0o755
            assert archive.read(name).startswith(b"#!") and b"\r" not in archive.read(name)


@as_root
def test_student_code_is_not_root(strict):
    not_root = tiny("return 2 * x", "return 2 * x * (__import__('os').getuid() > 0)")
    assert run(strict[2], {"tiny.py": not_root})["score"] == 8
