"""A process that holds the key and grades submissions. Student code never runs here."""

from __future__ import annotations

import _thread
import contextlib
import gc
import os
import pickle
import queue
import signal
import sys
import threading
from typing import Any

TASK_CPU_SECONDS = 90
"""CPU time for reading and judging one submission. Past it, the worker dies."""


def main() -> None:
    """Read a GraderSpec and then tasks from standard input, and write each task's result."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a judge that prints must not corrupt the replies
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        grader = pickle.load(requests).grader()
    except (EOFError, pickle.UnpicklingError):
        return  # the batch ended while this worker was starting
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        """Queue each task. The pipe closes when the batch ends, and that interrupts the work."""
        with contextlib.suppress(EOFError, pickle.UnpicklingError, OSError):
            while True:
                messages.put(pickle.load(requests))
        _thread.interrupt_main()
        messages.put(None)

    gc.freeze()
    try:
        try:
            threading.Thread(target=listen, daemon=True).start()
            while message := messages.get():
                task, arguments = message
                if sys.platform != "win32":
                    signal.setitimer(signal.ITIMER_PROF, TASK_CPU_SECONDS)
                pickle.dump(task(grader, *arguments), replies)
                replies.flush()
        finally:  # both pipes close together, so the interrupt may follow a BrokenPipeError
            signal.signal(signal.SIGINT, signal.SIG_IGN)
    except (KeyboardInterrupt, BrokenPipeError):
        pass
    finally:
        grader.sandbox.close()
    os._exit(0)
