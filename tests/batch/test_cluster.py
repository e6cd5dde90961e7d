"""A real Dask scheduler and workers on loopback."""

import contextlib
import os
import shutil
import subprocess
import sys
import threading
import time

import pytest

from tests.support import ROOT, cli, grades, save, tiny

distributed = pytest.importorskip("distributed")


@contextlib.contextmanager
def running(module, *arguments, cwd):
    command = [
        sys.executable,
        "-m",
        f"distributed.cli.{module}",
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        *arguments,
    ]
    with subprocess.Popen(
        command, cwd=cwd, stderr=subprocess.DEVNULL, env={**os.environ, "TMPDIR": str(cwd)}
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.02)
    raise TimeoutError


def test_a_cluster_gives_the_same_grades_though_a_worker_dies(course, tmp_path):
    slow = "__import__('time').sleep(0.02)\n    return {} * x"
    work = {f"student-{n:02}.py": tiny("return 2 * x", slow.format(2 + n % 3)) for n in range(24)}
    work["snoop.py"] = tiny(
        "return 2 * x", f"return 2 * x * bool(open({str(course / 'grading_config.yaml')!r}))"
    )
    save(course / "class", work)
    cli(course, "grade", "tiny", "class", "--out", "local", "--jobs", 2)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with contextlib.ExitStack() as stack:
        stack.enter_context(
            running(
                "dask_scheduler", "--port", "0", "--scheduler-file", "where.json", cwd=elsewhere
            )
        )
        client = stack.enter_context(
            distributed.Client(scheduler_file=str(elsewhere / "where.json"), timeout=60)
        )
        address = client.scheduler.address
        options = address, "--no-nanny", "--nthreads", "1"
        workers = [
            stack.enter_context(running("dask_worker", *options, cwd=elsewhere)) for _ in range(2)
        ]
        client.wait_for_workers(2, timeout=90)
        done_when_killed = []

        def kill_one():
            until(lambda: len(list(course.glob("cluster/students/*"))) >= 4)
            workers[0].kill()
            done_when_killed.append(len(list(course.glob("cluster/students/*"))))

        killer = threading.Thread(target=kill_one)
        killer.start()
        output = cli(course, "grade", "tiny", "class", "--out", "cluster", "--scheduler", address)
        killer.join()
        assert done_when_killed[0] < len(work)
        assert (course / "cluster/grades.csv").read_bytes() == (
            course / "local/grades.csv"
        ).read_bytes()
        assert grades(course / "cluster")["snoop"]["double"] == "0"
        assert "Not enforced" not in output

        # `python -m` puts the worker's folder first on its path, so it imports this copy.
        older = shutil.copytree(ROOT / "autograder", tmp_path / "older/autograder")
        (older / "judging/scheme.py").write_text(
            (older / "judging/scheme.py").read_text() + "# changed"
        )
        stack.enter_context(running("dask_worker", *options, cwd=older.parent))
        client.wait_for_workers(2, timeout=90)
        assert "has another version" in cli(
            course, "grade", "tiny", "class", "--out", "x", "--scheduler", address, status=1
        )
