"""The connection to a learning platform: its set-up, its users, the marks sent to it, and tokens that are spent."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import msgspec
from sqlalchemy import Connection, delete, insert, select

from autograder.gradebook.database import stored_now, to_stored
from autograder.gradebook.tables import lti_delivery, lti_setting, lti_spent, lti_user
from autograder.model.lti import Delivery, PlatformUser, Setup


def read_setting(db: Connection, name: str) -> str | None:
    body: str | None = db.scalar(select(lti_setting.c.body).filter_by(name=name))
    return body


def save_setting(db: Connection, name: str, body: str) -> None:
    db.execute(delete(lti_setting).filter_by(name=name))
    db.execute(insert(lti_setting), {"name": name, "body": body})


def read_setup(db: Connection) -> Setup | None:
    body = read_setting(db, "setup")
    return msgspec.json.decode(body, type=Setup) if body else None


def save_setup(db: Connection, setup: Setup) -> None:
    save_setting(db, "setup", _json(setup))


def forget_platform(db: Connection) -> None:
    """Our key stays."""
    db.execute(delete(lti_setting).filter_by(name="setup"))
    db.execute(delete(lti_user))
    db.execute(delete(lti_delivery))


def read_users(db: Connection, **only: str) -> dict[str, PlatformUser]:
    """All, or those with this `id` or `student`."""
    bodies = db.scalars(select(lti_user.c.body).filter_by(**only).order_by(lti_user.c.id))
    users = (msgspec.json.decode(body, type=PlatformUser) for body in bodies)
    return {user.id: user for user in users}


def save_users(db: Connection, users: Iterable[PlatformUser]) -> None:
    for user in users:
        db.execute(delete(lti_user).filter_by(id=user.id))
        db.execute(insert(lti_user), {"id": user.id, "student": user.student, "body": _json(user)})


def read_deliveries(db: Connection, column: str) -> dict[str, Delivery]:
    """By user."""
    bodies = db.scalars(select(lti_delivery.c.body).filter_by(line_item=column))
    deliveries = (msgspec.json.decode(body, type=Delivery) for body in bodies)
    return {delivery.user: delivery for delivery in deliveries}


def failed_deliveries(db: Connection) -> list[Delivery]:
    bodies = db.scalars(select(lti_delivery.c.body).filter_by(failed=True).order_by(lti_delivery.c.student))
    return [msgspec.json.decode(body, type=Delivery) for body in bodies]


def save_deliveries(db: Connection, deliveries: Iterable[Delivery]) -> None:
    for delivery in deliveries:
        cell = {"line_item": delivery.column, "user_id": delivery.user}
        db.execute(delete(lti_delivery).filter_by(**cell))
        row = {"student": delivery.student, "failed": delivery.failure is not None, "body": _json(delivery)}
        db.execute(insert(lti_delivery), cell | row)


def doubt_deliveries(db: Connection) -> None:
    """The platform may no longer hold what we noted, so every cell is sent again."""
    bodies = list(db.scalars(select(lti_delivery.c.body)))
    save_deliveries(db, (replace(msgspec.json.decode(body, type=Delivery), sure=False) for body in bodies))


def forget_deliveries(db: Connection, columns: Iterable[str]) -> None:
    db.execute(delete(lti_delivery).where(lti_delivery.c.line_item.in_(list(columns))))


def is_spent(db: Connection, token: str) -> bool:
    return db.scalar(select(lti_spent.c.token).filter_by(token=token)) is not None


def spend(db: Connection, token: str, life: timedelta) -> bool:
    """False if it was spent already. It is remembered for longer than its signature lasts."""
    db.execute(delete(lti_spent).where(lti_spent.c.until < stored_now()))
    if is_spent(db, token):
        return False
    db.execute(insert(lti_spent), {"token": token, "until": to_stored(datetime.now(UTC) + 2 * life)})
    return True


def _json(record: object) -> str:
    return msgspec.json.encode(record).decode()
