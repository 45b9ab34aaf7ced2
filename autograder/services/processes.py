"""The server's own child processes, and how their faults are logged."""

import logging
import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import Any

from autograder.sandbox.guest.confinement import die_with_parent

log = logging.getLogger("autograder")


def start_child(work: Callable[..., None], *arguments: Any) -> BaseProcess:
    """A fork, which ends when its parent does. Call it from a process that has one thread."""
    process = multiprocessing.get_context("fork").Process(target=_run, args=(os.getpid(), work, arguments))
    process.start()
    return process


def _run(parent: int, work: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server, which ends us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        die_with_parent()
    if os.getppid() == parent:
        try:
            work(*arguments)
        except Exception as error:
            log_failure(work.__name__, error)
            sys.exit(1)


def log_failure(what: str, error: BaseException) -> None:
    """Without the error's text, which may quote a student's work or a sign-in link."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s failed with %s\n%s", what, type(error).__name__, frames)
