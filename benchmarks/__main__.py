"""Measure everything in one run, and print the table."""

import argparse
import contextlib
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from autograder.batch.cores import cores
from autograder.course.config import open_course
from benchmarks import rivals
from benchmarks.classes import ROOT, notebooks, save
from tests.gradescope.container import submit, unpack, valid_results
from tests.otter.assignment import answered, assign
from tests.support import COMMAND, grades, svm_key

Row = tuple[str, str, str, bool | None]
RIVAL_SAMPLE = 16
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def timed(*command: object, cwd: Path = ROOT) -> tuple[float, float]:
    """Seconds, and the most memory that the process itself held, in MB."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), cwd=cwd, **QUIET)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0, command
    return time.perf_counter() - began, peak / 1e6


def ours(name: object, folder: Path, workers: int) -> tuple[float, float]:
    return timed(*COMMAND, "grade", name, folder, "--out", f"{folder}-out", "--jobs", workers)


def agree(folder: Path, theirs: rivals.Scores) -> None:
    rows = grades(Path(f"{folder}-out"))
    assert len(theirs) == RIVAL_SAMPLE
    for student, score in theirs.items():
        assert abs(float(rows[student]["total"]) - score) < 1e-4, (student, score)


def batches(home: Path, workers: int, size: int, large: int) -> Iterator[Row]:
    documents, bundle = notebooks("svm", size), home / "svm-gradescope.zip"
    sample = dict(list(documents.items())[:RIVAL_SAMPLE])
    folder = save(home / "svm", documents)
    first, again = ours("svm", folder, workers)[0], ours("svm", folder, workers)[0]
    each, bare = first * workers / size, rivals.bare(svm_key(), dict(list(documents.items())[:200]))
    otter, scores = rivals.otter(
        bundle, [folder / f"{student}.ipynb" for student in sample], workers
    )
    agree(folder, scores)
    nbgrader, scores = rivals.nbgrader(bundle, svm_key(), sample, home, workers)
    agree(folder, scores)
    yield (
        "`svm` notebooks, per worker, against otter's API",
        f"{otter / each:.0f}x ({1000 * each:.1f} ms against {otter:.2f} s)",
        "50x",
        otter >= 50 * each,
    )
    yield "The same, against nbgrader", f"{nbgrader / each:.0f}x ({nbgrader:.2f} s)", "", None
    yield (
        "Our cost per submission beyond the bare checks",
        f"{1000 * (each - bare):.1f} ms (the checks take {1000 * bare:.1f} ms)",
        "25 ms",
        each - bare <= 0.025,
    )
    yield (
        f"{size:,} `svm` notebooks on {workers} cores",
        f"{first:.1f} s",
        "60 s",
        first < 60 * size / 1000,
    )
    yield (
        "Running again with nothing changed",
        f"{first / again:.0f}x ({again:.2f} s)",
        "10x",
        first >= 10 * again,
    )
    if large:
        folder = save(home / "large", notebooks("svm", large))
        seconds, megabytes = ours("svm", folder, workers)
        most = 1.1 * large / size
        yield (
            f"{large:,} submissions against {size:,}",
            f"{seconds / first:.1f} times the time",
            f"{most:g}",
            seconds <= most * first,
        )
        yield (
            "Their peak memory in the main process",
            f"{megabytes:.0f} MB",
            "500 MB",
            megabytes < 500,
        )
        yield "Opening their report in Chromium", opening(home / "large-out/report.html"), "", None


def opening(report: Path) -> str:
    from playwright.sync_api import Error, sync_playwright

    with contextlib.suppress(Error), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began = time.perf_counter()
        page.goto(report.as_uri())
        page.screenshot()
        return f"{time.perf_counter() - began:.2f} s"
    return "no browser"


def cold_start(home: Path) -> Iterator[Row]:
    root, bundle = (
        unpack(home / "svm-gradescope.zip", home / "autograder"),
        home / "svm-gradescope.zip",
    )
    subprocess.run(
        [sys.executable, "-m", "compileall", "-q", root / "source/grader"], check=True
    )  # as setup.sh does
    submit(root, {"svm.ipynb": json.dumps(notebooks("svm", 1)["student-00000"])})
    mine = statistics.median(timed(root / "run_autograder")[0] for _ in range(5))
    assert valid_results(root)["score"] == 90
    command = rivals.BIN / "otter", "run", "-a", bundle, root / "submission/svm.ipynb"
    otter = statistics.median(timed(*command, cwd=home)[0] for _ in range(3))
    yield (
        "One submission from a cold start, against `otter run`",
        f"{otter / mine:.1f}x ({mine:.2f} s against {otter:.2f} s)",
        "3x",
        otter >= 3 * mine,
    )


def otter_assignment(home: Path, workers: int, size: int) -> Iterator[Row]:
    bundle, handout = assign(home / "hw1", ok_format=True)
    answers = {f"student-{n:05}": f"return x * x + {n % 4 == 3} + 0 * {n}" for n in range(size)}
    folder = save(
        home / "otter", {s: json.loads(answered(handout, q1=q1)) for s, q1 in answers.items()}
    )
    each = ours(bundle, folder, workers)[0] * workers / size
    otter, scores = rivals.otter(bundle, sorted(folder.iterdir())[:RIVAL_SAMPLE], workers)
    agree(folder, scores)
    yield (
        "An otter assignment in a batch, against otter's API",
        f"{otter / each:.0f}x ({1000 * each:.0f} ms against {otter:.2f} s)",
        "10x",
        otter >= 10 * each,
    )


def start_up() -> Iterator[Row]:
    run = subprocess.run(
        [COMMAND[0], "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    heavy = {"otter", "pandas"} & {line.split()[-1] for line in run.stderr.splitlines()}
    yield (
        "`autograder --help` imports otter or pandas",
        ", ".join(heavy) or "neither",
        "neither",
        not heavy,
    )


def assignments(home: Path, workers: int, size: int) -> Iterator[Row]:
    for name in open_course(ROOT).names():
        seconds = ours(name, save(home / f"each-{name}", notebooks(name, size)), workers)[0]
        yield (
            f"`{name}`, per submission and worker, in a batch of {size}",
            f"{1000 * seconds * workers / size:.0f} ms",
            "",
            None,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=cores())
    parser.add_argument("--size", type=int, default=1000)
    parser.add_argument("--large", type=int, default=10_000, help="0 skips the large class")
    options = parser.parse_args()
    os.environ.update(
        AUTOGRADER_PYTHON=sys.executable, OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1"
    )
    os.environ["PATH"] = f"{rivals.BIN}{os.pathsep}{os.environ['PATH']}"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"Python {platform.python_version()}, {platform.machine()}, {options.workers} workers\n")
    print("| Measure | Measured | Target | Met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        timed(*COMMAND, "bundle", "svm", "--out", home)
        for rows in (
            batches(home, options.workers, options.size, options.large),
            cold_start(home),
            otter_assignment(home, options.workers, options.size // 5),
            start_up(),
            assignments(home, options.workers, options.size // 5),
        ):
            for *cells, met in rows:
                print(
                    "|",
                    " | ".join([*cells, {True: "yes", False: "NO", None: ""}[met]]),
                    "|",
                    flush=True,
                )


if __name__ == "__main__":
    main()
