"""What a child has used. Sampled only while it is slow, so quick checks pay nothing."""

from __future__ import annotations

import sys
import time

POLL = 0.03
WALL_FACTOR = 25
"""The wall clock is this much looser than the limit, so that a busy machine changes no score."""


class Meter:
    def __init__(self, pid: int) -> None:
        import psutil

        self.errors = psutil.Error
        self.process = psutil.Process(pid)
        # In a Windows virtual environment, python.exe is a launcher for the real process.
        if sys.platform == "win32":
            self.process = (self.process.children() or [self.process])[0]
        self.cpu, self.clock = 0.0, 0.0

    def restart(self) -> None:
        self.clock = 0.0

    def sample(self) -> tuple[float, float]:
        """Seconds to charge since the last sample, and megabytes in memory.

        Computing and waiting (sleep, a lock, input) are charged. Queueing for a core is not.
        """
        try:
            cpu = sum(self.process.cpu_times()[:2])
            megabytes = self.process.memory_info().rss / 2**20
            if sys.platform == "linux":
                waiting = self.process.status() in ("sleeping", "stopped") and not self._busy()
            else:
                waiting = cpu - self.cpu < POLL / 20
        except self.errors:
            return 0.0, 0.0
        now = time.monotonic()
        # Capped, because a laptop may have slept in between.
        elapsed = min(now - self.clock, 0.5)
        charge = max(cpu - self.cpu, elapsed if waiting else elapsed / WALL_FACTOR)
        first, self.cpu, self.clock = not self.clock, cpu, now
        return 0.0 if first else charge, megabytes

    def _busy(self) -> bool:
        """Whether the main thread sleeps only because another thread has the interpreter."""
        for thread in self.process.threads()[1:20]:
            try:
                with open(f"/proc/{self.process.pid}/task/{thread.id}/stat", "rb") as file:
                    if file.read().rpartition(b") ")[2][:1] == b"R":
                        return True
            except OSError:
                continue
        return False
