"""Workers on a Dask cluster. Each gets the key once, and runs its own sandboxes.

Tasks need a Dask resource that is named after the run. Only a worker with this machine's grader,
Python and libraries is given that resource, and the key.
"""

from __future__ import annotations

import contextlib
import logging
import pickle
import threading
import uuid
from concurrent.futures import Future, InvalidStateError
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
_GRADER = "autograder"

_log = logging.getLogger(__name__)
_pools: dict[str, LocalPool] = {}
"""On a Dask worker: the pool of each run in progress."""


def _environment(names: list[str]) -> Versions:
    return versions_here(names) | {_GRADER: build_id()}


async def _join_run(run: str, spec: bytes, dask_worker: Any) -> None:
    threads = dask_worker.state.nthreads
    _pools[run] = LocalPool(pickle.loads(spec), threads)
    await dask_worker.set_resources(**{run: threads})


def _leave_run(run: str) -> None:
    _pools.pop(run).close()


def _run_task(run: str, task: bytes) -> bytes:
    return pickle.dumps(_pools[run].submit(*pickle.loads(task)).result())


class ClusterPool:
    """A Pool whose tasks run on a Dask scheduler's workers, including those that join later."""

    def __init__(self, spec: GraderSpec, address: str) -> None:
        self._address, self._run = address, f"autograder-{uuid.uuid4().hex}"
        self._spec, self._wanted = pickle.dumps(spec), spec.versions() | {_GRADER: build_id()}
        self._problems: dict[str, str] = {}
        """By the address of each connected worker: why it gets no work, or nothing."""
        self._is_waiting = False
        self._pending: set[Future[SubmissionResult]] = set()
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
            self.close()
            raise
        self._executor = self._client.get_executor(pure=False, retries=2, resources={self._run: 1})
        # At least this many are kept in flight, since a batch queue may add workers later.
        self.size = max(32, sum(self._client.nthreads().values()))
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while not self._closed.wait(WATCH_SECONDS):
            try:
                self._admit_workers()
            except Exception as error:
                for future in list(self._pending):
                    self._fail(future, error)

    def _admit_workers(self) -> None:
        """Let new workers join the run. Raises AutograderError if all that there are differ."""
        known, connected = self._problems, self._client.nthreads()
        new = {worker: self._admit(worker) for worker in connected if worker not in known}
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
        """Give a worker the key and the resource, or return why it cannot have them."""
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

    def submit(self, task: WorkerTask, *arguments: Any) -> Future[SubmissionResult]:
        outer: Future[SubmissionResult] = Future()
        self._pending.add(outer)
        outer.add_done_callback(self._pending.discard)

        def done(inner: Future[bytes]) -> None:
            try:
                try:
                    result = pickle.loads(inner.result())
                except distributed.KilledWorker:
                    result = grader_error("several Dask workers died on this submission.")
                outer.set_result(result)
            except BaseException as error:
                self._fail(outer, error)

        packed = pickle.dumps((task, *arguments))
        self._executor.submit(_run_task, self._run, packed).add_done_callback(done)
        return outer

    def _fail(self, future: Future[SubmissionResult], error: BaseException) -> None:
        if not isinstance(error, AutograderError):
            error = AutograderError(
                f"{self._address}: the cluster failed ({error!r}). Once it is back, run the same "
                "command to resume."
            )
        with contextlib.suppress(InvalidStateError):  # it has already ended
            future.set_exception(error)

    def close(self) -> None:
        self._closed.set()
        if joined := [worker for worker, problem in self._problems.items() if not problem]:
            with contextlib.suppress(Exception):  # the scheduler may be gone
                self._client.run(_leave_run, self._run, workers=joined, on_error="ignore")
        self._client.close()
