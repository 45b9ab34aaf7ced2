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
from autograder.language.message import from_plain
from autograder.model.result import score_text

UNLISTED: tuple[Kind, ...] = (
    "platform-status",
    "platform-group",
    "gathered",
)  # our own notes, which nobody decided
# A value that is an instant is written as {when}.
WORDING: dict[Kind, str] = {
    "deadline": "{when}",
    "penalty": "{value:g}% of the points per day started",
    "extension": "until {when}",
    "override": "the mark is {value:g}",
    "excused": "yes",
    "notebook": "{value} is the one graded",
    "feedback": "first handed out",
    "attempt": "number {value} counts",
    "platform-deadline": "due {when}",
    "released-late": "it was due {when}",
    "closed": "by staff",
    "solutions": "first handed out",
}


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
        Event(made.at, made.student, _what(made, zone), made.reason, made.by)
        for made in every_decision(db, assignment)
        if made.kind not in UNLISTED and (not student or made.student in (*concerned, CLASS))
    ]
    return sorted(events, key=lambda event: event.at.replace(microsecond=0))


def _change_of_mark(row: Any) -> Event:
    what = f"{row.question.removesuffix('-check')}: {score_text(row.before)} → {score_text(row.after)}"
    if row.manual:
        what += " (manual)"
    return Event(
        row.at.replace(tzinfo=UTC), row.student, what, row.reason or "marked by a person", row.actor or ""
    )


def _what(made: Decision, zone: ZoneInfo) -> str:
    what: str = from_plain(made.value) if made.kind == "change" else f"{made.kind}: {_in_words(made, zone)}"
    return what


def _in_words(made: Decision, zone: ZoneInfo) -> str:
    if made.value is None:
        return "withdrawn"
    wording = WORDING.get(made.kind, "{value}")
    if "{when}" in wording:
        return wording.format(when=f"{datetime.fromisoformat(made.value).astimezone(zone):%Y-%m-%d %H:%M}")
    return wording.format(value=made.value)
