"""An edit or an expected value is part of a solution, so a page holds it only while the assignment is closed."""

from unittest.mock import patch

from bs4 import BeautifulSoup

from autograder.reports.feedback import page_path

SLIP = "intercept = salary.mean() + slope * gpa.mean()"
EDIT = "salary.mean() - slope * gpa.mean()"
FUNCTION = "def fit_line(x, y):\n    return y.mean() ** 0.37, np.ptp(x) ** 0.41"
PAST, FUTURE = "2020-03-02 10:00", "2099-03-02 10:00"


def page(room, student="s1"):
    return BeautifulSoup(page_path(room.course, student, "quiz").read_text(), "html.parser").get_text()


def discloses(room):
    text = page(room)
    assert "A plus and a minus mixed up" in text
    assert "Try it yourself: fit_line(" in text
    assert (EDIT in text) == ("should give" in text)
    return EDIT in text


def test_the_edit_waits_for_the_last_extension_and_for_the_instructor(room):
    room.run("deadline", "quiz", PAST)
    room.run("extend", "quiz", "s2", FUTURE)
    room.submit("s1", room.solved("s1", intercept=SLIP, fit_line=FUNCTION), at="2020-03-01 10:00:00 UTC")
    room.run("grade", "quiz")
    assert "s2 has until" in room.run("feedback", "quiz").out
    assert not discloses(room)
    exported = room.export()["s1"]["questions"]["intercept"]
    assert (exported["repaired"], EDIT in exported["message"]) == (f"intercept = {EDIT}", False)

    room.run("close", "quiz")
    assert not discloses(room)
    with patch("autograder.explaining.batch.explain", side_effect=AssertionError("it was kept")):
        assert not room.run("feedback", "quiz").err
        assert discloses(room)

        room.run("extend", "quiz", "s3", FUTURE)
        assert not discloses(room)

        room.run("close", "quiz")
        room.run("feedback", "quiz", "--no-edits")
        room.run("feedback", "quiz")
        assert not discloses(room)
        room.run("feedback", "quiz", "--edits")
        assert discloses(room)


def test_code_that_cannot_be_confined_is_not_run_until_the_instructor_says_so(room):
    room.submit("s1", room.solved("s1", intercept=SLIP))
    room.run("grade", "quiz")
    with patch("autograder.explaining.batch.why_unconfinable", return_value="Not on this system."):
        assert "--unconfined" in room.run("feedback", "quiz").err
        assert "one step at a time" in page(room)
        room.run("feedback", "quiz", "--unconfined")
    assert "A plus and a minus mixed up" in page(room)
