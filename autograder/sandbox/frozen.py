"""A child that has run some student code, kept so that copies of it can be forked.

Only submissions that contain that very code may be given a copy. The code is still untrusted:
the process is confined like any child, it is suspended whenever it is not being asked for
something, and the kernel lets it fork only when the grader approves that one fork.
inside/forking.py is the other end.
"""

from __future__ import annotations

import contextlib
import os
import select
import signal
import socket
import struct
import time
from pathlib import Path

from autograder.errors import GraderFault
from autograder.run.process import Stopped, request
from autograder.sandbox.servers import ForkServer
from autograder.sandbox.session import Session

_SECONDS = 20
_OWN_DESCRIPTORS = 4
"""The standard streams and the link. Copies would share their position in any other file."""
# From linux/seccomp.h.
_NOTIF_RECV, _NOTIF_SEND, _NOTIF_BYTES, _NOTIF_CONTINUE = 0xC0502100, 0xC0182101, 80, 1


def suspend(pid: int) -> None:
    """Stop a process, and wait until none of its threads can touch the scratch folder."""
    os.kill(pid, signal.SIGSTOP)
    limit = time.monotonic() + _SECONDS
    for thread in Path(f"/proc/{pid}/task").iterdir():
        while (state := (thread / "stat").read_bytes().rpartition(b") ")[2][:1]) != b"T":
            if state == b"Z" or time.monotonic() > limit:
                raise ProcessLookupError
            time.sleep(0.0002)


class FrozenProcess:
    """Run the shared code through `session`, call `freeze`, then use `Sandbox.open_copy`."""

    def __init__(
        self, server: ForkServer, session: Session, connection: socket.socket, approvals: int
    ) -> None:
        """`approvals` is the descriptor on which the kernel asks whether the process may fork."""
        self.server, self.session = server, session
        self._connection, self._approvals = connection, approvals
        self.opened: set[str] = set()
        """The paths in the scratch folder that the code opened or looked for."""

    def freeze(self) -> bool:
        """Suspend the process. If its copies could differ or meet, close it and return False."""
        with contextlib.suppress(Stopped, OSError, TypeError):
            self.opened = set(self._ask("list_opened"))  # type: ignore[call-overload]
            self._suspend()
            if self._is_self_contained():
                return True
        self.close()
        return False

    def fork(self, channel: socket.socket) -> int | None:
        """Start a copy that talks over `channel`; return its process id, or None on any failure."""
        with contextlib.suppress(Stopped, OSError, OverflowError):
            self._signal(signal.SIGCONT)
            self.session.send(request({"op": "fork_copy"}))
            socket.send_fds(self._connection, [b"."], [channel.fileno()])
            self._approve_one_fork()
            pid = self.session.receive(_SECONDS)
            self._suspend()
            # Nothing in the group can leave it, and the copy is its only other member.
            if type(pid) is int and 0 < pid != self.session.pid == os.getpgid(pid):
                return pid
        self.close()
        return None

    def end_copy(self, pid: int) -> int:
        """Kill the copy, and return its exit status."""
        with contextlib.suppress(Stopped, OSError):
            if os.getpgid(pid) == self.session.pid:
                os.kill(pid, signal.SIGKILL)
            self._signal(signal.SIGCONT)
            status = self._ask("await_copy")
            self._suspend()
            if type(status) is int and not os.path.exists(f"/proc/{pid}"):
                return status
        self.close()
        return -signal.SIGKILL

    def close(self) -> None:
        """Kill the process and any copy."""
        with contextlib.suppress(GraderFault):  # a server that has gone took its children with it
            self.session.close()
        if self._approvals >= 0:
            os.close(self._approvals)
            self._approvals = -1

    def _ask(self, operation: str) -> object:
        self.session.send(request({"op": operation}))
        return self.session.receive(_SECONDS)

    def _require_alive(self) -> None:
        if not (self.session.alive and self.server.alive):
            raise ProcessLookupError

    def _signal(self, number: int) -> None:
        self._require_alive()
        os.kill(self.session.pid, number)

    def _suspend(self) -> None:
        self._require_alive()
        suspend(self.session.pid)

    def _approve_one_fork(self) -> None:
        import fcntl  # not on Windows, where no frozen process is ever made

        waiting = select.poll()
        waiting.register(self._approvals, select.POLLIN)
        if not any(events & select.POLLIN for _, events in waiting.poll(1000 * _SECONDS)):
            raise TimeoutError
        notice = bytearray(_NOTIF_BYTES)
        fcntl.ioctl(self._approvals, _NOTIF_RECV, notice)
        answer = notice[:8] + struct.pack("qiI", 0, 0, _NOTIF_CONTINUE)
        fcntl.ioctl(self._approvals, _NOTIF_SEND, answer)

    def _is_self_contained(self) -> bool:
        """Return whether all that the code has done lies in memory that a fork copies."""
        process = Path(f"/proc/{self.session.pid}")
        regions = [line.split() for line in (process / "maps").read_bytes().splitlines()]
        return (
            not self.session.refusals
            and self.session.scratch.is_untouched()
            and len(os.listdir(process / "task")) == 1
            and len(os.listdir(process / "fd")) == _OWN_DESCRIPTORS
            and not any(region[1] in (b"rw-s", b"-w-s", b"rwxs") for region in regions)
        )
