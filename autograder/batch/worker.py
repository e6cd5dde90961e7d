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

OWN_SECONDS = 90
"""CPU time for reading and judging one submission. Past it, the worker dies."""


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a judge that prints must not corrupt the replies
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        grader = pickle.load(requests).grader()
    except (EOFError, pickle.UnpicklingError):
        return  # the batch ended while this worker was starting
    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        """The pipe closes when the batch ends, however it ends."""
        with contextlib.suppress(EOFError, pickle.UnpicklingError, OSError):
            while True:
                jobs.put(pickle.load(requests))
        _thread.interrupt_main()
        jobs.put(None)

    gc.freeze()
    try:
        with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
            threading.Thread(target=listen, daemon=True).start()
            while job := jobs.get():
                if sys.platform != "win32":
                    signal.setitimer(signal.ITIMER_PROF, OWN_SECONDS)
                pickle.dump(job[0](grader, *job[1]), replies)
                replies.flush()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        grader.sandbox.close()
    os._exit(0)


if __name__ == "__main__":
    main()
