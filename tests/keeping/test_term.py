"""The term's totals, against sums worked by hand."""

import csv
import json
import random
import shutil

import pytest

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide
from autograder.gradebook.layout import register
from autograder.gradebook.marks.life import close
from autograder.gradebook.marks.overrides import save_override
from autograder.gradebook.students import save_students
from autograder.gradebook.teams import record_team
from autograder.model.student import Student
from autograder.model.weighting import Category, Weighting, read_weighting
from tests.web.site import Site

GIVEN = {"a": {"s1": 15, "s2": 6, "s3": 9}, "b": {"s1": 3, "s2": 15, "s3": 12}, "c": {"s1": 9, "s2": 9}}


@pytest.fixture
def room(marked):
    """With three more assignments out of 15, all closed, and one that is not released. s3 is excused from c."""
    course = marked.course
    for name in (*GIVEN, "later"):
        shutil.copytree(course.source("quiz"), marked.root / "source" / name)
    with transaction(course, write=True) as db:
        for name, scores in GIVEN.items():
            register(db, course, load_assignment(course.source(name)))
            close(db, name, "")
            for id in ("s1", "s2", "s3", "s4"):
                course.folder("variants", id, name).mkdir()
            for id, score in scores.items():
                save_override(db, name, id, score, 15, "")
        decide(db, "c", "s3", "excused", True)
    return marked


def term(room, *options):
    return {row["student"]: row for row in json.loads(room.run("term", "--to", "json", *options).out)}


def totals(room, *options):
    return {id: row["total"] for id, row in term(room, *options).items()}


def test_by_default_each_released_assignment_weighs_the_same(room):
    # s1: (100 + 20 + 60 + 80) / 4. s2 awaits a marker. s3: (60 + 80) / 2, with quiz open and c excused.
    assert totals(room) == {"s1": 65, "s2": None, "s3": 70, "s4": 0}
    assert term(room)["s4"] == {"student": "s4", "total": 0, "marks": {"a": 0, "b": 0, "c": 0, "quiz": None}}
    room.run("close", "quiz")
    assert totals(room, "--scale", 20)["s3"] == pytest.approx((12 + 16 + 0) / 3)


def test_weights_and_the_best_of_a_category(room):
    (room.root / "term.toml").write_text(
        'scale = 20\n[weights]\nquiz = 3\n[categories.sheets]\nassignments = ["a", "b", "c"]\nweight = 2\nbest = 1\n'
    )
    assert totals(room) == {"s1": (2 * 20 + 3 * 16) / 5, "s2": None, "s3": 16, "s4": 0}
    room.edit("term.toml", "quiz = 3", "quiz = 0")
    room.edit("term.toml", "best = 1", "best = 2")
    assert totals(room) == {"s1": (20 + 12) / 2, "s2": (20 + 12) / 2, "s3": (12 + 16) / 2, "s4": 0}


def test_a_newcomer_gets_no_zero_a_leaver_no_row_and_a_teammate_the_teams_mark(room):
    with transaction(room.course, write=True) as db:
        save_students(db, [Student("s5", "=1+1", "Invented"), Student("s2", enrolled=False)])
        record_team(db, "a", "s4", "blue", "")
        owner = db.exec_driver_sql("SELECT id FROM student WHERE last_name = 'blue'").scalar_one()
        save_override(db, "a", owner, 9, 15, "")
    assert totals(room) == {"s1": 65, "s3": 70, "s4": 60 / 3, "s5": None}
    ran = room.run("term")
    *_, newcomer = csv.DictReader(ran.out.splitlines())
    assert (newcomer["first_name"], newcomer["a"], newcomer["total"]) == ("'=1+1", "", "")
    assert "s5" in ran.err
    header, *rows = room.run("term", "--lang", "fr", "--scale", 10).out.splitlines()
    assert header == "Identifiant;Prénom;Nom;Courriel;Groupe;a;b;c;quiz;Total;Sur;Remarques"
    assert ";6,5;10;" in rows[0]
    assert "non rendue" in rows[-1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("weight = 2", "'weight'"),
        ("[weights]\nquiz = -1", "0 or more"),
        ("[weights]\nquiz = nan", "0 or more"),
        ('[weights]\nquiz = "two"', "Expected `float`"),
        ('[categories.x]\nassignments = ["quiz"]\nbest = 2', "from 1 to 1"),
        ('[weights]\nquiz = 1\n[categories.x]\nassignments = ["quiz"]', "two weights"),
    ],
)
def test_weights_that_cannot_be_meant_are_refused(marked, text, cause):
    (marked.root / "term.toml").write_text(text)
    assert cause in marked.run("term", status=1).err


def test_a_higher_mark_never_lowers_a_total_which_lies_among_the_marks():
    draw = random.Random(3)
    for _ in range(300):
        category = Category(list("cdef"), draw.uniform(0.1, 5), draw.randint(1, 4))
        weighting = Weighting(1, {"a": draw.uniform(0.1, 5)}, {"sheets": category})
        shares = {name: draw.random() for name in draw.sample("abcdef", draw.randint(1, 6))}
        total, raised = weighting.total(shares).value, draw.choice(list(shares))
        assert min(shares.values()) - 1e-6 <= total <= max(shares.values()) + 1e-6
        assert weighting.total(shares | {raised: 1}).value >= total


def test_the_pages(room):
    site = Site(room)
    instructor = site.instructor()
    form = instructor.get("/term/weights").soup.main
    typed = {box["name"]: box.get("value", "") for box in form.select("input") if box["name"] != "csrf_token"}
    typed |= {f"assignments-{row}-category": "1" for row in range(3)}
    typed |= {
        "scale": "20",
        "assignments-4-weight": "1,5",
        "categories-1-title": "<b>",
        "categories-1-best": "4",
    }
    assert "from 1 to 3" in instructor.post("/term/weights", typed, 422).words
    shown = instructor.post("/term/weights", typed | {"categories-1-best": "1"})
    assert read_weighting(room.course) == Weighting(
        20, {"quiz": 1.5}, {"<b>": Category(["a", "b", "c"], 3, 1)}
    )
    assert "<b>" in shown.words
    assert shown.soup.select_one("tbody strong").text == "18.67"  # (3 × 20 + 1.5 × 16) / 4.5
    assert instructor.get("/term/download").data.decode("utf-8-sig") == room.run("term").out
    assert len(instructor.get("/term?waiting=on&page=9").soup.select("tbody tr")) == 1

    with transaction(room.course, write=True) as db:
        save_students(db, [Student("s3", "Invented", "s3", group="A"), Student("s5", "Invented", "s5")])
    assistant = site.assistant("A")
    assert [id for id in ("s1", "s3", "s5") if id in assistant.get("/term").words] == ["s3"]
    assert [row["student"] for row in json.loads(assistant.get("/term/download?to=json").data)] == ["s3"]
    assistant.get("/term/weights", 403)
