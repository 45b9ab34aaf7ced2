"""Ask for a long action, and see how far it is. `task_runner.py` carries it out.

    @task
    def release_class(course: Course, assignment: str, stages: Stages, *, redraw: bool) -> Outcome: ...

    id = release_class.start(course, "losses", redraw=False)

A task that the server's death cuts short starts again from the top, so it must be safe to repeat.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Concatenate, Generic, ParamSpec

from autograder.gradebook import tasks as stored
from autograder.gradebook.database import transaction
from autograder.gradebook.tasks import Task as Task
from autograder.model.course import Course
from autograder.system.progress import Stages

P = ParamSpec("P")
PACKAGE = "autograder.services."


@dataclass(frozen=True)
class Outcome:
    lines: list[str] = field(default_factory=list)  # messages
    data: dict[str, Any] = field(default_factory=dict)  # JSON, for the task's own page


@dataclass(frozen=True)
class Background(Generic[P]):
    run: Callable[Concatenate[Course, str, Stages, P], Outcome]

    @property
    def name(self) -> str:
        return f"{self.run.__module__.removeprefix(PACKAGE)}.{self.run.__name__}"

    def start(self, course: Course, assignment: str, /, *_: P.args, **arguments: P.kwargs) -> int:
        """The assignment is "" for a task on the whole course. Arguments are named, and are JSON."""
        with transaction(course, write=True) as db:
            return stored.add_task(db, self.name, assignment, arguments)

    def latest(self, course: Course, assignment: str) -> Task | None:
        with transaction(course) as db:
            return stored.latest_task(db, assignment, self.name)


def task(run: Callable[Concatenate[Course, str, Stages, P], Outcome]) -> Background[P]:
    return Background(run)


def read_task(course: Course, id: int) -> Task | None:
    with transaction(course) as db:
        return stored.read_task(db, id)


def unfinished_tasks(course: Course) -> list[Task]:
    with transaction(course) as db:
        return stored.unfinished_tasks(db)


def stop_task(course: Course, id: int) -> None:
    with transaction(course, write=True) as db:
        stored.set_state(db, id, "stopping")
