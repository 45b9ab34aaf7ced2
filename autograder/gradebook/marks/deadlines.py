"""When each student's work is due, and what lateness costs. Nothing here is stored with a mark."""

import math
import re
from dataclasses import dataclass, field
from datetime import MAXYEAR, UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, bindparam, select, update

from autograder.gradebook import tables as t
from autograder.gradebook.database import from_stored, to_stored
from autograder.gradebook.decisions import CLASS, decide, for_the_class, in_force
from autograder.gradebook.layout import assignment_id
from autograder.gradebook.modes import Exam, read_exam
from autograder.gradebook.teams import Teams
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem

WHEN = re.compile(
    r"(?P<date>\d{4}-?\d\d-?\d\d)"
    r"(?:(?:T|[\s,]+)(?P<hour>\d\d?)(?:\s*h|\s*[:h]?\s*(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?)?"
    r"\s*(?P<offset>Z|[+-]\d\d(?::?\d\d)?)?)?"
)
DUE_DATE = select(t.assignment.c.duedate).where(t.assignment.c.name == bindparam("assignment"))
NBGRADERS_EXTENSIONS = (
    select(t.submission.c.student_id, t.submission.c.extension)
    .join(t.assignment, t.assignment.c.id == t.submission.c.assignment_id)
    .where(t.assignment.c.name == bindparam("assignment"), t.submission.c.extension.is_not(None))
)


@dataclass(frozen=True)
class Deadlines:
    common: datetime | None
    extensions: dict[str, datetime]  # every personal deadline: the later of staff's and the platform's
    percent_per_day: float
    zone: ZoneInfo = field(repr=False)
    early: frozenset[str] = field(repr=False)  # whom the platform gives less time than the class
    teams: Teams = field(repr=False)
    opens: datetime | None  # nothing is handed out before
    cut_off: datetime | None  # the class's: no work is taken after
    grace: timedelta  # after a deadline, while work is still on time
    exam: Exam | None = field(default=None, repr=False)

    @classmethod
    def read(cls, db: Connection, assignment: str) -> "Deadlines":
        common = from_stored(db.scalar(DUE_DATE, {"assignment": assignment}))
        given_in_nbgrader = db.execute(NBGRADERS_EXTENSIONS, {"assignment": assignment})
        extensions = {student: common + delay for student, delay in given_in_nbgrader if common}
        for student, made in in_force(db, assignment, "extension").items():
            extensions[student] = datetime.fromisoformat(made.value)
        on_platform = platform_deadlines(db, assignment)
        for_class = on_platform.pop(CLASS, None)
        early = set()
        for student, own in on_platform.items():
            if for_class and own < for_class and student not in extensions:
                early.add(student)
            extensions[student] = max(own, extensions.get(student, own))
        terms = for_the_class(db, assignment, "penalty", "grace", "opening", "cut-off")
        zone = db.info["course"].settings.timezone
        return cls(
            common,
            extensions,
            terms["penalty"] or 0,
            zone,
            frozenset(early),
            Teams.read(db, assignment),
            _moment(terms["opening"]),
            _moment(terms["cut-off"]),
            timedelta(minutes=terms["grace"] or 0),
            read_exam(db, assignment),
        )

    def of(self, student: str) -> datetime | None:
        """An extension never shortens a deadline that later moved past it. A team's is its members' first."""
        if student in self.teams.all:
            return min(self._of_members(student), default=None)
        common = None if student in self.early else self.common
        extensions = (self.extensions.get(id) for id in (student, self.teams.owner_of(student)))
        deadline = max(filter(None, (common, *extensions)), default=None)
        if self.exam:
            return self.exam.end_of(self.teams.students_of(self.teams.owner_of(student)), deadline)
        return deadline

    def last_of(self, owner: str) -> datetime | None:
        return max(self._of_members(owner), default=None)

    def _of_members(self, owner: str) -> list[datetime]:
        return [deadline for id in self.teams.students_of(owner) if (deadline := self.of(id))]

    def is_open(self, student: str) -> bool:
        deadline = self.of(student)
        return deadline is not None and self.is_on_time(datetime.now(UTC), deadline)

    def is_on_time(self, moment: datetime, deadline: datetime) -> bool:
        return moment.replace(microsecond=0).astimezone(UTC) - deadline.astimezone(UTC) <= self.grace

    def cut_off_of(self, student: str) -> datetime | None:
        """It never comes while they, or a teammate, could still be on time."""
        last = self.last_of(self.teams.owner_of(student))
        if self.cut_off and last and self.is_on_time(self.cut_off, last):
            return last.astimezone(UTC) + self.grace
        return self.cut_off

    def is_cut_off(self, student: str, moment: datetime) -> bool:
        cut_off = self.cut_off_of(student)
        return cut_off is not None and moment.replace(microsecond=0) > cut_off

    def require_opened(self) -> None:
        if self.opens and datetime.now(UTC) < self.opens:
            opens = self.opens.astimezone(self.zone)
            raise Problem(Message("gradebook.not-open", assignment=self.teams.assignment, opens=opens))

    def days_late(self, student: str, submitted: datetime | None) -> int:
        """Each day started counts, and ends at the deadline's hour on the course's clocks.

        An unknown time is never late, nor one within the grace minutes.
        """
        deadline = self.of(student)
        if deadline is None or submitted is None:
            return 0
        sent, due = submitted.replace(microsecond=0).astimezone(UTC), deadline.astimezone(UTC)
        if self.is_on_time(sent, due):
            return 0
        if sent.year == MAXYEAR:  # no zone can be applied at the calendar's end
            return (sent - due).days
        # Within one zone, Python subtracts what the clocks show.
        local_due, local_sent = due.astimezone(self.zone), sent.astimezone(self.zone)
        return max(1, math.ceil((local_sent - local_due) / timedelta(days=1)))


def _moment(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored) if stored else None


def platform_deadlines(db: Connection, assignment: str) -> dict[str, datetime]:
    """By student, with the platform's date for the class under CLASS. That one never replaces the course's."""
    given = in_force(db, assignment, "platform-deadline")
    return {student: datetime.fromisoformat(made.value) for student, made in given.items()}


def set_deadline(db: Connection, course: Course, assignment: str, moment: datetime | None) -> None:
    id = assignment_id(db, course, assignment)
    db.execute(update(t.assignment).where(t.assignment.c.id == id).values(duedate=to_stored(moment)))
    decide(db, assignment, CLASS, "deadline", moment and moment.isoformat())


def parse_deadline(text: str, zone: ZoneInfo) -> datetime:
    """The last second of the minute or the day that is named, so that 23:59:30 is on time for 23:59."""
    return _parse(text, zone, usual_clock="23:59", usual_second="59")


def parse_opening(text: str, zone: ZoneInfo) -> datetime:
    """The first second of the minute or the day that is named."""
    return _parse(text, zone, usual_clock="00:00", usual_second="00")


def _parse(text: str, zone: ZoneInfo, usual_clock: str, usual_second: str) -> datetime:
    refusal = Problem(Message("gradebook.unclear-date", text=repr(text)))
    if not (found := WHEN.fullmatch(text.strip())):
        raise refusal
    clock = f"{found['hour']:0>2}:{found['minute'] or '00'}" if found["hour"] else usual_clock
    try:
        moment = datetime.fromisoformat(
            f"{found['date']}T{clock}:{found['second'] or usual_second}{found['offset'] or ''}"
        )
        return moment if moment.tzinfo else _latest_reading(moment, zone).astimezone(zone)
    except (ValueError, OverflowError):
        raise refusal from None


def _latest_reading(clock: datetime, zone: ZoneInfo) -> datetime:
    """When clocks go back the hour comes twice, and the student gets the later one."""
    return max(clock.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
