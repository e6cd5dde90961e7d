"""Start and stop confined children, one at a time."""

from __future__ import annotations

import contextlib
import math
import socket
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping

from autograder.errors import GraderFault
from autograder.sandbox.channels import Channel, PipeChannel, SocketChannel
from autograder.sandbox.launch import ONE_THREAD as ONE_THREAD
from autograder.sandbox.launch import launch
from autograder.sandbox.policy import Policy
from autograder.sandbox.preload import import_stages
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.servers import ServerStopped, ServerTree
from autograder.sandbox.session import Session

_SPAWNED_MEGABYTES = 50
"""What Python and its libraries may take in a child that was not forked."""


class Sandbox:
    """A source of fresh, confined processes. Opening one ends the one before."""

    def __init__(self, policy: Policy, files: Mapping[str, bytes]) -> None:
        """`files` are the assignment's own, which every child finds in its folder."""
        self.policy, self.files = policy, files
        self.deadline = math.inf
        self._session: Session | None = None
        self._servers: ServerTree | None = None
        self._scratch: Scratch | None = None

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _server(self) -> subprocess.Popen[bytes] | None:
        return self._servers and self._servers.process

    def start(self) -> Scratch:
        """Begin starting the first fork server, without waiting for it."""
        try:
            self._scratch = self._scratch or Scratch.create(self.files)
            if "fork" in self.policy.guards and not self._servers:
                self._servers = ServerTree(self.policy, self._scratch)
        except OSError as error:
            raise GraderFault(f"The sandbox could not be set up: {error}.") from None
        return self._scratch

    def gaps(self) -> list[str]:
        """Return what is not enforced here, as keys of policy.GAPS."""
        self.start()
        if not self._servers:
            return ["files", "system", "memory"]
        with self._restarting_after_failure():
            return self._servers.server_for().gaps

    def open(self, libraries: Iterable[str] = ()) -> Session:
        """Return a session with a new child.

        `libraries` are the dotted names that the code to be loaded imports. They need not be
        trusted. The allowed ones are imported once, in a server, and not again in each child.
        """
        self.end_session()
        scratch = self.start()
        if not self._servers:
            child = launch(self.policy, scratch, None)
            channel = PipeChannel(child)
            return self._begin(channel, child.pid, lambda: _kill(child), _SPAWNED_MEGABYTES)
        with self._restarting_after_failure():
            server = self._servers.server_for(import_stages(libraries, self.policy.allowed))
            scratch.reset()  # a library may have written to its home folder on import
            near, far = socket.socketpair()
            with far:
                pid = server.fork_child(far)
        return self._begin(
            SocketChannel(near), pid, lambda: server.end_child(pid), server.megabytes
        )

    def end_session(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()

    def close(self) -> None:
        """Stop every process and remove the scratch folder. The next `open` starts afresh."""
        with contextlib.suppress(GraderFault):
            self.end_session()
        self._stop_servers()
        if self._scratch:
            self._scratch.remove()
        self._scratch = None

    def _begin(self, channel: Channel, pid: int, kill: Callable[[], int], base: float) -> Session:
        """Return the session with a new child, which had `base` megabytes when it started."""
        scratch = self.start()

        def end() -> int:
            with self._restarting_after_failure():
                status = kill()
                scratch.reset()
            return status

        self._session = Session(channel, pid, end, self.policy, scratch, base)
        self._session.deadline = self.deadline
        return self._session

    @contextlib.contextmanager
    def _restarting_after_failure(self) -> Iterator[None]:
        """Close the sandbox if a server has died, or a student's files could not be removed."""
        try:
            yield
        except (ServerStopped, OSError) as error:
            self.close()
            raise GraderFault(str(error)) from None

    def _stop_servers(self) -> None:
        if self._servers:
            self._servers.close()
        self._servers = None


def _kill(child: subprocess.Popen[bytes]) -> int:
    """Kill a child that was not forked, with any processes of its own; return its status."""
    import psutil

    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(0.01)  # a child that closed its pipe is about to give its true status
    with contextlib.suppress(psutil.Error):
        family = psutil.Process(child.pid).children(recursive=True) if child.poll() is None else []
        for process in family:
            process.kill()
    child.kill()
    return child.wait()
