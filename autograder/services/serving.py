"""What runs behind the web application."""

from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.gradebook.database import sharing_connection as sharing_connection
from autograder.gradebook.database import transaction
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.lti.marks import keep_sending
from autograder.services.processes import start_child
from autograder.services.task_runner import run_tasks
from autograder.system.files import write_whole

HANDOVER_SECONDS = 2  # for the children of a killed server to end
LOCK, ADDRESS = ".locks/.serve", ".locks/.address"


@contextmanager
def working_behind(course: Course, scheduler: str | None = None) -> Iterator[list[BaseProcess]]:
    """Enter it before any thread starts. A course has one server, or each task would run twice."""
    path = course.root / LOCK
    path.parent.mkdir(exist_ok=True)
    try:
        held = FileLock(path).acquire(timeout=HANDOVER_SECONDS)
    except Timeout:
        raise Problem(Message("serving.already", folder=course.root)) from None
    with held:
        (course.root / ADDRESS).unlink(missing_ok=True)  # an earlier server's
        with transaction(course):  # any upgrade happens now, and not during a request
            pass
        children = [
            start_child(run_tasks, course.root, scheduler),
            start_child(_check_uploads, course.root, scheduler),
            start_child(keep_sending, course.root),
        ]
        try:
            yield children
        finally:
            for child in children:
                child.terminate()
            for child in children:
                child.join(HANDOVER_SECONDS)
                child.kill()
                child.join()


def record_address(course: Course, address: str) -> None:
    write_whole(course.root / ADDRESS, address)


def running_address(course: Course) -> str | None:
    """Of the course's server, if it has one that is listening."""
    try:
        address = (course.root / ADDRESS).read_text(encoding="utf-8")
        with FileLock(course.root / LOCK, timeout=0):
            return None
    except Timeout:
        return address
    except FileNotFoundError:
        return None


def _check_uploads(root: Path, scheduler: str | None) -> None:
    from autograder.services.checking.loop import check_uploads  # slow, and pages need not wait for it

    check_uploads(root, scheduler)
