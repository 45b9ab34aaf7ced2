"""The assignments, as a platform's activities and columns name them."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass

from autograder.gradebook.database import transaction
from autograder.gradebook.layout import read_layout
from autograder.model.course import ASSIGNMENT_FILE, Course

UNKNOWN_POINTS = 100.0  # the platform scales each mark to its column


@dataclass(frozen=True)
class Activity:
    assignment: str
    title: str
    points: float
    released: bool


def activity_of(course: Course, assignment: str) -> Activity:
    """It loads no exercise: that would run authors' code during a request."""
    with transaction(course) as db:
        layout = read_layout(db, assignment)
    points = layout.max_score if layout else 0
    return Activity(assignment, _title(course, assignment), points or UNKNOWN_POINTS, bool(points))


def _title(course: Course, assignment: str) -> str:
    path = course.source(assignment) / ASSIGNMENT_FILE
    with suppress(OSError, ValueError, KeyError, AttributeError, StopIteration):
        titles = tomllib.loads(path.read_text(encoding="utf-8-sig"))["title"]
        return str(titles.get(course.settings.language) or next(iter(titles.values())))
    return assignment
