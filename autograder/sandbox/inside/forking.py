"""The requests that only a frozen process answers. sandbox/frozen.py is the other end."""

from __future__ import annotations

import os
import random
import socket
from collections.abc import Callable

from autograder.run import messages
from autograder.run.link import Link
from autograder.sandbox.inside.access import AccessWatcher
from autograder.values.packing import pack


class FrozenProcessRequests:
    def __init__(self, link: Link, watcher: AccessWatcher, confine: Callable[[], None]) -> None:
        """`confine` takes from a copy what only the frozen process may do."""
        self._link, self._watcher, self._confine = link, watcher, confine
        self._copy = watcher.forks_expected = 0

    def list_opened(self) -> bytes:
        """Reply with the paths in the scratch folder that were opened or looked for."""
        return pack(sorted(self._watcher.opened))

    def fork_copy(self) -> bytes | None:
        """Reply with a new copy's process id. The copy says that it is ready, on its own link."""
        connection = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, self._link.reading)
        channel = socket.recv_fds(connection, 1, 1)[1][0]
        old_channel = connection.detach()
        state = random.getstate()
        self._watcher.forks_expected = 1
        self._copy = os.fork()
        if self._copy:
            os.close(channel)
            return pack(self._copy)
        os.dup2(channel, old_channel)
        os.close(channel)
        self._confine()
        random.setstate(state)  # the random module seeds itself afresh in every fork
        self._link.send(messages.READY, b"")
        return None

    def await_copy(self) -> bytes:
        """Reply with the exit status of the copy, which the grader has killed."""
        return pack(os.waitstatus_to_exitcode(os.waitpid(self._copy, 0)[1]))
