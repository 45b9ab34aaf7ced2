"""Carry out the server's tasks, each in a process of its own.

Tasks fork, and run authors' code, so they cannot share the process and the threads that answer requests.
"""

import importlib
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from pathlib import Path

from autograder.gradebook.actors import acting_as
from autograder.gradebook.database import transaction
from autograder.gradebook.tasks import State, Task, end_task, set_progress, set_state
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.following import update_published
from autograder.services.processes import log_failure, start_child
from autograder.services.tasks import PACKAGE, Outcome, unfinished_tasks
from autograder.system.progress import Progress, Stages

AT_ONCE = 2
LOOK_EVERY_SECONDS = 0.2
REPORT_EVERY_SECONDS = 0.5
REST_FACTOR, LONGEST_REST_SECONDS = 5, 30  # between two followings, against the time of the first
PATIENCE_SECONDS = 3600  # for a command that is working on the same assignment

log = logging.getLogger(__name__)


class Pace:
    """Each saved mark asks for a following, which reads the whole class. A rest lets one serve many marks."""

    def __init__(self) -> None:
        self._began: dict[int, tuple[str, float]] = {}  # by task: its assignment, and when
        self._rest_until: dict[str, float] = {}

    def began(self, task: Task, now: float) -> None:
        if task.name == update_published.name:
            self._began[task.id] = task.assignment, now

    def ended(self, id: int, now: float) -> None:
        if id in self._began:
            assignment, began = self._began.pop(id)
            self._rest_until[assignment] = now + min(REST_FACTOR * (now - began), LONGEST_REST_SECONDS)

    def rests(self, task: Task, unfinished: list[Task], now: float) -> bool:
        """Never while it holds up another task."""
        if task.name != update_published.name or now >= self._rest_until.get(task.assignment, now):
            return False
        return all(_may_start(later, {task.assignment}) for later in unfinished if later.id > task.id)


def run_tasks(root: Path, scheduler: str | None) -> None:
    """For ever. Those that an earlier server left unfinished come first."""
    from autograder.grading.running import USUAL, Running  # slow, and pages need not wait for it

    USUAL.set(Running(scheduler=scheduler))
    course, running, pace = Course(root), dict[int, BaseProcess](), Pace()
    while True:
        try:
            _advance(course, running, pace)
        except Problem as problem:  # the gradebook is locked or out of reach, for now
            log.warning("%s", problem)
            time.sleep(5)
        time.sleep(LOOK_EVERY_SECONDS)


def _advance(course: Course, running: dict[int, BaseProcess], pace: Pace) -> None:
    ended = {id for id, process in running.items() if not process.is_alive()}
    earlier: set[str] = set()  # assignments, whose tasks keep their order
    unfinished, now = unfinished_tasks(course), time.monotonic()
    for task in unfinished:
        if task.state == "stopping":
            if process := running.get(task.id):
                process.kill()
                process.join()
            _end(course, task, "failed", Outcome([Message("tasks.stopped")]))
        elif task.id in ended:
            _end(course, task, "failed", Outcome([Message("tasks.died")]))
        elif task.id in running:
            pass
        elif len(running) < AT_ONCE and _may_start(task, earlier) and not pace.rests(task, unfinished, now):
            running[task.id] = start_child(carry_out, course.root, task)
            pace.began(task, now)
        earlier.add(task.assignment)
    for id in ended:
        del running[id]
        pace.ended(id, now)


def _may_start(task: Task, earlier: set[str]) -> bool:
    """A task on the whole course runs alone."""
    return not earlier & {task.assignment, ""} if task.assignment else not earlier


def carry_out(root: Path, task: Task) -> None:
    course = Course(root, patience=PATIENCE_SECONDS)
    with transaction(course, write=True) as db:
        set_state(db, task.id, "running", only_from=("waiting",))
    module, _, function = task.name.rpartition(".")
    try:
        background = getattr(importlib.import_module(PACKAGE + module), function)
        with acting_as(task.by):
            outcome = background.run(course, task.assignment, _stages(course, task), **task.arguments)
    except Problem as problem:
        _end(course, task, "failed", Outcome([problem.args[0], *getattr(problem, "__notes__", ())]))
    except OSError as error:
        cause = Message("tasks.system", file=error.filename or course.root, cause=error.strerror or error)
        _end(course, task, "failed", Outcome([cause]))
    except Exception as error:
        log_failure(f"Task {task.id} ({task.kind})", error)
        _end(course, task, "failed", Outcome([Message("tasks.fault", number=task.id)]))
    else:
        _end(course, task, "done", outcome)


def _end(course: Course, task: Task, state: State, outcome: Outcome) -> None:
    with transaction(course, write=True) as db:
        end_task(db, task.id, state, outcome.lines, outcome.data)


def _stages(course: Course, task: Task) -> Stages:
    @contextmanager
    def stage(title: str) -> Iterator[Progress]:
        reported = -REPORT_EVERY_SECONDS

        def report(done: int, total: int) -> None:
            nonlocal reported
            if time.monotonic() - reported >= REPORT_EVERY_SECONDS:
                reported = time.monotonic()
                with transaction(course, write=True) as db:
                    set_progress(db, task.id, title, done, total)

        report(0, 0)
        yield report

    return stage
