"""Send safely: no token or password can be read on its way, and nothing goes twice."""

from __future__ import annotations

import contextlib
import ipaddress
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from autograder.errors import AutograderError


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def checked_address(url: str, service: str, example: str) -> str:
    """Return a site's address without a final slash, refusing one that is not encrypted."""
    try:
        parts = urlsplit(url)
        safe = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))
        safe = safe and bool(parts.hostname) and parts.port != 0
    except ValueError:
        safe = False
    if not safe or re.search(r"[@\\?#\s]", url):
        raise AutograderError(
            f"The {service} address must be a plain https:// one, or the token could be read on "
            f"its way. Use one like {example}."
        )
    return url.rstrip("/")


def clean_token(token: str, service: str) -> str:
    # Checked here because requests would quote a bad header in its error.
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise AutograderError(
            f"The {service} token is empty, or holds spaces or unusual characters. Copy it again."
        )
    return token.strip()


@contextlib.contextmanager
def only_sender(record: Path, lock_file: Path) -> Iterator[None]:
    """Keep other commands from using a record of what was sent, or both would send the same."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise AutograderError(f"{record}: another command is using it. Let that finish.") from None
    except OSError as error:
        raise AutograderError(
            f"{record}: cannot be written ({error.strerror}). Choose another place for it."
        ) from None
    try:
        yield
    finally:
        lock.release()
