"""Take requests in. Waitress stores a whole body before the application sees any of it.

So we decide from the headers how much is worth storing. A longer body is counted and thrown away, and the application
then refuses it by its length, with a page that says why.
"""

import io
import time
from typing import Any

from flask import Flask, request, session
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from autograder.model.errors import Problem
from autograder.web.access import roles_of
from autograder.web.app import LARGEST_FORM, size_limit
from autograder.web.uploads import RECEIVED

FROM_ANYONE = 100_000  # bytes. A platform's launch fits, and waitress holds this much in memory
ROLES = {"staff": {"instructor", "assistant"}, "student": {"student"}}


class BoundedBuffer(OverflowableBuffer):
    def __init__(self, overflow: int, limit: int):
        super().__init__(overflow)
        self._limit, self._received = limit, 0

    def append(self, data: bytes) -> None:
        self._received += len(data)
        if self._received <= self._limit:
            super().append(data)

    def __len__(self) -> int:
        return self._received

    def getfile(self) -> Any:
        """Never a part, which could pass for the whole."""
        return super().getfile() if self._received <= self._limit else io.BytesIO()


def channel_for(app: Flask) -> type[HTTPChannel]:
    class Parser(HTTPRequestParser):
        path: str

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self.body_rcv is not None:
                limit = FROM_ANYONE
                if self.chunked or self.content_length > limit:
                    path = "/" + self.path.lstrip("/")
                    prefix = self.adj.url_prefix
                    path = path.removeprefix(prefix) if path.startswith(f"{prefix}/") else path
                    limit = _worth_storing(app, str(self.command), path, self.headers.get("COOKIE", ""))
                kept = 0 if self.content_length > limit else limit
                self.body_rcv.buf = BoundedBuffer(self.adj.inbuf_overflow, kept)

        def received(self, data: bytes) -> int:
            """A request reaches us with its last byte, however long it then waits for a thread."""
            used = super().received(data)
            if self.completed:
                self.headers = {**self.headers, RECEIVED: repr(time.time())}
            return used

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel


def _worth_storing(app: Flask, method: str, path: str, cookies: str) -> int:
    """By the cookie's signature alone. One thread reads every connection, so it must not wait for the gradebook."""
    environ = {
        "REQUEST_METHOD": method,
        "PATH_INFO": path,
        "HTTP_COOKIE": cookies,
        "HTTP_HOST": "localhost",
        "wsgi.url_scheme": "http",
    }
    with app.request_context(environ):
        side = session.get("_user_id", ":").split(":")[1]
        if not (request.endpoint and ROLES.get(side, set()) & roles_of(request.endpoint)):
            return FROM_ANYONE
        try:
            return size_limit()
        except Problem:  # in the settings, which the page will say
            return LARGEST_FORM
