"""`feedback` names the true cause of a slip that no author foresaw. One invented student makes each slip."""

import ast
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import delete

from autograder.gradebook.database import transaction
from autograder.gradebook.tables import explanation
from autograder.model.variant import read_record, record_path
from tests.explaining.lists.lists import HIDDEN

RANK = "def rank(value, ordered):\n"
SCAN = RANK + "    for i in range(len(ordered)):\n        if value <= ordered[i]:\n            return i\n"
# By student: the question, their code, and the slip that they made.
REPAIRABLE = {
    "caret": ("area", "area = side ^ 2", "caret"),
    "doubled": ("area", "area = side * 2", "power"),
    "unparsed": ("mean_weight", "mean_weight = np.mean(weights", "unbalanced"),
    "misspelt": ("mean_weight", "mean_weight = np.mean(wieghts)", "misspelt"),
    "other-data": (
        "mean_weight",
        "# première idée\nmean_weight = prices.mean()\nprint(mean_weight)",
        "other_data",
    ),
    "bound": (
        "mean_weight",
        "s = 0\nfor i in range(1, 5):\n    s += weights[i]\nmean_weight = s / 5",
        "position",
    ),
    "reset": (
        "mean_weight",
        "for w in weights:\n    s = 0\n    s += w\nmean_weight = s / 5",
        "reset_in_loop",
    ),
    "copied": ("area", "area = 4 + side", "operator"),  # 4 is their own side
    "order": ("totals", "totals = [weights.max(), weights.min(), weights.sum()]", "order_of_results"),
    "twice": ("totals", "totals = [weights.argmin(), weights.argmax(), weights.sum()]", "position_or_value"),
    "falls-off": ("rank", SCAN, "falls_off"),
    "early": ("rank", SCAN + "        return len(ordered)", "return_in_loop"),
    "tie": ("rank", SCAN.replace("<=", "<") + "    return len(ordered)", "borderline"),
    "global": (
        "rank",
        RANK + "    return sum(1 for entry in weights if entry < value)",
        "global_in_function",
    ),
    "endless": (
        "rank",
        RANK + "    i = 0\n    while i < len(ordered) and ordered[i] < value:\n        i + 1\n    return i",
        "result_dropped",
    ),
}
OTHERS = {
    "vanishing": ("area", "area = side**2 + (1 + 1 / side) ** 30"),
    # The textbook's side is 4, and 2**4 is 4**2. Exchanging these two mends nothing.
    "coincidence": ("area", "area = side ** 0.5 * 2 + side + 7.25"),
    "entry": ("totals", "totals = [weights.min(), 3 * np.log(weights).std() ** 0.3, weights.sum()]"),
    "typed": ("mean_weight", "mean_weight = 19.3"),
    "concept": ("rank", RANK + "    return hash((value, len(ordered))) % 7 + 10"),
    "raises": ("totals", "totals = {}['lightest'] + {}['heaviest'] + weights"),
    "stubborn": (
        "mean_weight",
        "import signal\nsignal.signal(signal.SIGVTALRM, signal.SIG_IGN)\nmean_weight = 1 + weights[0] ** 3\n"
        "while mean_weight < 2:\n    try:\n        while True: pass\n    except BaseException: pass",
    ),
}


@pytest.fixture(scope="module")
def room(new_classroom):
    room = new_classroom()
    shutil.copytree(Path(__file__).with_name("lists"), room.root / "source" / "lists")
    (room.root / "riskgrader.toml").write_text("[limits]\ncell_seconds = 1\n")
    cases = {student: case[:2] for student, case in (REPAIRABLE | OTHERS).items()}
    room.run("release", "lists", "--student", "textbook")
    cases["spoiler"] = ("area", "weights = weights + side\narea = side**2")
    room.enrol(*cases)
    record = record_path(room.course, "textbook", "lists").read_text()
    for student, (question, code) in cases.items():
        path = record_path(room.course, student, "lists")
        path.parent.mkdir(parents=True)
        path.write_text(record.replace('"student": "textbook"', f'"student": "{student}"'))
        room.submit(student, room.solved("textbook", "lists", **{question: code}), "lists")
    room.run("grade", "lists")
    room.before = room.export("lists")
    room.run("feedback", "lists")
    room.after = room.export("lists")
    return room


def answer_of(room, student):
    return room.after[student]["questions"][(REPAIRABLE | OTHERS)[student][0]]


@pytest.mark.parametrize("student", REPAIRABLE)
def test_the_cause_is_named_and_the_repair_is_right_on_data_of_our_own(room, student):
    question, code, slip = REPAIRABLE[student]
    answer = answer_of(room, student)
    assert answer["cause"] == slip
    variables = {"np": np, "side": 7, "weights": np.array([5, 2, 9, 1, 8.0]), "prices": np.ones(5)}
    exec(answer["repaired"].replace("4", "7"), variables)
    if question == "rank":
        assert [variables["rank"](value, [2, 4, 4, 9]) for value in (1, 4, 5, 10)] == [0, 1, 3, 4]
    else:
        assert variables[question] == {"area": 49, "totals": [1, 9, 25], "mean_weight": 5}[question]
    assert all(line in answer["repaired"] for line in code.split("\n") if line.startswith(("#", "print")))


def test_the_line_is_named_and_general_advice_goes(room):
    message = answer_of(room, "bound")["message"]
    assert "Line 2 (`for i in range(1, 5):`)" in message
    assert "one step at a time" in room.before["bound"]["questions"]["mean_weight"]["message"]
    assert "one step at a time" not in message


def test_an_edit_that_is_right_only_by_luck_is_no_repair(room):
    assert "repaired" not in answer_of(room, "coincidence")
    # Without its brackets the term is tiny, and just as wrong.
    assert answer_of(room, "vanishing")["repaired"] == "area = side**2"


def test_right_code_on_data_that_an_earlier_answer_changed_is_not_blamed(room):
    answer = room.after["spoiler"]["questions"]["mean_weight"]
    assert (answer["cause"], "repaired" in answer) == ("overwritten_data", False)


def test_without_an_edit_the_message_is_still_particular(room):
    assert "entry 2 is wrong" in answer_of(room, "entry")["message"]
    assert "no entry or column labelled `'lightest'`" in answer_of(room, "raises")["message"]
    assert [answer_of(room, student)["cause"] for student in ("entry", "raises")] == [
        "wrong_entries",
        "no_key",
    ]


def test_a_typed_number_is_traced_to_a_slip_in_the_worked_solution(room):
    assert sum(read_record(room.course, "typed", "lists").draws["lists"].data["weights"]) == pytest.approx(
        19.3
    )
    assert answer_of(room, "typed")["cause"] == "sum_or_mean"
    assert "repaired" not in answer_of(room, "typed")


@pytest.mark.parametrize("student", ["falls-off", "early", "tie", "global", "concept"])
def test_a_wrong_function_is_shown_a_small_input_on_which_it_does_fail(room, student):
    message = answer_of(room, student)["message"]
    value, ordered = ast.literal_eval(re.search(r"yourself: `rank(\(.*?\))`", message)[1])
    assert (value, ordered) not in HIDDEN
    assert len(ordered) <= 2
    assert ordered == sorted(ordered)
    variables = {"weights": [3.1, 1.2, 7.9, 4.4, 2.7]}
    exec((REPAIRABLE | OTHERS)[student][1], variables)
    right = len([entry for entry in ordered if entry < value])
    assert variables["rank"](value, ordered) != right
    assert f"should give `{right}`" in message


def test_explaining_changes_no_mark_and_adds_nothing_to_a_right_answer(room):
    for student, mark in room.after.items():
        for name, answer in mark["questions"].items():
            before = room.before[student]["questions"][name]
            assert "cause" not in before
            assert (answer["outcome"], answer["score"]) == (before["outcome"], before["score"])
            assert answer == before or answer["score"] < answer["max_score"]


def test_code_that_fights_the_search_only_loses_its_own_explanation(room):
    assert "repaired" not in answer_of(room, "stubborn")


def test_the_search_finds_the_same_again(room):
    with transaction(room.course, write=True) as db:
        db.execute(delete(explanation).where(explanation.c.student.in_(["twice", "early", "entry"])))
    assert "cause" not in room.export("lists")["twice"]["questions"]["totals"]
    room.run("feedback", "lists", "--jobs", "1")
    assert room.export("lists") == room.after
