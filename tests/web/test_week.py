"""An assignment's week in the browser. The quiz has 11 automatic points and 4 written."""

import io
import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students, save_students
from autograder.model.variant import read_record
from autograder.services import grading_tasks
from autograder.services.marks import mark_of
from autograder.services.task_runner import carry_out
from autograder.services.tasks import read_task
from tests.bridge.plain import HIDDEN, add_plain
from tests.classroom import Classroom
from tests.platforms import invented
from tests.platforms.invented import (
    ANAIS,
    INES,
    NOE,
    OTHER_SAM,
    SAM,
    moodle_entry,
    read_table,
    unzipped,
    zipped,
)
from tests.web.site import Site

WEEK = "/assignments/quiz"
SENT = {ANAIS: "lundi 2 mars 2020, 10:00", NOE: "mercredi 4 mars 2020, 10:00"}


def upload(content, name):
    return io.BytesIO(content), name


def worksheet(room):
    sent = dict.fromkeys((SAM, OTHER_SAM), SENT[ANAIS]) | SENT
    return upload(invented.worksheet(room.root.parent / "sheet.csv", sent=sent).read_bytes(), "feuille.csv")


def concerns(page):
    return [item["data-concern"] for item in page.soup.select("[data-concern]")]


def press(visitor, page, selector, **typed):
    """Send the form that the page shows."""
    form = page.soup.select_one(selector)
    hidden = {field["name"]: field["value"] for field in form.select("input[type=hidden]")}
    return visitor.post(form["action"], hidden | typed)


def marks_in(rows):
    return {row["Adresse de courriel"]: float(row["Note"].replace(",", ".")) for row in rows}


def downloaded(visitor, page):
    return visitor.get(page.soup.select_one("main a.primary")["href"]).data


@pytest.fixture(scope="module")
def dropped(released_copy):
    """Anaïs is right. Noé is a day late. Sam sent two notebooks, his namesake Anaïs's, and a stranger one more."""
    room = released_copy()
    with transaction(room.course, write=True) as db:
        save_students(db, [replace(read_students(db)[SAM.id], group="A")])
    teacher = Site(room).instructor()
    teacher.post(f"{WEEK}/deadlines", {"when": "2020-03-03T23:59", "penalty": "10"})
    entries = {moodle_entry(person): room.solved(person.id) for person in (ANAIS, NOE)}
    entries |= {
        moodle_entry(SAM, "draft.ipynb"): room.notebook("release", SAM.id),
        moodle_entry(SAM, "final.ipynb"): room.solved(SAM.id),
        moodle_entry(OTHER_SAM): room.solved(ANAIS.id),
        "Nobody Known_999_assignsubmission_file/quiz.ipynb": room.solved(INES.id),
    }
    (room.root / "archive.zip").write_bytes(zipped(entries))
    files = {"collect-archive": upload(zipped(entries), "copies.zip"), "collect-worksheet": worksheet(room)}
    assert "Graded 4 submissions" in teacher.post(f"{WEEK}/collect", files).words
    return room


@pytest.fixture
def site(dropped, tmp_path):
    return Site(Classroom(shutil.copytree(dropped.root, tmp_path / "course")))


def test_each_thing_is_settled_by_its_control_and_the_files_come_out(site):
    room, teacher = site.room, site.instructor()
    assert list((room.root / ".uploads").iterdir()) == []
    week = teacher.get(WEEK)
    assert concerns(week) == ["unmatched", "several", "flag"]
    assert "3 items need a person" in teacher.get("/").words

    give = week.soup.select_one("[data-concern=unmatched] form")["action"]
    assert "31003, 31004" in teacher.post(give, {"student": "sam petit"}, status=409).words
    teacher.post(give, {"student": "le goff ines"})
    press(teacher, week, "[data-concern=several] form:has([value='final.ipynb'])")
    assert concerns(press(teacher, week, "[data-concern=flag] form")) == []
    assert "seen: " in room.run("history", "quiz", OTHER_SAM.id).out
    assert teacher.get("/").soup.select_one("[data-step]")["data-step"] == "mark"

    for person in (ANAIS, NOE, SAM, INES):
        room.run("override", "quiz", person.id, 4, "--question", "why", "--reason", "complete")
    assert "Wrote 5 feedback pages" in teacher.post(f"{WEEK}/publish", {"publish-edits": "y"}).words
    made = teacher.post(f"{WEEK}/export", {"marks-to": "moodle", "marks-worksheet": worksheet(room)})
    rows = read_table(downloaded(teacher, made).decode("utf-8-sig"))
    # Out of 20, with 10% off for Noé. The namesake's written answer is not marked.
    assert marks_in(rows) == {ANAIS.email: 20, NOE.email: 18, SAM.email: 20, INES.email: 20}
    packed = teacher.post(f"{WEEK}/pack/feedback", {"feedback-to": "moodle"})
    assert "Anaïs Bérard_311_assignsubmission_file_quiz.html" in unzipped(
        io.BytesIO(downloaded(teacher, packed))
    )

    room.run("override", "quiz", NOE.id, 15, "--reason", "appeal")
    assert "Marks have changed" in teacher.get(made.soup.select_one("main a.primary")["href"], 409).words
    late = json.dumps(room.notebook("release", ANAIS.id)).encode()
    teacher.post(f"{WEEK}/collect/file", {"one-student": ANAIS.email, "one-file": upload(late, "quiz.ipynb")})
    week = teacher.get(WEEK)
    assert concerns(week) == ["held-attempt"]
    assert "attempt 2 counts" in press(teacher, week, "[data-concern=held-attempt] form").words
    assert room.export()[ANAIS.id]["score"] == 0


def test_an_assistant_sees_only_their_group(site):
    assistant = site.assistant("A")
    week = assistant.get(WEEK)
    assert concerns(week) == ["several"]
    assert not week.soup.main.select("form")
    site.room.run("extend", "quiz", NOE.id, "2020-04-01")
    for path in (WEEK, f"{WEEK}/history", f"{WEEK}/deadlines", "/"):
        text = assistant.get(path).text
        assert not [
            id for id in (ANAIS.id, NOE.id, OTHER_SAM.id, "Bérard", "Arcy", "Nobody Known") if id in text
        ]
    assistant.get(f"{WEEK}/report", 403)
    assistant.post(f"{WEEK}/settle/grade", status=403)


def test_a_failure_stays_until_a_later_success_and_an_undo_happens_once(site):
    room, teacher = site.room, site.instructor()
    teacher.post(f"{WEEK}/collect", {"collect-archive": upload(b"PK no zip", "copies.zip")})
    week = teacher.get(WEEK)
    assert "copies.zip" in week.soup.select_one("[data-failed]").text
    assert str(room.root) not in week.text
    assert list((room.root / ".uploads").iterdir()) == []
    teacher.post(f"{WEEK}/settle/unmatched/1/dismiss")
    week = teacher.get(WEEK)
    assert "unmatched" not in concerns(week)
    for _ in range(2):
        press(teacher, week, "form[action$=undo]")
    week = teacher.get(WEEK)
    assert concerns(week) == ["unmatched", "several", "flag"]
    assert not week.soup.select("[data-failed]")
    room.edit("source/quiz/line.py", "credit=0.25", "credit=0.5")
    assert concerns(teacher.get(WEEK))[0] == "checks"
    teacher.post(f"{WEEK}/collect", status=422)
    teacher.post(f"{WEEK}/export", {"marks-to": "csv", "marks-scale": "-3"}, status=422)


KILLED_AFTER_ONE_RESULT = """
import os, sys
from pathlib import Path
from autograder.grading import batch
from autograder.model.course import Course
from autograder.services import task_runner, tasks

def save_then_die(self, flush=batch.Batch.flush):
    if self.unsaved:
        flush(self)
        os.kill(os.getpid(), 9)

batch.SAVE_AT_MOST, batch.Batch.flush = 1, save_then_die
task_runner.carry_out(Path.cwd(), tasks.read_task(Course(Path.cwd()), int(sys.argv[1])))
"""


def test_a_task_that_dies_in_mid_grading_ends_with_the_same_marks(dropped, released_copy):
    room = released_copy()
    room.run("deadline", "quiz", "2020-03-03", "--penalty", "10")
    kept = room.root / ".uploads" / "one" / "copies.zip"
    kept.parent.mkdir(parents=True)
    shutil.copy(dropped.root / "archive.zip", kept)
    sheet = kept.parent.with_name("two") / "feuille.csv"
    sheet.parent.mkdir()
    sheet.write_bytes(worksheet(room)[0].read())
    names = {"archive": ".uploads/one/copies.zip", "worksheet": ".uploads/two/feuille.csv"}
    id = grading_tasks.collect_and_grade.start(room.course, "quiz", **names)
    command = [sys.executable, "-c", KILLED_AFTER_ONE_RESULT, str(id)]
    assert subprocess.run(command, cwd=room.root, check=False).returncode == -9
    assert [row["status"] for row in room.export().values()].count("not-graded") == 3
    carry_out(room.root, read_task(room.course, id))
    assert room.export() == dropped.export()
    assert not kept.exists()


def test_one_command_goes_from_the_archive_to_the_files(site):
    room = site.room
    sheet = room.root / "sheet.csv"
    sheet.write_bytes(worksheet(room)[0].read())
    room.run("override", "quiz", NOE.id, 4, "--question", "why", "--reason", "complete")
    room.run("cycle", "quiz", "archive.zip", "--worksheet", sheet, status=2)
    out = room.run("cycle", "quiz", "archive.zip", "--to", "moodle", "--worksheet", sheet).out
    assert "riskgrader mark quiz" in out
    rows = read_table((room.root / "handout/quiz/quiz-marks-moodle.csv").read_text(encoding="utf-8-sig"))
    assert marks_in(rows) == {NOE.email: 18}
    assert len(unzipped(room.root / "handout/quiz/moodle-feedback.zip")) == 4


def test_the_server_never_grades_unconfined(site, monkeypatch):
    for module in ("grading", "week"):
        monkeypatch.setattr(f"autograder.services.{module}.why_unconfinable", lambda: "No Landlock.")
    teacher = site.instructor()
    assert "cannot be confined" in teacher.post(f"{WEEK}/settle/grade").words
    assert "never runs it unconfined" in teacher.get(WEEK).words


def test_the_report_and_the_history_are_in_the_readers_language(site, monkeypatch):
    teacher = site.instructor()
    teacher.post("/language", {"language": "fr"})
    teacher.get(f"{WEEK}/report/page", 404)
    teacher.post(f"{WEEK}/report")
    report = teacher.get(f"{WEEK}/report/page")
    assert report.soup.html["lang"] == "fr"
    assert "sandbox" in report.headers["Content-Security-Policy"]
    assert "Des notes ont changé" not in teacher.get(f"{WEEK}/report").words
    site.room.run("excuse", "quiz", INES.id, "--reason", "<b>malade</b>")
    assert "Des notes ont changé" in teacher.get(f"{WEEK}/report").words

    def rows(page):
        return [row.text for row in teacher.get(f"{WEEK}/history?page={page}").soup.select("tbody tr")]

    whole = rows(1)
    assert "<b>malade</b>" in whole[0]
    assert sum("première évaluation" in row for row in whole) == 3
    monkeypatch.setattr("autograder.services.past.PER_PAGE", 3)
    assert rows(1) + rows(2) == whole[:6]


def test_deadlines_extensions_and_closing(room):
    teacher, tab = Site(room).instructor(), f"{WEEK}/deadlines"
    form = {"when": "2999-06-10T18:00", "grace": "15", "penalty": "2,5", "cut_off": "2999-06-12T18:00"}
    teacher.post(tab, form)
    assert teacher.post(tab, form).soup.select_one("#when")["value"] == form["when"]
    assert room.run("history", "quiz").out.count("deadline: 2999-06-10 18:00") == 1
    for wrong in ({"cut_off": "2999-06-01T18:00"}, {"when": "soon"}, {"grace": "-1"}, {"penalty": "101"}):
        teacher.post(tab, form | wrong, status=422)
    teacher.post(f"{tab}/extensions", {"student": "nobody", "until": "2999-07-01T09:00"}, status=422)
    teacher.post(f"{tab}/extensions", {"student": "Invented s2 (s2)", "until": "2999-07-01T09:00"})
    assert "For s2, it is due Monday 1 July 2999 at 09:00" in room.run("deadline", "quiz").out
    assert "Nobody has an extension" in teacher.post(f"{tab}/extensions/s2/withdraw").words
    assert "closed by staff" in teacher.post(f"{tab}/close").words
    assert "It is open" in teacher.post(f"{tab}/reopen").words


def test_from_an_empty_home_to_the_notebooks_of_both_kinds(empty):
    add_plain(empty)
    teacher = Site(empty).instructor()
    assert "no students yet" in teacher.get("/").words
    empty.enrol("s1")
    assert "No assignment is in use" in teacher.get("/").words
    for name in ("quiz", "plain"):
        teacher.post(f"/assignments/{name}/release")
        packed = teacher.post(f"/assignments/{name}/pack/notebooks", {"notebooks-to": "zip"})
        with zipfile.ZipFile(io.BytesIO(downloaded(teacher, packed))) as files:
            assert files.namelist() == [f"s1/{name}.ipynb"]
            assert HIDDEN not in files.read(f"s1/{name}.ipynb").decode()
    assert [link["data-step"] for link in teacher.get("/").soup.select("[data-step]")] == [
        "collect",
        "collect",
    ]
    teacher.post(f"{WEEK}/deadlines", {"opens": "2999-01-01T08:00"})
    teacher.get(f"{WEEK}/packed/notebooks/zip", 409)


def test_held_doubtful_undated_and_copied_work_each_lead_to_what_settles_it(room):
    def typed_from(student):
        data = load_assignment(room.course.source("quiz")).keys_for(read_record(room.course, student, "quiz"))
        gpa, salary = data["line"].value("gpa"), data["line"].value("salary")
        slope, intercept = np.polyfit(gpa, salary, 1)
        risk = np.mean((salary - intercept - slope * gpa) ** 2)
        values = {"slope": slope, "intercept": intercept, "line_risk": risk}
        return {name: f"{name} = {value:.6f}" for name, value in values.items()}

    with transaction(room.course, write=True) as db:
        save_students(db, [replace(read_students(db)["s2"], keys={"canvas": "42"})])
    room.run("deadline", "quiz", "2020-03-03", "--penalty", "10")
    room.submit("s1", room.solved("s1", middle="import polars as pl\nmiddle = pl.Series(salary).median()"))
    room.submit("s3", room.solved("s3", **typed_from("s4")))
    room.submit("s4", b"not a notebook")
    room.submit("visitor", room.solved("s1"))
    teacher, archive = Site(room).instructor(), zipped({"s2invented_LATE_42_7_quiz.ipynb": room.solved("s2")})
    teacher.post(f"{WEEK}/collect", {"collect-archive": upload(archive, "submissions.zip")})
    with transaction(room.course, write=True) as db:  # as a script could
        db.exec_driver_sql(
            "UPDATE grade SET manual_score = 99 WHERE auto_score IS NULL AND needs_manual_grade"
        )
    week = teacher.get(WEEK)
    assert set(concerns(week)) >= {"held", "undated", "unreadable", "stranger", "doubt", "copying"}
    assert "the data of Invented s4" in week.soup.select_one("[data-concern=copying]").text
    for path in {link["href"] for link in week.soup.select("[data-concern] a[href^='/']")}:
        teacher.get(path)
    press(teacher, week, "[data-concern=undated] form", when="2020-03-05T09:00")
    room.run("excuse", "quiz", "s4", "--reason", "ill")
    room.run("status", "quiz", "--seen", "s3")
    assert set(concerns(teacher.get(WEEK))) == {"held", "stranger", "doubt"}
    assert mark_of(room.course, "quiz", "s2").days_late == 2


def test_a_broken_assignment_leads_to_its_files(empty):
    empty.edit("source/quiz/assignment.toml", "exercises =", "exercises")
    teacher = Site(empty).instructor()
    for name in ("quiz", "other"):
        page = teacher.get(f"/assignments/{name}")
        assert page.soup.select("[role=alert]")
        assert page.soup.select(f"a[href='/assignments/{name}/files']")


def test_a_french_page_has_french_dates_and_statuses_and_the_decimals_of_feedback(site):
    site.room.run("override", "quiz", ANAIS.id, 10.125, "--reason", "oral")
    teacher = site.instructor()
    teacher.post("/language", {"language": "fr"})
    assert "10,125 / 15" in teacher.get(f"{WEEK}/marks").words
    assert "échéance : mardi 3 mars 2020 à 23 h 59" in teacher.get(f"{WEEK}/history").words
    exported = teacher.post(f"{WEEK}/export", {"marks-to": "csv"})
    assert "Pas de note (à corriger)" in exported.words
    sheet = teacher.get(exported.soup.select_one("a[href*=exported]")["href"]).data.decode()
    assert sheet.startswith("\ufeffIdentifiant;Prénom;Nom;Courriel;État;Note;")
    assert ";notée;10,125;" in sheet


def test_a_later_opening_takes_a_plain_assignment_out_of_the_exchange(empty):
    add_plain(empty)
    empty.enrol("s1")
    (exchange := empty.root.parent / "exchange").mkdir()
    with (empty.root / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Exchange.root = {str(exchange)!r}\n")
    teacher = Site(empty).instructor()
    teacher.post("/assignments/plain/release")
    teacher.post("/assignments/plain/pack/notebooks", {"notebooks-to": "exchange"})
    assert len(list(exchange.rglob("plain.ipynb"))) == 1
    teacher.post("/assignments/plain/deadlines", {"opens": "2999-01-01T08:00"})
    assert list(exchange.rglob("plain.ipynb")) == []


def test_a_page_names_the_students_whom_a_message_gives_by_id(room):
    room.submit("s1", room.solved("s1"))
    room.run("grade", "quiz")
    told = Site(room).instructor().post(f"{WEEK}/export", {"marks-to": "csv"}).words
    assert "(to mark): Invented s1 (s1)." in told
    assert "(not handed in): Invented s2 (s2), Invented s3 (s3), Invented s4 (s4)." in told
