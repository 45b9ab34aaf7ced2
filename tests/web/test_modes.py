import json
from datetime import UTC, datetime, timedelta

import pytest

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide
from autograder.services.deadlines import window_of
from tests.classroom import cell
from tests.web.handing_in import answered, checker_of, in_minutes, states_in, upload
from tests.web.site import Site


def data_of(notebook):
    return [node["source"] for node in notebook["cells"] if "gpa = " in node["source"]]


@pytest.fixture
def site(room):
    return Site(room)


def test_mastery_marks_each_try_on_new_data_and_keeps_the_best(site, room):
    site.instructor().post("/assignments/quiz/mode", {"name": "mastery", "tries": "3", "minutes": "9"})
    s1 = site.student("s1")

    def next_try(**answers):
        return answered(s1.get("/my/quiz/notebook").data, **answers)

    first = next_try(line_risk="line_risk = np.sum(residuals**2)", why="It is least squares.")
    receipt = upload(s1, first)
    with checker_of(room) as work:
        work()
        page = s1.get(receipt.request.path)
        assert page.soup.select_one("[data-try]").text == "10 / 11"
        verdict = room.export()["s1"]["questions"]["line_risk"]
        assert verdict["mistake"] == "sum_for_mean"
        assert "np.mean(residuals" not in page.words
        s1.get("/my/quiz/feedback", status=404)

        mended = answered(json.dumps(first))
        assert "new data" in upload(s1, mended, status=422).words
        mended["cells"][0]["source"] = mended["cells"][0]["source"].replace("edition 1", "edition 2")
        disguised = upload(s1, mended)
        second = next_try(middle="", richer="richer = 'up'")
        assert data_of(second) != data_of(first) != []
        assert cell(second, "why")["source"] == "It is least squares."
        upload(s1, second)
        work()
    assert "was not marked" in s1.get(disguised.request.path).words
    assert states_in(s1.get("/my/quiz")) == ["Does not count", "Not marked", "Counts"]
    assert room.export()["s1"]["auto_score"] == 10
    assert "edition" not in room.run("status", "quiz").out
    room.run("mode", "quiz", "homework", status=1)

    # At 8 points for line_risk, the first try has 9 + 4, and the second 7 + 8.
    room.edit("source/quiz/assignment.toml", "exercises", "points.line_risk = 8\nexercises")
    assert "10/15 → 15/21" in room.run("regrade", "quiz").out
    assert room.export()["s1"]["auto_score"] == 10
    third = next_try(fit_line="")
    upload(s1, third)
    room.run("regrade", "quiz", "--apply")
    assert room.export()["s1"]["auto_score"] == 15
    page = s1.get("/my/quiz")
    assert states_in(page) == ["Does not count", "Counts", "Not marked", "Does not count"]
    assert "14 / 17" in page.words
    assert "all your tries" in upload(s1, third, status=409).words

    # Without its 3 points for fit_line, the second try falls behind the third.
    assert (
        "Another try"
        in room.run("override", "quiz", "s1", 0, "--question", "fit_line", "--reason", "copied").out
    )
    room.run("grade", "quiz")
    assert room.export()["s1"]["auto_score"] == 14
    assert states_in(s1.get("/my/quiz"))[0] == "Counts"


def test_an_exam_opens_at_the_start_and_is_published_when_nobody_can_sit_it(site, room):
    room.run("handout", "quiz", "--to", "links", "--url", "https://example.edu")
    room.run("mode", "quiz", "exam", status=2)
    room.run("mode", "quiz", "exam", "--minutes", 30)
    assert not list((room.root / "handout").rglob("*.ipynb"))
    assert (
        "timed exam" in room.run("handout", "quiz", "--to", "links", "--url", "https://e.edu", status=1).err
    )
    site.instructor().post("/assignments/quiz/mode/extra-time", {"who": "s2", "extra": "10"})
    room.run("deadline", "quiz", in_minutes(120), "--opens", in_minutes(5), "--grace", 3)
    s1, s2, s3 = map(site.student, ("s1", "s2", "s3"))
    s1.post("/my/quiz/start", status=409)
    room.run("deadline", "quiz", "--opens", "none")
    assert "slope" not in s1.get("/my/quiz").text.casefold()
    s1.get("/my/quiz/notebook", status=404)
    upload(s1, room.solved("s1"), status=409)

    for student, id, minutes in ((s1, "s1", 30), (s2, "s2", 40)):
        before = datetime.now(UTC)
        student.post("/my/quiz/start")
        end = window_of(room.course, "quiz", id).deadline
        assert before <= end - timedelta(minutes=minutes) <= datetime.now(UTC)
        student.post("/my/quiz/start")
        assert window_of(room.course, "quiz", id).deadline == end
    s3.get("/my/quiz/notebook", status=404)

    def started(id, minutes_ago):
        with transaction(room.course, write=True) as db:
            decide(db, "quiz", id, "started", in_minutes(-minutes_ago))

    started("s1", 32)
    assert "Late" not in upload(s1, answered(s1.get("/my/quiz/notebook").data, middle="")).words
    room.run("grade", "quiz")
    started("s1", 34)
    assert "Your time is up" in s1.get("/my/quiz").words
    upload(s1, room.solved("s1"))
    room.run("grade", "quiz")
    assert states_in(s1.get("/my/quiz")) == ["Set aside", "Counts"]
    room.run("feedback", "quiz")
    s1.get("/my/quiz/feedback", status=404)

    # The deadline cuts s2's 30 minutes short, and leaves them their 10 more.
    started("s2", 20)
    room.run("deadline", "quiz", deadline := in_minutes(-4))
    assert window_of(room.course, "quiz", "s2").deadline == datetime.fromisoformat(deadline) + timedelta(
        minutes=10
    )
    s3.post("/my/quiz/start", status=409)
    room.run("feedback", "quiz")
    s1.get("/my/quiz/feedback", status=404)
    room.run("mode", "quiz", "--student", "s2", "--extra", 0)
    room.run("feedback", "quiz", "--solutions")
    assert "10 / 15" in s1.get("/my/quiz").words
    s1.get("/my/quiz/solution")
    s3.get("/my/quiz/solution", status=404)
    assert "Give extra time" in room.run("extend", "quiz", "s1", in_minutes(60), status=1).err
    assert "Publish again" in room.run("extend", "quiz", "s3", in_minutes(60)).out
    assert "hidden for now" in s1.get("/my/quiz").words
    s1.get("/my/quiz/feedback", status=404)
    s3.post("/my/quiz/start")
    s3.get("/my/quiz/notebook")
