import csv
import hashlib
import io
import json
import re
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from autograder.services.following import following_later
from autograder.services.handing_in import MOST_IN_A_MINUTE, Refused, hand_in
from tests.classroom import code
from tests.platforms.invented import archive
from tests.web.handing_in import checker_of, found_in, in_minutes, owed, states_in, upload
from tests.web.site import Site

# The quiz: slope 2, intercept 1, residuals 1, line_risk 2, middle 1, fit_line 3, richer 1, and 4 for `why`.
WELL_FORMED = ["well-formed"] * 7 + ["present"]
SPY = """
calls = []
def fit_line(x, y):
    calls.append(len(x))
    return 1.0, 2.0
"""


@pytest.fixture
def site(room):
    return Site(room)


def without_particulars(page):
    """Of who sent what, and when."""
    return re.sub(r"[0-9a-f]{64}|[\d.,]+", "", page.words)


def test_a_homework_from_the_upload_to_an_appeal(site, room):
    s1, s2, s3, s4 = map(site.student, ("s1", "s2", "s3", "s4"))
    room.run("deadline", "quiz", in_minutes(60))
    assert s1.get("/").request.path == "/my"
    assert "Mes devoirs" in s4.get("/").words
    assert json.loads(s1.get("/my/quiz/notebook").data) == room.notebook("release", "s1")

    sent = json.dumps(room.solved("s1")).encode()
    right = upload(s1, sent)
    assert hashlib.sha256(sent).hexdigest() in right.words
    assert "Refresh" in right.headers
    wrong = upload(s2, room.solved("s2", slope="slope = 1e3", middle="middle = -5", richer="richer = 'up'"))
    faulty = room.solved("s3", slope="slope = 'high'", middle="middle = 1 / 0", fit_line=SPY, why="")
    faulty["cells"].append(code("raise ValueError(f'<b>sizes {set(calls)}')"))
    faulty = upload(s3, faulty)
    copied = upload(s4, room.solved("s1"))
    with checker_of(room) as work:
        work()
        right, wrong = s1.get(right.request.path), s2.get(wrong.request.path)
        assert found_in(right) == WELL_FORMED
        assert "Refresh" not in right.headers
        assert without_particulars(right) == without_particulars(wrong)
        assert without_particulars(s1.get("/my/quiz")) == without_particulars(s2.get("/my/quiz"))
        assert without_particulars(s1.get("/my")) == without_particulars(s2.get("/my"))
        faulty = s3.get(faulty.request.path)
        assert [found_in(faulty)[at] for at in (0, 4, 5, 7)] == [
            "malformed",
            "fails",
            "well-formed",
            "missing",
        ]
        assert "ZeroDivisionError" in faulty.words
        assert "<b>sizes {4}" in faulty.words  # the grader also calls it on 9 and 20 points
        assert "ne sont pas les vôtres" in s4.get(copied.request.path).words
        assert room.export()["s1"]["auto_score"] == 11
        assert s1.get(f"{right.request.path}/0").data == sent

        for path in (right.request.path, f"{right.request.path}/0", "/my/losses", "/my/nothing"):
            s2.get(path, status=404)
        for path in ("feedback", "solution", "practice", "practice/notebook"):
            s1.get(f"/my/quiz/{path}", status=404)
        s1.post("/my/quiz/practice", status=409)
        s1.post("/my/quiz/appeal", {"question": "slope", "text": "Why?"}, status=422)

        other = json.loads(json.dumps(room.solved("s1")).replace("assignment: quiz,", "assignment: losses,"))
        other = upload(s1, other)
        work()
        assert "not a notebook of this assignment" in s1.get(other.request.path).words
        assert states_in(s1.get("/my/quiz")) == ["Set aside", "Counts"]

        for student in ("s1", "s2"):
            room.run("override", "quiz", student, 4, "--question", "why", "--reason", "read")
        room.run("deadline", "quiz", in_minutes(-1))
        assert not s1.get("/my/quiz").soup.select("#mark")
        room.run("feedback", "quiz")
        assert "15 / 15" in s1.get("/my").words
        assert "Every answer is right" in s1.get("/my/quiz/feedback").words
        s1.get("/my/quiz/solution", status=404)
        room.run("feedback", "quiz", "--solutions")
        assert json.loads(s1.get("/my/quiz/solution").data) == room.notebook("solutions", "s1")

        before = room.export()["s2"]["score"]
        upload(s2, room.solved("s2"))
        notebooks = set()
        for _ in range(2):
            s1.post("/my/quiz/practice")
            work()
            notebooks.add(s1.get("/my/quiz/practice/notebook").data)
        assert len(notebooks) == 2
        assert states_in(s2.get("/my/quiz")) == ["Set aside", "Counts"]
        assert room.export()["s2"]["score"] == before

    s2.post("/my/quiz/appeal", {"question": "middle", "text": "<script>It is a median."})
    s2.post("/my/quiz/appeal", {"question": "slope", "text": "And this one."}, status=422)
    site.assistant("another group").get("/assignments/quiz/appeals/s2", status=404)
    instructor, path = site.instructor(), "/assignments/quiz/appeals/s2"
    assert instructor.get("/assignments/quiz").soup.select_one(f"[data-concern=appeal] [href='{path}']")
    assert "<script>It is a median." in instructor.get(path).words
    assert "<script>It is a median." in room.run("appeals", "quiz").out
    instructor.post(path, {"question": "middle", "text": "Too much.", "score": "2"}, status=422)
    week = instructor.post(path, {"question": "middle", "text": "Half, then.", "score": "0,5"})
    assert not week.soup.select("[data-concern=appeal]")
    instructor.post(path, {"question": "middle", "text": "Again."}, status=422)
    assert "Half, then. The mark goes from 0 to 0.5." in s2.get("/my/quiz").words
    assert room.export()["s2"]["score"] == before + 0.5
    assert "reply about middle: Half, then." in room.run("history", "quiz").out
    assert "It is a median" not in s1.get("/my/quiz").words

    room.run("extend", "quiz", "s1", in_minutes(60))
    for path in ("feedback", "solution", "practice/notebook"):
        s1.get(f"/my/quiz/{path}", status=404)
    s2.get("/my/quiz/solution", status=404)


def test_what_is_refused_leaves_the_earlier_upload_which_grade_finds_without_a_server(site, room):
    (room.root / "riskgrader.toml").write_text("[limits]\nnotebook_mb = 1\n")
    s1, s2, solved = site.student("s1"), site.student("s2"), room.solved("s1")
    upload(s1, solved, name="../download")
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("quiz.ipynb", b" " * 5_000_000)
    for name, content, status, told in [
        ("quiz.pdf", b"%PDF-1.7", 422, "not a notebook"),
        ("quiz.ipynb", b"<html>", 422, "not a notebook"),
        ("quiz.ipynb", b"", 422, "is empty"),
        ("quiz.ipynb", json.dumps(solved).encode()[:-9], 422, "is damaged"),
        ("quiz.zip", b"PK", 422, "is damaged"),
        ("quiz.zip", bomb.getvalue(), 413, "too large"),
        ("quiz.ipynb", b" " * 2_000_000, 413, "1 MB"),
    ]:
        assert told in upload(s1, content, name=name, status=status).words
    s1.post("/my/quiz/uploads", status=422)

    room.run("deadline", "quiz", in_minutes(-5), "--penalty", 10, "--cut-off", in_minutes(60))
    assert "1 day late. Each day started costs 10%" in s2.get("/my/quiz").words
    with room.course.working_on("quiz"):
        for _ in range(MOST_IN_A_MINUTE):
            assert "Late" in upload(s2, room.solved("s2", why="")).words
    upload(s2, room.solved("s2"), status=429)
    room.run("deadline", "quiz", "--cut-off", in_minutes(-2))
    assert "cut-off has passed" in upload(s1, solved, status=409).words
    in_time = datetime.now(UTC) - timedelta(minutes=6)
    hand_in(
        room.course, "quiz", "s3", {"quiz.ipynb": json.dumps(room.solved("s3", why="")).encode()}, in_time
    )
    room.run("deadline", "quiz", "--cut-off", "none")
    room.run("close", "quiz")
    with pytest.raises(Refused, match="closed"):
        hand_in(room.course, "quiz", "s1", {"quiz.ipynb": json.dumps(solved).encode()})

    room.run("grade", "quiz")
    marks = room.export()
    assert (marks["s1"]["auto_score"], marks["s2"]["score"], marks["s3"]["score"]) == (11, 11 - 1.5, 11)
    assert states_in(s1.get("/my/quiz")) == ["Counts"]
    assert len(states_in(s2.get("/my/quiz"))) == MOST_IN_A_MINUTE


def test_a_file_with_no_time_does_not_displace_an_upload(site, room):
    upload(site.student("s1"), room.solved("s1"))
    draft = json.dumps(room.solved("s1", slope="slope = 0"))
    sent = archive(room.root / "sent.zip", {"s1.ipynb": draft, "s2.pdf": "%PDF-1.7"})
    assert "could be older" in room.run("collect", "quiz", sent).out
    room.run("grade", "quiz")
    assert room.export()["s1"]["auto_score"] == 11
    assert states_in(site.student("s1").get("/my/quiz")) == ["Set aside", "Counts"]
    assert states_in(site.student("s2").get("/my/quiz")) == ["No notebook"]


def test_a_student_is_told_that_a_published_mark_is_changing(site, room):
    upload(s1 := site.student("s1"), room.solved("s1", why=""))
    room.run("grade", "quiz")
    room.run("feedback", "quiz")
    with following_later():
        room.run("override", "quiz", "s1", 13, "--reason", "oral")
    told = s1.get("/my/quiz").words
    assert "being updated" in told
    assert "counts only if your teacher accepts it" in told
    assert "the last upload counts" not in told
    site.finish_tasks()
    assert "13 / 15" in s1.get("/my/quiz").words


def test_the_checker_outlasts_a_loop_a_lock_and_changed_sources(site, room):
    (room.root / "riskgrader.toml").write_text("[limits]\ncell_seconds = 600\nnotebook_seconds = 600\n")
    s1, s2, s3, s4 = map(site.student, ("s1", "s2", "s3", "s4"))

    def still_owed_to(*owners):
        return lambda: {path.stem.partition("-")[2] for path in owed(room)} == set(owners)

    for student, id in ((s3, "s3"), (s4, "s4")):
        upload(student, room.solved(id, middle="import time\nwhile True: time.sleep(1)"))
    upload(s1, room.solved("s1"))
    with checker_of(room) as work:
        with room.course.working_on("quiz"):
            work(until=lambda: True)
        work(until=still_owed_to("s3", "s4"))
        assert room.export()["s1"]["auto_score"] == 11

        room.edit("source/quiz/line.py", "import reference", "import nothing_of_the_kind")
        receipt = upload(s2, room.solved("s2"))
        work(until=lambda: (room.root / "submitted/s2/quiz").exists())
        room.edit("source/quiz/line.py", "import nothing_of_the_kind", "import reference")
        room.edit("source/quiz/line.py", "points=3", "points=5")
        upload(
            s3, room.solved("s3", middle="import a_package_that_we_lack\nmiddle = a_package_that_we_lack.f()")
        )
        work(until=still_owed_to("s4"))
    marks = room.export()
    assert found_in(s2.get(receipt.request.path)) == WELL_FORMED
    assert (marks["s1"]["auto_score"], marks["s1"]["max_score"]) == (11, 15)
    assert marks["s2"]["auto_score"] == 13
    assert marks["s3"]["status"] == "grader-error"
    assert found_in(s3.get("/my/quiz"))[4] == "unchecked"


def test_links_for_one_student_and_for_the_class(site, room):
    def opens(link):
        return site.nobody().client.get(link.removeprefix("https://example.edu")).status_code == 303

    (link,) = room.run("invite", "s1", "--url", "https://example.edu/").out.split()
    assert link.startswith("https://example.edu/sign-in/")
    assert opens(link)
    room.run("invite", "s1", "--url", "example.edu", status=2)
    room.run("invite", "nobody", "--url", "https://example.edu", status=1)
    instructor = site.instructor()
    new = instructor.post("/settings/invitations", {"who": "S1@example.edu", "revoke": "yes"})
    assert not opens(link)
    assert opens(new.soup.select_one("#link").text)
    instructor.post("/settings/invitations", {"who": "Invented"}, status=422)
    room.run("invite", "--sheet", "links.csv", "--url", "https://example.edu")
    for sheet in (
        (room.root / "links.csv").read_bytes(),
        instructor.post("/settings/invitations/sheet").data,
    ):
        rows = list(csv.DictReader(io.StringIO(sheet.decode("utf-8-sig"))))
        assert [row["email"] for row in rows] == [f"s{n}@example.edu" for n in range(1, 5)]
        assert all(opens(row["link"]) for row in rows)
    site.student("s2").post("/settings/invitations/sheet", status=403)
