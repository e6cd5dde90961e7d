"""A warm process that forks a fresh child for each session; or, without fork, the child itself.

The first server is started afresh rather than forked from the grader, so it inherits no key, no
open file and no environment variable. sandbox/servers.py is the other end of the conversation.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import signal
import socket
from typing import TYPE_CHECKING, Any, NoReturn

from autograder.run.link import Link
from autograder.sandbox.inside import pools
from autograder.sandbox.inside.child import ChildSetup
from autograder.sandbox.inside.preloading import preload

if TYPE_CHECKING:
    from autograder.sandbox.inside.linux import Confinement


def main(policy: dict[str, Any], home: str, control: int | None) -> None:
    """Serve forks on the socket `control`; or with None, be a child on the standard streams."""
    pools.install()
    if control is None:
        setup = ChildSetup(policy, home)
        setup.restrict_imports(["files", "system"])
        reading, writing = os.dup(0), os.dup(1)
        _silence()
        setup.serve(Link(reading, writing, forked=False))

    from autograder.sandbox.inside import linux, loaded_libraries, semaphores

    loaded_libraries.install()  # before any library keeps `open` under a name of its own
    semaphores.install()
    setup = ChildSetup(policy, home)
    try:
        confinement = linux.Confinement(policy, setup.readable, setup.scratch.path)
        setup.restrict_imports(confinement.gaps())
        ServerLoop(setup, confinement, socket.socket(fileno=control)).run()
    finally:
        setup.scratch.remove()


class ServerLoop:
    """Carries out the grader's requests to fork and to kill."""

    def __init__(self, setup: ChildSetup, confinement: Confinement, control: socket.socket) -> None:
        self.setup, self.confinement, self.control = setup, confinement, control
        self.children: set[int] = set()
        self.servers: set[int] = set()

    def run(self) -> None:
        """Serve until the grader closes the control socket."""
        gc.freeze()  # or a child's first collection would copy every page
        try:
            with contextlib.suppress(ConnectionError):
                self._reply({"pid": os.getpid(), "gaps": self.confinement.gaps()})
                while (received := socket.recv_fds(self.control, 1 << 16, 1))[0]:
                    request, descriptors = json.loads(received[0]), received[1]
                    handler = getattr(self, f"_on_{request.pop('op')}")
                    self._reply(handler(*descriptors, **request))
        finally:
            for pid in list(self.children):
                self._on_end(pid)

    def _reply(self, value: Any) -> None:
        self.control.send(json.dumps(value).encode())

    def _on_child(self, channel: int, size: dict[str, int], may_fork: bool) -> int:
        if not (pid := os.fork()):
            try:
                _silence()
                self.control.detach()
                self.confinement.apply(channel, may_fork, **size)
                confine_copy = self.confinement.forbid_forking if may_fork else None
                self.setup.serve(Link(channel, channel, forked=True), confine_copy)
            finally:
                os._exit(70)
        os.close(channel)
        self.children.add(pid)
        return pid

    def _on_end(self, pid: int) -> int:
        self.children.remove(pid)
        os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def _on_server(self, control: int, modules: list[str]) -> int:
        self.servers = {pid for pid in self.servers if not os.waitpid(pid, os.WNOHANG)[0]}
        if not (pid := os.fork()):
            self._become_server(control, modules)
        os.close(control)
        self.servers.add(pid)
        return pid

    def _become_server(self, control: int, modules: list[str]) -> NoReturn:
        try:
            _silence()
            self.control.close()
            # A library must find here only what it would find if a child imported it.
            self.confinement.restrict_server(self.setup.font_cache)
            preload(modules)
            ServerLoop(self.setup, self.confinement, socket.socket(fileno=control)).run()
        finally:
            os._exit(0)


def _silence() -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    os.close(nothing)
