"""Worker processes on this machine. One that dies is replaced, and its submission tried again."""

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
from autograder.judging.result import SubmissionResult, grader_error
from autograder.sandbox.sandbox import ONE_THREAD
from autograder.sandbox.scratch import sweep

TRIES = 3
# Not `-m`, which would put the current folder, perhaps full of students' files, on the path.
_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from autograder.batch.worker import main; main()"


class Pool(Protocol):
    size: int

    def submit(
        self, task: Callable[..., SubmissionResult], *arguments: Any
    ) -> Future[SubmissionResult]: ...

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, spec: GraderSpec, size: int) -> None:
        self.spec, self.size = spec, size
        self._threads = ThreadPoolExecutor(size)
        self._own = threading.local()
        self._workers: list[subprocess.Popen[bytes]] = []
        self._starting = threading.Lock()
        self._closed = False

    def submit(
        self, task: Callable[..., SubmissionResult], *arguments: Any
    ) -> Future[SubmissionResult]:
        return self._threads.submit(self._grade, (task, arguments))

    def _grade(self, job: object) -> SubmissionResult:
        status = None
        for _ in range(TRIES):
            worker = getattr(self._own, "worker", None)
            message = pickle.dumps(job) if worker else pickle.dumps(self.spec) + pickle.dumps(job)
            worker = self._own.worker = worker or self._start()
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.write(message)
                worker.stdin.flush()
                return pickle.load(worker.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                self._own.worker = None
                status = _end(worker)
        return grader_error(f"the worker died {TRIES} times on this submission (status {status}).")

    def _start(self) -> subprocess.Popen[bytes]:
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
            _end(worker)
        self._threads.shutdown()
        for worker in self._workers:
            assert worker.stdout
            worker.stdout.close()
        sweep()


def _end(worker: subprocess.Popen[bytes]) -> int:
    assert worker.stdin
    with contextlib.suppress(OSError):
        worker.stdin.close()
    try:
        return worker.wait(10)
    except subprocess.TimeoutExpired:
        worker.kill()
        return worker.wait()
