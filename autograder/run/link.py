"""The child's end of the conversation with the grader."""

from __future__ import annotations

import _thread
import faulthandler
import os
import pickle
import signal
import sys
import time
import traceback
from types import FrameType
from typing import Any, NoReturn

from ..values.packing import pack
from . import messages
from .faults import is_students, own_lines

HEARTBEAT_SECONDS = 0.1
# Functions that look at the machine, or at the source in a traceback, and do as well without.
_PROBES = ("find_library", "_count_physical_cores", "from_subprocess", "updatecache")

# Bound now, so that student code which replaces them in their modules changes nothing here.
_read, _write, _sleep, _loads = os.read, os.write, time.sleep, pickle.loads


class Link:
    """Reads requests, writes replies, and tells the grader where slow code is."""

    def __init__(self, reading: int, writing: int, forked: bool) -> None:
        self.namespace: dict[str, Any] = {}
        """The student's globals, by which their frames are known."""
        self.trial = -1
        """The trial in progress, or -1 between requests."""
        self._lock = _thread.allocate_lock()
        self._accepted_threads = self._own_threads = 0
        self._refusals: set[str] = set()
        self._locating = False
        self.reading, self.writing = reading, writing
        if os.name != "nt":  # where it would also report errors that libraries handle
            faulthandler.enable(writing, all_threads=False)
        if forked:
            # The grader asks only when we are slow. A thread would make every page fault dearer.
            signal.signal(signal.SIGURG, lambda _, frame: self._report_position(frame))
        else:
            _thread.start_new_thread(self._report_regularly, (_thread.get_ident(),))

    def serve(self, *responders: object) -> NoReturn:
        """Answer requests until the link is closed. Each names a method of one of `responders`."""
        self.send(messages.READY, b"")
        while True:
            request = self._receive()
            operation = request.pop("op")
            handler = next(getattr(r, operation) for r in responders if hasattr(r, operation))
            if (reply := handler(**request)) is not None:
                self._reply(reply)

    def _receive(self) -> Any:
        """Return the next request. It comes from the grader, so it may be a pickle."""
        return _loads(self._read_exactly(int.from_bytes(self._read_exactly(4), "big")))

    def send(self, kind: bytes, payload: bytes) -> None:
        """Send a message of one of the kinds in messages.py, and end the trial in progress."""
        self.trial = -1
        self._write(kind, payload)

    def _reply(self, payload: bytes) -> None:
        """Answer a request. Threads that a check left running would slow the later checks."""
        spoilt = _thread._count() - self._own_threads > self._accepted_threads
        self.send(messages.LAST_REPLY if spoilt else messages.REPLY, payload)

    def accept_threads(self) -> None:
        """Accept the threads that run now, because any new child would start them too."""
        self._accepted_threads = _thread._count() - self._own_threads

    def begin(self, trial: int) -> None:
        """Note that student code is about to run, for this trial."""
        self.trial = trial

    def report_refusal(self, refusal: str) -> None:
        """Tell the grader what the sandbox refused, unless a library was only looking around."""
        frames = self._library_frames(sys._getframe())
        if not any(_is_importer(frame) or frame.f_code.co_name in _PROBES for frame in frames):
            self._send_refusal(refusal)

    def report_banned_import(self, library: str) -> None:
        """Report the student's own import of a banned library. Libraries try many, harmlessly."""
        if all(map(_is_importer, self._library_frames(sys._getframe(2)))):
            self._send_refusal(f"importing {library}")

    def _send_refusal(self, refusal: str) -> None:
        if refusal not in self._refusals and len(self._refusals) < messages.MAX_REFUSALS:
            self._refusals.add(refusal)
            self._write(messages.REFUSAL, refusal[:300].encode(errors="replace"))

    def _read_exactly(self, size: int) -> bytes:
        parts = []
        while size:
            parts.append(_read(self.reading, min(size, 1 << 20)))
            if not parts[-1]:
                os._exit(0)
            size -= len(parts[-1])
        return b"".join(parts)

    def _write(self, kind: bytes, payload: bytes) -> None:
        data = memoryview(kind + len(payload).to_bytes(4, "big") + payload)
        with self._lock:
            while data:
                data = data[_write(self.writing, data) :]

    def _library_frames(self, top: FrameType | None) -> list[FrameType]:
        """Return the frames from `top` down to the student's innermost one, without that."""
        frames = []
        while top and not is_students(top, self.namespace):
            frames.append(top)
            top = top.f_back
        return frames

    def _report_regularly(self, main_thread: int) -> None:
        self._own_threads = 1
        while True:
            _sleep(HEARTBEAT_SECONDS)
            self._report_position(sys._current_frames().get(main_thread))

    def _report_position(self, top: FrameType | None) -> None:
        """Tell the grader the trial and the line. The grader alone keeps the clock."""
        trial = self.trial
        if trial < 0 or not top or self._locating or self._lock.locked():
            return
        self._locating = True
        try:
            stack = list(traceback.walk_stack(top))
            importing = any(map(_is_importer, self._library_frames(top)))
            where = own_lines(stack[::-1], self.namespace)
            if self.trial == trial:
                self._write(messages.POSITION, pack([trial, importing, where]))
        except OSError:
            os._exit(0)  # the grader is gone
        except (RecursionError, MemoryError):
            pass  # the student's code is at its limit, and must not see our failure
        finally:
            self._locating = False


def _is_importer(frame: FrameType) -> bool:
    return "importlib._bootstrap" in frame.f_code.co_filename
