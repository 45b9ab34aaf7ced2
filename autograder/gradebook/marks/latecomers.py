"""Students who got their notebook after their classmates, when their deadline had already passed."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Connection

from autograder.gradebook.decisions import decide, in_force
from autograder.gradebook.marks.deadlines import Deadlines


def record_latecomers(db: Connection, assignment: str, newcomers: Iterable[str]) -> None:
    deadlines = Deadlines.read(db, assignment)
    for id in newcomers:
        if (deadline := deadlines.of(id)) and not deadlines.is_open(id):
            decide(db, assignment, id, "released-late", deadline.isoformat())


def left_no_time(db: Connection, assignment: str) -> set[str]:
    """The latecomers who have since had neither an extension, nor a deadline later than their release."""
    deadlines, waiting = Deadlines.read(db, assignment), set()
    for id, release in in_force(db, assignment, "released-late").items():
        deadline = deadlines.of(id)
        own = deadlines.extensions.get(id) or deadlines.extensions.get(deadlines.teams.owner_of(id))
        is_extended = own is not None and own > datetime.fromisoformat(release.value)
        if deadline and deadline < release.at and not is_extended:
            waiting.add(id)
    return waiting
