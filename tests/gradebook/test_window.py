"""The opening time, the grace minutes and the cut-off."""

from datetime import UTC, datetime, timedelta

from autograder.services.deadlines import window_of
from tests.platforms.invented import tree


def at(text):
    return datetime.fromisoformat(f"{text}+02:00")  # Paris, in June


def minutes_ago(minutes):
    return (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat(timespec="seconds")


def test_one_students_window(room):
    times = ("2020-06-10 18:00", "--opens", "2020-06-01", "--cut-off", "2020-06-12", "--grace", 15)
    room.run("deadline", "quiz", *times)
    room.run("extend", "quiz", "s2", "2020-06-20 12:00")
    expected = [
        ("s1", "2020-05-31 23:59:59", "not-open", 0),
        ("s1", "2020-06-01 00:00:00", None, 0),
        ("s1", "2020-06-10 18:15:59.9", None, 0),
        ("s1", "2020-06-10 18:16:00", None, 1),
        ("s1", "2020-06-11 18:05:00", None, 2),
        ("s1", "2020-06-12 23:59:59.9", None, 3),
        ("s1", "2020-06-13 00:00:00", "cut-off", 3),
        ("s2", "2020-06-20 12:15:00", None, 0),
        ("s2", "2020-06-20 12:16:00", "cut-off", 1),
    ]
    for student, moment, refusal, days in expected:
        window = window_of(room.course, "quiz", student, at(moment))
        assert (window.refusal, window.days_late) == (refusal, days), (student, moment)
    history = room.run("history", "quiz").out
    assert all(line in history for line in ("opening: 2020-06-01 00:00", "cut-off: 2020-06-12", "grace: 15"))
    room.enrol("newcomer")
    assert not window_of(room.course, "quiz", "newcomer", at("2020-06-02 09:00")).is_open


def test_a_closing_refuses_all_but_those_extended_since(room):
    room.run("deadline", "quiz", "2999-01-01")
    room.run("close", "quiz")
    room.run("extend", "quiz", "s2", "2999-01-02")
    assert [window_of(room.course, "quiz", id).refusal for id in ("s1", "s2")] == ["closed", None]


def test_feedback_waits_for_the_grace_and_solutions_for_the_cut_off(room):
    page = room.root / "feedback/s1/quiz/quiz.html"
    room.run("override", "quiz", "s1", 5, "--reason", "on paper")
    room.run("deadline", "quiz", minutes_ago(5), "--grace", 600, "--cut-off", "2999-01-01")
    room.run("feedback", "quiz")
    assert not page.exists()
    room.run("deadline", "quiz", "--grace", 0)
    room.run("feedback", "quiz")
    assert page.exists()
    assert "late work is taken until" in room.run("feedback", "quiz", "--solutions", status=1).err
    room.run("deadline", "quiz", "--cut-off", minutes_ago(2))
    room.run("feedback", "quiz", "--solutions")


def test_nothing_is_out_before_the_opening(room):
    room.run("handout", "quiz", "--to", "links")
    room.run("deadline", "quiz", "--opens", "2999-01-01")
    assert not [name for name in tree(room.root / "handout") if name.endswith(".ipynb")]
    assert "nothing is handed out before" in room.run("handout", "quiz", "--to", "links", status=1).err
    assert "must come first" in room.run("deadline", "quiz", "2998-01-01", status=1).err
    assert "has no deadline" in room.run("deadline", "quiz").out


def test_collected_work_is_held_only_if_it_is_dated_after_the_cut_off(room):
    room.run("deadline", "quiz", "2020-06-10", "--cut-off", "2020-06-12")
    for student, dated in (("s1", ["--at", "2020-06-13"]), ("s2", ["--at", "2020-06-11"]), ("s3", [])):
        room.run(
            "collect", "quiz", room.course.notebook("release", student, "quiz"), "--student", student, *dated
        )
    assert room.course.students_in("submitted", "quiz") == ["s2", "s3"]
    assert "s1: attempt 1 is held, as it was sent after the cut-off" in room.run("status", "quiz").out
