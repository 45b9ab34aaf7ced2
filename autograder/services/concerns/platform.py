"""Marks that have not reached the learning platform, and people who cannot come in from it."""

from autograder.gradebook.database import transaction
from autograder.gradebook.lti import read_setup
from autograder.model.course import Course
from autograder.services.concerns.concern import Concern
from autograder.services.status import Standing


def find(course: Course, standing: Standing) -> list[Concern]:
    """What concerns the whole course is listed under the assignments that students may still need."""
    with transaction(course) as db:
        if read_setup(db) is None:
            return []
    from autograder.services.lti.standing import troubles  # slow to import

    wanted = [standing.assignment] if standing.life.closed else [standing.assignment, ""]
    return [
        Concern("platform", trouble.message, advice="`riskgrader lti` shows how the connection stands.")
        for trouble in troubles(course)
        if trouble.assignment in wanted
    ]
