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
from tests.rough.cases import cases, lay_out
from tests.support import COMMAND, ROOT, cli, grades, save, tiny


def started_by(marker):
    """Every process of a run, however detached, carries its temporary folder in its environment."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get("TMPDIR", "").startswith(str(marker)):
                found.append(process)
    return found


def test_two_hundred_rough_submissions_killed_at_random(tmp_path):
    quick = [
        case
        for name, case in cases().items()
        if not case.slow and name not in ("too_many_members", "fills_the_disk")
    ]
    for number, case in zip(range(200), itertools.cycle(quick)):
        lay_out(tmp_path / "class", f"student-{number:03}", case)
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

    # Stopped once its scores are saved, so the comparison also shows that diagnosis moves none.
    with start("calm", 2) as run:
        while not (tmp_path / "calm/changes.csv").exists():
            assert run.poll() is None
            time.sleep(0.05)
        while (tmp_path / "calm/unfinished.txt").exists():
            assert run.poll() is None
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        assert run.wait() == 130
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
    with start("rough", 3) as run:
        assert run.wait() == 0
    assert (tmp_path / "rough/grades.csv").read_bytes() == (
        tmp_path / "calm/grades.csv"
    ).read_bytes()
    assert len(grades(tmp_path / "rough")) == 200
    assert not psutil.wait_procs(started_by(temporary), timeout=5)[1]
    kept_between_runs = {f"autograder-fonts-{os.geteuid()}"}
    assert {path.name for path in temporary.iterdir()} <= kept_between_runs
    listing = [
        sorted(p.relative_to(tmp_path / out) for p in (tmp_path / out).rglob("*"))
        for out in ("calm", "rough")
    ]
    assert listing[0] == listing[1]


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
