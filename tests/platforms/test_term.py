"""A term on each platform. The quiz has 11 automatic points and 4 written, and a late day costs 10% of 15."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from nbgrader.api import Gradebook

from tests.platforms import invented
from tests.platforms.invented import ANAIS, INES, NOE, OTHER_SAM, SAM, read_table, unzipped

RIGHT_CHECK, WRONG_CHECK = 'Choice("down", among', 'Choice("up", among'
# Anaïs is right, with 3 for her written answer. Noé is late with an extension, and Sam without one.
# The other Sam takes a sum for a mean, which loses 1 point. Inès sends nothing.
POINTS = {ANAIS: 14, NOE: 11, SAM: 11, OTHER_SAM: 10}
PENALTY = {SAM: 3}
SCORES = {person: points - PENALTY.get(person, 0) for person, points in POINTS.items()}


def start(room, roster):
    room.run("roster", roster)
    room.run("deadline", "quiz", "2024-02-12", "--penalty", 10)
    room.run("release", "quiz")


def answers(room, handed_out):
    """What each student makes of the very notebook that reached them."""
    slips = {OTHER_SAM: {"line_risk": "line_risk = np.sum(residuals**2)"}}
    for person in POINTS:
        assert json.loads(handed_out[person]) == room.notebook("release", person.id)
    return {
        person: room.solved(person.id, **{"why": "Same sample." * (person is ANAIS)} | slips.get(person, {}))
        for person in POINTS
    }


def grade_and_put_right(room):
    room.edit("source/quiz/line.py", RIGHT_CHECK, WRONG_CHECK)
    room.run("grade", "quiz")
    assert room.export()[NOE.id]["score"] == 11 - 1 - 1.5
    room.run("extend", "quiz", NOE.id, "2024-02-14")
    with Gradebook(room.course.db_url, room.course.course_id) as gradebook:
        grade = gradebook.find_grade("why", "quiz", "quiz", ANAIS.id)
        grade.manual_score, grade.needs_manual_grade = 3, False
        gradebook.db.commit()
    room.edit("source/quiz/line.py", WRONG_CHECK, RIGHT_CHECK)
    assert "4 gain, 0 lose" in room.run("regrade", "quiz", "--apply").out
    room.run("feedback", "quiz")


def assert_all_agree(room, pages):
    table = {row["student"]: row for row in read_table(room.run("export", "quiz", "--to", "csv").out)}
    with Gradebook(room.course.db_url, room.course.course_id) as gradebook:
        for person, score in SCORES.items():
            row, submission = table[person.id], gradebook.find_submission("quiz", person.id)
            assert (submission.score, float(row["score"])) == (POINTS[person], score)
            for grade in submission.notebooks[0].grades:
                assert float(row[grade.name.removesuffix("-check")]) == grade.score
            text = BeautifulSoup(pages[person], "html.parser").body.get_text(" ", strip=True)
            assert person.name in text
            assert re.search(r"([\d.,]+)\s*(?:/|out of|sur)\s*15\b", text)[1] == str(score)
    assert table[INES.id]["score"] == ""


def test_a_french_moodle_class(empty, tmp_path):
    def uploaded(what):
        entries = unzipped(room.root / f"handout/quiz/moodle-{what}.zip")
        by_id = {int(name.split("_")[1]): content for name, content in entries.items()}
        return {person: by_id[person.participant] for person in POINTS}

    room, sheet = empty, invented.worksheet(tmp_path / "Notes.csv")
    (room.root / "riskgrader.toml").write_text('language = "fr"\ntimezone = "Europe/Paris"\n')
    start(room, invented.participants(tmp_path / "participants.csv"))
    room.run("handout", "quiz", "--to", "moodle", "--worksheet", sheet)
    sent = {invented.moodle_entry(p): work for p, work in answers(room, uploaded("notebooks")).items()}
    times = {
        ANAIS: "lundi 12 février 2024, 23:59",
        NOE: "mardi 13 février 2024, 00:00",
        SAM: "mercredi 14 février 2024, 09:00",
        OTHER_SAM: "dimanche 11 février 2024, 18:00",
    }
    invented.worksheet(sheet, times)
    room.run("collect", "quiz", invented.archive(tmp_path / "Quiz.zip", sent), "--worksheet", sheet)
    grade_and_put_right(room)
    room.run("handout", "quiz", "--to", "moodle", "--feedback")
    assert_all_agree(room, uploaded("feedback"))
    rows = read_table(room.run("export", "quiz", "--to", "moodle", "--worksheet", sheet).out)
    assert {row["Identifiant"]: float(row["Note"]) for row in rows} == pytest.approx(
        {f"Participant{person.participant}": score * 20 / 15 for person, score in SCORES.items()}, abs=0.005
    )


def test_a_canvas_class(empty, tmp_path):
    def linked(what, *options):
        room.run("handout", "quiz", "--to", "links", "--output", tmp_path, *options)
        links = {row["email"]: row["link"] for row in read_table((tmp_path / f"quiz-{what}.csv").read_text())}
        return {person: (tmp_path / "site" / links[person.email]).read_bytes() for person in POINTS}

    room, book = empty, invented.canvas_gradebook(tmp_path / "Grades.csv")
    start(room, book)
    room.run("roster", invented.simple_roster(tmp_path / "emails.csv"))
    times = {NOE: "2024-02-13 08:00", SAM: "2024-02-14 09:00"}
    sent = {
        invented.canvas_entry(person, 900 + person.canvas, late=person in times): work
        for person, work in answers(room, linked("notebooks")).items()
    }
    assert (
        room.run("collect", "quiz", invented.archive(tmp_path / "submissions.zip", sent)).out.count("LATE")
        == 2
    )
    for person, time in times.items():
        room.run("collect", "quiz", "--student", person.id, "--at", time)
    grade_and_put_right(room)
    assert_all_agree(room, linked("feedback", "--feedback"))
    rows = read_table(
        room.run("export", "quiz", "--to", "canvas", "--worksheet", book, "--missing", "zero").out
    )
    assert {row["ID"]: float(row["Quiz (907)"]) for row in rows[1:]} == {
        str(person.canvas): 2 * score for person, score in (SCORES | {INES: 0}).items()
    }
