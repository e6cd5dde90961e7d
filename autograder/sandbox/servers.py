"""The grader's handles on fork servers. inside/server.py is the other end.

The first server has numpy imported. Each further one is forked from an earlier one and imports
one more library, so a plan that needs little is forked from a small process, which is quick.
"""

from __future__ import annotations

import contextlib
import json
import mmap
import os
import socket
from pathlib import Path
from typing import Any

from autograder.errors import GraderFault
from autograder.sandbox.launch import launch
from autograder.sandbox.policy import Policy
from autograder.sandbox.preload import Stage
from autograder.sandbox.scratch import Scratch

MAX_SERVERS = 12
_REPLY_SECONDS = 300


class ServerStopped(GraderFault):
    """A fork server did not reply."""


class ForkServer:
    """One process that forks children, and that never runs student code."""

    def __init__(self, control: socket.socket) -> None:
        """Wait until the server is ready."""
        self._control, self.alive = control, True
        self.children = 0
        greeting = self._read_reply()
        self.pid: int = greeting["pid"]
        self.gaps: list[str] = greeting["gaps"]
        try:
            pages = Path(f"/proc/{self.pid}/statm").read_text().split()
            self.megabytes = megabytes_of(self.pid)
            self.threads = len(os.listdir(f"/proc/{self.pid}/task"))
            self.open_files = len(os.listdir(f"/proc/{self.pid}/fd"))
        except OSError as error:
            self.close()
            raise ServerStopped(f"The sandbox server stopped: {error}.") from None
        virtual, data = (int(pages[n]) * mmap.PAGESIZE for n in (0, 5))
        self._size = {"virtual": virtual, "data": data}

    def fork_child(self, channel: socket.socket, may_fork: bool = False) -> int:
        """Start a confined child that talks over `channel`, and return its process id."""
        self._send({"op": "child", "size": self._size, "may_fork": may_fork}, channel)
        self.children += 1
        return self._read_reply()

    def end_child(self, pid: int) -> int:
        """Kill a child, and return its exit status."""
        self._send({"op": "end", "pid": pid})
        self.children -= 1
        return self._read_reply()

    def fork_server(self, modules: Stage) -> ForkServer | None:
        """Return a new server that has imported `modules` too; None if it could not fork safely."""
        near, far = _control_pair()
        with far:
            self._send({"op": "server", "modules": modules}, far)
        self._read_reply()
        try:
            server = ForkServer(near)
        except ServerStopped:
            return None
        if server.threads > self.threads or server.open_files > self.open_files:
            server.close()
            return None
        return server

    def close(self) -> None:
        """Make the server kill its children and exit."""
        self.alive = False
        self._control.close()

    def _send(self, message: dict[str, Any], *sockets: socket.socket) -> None:
        with contextlib.suppress(OSError):  # _read_reply reports a dead server
            descriptors = [each.fileno() for each in sockets]
            socket.send_fds(self._control, [json.dumps(message).encode()], descriptors)

    def _read_reply(self) -> Any:
        try:
            return json.loads(self._control.recv(4096))
        except (OSError, ValueError):
            self.close()
            raise ServerStopped("The sandbox server stopped.") from None


class ServerTree:
    """All the fork servers of one sandbox, by the libraries that each has imported."""

    def __init__(self, policy: Policy, scratch: Scratch) -> None:
        """Start the first server, without waiting for it."""
        self._control, far = _control_pair()
        with far:
            self.process = launch(policy, scratch, far.fileno())
        self._root: ForkServer | None = None
        self._branches: dict[tuple[Stage, ...], ForkServer | None] = {}
        """The least recently used first. None where the libraries could not be preloaded."""

    def server_for(self, stages: tuple[Stage, ...] = ()) -> ForkServer:
        """Return the server that has gone through `stages`, starting any that are missing."""
        server = self._root = self._root or self._await_root()
        paths = [stages[: depth + 1] for depth in range(len(stages))]
        for path in paths:
            if path not in self._branches:
                self._branches[path] = server.fork_server(path[-1])
            server = self._branches[path] or server
        for path in reversed(paths):
            self._branches[path] = self._branches.pop(path)
        idle = [p for p, s in self._branches.items() if p not in paths and not (s and s.children)]
        for path in idle[: max(0, len(self._branches) - MAX_SERVERS)]:
            if unused := self._branches.pop(path):
                unused.close()
        return server

    def close(self) -> None:
        """End every server, and with it its children."""
        for server in filter(None, self._branches.values()):
            server.close()
        if self._root:
            self._root.close()
        self._control.close()
        if self.process.returncode is None:
            self.process.kill()
            self.process.wait()
        assert self.process.stderr
        self.process.stderr.close()

    def _await_root(self) -> ForkServer:
        try:
            return ForkServer(self._control)
        except ServerStopped as stopped:
            self.process.kill()
            lines = self.process.communicate()[1].decode(errors="replace").splitlines()
            raise ServerStopped(f"{stopped} {' '.join(lines[-1:])}") from None


def megabytes_of(pid: int) -> float:
    """Return how much memory a process holds, with what it shares with its server."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE / 2**20


def _control_pair() -> tuple[socket.socket, socket.socket]:
    near, far = socket.socketpair(type=socket.SOCK_SEQPACKET)
    near.settimeout(_REPLY_SECONDS)
    return near, far
