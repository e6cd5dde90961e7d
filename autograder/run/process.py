"""The scorer's end of the conversation with one child. Nothing that the child says is trusted."""

from __future__ import annotations

import contextlib
import io
import math
import os
import pickle
import signal
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from ..code.plan import Plan
from ..records.questions import Fault
from ..values.display import printable
from ..values.packing import Malformed, unpack
from . import messages, stops
from .channels import Channel
from .meter import POLL, Meter
from .observe import REPLY_BYTES

IMPORT_SECONDS = 20.0
"""In each child, this much time spent importing libraries is not charged to a call."""
MAX_JSON = 8_000_000
_START_SECONDS = 120
_CRASH_REPORT_SECONDS = 1.0


def request(message: dict[str, Any]) -> bytes:
    """Return a request as bytes. `op` names a method of Responder; the rest are its arguments."""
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


class HostFault(Exception):
    """A process could not be started or used, for no reason in the student's code."""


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
    steps: set[int] = field(default_factory=set)
    """Those that it has begun. Each earns it fresh time once."""


class Host(Protocol):
    """A source of fresh processes: the grader's sandbox, or a student's own computer."""

    @property
    def deadline(self) -> float:
        """The reading of `time.monotonic` after which nothing more may run."""

    def open(self, plan: Plan, stop: int, libraries: Iterable[str]) -> tuple[Process, int]:
        """Return a new process, and how many of the plan's first `stop` statements it has run."""

    def resume(self, process: Process) -> bool:
        """Make an earlier process the current one again. Return False if it has ended."""

    def note_slow(self, plan: Plan, indices: list[int]) -> None:
        """Hear which of a plan's statements above its first check were slow."""


class Process:
    """One child: send it requests, and receive its replies within limits."""

    def __init__(self, channel: Channel, pid: int, end: Callable[[], int], forked: bool) -> None:
        """`end` kills the child and returns its status."""
        self.channel, self.pid, self._end, self._forked = channel, pid, end, forked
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
        longer: Mapping[int, float] | None = None,
    ) -> Any:
        """Return what `read` makes of the next reply, or raise Stopped.

        Each of the request's `parts` (trials or steps) has `seconds`, unless it is a step that has
        a `longer` limit. All together have `budget`.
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
                    self._note(kind, payload, progress, parts)
                if (now := time.monotonic()) - sampled >= POLL:
                    sampled = now
                    self._enforce_limits(progress, (longer or {}).get(self.step, seconds), budget)
        except EOFError:
            where = stops.lines_in_crash_report(bytes(self._buffer), self.sources)
            fault = stops.death(self.close(), where or progress.where)
            raise Stopped(fault, progress.trial) from None
        except (ValueError, TypeError):
            raise self.garbled(progress.trial) from None

    def excess(self, megabytes: float) -> str:
        """Return a sentence if a child of this size is past a limit other than that on time."""
        return ""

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
                raise HostFault(f"Python did not start (status {self.close()}).") from None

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

    def _note(self, kind: bytes, payload: bytes, progress: _Progress, parts: int) -> None:
        """Take in a message that is not a reply. Only moving forward earns the child more time."""
        if kind == messages.STEP and 0 <= int(payload[:9]) < parts:
            self.step, progress.where = int(payload[:9]), ""
            if self.step not in progress.steps:
                progress.steps.add(self.step)
                progress.seconds = 0.0
        elif kind == messages.POSITION:
            trial, importing, where = unpack(payload, 20_000)
            if type(trial) is int and progress.trial < trial < parts:
                progress.trial, progress.seconds = trial, 0.0
            progress.where = printable(where + "") or progress.where
            progress.importing, progress.unanswered = importing is True, 0
        elif kind == messages.REFUSAL:
            if len(self.refusals) < messages.MAX_REFUSALS:
                self.refusals.append(printable(payload.decode(errors="replace"), 300))
        else:
            raise Malformed("an unknown kind of message")

    def _enforce_limits(self, progress: _Progress, seconds: float, budget: float) -> None:
        """Charge the child for its time, and raise Stopped if it is past any limit."""
        if time.monotonic() > self.deadline:
            raise self._stop(stops.OUT_OF_TIME, progress.trial)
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
        fault = None
        if excess := self.excess(megabytes):
            fault = Fault("error", excess, progress.where)
        elif progress.seconds > seconds or self.spent > budget:
            stuck = progress.unanswered > 3 or not progress.where
            where = (stuck and self._abort_for_position()) or progress.where
            fault = stops.timeout(seconds if progress.seconds > seconds else None, where)
        if fault:
            raise self._stop(fault, progress.trial)
        progress.unanswered += 1
        if self._forked:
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


def kill_family(child: subprocess.Popen[bytes]) -> int:
    """Kill a child, with any processes of its own, and return its exit status."""
    import psutil

    try:
        return child.wait(0.01)  # a child that closed its pipe is about to give its true status
    except subprocess.TimeoutExpired:
        with contextlib.suppress(psutil.Error):
            for process in psutil.Process(child.pid).children(recursive=True):
                process.kill()
    child.kill()
    return child.wait()
