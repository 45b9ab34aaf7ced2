"""Set when an assignment opens and is due, for the class or for one student, and close it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, Decision, decide, in_force
from autograder.gradebook.marks import life
from autograder.gradebook.marks.deadlines import (
    Deadlines,
    parse_deadline,
    parse_opening,
    platform_deadlines,
    set_deadline,
)
from autograder.gradebook.marks.window import Window as Window
from autograder.gradebook.marks.window import read_window
from autograder.gradebook.teams import find_student_or_team
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.release.notebooks import notebooks_of
from autograder.services.following import changes_course
from autograder.services.wrong_call import WrongCall

NO_DEADLINE = "none"
LONGEST_GRACE = 1440  # minutes


@dataclass(frozen=True)
class Schedule:
    common: datetime | None
    percent_per_day: float
    personal: dict[str, datetime | None]  # by student
    opens: datetime | None
    cut_off: datetime | None
    grace: int  # minutes
    notebooks_outdated: bool = False  # they were released with another deadline printed in them


@dataclass(frozen=True)
class Extension:
    student: str  # or team
    until: datetime | None
    given: Decision | None  # None if it comes from the platform, or from nbgrader


@dataclass(frozen=True)
class Extended:
    deadline: datetime | None  # the student's, now
    set_by_platform: bool  # it gives them longer than was asked here
    team: str | None  # theirs, if some of its members have less time
    warnings: list[Message]  # about what was already published


@dataclass(frozen=True)
class Closed:
    cut_short: str | None  # why it was still open, if it was


@dataclass(frozen=True)
class Reopened:
    why_open: str | None  # None if it stays closed, as nobody is still at work


def window_of(course: Course, assignment: str, student: str, at: datetime | None = None) -> Window:
    """What would become of this student's upload, `at` that moment or now. It is cheap enough for any request."""
    with transaction(course) as db:
        window = read_window(db, assignment, student, at)
    is_released = notebooks_of(course, assignment).are_ready_for(student)
    return window if is_released else replace(window, refusal="not-open")


def list_extensions(course: Course, assignment: str) -> list[Extension]:
    with transaction(course) as db:
        deadlines, given = Deadlines.read(db, assignment), in_force(db, assignment, "extension")
    return [Extension(id, deadlines.of(id), given.get(id)) for id in sorted(deadlines.extensions)]


def read_life(course: Course, assignment: str) -> life.Life:
    with transaction(course) as db:
        return life.Life.read(db, course, assignment)


def read_schedule(course: Course, assignment: str) -> Schedule:
    course.source(assignment)
    with transaction(course) as db:
        deadlines = Deadlines.read(db, assignment)
    return Schedule(
        deadlines.common,
        deadlines.percent_per_day,
        {id: deadlines.of(id) for id in deadlines.extensions},
        deadlines.opens,
        deadlines.cut_off,
        deadlines.grace // timedelta(minutes=1),
    )


@changes_course
def schedule(
    course: Course,
    assignment: str,
    *,
    when: str | None = None,
    penalty: float | None = None,
    opens: str | None = None,
    cut_off: str | None = None,
    grace: int | None = None,
) -> Schedule:
    """What is not given stays as it is. A time is as typed, in the course's zone, or `NO_DEADLINE`."""
    course.source(assignment)
    if grace is not None and not 0 <= grace <= LONGEST_GRACE:
        raise WrongCall(Message("services.bad-grace", most=LONGEST_GRACE))
    if penalty is not None and not 0 <= penalty <= 100:
        raise WrongCall(Message("services.bad-penalty"))
    with transaction(course, write=True) as db:
        if when is not None:
            set_deadline(db, course, assignment, _moment(course, when))
        if penalty is not None:
            decide(db, assignment, CLASS, "penalty", penalty)
        if opens is not None:
            start = None if opens == NO_DEADLINE else parse_opening(opens, course.settings.timezone)
            decide(db, assignment, CLASS, "opening", start and start.isoformat())
        if cut_off is not None:
            end = _moment(course, cut_off)
            decide(db, assignment, CLASS, "cut-off", end and end.isoformat())
        if grace is not None:
            decide(db, assignment, CLASS, "grace", grace)
        if when or opens or cut_off:
            _require_order(Deadlines.read(db, assignment))
    outdated = when is not None and bool(course.students_in("variants", assignment))
    return replace(read_schedule(course, assignment), notebooks_outdated=outdated)


def _require_order(deadlines: Deadlines) -> None:
    moments = [moment for moment in (deadlines.opens, deadlines.common, deadlines.cut_off) if moment]
    if moments != sorted(moments):
        raise Problem(Message("services.out-of-order"))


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
        id = find_student_or_team(db, assignment, student)
        decide(db, assignment, id, "extension", moment and moment.isoformat(), reason)
        deadlines = Deadlines.read(db, assignment)
        if moment and usual and _sits_in_full_by(usual, deadlines, id):
            raise Problem(Message("services.has-started", student=student))
        warnings = _on_what_is_out(db, deadlines, id) if moment and deadlines.is_open(student) else []
    deadline, owner = deadlines.of(student), deadlines.teams.owner_of(student)
    return Extended(
        deadline,
        on_platform is not None and (moment is None or moment < on_platform),
        owner if deadlines.of(owner) != deadline else None,
        warnings,
    )


def _sits_in_full_by(deadline: datetime, deadlines: Deadlines, student: str) -> bool:
    """They have started an exam, and this deadline does not cut their time short."""
    exam, teams = deadlines.exam, deadlines.teams
    start = exam.start_of(teams.students_of(teams.owner_of(student))) if exam else None
    return bool(exam and start and start + exam.duration <= deadline)


def _on_what_is_out(db: Connection, deadlines: Deadlines, student: str) -> list[Message]:
    assignment, warnings = deadlines.teams.assignment, []
    fed_back = in_force(db, assignment, "feedback")
    has_feedback = deadlines.teams.owner_of(student) in fed_back
    if deadlines.exam and fed_back:
        warnings.append(Message("services.exam-withdrawn"))
    elif has_feedback:
        warnings.append(Message("services.mark-withdrawn"))
    if has_feedback or in_force(db, assignment, "solutions"):
        warnings.append(Message("services.will-be-held"))
    return warnings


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
