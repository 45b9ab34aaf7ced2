"""Backups, restores and next year's course."""

import gzip
import io
import json
import multiprocessing
import os
import shutil
import tarfile
import threading
from pathlib import Path
from unittest.mock import patch

import pytest

from autograder.gradebook.accounts import read_staff, remove_staff
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide, in_force
from autograder.gradebook.lti import read_deliveries, read_setting, save_deliveries, save_setting
from autograder.gradebook.rubric import Item, read_items, store_item
from autograder.model.lti import Delivery
from autograder.services.accounts import find_person, person_with_link, revoke, sign_in_link
from autograder.services.backups import back_up, make_backup, restore_into, restore_over
from autograder.services.tasks import unfinished_tasks
from tests.bridge.test_postgresql import running_server
from tests.classroom import Classroom
from tests.web.site import Site


def files(root):
    paths = (path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    skipped = {"backups", ".locks", ".runs", "gradebook.db"}
    return {
        str(name): (root / name).read_bytes()
        for path in paths
        if (name := path.relative_to(root)).parts[0] not in skipped
    }


def state(room):
    return room.export(), room.run("history", "quiz").out, files(room.root)


def go_on(room):
    """What happens after the backup."""
    room.run("override", "quiz", "s1", "5", "--reason", "later")
    room.submit("s3", b"{}")
    (room.root / "term.toml").write_text("scale = 20")
    (room.root / "riskgrader.toml").write_text('timezone = "Europe/Paris"\nlanguage = "fr"')


def token(room, subject):
    return sign_in_link(room.course, find_person(room.course, subject), "").rpartition("/")[2]


def test_a_new_machine_gets_the_whole_course(marked, tmp_path):
    odd = marked.root / "submitted/s2/quiz"
    (odd / "link").symlink_to("/nowhere")
    (odd / os.fsdecode(b"caf\xe9.txt")).write_text("a name that is not UTF-8")
    link, before = token(marked, "student:s1"), state(marked)
    marked.run("backup", tmp_path / "copy.rgbackup")
    Classroom(tmp_path).run("restore", "copy.rgbackup", "new")
    new = Classroom(tmp_path / "new")
    assert state(new) == before == state(marked)
    assert (new.root / "submitted/s2/quiz/link").readlink() == Path("/nowhere")
    assert [path.stat().st_mode & 0o077 for path in (tmp_path / "copy.rgbackup", new.root / ".secret")] == [
        0,
        0,
    ]
    assert person_with_link(new.course, link) is None, "it may have been revoked since"


def test_a_restore_over_the_course_can_be_undone_and_revives_nothing(marked):
    Site(marked).assistant("A", name="gone")
    links = [token(marked, f"student:{id}") for id in ("s1", "s2")]
    make_backup.start(marked.course, "", starter=False)
    before, path = state(marked), back_up(marked.course)
    go_on(marked)
    revoke(marked.course, find_person(marked.course, "student:s1"))
    with transaction(marked.course, write=True) as db:
        remove_staff(db, "gone")
        save_setting(db, "key", "made since")
        db.exec_driver_sql("UPDATE riskgrader_task SET state = 'done'")
    after = state(marked)
    Site(marked).instructor()
    assert "--replace" in marked.run("restore", path, status=1).err
    marked.run("restore", path, "--replace")
    assert state(marked) == before != after
    assert [bool(person_with_link(marked.course, link)) for link in links] == [False, True]
    assert find_person(marked.course, "staff:gone") is None
    assert unfinished_tasks(marked.course) == []
    with transaction(marked.course) as db:
        assert read_setting(db, "key") == "made since"
    (replaced,) = marked.root.glob("backups/replaced-*")
    marked.run("restore", replaced, "--replace")
    assert state(marked) == after


def test_a_damaged_gradebook_is_no_obstacle(marked):
    before, path = state(marked), back_up(marked.course)
    (marked.root / "gradebook.db").write_bytes(b"what a failing disk left" * 100)
    marked.run("restore", path, "--replace")
    assert state(marked) == before


def test_files_and_gradebook_are_of_one_instant_while_a_task_writes(marked, tmp_path):
    course, stop = marked.course, threading.Event()

    def write():
        count = 0
        while not stop.wait(0.1):
            with course.working_on("quiz"):
                (marked.root / "submitted/count").write_text(str(count := count + 1))
                began.set()
                stop.wait(0.05)
                with transaction(course, write=True) as db:
                    decide(db, "quiz", "s4", "attempt", count)

    began, writer = threading.Event(), threading.Thread(target=write)
    writer.start()
    began.wait()
    path = back_up(course)
    stop.set()
    writer.join()
    restore_into(tmp_path / "new", path)
    with transaction(Classroom(tmp_path / "new").course) as db:
        assert (
            str(in_force(db, "quiz", "attempt")["s4"].value) == (tmp_path / "new/submitted/count").read_text()
        )


def repacked(path, *extra, **label):
    out = io.BytesIO()
    with tarfile.open(path) as old, tarfile.open(fileobj=out, mode="w:gz") as new:
        for entry in old:
            content = old.extractfile(entry).read() if entry.isfile() else b""
            if entry.name == "backup.json":
                fields = json.loads(content)
                content = json.dumps(fields | {"entries": fields["entries"] + len(extra)} | label).encode()
                entry.size = len(content)
            new.addfile(entry, io.BytesIO(content))
        for name, link in extra:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = (tarfile.SYMTYPE, link) if link else (tarfile.REGTYPE, "")
            new.addfile(entry)
    return out.getvalue()


def test_a_bad_file_is_refused_and_changes_nothing(marked, tmp_path):
    path = back_up(marked.course)
    whole, before = path.read_bytes(), state(marked)
    bad = [
        (b"", "not a riskgrader backup"),
        (gzip.compress(b"marks"), "not a riskgrader backup"),
        (whole[:-4], "damaged"),
        (whole[:-8] + bytes(4) + whole[-4:], "damaged"),
        (whole[:5000] + bytes(50) + whole[5050:], "damaged"),
        (repacked(path, size=10), "damaged"),
        (repacked(path, size=10**18), "the disk lacks"),
        (repacked(path, format=99), "99"),
        (repacked(path, ("course/../../../../escaped", "")), "no place"),
        (repacked(path, (f"{tmp_path}/escaped", "")), "no place"),
        (repacked(path, ("course/way", str(tmp_path)), ("course/way/escaped", "")), "no place"),
    ]
    for content, cause in bad:
        (tmp_path / "bad").write_bytes(content)
        assert cause in marked.run("restore", tmp_path / "bad", "--replace", status=1).err
    assert state(marked) == before
    assert list((marked.root / "backups").iterdir()) == [path]
    assert not (tmp_path / "escaped").exists()


def test_a_failure_midway_is_taken_back_and_a_kill_is_finished(marked):
    before, path = state(marked), back_up(marked.course)
    go_on(marked)
    after, replace = state(marked), Path.replace

    def restore_until(mishap):
        count = iter(range(99))

        def move(source, target):
            if "/.work-" in str(source) and Path(target).parent == marked.root and next(count) == 6:
                mishap()
            return replace(source, target)

        with patch.object(Path, "replace", move):
            restore_over(marked.course, path)

    def fail():
        raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        restore_until(fail)
    assert state(marked) == after
    killed = multiprocessing.get_context("fork").Process(target=restore_until, args=(lambda: os._exit(9),))
    killed.start()
    killed.join()
    assert killed.exitcode == 9
    assert marked.export()["s1"]["score"] == 12
    assert state(marked) == before
    back_up(marked.course, marked.root.parent)
    (replaced,) = set((marked.root / "backups").iterdir()) - {path}
    restore_over(marked.course, replaced)
    assert state(marked) == after


def test_to_postgresql_and_back(marked, tmp_path):
    before, path = state(marked)[:2], back_up(marked.course)
    with running_server() as url:
        server = Classroom(tmp_path / "server")
        shutil.copytree(marked.root, server.root, ignore=shutil.ignore_patterns("gradebook.db", "submitted"))
        with (server.root / "nbgrader_config.py").open("a") as config:
            config.write(f"c.CourseDirectory.db_url = {url!r}\n")
        server.run("restore", path, "--replace")
        assert (server.course.db_url, state(server)[:2]) == (url, before)
        server.run("override", "quiz", "s1", "5", "--reason", "later")
        after, path = state(server)[:2], back_up(server.course)
    restore_into(tmp_path / "laptop", path)  # the server has stopped, so nothing can be using it
    assert state(Classroom(tmp_path / "laptop"))[:2] == after


def test_next_year_by_command(marked, tmp_path):
    (marked.root / "data").mkdir()
    (marked.root / "data/survey.csv").write_text("x\n1\n")
    (marked.root / "riskgrader.toml").write_text('language = "fr"\ndata_folders = ["data"]\n')
    (marked.root / "term.toml").write_text("scale = 20")
    (marked.root / "class.csv").write_text("id\ns1\n")
    with transaction(marked.course, write=True) as db:
        item = store_item(db, "quiz", Item(0, "why", {"en": "No unit"}, 0.25, adds=False))
        save_setting(db, "key", "this year's")
    Classroom(tmp_path).run("init", "next", "--from", marked.root)
    new, old = files(tmp_path / "next"), files(marked.root)
    assert new.pop(".secret") != old[".secret"]
    assert new.items() <= old.items()
    assert {name.split("/")[0] for name in old.keys() - new.keys()} == {
        *(".secret", "class.csv", "variants", "release", "solutions", "submitted", "autograded")
    }
    assert Classroom(tmp_path / "next").export() == {}
    with transaction(Classroom(tmp_path / "next").course) as db:
        assert (read_items(db, "quiz"), read_setting(db, "key")) == ({item.id: item}, None)


def test_in_the_browser_to_next_year_and_back(marked):
    site = Site(marked)
    instructor, assistant, before = site.instructor(), site.assistant("A"), marked.export()
    link = instructor.post("/settings/backup/make").soup.select_one("main a.primary")["href"]
    content = instructor.get(link).data
    assistant.get(link, 403)
    instructor.post("/settings/next-year", status=422)
    assert "A new course began" in instructor.post("/settings/next-year", {"sure": "y"}).words
    assert marked.export() == {}
    assert assistant.client.get("/term").status_code == 303
    assert "No marks yet" in instructor.get("/term").words
    refused = instructor.post("/settings/backup", {"sure": "y", "file": (io.BytesIO(b"no"), "notes.txt")})
    assert "notes.txt is not a riskgrader backup" in refused.words
    restored = instructor.post("/settings/backup", {"sure": "y", "file": (io.BytesIO(content), "x.rgbackup")})
    assert "You stay signed in" in restored.words
    assert marked.export() == before
    assert "12 / 15" in instructor.get("/term").words
    assert list((marked.root / ".uploads").iterdir()) == []
    with transaction(marked.course) as db:
        assert len(read_staff(db)) == 2
    assert len(instructor.get("/settings/backup").soup.select("tbody tr")) == 3
    page = link.removesuffix("/download")
    assert "Delete for good" in instructor.get(page).words
    assert len(instructor.post(f"{page}/delete").soup.select("tbody tr")) == 2


def test_a_backup_from_elsewhere_no_longer_knows_what_the_platform_holds(marked, tmp_path):
    Site(marked).instructor()  # a course that was never served keeps nothing of its own
    with transaction(marked.course, write=True) as db:
        save_deliveries(db, [Delivery("column", "7", "s1")])
    path = shutil.copy(back_up(marked.course), tmp_path)
    for secret, is_sure in ((None, True), ("that of another server", False)):
        if secret:
            (marked.root / ".secret").write_text(secret)
        marked.run("restore", path, "--replace")
        with transaction(marked.course) as db:
            assert read_deliveries(db, "column")["7"].sure == is_sure
