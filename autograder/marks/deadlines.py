"""When each student's work is due, and what lateness costs. Nothing here is stored with a mark."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select, update

from autograder.course import Course
from autograder.errors import Problem
from autograder.gradebook import tables as t
from autograder.gradebook.database import from_stored, to_stored
from autograder.gradebook.decisions import CLASS, decide, in_force
from autograder.gradebook.layout import assignment_id


@dataclass(frozen=True)
class Deadlines:
    common: datetime | None
    extensions: dict[str, datetime]
    percent_per_day: float

    @classmethod
    def read(cls, db: Connection, assignment: str) -> "Deadlines":
        this = t.assignment.c.name == assignment
        common = from_stored(db.scalar(select(t.assignment.c.duedate).where(this)))
        given_in_nbgrader = (
            select(t.submission.c.student_id, t.submission.c.extension)
            .join(t.assignment, t.assignment.c.id == t.submission.c.assignment_id)
            .where(this, t.submission.c.extension.is_not(None))
        )
        extensions = {student: common + delay for student, delay in db.execute(given_in_nbgrader) if common}
        for student, made in in_force(db, assignment, "extension").items():
            extensions[student] = datetime.fromisoformat(made.value)
        penalty = in_force(db, assignment, "penalty").get(CLASS)
        return cls(common, extensions, penalty.value if penalty else 0)

    def of(self, student: str) -> datetime | None:
        """An extension never shortens a deadline that later moved past it."""
        return max(filter(None, (self.common, self.extensions.get(student))), default=None)

    def is_open(self, student: str) -> bool:
        deadline = self.of(student)
        return deadline is not None and datetime.now(UTC) <= deadline

    def days_late(self, student: str, submitted: datetime | None) -> int:
        """Each day started counts. An unknown time is never late."""
        deadline = self.of(student)
        if deadline is None or submitted is None:
            return 0
        return max(0, math.ceil((submitted.replace(microsecond=0) - deadline) / timedelta(days=1)))


def set_deadline(db: Connection, course: Course, assignment: str, moment: datetime | None) -> None:
    id = assignment_id(db, course, assignment)
    db.execute(update(t.assignment).where(t.assignment.c.id == id).values(duedate=to_stored(moment)))
    decide(db, assignment, CLASS, "deadline", moment and moment.isoformat())


def parse_deadline(text: str, zone: ZoneInfo) -> datetime:
    """The last second of the minute or the day that is named, so that 23:59:30 is on time for 23:59."""
    text = text.strip()
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Problem(
            f"{text!r} is not a date that reads only one way. Write it as 2026-10-12 or '2026-10-12 23:59'."
        ) from None
    if not re.search(r"[ T]", text):
        moment = moment.replace(hour=23, minute=59)
    if not re.search(r"[ T]\d\d:\d\d:\d\d", text):
        moment = moment.replace(second=59)
    if moment.tzinfo:
        return moment
    # When clocks go back the hour comes twice, and the student gets the later one.
    return max(moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)).astimezone(zone)
