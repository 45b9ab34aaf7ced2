"""What an instructor decided about a student or the class, each time with its reason."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, get_args

from sqlalchemy import ColumnElement, Connection, bindparam, func, insert, select

from autograder.gradebook.actors import actor
from autograder.gradebook.database import stored_now
from autograder.gradebook.tables import decision
from autograder.language.message import Message, to_plain

CLASS = ""  # the student of a decision that concerns everyone
COURSE = ""  # the assignment of a decision that concerns the whole course

Kind = Literal[
    "deadline",  # of the class, for the record: nbgrader's due date is the one that holds
    "penalty",  # of the class: percent of the points per day started
    "opening",  # of the class: an instant, in ISO 8601
    "cut-off",  # likewise
    "grace",  # of the class: minutes after a deadline in which work is on time
    "extension",  # an instant, in ISO 8601
    "override",  # the final score
    "excused",
    "notebook",  # which of several files to grade
    "feedback",  # when it was first handed out, in ISO 8601
    "attempt",  # the number of the attempt that counts
    "collect",  # of the class, for the record: what was collected or undone, in words
    "redated",  # for the record: an attempt's old and new time, in words
    "platform-deadline",  # on the learning platform, in ISO 8601: a student's own, or the class's
    "platform-status",  # what Moodle's worksheet last showed of a student: the fields of `Shown`
    "released-late",  # after their classmates: the student's deadline that had already passed, in ISO 8601
    "closed",  # of the class: staff closed the assignment
    "edits-withheld",  # of the class: feedback shows no edit or expected value, even once it is closed
    "solutions",  # of the class: when worked solutions first went out, in ISO 8601
    "team",  # the id of the student's team
    "gathered",  # of a team's member: the digest of their own submitted/ folder, once it has been seen
    "platform-group",  # the name of the group in which Moodle's worksheet last showed a student
    "group-id",  # of no assignment: Moodle's number for the group that has this team's name
    "seen",  # a flag that a person has looked at: its key, and its stored message
    "mode",  # of the class: the fields of `Mode`
    "extra-time",  # minutes, in an exam
    "started",  # an exam, in ISO 8601
    "invited",  # of no assignment: a student's sign-in link has been made
    "appeal",  # a student's question about a score, or the reply to it
    "change",  # for the record: any other change, as a stored message
]

# Every page asks these many times, and to build a query takes longer than to run it.
OF_ASSIGNMENT = select(decision).filter_by(assignment=bindparam("assignment")).order_by(decision.c.id)
OF_KIND = OF_ASSIGNMENT.filter_by(kind=bindparam("kind"))
OF_CLASS = OF_ASSIGNMENT.filter_by(student=CLASS).where(
    decision.c.kind.in_(bindparam("kinds", expanding=True))
)


@dataclass(frozen=True)
class Decision:
    student: str
    kind: Kind
    value: Any
    reason: str
    at: datetime
    by: str = ""


def decide(db: Connection, assignment: str, student: str, kind: Kind, value: Any, reason: str = "") -> None:
    """A value of None withdraws the earlier decision."""
    row = {"assignment": assignment, "student": student, "kind": kind, "reason": reason, "at": stored_now()}
    db.execute(insert(decision), row | {"value": json.dumps(value), "actor": actor()})


def record_change(
    db: Connection, assignment: str, what: Message, student: str = CLASS, reason: str = ""
) -> None:
    """Put in the history a change that is kept elsewhere, such as in a file."""
    decide(db, assignment, student, "change", to_plain(what), reason)


def every_decision(
    db: Connection, assignment: str, kind: Kind | None = None, about: Collection[str] | None = None
) -> list[Decision]:
    query = OF_KIND if kind else OF_ASSIGNMENT
    if about is not None:
        query = query.where(decision.c.student.in_(about))
    rows = db.execute(query, {"assignment": assignment, "kind": kind})
    return [decision_of(row) for row in rows]


def decision_of(row: Any) -> Decision:
    at = row.at.replace(tzinfo=UTC)
    return Decision(row.student, row.kind, json.loads(row.value), row.reason, at, row.actor or "")


def in_force(
    db: Connection, assignment: str, kind: Kind, about: Collection[str] | None = None
) -> dict[str, Decision]:
    """By student."""
    latest = {made.student: made for made in every_decision(db, assignment, kind, about)}
    return {student: made for student, made in latest.items() if made.value is not None}


def for_the_class(db: Connection, assignment: str, *kinds: Kind) -> dict[Kind, Any]:
    """The values in force of these kinds, in one query."""
    rows = db.execute(OF_CLASS, {"assignment": assignment, "kinds": kinds})
    return dict.fromkeys(kinds) | {row.kind: json.loads(row.value) for row in rows}


def kinds_but(*left_out: Kind) -> ColumnElement[bool]:
    """NOT IN would go through every row of the assignment, where this uses the index."""
    return decision.c.kind.in_([kind for kind in get_args(Kind) if kind not in left_out])


def latest_decision(db: Connection, assignment: str, *, but: tuple[Kind, ...]) -> tuple[object, ...]:
    """Changes with each decision of any other kind."""
    others = (decision.c.assignment == assignment, kinds_but(*but))
    return tuple(db.execute(select(func.count(), func.max(decision.c.at)).where(*others)).one())


def has_decision(db: Connection, assignment: str, kind: Kind) -> bool:
    """Even one that was withdrawn."""
    return db.scalar(select(decision.c.id).filter_by(assignment=assignment, kind=kind).limit(1)) is not None


def in_force_for(db: Connection, assignment: str, student: str, kind: Kind) -> Decision | None:
    """Without reading the class's."""
    query = select(decision).filter_by(assignment=assignment, student=student, kind=kind)
    row = db.execute(query.order_by(decision.c.id.desc()).limit(1)).first()
    return decision_of(row) if row and row.value != "null" else None
