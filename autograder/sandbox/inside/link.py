"""The child's end of the conversation with the grader."""

from __future__ import annotations

import _thread
import contextlib
import os
import pickle
import sys
import time
import traceback
from typing import Any

from autograder.checker.faults import STUDENT_MODULE, own_lines
from autograder.checker.values import pack

HEARTBEAT = 0.1

# Bound now, so that student code which replaces them in their modules changes nothing here.
_read, _write, _sleep, _loads = os.read, os.write, time.sleep, pickle.loads


class Link:
    def __init__(self, reading: int, writing: int) -> None:
        self.reading, self.writing = reading, writing
        self.lock = _thread.allocate_lock()
        self.namespace: dict[str, Any] = {}
        self.trial = -1
        """The trial in progress, or -1 between requests."""
        self.main = _thread.get_ident()
        self.threads = self.beating = 0
        # Without it the time limits still hold; only the line number is lost.
        with contextlib.suppress(RuntimeError):
            _thread.start_new_thread(self._beat, ())

    def receive(self) -> Any:
        """Requests come from the grader, so they may be pickles. Replies never are."""
        return _loads(self._exactly(int.from_bytes(self._exactly(4), "big")))

    def _exactly(self, size: int) -> bytes:
        parts = []
        while size:
            parts.append(_read(self.reading, min(size, 1 << 20)))
            if not parts[-1]:
                os._exit(0)
            size -= len(parts[-1])
        return b"".join(parts)

    def send(self, kind: bytes, payload: bytes) -> None:
        data = memoryview(kind + len(payload).to_bytes(4, "big") + payload)
        with self.lock:
            if kind != b"H":
                self.trial = -1
            while data:
                data = data[_write(self.writing, data) :]

    def reply(self, payload: bytes) -> None:
        """Kind T says that a check left threads running, which would slow the later ones."""
        threads = _thread._count() - self.beating
        self.send(b"T" if threads > self.threads else b"R", payload)

    def accept_threads(self) -> None:
        """Threads started while loading would be there in any new sandbox too."""
        self.threads = _thread._count() - self.beating

    def begin(self, trial: int) -> None:
        self.trial = trial

    def _beat(self) -> None:
        """Say where slow code is. The grader keeps the clock; this only informs it."""
        self.beating = 1
        while True:
            _sleep(HEARTBEAT)
            trial, top = self.trial, sys._current_frames().get(self.main)
            stack = list(traceback.walk_stack(top)) if top and trial >= 0 else []
            importing = False
            for frame, _ in stack:
                if frame.f_globals is self.namespace or STUDENT_MODULE in frame.f_globals:
                    break
                importing = importing or "importlib._bootstrap" in frame.f_code.co_filename
            lines = own_lines(reversed(stack), self.namespace)
            del stack, top
            try:
                self.send(b"H", pack([trial, importing, lines]))
            except OSError:
                os._exit(0)  # the grader is gone
