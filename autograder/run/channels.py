"""Bytes to and from a child, without ever blocking on it."""

from __future__ import annotations

import contextlib
import os
import queue
import select
import socket
import subprocess
import threading
from typing import Protocol


class Channel(Protocol):
    def send(self, data: bytes) -> None: ...

    def read(self, seconds: float) -> bytes | None:
        """What has arrived: None if nothing has, empty if the child is gone."""

    def close(self) -> None: ...


class SocketChannel:
    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        self.connection = connection
        self.unsent = memoryview(b"")
        self.poll = select.poll()
        self.poll.register(connection, select.POLLIN)

    def send(self, data: bytes) -> None:
        self.unsent = memoryview(bytes(self.unsent) + data)
        self._flush()

    def _flush(self) -> None:
        try:
            self.unsent = self.unsent[self.connection.send(self.unsent) :]
        except BlockingIOError:
            pass
        except ConnectionError:
            self.unsent = memoryview(b"")
        self.poll.modify(self.connection, select.POLLIN | (select.POLLOUT if self.unsent else 0))

    def read(self, seconds: float) -> bytes | None:
        if not self.poll.poll(seconds * 1000):
            return None
        if self.unsent:
            self._flush()
        try:
            return self.connection.recv(1 << 16)
        except BlockingIOError:
            return None
        except ConnectionError:
            return b""

    def close(self) -> None:
        self.connection.close()


class PipeChannel:
    """Windows cannot wait on a pipe with a time-out, so threads do the waiting."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.inbox: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self.outbox: queue.Queue[bytes] = queue.Queue()
        self.closed = False
        for loop in (self._reading, self._writing):
            threading.Thread(target=loop, daemon=True).start()

    def _reading(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe:
            data = b"start"
            while data and not self.closed:
                data = os.read(pipe.fileno(), 1 << 16)
                self.inbox.put(data)

    def _writing(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError), self.process.stdin as pipe:
            while data := self.outbox.get():
                pipe.write(data)
                pipe.flush()

    def send(self, data: bytes) -> None:
        self.outbox.put(data)

    def read(self, seconds: float) -> bytes | None:
        try:
            return self.inbox.get(timeout=seconds)
        except queue.Empty:
            return None

    def close(self) -> None:
        self.closed = True
        self.outbox.put(b"")
        with contextlib.suppress(queue.Empty):
            self.inbox.get_nowait()  # frees the reader if a flood had filled the inbox
