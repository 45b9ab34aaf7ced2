"""Where notebooks and feedback went, so that they can follow the course."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from sqlalchemy import Connection, delete, insert, select

from autograder.gradebook.database import transaction
from autograder.gradebook.tables import publication as table
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem

What = Literal["notebooks", "feedback"]

LOCK_WAIT_SECONDS = 300


@dataclass
class Publication:
    assignment: str
    route: str  # the platform's name
    what: What
    place: Path  # a folder or a zip
    url: str = ""  # where the site is served
    # By student: the names of their files there. They stay listed while their files are withdrawn.
    files: dict[str, list[str]] = field(default_factory=dict)


def read_publications(db: Connection, course: Course, assignment: str) -> list[Publication]:
    """A copy of a course leaves alone what the original has published outside its folder."""
    rows = db.execute(select(table).where(table.c.assignment == assignment).order_by(table.c.place))
    return [
        Publication(assignment, row.route, row.what, course.root / row.place, row.url, json.loads(row.files))
        for row in rows
        if not (Path(row.place).is_absolute() and is_copy(course, Path(row.course)))
    ]


def published_assignments(db: Connection) -> set[str]:
    return set(db.scalars(select(table.c.assignment)))


def save_publication(course: Course, publication: Publication) -> None:
    place = publication.place
    identity = {
        "assignment": publication.assignment,
        "route": publication.route,
        "what": publication.what,
        "place": str(place.relative_to(course.root) if place.is_relative_to(course.root) else place),
    }
    details = {"url": publication.url, "files": json.dumps(publication.files), "course": str(course.root)}
    with transaction(course, write=True) as db:
        db.execute(delete(table).filter_by(**identity))
        db.execute(insert(table), identity | details)


def is_copy(course: Course, original: Path) -> bool:
    """A course that was moved has left nothing behind."""
    return original != course.root and Course.is_at(original)


@contextmanager
def publishing(course: Course, assignment: str) -> Iterator[None]:
    """Commands that change what is published wait their turn, so the last to write has the latest state."""
    path = course.root / ".locks" / f"{assignment}.publishing"
    path.parent.mkdir(exist_ok=True)
    try:
        held = FileLock(path).acquire(timeout=LOCK_WAIT_SECONDS)
    except Timeout:
        raise Problem(Message("gradebook.busy", assignment=assignment, path=path)) from None
    with held:
        yield
