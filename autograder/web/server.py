"""Answer requests until stopped."""

import logging
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import wait
from urllib.parse import urlsplit

from waitress.server import create_server

from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.overview import warm_marks
from autograder.services.serving import working_behind
from autograder.web.app import create_app

THREADS = 8


def serve(course: Course, host: str, port: int, address: str | None, ready: Callable[[str], None]) -> None:
    """`ready` gets the application's address, once it is listening."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    app, public = create_app(course, address), urlsplit(address or "")
    with working_behind(course) as children:
        try:
            server = create_server(
                app,
                host=host,
                port=port,
                threads=THREADS,
                url_scheme=public.scheme or "http",
                url_prefix=public.path,
            )
        except (OSError, ValueError) as error:
            raise Problem(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from error
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        threading.Thread(target=warm_marks, args=(course,), daemon=True).start()
        threading.Thread(target=server.run, daemon=True).start()
        ready(address or f"http://{host}:{getattr(server, 'effective_port', port)}")
        wait([child.sentinel for child in children])
        raise Problem("A process that the server needs has ended. Start the server again: no work is lost.")
