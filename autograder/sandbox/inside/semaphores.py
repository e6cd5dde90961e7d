"""Give `multiprocessing` semaphores that live in this process.

The real ones are files in /dev/shm, which other sandboxes could see. A child is always a single
process, so these do the same job, for `ThreadPool`, `Queue` and `Lock`.
"""

from __future__ import annotations

import _multiprocessing
import threading

_RECURSIVE = 0


def install() -> None:
    vars(_multiprocessing)["SemLock"] = LocalSemaphore


class LocalSemaphore:
    """Has the methods of `_multiprocessing.SemLock` that the standard library calls."""

    SEM_VALUE_MAX = 2**31 - 1
    name = None
    handle = 0

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        self.kind, self.maxvalue = kind, maxvalue
        self._changed = threading.Condition()
        self._value, self._held, self._owner = value, 0, 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        with self._changed:
            if not (self.kind == _RECURSIVE and self._is_mine()):
                if not self._changed.wait_for(self._get_value, timeout if block else 0):
                    return False
                self._value -= 1
            self._held, self._owner = self._held + 1, threading.get_ident()
            return True

    def release(self) -> None:
        with self._changed:
            if self._value >= self.maxvalue:
                raise ValueError("semaphore or lock released too many times")
            self._held -= 1
            if self.kind != _RECURSIVE or not self._held:
                self._value += 1
                self._changed.notify()

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._owner == threading.get_ident()

    def _get_value(self) -> int:
        return self._value

    def _is_zero(self) -> bool:
        return not self._value
