"""What every measurement needs: a folder, the class sizes, and ways to time each grader."""

from __future__ import annotations

import contextlib
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.stock_otter import OtterPool, Scores
from tests.support import COMMAND, ROOT, grades

Row = tuple[str, str]
"""What was measured, and the figure."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    """The most memory that the command's main process held."""


@dataclass(frozen=True)
class GradedClass:
    """A folder of notebooks that `autograder grade` has graded."""

    folder: Path
    out: Path
    size: int
    workers: int
    timing: Timing

    @property
    def seconds_each(self) -> float:
        """The whole command's time, for each submission and worker."""
        return self.timing.seconds * self.workers / self.size

    def assert_agrees_with(self, theirs: Scores) -> None:
        """Raise AssertionError unless another grader gave the same totals."""
        rows = grades(self.out)
        assert theirs, "the other grader gave no scores"
        for student, score in theirs.items():
            ours = float(rows[student]["total"])
            assert abs(ours - score) < 1e-4, f"{student} has {ours} from us and {score} from them"


@dataclass(frozen=True)
class Bench:
    home: Path
    """A temporary folder for the whole run."""
    workers: int
    scale: float
    otter: OtterPool

    def size(self, students: int) -> int:
        """Return a class size, scaled by --scale."""
        return max(4, round(students * self.scale))

    def grade(self, assignment: object, folder: Path, course: Path = ROOT) -> GradedClass:
        """Run `autograder grade` on a folder of notebooks."""
        out = folder.with_name(f"{folder.name}-out")
        options = "--out", out, "--jobs", self.workers
        timing = timed(*COMMAND, "grade", assignment, folder, *options, cwd=course)
        statuses = {row["status"] for row in grades(out).values()}
        assert statuses == {"graded"}, f"{folder.name} has submissions that are {statuses}"
        return GradedClass(folder, out, len(list(folder.iterdir())), self.workers, timing)

    def bundle(self, name: str, course: Path = ROOT) -> Path:
        """Return an assignment's Gradescope zip, which otter can grade with too."""
        path = self.home / f"{name}-gradescope.zip"
        if not path.exists():
            options = "--out", self.home, "--public-seed", "--offline"
            timed(*COMMAND, "bundle", name, *options, cwd=course)
        return path

    def against_otter(self, graded: GradedClass, bundle: Path, rounds: int = 1) -> str:
        """Grade `rounds` notebooks a worker with otter's API; return how much faster we were."""
        sample = sorted(graded.folder.iterdir())[: rounds * self.workers]
        seconds, scores = self.otter.grade(bundle, sample)
        graded.assert_agrees_with(scores)
        return ratio(graded.seconds_each, seconds)


def ratio(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.0f} times as fast ({1000 * ours:.0f} ms against {theirs:.1f} s)"


def timed(*command: object, cwd: Path = ROOT) -> Timing:
    """Run a command to its end. What it writes to standard error is shown if it fails."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(
        list(map(str, command)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    while True:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        with contextlib.suppress(subprocess.TimeoutExpired):
            errors = process.communicate(timeout=0.1)[1]
            break
    assert process.returncode == 0, f"{command} failed: {errors.decode()[-2000:]}"
    return Timing(time.perf_counter() - began, peak / 1e6)
