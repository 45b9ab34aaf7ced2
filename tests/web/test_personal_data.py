"""One invented student's data are exported and erased, from a course in which they have left every kind of trace."""

import io
import json
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import nbgrader.api
import pytest

from autograder.gradebook import tables as t
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide
from autograder.gradebook.lti import save_deliveries, save_users
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.migrations.backup import back_up
from autograder.intake.inbox import Inbox
from autograder.intake.queues import Queue
from autograder.model.lti import Delivery, PlatformUser
from autograder.model.student import Student
from autograder.privacy.mentions import Mentions
from autograder.privacy.rows import own_rows
from autograder.privacy.subject import Subject
from autograder.services.accounts import find_person, revoke
from autograder.services.appeals import appeal
from autograder.services.personal_data import erase_personal_data
from tests.bridge.test_postgresql import binaries, running_server
from tests.classroom import Classroom
from tests.web.site import Site

ID, NAME, EMAIL = "u48213", "Inventée Zéphyrine", "zephy@example.edu"
TRACES = (ID, "phyrine", EMAIL, "platform-user-77")  # in whatever way the accent is written
ROSTER = f"""id,first_name,last_name,email,team
{ID},Inventée,Zéphyrine,{EMAIL},{{team}}
u50001,Invented,Borrower,borrower@example.edu,{{team}}
u50002,Invented,Bystander,bystander@example.edu,
"""


def enrol(room, team=""):
    (path := room.root.parent / "class.csv").write_text(ROSTER.format(team=team))
    room.run("roster", path)


def traces_in(root):
    def has_trace(name, content):
        if zipfile.is_zipfile(io.BytesIO(content)):
            packed = zipfile.ZipFile(io.BytesIO(content))
            if any(has_trace(inner, packed.read(inner)) for inner in packed.namelist()):
                return True
        return any(trace in name or trace.encode() in content for trace in TRACES)

    paths = {str(path.relative_to(root)): path for path in root.rglob("*")}
    return {
        name for name, path in paths.items() if has_trace(name, path.read_bytes() if path.is_file() else b"")
    }


def archive(path, files):
    with zipfile.ZipFile(path, "w") as packed:
        for name, notebook in files.items():
            packed.writestr(name, json.dumps(notebook))
    return path


@pytest.fixture(scope="module")
def lived(_empty, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lived")
    room = Classroom(shutil.copytree(_empty.root, folder / "course"))
    enrol(room)
    room.run("release", "quiz")
    for way in ("links", "zip"):
        room.run("handout", "quiz", "--to", way)
    theirs = room.solved(ID, why="my own reasoning")
    room.run("collect", "quiz", archive(folder / "first.zip", {f"{ID}/quiz.ipynb": room.solved(ID)}))
    room.run("collect", "quiz", "--undo")
    sent = {"u50001/quiz.ipynb": room.solved("u50001"), "u50002/quiz.ipynb": room.solved("u50002")}
    sent["u50001/quiz.ipynb"]["cells"].append(
        {"cell_type": "markdown", "metadata": {}, "source": "A classmate's words"}
    )
    room.run("collect", "quiz", archive(folder / "all.zip", sent | {f"{ID}/quiz.ipynb": theirs}))
    stray = {"nobody/draft.ipynb": {"cells": [], "metadata": {"by": NAME}}}
    room.run("collect", "quiz", archive(folder / "stray.zip", stray))
    room.refusal = room.run("personal", ID, "--erase", "--yes", status=1).err
    room.run("collect", "quiz", "--dismiss", 1, "--reason", f"a draft of {NAME}")
    room.run("grade", "quiz")
    room.run("score", "quiz", ID, "why", "--points", 3, "--comment", "Close to Invented Borrower's")
    room.run("score", "quiz", "u50001", "why", "--points", 2, "--comment", f"Close to {NAME}'s")
    room.run("override", "quiz", "u50002", 9, "--reason", f"helped {ID}")
    room.run("deadline", "quiz", "2019-12-01")
    room.run("extend", "quiz", ID, "2020-01-01", "--reason", "was ill")
    room.run("close", "quiz")
    room.run("feedback", "quiz")
    room.run("handout", "quiz", "--to", "links", "--feedback")
    room.run("report", "quiz")
    room.run("export", "quiz", "--output", "handout/quiz/quiz-marks.csv")
    course, site = room.course, Site(room)
    appeal(course, "quiz", ID, "why", "Please look again")
    site.instructor().post(
        f"/students/{ID}/quiz/upload",
        {"upload-file": (io.BytesIO(json.dumps(theirs).encode()), "quiz.ipynb")},
    )
    revoke(course, find_person(course, f"student:{ID}"))
    (upload := room.root / ".uploads" / "left" / "worksheet.csv").parent.mkdir(parents=True)
    upload.write_text(f"Email\n{EMAIL}\n")
    Queue(course, "quiz", "practice").add(ID)
    with transaction(course, write=True) as db:
        save_users(db, [PlatformUser("platform-user-77", email=EMAIL, student=ID)])
        save_deliveries(db, [Delivery("column", "platform-user-77", ID)])
    with transaction(course) as db:
        back_up(db, 1)
    return room


@pytest.fixture
def copy(lived, tmp_path):
    return Classroom(shutil.copytree(lived.root, tmp_path / "course"))


def test_the_export_holds_all_that_is_theirs_and_nothing_of_a_classmate(copy):
    site = Site(copy)
    site.assistant("").post(f"/personal-data/{ID}/export", status=403)
    packed = zipfile.ZipFile(io.BytesIO(site.instructor().post(f"/personal-data/{ID}/export").data))
    files = {name: packed.read(name).decode() for name in packed.namelist()}
    assert json.loads(files["roster.json"])["email"] == EMAIL
    mark = json.loads(files["marks.json"])["quiz"]
    assert (mark["score"], mark["questions"]["why"]["comment"]) == (14, "Close to […]'s")
    assert "was ill" in files["decisions.json"]
    assert "Please look again" in files["decisions.json"]
    assert any(change["after"] == 3 for change in json.loads(files["history.json"]))
    assert "platform-user-77" in files["platform-accounts.json"]
    assert "my own reasoning" in files[f"attempts/{ID}/quiz/1/files/quiz.ipynb"]
    folders = {name.partition("/")[0] for name in files if "/" in name}
    assert folders - {"practice"} == {"variants", "release", "attempts", "submitted", "feedback", "undone"}
    # Feedback is theirs as it was published, with what the marker chose to write in it.
    del files[f"feedback/{ID}/quiz/quiz.html"]
    for classmate in ("u5000", "Borrower", "Bystander", "classmate's words"):
        assert not [name for name, text in files.items() if classmate in name + text]


def test_erasing_leaves_no_trace_and_changes_no_other_mark(lived, copy):
    assert "Unmatched file 1" in lived.refusal
    Inbox(copy.course, "quiz").put(ID, {"quiz.ipynb": b"{}"}, datetime.now(UTC), 2)
    places = {name.partition("/")[0] for name in traces_in(copy.root)}
    assert places >= {".runs", ".uploads", "attempts", "handout", "gradebook.db", "gradebook.db.format-1.bak"}
    (copy.root / "notes.txt").write_text(f"Ask {EMAIL}")
    before = {id: row["score"] for id, row in copy.export().items()}
    instructor, erased = Site(copy).instructor(), Site(copy).student(ID)
    assert instructor.get(f"/students/{ID}").soup.select(f'a[href="/personal-data/{ID}"]')
    instructor.post(f"/personal-data/{ID}", {"typed": "u50001"}, status=422)
    assert ID in copy.export()

    said = instructor.post(f"/personal-data/{ID}", {"typed": ID}).words
    assert "were erased" in said
    assert "One file still names them" in said
    assert "notes.txt" in said
    assert traces_in(copy.root) == {"notes.txt"}
    with closing(sqlite3.connect(copy.root / "gradebook.db")) as db:
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
    assert before == {ID: 14, "u50001": 13, "u50002": 9}
    assert {id: row["score"] for id, row in copy.export().items()} == {"u50001": 13, "u50002": 9}
    assert "were erased" in copy.run("changes").out
    assert len(list(copy.root.glob("handout/quiz/links/site/*/*"))) == 4  # two notebooks, two pages
    for path in ("/", "/assignments/quiz", "/assignments/quiz/history", "/students/u50001/quiz"):
        instructor.get(path)
    for _ in range(2):
        copy.run("collect", "quiz", "--undo")

    # As when the server is killed just before the task's end, and starts it again.
    assert erase_personal_data.run(copy.course, "", None, student="[…]").lines

    copy.enrol(ID)  # someone else, under the same id
    assert erased.get("/my").request.path == "/sign-in"


def test_a_team_keeps_its_work_and_its_clock_on_postgresql(empty):
    (empty.root / "gradebook.db").unlink()
    settings = empty.root / "source" / "quiz" / "assignment.toml"
    settings.write_text("teams = true\n" + settings.read_text())
    with running_server() as url:
        with (empty.root / "nbgrader_config.py").open("a") as config:
            config.write(f"c.CourseDirectory.db_url = {url!r}\n")
        enrol(empty, team="Blue")
        empty.run("mode", "quiz", "exam", "--minutes", 60)
        empty.run("release", "quiz")
        empty.run("mode", "quiz", "--student", ID, "--extra", 20)
        with transaction(empty.course, write=True) as db:
            decide(db, "quiz", ID, "started", "2020-01-01T10:00:00+00:00")
            back_up(db, 1)
        work = json.dumps(empty.solved("team~blue")).encode()
        Inbox(empty.course, "quiz").put(
            ID, {"quiz.ipynb": work}, datetime(2020, 1, 1, 11, tzinfo=UTC), len(work)
        )

        def dump():
            return subprocess.check_output([binaries() / "pg_dump", url.replace("+psycopg", "")], text=True)

        assert ID in dump()
        said = empty.run("personal", ID, "--erase", "--yes").out
        assert not [trace for trace in TRACES if trace in dump() + said]
        with transaction(empty.course) as db:
            assert Deadlines.read(db, "quiz").of("u50001") == datetime(2020, 1, 1, 11, 20, tzinfo=UTC)
    assert empty.course.notebook("submitted", "team~blue", "quiz").read_bytes() == work
    left = traces_in(empty.root)
    assert "submitted/team~blue/quiz/quiz.ipynb" in left  # its heading names the members
    assert [name for name in left if name not in said or ID in name] == []


def test_every_table_is_erased_from_or_holds_no_student(lived):
    """A new table fails here until `own_rows` has it, or it is listed below."""
    rewritten = {"riskgrader_task", "riskgrader_publication", "riskgrader_rubric_item"}
    of_the_course = {"course", "assignment", "notebook", "base_cell", "source_cell"}
    of_the_course |= {f"{kind}_cells" for kind in ("grade", "task", "solution")}
    of_the_course |= {
        f"riskgrader_{name}"
        for name in ("format", "alembic_version", "staff", "access", "lti_setting", "lti_spent")
    }
    with transaction(lived.course) as db:
        erased = {table.name for table in own_rows(db, Subject.find(lived.course, ID))}
    assert {*t.OURS.tables, *nbgrader.api.Base.metadata.tables} - erased == rewritten | of_the_course


@pytest.mark.parametrize(
    ("text", "less"),
    [
        ("ROY, Inventée and Inventée_Roy_17_file", "[…] and […]_17_file"),
        ("a.roy and a.roy-2, in a.roy.ipynb", "[…] and a.roy-2, in […].ipynb"),
        ("Inventée Roy-Double is not Inventée Royal", "Inventée Roy-Double is not Inventée Royal"),
        ("Invente\u0301e Roy", "[…]"),
    ],
)
def test_a_classmate_with_a_close_name_keeps_it(text, less):
    mentions = Mentions([Student("a.roy", "Inventée", "Roy")], [Student("a.roy-2", "Inventée", "Roy-Double")])
    assert mentions.without(text) == less
    assert mentions.are_in(json.dumps(text)) == (text != less)


def test_an_id_that_is_a_small_number_is_not_taken_out_of_sentences():
    assert Mentions([Student("12")], []).without(["12", "12 points", 12]) == ["[…]", "12 points", 12]
