"""What outlives a restore. No revoked link, removed account or old task comes back."""

import time

from sqlalchemy import Connection, Table, delete, select, update

from autograder.gradebook import tables as t
from autograder.gradebook.accounts import (
    access_key,
    generations,
    read_staff,
    remove_staff,
    save_staff,
    set_generation,
)
from autograder.gradebook.students import read_students
from autograder.gradebook.tasks import UNFINISHED

RESTORING_TASKS = "backups."  # their names begin with their module's


def unused_generation(db: Connection) -> int:
    """It counts minutes, so no copy of the course, on any machine, has yet signed a link with it."""
    return max([int(time.time() // 60), *db.scalars(select(t.access.c.generation))]) + 1


def carry_over(live: Connection, restored: Connection, *, same_secret: bool, spared: str) -> list[Table]:
    """Sets the staff and the generations of `live`, and gives the tables that the restore must leave alone.

    The course that made the backup knows what has been revoked since, and keeps its accounts. Any other cannot know, so
    every link ends. It takes the backup's staff, and keeps its own instructors.
    """
    staff, incoming = read_staff(live), read_staff(restored)
    if same_secret and staff:
        # It also knows who has been joined or unjoined on the platform, and which marks are there.
        return [t.staff, t.access, t.lti_spent, t.lti_setting, t.lti_user, t.lti_delivery]
    subjects = {person.subject for person in (*staff.values(), *incoming.values())}
    for db in (live, restored):
        subjects |= {f"student:{id}" for id in read_students(db, with_leavers=True)}
    generation = max(map(unused_generation, (live, restored)))
    for key in {*map(access_key, subjects), *generations(live), *generations(restored)} - {
        access_key(spared)
    }:
        set_generation(live, key, generation)
    instructors = {id for id, person in staff.items() if person.role == "instructor"}
    for id in staff.keys() - instructors:
        remove_staff(live, id)
    for id in incoming.keys() - instructors:
        save_staff(live, incoming[id])
    return [t.staff, t.access]


def forget_tasks(db: Connection) -> None:
    """They were about the course that is going. The one that is restoring it is left to end."""
    db.execute(delete(t.task).where(t.task.c.state.not_in(UNFINISHED)))
    is_restoring = t.task.c.name.startswith(RESTORING_TASKS) & (t.task.c.state == "running")
    db.execute(update(t.task).where(~is_restoring).values(state="stopping"))
