"""Stop a student's code at the time limit, or at an interrupt, without ending their process."""

from __future__ import annotations

import itertools
import signal
import sys
import threading
import time
import traceback
from types import FrameType
from typing import Any

from ..run.faults import own_lines

POLL_SECONDS = 0.05
IMPORT_SECONDS = 60.0
"""Imports are not charged to a call, as in the grader, until they have taken this long."""


class Stopped(BaseException):
    """Raised inside the code that is being stopped. `except Exception` does not catch it."""


class Watchdog:
    """Limits each call in a `with` block. Call `restart` between one call and the next.

    As in the grader, computing and sleeping are charged, and waiting for a busy processor is not.
    """

    def __init__(self, seconds: float, namespace: dict[str, Any]) -> None:
        self.seconds, self._namespace = seconds, namespace
        self.timed_out = self.interrupted = False
        self.where = ""
        """The student's lines that were running when the code was stopped."""
        self.slowest = 0.0
        self._spent = self._importing = 0.0
        self._lock, self._done = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._watched = threading.get_ident()
        # Only the main thread gets signals. In another, a slow call is noticed once it ends.
        self._can_signal = threading.current_thread() is threading.main_thread()

    @property
    def stopped(self) -> bool:
        return self.timed_out or self.interrupted

    def __enter__(self) -> Watchdog:
        self._caller = sys._getframe(1)
        self._clocks = time.monotonic(), time.process_time()
        if self._can_signal:
            self._previous = signal.signal(signal.SIGINT, self._on_signal)
        self._thread.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self._done.set()
        self._thread.join()
        self._charge()
        if self._can_signal:
            signal.signal(signal.SIGINT, self._previous)
        return kind is Stopped

    def restart(self) -> None:
        """Start the clock for the next call, or raise Stopped if the last one was stopped."""
        self._charge()
        if self.stopped:
            raise Stopped
        self._spent = 0.0

    def _watch(self) -> None:
        while not self._done.wait(POLL_SECONDS):
            stack = self._stack(sys._current_frames().get(self._watched))
            self._charge(any("importlib" in frame.f_code.co_filename for frame, _ in stack))
            # Sent again and again, because a bare `except:` in a loop swallows it.
            if self.stopped and self._can_signal:
                if sys.platform == "win32":
                    signal.raise_signal(signal.SIGINT)
                else:
                    signal.pthread_kill(self._watched, signal.SIGINT)

    def _charge(self, importing: bool = False) -> None:
        with self._lock:
            now = time.monotonic(), time.process_time()
            wall, cpu = (after - before for after, before in zip(now, self._clocks))
            self._clocks = now
            # Sleep is capped, because the computer itself may have slept.
            charge = min(wall, 2 * POLL_SECONDS) if cpu < wall / 25 else min(wall, cpu)
            if importing and self._importing < IMPORT_SECONDS:
                self._importing += charge
            elif not self.stopped:
                self._spent += charge
                self.slowest = max(self.slowest, self._spent)
                self.timed_out = self._spent > self.seconds

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        self.interrupted = not self.timed_out
        stack = self._stack(frame)[::-1]
        self.where = self.where or own_lines(stack, self._namespace)
        # The checker's own steps are left to finish, so that they restore what they changed.
        if own_lines(stack, self._namespace) or any(_is_experiment(f) for f, _ in stack):
            raise Stopped

    def _stack(self, frame: FrameType | None) -> list[tuple[FrameType, int]]:
        """Return the frames inside the `with` block, the innermost first."""
        frames = traceback.walk_stack(frame) if frame else ()
        return list(itertools.takewhile(lambda pair: pair[0] is not self._caller, frames))


def _is_experiment(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "checks"
