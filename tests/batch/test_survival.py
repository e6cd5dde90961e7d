"""Whatever stops a batch, the same command finishes it with the same grades."""

import contextlib
import errno
import itertools
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from autograder.gradebook.folder import GradingFolder
from autograder.grading.scheme import scheme_of
from tests.rough.cases import ALL, cases, lay_out
from tests.support import COMMAND, ROOT, cli, grades, save, svm_key, tiny


def started_by(marker):
    """Every process of a run, however detached, carries its temporary folder in its environment."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get("TMPDIR", "").startswith(str(marker)):
                found.append(process)
    return found


def test_rough_submissions_killed_at_random_get_their_deserved_scores(tmp_path):
    quick = {
        name: case
        for name, case in cases().items()
        if not case.slow and name not in ("too_many_members", "fills_the_disk")
    }
    for name, case in quick.items():
        lay_out(tmp_path / "class", name, case)
    (temporary := tmp_path / "tmp").mkdir()

    def start(out, jobs):
        command = [
            *COMMAND,
            "grade",
            "svm",
            tmp_path / "class",
            "--out",
            tmp_path / out,
            "--jobs",
            str(jobs),
        ]
        environment = {**os.environ, "TMPDIR": str(temporary)}
        return subprocess.Popen(
            command,
            cwd=ROOT,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            # A shell's background jobs ignore Ctrl-C, and would pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def kill(*kinds):
        for process in started_by(temporary):
            with contextlib.suppress(psutil.Error):
                if any(kind in " ".join(process.cmdline()) for kind in kinds):
                    process.kill()

    rng = random.Random(3)
    blows = [
        lambda run: run.kill(),
        lambda run: run.send_signal(signal.SIGINT),
        lambda run: (kill("batch.worker"), time.sleep(0.5), run.terminate()),
        lambda run: (kill("inside.server"), time.sleep(0.5), run.kill()),
        lambda run: kill(""),
    ]
    for blow in blows:
        done = len(list(tmp_path.glob("rough/students/*"))) + rng.randint(3, 15)
        with start("rough", rng.randint(1, 3)) as run:
            while len(list(tmp_path.glob("rough/students/*"))) < done and run.poll() is None:
                time.sleep(0.01)
            blow(run)
            assert run.wait() != 0
            assert b"Traceback" not in run.stderr.read()
    assert "has not finished" in cli(
        tmp_path, "export", "rough", "--to", "csv", "--out", "x.csv", status=1
    )
    with start("rough", 3) as run:  # stopped once more, while it diagnoses
        while (tmp_path / "rough/unfinished.txt").exists():
            assert run.poll() is None
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        assert run.wait() == 130
    graded = grades(tmp_path / "rough")
    assert {name: row["status"] for name, row in graded.items()} == {
        name: case.status for name, case in quick.items()
    }
    for (name, case), (question, worth) in itertools.product(
        quick.items(), scheme_of(svm_key()).automatic.items()
    ):
        score, is_lost = float(graded[name][question]), case.lost == ALL or question in case.lost
        assert (score < worth.points, score > 0) == (is_lost, not is_lost or case.partly), name
    assert not psutil.wait_procs(started_by(temporary), timeout=5)[1]
    kept_between_runs = {f"autograder-fonts-{os.geteuid()}"}
    assert {path.name for path in temporary.iterdir()} <= kept_between_runs
    assert not list(tmp_path.glob("rough/**/*.partial"))
    assert len(list(tmp_path.glob("rough/students/*/*"))) == 2 * len(quick)


@pytest.mark.parametrize("writes", [0, 4, 9, 13])
def test_a_full_disk(course, pool, monkeypatch, writes):
    save(
        course / "class",
        {f"student-{s}.py": tiny("2 * x", f"{n} * x") for n, s in enumerate("abc", 1)},
    )
    allowance, replace = itertools.count(), os.replace

    def until_full(source, target):
        if next(allowance) >= writes:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", until_full)
        assert "Free some space" in cli(course, "grade", "tiny", "class", "--out", "out", status=1)
    cli(course, "grade", "tiny", "class", "--out", "out")
    assert [row["total"] for row in grades(course / "out").values()] == ["4", "8", "4"]
    assert not list(course.rglob("*.partial"))


def test_two_runs_cannot_share_a_folder(course):
    save(course, {"student-a.py": tiny()})
    with GradingFolder(course / "out").open_for_grading():
        assert "another run is using" in cli(
            course, "grade", "tiny", "student-a.py", "--out", "out", status=1
        )


def test_damaged_files_in_the_folder_are_made_again(course, pool):
    save(course / "class", {"student-a.py": tiny(), "student-b.py": tiny()})
    cli(course, "grade", "tiny", "class", "--out", "out")
    before = (course / "out/grades.csv").read_bytes()
    save(course / "out", {"grades.csv": ""})
    (course / "out/students/student-a/feedback.html").unlink()
    assert "Ran 0 in" in cli(course, "grade", "tiny", "class", "--out", "out")
    assert (course / "out/grades.csv").read_bytes() == before
    assert (course / "out/students/student-a/feedback.html").exists()

    save(course / "out", {"grading.sqlite": "It held the history, so it is not replaced." * 9})
    assert "is damaged" in cli(course, "grade", "tiny", "class", "--out", "out", status=1)
    (course / "out/grading.sqlite").unlink()
    assert "Ran 2 in" in cli(course, "grade", "tiny", "class", "--out", "out")
    assert (course / "out/grades.csv").read_bytes() == before


def test_a_students_file_in_the_current_folder_is_not_imported(course):
    ran = f"open({str(course / 'ran')!r}, 'w')"
    save(course / "class", {"student-a.py": tiny(), "signal.py": ran, "pickle.py": ran})
    command = [Path(sys.executable).with_name("autograder"), "grade", "tiny", ".", "--out", "out"]
    save(course / "class", {"earlier/grading.sqlite": ""})
    subprocess.run([*command, "-j1"], cwd=course / "class", check=True, capture_output=True)
    assert list(grades(course / "class/out")) == ["pickle", "signal", "student-a"]
    assert not (course / "ran").exists()


def test_a_folder_of_another_assignment_or_version_is_left_alone(course, pool):
    save(course, {"student-a.py": tiny()})
    cli(course, "grade", "tiny", "student-a.py", "--out", "out")
    assert "holds the grades of 'tiny'" in cli(
        ROOT, "grade", "svm", course / "student-a.py", "--out", course / "out", status=1
    )
    with contextlib.closing(sqlite3.connect(course / "out/grading.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "Upgrade the grader" in cli(
        course, "grade", "tiny", "student-a.py", "--out", "out", status=1
    )


def test_files_too_large_for_the_memory_cost_only_their_own_submission(course, pool, monkeypatch):
    def submit(task, uploads, known, submit=pool.submit):
        if "student-a.py" in uploads:
            raise MemoryError
        return submit(task, uploads, known)

    monkeypatch.setattr(pool, "submit", submit)
    save(course / "class", {"student-a.py": tiny(), "student-b.py": tiny()})
    assert "ran out of memory" in cli(course, "grade", "tiny", "class", "--out", "out")
    assert [row["total"] for row in grades(course / "out").values()] == ["", "8"]
