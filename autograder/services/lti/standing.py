"""How the connection stands, and what of it needs a person. It calls no platform and reads no mark."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from autograder.gradebook.database import transaction
from autograder.gradebook.lti import failed_deliveries, read_deliveries, read_setup, read_users
from autograder.language.message import Message, from_plain
from autograder.lti.client import MAKE_COLUMNS, POST_SCORES
from autograder.model.course import Course
from autograder.model.lti import Delivery, Reach, Setup

NAMED = 5  # students in a message


@dataclass(frozen=True)
class Trouble:
    assignment: str  # empty for the whole course
    message: str
    retry_at: datetime | None = None


@dataclass(frozen=True)
class Sending:
    assignment: str
    reach: Reach
    has_column: bool
    arrived: int


@dataclass(frozen=True)
class Standing:
    sendings: list[Sending]
    troubles: list[Trouble]
    may_send: bool
    may_add_columns: bool


def standing(course: Course, setup: Setup) -> Standing:
    sendings, scopes = [], setup.context.scopes if setup.context else ()
    with transaction(course) as db:
        for name in course.assignments():
            columns = [column for column, its in setup.columns.items() if its == name]
            cells = (cell for column in columns for cell in read_deliveries(db, column).values())
            arrived = {cell.user for cell in cells if cell.held and not cell.failure}
            reach = setup.reach.get(name, Reach(0, 0))
            if columns or reach.published:
                sendings.append(Sending(name, reach, bool(columns), len(arrived)))
        return Standing(sendings, _mark_troubles(db, setup), POST_SCORES in scopes, MAKE_COLUMNS in scopes)


def troubles(course: Course) -> list[Trouble]:
    with transaction(course) as db:
        if (setup := read_setup(db)) is None:
            return []
        found = _mark_troubles(db, setup)
        if waiting := sum(user.waiting for user in read_users(db).values()):
            found.append(Trouble("", Message("lti.users-wait", count=waiting)))
    if any(setup.context is None or offer.is_same_course(setup.context) for offer in setup.offered):
        found.append(Trouble("", Message("lti.course-waits")))
    return found


def _mark_troubles(db: Connection, setup: Setup) -> list[Trouble]:
    alike: defaultdict[tuple[str, str], list[Delivery]] = defaultdict(list)
    for cell in failed_deliveries(db):
        alike[setup.columns.get(cell.column, ""), from_plain(cell.failure)].append(cell)
    found = []
    for (assignment, cause), cells in alike.items():
        names: str = ", ".join(cell.student for cell in cells[:NAMED])
        if len(cells) > NAMED:
            names = Message("lists.and-more", some=names, count=len(cells) - NAMED)
        message = Message("lti.not-sent", count=len(cells), students=names, cause=cause)
        retry_at = min((cell.retry_at for cell in cells if cell.retry_at), default=None)
        found.append(Trouble(assignment, message, retry_at))
    for assignment, reach in setup.reach.items():
        if assignment not in setup.columns.values():
            continue
        if reach.unreadable:
            found.append(Trouble(assignment, Message("lti.unreadable", cause=from_plain(reach.unreadable))))
        if reach.unjoined:
            found.append(Trouble(assignment, Message("lti.marks-unjoined", count=reach.unjoined)))
    return found
