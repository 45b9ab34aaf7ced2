"""The staff, and whose sign-in links have been revoked."""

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


def generation_of(db: Connection, subject: str) -> int:
    """Links and sessions carry the generation in which they were made, and end with it."""
    return db.scalar(select(access.c.generation).where(access.c.subject == subject)) or 0


def generations(db: Connection) -> dict[str, int]:
    """Of those who have been revoked."""
    return {row.subject: row.generation for row in db.execute(select(access))}


def next_generation(db: Connection, subject: str) -> None:
    generation = generation_of(db, subject) + 1
    db.execute(delete(access).where(access.c.subject == subject))
    db.execute(insert(access), {"subject": subject, "generation": generation})
