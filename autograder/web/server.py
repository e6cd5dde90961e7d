"""Serve a grading folder until the process is stopped."""

from __future__ import annotations

import contextlib
import logging
import os
import secrets
import signal
import socket
from collections.abc import Callable
from pathlib import Path

import waitress

from autograder.batch.outputs import refresh_outputs
from autograder.errors import AutograderError
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store.markers import link_address
from autograder.web.app import create_app
from autograder.web.comparer import Comparer
from autograder.web.updater import FileUpdater

TOKEN_VARIABLE, SHORTEST_TOKEN = "AUTOGRADER_TOKEN", 16
MAX_REQUEST_BYTES = 20_000_000
"""Room for an LMS's gradebook, which an export fills in."""


def serve(path: Path, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Call `on_ready` with the address, then answer requests until Ctrl-C or SIGTERM."""
    token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(24)
    if len(token) < SHORTEST_TOKEN:
        raise AutograderError(
            f"{TOKEN_VARIABLE} is too easy to guess. Give it at least {SHORTEST_TOKEN} "
            "characters, or unset it to get a random token."
        )
    folder = GradingFolder(path.resolve())
    # Opening the store first refuses a wrong folder before anything is written into it. Keeping it
    # open spares each request SQLite's work of starting and closing its journal.
    with folder.open(), _listen(host, port) as listener:
        refresh_outputs(folder)  # the last server may have been killed before it had done so
        updater, comparer = FileUpdater(folder), Comparer(folder)
        server = waitress.create_server(
            create_app(folder, token, updater, comparer),
            sockets=[listener],
            threads=8,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        name = socket.gethostname() if host in ("0.0.0.0", "::") else host
        name = f"[{name}]" if ":" in name else name
        with updater.running(), contextlib.closing(comparer):
            on_ready(link_address(f"http://{name}:{listener.getsockname()[1]}", token))
            server.run()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise AutograderError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port (0 picks a free "
            "one) or another --host."
        ) from None
