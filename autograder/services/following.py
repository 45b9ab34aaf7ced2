"""A use case that changes the course ends by bringing what was published up to date."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Concatenate, Generic, ParamSpec, TypeVar

from autograder.gradebook.database import transaction
from autograder.gradebook.modes import read_mode
from autograder.language.message import message_of
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.publishing.follow import follow_course
from autograder.services.tasks import Outcome, task
from autograder.services.wrong_call import WrongCall
from autograder.system.progress import Stages

T = TypeVar("T")
P = ParamSpec("P")

_LATER = ContextVar("following later", default=False)


@dataclass(frozen=True)
class Followed:
    notes: list[str]  # what was replaced or withdrawn, and what is left to staff
    failure: Problem | OSError | None  # then students may still see what is out of date


@dataclass(frozen=True)
class Done(Generic[T]):
    """The change is made, whatever became of the published copies. A front end shows both."""

    value: T
    followed: Followed

    @property
    def notes(self) -> list[str]:
        """What became of the published copies, as a task's last lines."""
        failure = self.followed.failure
        return [*self.followed.notes, *([message_of(failure)] if failure else [])]


def changes_course(
    use_case: Callable[Concatenate[Course, str, P], T],
) -> Callable[Concatenate[Course, str, P], Done[T]]:
    """For a use case whose first arguments are the course and one assignment."""

    @wraps(use_case)
    def run(course: Course, assignment: str, /, *arguments: P.args, **options: P.kwargs) -> Done[T]:
        return change_then_follow(
            course, assignment, lambda: use_case(course, assignment, *arguments, **options)
        )

    return run


def change_then_follow(
    course: Course, assignment: str | None, change: Callable[[], T], earlier_notes: Sequence[str] = ()
) -> Done[T]:
    """A change that fails may have done part of its work, so it is followed too. Its error carries the notes.

    A change that follows midway keeps the notes in `earlier_notes`, which is read once it has ended.
    """
    try:
        value = change()
    except WrongCall:
        raise
    except (Exception, KeyboardInterrupt) as error:
        for note in (*earlier_notes, *follow(course, assignment).notes):
            error.add_note(note)
        raise
    followed = follow(course, assignment)
    return Done(value, Followed([*earlier_notes, *followed.notes], followed.failure))


def follow(course: Course, assignment: str | None = None) -> Followed:
    """For one assignment, or for all. Call it directly only after another program has changed the course."""
    if _LATER.get():
        update_published.start(course, assignment or "")
        return Followed([], None)
    notes: list[str] = []
    try:
        _follow(course, assignment, notes.append)
    except (Problem, OSError) as failure:
        return Followed(notes, failure)
    return Followed(notes, None)


@contextmanager
def following_later() -> Iterator[None]:
    """Leave it to a task, so that a page need not wait for a whole class's files."""
    earlier = _LATER.set(True)
    try:
        yield
    finally:
        _LATER.reset(earlier)


@task
def update_published(course: Course, assignment: str, stages: Stages) -> Outcome:
    notes: list[str] = []
    _follow(course, assignment or None, notes.append)
    return Outcome(notes)


def _follow(course: Course, assignment: str | None, tell: Callable[[str], None]) -> None:
    follow_course(course, assignment, tell)
    if assignment:
        with transaction(course) as db:
            is_mastery = read_mode(db, assignment).name == "mastery"
        if is_mastery:
            from autograder.services.tries import reconsider_best  # slow to import, and seldom needed

            for note in reconsider_best(course, assignment):
                tell(note)
