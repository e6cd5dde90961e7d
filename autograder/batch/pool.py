"""Worker processes on this machine. One that dies is replaced, and its task is tried again.

The workers are plain subprocesses under the standard thread pool, because no process pool fits.
ProcessPoolExecutor fails every waiting task when one worker dies. It, loky and Pebble all start a
fresh worker with the current folder first on the import path, so a student's `signal.py` that
lies there would run outside the sandbox. Forking instead is unsafe in a program with threads.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

from autograder.batch.spec import GraderSpec
from autograder.grading.result import SubmissionResult, grader_error
from autograder.sandbox.launch import ONE_THREAD
from autograder.sandbox.scratch import sweep

TRIES = 3
_BOOT = """
import gc, sys
gc.set_threshold(50_000)  # at the usual 700, collecting takes a tenth of the time
sys.path[:] = sys.argv[1:]
from autograder.batch.worker import main
main()
"""

WorkerTask = Callable[..., SubmissionResult]
"""A top-level function whose first argument is the worker's grader: `grade` or `diagnose`."""


class Pool(Protocol):
    """Runs tasks on `size` workers, each of which has a grader of its own."""

    size: int

    def submit(self, task: WorkerTask, *arguments: Any) -> Future[SubmissionResult]: ...

    def close(self) -> None: ...


class LocalPool:
    """A Pool in which each thread starts its worker when it gets its first task."""

    def __init__(self, spec: GraderSpec, size: int) -> None:
        self._spec, self.size = spec, size
        self._threads = ThreadPoolExecutor(size)
        self._per_thread = threading.local()
        self._workers: list[subprocess.Popen[bytes]] = []
        self._starting = threading.Lock()
        self._closed = False

    def submit(self, task: WorkerTask, *arguments: Any) -> Future[SubmissionResult]:
        return self._threads.submit(self._run, pickle.dumps((task, arguments)))

    def _run(self, message: bytes) -> SubmissionResult:
        status = None
        for _ in range(TRIES):
            worker = getattr(self._per_thread, "worker", None)
            set_up = b"" if worker else pickle.dumps(self._spec)
            worker = self._per_thread.worker = worker or self._start_worker()
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.writelines((set_up, message))
                worker.stdin.flush()
                return pickle.load(worker.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                self._per_thread.worker = None
                status = _stop_worker(worker)
        return grader_error(f"the worker died {TRIES} times on this submission (status {status}).")

    def _start_worker(self) -> subprocess.Popen[bytes]:
        here = {"", os.getcwd()}
        paths = [path for path in sys.path if path not in here] + [str(Path(__file__).parents[2])]
        with self._starting:
            if self._closed:
                raise RuntimeError("the batch has ended")
            worker = subprocess.Popen(
                [sys.executable, "-c", _BOOT, *paths],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **ONE_THREAD},
                start_new_session=True,  # on Ctrl-C, the main process closes the pipes
            )
            self._workers.append(worker)
        return worker

    def close(self) -> None:
        with self._starting:
            self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            _stop_worker(worker)
        self._threads.shutdown()
        for worker in self._workers:
            assert worker.stdout
            worker.stdout.close()
        sweep()


def _stop_worker(worker: subprocess.Popen[bytes]) -> int:
    """Close a worker's input, kill it if it does not end, and return its exit status."""
    assert worker.stdin
    with contextlib.suppress(OSError):
        worker.stdin.close()
    try:
        return worker.wait(10)
    except subprocess.TimeoutExpired:
        worker.kill()
        return worker.wait()
