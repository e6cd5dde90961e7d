"""Workers on a Dask cluster. Each gets the key once, and runs its own sandboxes.

Only a worker with this machine's grader, Python and libraries is given the key, or any task.
"""

from __future__ import annotations

import contextlib
import importlib
import logging
import pickle
import threading
import uuid
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from autograder.batch.pool import LocalPool, WorkerTask
from autograder.batch.spec import GraderSpec
from autograder.code.versions import Versions, describe, versions_here
from autograder.errors import AutograderError
from autograder.grading.result import SubmissionResult, grader_error
from autograder.version import build_id

try:
    import distributed
except ImportError:
    raise AutograderError(
        "--scheduler needs Dask. Install this package with its `dask` extra, here and on "
        "the workers."
    ) from None

WATCH_SECONDS = 1.0
_AT_ONCE = 32
_GRADER = "autograder"

_log = logging.getLogger(__name__)
_pools: dict[str, LocalPool] = {}
"""On a Dask worker: the pool of each run in progress."""


def _environment(names: list[str]) -> Versions:
    return versions_here(names) | {_GRADER: build_id()}


def _join_run(run: str, spec: bytes, dask_worker: Any) -> None:
    unpacked: GraderSpec = pickle.loads(spec)
    for library in unpacked.grader().sandbox.policy.allowed or ():
        importlib.import_module(library)  # one may be installed, and yet broken
    _pools[run] = LocalPool(unpacked, dask_worker.state.nthreads)


def _leave_run(run: str) -> None:
    _pools.pop(run).close()


def _run_task(run: str, task: bytes) -> bytes:
    return pickle.dumps(_pools[run].submit(*pickle.loads(task)).result())


class ClusterPool:
    """A Pool whose tasks run on a Dask scheduler's workers, including those that join later."""

    def __init__(self, spec: GraderSpec, address: str) -> None:
        self._address, self._run = address, f"autograder-{uuid.uuid4().hex}"
        self._spec, self._wanted = (
            pickle.dumps(spec),
            {**spec.grader().versions, _GRADER: build_id()},
        )
        self._problems: dict[str, str] = {}
        """By the address of each connected worker: why it gets no work, or nothing."""
        self._is_waiting = False
        self._failure: Exception | None = None
        self._closed = threading.Event()
        try:
            self._client = distributed.Client(address, set_as_default=False, timeout=20)
        except (OSError, ValueError) as error:
            raise AutograderError(
                f"{address}: no Dask scheduler answers ({error}). Start one with `dask scheduler`, "
                "or leave out --scheduler."
            ) from None
        try:
            self._admit_workers()
        except BaseException:
            self._disconnect()
            raise
        # At least this many are kept in flight, since a batch queue may add workers later.
        self.size = max(32, 2 * sum(self._client.nthreads().values()))
        self._threads = ThreadPoolExecutor(self.size)
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while not self._closed.wait(WATCH_SECONDS):
            try:
                self._admit_workers()
            except Exception as error:
                self._failure = error

    def _admit_workers(self) -> None:
        """Let new workers join the run. Raises AutograderError if all that there are differ."""
        known, connected = self._problems, self._client.nthreads()
        joined = [worker for worker in connected if worker not in known]
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            new = dict(zip(joined, threads.map(self._admit, joined)))
        self._problems = {worker: (known | new)[worker] for worker in connected}
        if connected and all(self._problems.values()):
            raise AutograderError(
                f"{' '.join(list(self._problems.values())[:5])} No other worker is connected. "
                "Install the same versions there, then run the same command again."
            )
        for problem in filter(None, new.values()):
            _log.warning("%s It gets no work.", problem)
        if not (connected or self._is_waiting):
            _log.warning("Waiting for a worker to join %s. Ctrl-C stops the run.", self._address)
        self._is_waiting = not connected

    def _admit(self, worker: str) -> str:
        """Give a worker the key, or return why it cannot have it."""
        try:
            names = list(self._wanted.keys() - {_GRADER})
            found = self._client.run(_environment, names, workers=[worker])[worker]
            if other := [name for name in self._wanted if found[name] != self._wanted[name]]:
                return (
                    f"The Dask worker at {worker} has {describe(found, other)}, but this machine "
                    f"has {describe(self._wanted, other)}."
                )
            self._client.run(_join_run, self._run, self._spec, workers=[worker])
        except Exception as error:
            return f"The Dask worker at {worker} cannot run this grader ({error!r})."
        return ""

    def _admitted(self) -> set[str]:
        return {worker for worker, problem in self._problems.items() if not problem}

    def submit(self, task: WorkerTask, *arguments: Any) -> Future[SubmissionResult]:
        return self._threads.submit(self._result, pickle.dumps((task, *arguments)))

    def _result(self, task: bytes) -> SubmissionResult:
        try:
            while not (result := self._try_on(self._admitted(), task)):
                pass
        except distributed.KilledWorker:
            return grader_error("several Dask workers died on this submission.")
        except AutograderError:
            raise
        except BaseException as error:
            raise AutograderError(
                f"{self._address}: the cluster failed ({error!r}). Once it is back, run the same "
                "command to resume."
            ) from None
        return result

    def _try_on(self, workers: set[str], task: bytes) -> SubmissionResult | None:
        """Return a task's result, or None once other workers have taken the place of these."""
        # With none, it waits under a name that no worker has, so that an adaptive cluster grows.
        allowed = list(workers) or [self._run]
        executor = self._client.get_executor(workers=allowed, pure=False, retries=2)
        future = executor.submit(_run_task, self._run, task)
        while not (admitted := self._admitted()) or admitted & workers:
            if wait([future], WATCH_SECONDS).done:
                return pickle.loads(future.result())
            if self._failure:
                raise self._failure
        future.cancel()
        return None

    def close(self) -> None:
        self._failure = AutograderError("The run has ended.")
        self._threads.shutdown(cancel_futures=True)
        self._disconnect()

    def _disconnect(self) -> None:
        self._closed.set()
        if workers := list(self._admitted()):
            with contextlib.suppress(Exception):  # the scheduler may be gone
                self._client.run(_leave_run, self._run, workers=workers, on_error="ignore")
        self._client.close()
