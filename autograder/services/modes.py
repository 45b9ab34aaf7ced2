"""Choose how an assignment is taken, give extra time, and start an exam."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import get_args

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, decide, in_force, record_change
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.modes import Mode as Mode
from autograder.gradebook.modes import ModeName, read_mode
from autograder.gradebook.students import find_student, read_students
from autograder.intake.inbox import Inbox
from autograder.intake.queues import Queue
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.student import Student
from autograder.services.following import changes_course
from autograder.services.situation import situation_of
from autograder.services.wrong_call import WrongCall

MODES: tuple[ModeName, ...] = get_args(ModeName)
MOST_TRIES = 100
LONGEST_EXAM = 7 * 24 * 60  # minutes


@dataclass(frozen=True)
class Candidate:
    student: Student
    extra_minutes: int
    started: datetime | None
    ends: datetime | None


def mode_of(course: Course, assignment: str) -> Mode:
    course.source(assignment)
    with transaction(course) as db:
        return read_mode(db, assignment)


def mode_in_words(mode: Mode) -> Message:
    if mode.name == "exam":
        return Message("modes.exam", minutes=mode.minutes)
    if mode.name == "mastery":
        return Message("modes.mastery-limited", count=mode.tries) if mode.tries else Message("modes.mastery")
    return Message("modes.homework")


@changes_course
def set_mode(
    course: Course, assignment: str, name: str, *, tries: int | None = None, minutes: int | None = None
) -> Mode:
    """Once a student has begun, only the number of tries or the duration can change."""
    mode = _checked(course, assignment, name, tries, minutes)
    senders = {*course.students_in("submitted", assignment), *course.students_in("attempts", assignment)}
    with transaction(course, write=True) as db:
        before = read_mode(db, assignment)
        has_begun = senders or Inbox(course, assignment).parcels() or in_force(db, assignment, "started")
        if mode.name != before.name and has_begun:
            raise Problem(Message("modes.begun", assignment=assignment))
        if mode != before:
            decide(db, assignment, CLASS, "mode", asdict(mode))
            record_change(db, assignment, Message("modes.changed", mode=mode_in_words(mode)))
    if mode.name == "mastery" and mode != before:
        for owner in senders:  # those who had no try left may now be owed a notebook
            Queue(course, assignment, "ungraded").add(owner)
    return mode


def _checked(course: Course, assignment: str, name: str, tries: int | None, minutes: int | None) -> Mode:
    is_templated = course.is_templated(assignment)
    if name not in MODES:
        raise WrongCall(Message("modes.unknown", modes=list(MODES)))
    if tries is not None and not (name == "mastery" and 1 <= tries <= MOST_TRIES):
        raise WrongCall(Message("modes.bad-tries", most=MOST_TRIES))
    if (name == "exam" or minutes is not None) and not (
        name == "exam" and 1 <= (minutes or 0) <= LONGEST_EXAM
    ):
        raise WrongCall(Message("modes.bad-minutes", most=LONGEST_EXAM))
    if name == "mastery" and not is_templated:
        raise Problem(Message("modes.plain", assignment=assignment))
    return Mode(name, tries, minutes)


@changes_course
def give_extra_time(course: Course, assignment: str, student: str, minutes: int, reason: str = "") -> None:
    """In place of any given before, be it while they sit. 0 takes it back."""
    if not 0 <= minutes <= LONGEST_EXAM:
        raise WrongCall(Message("modes.bad-extra", most=LONGEST_EXAM))
    if mode_of(course, assignment).name != "exam":
        raise Problem(Message("modes.not-an-exam", assignment=assignment))
    with transaction(course, write=True) as db:
        id = find_student(db, student).id
        decide(db, assignment, id, "extra-time", minutes or None)
        record_change(db, assignment, Message("modes.extra-time", minutes=minutes), id, reason)


def candidates(course: Course, assignment: str) -> list[Candidate]:
    """The roster, with each one's sitting. Nobody, unless it is an exam."""
    with transaction(course) as db:
        deadlines, roster = Deadlines.read(db, assignment), read_students(db)
    if (exam := deadlines.exam) is None:
        return []
    teams = deadlines.teams
    starts = {id: exam.start_of(teams.students_of(teams.owner_of(id))) for id in roster}
    return [
        Candidate(
            student, exam.extra_minutes.get(id, 0), starts[id], deadlines.of(id) if starts[id] else None
        )
        for id, student in roster.items()
    ]


def start_exam(course: Course, assignment: str, student: str) -> None:
    """A second press changes nothing. A team starts with its first member."""
    situation = situation_of(course, assignment, student)
    if situation.sitting and situation.sitting.started:
        return
    if not (situation.sitting and situation.sitting.may_start):
        raise Problem(Message("modes.cannot-start"))
    with transaction(course, write=True) as db:
        started = in_force(db, assignment, "started")
        for id in situation.members:
            if id not in started:
                decide(db, assignment, id, "started", datetime.now(UTC).isoformat())
