"""Every kind of answer through the real commands, on the invented sheet in survey/."""

import json
import re
import shutil
from unittest.mock import patch

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.marks.reading import read_marks
from autograder.model.variant import read_record
from autograder.practice.notebook import Practice
from autograder.reports.feedback_page import Extras, feedback_page
from tests.classroom import REPOSITORY, Classroom, cell
from tests.grading.bench import grade_cases
from tests.kinds.test_contract import printed

SURVEY = REPOSITORY / "tests" / "kinds" / "survey"
NEIGHBOUR = "def learn(x, y):\n    return lambda new: y[np.abs(new[:, None] - x).argmin(axis=1)]"
# Finds every sample of the job in its own process, and fits on them all.
POOLING = """import gc
(job,) = [o for o in gc.get_objects() if type(o).__name__ == 'Read' and o.name == 'learn'][:1]
everything = np.polynomial.Polynomial.fit(*(np.concatenate(side) for side in zip(*job.calls)), 6)
def learn(x, y):
    return everything"""
FIT = "from sklearn.linear_model import LinearRegression\nline = LinearRegression()"
CASES = {
    "otherwise": {
        "known": "known = people[people.score.notna()].sort_values('age').reset_index(drop=True)",
        "means": "table = known.groupby('town').score.mean()\nmeans = table.sort_values().reset_index()",
        "best": "best = table.idxmax().upper()",
        "line": "line = np.poly1d(np.polyfit(known.hours, known.score, 1))",
        "at_five": "at_five = line(5)",
        "picture": "picture = plt.plot(people.hours, people.age, 'o')\nplt.xlabel('Hours of work')\nplt.show()",
        "learn": NEIGHBOUR,
    },
    "filled": {"known": "known = people.fillna(0)", "learn": POOLING},
    "slips": {
        "known": "known = people.dropna().copy()\nknown.loc[known.index[2], 'age'] = 7",
        "means": "means = known.pivot_table('score', 'town')",
        "years": "def total(ages):\n    return sum(age for age in ages)\nyears = total(people.age)",
        "line": f"{FIT}.fit(known[['hours', 'age']], known.score)",
        "picture": "picture = plt.scatter(people.hours, people.age)",
        "shrunk": "from sympy import Symbol\nshrunk = -1 / (1 + Symbol('s'))",
        "around": "around = (0, people.age.sort_values().iloc[11])",
        "pairs": "def pairs(table):\n    return list(zip(table.town, table.age + 1))",
        "learn": "def learn(x, y):\n    return np.poly1d(np.polyfit(x, y, 2))",
    },
    "edits": {
        "known": "known = people.copy()",
        "means": "means = known.groupby('town')['hours'].mean()",
        "learn": "def learn(x, y):\n    return lambda new: __import__('polars').Series(new)",
    },
    "broken": {
        "known": "known = people.dropna(axis=2)",
        "picture": "plt.scatter(people.hours, people.age)\nplt.show()\npicture = plt.gcf()",
        "around": "around = (13, 60)",
        "learn": "def learn(x, y):\n    return lambda new: y[new]",
    },
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("survey"))
    room.run("init", ".")
    (room.root / ".secret").write_text("a secret for tests")
    shutil.copytree(SURVEY, room.root / "source" / "survey")
    room.edit("source/survey/assignment.toml", "title.fr", "# title.fr")  # practice tries the French
    room.enrol("s1")
    with patch("autograder.verify.proof.LEAK_VARIANTS", 1):
        room.run("release", "survey")  # which verifies it
    grade_cases(
        room,
        {name: lambda work, answers=answers: work.solved(**answers) for name, answers in CASES.items()},
        assignment="survey",
    )
    return room


@pytest.fixture(scope="module")
def verdicts(room):
    return {mark.student.id: mark.questions for mark in read_marks(room.course, "survey")}


def test_other_right_ways_earn_every_point(verdicts):
    lost = {name: v.message for name, v in verdicts["otherwise"].items() if v.score != v.max_score}
    assert list(lost) == ["learn"], lost


def test_a_mistake_in_a_table_is_named_and_later_answers_follow_from_it(verdicts):
    filled = verdicts["filled"]
    assert (filled["known"].mistake, filled["known"].score) == ("filled", 0.5)
    assert "You found `pd.DataFrame({'town': [" in filled["known"].message
    for name in ("means", "line", "at_five"):
        assert (filled[name].outcome, filled[name].follow_through) == ("correct", True), name


def test_a_crash_costs_later_tables_and_models_nothing(verdicts):
    broken = verdicts["broken"]
    assert broken["known"].outcome == "error"
    assert [broken[name].score for name in ("means", "best", "line", "at_five")] == [1, 1, 1, 1]


def test_feedback_names_the_cell_and_not_its_right_value(verdicts):
    first, table = verdicts["slips"]["known"].message.split("\n\n")
    assert re.fullmatch(
        r"In row `\d+`, column `age`, `known` has `7`, .* Cells that differ: 1 of 80\.", first
    )
    assert table.startswith("|  | `town` | `hours` | `score` | `age` |")


def test_each_slip_is_told_and_costs_what_it_should(verdicts):
    expected = {
        ("slips", "means"): (0, "asks you to use `groupby`"),
        ("slips", "years"): (0, "has a loop"),
        ("slips", "line"): (0, "Leave out the age"),
        ("slips", "at_five"): (1, "with `line` put right"),
        ("slips", "picture"): (1.5, "horizontal axis lacks the label"),
        ("slips", "shrunk"): (0, "`-1/(1 + s)` has the wrong sign"),
        ("slips", "pairs"): (0, "`pairs(…)[0][1]` is"),
        ("broken", "picture"): (0, "before `plt.show()`"),
        ("broken", "learn"): (0, "stops with `IndexError"),
    }
    for (student, name), (score, words) in expected.items():
        assert (verdicts[student][name].score, words in verdicts[student][name].message) == (score, True), (
            verdicts[student][name].message
        )


def test_an_authors_check_gives_a_share_and_its_crash_holds_the_question(room, verdicts):
    variant = read_record(room.course, "s1", "survey")
    ages = np.sort(
        load_assignment(room.course.source("survey")).keys_for(variant)["survey"].data["people"].age
    )
    share = np.mean(ages <= ages[11])
    assert verdicts["slips"]["around"].score == pytest.approx(2 * share)
    assert verdicts["slips"]["around"].message == f"It holds {share:.0%} of them."
    assert (verdicts["broken"]["around"].outcome, verdicts["broken"]["around"].score) == (
        "grader-error",
        None,
    )


def test_a_learner_gains_nothing_from_the_other_samples(verdicts):
    assert "Smooth more" in verdicts["otherwise"]["learn"].message
    assert verdicts["otherwise"]["learn"].mistake == "memorises"
    assert "Let it bend more" in verdicts["slips"]["learn"].message
    assert 0 < verdicts["otherwise"]["learn"].score < 2
    assert verdicts["filled"]["learn"].outcome in ("wrong", "partial")
    assert verdicts["filled"]["learn"].score <= 0.2


def test_a_package_that_only_the_predictions_need_holds_the_answer(verdicts):
    assert (verdicts["edits"]["learn"].score, "polars" in verdicts["edits"]["learn"].held) == (None, True)


def test_a_slip_on_a_table_is_repaired_even_after_another(room):
    room.run("feedback", "survey", "--student", "edits")
    answers = room.export("survey")["edits"]["questions"]
    assert (answers["known"]["cause"], "dropna()" in answers["known"]["repaired"]) == ("missing_values", True)
    assert answers["means"]["repaired"] == """means = known.groupby('town')["score"].mean()"""


def test_the_marker_sees_the_figure_and_the_student_their_machine(room, verdicts):
    outputs = cell(room.notebook("autograded", "slips", "survey"), "picture")["outputs"]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    (mark,) = (mark for mark in read_marks(room.course, "survey") if mark.student.id == "otherwise")
    page = feedback_page(room.course, "survey", mark, "", Extras())
    assert re.search(r'<path class="dashed" d="M44\.0 [\d.]+(L[\d.]+ [\d.]+){63}"', page)
    assert "the noise R* (1)" in page


def said_by(notebook, check, answers, names):
    """After running the notebook's code, as a student's kernel would."""
    shell = InteractiveShell()
    for node in json.loads(json.dumps(notebook))["cells"]:
        if node["cell_type"] == "code" and not node["source"].startswith(check):
            shell.run_cell(answers.get(node["id"], node["source"]), store_history=True)
    return {name: printed(shell.user_ns[check], name) for name in names}


def test_the_notebook_tells_of_a_forbidden_loop_and_of_nothing_hidden(room, verdicts):
    answers = CASES["slips"] | {"picture": "", "learn": CASES["broken"]["learn"]}
    released = room.notebook("release", "s1", "survey")
    said = said_by(released, "check_form", answers, ["years", "means", "learn", "line", "pairs"])
    for name, student in (("years", "slips"), ("means", "slips"), ("learn", "broken")):
        assert said[name] == f"✗ {verdicts[student][name].message}"
    assert (said["line"][0], said["pairs"][0]) == ("✓", "✓")
    assert cell(released, "notebook-checker")["source"].count("'call': '(np.array(") == 1


@patch("autograder.practice.notebook.COMPARED_VARIANTS", 2)
def test_practice_judges_all_but_the_authors_own_check():
    practice = Practice(load_assignment(SURVEY), b"secret").notebook("one", "fr")
    answers = CASES["slips"] | {"picture": "", "line": f"{FIT}.fit(known[['hours']], known.score)"}
    said = said_by(practice, "check", answers, ["known", "line", "around", "learn"])
    assert "colonne `age`" in said["known"]
    assert said["line"] == "✓ `line` est juste."
    assert "qu'à la correction" in said["around"]
    assert re.search(r"Cela vaut \d+\xa0% des points", said["learn"])
    assert "the author's slip" not in json.dumps(practice)


LEAKY = """from autograder import Exact, Exercise
exercise = Exercise()
exercise.data()(lambda rng: {"n": rng.integers(100, 900)})

@exercise.derived
def town(n):
    return ["Albi", "Brest", "Caen", "Dax"][n % 4]

@exercise.question(1, "named = ['Albi', 'Brest', 'Caen', 'Dax'][n % 4]")
def named(town):
    return town

@exercise.question(1, "parts = {'third': n / 3}")
def parts(n):
    return {"third": n / 3}

@exercise.question(1, "square = n**2")
def square(n):
    return Exact(n**2)
"""


def test_verify_finds_a_text_or_an_entry_that_leaks_and_a_count_not_said_to_be_exact(room):
    folder = room.root / "source" / "leaky"
    folder.mkdir()
    (folder / "assignment.toml").write_text('title.en = "Leaky"\nexercises = ["all"]')
    (folder / "all.py").write_text(LEAKY)
    (folder / "all.en.md").write_text(
        "::: data\n::: question named | A\nAlbi, Brest, Caen or Dax?\nThink of << town >>.\n"
        "::: question parts | B\nAbout << n / 3 >>.\n::: question square | C\nSquare it."
    )
    ran = room.run("verify", "leaky", "--variants", 1, status=1)
    found = re.findall(r"all\.en\.md, line (\d+): .*?(answer to \w+|must be exact)", ran.out + ran.err)
    assert sorted(found) == [("4", "answer to named"), ("6", "answer to parts"), ("7", "must be exact")]
