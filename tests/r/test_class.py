"""A class in which some work in R and some in Python, from the roster to feedback."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.marks.reading import read_marks
from autograder.model.limits import Limits
from autograder.model.variant import VARIANT, read_record
from autograder.practice.notebook import Practice
from autograder.release.publish import orders_for
from autograder.verify.proof import verify
from tests.classroom import QUIZ, cell, code
from tests.grading.bench import (
    FULL,
    all_correct_but,
    copy_of,
    grade_cases,
    insert,
    outcomes,
    rewritten,
    stripped,
    without,
)

R_FILE = Path(__file__).with_name("quiz.R")
TIDY = "library(dplyr)\nslope <- tibble(gpa, salary) %>% summarise(b = cov(gpa, salary) / var(gpa))\nslope <- slope$b"
GROWN = "for (i in seq_along(gpa)) residuals <- c(residuals, salary[i] - intercept - slope * gpa[i])"

CASES = {
    "solved": lambda work: work.solved(),
    "blank": lambda work: work.blank(),
    "tidy": lambda work: work.solved(slope=TIDY),
    "grown": lambda work: insert(work.solved(residuals="residuals <- NULL"), code(GROWN), after="residuals"),
    "stub_left": lambda work: work.solved(middle="middle = median(salary)\nmiddle <- NULL"),
    "damaged": lambda work: stripped(without(work.solved(), "line-data-1", "slope-check")),
    "data_edited": lambda work: rewritten(work.solved(), "line-data-1", lambda old: f"{old}\ngpa <- gpa * 2"),
    "known_mistake": lambda work: work.solved(slope="slope <- coef(lm(gpa ~ salary))[2]"),
    "substituted": lambda work: work.solved(slope="slope <- cov(gpa, salry) / var(gpa)"),
    "recycled": lambda work: work.solved(line_risk="line_risk <- mean((residuals - residuals[-1])^2)"),
    "comma": lambda work: work.solved(middle="middle <- 58,5"),
    "printed": lambda work: work.solved(middle="median(salary)"),
    "past_the_end": lambda work: work.solved(middle="middle <- salary[9]"),
    "only_cat": lambda work: work.solved(fit_line="fit_line <- function(x, y) cat(coef(lm(y ~ x)))"),
    "quits": lambda work: work.solved(middle="q()"),
    "endless": lambda work: work.solved(middle="while (TRUE) middle <- 1"),
    "crashes": lambda work: work.solved(middle="tools::pskill(Sys.getpid(), 11)"),
    "no_package": lambda work: work.solved(middle="library(notinstalled)\nmiddle <- its_median(salary)"),
    "in_python": lambda work: work.room.solved("p1"),
}


def roster(room, rows):
    (room.root / "class.csv").write_text("id,first_name,last_name,language,kernel,team\n" + "\n".join(rows))
    return room.run("roster", "class.csv")


@pytest.fixture(scope="module")
def mixed(_with_r, _empty, tmp_path_factory):
    """s1 and s2 work in R, and p1 in Python. So did `moved`, until the roster changed."""
    room = copy_of(_empty, tmp_path_factory.mktemp("mixed"))
    shutil.copy(R_FILE, room.root / "source/quiz/line.R")
    room.edit("riskgrader.toml", "\n", '\nkernel = "r"\nlimits.cell_seconds = 1.5\n')
    roster(
        room,
        ["s1,Invented,A,,,", "s2,Invented,B,fr,R,", "p1,Invented,C,,Python,", "moved,Invented,D,,python,"],
    )
    room.run("release", "quiz")
    room.submit("p1", room.solved("p1"))
    in_python = room.solved("moved")
    roster(room, ["moved,Invented,D,,r,"])
    room.run("release", "quiz")
    room.moved_to = read_record(room.course, "moved", "quiz")
    room.submit("moved", in_python)
    room.submit("s2", room.solved("s2", middle="middle <- max(salary)", slope="slope <- 'douze'"))
    return room


@pytest.fixture(scope="module")
def marks(mixed):
    return grade_cases(mixed, CASES)[0]


def test_each_gets_their_edition_with_the_same_data(mixed, marks):
    kernels = [mixed.notebook("release", id)["metadata"]["kernelspec"]["name"] for id in ("s1", "s2", "p1")]
    assert kernels == ["ir", "ir", "python3"]
    assert cell(mixed.notebook("release", "s1"), "slope")["source"] == "# Your answer\nslope <- NULL"
    handed_in = read_record(mixed.course, "moved", "quiz")
    assert (mixed.moved_to.kernel, handed_in.kernel) == ("r", "python")
    assert mixed.moved_to.draws == handed_in.draws


@pytest.mark.parametrize(
    "id", ["p1", "moved", "solved", "tidy", "grown", "stub_left", "damaged", "data_edited"]
)
def test_right_work_earns_every_point(marks, id):
    assert outcomes(marks[id]) == all_correct_but()
    assert marks[id].auto_score == FULL
    assert not any(verdict.follow_through for verdict in marks[id].questions.values())


def test_a_blank_notebook_earns_nothing(marks):
    assert set(outcomes(marks["blank"]).values()) == {"missing"}


@pytest.mark.parametrize(
    ("id", "name", "outcome", "said"),
    [
        ("known_mistake", "slope", "partial", ""),
        ("substituted", "slope", "error", "object 'salry' not found"),
        ("recycled", "line_risk", "wrong", "repeats the shorter one"),
        ("comma", "middle", "wrong", "R does not read `1,5`"),
        ("printed", "middle", "missing", "`middle <- ...`"),
        ("past_the_end", "middle", "wrong", "a position past the end"),
        ("only_cat", "fit_line", "wrong", "Printing the result is not enough"),
        ("quits", "middle", "error", "told R to quit"),
        ("endless", "middle", "timeout", "`while (TRUE) middle <- 1`"),
        ("crashes", "middle", "error", "crashed R"),
        ("no_package", "middle", "grader-error", ""),
    ],
)
def test_a_slip_costs_one_question_and_is_told_in_r(marks, id, name, outcome, said):
    assert outcomes(marks[id]) == all_correct_but(**{name: outcome})
    assert said in marks[id].questions[name].message


def test_later_answers_follow_through(marks):
    assert marks["known_mistake"].questions["slope"].mistake == "swapped_axes"
    for id in ("known_mistake", "substituted"):
        assert all(
            marks[id].questions[name].follow_through for name in ("intercept", "residuals", "line_risk")
        )


def test_what_we_cannot_judge_is_held(marks):
    assert 'install.packages("notinstalled")' in marks["no_package"].questions["middle"].held
    assert marks["in_python"].status == "grader-error"


def test_feedback_and_practice_are_in_r(mixed, marks):
    mixed.run("practice", "quiz", "--missed")
    mixed.run("feedback", "quiz", "--student", "s2")
    page = (mixed.course.folder("feedback", "s2", "quiz") / "quiz.html").read_text()
    assert '<span class="o">&lt;-</span>' in page
    assert "Retirez les guillemets" in page
    practice = json.loads((mixed.course.folder("practice", "s2", "quiz") / "quiz-practice.ipynb").read_text())
    assert practice["metadata"]["kernelspec"]["name"] == "ir"


def test_a_stock_kernel_checks_the_form(mixed, tmp_path, monkeypatch):
    spec = {
        "argv": ["R", "--slave", "-e", "IRkernel::main()", "--args", "{connection_file}"],
        "language": "R",
    }
    (tmp_path / "kernels/ir").mkdir(parents=True)
    (tmp_path / "kernels/ir/kernel.json").write_text(json.dumps(spec | {"display_name": "R"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    work = mixed.solved(
        "s2", middle="middle <- NULL", richer="richer <- 'down'\ngpa <- sort(gpa); residuals <- 0"
    )
    notebook = NotebookClient(nbformat.from_dict(work), resources={"metadata": {"path": tmp_path}}).execute()
    shown = {
        node.id: node.outputs[0].data["text/markdown"]
        for node in notebook.cells
        if node.id.endswith(("check", "summary"))
    }
    assert shown["fit_line-check"].startswith("✓ `fit_line` a la forme attendue")
    assert [id for id, text in shown.items() if "✗" in text] == [
        "middle-check",
        "richer-check",
        "notebook-summary",
    ]
    assert "`residuals` | ✓" in shown["notebook-summary"]
    assert "de l'énoncé\u00a0: `gpa`." in shown["notebook-summary"]


def test_without_r_its_submissions_are_held_and_the_others_graded(mixed, tmp_path, monkeypatch):
    room = copy_of(mixed, tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    room.run("grade", "quiz", "--force", "--student", "s2", "--student", "p1")
    found = {mark.student.id: mark for mark in read_marks(room.course, "quiz")}
    assert (found["s2"].status, found["p1"].auto_score) == ("grader-error", FULL)
    assert "riskgrader[r]" in found["s2"].result.problem
    room.edit("source/quiz/line.R", "median(salary)", "stats::median(salary)")
    assert "riskgrader[r]" in room.run("release", "quiz", status=1).err


def test_verify_runs_the_r_solution(empty, pool):
    (empty.root / "source/quiz/line.R").write_text(
        R_FILE.read_text().replace("mean(residuals^2)", "var(residuals)")
    )
    quiz = load_assignment(empty.root / "source/quiz")
    [failure] = verify(quiz, 0, pool, Limits(), kernels=["r"], images=False).failures.values()
    assert all(part in failure for part in ("source/quiz/line.R", "(en, R)", "line_risk"))


def test_practice_names_a_mistake_and_what_it_spoils(empty, run):
    shutil.copy(R_FILE, empty.root / "source/quiz/line.R")
    notebook = Practice(load_assignment(empty.root / "source/quiz"), b"secret").notebook(
        "one", "en", kernel="r"
    )
    given = [cell(notebook, id)["source"] for id in ("notebook-checker", "line-data-1")]
    replies = run(
        *given,
        "slope <- coef(lm(gpa ~ salary))[2]; check(slope)",
        "intercept <- mean(salary) - slope * mean(gpa); check('intercept')",
        "middle <- -median(salary); check(middle)",
    )
    swapped, built_on, negated = (reply.outputs[0]["text"] for reply in replies[2:])
    title = load_assignment(QUIZ).parts[0].templates["en"].mistake("slope", "swapped_axes").title
    assert swapped.startswith(f"✗ **{title}.**")
    assert "It builds on `slope`" in built_on
    assert "Wrong sign" in negated


def test_release_refuses_to_give_python_to_a_student_of_r_unless_told(empty):
    roster(empty, ["s1,Invented,A,,r,", "p1,Invented,C,,,"])
    assert "Python only" in empty.run("release", "quiz", status=1).err
    assert not empty.course.students_in("release", "quiz")
    empty.run("release", "quiz", "--kernel", "python")
    assert empty.notebook("release", "s1")["metadata"]["kernelspec"]["name"] == "python3"


def test_a_team_works_in_the_language_of_most(empty):
    shutil.copy(R_FILE, empty.root / "source/quiz/line.R")
    empty.edit("source/quiz/assignment.toml", "exercises", "teams = true\nexercises")
    roster(
        empty,
        [
            "a,Invented,A,,r,one",
            "b,Invented,B,,r,one",
            "c,Invented,C,,,one",
            "d,Invented,D,,r,two",
            "e,Invented,E,,,two",
        ],
    )
    orders = orders_for(empty.course, load_assignment(empty.root / "source/quiz"), None, False)
    assert {order.team.name: order.kernel for order in orders} == {"one": "r", "two": "python"}


def test_faults_of_the_roster_and_of_the_r_file_are_named(empty):
    (empty.root / "class.csv").write_text("id,kernel\ns1,julia")
    assert "Write python or r" in empty.run("roster", "class.csv", status=1).err
    path = empty.root / "source/quiz/line.R"
    path.write_text(R_FILE.read_text().replace("---- middle", "---- midle"))
    assert "`midle` is unknown" in empty.run("preview", "quiz", status=1).err
    path.write_text(R_FILE.read_text().partition("## ---- richer")[0])
    assert "`## ---- richer` is missing" in empty.run("preview", "quiz", status=1).err
    path.rename(path.with_suffix(".r")).write_text("library(dplyr)\n" + R_FILE.read_text())
    assert "above its first section" in empty.run("preview", "quiz", status=1).err


def test_a_record_from_before_r_is_in_python():
    old = {"format": 2, "assignment": "quiz", "student": "s1", "language": "en", "draws": {}}
    assert VARIANT.decode(json.dumps(old), "a record").kernel == "python"
