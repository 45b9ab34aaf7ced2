"""Answer requests until stopped."""

import gc
import resource
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any
from urllib.parse import urlsplit

from waitress.server import create_server

from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.health import Behind, why_not_confining
from autograder.services.overview import warm_marks
from autograder.services.processes import log
from autograder.services.serving import working_behind
from autograder.system.parsing import let_threads_parse
from autograder.web import logs
from autograder.web.app import create_app
from autograder.web.public import reached_at
from autograder.web.receiving import channel_for

THREADS = 8
OBJECTS_PER_COLLECTION = 50_000  # a page makes several for each student, and frees them itself
CONNECTIONS = 4000  # at a deadline, each browser keeps one or two open
SILENCE_SECONDS = 60  # before an idle or stalled connection is closed
LARGEST_HEADERS = 64_000
LARGEST_BODY = 10**12  # receiving.py sets each request's own limit


def serve(
    course: Course,
    host: str,
    port: int,
    address: str | None,
    ready: Callable[[str], None],
    scheduler: str | None = None,
    *,
    log_requests: bool = False,
) -> None:
    """`ready` gets the application's address, once it is listening."""
    logs.start_logging()
    app = create_app(course, address)
    if log_requests:
        logs.log_requests(app)
    if unconfinable := why_not_confining():
        log.warning("No student's code will run on this machine. Uploads are kept. %s", unconfinable)
    with working_behind(course, scheduler) as children:
        app.config["BEHIND"] = Behind(children, confines=not unconfinable)
        listeners: dict[int, Any] = {}
        try:
            server = create_server(
                reached_at(address, app) if address else app,
                map=listeners,
                connection_limit=_most_connections(),
                asyncore_use_poll=True,
                host=host,
                port=port,
                threads=THREADS,
                url_prefix=urlsplit(address or "").path,
                channel_timeout=SILENCE_SECONDS,
                max_request_header_size=LARGEST_HEADERS,
                max_request_body_size=LARGEST_BODY,
                ident="riskgrader",
            )
        except (OSError, ValueError) as error:
            raise Problem(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from error
        for listener in listeners.values():
            listener.channel_class = channel_for(app)
        gc.set_threshold(OBJECTS_PER_COLLECTION)
        let_threads_parse()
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
