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


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's client, and a function that starts a worker in a folder."""
    with contextlib.ExitStack() as stack:
        where = "--scheduler-file", str(tmp_path / "where.json")
        stack.enter_context(running("dask_scheduler", "--port", "0", *where, cwd=tmp_path))
        client = stack.enter_context(distributed.Client(scheduler_file=where[1], timeout=60))

        def start_worker(folder=tmp_path):
            options = client.scheduler.address, "--no-nanny", "--nthreads", "1"
            return stack.enter_context(running("dask_worker", *options, cwd=folder))

        yield client, start_worker


def test_only_workers_like_this_machine_give_grades(course, tmp_path, cluster, caplog):
    client, start_worker = cluster
    slow = "__import__('time').sleep(0.02)\n    return {} * x"
    work = {f"student-{n:02}.py": tiny("return 2 * x", slow.format(2 + n % 3)) for n in range(24)}
    work["snoop.py"] = tiny(
        "return 2 * x", f"return 2 * x * bool(open({str(course / 'grading_config.yaml')!r}))"
    )
    save(course / "class", work)
    cli(course, "grade", "tiny", "class", "--out", "local", "--jobs", 1)
    on_cluster = "grade", "tiny", "class", "--scheduler", client.scheduler.address, "--out"
    workers, done_when_killed = [], []

    def start_two_and_kill_one():
        until(lambda: "Waiting for a worker" in caplog.text)
        workers.extend(start_worker() for _ in range(2))
        until(lambda: len(client.nthreads()) == 2)
        until(lambda: len(list(course.glob("cluster/students/*"))) >= 4)
        workers[0].kill()
        done_when_killed.append(len(list(course.glob("cluster/students/*"))))

    helper = threading.Thread(target=start_two_and_kill_one)
    helper.start()
    output = cli(course, *on_cluster, "cluster")
    helper.join()
    assert done_when_killed[0] < len(work)
    assert grades(course / "cluster") == grades(course / "local")
    assert grades(course / "cluster")["snoop"]["double"] == "0"
    assert "Not enforced" not in output

    # `python -m` puts the worker's folder first on its path, so it finds these there.
    older = shutil.copytree(ROOT / "autograder", tmp_path / "older/autograder")
    with (older / "sandbox/policy.py").open("a") as file:
        file.write("# changed")
    about = {"numpy-9.9.dist-info/METADATA": "Name: numpy\nVersion: 9.9\n"}
    start_worker(older.parent), start_worker(save(tmp_path / "other", about))
    until(lambda: len(client.nthreads()) == 3)
    folders = client.run(os.getcwd)
    for name in list(work)[6:]:
        (course / "class" / name).unlink()
    cli(course, *on_cluster, "mixed")
    assert grades(course / "mixed").items() <= grades(course / "local").items()
    names = {os.path.basename(folder): worker for worker, folder in folders.items()}
    assert f"{names['other']} has numpy 9.9, but this machine has" in caplog.text
    assert f"{names['older']} has autograder" in caplog.text

    workers[1].kill()
    until(lambda: len(client.nthreads()) == 2)
    said = " ".join(cli(course, *on_cluster, "none", status=1).split())
    assert f"{names['other']} has numpy 9.9" in said and "No other worker" in said
