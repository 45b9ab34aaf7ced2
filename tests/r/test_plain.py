"""A hand-written nbgrader assignment in R. The expected scores are those of stock nbgrader with IRkernel."""

import json
import shutil
import sqlite3
from contextlib import closing

import jupytext
import nbformat
import pytest

from autograder.gradebook.marks.reading import read_marks
from tests.classroom import Classroom, code, prose
from tests.grading.bench import stripped
from tests.handwritten.notebooks import check, filled, graded, named, plain_course, write_notebook, written

IR = {"display_name": "R", "language": "R", "name": "ir"}
SPREAD = "spread <- function(x) {\n  if (!length(x)) stop('empty')\n  mean((x - mean(x))^2)\n}"
TALLEST = "tallest <- max(heights$cm)"


def answer(name, solution):
    return graded(code(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"), name, solution=True)


SOURCE = [
    prose("# Heights\n\nInvented data."),
    graded(
        code('library(testthat)\nsource("near.R")\nheights <- read.csv("heights.csv")'), "given", locked=True
    ),
    prose("Write `spread(x)`, which refuses an empty vector."),
    answer("spread", SPREAD),
    check("basic", 2, "stopifnot(near(spread(c(1, 2, 6)), 14 / 3))", "stopifnot(spread(c(5, 5)) == 0)"),
    check(
        "that", 3, 'test_that("secret", {\n  expect_equal(spread(1:2), 0.25)\n  expect_error(spread(c()))\n})'
    ),
    check("tried", 1, 'stopifnot(inherits(try(spread(c())), "try-error"))\ncat("ok", file = stderr())\n0.5'),
    prose("Store the greatest height in `tallest`."),
    answer("tallest", TALLEST),
    check("height", 4, "expect_equal(tallest, 191)\nIRdisplay::display_markdown('**Yes**')"),
    written("why", 2),
    graded(prose("Draw the heights."), "draw", task=True, locked=True, points=1),
]
AGAINST_STOCK = {
    "right": {"spread": SPREAD, "tallest": TALLEST, "why": "Because."},
    "wrong": {"spread": "spread <- function(x) var(x)", "tallest": "tallest <- max(heigths$cm)"},
    "noisy": {
        "spread": SPREAD.replace("{", "{\n  if (length(x) == 3) warning('three')"),
        "tallest": "tallest <- 1 +",
    },
    "chatty": {"spread": SPREAD.replace("{", "{\n  message('here')")},
}
RIGHT = AGAINST_STOCK["right"]


def scores_in(root):
    """By student and cell, straight from nbgrader's tables."""
    query = """
        SELECT s.student_id, c.name, g.auto_score FROM grade g JOIN base_cell c ON c.id = g.cell_id
        JOIN submitted_notebook n ON n.id = g.notebook_id JOIN submitted_assignment s ON s.id = n.assignment_id
    """
    scores = {}
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        for student, name, score in db.execute(query):
            scores.setdefault(student, {})[name] = score
    return scores


def as_rmarkdown(notebook):
    return jupytext.writes(nbformat.reads(json.dumps(notebook), 4), "Rmd").encode()


@pytest.fixture(scope="module")
def hw(irkernel, tmp_path_factory):
    room = plain_course(tmp_path_factory.mktemp("plain") / "course", "c.Execute.timeout = 60")
    write_notebook(room.root / "source/hw/hw.ipynb", SOURCE, IR)
    (room.root / "source/hw/heights.csv").write_text("cm\n160\n191\n175\n")
    (room.root / "source/hw/near.R").write_text("near <- function(a, b) abs(a - b) < 1e-9\n")
    room.nbgrader("generate_assignment", "hw")
    released = room.notebook("release", "", "hw")
    for id, answers in AGAINST_STOCK.items():
        room.submit(id, filled(released, **answers), "hw")
    stock = Classroom(shutil.copytree(room.root, room.root.with_name("stock")))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in irkernel.items():
            patch.setenv(name, value)
        stock.nbgrader("autograde", "hw")
    room.stock = scores_in(stock.root)

    def submit(id, **answers):
        return room.submit(id, filled(released, **RIGHT | answers), "hw")

    room.submit("stripped", stripped(filled(released, **RIGHT)), "hw", name="mine.ipynb")
    beside = filled(released, spread=SPREAD)
    beside["cells"].insert(beside["cells"].index(named(beside, "tallest")), code(TALLEST))
    beside["cells"].remove(named(beside, "basic"))
    room.submit("beside", beside, "hw")
    (submit("tampers") / "heights.csv").write_text("cm\n1\n")
    (submit("spelt", tallest='source("Mine.R")') / "mine.r").write_text(TALLEST)
    room.submit("rstudio", released, "hw")
    room.submit("rstudio", as_rmarkdown(filled(released, **RIGHT)), "hw", name="hw.Rmd")
    submit("loads", spread=SPREAD.replace("{", "{\n  library(dplyr)"))
    submit("quits", tallest="q()")
    submit("lacks", tallest="library(notinstalled)\ntallest <- its_max(heights)")
    submit("peeks", tallest=f'tallest <- if (length(readLines("{room.root}/source/hw/hw.ipynb"))) 191')
    room.run("grade", "hw")
    room.marks = {mark.student.id: mark for mark in read_marks(room.course, "hw")}
    return room


def test_the_scores_are_those_of_stock_nbgrader(hw):
    ours = scores_in(hw.root)
    assert {id: ours[id] for id in AGAINST_STOCK} == hw.stock
    assert hw.stock["right"] == {"basic": 2, "that": 3, "tried": 1, "height": 4, "why": None, "draw": None}
    assert len({tuple(scores.items()) for scores in hw.stock.values()}) == len(AGAINST_STOCK)


@pytest.mark.parametrize("id", ["stripped", "beside", "tampers", "spelt", "rstudio"])
def test_damaged_work_is_repaired(hw, id):
    assert hw.marks[id].auto_score == 10


@pytest.mark.parametrize("id", ["quits", "peeks"])
def test_misbehaving_code_costs_its_own_test(hw, id):
    assert (hw.marks[id].auto_score, hw.marks[id].questions["hw/height"].score) == (6, 0)


def test_what_a_package_says_on_loading_fails_no_test(hw):
    assert hw.marks["loads"].auto_score == 10


def test_a_missing_package_is_held(hw):
    assert 'install.packages("notinstalled")' in hw.marks["lacks"].questions["hw/height"].held


def test_feedback_shows_the_students_line_and_no_hidden_test(hw):
    wrong = hw.marks["wrong"].questions
    assert [wrong[f"hw/{name}"].outcome for name in ("basic", "that", "height")] == [
        "wrong",
        "wrong",
        "error",
    ]
    assert "`tallest <- max(heigths$cm)`" in wrong["hw/height"].message
    assert hw.marks["chatty"].questions["hw/height"].outcome == "missing"
    assert hw.notebook("autograded", "wrong", "hw")["metadata"]["language_info"]["name"] == "R"
    hw.run("feedback", "hw", "--student", "wrong")
    page = (hw.course.folder("feedback", "wrong", "hw") / "hw.html").read_text()
    assert "heigths" in page
    assert not any(hidden in page for hidden in ("secret", "expect_equal", "14 / 3"))


def test_without_r_the_work_is_held_with_the_command_to_run(hw, tmp_path, monkeypatch):
    room = Classroom(shutil.copytree(hw.root, tmp_path / "course"))
    monkeypatch.setenv("PATH", str(tmp_path))
    room.run("grade", "hw", "--force", "--student", "right")
    [mark] = read_marks(room.course, "hw", ["right"])
    assert mark.status == "grader-error"
    assert "riskgrader[r]" in mark.result.problem
