"""Requests to Canvas's REST API: paging, throttling, files, and where the token may go."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any, BinaryIO
from urllib.parse import urljoin, urlsplit

import requests

from autograder.errors import AutograderError
from autograder.lms.common.network import checked_address, clean_token, is_loopback

TOKEN = "CANVAS_TOKEN"
TIMEOUT = (10.0, 120.0)
"""Seconds to connect, and to wait for an answer."""
PAUSES = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0)
"""Seconds before each new try of a request that Canvas throttled."""
READ_RETRIES = 2
"""How often a GET is repeated after any other failure. No other request is safe to repeat."""
MAX_REDIRECTS = 10


class CanvasError(AutograderError):
    """A request failed. `status` is None if no answer came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def was_refused(self) -> bool:
        """Whether it is certain that the request changed nothing."""
        return self.status is not None and 400 <= self.status < 500


class CanvasClient:
    """Sends one request at a time, as Canvas asks. No message quotes an answer or a link."""

    def __init__(self, url: str, token: str) -> None:
        self.url = checked_address(url, "Canvas", "https://canvas.example.edu")
        self._token = clean_token(token, "Canvas")
        self._session = requests.Session()
        # A proxy would see a token sent by plain http.
        self._session.trust_env = not is_loopback(urlsplit(self.url).hostname)

    def close(self) -> None:
        self._session.close()

    def call(self, method: str, path: str, values: dict[str, Any] | None = None) -> Any:
        """Return the JSON answer to a request for a path below /api/v1/."""
        options: dict[str, Any] = {"params" if method == "GET" else "data": values}
        return self._json(self._follow(method, f"{self.url}/api/v1/{path}", **options))

    def pages(self, path: str, params: dict[str, Any]) -> Iterator[Any]:
        """Yield every item of a list."""
        url = f"{self.url}/api/v1/{path}"
        response = self._follow("GET", url, params={**params, "per_page": 100})
        yield from self._json(response)
        while following := response.links.get("next"):
            response = self._follow("GET", urljoin(url, following["url"]))
            yield from self._json(response)

    def download(self, url: str, file: BinaryIO) -> None:
        with self._follow("GET", url, stream=True) as response:
            try:
                file.writelines(response.iter_content(1 << 18))
            except requests.RequestException:
                raise CanvasError("The connection broke off during a download.") from None

    def upload(self, path: str, name: str, content: bytes, content_type: str) -> Any:
        """Upload a file in Canvas's three steps, and return the JSON that describes it."""
        wanted = {"name": name, "size": len(content), "content_type": content_type}
        ticket = self.call("POST", path, wanted)
        response = self._follow(
            "POST",
            ticket["upload_url"],
            with_token=False,
            data=ticket["upload_params"],
            files={"file": (name, content, content_type)},  # which requests puts last
        )
        if location := response.headers.get("Location"):  # with 201 Created
            response = self._follow("GET", urljoin(response.url, location))
        return self._json(response)

    def _follow(
        self, method: str, url: str, with_token: bool = True, **options: Any
    ) -> requests.Response:
        """Return a successful response. Redirects are followed here, to check each address."""
        response = self._send(method, url, with_token, options)
        # The API redirects no write, so one that is redirected may not have been carried out.
        for _ in range(MAX_REDIRECTS if method == "GET" or not with_token else 0):
            if response.is_redirect:
                url = urljoin(url, response.headers["Location"])
                response = self._send("GET", url, True, {"stream": options.get("stream")})
        if response.status_code >= 300:
            raise CanvasError(self._explain(response, url), response.status_code)
        return response

    def _send(
        self, method: str, url: str, with_token: bool, options: dict[str, Any]
    ) -> requests.Response:
        def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if with_token and _origin(request.url or "") == _origin(self.url):
                request.headers["Authorization"] = f"Bearer {self._token}"
            return request

        pauses, retries = list(PAUSES), READ_RETRIES if method == "GET" else 0
        while True:
            try:
                response = self._session.request(
                    method, url, auth=authorise, timeout=TIMEOUT, allow_redirects=False, **options
                )
            except requests.RequestException as error:
                if not (retries and pauses):
                    raise CanvasError(_unreachable(error, url)) from None
                retries -= 1
            else:
                may_retry = _is_throttled(response) or (response.status_code >= 500 and retries)
                if not (may_retry and pauses):
                    return response
                retries -= response.status_code >= 500
            time.sleep(pauses.pop(0))

    def _json(self, response: requests.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise CanvasError(
                f"{self.url} did not answer as Canvas's API does. Check `canvas: url` in "
                "grading_config.yaml: it ends before /courses/."
            ) from None

    def _explain(self, response: requests.Response, url: str) -> str:
        status, host = response.status_code, urlsplit(url).hostname
        if _is_throttled(response):
            return "Canvas keeps asking us to slow down. Try again in a few minutes."
        if status in (401, 403) and _origin(url) == _origin(self.url):
            return (
                f"Canvas refused the token in {TOKEN} (HTTP {status}). Use one that has not "
                "expired, from an account that can edit this course's grades."
            )
        if status < 400:
            return f"{host} redirected us (HTTP {status}). Check `canvas: url` in the config."
        return f"{host} answered with HTTP {status}.{' Try again later.' * (status >= 500)}"


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url.lower())
    return parts.scheme, parts.netloc.removesuffix(":443" if parts.scheme == "https" else ":80")


def _is_throttled(response: requests.Response) -> bool:
    status = response.status_code
    return status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text)


def _unreachable(error: requests.RequestException, url: str) -> str:
    is_tls = isinstance(error, requests.exceptions.SSLError)
    cause = "the secure connection failed" if is_tls else "no answer came"
    return f"{urlsplit(url).hostname}: {cause}. Check the address and the network."
