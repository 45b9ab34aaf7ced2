"""Which version of nbgrader's tables and of ours a gradebook has, and how a new one gets them."""

from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, insert, inspect, select

from autograder.gradebook import tables as t
from autograder.gradebook.migrations import FORMAT
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.stored import RESTORE, require_format

if TYPE_CHECKING:
    from alembic.script import ScriptDirectory

NBGRADER_REVISION = "e43177bfe90b"  # the one that tables.py describes
# In one statement, since another command may commit a migration between two.
BOTH_VERSIONS = select(select(t.version).scalar_subquery(), select(t.revision).scalar_subquery())


def stored_format(db: Connection, name: str) -> int | None:
    """Of our tables, or None before they exist. Refuses a gradebook that no migration of ours can make usable."""
    existing = inspect(db).get_table_names()
    _require_nbgraders_revision(db, name, existing)
    if t.version.name not in existing:
        return None
    if t.revision.name not in existing:
        return require_format(name, db.scalar(select(t.version)), FORMAT)
    version, revision = db.execute(BOTH_VERSIONS).one()
    found = require_format(name, version, FORMAT)
    if revision != str(found):
        raise Problem(
            Message(
                "gradebook.other-revision",
                name=name,
                found=found,
                other_name=t.revision.name,
                revision=repr(revision),
                restore=RESTORE,
            )
        )
    return found


def create_tables(db: Connection, name: str) -> None:
    """Ours, and nbgrader's unless it has made them itself."""
    if inspect(db).has_table(t.grade.name):
        _require_nbgraders_columns(db, name)
    else:
        _create_nbgraders_tables(db)
    t.OURS.create_all(db)
    for statement in t.TRIGGERS.get(db.dialect.name, ()):
        db.exec_driver_sql(statement)
    db.execute(insert(t.version).values(version=FORMAT))
    db.execute(insert(t.revision).values(version_num=str(FORMAT)))


def _require_nbgraders_revision(db: Connection, name: str, existing: Collection[str]) -> None:
    # nbgrader records none in a database that already held some other table.
    found = db.scalar(select(t.nbgrader_revision)) if t.nbgrader_revision.name in existing else None
    if found in (None, NBGRADER_REVISION):
        return
    newest_first = [script.revision for script in _nbgraders_revisions().walk_revisions()]
    if found not in newest_first:
        raise Problem(Message("gradebook.later-nbgrader", name=name, found=repr(found)))
    if newest_first.index(found) > newest_first.index(NBGRADER_REVISION):
        raise Problem(Message("gradebook.earlier-nbgrader", name=name))


def _require_nbgraders_columns(db: Connection, name: str) -> None:
    """The first versions of nbgrader recorded no revision."""
    columns = inspect(db).get_multi_columns()
    for table in t.THEIRS.tables.values():
        existing = {column["name"] for column in columns.get((None, table.name), ())}
        if not existing.issuperset(table.columns.keys()):
            raise Problem(Message("gradebook.earlier-nbgrader", name=name))


def _create_nbgraders_tables(db: Connection) -> None:
    """nbgrader's own way runs `alembic` from PATH, which is slow and fails outside an activated venv."""
    import nbgrader.api

    nbgrader.api.Base.metadata.create_all(db)
    t.nbgrader_revision.create(db)
    db.execute(insert(t.nbgrader_revision).values(version_num=_nbgraders_revisions().get_current_head()))


def _nbgraders_revisions() -> "ScriptDirectory":
    from alembic.script import ScriptDirectory

    nbgrader = find_spec("nbgrader")
    assert nbgrader, "it is a dependency"
    return ScriptDirectory(str(Path(str(nbgrader.origin)).with_name("alembic")))
