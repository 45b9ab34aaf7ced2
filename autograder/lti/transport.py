"""Every request to a platform: to a known origin, by HTTPS, with no redirect, and bounded in time and size."""

import io
import re
import time
from collections.abc import Iterable
from typing import Any

import requests
import urllib3

from autograder.language.message import Message
from autograder.model.errors import Problem

TIMEOUT_SECONDS = 10.0  # of silence
WHOLE_ANSWER_SECONDS = 60
LARGEST_ANSWER_MB = 20
LONGEST_ADDRESS = 2000
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
# Strict, so that every library finds the same host in it.
ADDRESS = re.compile(
    r"(?P<scheme>https?)://(?P<host>[a-z0-9.-]+|\[[0-9a-f:]+\])(?::(?P<port>[0-9]{1,5}))?(?:[/?][!-\[\]-~]*)?",
    re.IGNORECASE | re.ASCII,
)


class PlatformFailure(Problem):
    """`status` is that of the platform's answer, when it refused one request of a service."""

    def __init__(self, message: str, status: int | None = None):
        super().__init__(message)
        self.status = status


def origin_of(url: str) -> str:
    """Refuses an address that is not safe to call."""
    found = ADDRESS.fullmatch(url) if len(url) <= LONGEST_ADDRESS else None
    if found:
        scheme, host, port = found["scheme"].lower(), found["host"].lower(), found["port"]
        if scheme == "https" or host in LOOPBACK:
            usual = port in (None, "443" if scheme == "https" else "80")
            return f"{scheme}://{host}" if usual else f"{scheme}://{host}:{port}"
    raise PlatformFailure(Message("lti.bad-address", address=url.partition("?")[0][:200]))


class Transport(requests.Session):
    def __init__(self, addresses: Iterable[str]):
        super().__init__()
        self.origins = {origin_of(address) for address in addresses}
        self.headers["User-Agent"] = "riskgrader"
        self.auth = lambda request: request  # or an entry of ~/.netrc would replace the token

    def get_redirect_target(self, resp: requests.Response) -> None:
        return None

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        origin = origin_of(request.url or "")
        if origin not in self.origins:
            raise PlatformFailure(Message("lti.foreign-address", origin=origin))
        options |= {"timeout": TIMEOUT_SECONDS, "stream": True, "allow_redirects": False}
        if origin.startswith("http:"):
            options["proxies"] = {}  # in clear text, it must not leave this machine
        # The libraries' own errors are dropped, since they quote whole addresses.
        try:
            with super().send(request, **options) as response:
                body = _read_whole(response, origin)
        except requests.exceptions.SSLError:
            raise PlatformFailure(Message("lti.bad-certificate", origin=origin)) from None
        except (OSError, urllib3.exceptions.HTTPError):
            raise PlatformFailure(Message("lti.unreachable", origin=origin)) from None
        if 300 <= response.status_code < 400:
            raise PlatformFailure(Message("lti.redirected", origin=origin))
        response.raw = io.BytesIO(body)
        return response


def _read_whole(response: requests.Response, origin: str) -> bytes:
    body, end = bytearray(), time.monotonic() + WHOLE_ANSWER_SECONDS
    while chunk := response.raw.read1(65536, decode_content=True):
        body += chunk
        if len(body) > LARGEST_ANSWER_MB * 1_000_000:
            raise PlatformFailure(Message("lti.too-large", origin=origin, limit=LARGEST_ANSWER_MB))
        if time.monotonic() > end:
            raise TimeoutError
    return bytes(body)
