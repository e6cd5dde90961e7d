"""The grader's end of the conversation with one child. It believes nothing that the child says."""

from __future__ import annotations

import contextlib
import math
import os
import pickle
import signal
import time
from collections.abc import Callable
from typing import Any

from autograder.checker.display import printable
from autograder.checker.observe import REPLY_BYTES
from autograder.checker.questions import Fault
from autograder.checker.values import Malformed, unpack
from autograder.errors import GraderFault
from autograder.sandbox.channels import Channel
from autograder.sandbox.meter import POLL, Meter
from autograder.sandbox.policy import Policy
from autograder.sandbox.scratch import Scratch

IMPORT_SECONDS = 20.0
"""In each sandbox, this much time spent importing libraries is not charged to a call."""
MAX_JSON = 8_000_000
MAX_REFUSALS = 20
_START_SECONDS = 120


def request(message: dict[str, Any]) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(4, "big") + data


class Stopped(Exception):
    """The child was stopped, or died, before it replied."""

    def __init__(self, fault: Fault, trial: int) -> None:
        self.fault, self.trial = fault, trial


class Session:
    def __init__(
        self,
        channel: Channel,
        pid: int,
        end: Callable[[], int],
        policy: Policy,
        scratch: Scratch,
        base_megabytes: float,
    ) -> None:
        self.base_megabytes = base_megabytes
        self.channel, self.pid, self._end = channel, pid, end
        self.policy, self.scratch = policy, scratch
        self.alive = True
        self.deadline = math.inf
        self.step = -1
        """The last step that the child said it had begun."""
        self.spent = 0.0
        """Seconds charged for the last request."""
        self.refusals: list[str] = []
        """What the sandbox has refused the child, such as 'reading /etc/passwd'. For staff only."""
        self._buffer = bytearray()
        self._ready = False
        self._meter: Meter | None = None
        self._imports = IMPORT_SECONDS

    def send(self, requests: bytes) -> None:
        self.channel.send(requests)

    def close(self) -> int:
        if not self.alive:
            return 0
        self.alive = False
        try:
            return self._end()
        finally:
            self.channel.close()

    def receive(self, seconds: float, parts: int = 1, budget: float = math.inf) -> Any:
        """The next reply. Each part (a trial or step) has `seconds`, and all have `budget`."""
        self._await_ready()
        trial, lines, importing, used = 0, "", False, 0.0
        self.spent, self.step, sampled = 0.0, -1, time.monotonic()
        if self._meter:
            self._meter.restart()
        try:
            while True:
                kind, payload = self._frame()
                if kind in (b"R", b"T"):
                    reply = unpack(payload, MAX_JSON)
                    if kind == b"T":
                        self.close()
                    return reply
                if kind == b"S" and self.step < int(payload[:9]) < parts:
                    self.step, used, lines = int(payload[:9]), 0.0, ""
                elif kind == b"H":
                    at, importing, where = unpack(payload, 20_000)
                    if type(at) is int and trial < at < parts:
                        trial, used = at, 0.0
                    lines = printable(where + "") or lines
                elif kind == b"D":
                    if len(self.refusals) < MAX_REFUSALS:
                        self.refusals.append(printable(payload.decode(errors="replace"), 300))
                elif kind:
                    raise Malformed("an unknown kind of message")
                if (now := time.monotonic()) - sampled >= POLL:
                    sampled, charge = now, self._sample(trial, lines)
                    if importing is True and self._imports > 0:
                        self._imports -= charge
                    else:
                        used += charge
                    self.spent += charge
                    if used > seconds or self.spent > budget:
                        raise self._stop(_timeout(seconds, used > seconds, lines), trial)
        except EOFError:
            raise self._stop(_death(self.close(), lines), trial) from None
        except (ValueError, TypeError):
            raise self.garbled(trial) from None

    def garbled(self, trial: int = 0) -> Stopped:
        text = "Your code interfered with the checker, so its answer could not be read."
        return self._stop(Fault("crash", text), trial)

    def _stop(self, fault: Fault, trial: int) -> Stopped:
        self.close()
        return Stopped(fault, trial)

    def _await_ready(self) -> None:
        """Until the child says so, no student code has run: any failure is the grader's."""
        limit = time.monotonic() + _START_SECONDS
        while not self._ready:
            try:
                self._ready = self._frame()[0] == b"A"
                if time.monotonic() > limit:
                    raise EOFError
            except (EOFError, Malformed):
                raise GraderFault(f"The sandbox did not start (status {self.close()}).") from None

    def _frame(self) -> tuple[bytes, bytes]:
        """One message, or an empty kind if none is complete within a poll."""
        buffer = self._buffer
        for may_wait in (True, False):
            if len(buffer) >= 5:
                end = 5 + int.from_bytes(buffer[1:5], "big")
                if end > REPLY_BYTES + MAX_JSON:
                    raise Malformed("too long a message")
                if len(buffer) >= end:
                    frame = bytes(buffer[:1]), bytes(buffer[5:end])
                    del buffer[:end]
                    return frame
            if may_wait:
                data = self.channel.read(POLL)
                if data == b"":
                    raise EOFError
                buffer += data or b""
        return b"", b""

    def _sample(self, trial: int, lines: str) -> float:
        if time.monotonic() > self.deadline:
            raise self._stop(OUT_OF_TIME, trial)
        try:
            self._meter = self._meter or Meter(self.pid)
        except Exception as error:
            raise EOFError from error
        charge, megabytes = self._meter.sample()
        if "fork" in self.policy.guards:
            with contextlib.suppress(OSError):
                os.kill(self.pid, signal.SIGURG)  # asks where it is; see Link
        policy, text = self.policy, ""
        # The margin is for Python and the libraries, which the hard limit leaves out too.
        if megabytes > self.base_megabytes + policy.memory_mb + 150:
            text = f"Your code used more memory than the limit of {policy.memory_mb} MB."
        elif self.scratch.megabytes() > policy.disk_mb:
            text = f"Your code wrote more files than the limit of {policy.disk_mb} MB allows."
        if text:
            raise self._stop(Fault("error", text, lines), trial)
        return charge


OUT_OF_TIME = Fault("not_run", "The grader's time ran out before this check could finish.")


def _timeout(seconds: float, one_call: bool, lines: str) -> Fault:
    limit = f"the time limit of {seconds:g} s" if one_call else "the time limit for this question"
    return Fault("timeout", f"Your code was still running at {limit}. Is a loop endless?", lines)


def _death(status: int, lines: str) -> Fault:
    if 0 <= status < 256:
        how = "ended the Python process, as os._exit() does, or closed its open files"
    elif status in (-signal.SIGSEGV, 0xC0000005):
        how = "crashed the Python interpreter (a segmentation fault)"
    else:
        names = {-int(number): f"signal {number.name}" for number in signal.Signals}
        how = f"crashed the Python process ({names.get(status, f'status {status}')})"
    return Fault("crash", f"Your code {how}, without returning a result.", lines)
