"""One student's time on an assignment. It reads neither the roster nor any file, so every request can ask."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Connection

from autograder.gradebook.decisions import CLASS, in_force
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.life import still_at_work

Refusal = Literal["not-open", "cut-off", "closed"]


@dataclass(frozen=True)
class Window:
    opens: datetime | None
    deadline: datetime | None  # with any extension, and without the grace minutes
    cut_off: datetime | None
    days_late: int  # of an upload at that moment
    percent_per_day: float
    refusal: Refusal | None  # of such an upload
    at_work: bool  # they or a teammate still have time, so nothing of their mark may be shown

    @property
    def is_open(self) -> bool:
        """They may have their notebook, even once uploads are refused."""
        return self.refusal != "not-open"

    @property
    def late(self) -> bool:
        return self.days_late > 0


def read_window(
    db: Connection, assignment: str, student: str, at: datetime | None = None, known: Deadlines | None = None
) -> Window:
    """`at` is when an upload reached us, or else now."""
    at, deadlines = at or datetime.now(UTC), known or Deadlines.read(db, assignment)
    members = deadlines.teams.students_of(deadlines.teams.owner_of(student))
    closing = in_force(db, assignment, "closed").get(CLASS)
    at_work = not still_at_work(db, deadlines, members, closing, at).keys().isdisjoint(members)
    refusal: Refusal | None = None
    if deadlines.opens and at < deadlines.opens:
        refusal = "not-open"
    elif closing and closing.at < at and not at_work:
        refusal = "closed"
    elif deadlines.is_cut_off(student, at):
        refusal = "cut-off"
    return Window(
        deadlines.opens,
        deadlines.of(student),
        deadlines.cut_off_of(student),
        deadlines.days_late(student, at),
        deadlines.percent_per_day,
        refusal,
        at_work,
    )
