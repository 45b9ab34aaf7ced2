"""How an assignment is taken: as homework, for mastery, or as a timed exam."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Connection

from autograder.gradebook.decisions import CLASS, in_force

ModeName = Literal["homework", "mastery", "exam"]


@dataclass(frozen=True)
class Mode:
    name: ModeName = "homework"
    tries: int | None = None  # of mastery; None for any number
    minutes: int | None = None  # of an exam


@dataclass(frozen=True)
class Exam:
    duration: timedelta
    started: dict[str, datetime]  # by student. A team starts together
    extra_minutes: dict[str, int]  # by student

    def extra_time(self, members: list[str]) -> timedelta:
        """A team has the most that any member is entitled to."""
        return timedelta(minutes=max(self.extra_minutes.get(id, 0) for id in members))

    def start_of(self, members: list[str]) -> datetime | None:
        return min((self.started[id] for id in members if id in self.started), default=None)

    def end_of(self, members: list[str], deadline: datetime | None) -> datetime | None:
        """Until they start, the deadline. It also cuts short a late start, but never their extra time."""
        if (start := self.start_of(members)) is None:
            return deadline
        end = start + self.duration
        if deadline and deadline < end:
            end = deadline.astimezone(start.tzinfo)
        return end + self.extra_time(members)


def read_mode(db: Connection, assignment: str) -> Mode:
    made = in_force(db, assignment, "mode").get(CLASS)
    return Mode(**made.value) if made else Mode()


def read_exam(db: Connection, assignment: str) -> Exam | None:
    mode = read_mode(db, assignment)
    if mode.name != "exam":
        return None
    return Exam(
        timedelta(minutes=mode.minutes or 0),
        {id: datetime.fromisoformat(made.value) for id, made in in_force(db, assignment, "started").items()},
        {id: made.value for id, made in in_force(db, assignment, "extra-time").items()},
    )
