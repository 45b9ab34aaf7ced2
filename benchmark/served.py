"""A real server on the loopback, and a visitor light enough to share its cores."""

import html
import math
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlencode

from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.services.accounts import sign_in_link
from benchmark.commands import started

T = TypeVar("T")

LOOPBACK = "127.0.0.1"
CORES = 2
PATIENCE_SECONDS = 300
BOUNDARY = "riskgrader-benchmark-boundary"


@dataclass(frozen=True)
class Server:
    process: "subprocess.Popen[bytes]"
    port: int


@contextmanager
def listening(root: Path, module: str, *arguments: object) -> Iterator[Server]:
    """A command that prints its address."""
    with (
        tempfile.NamedTemporaryFile("w+") as output,
        started(root, CORES, output, module, *arguments) as process,
    ):
        said = Path(output.name).read_text

        def port() -> int | None:
            if process.poll() is not None:
                raise Problem(f"`{module}` did not start:\n{said()[-2000:]}")
            found = re.search(rf"http://{LOOPBACK}:([1-9]\d*)/", said())
            return int(found[1]) if found and _accepts(int(found[1])) else None

        yield Server(process, until(port, f"`{module}` to listen"))
        for line in re.findall(r".* (?:ERROR|WARNING) .*", said())[:10]:
            print(line, file=sys.stderr)


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


@contextmanager
def serving(course: Course) -> Iterator[Server]:
    with listening(course.root, "autograder", "serve", "--no-browser", "--port", 0) as server:
        yield server


def until(look: Callable[[], T | None], what: str, seconds: float = PATIENCE_SECONDS) -> T:
    end = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > end:
            raise Problem(f"Waited {seconds:g} s in vain for {what}.")
        time.sleep(0.25)
    return found


def percentile_95(values: Iterable[float]) -> float:
    """By nearest rank: the slowest of up to 19, and the second slowest of 20."""
    ordered = sorted(values)
    return ordered[math.ceil(0.95 * len(ordered)) - 1]


@dataclass(frozen=True)
class Page:
    path: str
    status: int
    headers: HTTPMessage
    body: bytes

    def value_of(self, name: str) -> str:
        """Of a form's field."""
        found = re.search(rf'name="{name}"[^>]* value="([^"]*)"', self.body.decode())
        if not found:
            raise Problem(f"{self.path} answered {self.status}, with no field `{name}`.")
        return html.unescape(found[1])


@dataclass
class Visitor:
    """Keeps cookies and follows redirects. Each request has a connection of its own."""

    port: int
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)

    def sign_in(self, course: Course, person: Person) -> "Visitor":
        self.ask("GET", sign_in_link(course, person, ""))
        return self

    def get(self, path: str) -> Page:
        return self.follow(self.ask("GET", path))

    def post(self, path: str, form: dict[str, str]) -> Page:
        return self.ask("POST", path, urlencode(form).encode(), "application/x-www-form-urlencoded")

    def upload(self, path: str, token: str, field: str, name: str, content: bytes) -> Page:
        part = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
        head = f'{part}"csrf_token"\r\n\r\n{token}\r\n{part}"{field}"; filename="{name}"\r\n\r\n'
        body = head.encode() + content + f"\r\n--{BOUNDARY}--\r\n".encode()
        return self.ask("POST", path, body, f"multipart/form-data; boundary={BOUNDARY}")

    def follow(self, page: Page) -> Page:
        return self.get(page.headers["Location"]) if page.status in (301, 302, 303) else page

    def ask(self, method: str, path: str, body: bytes | None = None, kind: str = "text/plain") -> Page:
        headers = self.headers | {"Cookie": "; ".join(self.cookies.values()), "Content-Type": kind}
        connection = HTTPConnection(LOOPBACK, self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, body, headers)
            answer = connection.getresponse()
            for cookie in answer.headers.get_all("Set-Cookie", ()):
                self.cookies[cookie.partition("=")[0]] = cookie.partition(";")[0]
            return Page(path, answer.status, answer.headers, answer.read())
        finally:
            connection.close()
