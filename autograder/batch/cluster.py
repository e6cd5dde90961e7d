"""Workers on a Dask cluster. Each gets the key once, and runs its own sandboxes."""

from __future__ import annotations

import contextlib
import pickle
import uuid
from concurrent.futures import Future
from typing import Any

from autograder.batch.pool import LocalPool, WorkerTask
from autograder.batch.spec import GraderSpec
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


class PoolPlugin(distributed.WorkerPlugin):
    """Starts a LocalPool on each Dask worker, including those that join later."""

    def __init__(self, spec: GraderSpec) -> None:
        self.version, self.packed = build_id(), pickle.dumps(spec)
        self.pool: LocalPool | None = None

    def setup(self, worker: Any) -> None:
        if build_id() == self.version:
            self.pool = LocalPool(pickle.loads(self.packed), worker.state.nthreads)

    def teardown(self, worker: Any) -> None:
        if self.pool:
            self.pool.close()


def _run_task(plugin: str, task: bytes) -> bytes | str:
    """Return the pickled result, or this worker's address if it has another version."""
    worker = distributed.get_worker()
    pool = getattr(worker.plugins.get(plugin), "pool", None)
    return pickle.dumps(pool.submit(*pickle.loads(task)).result()) if pool else worker.address


class ClusterPool:
    """A Pool whose tasks run on the workers of a Dask scheduler."""

    def __init__(self, spec: GraderSpec, address: str) -> None:
        self.address, self.name = address, f"autograder-{uuid.uuid4().hex}"
        try:
            self.client = distributed.Client(address, set_as_default=False, timeout=20)
        except (OSError, ValueError) as error:
            raise AutograderError(
                f"{address}: no Dask scheduler answers ({error}). Start one with `dask scheduler`, "
                "or leave out --scheduler."
            ) from None
        try:
            for worker, version in self.client.run(build_id, on_error="return").items():
                if version != build_id():
                    raise self._version_error(
                        worker, version if isinstance(version, str) else "none"
                    )
            self.client.register_plugin(PoolPlugin(spec), name=self.name)
        except BaseException:
            self.client.close()
            raise
        self.executor = self.client.get_executor(pure=False, retries=2)
        # At least this many are kept in flight, since a batch queue may add workers later.
        self.size = max(32, sum(self.client.nthreads().values()))

    def _version_error(self, worker: str, version: str) -> AutograderError:
        return AutograderError(
            f"The Dask worker at {worker} has another version of the grader ({version}; this is "
            f"{build_id()}). Install the same version there, then run the same command again."
        )

    def submit(self, task: WorkerTask, *arguments: Any) -> Future[SubmissionResult]:
        outer: Future[SubmissionResult] = Future()

        def done(inner: Future[bytes | str]) -> None:
            try:
                reply = inner.result()
            except distributed.KilledWorker:
                outer.set_result(grader_error("several Dask workers died on this submission."))
            except BaseException as error:
                outer.set_exception(
                    AutograderError(
                        f"{self.address}: the cluster failed ({error!r}). Once it is back, run "
                        "the same command to resume."
                    )
                )
            else:
                if isinstance(reply, str):
                    outer.set_exception(self._version_error(reply, "it joined late"))
                else:
                    outer.set_result(pickle.loads(reply))

        self.executor.submit(
            _run_task, self.name, pickle.dumps((task, *arguments))
        ).add_done_callback(done)
        return outer

    def close(self) -> None:
        with contextlib.suppress(Exception):  # the scheduler may be gone
            self.client.unregister_worker_plugin(self.name)
        self.client.close()
