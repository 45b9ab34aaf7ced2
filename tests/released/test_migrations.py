"""A migration of the frozen course is safe, on SQLite and on a real PostgreSQL server."""

import itertools
import multiprocessing
import os
import signal
import sys
from pathlib import Path
from uuid import uuid4

import nbgrader.api
import pytest
from sqlalchemy import Engine, MetaData, NullPool, create_engine, event, insert, inspect, make_url, select

import autograder.gradebook.migrations.run  # noqa: F401 (once, rather than in each forked process)
from autograder.gradebook.database import transaction
from autograder.gradebook.migrations import FORMAT
from autograder.model.course import Course
from tests.bridge.test_postgresql import running_server
from tests.released.frozen import thaw
from tests.thorough import sample

HERE = Path(__file__).parent
SHEET = "least-squares"
SCORES = [18, 20, 17, 17, None, None]
FORK = multiprocessing.get_context("fork")
TRIGGERS = {
    "sqlite": "SELECT sql FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": "SELECT pg_get_triggerdef(oid) || pg_get_functiondef(tgfoid) FROM pg_trigger WHERE NOT tgisinternal",
}


@pytest.fixture(scope="module")
def server():
    with running_server() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def backend(request):
    return request.param


@pytest.fixture
def new_course(backend, request):
    """Makes a course of a folder, with an empty database of its own on PostgreSQL."""

    def make(root):
        settings = ""
        if backend == "postgresql":
            url, name = request.getfixturevalue("server"), f"course_{uuid4().hex}"
            with engine_at(url).connect() as db:
                db.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(f"CREATE DATABASE {name}")
            settings = f"c.CourseDirectory.db_url = {str(make_url(url).set(database=name))!r}\n"
        root.mkdir(exist_ok=True)
        with (root / "nbgrader_config.py").open("a") as config:
            config.write(settings)
        return Course.at(root)

    return make


@pytest.fixture
def stored(backend, new_course, tmp_path):
    """On PostgreSQL, the release's own tables with the rows of its gradebook.db."""
    room = thaw(tmp_path)
    file = room.course.db_url
    url = new_course(room.root).db_url
    if backend == "postgresql":
        with engine_at(url).begin() as db, engine_at(file).connect() as old:
            nbgrader.api.Base.metadata.create_all(db)
            db.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
            db.exec_driver_sql((HERE / "bd9528b-postgresql.sql").read_text())
            old_tables = reflected(old).tables
            for table in reflected(db).sorted_tables:
                if rows := old.execute(select(old_tables[table.name])).mappings().all():
                    db.execute(insert(table), rows)
            for table in ("riskgrader_decision", "riskgrader_history"):
                db.exec_driver_sql(f"SELECT setval('{table}_id_seq', max(id)) FROM {table}")
        (room.root / "gradebook.db").unlink()
    return room


def engine_at(url):
    return create_engine(url, poolclass=NullPool)


def reflected(db):
    tables = MetaData()
    tables.reflect(db)
    return tables


def rows_at(url):
    """By table."""
    with engine_at(url).connect() as db:
        return {
            name: sorted(map(repr, db.exec_driver_sql(f"SELECT * FROM {name}")))
            for name in inspect(db).get_table_names()
        }


def schema_at(url):
    """But for the backup's tables."""
    with engine_at(url).connect() as db:
        found = inspect(db)
        triggers = db.exec_driver_sql(TRIGGERS[db.dialect.name]).scalars()
        schema = {"triggers": sorted(trigger.split() for trigger in triggers)}
        for name in found.get_table_names():
            if not name.startswith("format_"):
                schema[name] = (
                    sorted(map(repr, found.get_columns(name))),
                    found.get_pk_constraint(name),
                    sorted(map(repr, found.get_indexes(name))),
                    sorted(map(repr, found.get_unique_constraints(name))),
                    sorted(map(repr, found.get_foreign_keys(name))),
                )
        return schema


def backup_of(room, backend, found):
    if backend == "sqlite":
        return rows_at(f"{room.course.db_url}.format-{found}.bak")
    # Only our tables are copied there, so the rest must be as they were.
    rows = rows_at(room.course.db_url)
    return {
        name.removeprefix(f"format_{found}_"): rows[name]
        for name in rows
        if not name.startswith("riskgrader_")
    }


def open_gradebook(course):
    with transaction(course):
        pass


def scores(room):
    return [row["score"] for row in room.export(SHEET).values()]


@pytest.mark.parametrize("found", [1, 2])
def test_it_is_backed_up_once_and_becomes_as_a_fresh_one(stored, backend, new_course, tmp_path, found):
    url = stored.course.db_url
    if found == 2:
        with engine_at(url).begin() as db:
            for statement in (HERE / "format-2.sql").read_text().split(";\n\n"):
                db.exec_driver_sql(statement)
    before = rows_at(url)
    backup = f"gradebook.db.format-{found}.bak" if backend == "sqlite" else f"format_{found}_riskgrader_*"
    assert backup in stored.run("history", SHEET).err
    again = stored.run("history", SHEET)
    assert not again.err
    assert again.out.count("as the pages show") == 1
    assert backup_of(stored, backend, found) == before
    assert scores(stored) == SCORES

    fresh = new_course(tmp_path / "fresh")
    open_gradebook(fresh)
    assert schema_at(url) == schema_at(fresh.db_url)
    for table in ("riskgrader_format", "riskgrader_alembic_version", "alembic_version"):
        assert rows_at(url)[table] == rows_at(fresh.db_url)[table]
    with engine_at(url).connect() as db:
        assert (
            db.exec_driver_sql("SELECT out_of FROM riskgrader_decision WHERE kind = 'override'").scalar()
            == 20
        )
        # The release reads this before all else, and refuses any number but 1 as a later riskgrader's.
        assert db.exec_driver_sql("SELECT version FROM riskgrader_format").scalar() == FORMAT > 2


def open_and_die(course, fatal):
    """Killed just before its statement number `fatal`, a commit counting as one."""
    sent = itertools.count(1)

    def count(*_):
        if next(sent) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    @event.listens_for(Engine, "connect")
    def spill(connection, _):
        if course.db_url.startswith("sqlite"):
            connection.execute("PRAGMA cache_size = 1")  # changes reach the file early, as in a large course

    event.listen(Engine, "before_cursor_execute", count)
    event.listen(Engine, "commit", count)
    open_gradebook(course)


def test_a_kill_at_any_statement_leaves_it_whole(stored, backend):
    """Each run opens what the kill before it left, and gets a little further, until one has committed."""
    course = stored.course
    before = rows_at(course.db_url)
    for fatal in itertools.count(1, sample(7, of=1)):
        process = FORK.Process(target=open_and_die, args=(course, fatal))
        process.start()
        process.join()
        if (now := rows_at(course.db_url)) != before:
            break
        assert process.exitcode == -signal.SIGKILL
    assert now["riskgrader_format"] == [f"({FORMAT},)"]
    assert fatal > 20, "a migration has more statements than that, so the kills missed it"
    assert scores(stored) == SCORES
    assert backup_of(stored, backend, 1) == before


def test_two_commands_at_once_migrate_it_once(stored, backend, capfd):
    """Both have seen the old format by the time that either asks for the write lock."""
    course, barrier = stored.course, FORK.Barrier(2)
    before = rows_at(course.db_url)

    def open_together():
        @event.listens_for(Engine, "before_cursor_execute", named=True)
        def wait(statement, **_):
            if "BEGIN IMMEDIATE" in statement or "pg_advisory_xact_lock" in statement:
                barrier.wait(timeout=120)

        open_gradebook(course)
        sys.stderr.flush()

    processes = [FORK.Process(target=open_together) for _ in range(2)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0]
    assert capfd.readouterr().err.count("was upgraded") == 1
    assert backup_of(stored, backend, 1) == before
    assert scores(stored) == SCORES


def test_a_damaged_row_stops_it_and_changes_nothing(stored):
    url = stored.course.db_url
    with engine_at(url).begin() as db:
        db.exec_driver_sql("UPDATE riskgrader_result SET body = '{' WHERE student = 's004'")
    before = rows_at(url)
    assert f"s004 in {SHEET} is damaged" in stored.run("history", SHEET, status=1).err
    assert rows_at(url) == before


def test_there_is_none_without_a_backup(tmp_path):
    room = thaw(tmp_path)
    before = rows_at(room.course.db_url)
    backup = room.root / "gradebook.db.format-1.bak"
    backup.mkdir()
    assert "gradebook.db.format-1" in room.run("history", SHEET, status=1).err
    assert rows_at(room.course.db_url) == before
    backup.rmdir()
    backup.with_suffix(".part").write_text("what a kill during the copy left")
    assert scores(room) == SCORES
    assert backup_of(room, "sqlite", 1) == before
