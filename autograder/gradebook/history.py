"""Every change of a mark, for appeals."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, func, select, update

from autograder.gradebook.actors import actor
from autograder.gradebook.decisions import CLASS, Decision, Kind, decision_of, every_decision
from autograder.gradebook.tables import decision, history
from autograder.gradebook.teams import Teams
from autograder.language import catalogue
from autograder.language.message import Message, clock_time, from_plain, recalled

AUTOMATIC_PART = "(automatic part)"  # stands for the question, at a first grading
UNLISTED: tuple[Kind, ...] = (
    "platform-status",
    "platform-group",
    "gathered",
    *("mode", "extra-time", "appeal"),  # each is also told in words, as a change
)  # our own notes, which nobody decided


@dataclass(frozen=True)
class Event:
    at: datetime
    student: str
    what: str
    reason: str
    by: str  # empty if unknown

    @property
    def may_name_anyone(self) -> bool:
        """It was decided for the class, or it quotes a flag."""
        return not self.student or (isinstance(self.what, Message) and self.what.key == "history.seen")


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
        _decided(made, zone)
        for made in every_decision(db, assignment)
        if made.kind not in UNLISTED and (not student or made.student in (*concerned, CLASS))
    ]
    return sorted(events, key=lambda event: event.at.replace(microsecond=0))


def latest_events(
    db: Connection, assignment: str, only: Collection[str] | None, *, skip: int, count: int
) -> list[Event]:
    """The latest first. Only those asked for are worded, since a large class has thousands.

    With `only`, the flags that were seen are left out, as they can name any classmate.
    """
    rows: list[tuple[bool, Any]] = []
    for table in (history, decision):
        query = select(table).where(table.c.assignment == assignment)
        if table is decision:
            query = query.where(decision.c.kind.not_in(UNLISTED))
        if only is not None:
            query = query.where(table.c.student.in_(only))
            if table is decision:
                query = query.where(decision.c.kind != "seen")
        found = db.execute(query.order_by(table.c.at.desc(), table.c.id.desc()).limit(skip + count))
        rows += [(table is decision, row) for row in found]
    rows.sort(key=lambda each: each[1].at, reverse=True)
    zone = db.info["course"].settings.timezone
    return [
        _decided(decision_of(row), zone) if is_decision else _change_of_mark(row)
        for is_decision, row in rows[skip : skip + count]
    ]


def described_collect(what: str) -> str:
    """A collect is recorded by its English, which names a file and perhaps a student."""
    if undone := re.fullmatch(r"undone, (.+)", what):
        return Message("history.collect-undone", what=described_collect(undone[1]))
    if not isinstance(recalled(what), Message) and (given := re.fullmatch(r"(.+) for (\S+)", what)):
        return Message("history.collect-for", what=recalled(given[1]), student=given[2])
    return recalled(what)


def _decided(made: Decision, zone: ZoneInfo) -> Event:
    return Event(made.at, made.student, _what(made, zone), recalled(made.reason), made.by)


def _change_of_mark(row: Any) -> Event:
    what = Message(
        "history.question-by-hand" if row.manual else "history.question",
        question=Message("history.automatic-part")
        if row.question == AUTOMATIC_PART
        else row.question.removesuffix("-check"),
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
    if made.kind == "seen":
        return Message("history.seen", value=from_plain(made.value["text"]))
    if made.kind == "collect":
        return Message("history.collect", value=described_collect(made.value))
    entry = catalogue("messages/history").get(made.kind)
    if entry is None:
        return Message("history.other", kind=recalled(made.kind), value=recalled(str(made.value)))
    if "{when}" in entry["en"]:
        when = datetime.fromisoformat(made.value).astimezone(zone)
        return Message(f"history.{made.kind}", when=clock_time(when))
    return Message(f"history.{made.kind}", value=made.value)
