"""What was published follows the course, wherever it went and whatever changed."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time
from urllib.request import Request, urlopen

import pytest
from nbgrader.api import Gradebook

from tests.bridge.plain import HIDDEN, add_plain
from tests.bridge.stock import nbgrader
from tests.classroom import Classroom
from tests.platforms.invented import WORKSHEET_HEADERS, read_table, tree, unzipped, write_table
from tests.released.frozen import thaw

ADDRESS = "https://example.org/a/"
WORKED = "The worked slope"


class Site:
    def __init__(self, room, what, *options, assignment="quiz", folder=None):
        self.folder = folder or room.root / "handout" / assignment / "links"
        self.sheet = self.folder / f"{assignment}-{what}.csv"
        options += ("--feedback",) if what == "feedback" else ()
        options += ("--output", folder) if folder else ()
        room.run("handout", assignment, "--to", "links", "--url", ADDRESS, *options)
        self.mailed = self.links()

    def links(self):
        return {row["id"]: row["link"] for row in read_table(self.sheet.read_text())}

    def get(self, student):
        """What the link that was mailed serves now."""
        path = self.folder / "site" / self.mailed[student].removeprefix(ADDRESS)
        return path.read_bytes() if path.exists() else None

    def marks(self):
        return {id: shown(page) for id in self.mailed if (page := self.get(id))}


def shown(page):
    found = re.search(rb'class="total"><b>(.*?)</b>', page)
    return found and float(found[1])


def worksheet(path, **statuses):
    rows = [
        (
            f"Participant {n}",
            f"Invented s{n}",
            f"s{n}@example.edu",
            statuses.get(f"s{n}", ""),
            "",
            "15.00",
            "Yes",
        )
        for n in (1, 2, 3, 4)
    ]
    return write_table(path, [WORKSHEET_HEADERS["en"].split("|"), *((*row, "-", "-", "") for row in rows)])


def allow_exchange(room):
    with (room.root / "nbgrader_config.py").open("a") as config:
        config.write('c.Exchange.root = "../exchange"\n')
    return room.root.parent / "exchange" / room.root.name


@pytest.fixture
def returned(graded):
    graded.run("deadline", "quiz", "2020-03-03")
    graded.run("feedback", "quiz", "--solutions")
    return graded


def test_an_extension_takes_solutions_out_of_every_place(returned, tmp_path):
    sites = [Site(returned, "feedback"), Site(returned, "feedback", folder=tmp_path / "www")]
    zips = [returned.root / "handout/quiz/moodle-feedback.zip", tmp_path / "mine.zip"]
    options = ("--to", "moodle", "--feedback", "--worksheet", worksheet(tmp_path / "w.csv"))
    returned.run("handout", "quiz", *options)
    returned.run("handout", "quiz", *options, "--output", zips[1])

    def pages():
        folders = [returned.root / "feedback", *(site.folder / "site" for site in sites)]
        files = [*map(tree, folders), *map(unzipped, zips)]
        return [page.decode() for place in files for page in place.values() if page]

    assert [WORKED in page for page in pages()] == [True] * 15
    said = returned.run("extend", "quiz", "s2", "2999-01-01").out
    assert [WORKED in page for page in pages()] == [False] * 10
    assert said.count("replaced for s1, s3; withdrawn for s2") == 5
    assert [list(site.links()) for site in sites] == [["s1", "s3"]] * 2

    returned.run("extend", "quiz", "s2", "none")
    assert not any(WORKED in page for page in pages())
    returned.run("feedback", "quiz", "--solutions")
    assert [WORKED in page for page in pages()] == [True] * 15
    assert all(site.links() == site.mailed for site in sites)


def test_an_extension_in_a_worksheet_counts_before_anything_goes_out(returned, tmp_path):
    site = Site(returned, "feedback")
    sheet = worksheet(
        tmp_path / "w.csv", s4="No submission - Extension granted until: Tuesday, 1 January 2999, 6:00 PM"
    )
    ran = returned.run("export", "quiz", "--to", "moodle", "--worksheet", sheet, "--missing", "zero")
    assert [row["Grade"] for row in read_table(ran.out)] == ["11.00", "10.00"]
    assert "solutions are withdrawn" in ran.err
    assert WORKED not in site.get("s1").decode()


def test_a_link_serves_the_present_mark(returned, tmp_path):
    site = Site(returned, "feedback")
    assert site.marks() == {"s1": 11, "s2": 10, "s3": None}
    assert "replaced for s2." in returned.run("override", "quiz", "s2", "13", "--reason", "appeal").out
    returned.run("override", "quiz", "s3", "4", "--question", "why", "--reason", "marked")
    assert site.marks() == {"s1": 11, "s2": 13, "s3": 15}
    returned.run("deadline", "quiz", "--penalty", "20")
    returned.run("excuse", "quiz", "s2", "--reason", "ill")
    assert site.marks() == {"s1": 11, "s2": None, "s3": 12}

    returned.edit("source/quiz/line.py", 'Choice("down"', 'Choice("same"')
    before = tree(site.folder)
    returned.run("regrade", "quiz")
    assert tree(site.folder) == before
    returned.run("regrade", "quiz", "--apply")
    assert site.marks() == {"s1": 10, "s2": None, "s3": 11}
    assert WORKED in site.get("s1").decode()

    (tmp_path / "left.csv").write_text("id\ns2\ns3\ns4\n")
    returned.run("roster", tmp_path / "left.csv", "--sync")
    assert list(site.marks()) == ["s2", "s3"]


def test_a_picked_attempt_withdraws_the_page_of_the_other(returned, tmp_path):
    site = Site(returned, "feedback")
    (tmp_path / "mail.ipynb").write_text(json.dumps(returned.solved("s2", why="")))
    returned.run("collect", "quiz", tmp_path / "mail.ipynb", "--student", "s2")
    assert site.marks()["s2"] == 10
    returned.run("collect", "quiz", "--student", "s2", "--attempt", "2", "--reason", "appeal")
    assert site.get("s2") is None
    returned.run("grade", "quiz")
    returned.run("feedback", "quiz")
    assert site.marks()["s2"] == 11


def test_a_solution_follows_a_fix_that_changes_no_mark(returned):
    site = Site(returned, "feedback")
    returned.edit("source/quiz/line.en.md", WORKED, "The mended slope")
    returned.run("grade", "quiz")
    assert b"The mended slope" in site.get("s1")


def test_a_link_serves_the_redrawn_notebook(room):
    site = Site(room, "notebooks")
    first = site.get("s1")
    assert "replaced for s1." in room.run("release", "quiz", "--redraw", "--student", "s1").out
    assert first != site.get("s1") == room.course.notebook("release", "s1", "quiz").read_bytes()


def test_the_mail_merge_sheet_stays_whole(room):
    assert list(Site(room, "notebooks", "--student", "s2").mailed) == ["s2"]
    site = Site(room, "notebooks")
    room.run("handout", "quiz", "--to", "links", "--student", "s3")
    assert list(site.links()) == ["s1", "s2", "s3", "s4"]
    assert site.links() == site.mailed


def test_a_copy_of_the_course_leaves_the_site_alone_but_a_moved_one_follows(returned, tmp_path):
    site = Site(returned, "feedback", folder=tmp_path / "www")
    copy = Classroom(shutil.copytree(returned.root, tmp_path / "trial"))
    copy.run("override", "quiz", "s1", "1", "--reason", "trial")
    assert site.marks()["s1"] == 11
    Classroom(returned.root.rename(tmp_path / "moved")).run(
        "override", "quiz", "s1", "2", "--reason", "appeal"
    )
    assert site.marks()["s1"] == 2


def test_a_zip_used_since_for_something_else_is_left_alone(returned, tmp_path):
    options = ("--to", "moodle", "--worksheet", worksheet(tmp_path / "w.csv"), "--output", tmp_path / "a.zip")
    returned.run("handout", "quiz", *options, "--feedback")
    returned.run("handout", "quiz", *options)
    returned.run("override", "quiz", "s1", "1", "--reason", "appeal")
    assert [name.rpartition("_")[2] for name in unzipped(tmp_path / "a.zip")] == ["quiz.ipynb"] * 4


def test_a_place_that_cannot_be_written_is_an_error_and_the_others_follow(returned, tmp_path):
    broken, sound = (Site(returned, "feedback", folder=tmp_path / name) for name in ("a", "b"))
    folder = (broken.folder / "site" / broken.mailed["s1"].removeprefix(ADDRESS)).parent
    shutil.rmtree(folder)
    folder.write_text("in the way")
    assert str(folder) in returned.run("override", "quiz", "s1", "1", "--reason", "appeal", status=1).err
    assert sound.marks()["s1"] == 1


def test_stock_commands_are_followed(returned):
    site = Site(returned, "feedback")
    assert "withdrawn for s1" in nbgrader(returned, "db", "student", "remove", "s1", "--force")
    assert list(site.marks()) == ["s2", "s3"]
    nbgrader(returned, "db", "assignment", "add", "quiz", "--duedate", "2999-01-01 00:00:00 UTC")
    assert site.marks() == {}


def test_a_mark_saved_in_the_stock_formgrader_reaches_the_link(returned):
    site = Site(returned, "feedback")
    with Gradebook(returned.course.db_url, returned.course.course_id) as gradebook:
        grade = gradebook.find_grade("why", "quiz", "quiz", "s3")
        grade, notebook = grade.id, grade.notebook.id
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = (
        *("--allow-root", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=invented"),
        "--ServerApp.jpserver_extensions=nbgrader.server_extensions.formgrader=True",
    )
    with returned.start("jupyter_server", *options) as server:
        try:
            patience = time.monotonic() + 120
            while server.poll() is None and time.monotonic() < patience:
                with socket.socket() as caller:
                    if caller.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            home = f"http://127.0.0.1:{port}/formgrader"
            headers = {"Authorization": "token invented", "Cookie": "_xsrf=ab", "X-CSRFToken": "ab"}
            assert b'id="why"' in urlopen(Request(f"{home}/submissions/{notebook}/", None, headers)).read()
            urlopen(Request(f"{home}/api/grade/{grade}", b'{"manual_score": 3}', headers, method="PUT"))
            while site.marks().get("s3") is None and time.monotonic() < patience:
                time.sleep(0.2)
            assert site.marks()["s3"] == 14
        finally:
            server.terminate()


def test_what_the_first_release_published_is_followed(tmp_path):
    room, sheet = thaw(tmp_path), "least-squares"
    home = room.root / "handout" / sheet / "links"
    before, mailed = tree(home), read_table((home / f"{sheet}-notebooks.csv").read_text())
    room.run("export", sheet)
    assert tree(home) == before

    def solved():
        return sum('class="solution"' in page.read_text() for page in home.glob("site/*/*.html"))

    assert solved() == 4
    room.run("extend", sheet, "s006", "2999-01-01")
    assert (solved(), len(list(home.glob("site/*/*.html")))) == (0, 5)
    room.run("release", sheet, "--redraw", "--student", "s006")
    redrawn = room.course.notebook("release", "s006", sheet).read_bytes()
    link = mailed[-1]["link"].removeprefix("https://example.org/statistics/")
    assert before[f"site/{link}"] != (home / "site" / link).read_bytes() == redrawn
    assert (tmp_path / f"exchange/statistics/personal/s006/{sheet}/{sheet}.ipynb").read_bytes() == redrawn
    assert read_table((home / f"{sheet}-notebooks.csv").read_text()) == mailed


def test_with_nothing_published_following_loads_nothing(graded):
    command = [sys.executable, "-X", "importtime", "-m", "autograder", "deadline", "quiz", "2020-03-03"]
    imports = subprocess.run(command, cwd=graded.root, capture_output=True, text=True, check=True).stderr
    assert "autograder.publishing.follow" in imports
    assert "autograder.publishing.places" not in imports


def test_a_plain_assignment_is_handed_out_and_followed(room, tmp_path):
    add_plain(room)
    home = allow_exchange(room)
    for route in ("links", "exchange"):
        assert (
            "nbgrader generate_assignment plain" in room.run("handout", "plain", "--to", route, status=1).err
        )
    nbgrader(room, "generate_assignment", "plain")
    site = Site(room, "notebooks", assignment="plain")
    room.run("handout", "plain", "--to", "moodle", "--worksheet", worksheet(tmp_path / "w.csv"))
    room.run("handout", "plain", "--to", "exchange")
    assert (
        "cannot be graded on Gradescope" in room.run("handout", "plain", "--to", "gradescope", status=1).err
    )

    def copies():
        packed = unzipped(room.root / "handout/plain/moodle-notebooks.zip")
        return [
            *map(site.get, site.mailed),
            *packed.values(),
            (home / "outbound/plain/plain.ipynb").read_bytes(),
        ]

    released = room.root / "release/plain/plain.ipynb"
    assert copies() == [released.read_bytes()] * 9
    assert HIDDEN not in released.read_text()
    room.edit("source/plain/plain.ipynb", "double(1) == 2", "double(2) == 4")
    nbgrader(room, "generate_assignment", "plain", "--force")
    assert all(b"double(2) == 4" in copy for copy in copies())
    (released.parent / "data.csv").write_text("1,2")
    assert set(
        unzipped(
            site.folder / "site" / Site(room, "notebooks", assignment="plain").mailed["s1"][len(ADDRESS) :]
        )
    ) == {
        "plain.ipynb",
        "data.csv",
    }


@pytest.mark.parametrize(
    "change", [("extend", "s1", "2999-01-01"), ("override", "s1", "1", "--reason", "appeal")]
)
def test_nbgraders_own_pages_leave_the_exchange_when_early_or_stale(room, change):
    add_plain(room)
    home = allow_exchange(room)
    nbgrader(room, "generate_assignment", "plain")
    room.run("deadline", "plain", "2020-03-03")
    room.run("handout", "plain", "--to", "exchange")
    for student in ("s1", "s2"):
        folder = room.submit(student, (room.root / "release/plain/plain.ipynb").read_bytes(), "plain")
        (folder / "timestamp.txt").write_text("2020-03-02 10:00:00 UTC")
        (folder / "submission_secret.txt").write_text(f"secret of {student}")
    room.run("grade", "plain")
    nbgrader(room, "generate_feedback", "plain")
    nbgrader(room, "release_feedback", "plain")
    assert len(tree(home / "feedback")) == 2
    assert "withdrawn for s1." in room.run(change[0], "plain", *change[1:]).out
    assert list(tree(home / "feedback").values()) == [
        (room.root / "feedback/s2/plain/plain.html").read_bytes()
    ]
