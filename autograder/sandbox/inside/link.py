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
MAX_REFUSALS = 20
# Functions that run a program to learn about the machine, and do as well without.
_PROBES = ("find_library", "_count_physical_cores", "from_subprocess")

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
        self.refusals: set[str] = set()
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

    def report_refusal(self, refusal: str) -> None:
        """Tell the grader what the sandbox refused, unless a library was only looking around."""
        if refusal in self.refusals or len(self.refusals) >= MAX_REFUSALS:
            return
        frames = self._library_frames(sys._getframe())
        if not any(_is_importer(frame) or _is_probe(frame) for frame in frames):
            self.refusals.add(refusal)
            with self.lock:
                self._write(b"D", refusal[:300].encode(errors="replace"))

    def report_banned_import(self, library: str) -> None:
        """Report the student's own import of a banned library. Libraries try many, harmlessly."""
        frames = self._library_frames(sys._getframe(2))
        if all(map(_is_importer, frames)) and len(self.refusals) < MAX_REFUSALS:
            self.refusals.add(refusal := f"importing {library}")
            with self.lock:
                self._write(b"D", refusal[:300].encode(errors="replace"))

    def _is_students(self, frame: FrameType) -> bool:
        return frame.f_globals is self.namespace or STUDENT_MODULE in frame.f_globals

    def _library_frames(self, top: FrameType | None) -> list[FrameType]:
        """Return the frames from `top` down to the student's innermost one, without that."""
        frames = []
        while top and not self._is_students(top):
            frames.append(top)
            top = top.f_back
        return frames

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
            stack = list(traceback.walk_stack(top))
            importing = any(map(_is_importer, self._library_frames(top)))
            self._write(b"H", pack([self.trial, importing, own_lines(stack[::-1], self.namespace)]))
        except OSError:
            os._exit(0)  # the grader is gone
        except (RecursionError, MemoryError):
            pass  # the student's code is at its limit, and must not see our failure
        finally:
            self.lock.release()


def _is_importer(frame: FrameType) -> bool:
    return "importlib._bootstrap" in frame.f_code.co_filename


def _is_probe(frame: FrameType) -> bool:
    return frame.f_code.co_name in _PROBES
