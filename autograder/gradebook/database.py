"""Open the gradebook, creating or upgrading it if need be, and run one transaction at a time on it."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache

from sqlalchemy import Connection, Engine, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError, ProgrammingError

from autograder.gradebook.migrations import FORMAT
from autograder.gradebook.migrations.backup import back_up
from autograder.gradebook.schema import create_tables, stored_format
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem

LOCK_WAIT_SECONDS = 15
UNDER_WAY = ".restoring"  # the record of replacing.py
ADVICE = {
    "lock": "Close the program that holds it",
    "malformed": "Restore it from your backup",
    "not a database": "Restore it from your backup",
}

_idle: ContextVar[dict[Engine, Connection] | None] = ContextVar("idle connections", default=None)


@contextmanager
def transaction(course: Course, *, write: bool = False, url: str | None = None) -> Iterator[Connection]:
    """Commits when the block ends, and leaves the gradebook as it was if the block raises.

    `url` names another gradebook than the course's own, such as a backup's.
    """
    if (course.root / UNDER_WAY).exists():
        from autograder.gradebook.replacing import await_replacement

        await_replacement(course)
    engine = _engine(url or course.db_url)
    try:
        with engine.connect() if url else _connection(engine) as db:  # another's file may be moved
            db.info["course"] = course  # stored times are counted and shown in its zone
            _begin(db, write=write)
            if (write or "checked" not in db.info) and stored_format(db, _name(engine)) != FORMAT:
                db.rollback()
                _make_current(db, announce=url is None)
                _begin(db, write=write)
            db.info["checked"] = True
            yield db
            db.commit()
    except (IntegrityError, ProgrammingError):
        raise
    except DatabaseError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        advice = next(
            (advice for sign, advice in ADVICE.items() if sign in cause),
            "Check the disk, or the server and db_url",
        )
        raise Problem(
            Message("gradebook.unusable", engine=_name(engine), cause=cause, advice=advice)
        ) from error


@contextmanager
def sharing_connection() -> Iterator[None]:
    """The block's transactions take turns on one connection, which is quicker. It must not fork."""
    idle: dict[Engine, Connection] = {}
    earlier = _idle.set(idle)
    try:
        yield
    finally:
        _idle.reset(earlier)
        for db in idle.values():
            db.close()


@contextmanager
def _connection(engine: Engine) -> Iterator[Connection]:
    idle = _idle.get()
    with ExitStack() as closing:
        db = closing.enter_context(idle.pop(engine) if idle and engine in idle else engine.connect())
        yield db
        if idle is not None and engine not in idle:  # after an error, it is closed
            idle[engine] = db
            closing.pop_all()


def to_stored(moment: datetime | None) -> datetime | None:
    """nbgrader stores UTC without a zone."""
    return moment and moment.astimezone(UTC).replace(tzinfo=None)


def from_stored(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(tzinfo=UTC)


def stored_now() -> datetime | None:
    return to_stored(datetime.now(UTC))


@cache
def _engine(url: str) -> Engine:
    try:
        if make_url(url).get_backend_name() == "sqlite":
            # We send BEGIN ourselves: the driver would leave table creation and reads outside the transaction.
            return create_engine(
                url, poolclass=NullPool, connect_args={"timeout": LOCK_WAIT_SECONDS, "isolation_level": None}
            )
        return create_engine(url, poolclass=NullPool)
    except (ArgumentError, ImportError) as error:
        raise Problem(Message("gradebook.bad-address", error=error)) from error


def _begin(db: Connection, *, write: bool) -> None:
    """Writers queue up, so each reads what the one before has committed."""
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
    elif write and db.dialect.name == "postgresql":
        db.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'")
        db.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('riskgrader'))")


def _make_current(db: Connection, *, announce: bool) -> None:
    """One transaction, so a kill at any point leaves the gradebook as it was."""
    _begin(db, write=True)
    name, backup = _name(db.engine), None
    found = stored_format(db, name)  # again, under the lock: another command may have got there first
    if found is None:
        create_tables(db, name)
    elif found < FORMAT:
        from autograder.gradebook.migrations.run import migrate

        backup = back_up(db, found)
        migrate(db, found)
    db.commit()
    if backup and announce:
        print(f"The gradebook was upgraded to format {FORMAT}. Its backup: {backup}", file=sys.stderr)


def _name(engine: Engine) -> str:
    return str(engine.url.database) if engine.dialect.name == "sqlite" else engine.url.render_as_string()
