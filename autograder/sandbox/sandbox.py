"""Start and stop confined children, one at a time."""

from __future__ import annotations

import contextlib
import math
import os
import signal
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping

from autograder.errors import GraderFault
from autograder.run.channels import Channel, PipeChannel, SocketChannel
from autograder.run.process import kill_family
from autograder.sandbox.frozen import FrozenProcess, suspend
from autograder.sandbox.launch import launch
from autograder.sandbox.policy import Policy
from autograder.sandbox.preload import import_stages
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.servers import ForkServer, ServerStopped, ServerTree, megabytes_of
from autograder.sandbox.session import Session

MAX_WAITING = 2
_WAITING_MEGABYTES = 64
"""How much a child may have grown and still wait, since the next one may need all the memory."""
_SPAWNED_MEGABYTES = 50
"""What Python and its libraries may take in a child that was not forked."""


class Sandbox:
    """A source of fresh, confined processes. Only one of them runs at a time."""

    def __init__(self, policy: Policy, files: Mapping[str, bytes]) -> None:
        """`files` are the assignment's own, which every child finds in its folder."""
        self.policy, self.files = policy, files
        self.deadline = math.inf
        self._session: Session | None = None
        self._waiting: list[Session] = []
        """Suspended children of the current submission, the oldest first."""
        self._servers: ServerTree | None = None
        self._scratch: Scratch | None = None
        self._frozen: list[FrozenProcess] = []

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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
        self._set_aside()
        scratch = self.start()
        if not self._servers:
            child = launch(self.policy, scratch, None)
            channel: Channel = PipeChannel(child)
            return self._begin(channel, child.pid, lambda: kill_family(child), _SPAWNED_MEGABYTES)
        server, connection, pid = self._fork(self._servers, libraries, may_fork=False)
        channel = SocketChannel(connection)
        return self._begin(channel, pid, lambda: server.end_child(pid), server.megabytes)

    def resume(self, session: Session) -> bool:
        """Make an earlier session the current one again. Returns False if it has ended."""
        if session in self._waiting and session.alive:
            self._waiting.remove(session)
            self._set_aside()
            self._session = session
            with contextlib.suppress(ProcessLookupError):  # its next reply reports the death
                os.kill(session.pid, signal.SIGCONT)
        return session.alive

    def open_to_freeze(self, libraries: Iterable[str] = ()) -> FrozenProcess | None:
        """Return a child that can later be copied; None if this platform could not confine it."""
        self.end_session()
        if self.gaps() or not self._servers:
            return None
        scratch = self.start()
        server, connection, pid = self._fork(self._servers, libraries, may_fork=True)

        def end() -> int:
            status = server.end_child(pid)
            scratch.reset()
            return status

        approvals = socket.recv_fds(connection, 1, 1)[1]
        channel = SocketChannel(connection)
        session = Session(channel, pid, end, self.policy, scratch, server.megabytes)
        if not approvals:
            session.close()
            return None
        session.deadline = self.deadline
        self._frozen = [frozen for frozen in self._frozen if frozen.session.alive]
        self._frozen.append(FrozenProcess(server, session, connection, approvals[0]))
        return self._frozen[-1]

    def open_copy(self, frozen: FrozenProcess) -> Session | None:
        """Return a session with a copy of a frozen process; None if that has ended."""
        self.end_session()
        near, far = socket.socketpair()
        with far:
            pid = frozen.fork(far)
        if pid is None:
            near.close()
            return None
        size = frozen.server.megabytes
        return self._begin(SocketChannel(near), pid, lambda: frozen.end_copy(pid), size)

    def end_session(self) -> None:
        """Kill the current child, and those that are waiting."""
        session, self._session = self._session, None
        if session:
            session.close()
        while self._waiting:
            self._waiting.pop().close()

    def close(self) -> None:
        """Stop every process and remove the scratch folder. The next `open` starts afresh."""
        while self._session or self._waiting:
            with contextlib.suppress(GraderFault):
                self.end_session()
        while self._frozen:
            self._frozen.pop().close()
        if self._servers:
            self._servers.close()
        if self._scratch:
            self._scratch.remove()
        self._servers = self._scratch = None

    def _set_aside(self) -> None:
        """Suspend the current child if it may wait, is small and has left no file; or kill it."""
        session, self._session = self._session, None
        if session and session.alive and session.may_wait and not self.gaps():
            with contextlib.suppress(OSError):
                suspend(session.pid)
                grown = megabytes_of(session.pid) - session.base_megabytes
                if grown < _WAITING_MEGABYTES and session.scratch.is_untouched():
                    self._waiting.append(session)
                    session = self._waiting.pop(0) if len(self._waiting) > MAX_WAITING else None
        if session:
            session.close()

    def _fork(
        self, servers: ServerTree, libraries: Iterable[str], may_fork: bool
    ) -> tuple[ForkServer, socket.socket, int]:
        """Return the server for `libraries`, and the socket and process id of its new child."""
        with self._restarting_after_failure():
            server = servers.server_for(import_stages(libraries, self.policy.allowed))
            self.start().reset()  # a library may have written to its home folder on import
            near, far = socket.socketpair()
            with far:
                return server, near, server.fork_child(far, may_fork)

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
