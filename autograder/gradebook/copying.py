"""Copy a whole gradebook, between SQLite and PostgreSQL too."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Integer, Table, delete, func, insert, select

from autograder.gradebook import tables as t
from autograder.gradebook.database import transaction
from autograder.model.course import Course

ROWS_AT_ONCE = 2000
NEVER_COPIED = (t.version, t.revision, t.stamp, t.task)


def sqlite_url(path: Path) -> str:
    return f"sqlite:///{path}"


def save_snapshot(course: Course, path: Path, url: str | None = None) -> None:
    """The gradebook as it is at one instant, as an SQLite file that appears whole or not at all."""
    draft = path.with_suffix(".part")
    draft.unlink(missing_ok=True)
    with transaction(course, url=url) as db:
        if db.dialect.name == "sqlite":
            original = db.connection.driver_connection
            assert original, "it is open"
            with closing(sqlite3.connect(draft)) as copy:
                try:
                    original.backup(copy)
                except sqlite3.Error as error:
                    raise OSError(0, str(error), str(path)) from error
        else:
            db.rollback()
            db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            with transaction(course, write=True, url=sqlite_url(draft)) as other:
                copy_rows(db, other)
    draft.replace(path)


def save_rubrics(course: Course, path: Path) -> None:
    """As a gradebook that holds nothing else."""
    with transaction(course) as db, transaction(course, write=True, url=sqlite_url(path)) as other:
        for item in db.execute(select(t.rubric_item).filter_by(deleted=False)).mappings():
            other.execute(insert(t.rubric_item), dict(item))


def copy_rows(source: Connection, target: Connection, spared: Collection[Table] = ()) -> None:
    """In place of the target's own. Both gradebooks are of today's format."""
    import nbgrader.api  # only its own description of its tables is complete

    everything: list[Table] = [*nbgrader.api.Base.metadata.sorted_tables, *t.OURS.sorted_tables]
    tables = [table for table in everything if table not in (*NEVER_COPIED, *spared)]
    for table in reversed(tables):
        target.execute(delete(table))
    target.execute(delete(t.stamp))
    for table in tables:
        for rows in source.execute(select(table)).mappings().partitions(ROWS_AT_ONCE):
            target.execute(insert(table), [dict(row) for row in rows])
        counter = table.autoincrement_column
        if target.dialect.name == "postgresql" and counter is not None and isinstance(counter.type, Integer):
            sequence = func.pg_get_serial_sequence(table.name, counter.name)
            target.execute(select(func.setval(sequence, func.coalesce(func.max(counter), 0) + 1, False)))
