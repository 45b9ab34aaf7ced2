"""Which attempt counts, and at what time."""

import getpass
import json
from datetime import UTC, datetime

import pytest

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide
from autograder.platforms.attempts import held_attempts
from tests.classroom import code
from tests.platforms import invented
from tests.platforms.invented import NOE, archive, canvas_entry, moodle_entry, tree


def work(source, **saved):
    return {"cells": [code(source) | saved], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}


def send(room, notebook, day=None, name="quiz.ipynb"):
    """Through Moodle, at noon UTC on a day of February 2024."""
    sheet = invented.worksheet(room.root / "w.csv", {NOE: f"{day} février 2024, 13:00"})
    sent = archive(room.root / "sent.zip", {moodle_entry(NOE, name): notebook})
    return room.run("collect", "quiz", sent, *["--worksheet", sheet] * bool(day)).out


def counted(room, student=NOE.id):
    """The source in submitted/, and its day."""
    folder = room.root / "submitted" / student / "quiz"
    (notebook,) = folder.glob("*.ipynb")
    day = int(stamp.read_text()[8:10]) if (stamp := folder / "timestamp.txt").exists() else None
    return json.loads(notebook.read_bytes())["cells"][0]["source"], day


def kept(room):
    files = sorted((room.root / "attempts" / NOE.id / "quiz").glob("*/files/*.ipynb"))
    return [json.loads(file.read_bytes())["cells"][0]["source"] for file in files]


def pick(room, attempt, status=0):
    return room.run("collect", "quiz", "--student", NOE.id, "--attempt", attempt, status=status)


def test_the_latest_counts_whichever_is_collected_last(enrolled):
    send(enrolled, work("b"), 14)
    send(enrolled, work("a"), 12, "old.ipynb")
    assert counted(enrolled) == ("b", 14)
    assert kept(enrolled) == ["b", "a"]


@pytest.mark.parametrize("day", [None, 12])
def test_collecting_again_changes_nothing(enrolled, day):
    def state():
        paths = [*(enrolled.root / "attempts").rglob("*.*"), *(enrolled.root / "submitted").rglob("*.*")]
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}

    send(enrolled, work("a"), day)
    send(enrolled, work("b"), day and day + 1)
    before = state()
    assert "0 new attempts" in send(enrolled, work("b"), day and day + 1)
    assert "0 new attempts" in send(enrolled, work("a"), day)
    assert state() == before


def test_the_instructors_pick_holds_until_withdrawn(enrolled):
    send(enrolled, work("a"), 12)
    send(enrolled, work("b"), 14)
    pick(enrolled, 1)
    assert "as you chose" in send(enrolled, work("c"), 15)
    assert counted(enrolled) == ("a", 12)
    listed = enrolled.run("collect", "quiz", "--list").out.splitlines()[2:]
    assert [line.endswith("counts") for line in listed] == [True, False, False]
    assert "no attempt 9" in pick(enrolled, 9, status=1).err
    pick(enrolled, "none")
    assert counted(enrolled) == ("c", 15)


def test_unchanged_work_sent_again_keeps_its_time(enrolled):
    send(enrolled, work("a"), 12)
    send(enrolled, work("a", execution_count=7, metadata={"id": "colab"}), 14, "quiz (1).ipynb")
    assert counted(enrolled) == ("a", 12)
    send(enrolled, work("b"), 15)
    assert counted(enrolled) == ("b", 15)
    send(enrolled, work("a"), 16)
    assert counted(enrolled) == ("a", 12)


def test_a_worksheet_dates_what_was_collected_without_one(enrolled):
    send(enrolled, work("a"))
    assert counted(enrolled) == ("a", None)
    send(enrolled, work("a"), 12)
    assert (counted(enrolled), kept(enrolled)) == (("a", 12), ["a"])


def test_an_old_worksheet_does_not_date_new_work(enrolled):
    send(enrolled, work("a"), 12)
    assert "older than this work" in send(enrolled, work("b"), 12)
    assert counted(enrolled) == ("b", None)
    send(enrolled, work("b"), 14)
    assert counted(enrolled) == ("b", 14)


def test_work_placed_by_hand_is_kept_before_it_is_replaced(enrolled):
    before = tree(enrolled.submit(NOE.id, work("by hand"), at="2024-02-11 12:00:00 UTC"))
    send(enrolled, work("a"), 12)
    assert tree(enrolled.root / "attempts/31002/quiz/1/files") == before
    assert counted(enrolled) == ("a", 12)


def test_a_repair_or_a_time_written_by_hand_survives_collecting_again(enrolled):
    send(enrolled, work("a"), 12)
    enrolled.submit(NOE.id, work("repaired"))
    send(enrolled, work("a"), 12)
    assert counted(enrolled) == ("repaired", 12)
    enrolled.submit(NOE.id, work("repaired"), at="2024-02-10 12:00:00 UTC")
    send(enrolled, work("a"), 12)
    assert counted(enrolled) == ("repaired", 10)


def test_an_attempt_after_feedback_waits_for_a_person(enrolled):
    send(enrolled, work("a"), 12)
    with transaction(enrolled.course, write=True) as db:
        decide(db, "quiz", NOE.id, "feedback", datetime.now(UTC).isoformat())
    send(enrolled, work("a", execution_count=2), 13)
    assert held_attempts(enrolled.course, "quiz") == []
    assert "attempt 3 is held" in send(enrolled, work("b"), 14)
    assert counted(enrolled) == ("a", 12)
    assert len(held_attempts(enrolled.course, "quiz")) == 1
    pick(enrolled, 3)
    assert (counted(enrolled), held_attempts(enrolled.course, "quiz")) == (("b", 14), [])


def test_canvas_orders_by_file_id_and_late_gives_no_time(enrolled):
    def from_canvas(source, serial, late):
        sent = archive(enrolled.root / "sent.zip", {canvas_entry(NOE, serial, late=late): work(source)})
        return enrolled.run("collect", "quiz", sent).out

    assert "Canvas says LATE" in from_canvas("b", 20, late=True)
    from_canvas("a", 10, late=False)
    assert counted(enrolled) == ("b", None)
    assert "LATE" not in from_canvas("a", 30, late=True)
    assert counted(enrolled) == ("a", None)


def test_the_exchange_gives_every_attempt(empty, tmp_path):
    student = getpass.getuser()
    empty.enrol(student)
    with (empty.root / "nbgrader_config.py").open("a") as config:
        config.write(
            f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\nc.ExchangeCollect.check_owner = False\n"
        )
    for who, day in [(student, 14), (student, 12), ("stranger", 12)]:
        stamp = f"2024-02-{day} 12:00:00.000000 UTC"
        folder = tmp_path / "exchange" / empty.course.course_id / "inbound" / f"{who}+quiz+{stamp}+x"
        folder.mkdir(parents=True)
        (folder / "quiz.ipynb").write_text(json.dumps(work(str(day))))
        (folder / "timestamp.txt").write_text(stamp)
    ran = empty.run("collect", "quiz")
    assert "2 new attempts" in ran.out
    assert "stranger is not on the roster" in ran.out
    assert counted(empty, student) == ("14", 14)
