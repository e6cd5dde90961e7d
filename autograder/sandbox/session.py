"""The grader's end of the conversation with one child. Nothing that the child says is trusted."""

from __future__ import annotations

import contextlib
import io
import math
import os
import pickle
import signal
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.errors import GraderFault
from autograder.records.questions import Fault
from autograder.run.observe import REPLY_BYTES
from autograder.sandbox import messages, stops
from autograder.sandbox.channels import Channel
from autograder.sandbox.meter import POLL, Meter
from autograder.sandbox.policy import Policy
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.stops import OUT_OF_TIME as OUT_OF_TIME
from autograder.values.display import printable
from autograder.values.packing import Malformed, unpack

IMPORT_SECONDS = 20.0
"""In each child, this much time spent importing libraries is not charged to a call."""
MAX_JSON = 8_000_000
_START_SECONDS = 120
_CRASH_REPORT_SECONDS = 1.0
_MARGIN_MEGABYTES = 150
"""For the code of libraries that the child loads, which the hard limit leaves out too."""


def request(message: dict[str, Any]) -> bytes:
    """Return a request as bytes. `op` names a method of the runner; the rest are its arguments."""
    _RequestPickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(message)
    return file.tell().to_bytes(4, "big") + file.getvalue()


class _RequestPickler(pickle.Pickler):
    """Writes an ordinary array so that one call rebuilds it, which halves the child's reading."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) is np.ndarray and value.dtype.kind in "biuf" and value.flags.carray:
            return np.ndarray, (value.shape, value.dtype.str, bytearray(value.tobytes()))
        return NotImplemented


def read_reply(payload: bytes) -> Any:
    """Return the plain data in a child's reply, or raise Malformed."""
    return unpack(payload, MAX_JSON)


class Stopped(Exception):
    """The child was stopped, or died, before it replied."""

    def __init__(self, fault: Fault, trial: int) -> None:
        self.fault, self.trial = fault, trial


@dataclass
class _Progress:
    """How far the child says that it has got with one request."""

    trial: int = 0
    seconds: float = 0.0
    """Charged to the trial or step in progress."""
    where: str = ""
    importing: bool = False
    unanswered: int = 0
    """How often it has been asked where it is since it last said."""


class Session:
    """One child: send it requests, and receive its replies within limits."""

    def __init__(
        self,
        channel: Channel,
        pid: int,
        end: Callable[[], int],
        policy: Policy,
        scratch: Scratch,
        base_megabytes: float,
    ) -> None:
        """`end` kills the child and returns its status. `base_megabytes` is its size at birth."""
        self.channel, self.pid, self._end = channel, pid, end
        self.policy, self.scratch, self.base_megabytes = policy, scratch, base_megabytes
        self.alive = True
        self.deadline = math.inf
        self.step = -1
        """The last step that the child said it had begun."""
        self.spent = 0.0
        """Seconds charged for the last request."""
        self.refusals: list[str] = []
        """What the sandbox has refused the child, such as 'reading /etc/passwd'. For staff only."""
        self.sources: Mapping[str, str] = {}
        """The student's code by file name. Set it, and a crash is reported with its line."""
        self.may_wait = False
        """Set it if the child holds no secret, and it may be kept while another child runs."""
        self._buffer = bytearray()
        self._ready = False
        self._meter: Meter | None = None
        self._import_seconds_left = IMPORT_SECONDS

    def send(self, requests: bytes) -> None:
        self.channel.send(requests)

    def close(self) -> int:
        """Kill the child, and return its exit status."""
        if not self.alive:
            return 0
        self.alive = False
        try:
            return self._end()
        finally:
            self.channel.close()

    def receive(
        self,
        seconds: float,
        parts: int = 1,
        budget: float = math.inf,
        read: Callable[[bytes], Any] = read_reply,
    ) -> Any:
        """Return what `read` makes of the next reply, or raise Stopped.

        Each of the request's `parts` (trials or steps) has `seconds`, and all have `budget`.
        """
        self._await_ready()
        progress, sampled = _Progress(), time.monotonic()
        self.spent, self.step = 0.0, -1
        if self._meter:
            self._meter.restart()
        try:
            while True:
                kind, payload = self._next_message()
                if kind in (messages.REPLY, messages.LAST_REPLY):
                    reply = read(payload)
                    if kind == messages.LAST_REPLY:
                        self.close()
                    return reply
                if kind:
                    self._note(kind, payload, progress, parts, seconds)
                if (now := time.monotonic()) - sampled >= POLL:
                    sampled = now
                    self._enforce_limits(progress, seconds, budget)
        except EOFError:
            where = stops.lines_in_crash_report(bytes(self._buffer), self.sources)
            fault = stops.death(self.close(), where or progress.where)
            raise Stopped(fault, progress.trial) from None
        except (ValueError, TypeError):
            raise self.garbled(progress.trial) from None

    def garbled(self, trial: int = 0) -> Stopped:
        """Kill a child whose reply made no sense, and return the exception to raise."""
        return self._stop(stops.GARBLED, trial)

    def _stop(self, fault: Fault, trial: int) -> Stopped:
        self.close()
        return Stopped(fault, trial)

    def _await_ready(self) -> None:
        """Until the child says so, no student code has run: any failure is the grader's."""
        limit = time.monotonic() + _START_SECONDS
        while not self._ready:
            try:
                self._ready = self._next_message()[0] == messages.READY
                if time.monotonic() > limit:
                    raise EOFError
            except (EOFError, Malformed):
                raise GraderFault(f"The sandbox did not start (status {self.close()}).") from None

    def _next_message(self) -> tuple[bytes, bytes]:
        """Return a message's kind and payload; an empty kind if none is complete within a poll."""
        buffer = self._buffer
        for may_wait in (True, False):
            if len(buffer) > REPLY_BYTES + MAX_JSON and buffer.startswith(messages.CRASH_REPORT):
                raise Malformed("too long a report")
            if len(buffer) >= 5 and not buffer.startswith(messages.CRASH_REPORT):
                end = 5 + int.from_bytes(buffer[1:5], "big")
                if end > REPLY_BYTES + MAX_JSON:
                    raise Malformed("too long a message")
                if len(buffer) >= end:
                    message = bytes(buffer[:1]), bytes(buffer[5:end])
                    del buffer[:end]
                    return message
            if may_wait:
                data = self.channel.read(POLL)
                if data == b"":
                    raise EOFError
                buffer += data or b""
        return b"", b""

    def _note(
        self, kind: bytes, payload: bytes, progress: _Progress, parts: int, seconds: float
    ) -> None:
        """Take in a message that is not a reply. Only moving forward earns the child more time."""
        if kind == messages.STEP and self.step < int(payload[:9]) < parts:
            self.step, progress.seconds, progress.where = int(payload[:9]), 0.0, ""
        elif kind == messages.POSITION:
            trial, importing, where, endless = unpack(payload, 20_000)
            if type(trial) is int and progress.trial < trial < parts:
                progress.trial, progress.seconds = trial, 0.0
            progress.where = printable(where + "") or progress.where
            progress.importing, progress.unanswered = importing is True, 0
            if endless is True:
                raise self._stop(stops.endless_loop(seconds, progress.where), progress.trial)
        elif kind == messages.REFUSAL:
            if len(self.refusals) < messages.MAX_REFUSALS:
                self.refusals.append(printable(payload.decode(errors="replace"), 300))
        else:
            raise Malformed("an unknown kind of message")

    def _enforce_limits(self, progress: _Progress, seconds: float, budget: float) -> None:
        """Charge the child for its time, and raise Stopped if it is past any limit."""
        if time.monotonic() > self.deadline:
            raise self._stop(OUT_OF_TIME, progress.trial)
        try:
            self._meter = self._meter or Meter(self.pid)
        except Exception as error:
            raise EOFError from error
        charge, megabytes = self._meter.sample()
        self.spent += charge
        if progress.importing and self._import_seconds_left > 0:
            self._import_seconds_left -= charge
        else:
            progress.seconds += charge
        policy, fault = self.policy, None
        if megabytes > self.base_megabytes + policy.memory_mb + _MARGIN_MEGABYTES:
            text = f"Your code used more memory than the limit of {policy.memory_mb} MB."
            fault = Fault("error", text, progress.where)
        elif self.scratch.megabytes() > policy.disk_mb:
            text = f"Your code wrote more files than the limit of {policy.disk_mb} MB allows."
            fault = Fault("error", text, progress.where)
        elif progress.seconds > seconds or self.spent > budget:
            stuck = progress.unanswered > 3 or not progress.where
            where = (stuck and self._abort_for_position()) or progress.where
            fault = stops.timeout(seconds if progress.seconds > seconds else None, where)
        if fault:
            raise self._stop(fault, progress.trial)
        progress.unanswered += 1
        if "fork" in policy.guards:
            with contextlib.suppress(OSError):
                os.kill(self.pid, signal.SIGURG)  # asks where it is; see Link

    def _abort_for_position(self) -> str:
        """Return the line of a child that is too deep in C code to answer, by making it crash."""
        if os.name == "nt" or not self.sources:
            return ""
        limit = time.monotonic() + _CRASH_REPORT_SECONDS
        with contextlib.suppress(OSError, EOFError, Malformed):
            os.kill(self.pid, signal.SIGABRT)
            while time.monotonic() < limit:
                self._next_message()
        return stops.lines_in_crash_report(bytes(self._buffer), self.sources)
