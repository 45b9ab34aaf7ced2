"""Every change of a mark, for appeals."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, func, select, update

from autograder.gradebook.actors import actor
from autograder.gradebook.decisions import CLASS, Decision, Kind, every_decision
from autograder.gradebook.tables import history
from autograder.gradebook.teams import Teams
from autograder.language import catalogue
from autograder.language.message import Message, from_plain, recalled

UNLISTED: tuple[Kind, ...] = (
    "platform-status",
    "platform-group",
    "gathered",
)  # our own notes, which nobody decided


@dataclass(frozen=True)
class Event:
    at: datetime
    student: str
    what: str
    reason: str
    by: str  # empty if unknown


@contextmanager
def explaining_manual_changes(db: Connection, reason: str) -> Iterator[None]:
    """Give a reason and an author to the rows that the trigger on manual marks adds during the block."""
    last = db.scalar(select(func.max(history.c.id))) or 0
    yield
    db.execute(
        update(history).where(history.c.id > last, history.c.manual).values(reason=reason, actor=actor())
    )


def read_history(db: Connection, assignment: str, student: str | None = None) -> list[Event]:
    concerned = {student, Teams.read(db, assignment).owner_of(student)} if student else set()
    query = select(history).where(history.c.assignment == assignment).order_by(history.c.id)
    if student:
        query = query.where(history.c.student.in_(concerned))
    events = [_change_of_mark(row) for row in db.execute(query)]
    zone = db.info["course"].settings.timezone
    events += [
        Event(made.at, made.student, _what(made, zone), recalled(made.reason), made.by)
        for made in every_decision(db, assignment)
        if made.kind not in UNLISTED and (not student or made.student in (*concerned, CLASS))
    ]
    return sorted(events, key=lambda event: event.at.replace(microsecond=0))


def _change_of_mark(row: Any) -> Event:
    what = Message(
        "history.question-by-hand" if row.manual else "history.question",
        question=row.question.removesuffix("-check"),
        before=_score(row.before),
        after=_score(row.after),
    )
    return Event(
        row.at.replace(tzinfo=UTC),
        row.student,
        what,
        recalled(row.reason or "marked by a person"),
        row.actor or "",
    )


def _score(score: float | None) -> float | str:
    return Message("history.no-mark") if score is None else float(score)


def _what(made: Decision, zone: ZoneInfo) -> str:
    if made.kind == "change":
        change: str = from_plain(made.value)
        return change
    if made.value is None:
        return Message("history.withdrawn", kind=recalled(made.kind))
    entry = catalogue("messages/history").get(made.kind)
    if entry is None:
        return Message("history.other", kind=recalled(made.kind), value=recalled(str(made.value)))
    if "{when}" in entry["en"]:
        when = datetime.fromisoformat(made.value).astimezone(zone)
        return Message(f"history.{made.kind}", when=f"{when:%Y-%m-%d %H:%M}")
    return Message(f"history.{made.kind}", value=made.value)
