"""Every change of a mark, for appeals."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, func, select, update

from autograder.gradebook.decisions import every_decision
from autograder.gradebook.tables import history
from autograder.grading.result import score_text


@dataclass(frozen=True)
class Event:
    at: datetime
    student: str
    what: str
    reason: str


@contextmanager
def explaining_manual_changes(db: Connection, reason: str) -> Iterator[None]:
    """Give a reason to the rows that the trigger on manual marks adds during the block."""
    last = db.scalar(select(func.max(history.c.id))) or 0
    yield
    db.execute(update(history).where(history.c.id > last, history.c.manual).values(reason=reason))


def read_history(db: Connection, assignment: str, student: str | None = None) -> list[Event]:
    query = select(history).where(history.c.assignment == assignment).order_by(history.c.id)
    events = [
        Event(
            row.at.replace(tzinfo=UTC),
            row.student,
            f"{row.question.removesuffix('-check')}: {score_text(row.before)} → {score_text(row.after)}"
            + (" (manual)" if row.manual else ""),
            row.reason or "marked by a person",
        )
        for row in db.execute(query.where(history.c.student == student) if student else query)
    ]
    events += [
        Event(
            made.at,
            made.student,
            f"{made.kind}: {'withdrawn' if made.value is None else made.value}",
            made.reason,
        )
        for made in every_decision(db, assignment)
        if not student or made.student in (student, "")
    ]
    return sorted(events, key=lambda event: event.at.replace(microsecond=0))
