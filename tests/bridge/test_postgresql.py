"""A term on a real PostgreSQL server, which the test starts on a Unix socket of its own."""

import csv
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from tests.bridge.stock import nbgrader
from tests.marking.markers import Tab
from tests.web.site import Site


def binaries():
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    if shutil.which("pg_config"):
        folders.append(Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip()))
    for folder in reversed(folders):
        if (folder / "initdb").exists():
            return folder
    return pytest.skip("PostgreSQL is not installed: `apt install postgresql`")


@contextmanager
def running_server():
    """Gives the URL of its first database."""
    folder = binaries()
    # Not under tmp_path: the postgres user cannot enter it, and a socket's path must be short.
    with tempfile.TemporaryDirectory() as home:
        user = "postgres" if os.getuid() == 0 else None
        if user:
            shutil.chown(home, user)

        def run(program, *arguments):
            subprocess.run(
                [folder / program, "-D", f"{home}/data", *arguments], user=user, cwd=home, check=True
            )

        run("initdb", "--no-sync", "--auth=trust", "--username=grader", "--encoding=UTF8", "--locale=C")
        options = f"-k {home} -c listen_addresses= -c fsync=off -c timezone=Asia/Tokyo"
        run("pg_ctl", "start", "--wait", "--log", f"{home}/log", "-o", options)
        try:
            yield f"postgresql+psycopg://grader@/postgres?host={home}"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


@pytest.fixture
def db_url():
    with running_server() as url:
        yield url


def test_a_term(new_classroom, db_url):
    room = new_classroom()
    (room.root / "gradebook.db").unlink()
    with (room.root / "nbgrader_config.py").open("a") as config:
        config.write(f"c.CourseDirectory.db_url = {db_url!r}\n")
    (room.root / "class.csv").write_text(
        "id,first_name,last_name,email\ns1,Invented,Éloïse,a@example.edu\ns2,Invented,O'Two,b@example.edu\n"
        "s3,Invented,Three,c@example.edu\n"
    )
    room.run("roster", "class.csv")
    room.run("deadline", "quiz", "2026-10-12", "--penalty", 10)
    room.run("release", "quiz")
    room.submit("s1", room.solved("s1"), at="2026-10-12 21:59:00 UTC")
    # PostgreSQL's text cannot hold a null character.
    room.submit("s2", room.solved("s2", richer="richer = 'up'", why="a\0b"), at="2026-10-12 22:01:00 UTC")
    room.run("grade", "quiz")
    assert [row["auto_score"] for row in room.export().values()] == [11, 10, None]

    room.run("override", "quiz", "s1", 3, "--question", "why", "--reason", "no remedy given")
    with Gradebook(db_url, room.course.course_id) as gradebook:
        grade = gradebook.find_grade("why", "quiz", "quiz", "s2")
        grade.manual_score, grade.needs_manual_grade = 1, False
        gradebook.db.commit()
    assert [row["score"] for row in room.export().values()] == [14, 11 - 1.5, None]

    room.run("extend", "quiz", "s2", "2026-10-13")
    room.edit("source/quiz/assignment.toml", "exercises =", "points.richer = 3\nexercises =")
    assert "would change: 1 gain" in room.run("regrade", "quiz").out
    assert room.export()["s1"]["score"] == 14
    room.run("regrade", "quiz", "--apply")
    room.run("feedback", "quiz")
    assert [row["score"] for row in room.export().values()] == [16, 11, None]
    history = room.run("history", "quiz").out
    for event in ("why: no mark → 3", "no remedy given", "why: no mark → 1", "richer: 1 → 3", "extension"):
        assert event in history

    tab = Tab.open(Site(room).instructor(), "s1").add("No remedy", "2", score="", comment="a\0b")
    assert "Answer 1 of 2" in tab.page.words
    assert "15 out of 17" in tab.text("#totals")
    room.run("rubric", "quiz", "why", "--item", tab.items[0], "--points", "-1")

    nbgrader(room, "db", "upgrade")
    nbgrader(room, "export")
    rows = csv.DictReader((room.root / "grades.csv").read_text().splitlines())
    assert [(row["last_name"], row["score"]) for row in rows] == [
        ("Éloïse", "16"),
        ("O'Two", "11"),
        ("Three", ""),
    ]
    with Gradebook(db_url, room.course.course_id) as gradebook:
        listed = gradebook.submission_dicts("quiz")
        assert sorted((row["student"], row["score"], row["max_score"]) for row in listed) == [
            ("s1", 16, 17),
            ("s2", 11, 17),
        ]
        gradebook.remove_assignment("quiz")
    assert room.export()["s1"]["status"] == "not-graded"
    assert not (room.root / "gradebook.db").exists()
