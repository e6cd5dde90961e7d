"""The child's end of the conversation with the grader."""

from __future__ import annotations

import _thread
import os
import pickle
import signal
import sys
import time
import traceback
from types import FrameType
from typing import Any

from autograder.checker.faults import STUDENT_MODULE, own_lines
from autograder.checker.values import pack

HEARTBEAT = 0.1

# Bound now, so that student code which replaces them in their modules changes nothing here.
_read, _write, _sleep, _loads = os.read, os.write, time.sleep, pickle.loads


class Link:
    def __init__(self, reading: int, writing: int, forked: bool) -> None:
        self.reading, self.writing = reading, writing
        self.lock = _thread.allocate_lock()
        self.namespace: dict[str, Any] = {}
        self.trial = -1
        """The trial in progress, or -1 between requests."""
        self.threads = self.beating = 0
        if forked:
            # The grader asks only when we are slow. A thread would make every page fault dearer.
            signal.signal(signal.SIGURG, lambda _, frame: self._say_where(frame))
        else:
            _thread.start_new_thread(self._beat, (_thread.get_ident(),))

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
        with self.lock:
            self.trial = -1
            self._write(kind, payload)

    def _write(self, kind: bytes, payload: bytes) -> None:
        data = memoryview(kind + len(payload).to_bytes(4, "big") + payload)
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

    def _beat(self, main: int) -> None:
        self.beating = 1
        while True:
            _sleep(HEARTBEAT)
            self._say_where(sys._current_frames().get(main))

    def _say_where(self, top: FrameType | None) -> None:
        """The grader keeps the clock; this only tells it the trial and the line."""
        if self.trial < 0 or not self.lock.acquire(blocking=False):
            return
        try:
            stack, importing = list(traceback.walk_stack(top)), False
            for frame, _ in stack:
                if frame.f_globals is self.namespace or STUDENT_MODULE in frame.f_globals:
                    break
                importing = importing or "importlib._bootstrap" in frame.f_code.co_filename
            self._write(b"H", pack([self.trial, importing, own_lines(stack[::-1], self.namespace)]))
        except OSError:
            os._exit(0)  # the grader is gone
        except (RecursionError, MemoryError):
            pass  # the student's code is at its limit, and must not see our failure
        finally:
            self.lock.release()
