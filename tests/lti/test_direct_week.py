"""A week with no file from the instructor: what staff are told, and when a mark reaches the platform."""

from autograder.services.lti.marks import send_marks
from tests.web.handing_in import answered, checker_of, in_minutes, upload

WEEK = "/assignments/quiz"


def step(teacher):
    """The home page and the week must both open."""
    teacher.get(WEEK)
    return teacher.get("/").soup.select_one("[data-step]")["data-step"]


def test_students_need_a_way_in_unless_their_notebooks_go_as_files(site, room):
    teacher = site.instructor()
    assert step(teacher) == "invite"
    for link in teacher.get(WEEK).soup.select("#way-in a"):
        teacher.get(link["href"])
    invitation = teacher.get("/students/s1").soup.select_one("a[href*=invitations]")["href"]
    assert teacher.get(invitation).soup.select_one("#who")["value"] == "s1"
    assert step(teacher) == "invite"
    teacher.post("/settings/invitations/sheet")
    assert step(teacher) == "wait"
    week = teacher.get(WEEK)
    assert "Handed in: 0 of 4" in week.words
    assert not week.soup.select("#way-in, main details[open]")
    teacher.get("/settings/history")
    teacher.post(f"{WEEK}/pack/notebooks", {"notebooks-to": "zip"})
    assert step(teacher) == "collect"


def test_a_mastery_mark_reaches_the_platform_when_the_student_sees_it_as_their_mark(site, room, moodle):
    teacher, s1 = site.instructor(), site.student("s1")
    moodle.launch(site.nobody(), moodle.claims("1", "s1@example.edu"))
    room.run("mode", "quiz", "mastery")
    upload(s1, answered(s1.get("/my/quiz/notebook").data, middle="", why="It is least squares."))
    with checker_of(room) as work:
        work()

    def seen_and_sent():
        send_marks(room.course)
        return [figure.text for figure in s1.get("/my/quiz").soup.select("#mark .figure")], moodle.grades

    assert "10 / 11" in s1.get("/my/quiz").words
    assert seen_and_sent() == ([], {})
    assert step(teacher) == "wait"
    assert teacher.get(WEEK).soup.select("#no-end")
    room.run("close", "quiz")
    assert step(teacher) == "mark"
    room.run("override", "quiz", "s1", 2, "--question", "why", "--reason", "read")
    assert step(teacher) == "feedback"
    assert "Search now" in teacher.get(WEEK).words
    teacher.post(f"{WEEK}/publish")
    assert seen_and_sent() == (["12 / 15"], {"1": 16})  # out of the column's 20
    assert step(teacher) == "sent"
    week = teacher.get(WEEK)
    assert week.soup.select("#sending")
    assert "Search now" not in week.words


def test_an_exam_counts_who_has_started_and_sends_nothing_while_it_can_be_sat(site, room, moodle):
    teacher, s1 = site.instructor(), site.student("s1")
    moodle.launch(site.nobody(), moodle.claims("1", "s1@example.edu"))
    room.run("mode", "quiz", "exam", "--minutes", 30)
    room.run("deadline", "quiz", in_minutes(120))
    s1.post("/my/quiz/start")
    week = teacher.get(WEEK)
    assert "Started 1 Handed in 0 / 4" in week.words
    assert not week.soup.select("form[action*='pack/notebooks']")
    room.submit("s1", room.solved("s1"))
    room.run("grade", "quiz")
    assert step(teacher) == "wait"
    room.run("override", "quiz", "s1", 9, "--reason", "invented")
    for command, grades in (
        (("feedback", "quiz"), {}),
        (("close", "quiz"), {}),
        (("feedback", "quiz"), {"1": 12}),
        (("extend", "quiz", "s2", in_minutes(180)), {}),
    ):
        room.run(*command)
        send_marks(room.course)
        assert moodle.grades == grades
        assert bool(s1.get("/my/quiz").soup.select("#mark .figure")) == bool(grades)
