"""No wrong mark is saved, and no mark is lost."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from autograder.gradebook import database
from autograder.services.accounts import owner, revoke, sign_in_link
from tests.marking.markers import Tab, stored, write_elsewhere
from tests.web.site import Site

NOTHING = (None, None, None)


def test_a_decimal_comma_is_a_half_and_what_is_out_of_range_is_refused(room, me):
    tab = Tab.open(me, "s1", "slope")  # out of 2
    for field, typed in [("score", bad) for bad in ("15", "-1", "2,01", "nan", "1e3", "1,5,0")] + [
        ("extra", bad) for bad in ("30000", "2.5", "-1")
    ]:
        refused = tab.send(422, comment="Kept.", **{field: typed})
        assert "Not saved" in refused.text("#failure:not([hidden])")
        assert (refused.value(f"#{field}"), refused.text("#comment")) == (typed, "Kept.")
    assert stored(room, "s1", "slope-check") == NOTHING
    assert "Saved: 2.5 out of 2" in tab.send(score="0,5", extra="2", comment="Nice.").page.words
    assert stored(room, "s1", "slope-check") == (0.5, 2, "Nice.")
    Tab.open(me, "s1", "slope").send(score="", extra="")
    assert room.export()["s1"]["questions"]["slope"]["score"] == 2


@pytest.mark.parametrize("extra", [30000, -30000, float("inf")])
def test_another_programs_boundless_extra_credit_is_a_doubt(room, me, extra):
    assert "3 to mark" in Tab.open(me, "s1").send(score="3").page.words
    write_elsewhere(room, "s1", extra_credit=extra)
    assert (room.export()["s1"]["status"], room.export()["s1"]["score"]) == ("needs-marking", None)
    assert "takes at most 4 of extra credit" in room.run("status", "quiz").out
    tab = Tab.open(me, "s1")
    assert all(words in tab.page.words for words in ("does not count", "4 to mark"))
    assert tab.send(to="s2").at == "s2"
    tab.send(extra="")
    assert room.export()["s1"]["score"] == 14


def test_moving_on_saves_nothing_untouched(room, site, me):
    write_elsewhere(room, "s2", manual_score=1 / 3)
    Tab.open(me, "s2").send(comment="Two\r\nlines, é. ")
    assert stored(room, "s2") == (1 / 3, None, "Two\nlines, é.")
    tabs = [Tab.open(me, student) for student in ("s1", "s2")]
    colleague = site.assistant("A")
    for student in ("s1", "s2"):
        Tab.open(colleague, student).send(score="3", comment="Theirs.")
    history = room.run("history", "quiz").out
    assert [tab.send(go="unmarked").at for tab in tabs] == ["s3", "s3"]
    assert stored(room, "s1") == stored(room, "s2") == (3, None, "Theirs.")
    assert room.run("history", "quiz").out == history


def test_a_save_over_a_newer_mark_is_refused_with_both_shown(room, site, me):
    mine = Tab.open(me, "s1")
    Tab.open(site.assistant("A"), "s1").send(score="3", comment="Theirs.")
    refused = mine.send(409, score="1", comment="Mine.")
    assert refused.text("#theirs") == "Saved now · Invented assistant 3 out of 4 Theirs."
    assert refused.text("#yours") == "Yours 1 out of 4 Mine."
    refused.send(409, go="unmarked")
    assert stored(room, "s1") == (3, None, "Theirs.")
    refused.send(insist=refused.value("[name=insist]"))
    assert stored(room, "s1") == (1, None, "Mine.")


def test_a_mark_belongs_to_its_answer_and_comes_back_with_it(room, me):
    first = room.notebook("submitted", "s3")
    marked = Tab.open(me, "s3").add("No remedy", "1", comment="Old.", extra="0,5")
    room.submit("s3", room.solved("s3", why="Quite another answer."))
    assert "waiting to be graded again" in marked.send(422, score="2").text("#failure")
    room.run("grade", "quiz")
    refused = marked.send(409, score="2")
    assert all(words in refused.page.words for words in ("was replaced", "Quite another answer."))
    assert stored(room, "s3") == NOTHING
    assert "ticked" not in Tab.open(me, "s3").fields()
    room.run("rubric", "quiz", "why", "--item", marked.items[0], "--points", "-1.5")
    room.edit("source/quiz/assignment.toml", "exercises =", "points.why = 8\nexercises =")
    room.submit("s3", first)
    room.run("grade", "quiz")
    assert stored(room, "s3") == (5, 0.5, "Old.")  # 4 - 1.5, now out of 8
    assert room.export()["s3"]["questions"]["why"]["comment"] == "- No remedy (−3)\n\nOld."


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_locked_gradebook_is_told_and_the_next_try_works(room, monkeypatch, lock):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
    me = Site(room).instructor()
    tab = Tab.open(me, "s1")
    with closing(sqlite3.connect(room.root / "gradebook.db", isolation_level=None)) as other:
        other.execute(f"BEGIN {lock}")
        failed = tab.send(409, score="2,5", comment="Typed\r\nwith care.")
    assert all(words in failed.page.words for words in ("Not saved", "locked", "2,5", "with care."))
    failed.send()
    assert stored(room, "s1") == (2.5, None, "Typed\nwith care.")


def test_an_ended_session_is_told_and_loses_nothing(room, me):
    tab = Tab.open(me, "s1")
    revoke(room.course, owner(room.course))
    failed = tab.send(403, score="2", comment="Typed.")
    assert "Your session has ended" in failed.page.words
    assert stored(room, "s1") == NOTHING
    me.get(sign_in_link(room.course, owner(room.course), ""))
    failed.send(400).send()
    assert stored(room, "s1") == (2, None, "Typed.")


def test_a_save_whose_reply_was_lost_can_be_sent_again(room, me):
    tab = Tab.open(me, "s1")
    for _ in range(2):
        assert len(tab.add("No remedy", "1", comment="Once.").items) == 1
    assert room.run("history", "quiz", "s1").out.count("Once.") == 1


def test_totals_have_penalties_overrides_and_excuses(room, me):
    assert "12 out of 15 after a late penalty of 3" in Tab.open(me, "s2").send(score="4").text("#totals")
    room.run("override", "quiz", "s3", "9", "--reason", "oral")
    room.run("excuse", "quiz", "s4", "--reason", "ill")
    assert "9 out of 15 set by hand" in Tab.open(me, "s3").text("#totals")
    assert "Excused" in Tab.open(me, "s4").text("#totals")
    assert (
        "Every answer to that question is marked"
        in Tab.open(me, "s1").send(score="1", go="unmarked").page.words
    )


def test_the_history_names_the_marker(room, site):
    Tab.open(site.assistant("A"), "s1").add("No remedy", "1", comment="Say more.")
    lines = [line for line in room.run("history", "quiz", "s1").out.splitlines() if "why" in line]
    changes = ("no mark → 3", "new rubric item “No remedy” (−1)", "items: No remedy", "comment: Say more.")
    assert len(lines) == len(changes)
    assert all(any(change in line and "Invented assistant" in line for line in lines) for change in changes)


def test_two_markers_and_a_grading_run_lose_nothing(room, site):
    markers = [site.assistant("A", "B", name=f"Invented {name}") for name in ("one", "two")]
    together, accepted = Barrier(2), []

    def save(number, turn):
        """Both send a mark for the same answer, from pages that show the same."""
        student = f"s{turn % 4 + 1}"
        tab = Tab.open(markers[number], student)
        together.wait(30)
        typed = {"score": str(number + turn % 3), "comment": f"Turn {turn} of {number}."}
        action = tab.page.soup.select_one("#mark")["action"]
        status = markers[number].client.post(action, data=tab.fields() | typed).status_code
        if status == 303:
            accepted.append((student, (float(typed["score"]), None, typed["comment"])))
        return status

    with room.start("autograder", "grade", "quiz", "--force") as grading, ThreadPoolExecutor(2) as threads:
        turn = 0
        while grading.poll() is None or turn < 4:
            assert sorted(threads.map(save, (0, 1), (turn, turn))) == [303, 409]
            turn += 1
        assert "Graded 4" in grading.stdout.read()
    assert {student: stored(room, student) for student in dict(accepted)} == dict(accepted)
    assert room.run("history", "quiz").out.count("comment: Turn") == turn
