"""Make all that was published say what the course says now. This runs after every command that changes it.

It is never told what changed. It compares, in two steps: each page in feedback/ with the marks, then each
copy (site, zip, exchange) with feedback/ or release/. What is stale is replaced, and what is early withdrawn.
"""

from collections.abc import Callable

from autograder import platforms
from autograder.gradebook.database import transaction
from autograder.gradebook.publications import published_assignments, publishing
from autograder.language.message import Message, joined, sentence
from autograder.model.course import Course
from autograder.model.errors import Problem


def follow_course(course: Course, assignment: str | None, tell: Callable[[str], None]) -> None:
    """For one assignment, or for all. A place that fails does not stop the others."""
    with transaction(course) as db:
        recorded = published_assignments(db)
    failures = []
    for name in course.assignments():
        if assignment in (None, name) and (name in recorded or _may_be_published(course, name)):
            from autograder.publishing.places import follow_places  # slow to import, and often needless

            with publishing(course, name):
                failures += follow_places(course, name, tell)
    if failures:
        raise Problem(Message("publishing.out-of-date", failures=joined(" ", map(sentence, failures))))


def _may_be_published(course: Course, assignment: str) -> bool:
    """Pages are not recorded, nor what stock nbgrader or the first release of riskgrader handed out."""
    if any(outlet.may_hold(course, assignment) for outlet in platforms.outlets().values()):
        return True
    return bool(course.students_in("feedback", assignment))
