"""The one request that uploads a submission, and what its answer means."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import MaxRetryError

from autograder.errors import AutograderError
from autograder.lms.common.network import checked_address, is_loopback
from autograder.lms.systems.gradescope.upload_record import NOT_SENT, SENDING, SENT

TIMEOUT = (10.0, 120.0)
"""Seconds to connect, and to wait for an answer."""
PAUSES = (1.0, 2.0, 4.0, 8.0, 16.0)
LONGEST_PAUSE = 120.0


@dataclass(frozen=True)
class SendResult:
    state: str
    cause: str = ""
    stop: bool = False
    """The next submission would fare no better."""


def endpoint(base_url: str, course_id: str, assignment_id: str) -> str:
    """Return the address to post to, refusing one on which the token could be read."""
    for label, value in (("course", course_id), ("assignment", assignment_id)):
        if not re.fullmatch(r"[0-9]+", value):
            raise AutograderError(
                f"'{value}' is not a Gradescope {label} id. Use the number after /{label}s/ in "
                "the assignment's address."
            )
    root = checked_address(base_url, "Gradescope", "https://www.gradescope.com")
    return f"{root}/api/v1/courses/{course_id}/assignments/{assignment_id}/submissions"


def send(url: str, token: str, email: str, files: dict[str, bytes]) -> SendResult:
    """Upload one submission, retrying only when the server cannot have taken it."""
    for pause in (*PAUSES, None):
        try:
            status, retry_after = _post(url, token, email, files)
        except requests.RequestException as error:
            # With retries off, urllib3 raises MaxRetryError for failures to connect, and for TLS.
            unreached = bool(error.args) and isinstance(error.args[0], MaxRetryError)
            if isinstance(error, requests.exceptions.SSLError):
                state = NOT_SENT if "CERTIFICATE_VERIFY_FAILED" in str(error) else SENDING
                return SendResult(state, "the secure connection failed", stop=True)
            if not unreached:
                return SendResult(SENDING, "no answer came")
            cause, retry_after = "the server cannot be reached", ""
        else:
            if status not in (429, 503):
                return _result_for_status(status)
            cause = f"the server is busy (HTTP {status})"
        if pause is not None:
            asked = float(retry_after) if re.fullmatch(r"[0-9]{1,9}", retry_after) else 0.0
            time.sleep(min(max(pause, asked), LONGEST_PAUSE))
    return SendResult(NOT_SENT, f"{cause}; try again later", stop=True)


def _post(url: str, token: str, email: str, files: dict[str, bytes]) -> tuple[int, str]:
    # A new connection each time: one that had gone stale would look like a lost answer.
    with requests.Session() as session:
        # A proxy would see a token sent by plain http.
        session.trust_env = not is_loopback(urlsplit(url).hostname)
        with session.post(
            url,
            headers={"access-token": token},
            data={"owner_email": email},
            files=[("files[]", item) for item in sorted(files.items())],
            timeout=TIMEOUT,
            allow_redirects=False,
            stream=True,
        ) as response:
            return response.status_code, response.headers.get("Retry-After", "")


def _result_for_status(status: int) -> SendResult:
    # The answer's text is never shown, since it could repeat the token.
    code = f"(HTTP {status})"
    if 200 <= status < 300:
        return SendResult(SENT)
    if 300 <= status < 400:
        cause = f"the server redirected the request {code}; check the address and the token"
        return SendResult(SENDING if status in (302, 303) else NOT_SENT, cause, stop=True)
    if status in (401, 403):
        cause = f"the token was refused {code}; get a new one, from an instructor's account"
        return SendResult(NOT_SENT, cause, stop=True)
    if status < 500:
        cause = f"refused {code}; check both ids, and that this email is on Gradescope's roster"
        return SendResult(NOT_SENT, cause)
    return SendResult(SENDING, f"the server failed {code}")
