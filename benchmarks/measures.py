"""The measurements. Each yields its rows of the table."""

from __future__ import annotations

import functools
import json
import statistics
import subprocess
import sys
from collections.abc import Iterator

from autograder.files import write
from benchmarks import answers, classes, otter_lab, stock_otter
from benchmarks.bench import Bench, GradedClass, Row, ratio, timed
from benchmarks.classes import save
from benchmarks.marking import marking
from tests.gradescope.container import submit, unpack, valid_results
from tests.support import COMMAND, grades, results

ENDLESS_LOOP = ["root = 1.0", "while root > 1e-9:", "    root = (root + 2 / root) / 2"]


def _svm_class(size: int) -> classes.Students:
    return classes.varied_class("svm", answers.SVM, size)


@functools.cache
def _graded_svm(bench: Bench) -> GradedClass:
    """Return the svm class that several measurements compare with."""
    bench.bundle("svm")  # records the key, so that no timing includes it
    return bench.grade("svm", save(bench.home / "svm", _svm_class(bench.size(1000))))


def svm(bench: Bench) -> Iterator[Row]:
    graded = _graded_svm(bench)
    figure = bench.against_otter(graded, bench.bundle("svm"), rounds=3)
    yield "`svm`, against otter's API", figure
    seconds = graded.timing.seconds
    yield f"{graded.size:,} `svm` notebooks on {bench.workers} cores", f"{seconds:.1f} s"
    again = bench.grade("svm", graded.folder).timing.seconds
    yield "The same again, with nothing changed", f"{again:.1f} s"


def lab(bench: Bench) -> Iterator[Row]:
    course = bench.home / "course"
    write(course / "grading_config.yaml", "seed: a secret for the benchmark\nassignments:\n")
    timed(*COMMAND, "new", "lab", "--like", "lab", cwd=course)
    bundle = bench.bundle("lab", course)
    students = classes.varied_class("lab", answers.LAB, bench.size(300), course)
    graded = bench.grade("lab", save(bench.home / "lab", students), course)
    figure = bench.against_otter(graded, bundle, rounds=3)
    yield "The `lab` example, against otter's API", figure


def otter_zip(bench: Bench) -> Iterator[Row]:
    bundle = otter_lab.write_zip(bench.home / "lab-autograder.zip")
    graded = bench.grade(bundle, save(bench.home / "otter", otter_lab.students(bench.size(60))))
    what = f"An otter zip whose {graded.size} notebooks read a 10 MB table, against otter's API"
    yield what, bench.against_otter(graded, bundle, rounds=2)


def loops(bench: Bench) -> Iterator[Row]:
    bench.bundle("svm")
    graded = bench.grade("svm", save(bench.home / "loops", classes.looping_student(ENDLESS_LOOP)))
    graded.assert_agrees_with({"student-00000": 0})
    yield (
        "One `svm` notebook with an endless loop in every function",
        f"{graded.timing.seconds:.1f} s",
    )


def diagnosis(bench: Bench) -> Iterator[Row]:
    bench.bundle("svm")
    graded = bench.grade("svm", save(bench.home / "wrong", classes.mutated_class(bench.size(300))))
    reports = [results(graded.out, student)["tests"] for student in grades(graded.out)]
    wrong = sum(any(test.get("status") == "failed" for test in tests) for tests in reports)
    diagnosed = sum(
        any(test.get("extra_data", {}).get("diagnosis") for test in tests) for tests in reports
    )
    figure = f"{graded.timing.seconds:.0f} s ({wrong} lost points, {diagnosed} were diagnosed)"
    yield f"{graded.size} `svm` notebooks, each with a changed line of its own", figure


def serve(bench: Bench) -> Iterator[Row]:
    return marking(_graded_svm(bench).out)


def cold_start(bench: Bench) -> Iterator[Row]:
    root = unpack(bench.bundle("svm"), bench.home / "autograder")
    compile_all = [sys.executable, "-m", "compileall", "-q", root / "source/grader"]
    subprocess.run(compile_all, check=True)  # as setup.sh does
    submit(root, {"svm.ipynb": json.dumps(next(_svm_class(1))[1])})
    ours = statistics.median(timed(root / "run_autograder").seconds for _ in range(3))
    assert valid_results(root)["score"] == 90
    command = (
        stock_otter.BIN / "otter",
        "run",
        "-a",
        bench.bundle("svm"),
        root / "submission/svm.ipynb",
    )
    theirs = timed(*command, cwd=bench.home).seconds
    yield "One submission on Gradescope, against `otter run`", ratio(ours, theirs)


def large(bench: Bench) -> Iterator[Row]:
    small = _graded_svm(bench)
    big = bench.grade("svm", save(bench.home / "large", _svm_class(10 * small.size)))
    times = big.timing.seconds / small.timing.seconds
    yield f"{big.size:,} submissions against {small.size:,}", f"{times:.1f} times the time"
    yield "Their peak memory in the main process", f"{big.timing.megabytes:.0f} MB"
