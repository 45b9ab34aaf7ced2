"""The server's marks equal a fresh reading, whoever has changed what."""

import json
import os
import random
import shutil
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
from sqlalchemy import Engine, event

from autograder.gradebook import tables as t
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, decide
from autograder.gradebook.explanations import save_explanations
from autograder.gradebook.marks import cache
from autograder.gradebook.marks.deadlines import Deadlines, set_deadline
from autograder.gradebook.marks.life import Life, close, still_at_work
from autograder.gradebook.marks.overrides import save_override
from autograder.gradebook.marks.reading import read_marks
from autograder.gradebook.students import enrolled_ids, save_students
from autograder.gradebook.teams import record_team
from autograder.model.student import Student
from autograder.services.overview import current_marks
from tests.bridge.test_postgresql import running_server
from tests.classroom import Classroom

IDS = ("s1", "s2", "s3", "s4")
SENT = datetime(2020, 3, 10, tzinfo=UTC)


@pytest.fixture(scope="module")
def graded(released_room, tmp_path_factory):
    room = Classroom(shutil.copytree(released_room.root, tmp_path_factory.mktemp("graded") / "course"))
    for id in IDS[:3]:
        room.submit(id, room.solved(id), at=str(SENT))
    room.run("grade", "quiz")
    return room


@pytest.fixture
def room(graded, tmp_path):
    return Classroom(shutil.copytree(graded.root, tmp_path / "course"))


@pytest.fixture(autouse=True)
def _no_file_is_too_new(monkeypatch):
    """Or a quick test would have most marks read again for that reason alone."""
    monkeypatch.setattr("autograder.system.sighting.TICK", 0)


def move_to_postgresql(room, url):
    with transaction(room.course) as db:
        tables = [*t.THEIRS.tables.values(), t.enrolment, t.result]
        rows = {table: db.execute(table.select()).mappings().all() for table in tables}
    with (room.root / "nbgrader_config.py").open("a") as config:
        config.write(f"c.CourseDirectory.db_url = {url!r}\n")
    with transaction(room.course, write=True) as db:
        for table, found in rows.items():
            if found:
                db.execute(table.insert(), [dict(row) for row in found])
    (room.root / "gradebook.db").unlink()


def changes(room, db, pick):
    """Rows are written as nbgrader or a script would, with no word to us."""
    id, course = pick(IDS), room.course
    folder = course.folder("submitted", id, "quiz")

    def set_one(table, **values):
        ids = sorted(db.scalars(table.select().with_only_columns(table.c.id)))
        db.execute(table.update().where(table.c.id == pick(ids)).values(**values))

    def same_size_and_date():
        if (path := folder / "timestamp.txt").exists():
            before = path.stat()
            path.write_text(str(SENT + timedelta(days=pick((0, 0, 1)))))
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def helper_comes_or_goes():
        if (folder / "lib").exists():
            shutil.rmtree(folder / "lib")
        elif folder.exists():
            (folder / "lib").mkdir()
            (folder / "lib" / "helper.py").touch()

    def set_aside_or_back():
        aside = folder.with_name("aside")
        if folder.exists() != aside.exists():
            folder.rename(aside) if folder.exists() else aside.rename(folder)

    def reopen(db, assignment, reason):
        decide(db, assignment, CLASS, "closed", None)

    day = SENT + timedelta(days=pick((-3, -1, 1, 99_999)))
    return [
        lambda: set_one(t.grade, manual_score=pick((None, 0, 0.5))),
        lambda: set_one(t.grade, extra_credit=pick((None, 1))),
        lambda: set_one(t.comment, manual_comment=pick(("See me", "Good"))),
        lambda: set_one(t.submission, timestamp=day.replace(tzinfo=None)),
        lambda: set_one(t.submission, extension=timedelta(days=pick((1, 5)))),
        lambda: set_one(t.grade_cell, max_score=pick((2, 3))),
        lambda: db.execute(t.result.update().where(t.result.c.student == id).values(checks=pick("ab"))),
        lambda: save_explanations(db, "quiz", {id: {}}),
        lambda: save_students(db, [Student(id, "Invented", pick("AB"), enrolled=pick((True, True, False)))]),
        lambda: set_deadline(db, course, "quiz", day),
        lambda: decide(db, "quiz", id, "extension", pick((None, day.isoformat()))),
        lambda: decide(db, "quiz", CLASS, "penalty", pick((5, 10))),
        lambda: decide(db, "quiz", CLASS, "grace", pick((None, 2 * 24 * 60))),
        lambda: decide(db, "quiz", id, "excused", pick((None, None, True))),
        lambda: save_override(db, "quiz", id, pick((None, None, 7)), 15, "appeal"),
        lambda: record_team(db, "quiz", id, pick((None, None, None, "blue")), "moved"),
        lambda: pick((close, close, reopen))(db, "quiz", ""),
        lambda: decide(db, "quiz", CLASS, "cut-off", pick((None, day.isoformat()))),
        same_size_and_date,
        helper_comes_or_goes,
        set_aside_or_back,
    ]


def play(room, seed, steps):
    pick, seen, course = random.Random(seed).choice, set(), room.course
    for step in range(steps):
        with transaction(course, write=True) as db:
            pick(changes(room, db, pick))()
        fresh = read_marks(course, "quiz")
        assert current_marks(course, "quiz") == fresh, f"step {step}"
        seen |= {mark.status for mark in fresh}
    assert seen >= {"needs-marking", "not-graded", "not-submitted"}


def test_after_random_changes(room):
    play(room, 1, 100)


def test_after_random_changes_on_postgresql(room):
    with running_server() as url:
        move_to_postgresql(room, url)
        play(room, 2, 40)


def test_closed_means_the_same_with_or_without_the_roster(room):
    pick, seen, course = random.Random(4).choice, set(), room.course
    with transaction(course, write=True) as db:
        for _ in range(120):
            day = SENT + timedelta(days=pick((1, 2, 99_998, 99_999)))
            kind, who = pick(
                [("extension", "s1"), ("extension", "s2"), ("cut-off", CLASS), ("closed", CLASS)]
            )
            decide(db, "quiz", who, kind, None if kind == "closed" else pick((None, None, day.isoformat())))
            save_students(db, [Student(id, enrolled=pick((True, False))) for id in ("s2", "s4")])
            if pick((True, False)):
                set_deadline(db, course, "quiz", pick((None, day)))
            if not pick(range(4)):
                close(db, "quiz", "")
            life = Life.read(db, course, "quiz")
            deadlines, roster = Deadlines.read(db, "quiz"), enrolled_ids(db)
            assert life.open_until == still_at_work(db, deadlines, roster, life.closing, datetime.now(UTC))
            if deadlines.common:
                assert not life.awaited
            seen.add(life.closed)
    assert seen == {True, False}


def test_no_edit_is_disclosed_during_an_exams_extra_time(room):
    now = datetime.now(UTC)
    with transaction(room.course, write=True) as db:
        set_deadline(db, room.course, "quiz", now - timedelta(minutes=5))
        save_explanations(db, "quiz", {"s1": {}})
        decide(db, "quiz", CLASS, "mode", {"name": "exam", "minutes": 60})
        decide(db, "quiz", "s2", "started", (now - timedelta(minutes=30)).isoformat())
    assert current_marks(room.course, "quiz")[0].discloses
    with transaction(room.course, write=True) as db:
        decide(db, "quiz", "s2", "extra-time", 20)
    assert not current_marks(room.course, "quiz")[0].discloses


def test_a_deadline_that_passes(room):
    now = datetime.now(UTC)
    with transaction(room.course, write=True) as db:
        set_deadline(db, room.course, "quiz", now + timedelta(hours=1))
        save_explanations(db, "quiz", {"s1": {}})
    assert not current_marks(room.course, "quiz")[0].discloses

    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return now + timedelta(hours=2)

    with patch("autograder.gradebook.marks.life.datetime", Later):
        assert current_marks(room.course, "quiz")[0].discloses


def test_points_that_change_before_release(empty):
    empty.enrol("s1")
    assert current_marks(empty.course, "quiz")[0].max_score == 15
    with (empty.root / "source/quiz/assignment.toml").open("a") as settings:
        settings.write(f"drop = {json.dumps(['slope'])}\n")
    assert current_marks(empty.course, "quiz")[0].max_score < 15


def test_only_who_has_changed_is_read_again_in_as_many_queries_for_any_class(room):
    def queries_after_an_excuse():
        current_marks(room.course, "quiz")
        with transaction(room.course, write=True) as db:
            decide(db, "quiz", "s2", "excused", True)
        queries = []

        def count(*statement):
            queries.append(statement)

        event.listen(Engine, "before_cursor_execute", count)
        with patch.object(cache, "read_marks", wraps=read_marks) as reading:
            current_marks(room.course, "quiz")
        event.remove(Engine, "before_cursor_execute", count)
        assert [list(call.args[2]) for call in reading.call_args_list] == [["s2"]]
        return len(queries)

    few = queries_after_an_excuse()
    room.enrol(*(f"t{number}" for number in range(50)))
    assert queries_after_an_excuse() == few
