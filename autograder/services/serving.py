"""What runs behind the web application."""

from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from filelock import FileLock, Timeout

from autograder.gradebook.database import transaction
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.lti.marks import keep_sending
from autograder.services.processes import start_child
from autograder.services.task_runner import run_tasks

HANDOVER_SECONDS = 2  # for the children of a killed server to end


@contextmanager
def working_behind(course: Course) -> Iterator[list[BaseProcess]]:
    """Enter it before any thread starts. A course has one server, or each task would run twice."""
    path = course.root / ".locks" / ".serve"
    path.parent.mkdir(exist_ok=True)
    try:
        held = FileLock(path).acquire(timeout=HANDOVER_SECONDS)
    except Timeout:
        raise Problem(Message("serving.already", folder=course.root)) from None
    with held:
        with transaction(course):  # any upgrade happens now, and not during a request
            pass
        children = [start_child(run_tasks, course.root), start_child(keep_sending, course.root)]
        try:
            yield children
        finally:
            for child in children:
                child.kill()
                child.join()
