"""The changes that concern the whole course: its roster, settings, staff and assignments."""

from collections.abc import Iterable

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, Decision, every_decision
from autograder.gradebook.history import Event
from autograder.language.message import from_plain
from autograder.model.course import Course


def course_changes(course: Course) -> list[Decision]:
    """Oldest first."""
    with transaction(course) as db:
        return every_decision(db, COURSE, "change")


def in_words(changes: Iterable[Decision]) -> list[Event]:
    return [Event(made.at, made.student, from_plain(made.value), made.reason, made.by) for made in changes]
