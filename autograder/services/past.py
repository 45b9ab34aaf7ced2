"""An assignment's history, a page at a time."""

from collections.abc import Collection
from dataclasses import dataclass

from autograder.gradebook.database import transaction
from autograder.gradebook.history import Event, latest_events
from autograder.model.course import Course

PER_PAGE = 50


@dataclass(frozen=True)
class Past:
    events: list[Event]  # the latest first
    has_more: bool


def read_past(course: Course, assignment: str, page: int, only: Collection[str] | None) -> Past:
    """`page` counts from 1. With `only`, what was decided for the class is left out, as it can name anyone."""
    with transaction(course) as db:
        events = latest_events(db, assignment, only, skip=(page - 1) * PER_PAGE, count=PER_PAGE + 1)
    return Past(events[:PER_PAGE], len(events) > PER_PAGE)
