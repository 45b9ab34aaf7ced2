"""The staff, and whose sign-in links have been revoked."""

import hashlib
import json

from sqlalchemy import Connection, delete, insert, select

from autograder.gradebook.tables import access, staff
from autograder.model.person import Person


def read_staff(db: Connection) -> dict[str, Person]:
    rows = db.execute(select(staff).order_by(staff.c.name, staff.c.id))
    return {
        row.id: Person(
            row.role, row.id, row.name, row.email, tuple(json.loads(row.tutorial_groups)), row.language
        )
        for row in rows
    }


def save_staff(db: Connection, person: Person) -> None:
    remove_staff(db, person.id)
    row = {"id": person.id, "role": person.role, "name": person.name, "email": person.email}
    db.execute(
        insert(staff), row | {"tutorial_groups": json.dumps(person.groups), "language": person.language}
    )


def remove_staff(db: Connection, id: str) -> None:
    db.execute(delete(staff).where(staff.c.id == id))


def access_key(subject: str) -> str:
    """A digest, so that an erased student's links stay revoked though their id is gone."""
    return hashlib.sha256(subject.encode()).hexdigest()


def generation_of(db: Connection, subject: str) -> int:
    """Links and sessions carry the generation in which they were made, and end with it."""
    return db.scalar(select(access.c.generation).where(access.c.subject == access_key(subject))) or 0


def generations(db: Connection) -> dict[str, int]:
    """Of those who have been revoked, by `access_key`."""
    return {row.subject: row.generation for row in db.execute(select(access))}


def set_generation(db: Connection, key: str, generation: int) -> None:
    db.execute(delete(access).where(access.c.subject == key))
    db.execute(insert(access), {"subject": key, "generation": generation})


def next_generation(db: Connection, subject: str) -> None:
    set_generation(db, access_key(subject), generation_of(db, subject) + 1)
