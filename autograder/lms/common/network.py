"""Keep a token or a password from being read on its way."""

from __future__ import annotations

import ipaddress
import re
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
