"""The server's log. It names no person, and holds no address, form or work.

Libraries put paths and errors' texts in their messages, so of theirs we keep only where they came from.
"""

import logging
import threading
import time
import traceback

from flask import Flask, g, request
from werkzeug import Response

from autograder.language.message import Message, message_of

OURS = "autograder.services."  # and not Flask's logger, which is named after our package too
REQUESTS = logging.getLogger(f"{OURS}requests")
METHODS = ("GET", "HEAD", "POST")
ABOUT_THE_MACHINE = ("gradebook.unusable", "uploads.unconfined")  # messages that name nobody


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if record.name == "autograder" or record.name.startswith(OURS):
            text = str(record.msg) % tuple(map(_without_text, record.args)) if record.args else record.msg
        elif (record.name, record.module) == ("waitress", "server"):  # fixed texts, about its connections
            text = record.msg
        else:
            text = f"A message of {record.name}, from {record.filename}:{record.lineno}"
        if record.exc_info and (error := record.exc_info[1]):
            text = f"{text}: {_without_text(error)}\n{''.join(traceback.format_tb(error.__traceback__))}"
        return f"{self.formatTime(record)} {record.levelname} {text}"


def _without_text(value: object) -> object:
    if not isinstance(value, BaseException):
        return value
    if isinstance(said := message_of(value), Message):
        return said if said.key in ABOUT_THE_MACHINE else said.key
    return value.strerror if isinstance(value, OSError) and value.strerror else type(value).__name__


def start_logging() -> None:
    """The server's children inherit it."""
    handler = logging.StreamHandler()
    handler.setFormatter(Discreet())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    threading.excepthook = lambda died: logging.getLogger("autograder").error(
        "A thread failed", exc_info=died.exc_value
    )


def log_requests(app: Flask) -> None:
    REQUESTS.setLevel(logging.INFO)
    app.before_request_funcs[None].insert(0, _start_clock)
    app.after_request(_log)


def _start_clock() -> None:
    g.started = time.monotonic()


def _log(response: Response) -> Response:
    REQUESTS.info(
        "%s %s %d %s %d ms",
        request.method if request.method in METHODS else "OTHER",
        request.url_rule or "(no such page)",
        response.status_code,
        person.role if (person := g.get("person")) else "nobody",
        (time.monotonic() - g.started) * 1000,
    )
    return response
