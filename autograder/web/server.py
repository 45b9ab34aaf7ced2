"""Answer requests until stopped."""

import gc
import logging
import resource
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any
from urllib.parse import urlsplit

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server

from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.overview import warm_marks
from autograder.services.serving import working_behind
from autograder.web.app import create_app
from autograder.web.uploads import RECEIVED

THREADS = 8
CONNECTIONS = 4000  # at a deadline, each browser keeps one or two open


class Parser(HTTPRequestParser):
    def received(self, data: bytes) -> int:
        """A request reaches us with its last byte, however long it then waits for a thread."""
        used = super().received(data)
        if self.completed:
            self.headers = {**self.headers, RECEIVED: repr(time.time())}
        return used


class Channel(HTTPChannel):
    parser_class = Parser


def serve(
    course: Course,
    host: str,
    port: int,
    address: str | None,
    ready: Callable[[str], None],
    scheduler: str | None = None,
) -> None:
    """`ready` gets the application's address, once it is listening."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app, public = create_app(course, address), urlsplit(address or "")
    with working_behind(course, scheduler) as children:
        listeners: dict[int, Any] = {}
        try:
            server = create_server(
                app,
                map=listeners,
                connection_limit=_most_connections(),
                asyncore_use_poll=True,
                host=host,
                port=port,
                threads=THREADS,
                url_scheme=public.scheme or "http",
                url_prefix=public.path,
            )
        except (OSError, ValueError) as error:
            raise Problem(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from error
        for listener in listeners.values():
            listener.channel_class = Channel
        gc.freeze()  # or each full collection would pause a page to walk all that was imported
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        threading.Thread(target=warm_marks, args=(course,), daemon=True).start()
        threading.Thread(target=server.run, daemon=True).start()
        ready(address or f"http://{host}:{getattr(server, 'effective_port', port)}")
        wait([child.sentinel for child in children])
        raise Problem("A process that the server needs has ended. Start the server again: no work is lost.")


def _most_connections() -> int:
    """Each may need a file too, for a large upload."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = 3 * CONNECTIONS if hard == resource.RLIM_INFINITY else min(3 * CONNECTIONS, hard)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    return min(CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 3)
