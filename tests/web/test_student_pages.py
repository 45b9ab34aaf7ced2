"""One student's work as staff see it, and the class's marks. The quiz has 11 automatic points and 4 written."""

import io
import json

from tests.web.site import Site
from tests.web.test_people import rows

WORK = "/students/s1/quiz"
SCRIPT = "<script>alert(1)</script>"


def hand_in(teacher, notebook, sent):
    content = json.dumps(notebook).encode()
    teacher.post(f"{WORK}/upload", {"upload-file": (io.BytesIO(content), "mine.ipynb"), "upload-sent": sent})
    return content


def test_an_appeal_from_the_upload_to_the_final_mark(room):
    def mark():
        exported = room.export()["s1"]
        return exported["status"], exported["score"], exported["auto_score"]

    site = Site(room)
    teacher = site.instructor()
    room.run("deadline", "quiz", "2026-01-10 12:00", "--penalty", 10)
    first = hand_in(teacher, room.solved("s1", why=SCRIPT), "2026-01-11T09:00")
    hand_in(teacher, room.solved("s1", why=SCRIPT, middle="middle = -1"), "2026-01-11T10:00")
    assert mark() == ("needs-marking", None, 10)
    page = teacher.get(WORK)
    assert SCRIPT in page.words
    assert SCRIPT not in page.text
    assert "alert(1)" in teacher.get(page.soup.select_one("a[href*='/marking/why']")["href"]).words
    assert teacher.get(f"{WORK}/sent/1").data == first
    teacher.get(f"{WORK}/sent/3", 404)
    assert teacher.get(f"{WORK}/released").data == room.course.notebook("release", "s1", "quiz").read_bytes()

    teacher.post(f"{WORK}/pick", {"pick-attempt": 1})
    why = {"override-question": "why", "override-reason": "well argued"}
    for bad in ("5", "-1", "three"):
        teacher.post(f"{WORK}/override", why | {"override-score": bad}, 422)
    teacher.post(f"{WORK}/override", why | {"override-score": "2,5"})
    assert mark() == ("graded", 11 + 2.5 - 1.5, 11)
    teacher.post(f"{WORK}/redate", {"redate-sent": "2026-01-12T09:00"})
    assert mark()[1] == 13.5 - 3
    teacher.post(f"{WORK}/extend", {"extend-until": "2026-01-01T09:00"}, 422)
    teacher.post(f"{WORK}/extend", {"extend-until": "2026-01-13T09:00"})
    assert mark()[1] == 13.5
    assert "13.5 / 15" in teacher.get("/students/s1").words

    teacher.post(f"{WORK}/override", {"override-score": "14", "override-reason": "appeal"})
    assert mark()[1] == 14
    teacher.post(f"{WORK}/excuse", {"excuse-reason": "ill"})
    assert mark()[0] == "excused"
    page = teacher.post(f"{WORK}/excuse?undo=1", {"excuse-reason": "wrong student"})
    assert "the mark is 14 appeal instructor" in page.words

    marks = "/assignments/quiz/marks"
    (row,) = rows(teacher.get(f"{marks}?status=graded"))
    assert row.startswith("Invented s1")
    assert row.endswith("14 / 15")
    teacher.post("/roster/edit/s2", {"last_name": "Two", "group": "A", "enrolled": "y"})
    assistant = site.assistant("A")
    assert (
        rows(assistant.get(marks))
        == rows(teacher.get(f"{marks}?group=A"))
        == ["Invented Two s2 A Not handed in – – –"]
    )
    page = assistant.get("/students/s2/quiz")
    assert page.soup.main.form is None
    assert "mine.ipynb" not in page.words
    assistant.get(f"{WORK}/sent/1", 404)
    assistant.post("/students/s2/quiz/excuse", {"excuse-reason": "no right"}, 403)

    for action in ("upload", "pick", "redate", "notebook", "override", "excuse"):
        teacher.post(
            f"/students/s3/quiz/{action}", {"pick-attempt": 7, "redate-sent": "2026-01-12T09:00"}, 422
        )


def test_teams_are_listed_and_a_student_moves(empty):
    empty.edit("source/quiz/assignment.toml", "exercises", "teams = true\nexercises")
    (empty.root / "class.csv").write_text("id,last_name,team\na,Ann,Red\nb,Bo,Red\nc,Cy,Blue\n")
    empty.run("roster", "class.csv")
    empty.run("release", "quiz")
    teacher, teams = Site(empty).instructor(), "/assignments/quiz/teams"
    assert rows(teacher.get(teams)) == ["Blue Cy", "Red Ann , Bo"]
    teacher.get("/students/team~red/quiz/released")
    teacher.get("/students/team~red/quiz")
    assert teacher.get("/students/b/quiz").soup.select_one("#move-team option")["value"] == "team~blue"
    teacher.post("/students/b/quiz/move", {"move-team": "team~blue"})
    assert rows(teacher.get(teams)) == ["Blue Bo , Cy", "Red Ann"]
    teacher.post(teams)
    assert rows(teacher.get(teams)) == ["Blue Cy", "Red Ann , Bo"]
