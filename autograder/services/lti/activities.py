"""The assignments, as a platform's activities and columns name them."""

from dataclasses import dataclass

from autograder.gradebook.database import transaction
from autograder.gradebook.layout import read_layout
from autograder.model.course import Course
from autograder.services.situation import title_of

UNKNOWN_POINTS = 100.0  # the platform scales each mark to its column


@dataclass(frozen=True)
class Activity:
    assignment: str
    title: str
    points: float
    released: bool


def activity_of(course: Course, assignment: str) -> Activity:
    """It loads no exercise: that would run authors' code during a request."""
    course.source(assignment)  # it must exist
    with transaction(course) as db:
        layout = read_layout(db, assignment)
    points = layout.max_score if layout else 0
    title = title_of(course, assignment, course.settings.language)
    return Activity(assignment, title, points or UNKNOWN_POINTS, bool(points))
