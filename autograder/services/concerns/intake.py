"""What collecting left for a person. Finding it reads every attempt, so it is kept until one of them changes."""

import time
from functools import lru_cache

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import Kind, latest_decision
from autograder.intake.conflicts import find_conflicts
from autograder.intake.unmatched import Unmatched
from autograder.model.course import Course
from autograder.services.concerns.concern import Concern
from autograder.services.status import Standing
from autograder.system.presence import changed_at

IN_NO_CONFLICT: tuple[Kind, ...] = ("change", "feedback", "seen")
SETTLING_NANOSECONDS = 2 * 10**9  # an attempt may still be held just after it arrives


def find(course: Course, standing: Standing) -> list[Concern]:
    name, ids = standing.assignment, tuple(mark.owner for mark in standing.marks)
    with transaction(course) as db:
        decided = latest_decision(db, name, but=IN_NO_CONFLICT)
    arrivals = changed_at(course.step("attempts"), ids, name).values()
    newest = max(arrivals, default=0)
    is_settled = time.time_ns() - newest > SETTLING_NANOSECONDS
    dates = standing.deadlines.common, course.settings.timezone
    return _found(course, name, (decided, ids, len(arrivals), newest, is_settled, dates))


@lru_cache(maxsize=64)
def _found(course: Course, assignment: str, sources: tuple[object, ...]) -> list[Concern]:
    concerns = [
        Concern(
            found.kind, found.text, found.students, found.attempt, may_be_seen=found.kind != "uncollected"
        )
        for found in find_conflicts(course, assignment)
    ]
    unmatched = Unmatched(course, assignment)
    for parcel in unmatched.waiting:
        concerns.append(Concern("unmatched", parcel.line, number=parcel.number, advice=unmatched.advice))
    return concerns
