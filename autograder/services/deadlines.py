"""Set when an assignment is due, for the class or for one student, and close it."""

from dataclasses import dataclass
from datetime import datetime

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, decide
from autograder.gradebook.marks import life
from autograder.gradebook.marks.deadlines import Deadlines, parse_deadline, platform_deadlines, set_deadline
from autograder.gradebook.teams import find_student_or_team
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.following import changes_course

NO_DEADLINE = "none"


@dataclass(frozen=True)
class Schedule:
    common: datetime | None
    percent_per_day: float
    personal: dict[str, datetime | None]  # by student
    notebooks_outdated: bool  # they were released with another deadline printed in them


@dataclass(frozen=True)
class Extended:
    deadline: datetime | None  # the student's, now
    set_by_platform: bool  # it gives them longer than was asked here
    team: str | None  # theirs, if some of its members have less time


@dataclass(frozen=True)
class Closed:
    cut_short: str | None  # why it was still open, if it was


@dataclass(frozen=True)
class Reopened:
    why_open: str | None  # None if it stays closed, as nobody is still at work


@changes_course
def schedule(
    course: Course, assignment: str, *, when: str | None = None, penalty: float | None = None
) -> Schedule:
    """What is not given stays as it is. `when` is as typed, in the course's zone, or `NO_DEADLINE`."""
    course.source(assignment)
    with transaction(course, write=True) as db:
        if when is not None:
            set_deadline(db, course, assignment, _moment(course, when))
        if penalty is not None:
            decide(db, assignment, CLASS, "penalty", penalty)
        deadlines = Deadlines.read(db, assignment)
    personal = {id: deadlines.of(id) for id in deadlines.extensions}
    outdated = when is not None and bool(course.students_in("variants", assignment))
    return Schedule(deadlines.common, deadlines.percent_per_day, personal, outdated)


@changes_course
def extend(course: Course, assignment: str, student: str, when: str, reason: str = "") -> Extended:
    course.source(assignment)
    moment = _moment(course, when)
    with transaction(course, write=True) as db:
        on_platform = platform_deadlines(db, assignment).get(student)
        usual = Deadlines.read(db, assignment).common or on_platform
        if moment and (usual is None or moment < usual):
            raise Problem(
                Message(
                    "services.extends-nothing",
                    assignment=assignment,
                    due=due_in_words(course, usual),
                    when=when,
                )
            )
        decide(
            db,
            assignment,
            find_student_or_team(db, assignment, student),
            "extension",
            moment and moment.isoformat(),
            reason,
        )
        deadlines = Deadlines.read(db, assignment)
    deadline, owner = deadlines.of(student), deadlines.teams.owner_of(student)
    return Extended(
        deadline,
        on_platform is not None and (moment is None or moment < on_platform),
        owner if deadlines.of(owner) != deadline else None,
    )


@changes_course
def close(course: Course, assignment: str, reason: str = "") -> Closed:
    course.source(assignment)
    with transaction(course, write=True) as db:
        before = life.Life.read(db, course, assignment)
        life.close(db, assignment, reason)
    return Closed(None if before.closed else before.why_open(course))


@changes_course
def reopen(course: Course, assignment: str, reason: str = "") -> Reopened:
    """Take a closing back, so that the deadlines decide again."""
    course.source(assignment)
    with transaction(course, write=True) as db:
        if life.Life.read(db, course, assignment).closing:
            decide(db, assignment, CLASS, "closed", None, reason)
        after = life.Life.read(db, course, assignment)
    return Reopened(None if after.closed else after.why_open(course))


def due_in_words(course: Course, moment: datetime | None) -> str:
    if moment is None:
        return Message("services.no-deadline")
    return Message("services.is-due", moment=moment.astimezone(course.settings.timezone))


def _moment(course: Course, when: str) -> datetime | None:
    return None if when == NO_DEADLINE else parse_deadline(when, course.settings.timezone)
