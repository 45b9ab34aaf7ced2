"""Follow-through by substitution, and the causes named for a beginner's functions."""

import json
import shutil
from pathlib import Path

import pytest

from autograder.grading.submissions import submission_of
from autograder.grading.templated.grader import TemplatedGrader
from autograder.model.variant import read_record
from autograder.sandbox import Pool
from tests.grading.bench import grade_cases

MEAN = "mean_mark = average(marks)"
# Each case: its answers, and all the questions that it loses.
SLIPS = {
    "zero": ({"mean_mark": "mean_mark = 0", "gaps": "gaps = marks - mean_mark"}, {"mean_mark"}),
    "crash": ({"mean_mark": "mean_mark = marks.man()"}, {"mean_mark"}),
    "exit": ({"mean_mark": "import os\nos._exit(1)\nmean_mark = 3"}, {"mean_mark"}),
    "hang": ({"mean_mark": "m = 0\nwhile m >= 0:\n    m = 1\nmean_mark = m"}, {"mean_mark"}),
    "no-parse": (
        {"mean_mark": "n = len(marks)\nmean_mark = sum(marks / n", "variance": "variance = sum(gaps**2) / n"},
        {"mean_mark"},
    ),
    "printed": ({"mean_mark": "print(marks.mean())"}, {"mean_mark"}),
    "function": ({"average": "def average(values):\n    return sum(values)", "mean_mark": MEAN}, {"average"}),
    "function-prints": ({"average": "def average(values):\n    print(1)", "mean_mark": MEAN}, {"average"}),
    "copied-variable": (
        {"mean_mark": "m = marks ^ 2\nmean_mark = float(m)", "gaps": "gaps = marks - m"},
        {"mean_mark"},
    ),
    "working-variable": (
        {"variance": "s = gaps * 2\nvariance = s.mean()", "fourth": "fourth = np.mean(s**2)"},
        {"variance"},
    ),
    "own-slip-too": (
        {"mean_mark": "mean_mark = 1 / 0", "gaps": "gaps = marks + mean_mark"},
        {"mean_mark", "gaps"},
    ),
    "own-crash-too": (
        {"gaps": "gaps = 1 / 0", "fourth": "print(gapz)\nfourth = np.mean(gaps**4)"},
        {"gaps", "fourth"},
    ),
    "blank": ({"gaps": "gaps = ..."}, {"gaps", "variance", "fourth"}),
    "none": ({"gaps": "gaps = None"}, {"gaps", "variance", "fourth"}),
    "stub-function": (
        {"average": "def average(values):\n    pass", "mean_mark": MEAN},
        {"average", "mean_mark"},
    ),
    "typed": ({"gaps": "gaps = 0 * marks", "variance": "variance = 0"}, {"gaps", "variance"}),
    "entry-repeated": (
        {"gaps": "gaps = 0 * marks", "first_gap": "first_gap = gaps[0]"},
        {"gaps", "first_gap"},
    ),
    "answers-repeated": (
        {
            "mean_mark": "mean_mark = 1 / 0",
            "variance": "variance = 0",
            "both": "both = [mean_mark, variance]",
        },
        {"mean_mark", "variance", "both"},
    ),
    "function-repeated": (
        {
            "average": "def average(values):\n    return 0",
            "centre": "def centre(values):\n    return average(values)",
        },
        {"average", "centre"},
    ),
    "second-guess": (
        {"variance": "variance = 0", "trend": "trend = 'up' if variance == 0 else 'down'"},
        {"variance", "trend"},
    ),
    "vouching": (
        {"mean_mark": "gaps = marks\nmean_mark = marks[0] - gaps[0]", "gaps": "gaps = 2 * marks"},
        {"mean_mark", "gaps"},
    ),
    "telling": (
        {
            "gaps": "gaps = 1 / 0",
            "variance": "print('SAW', gaps)\nraise ValueError(f'SAW {gaps}')\nvariance = 1",
        },
        {"gaps", "variance"},
    ),
}

EACH, SOME, SOMETIMES = "wrong on each", "right on only", "on some inputs, and nothing (`None`) on others"
NEVER, PRINTS, ALWAYS = "no such line", "Printing the result is not enough", "is itself `None`"
LOOP = "for i, v in enumerate(values):\n        "
# The function, its body, and what is true of it.
FUNCTIONS = [
    ("search", LOOP + "if x <= v:\n            return i", SOMETIMES),
    ("search", LOOP + "print(v)\n        if x <= v:\n            return i", SOMETIMES),
    ("search", LOOP + "if x <= v:\n            print(i)", PRINTS),
    ("search", LOOP + "if x <= v:\n            place = i", NEVER),
    ("search", LOOP + "return i if x <= v else i + 1", SOMETIMES),
    ("search", LOOP + "if x == v:\n            return i", ALWAYS),
    ("search", "return sum(v < x for v in values) if values else None", SOMETIMES),
    ("search", "return 0", SOME),
    ("search", "return -1", EACH),
    ("search", "return len(values)", SOME),
    ("search", "return [x]", SOME),
    ("search", "return values[0] < x", "IndexError"),
    ("distinct", "return set(values)", "should return 3 numbers"),
    ("distinct", "return sorted(set(values))", SOME),
    ("distinct", "return values", "should return 3 numbers"),
    ("distinct", "return values[:3]", "should return one number"),
    ("distinct", "for v in values:\n        if values.count(v) > 1:\n            values.remove(v)", NEVER),
    ("distinct", "return print(list(dict.fromkeys(values)))", PRINTS),
    ("distinct", "seen = []\n    return [seen.append(v) for v in values]", "a list that holds `None`"),
    ("top", "return values.sort()", ALWAYS),
    ("top", "values.sort(reverse=True)", NEVER),
    ("top", "return sorted(values)[:k]", EACH),
    ("top", "return values.sort()[:k]", "TypeError"),
    ("top", "return [max(values)]", "should return 2 numbers"),
    ("once", "return -(months.count(month) == 1)", "should return `True` or `False`"),
    ("once", "return 100 * (months.count(month) == 1)", "should return `True` or `False`"),
    ("once", "return False", SOME),
    ("once", "return 'True'", "should return `True` or `False`"),
    ("once", "if months.count(month) == 1:\n        return True", SOMETIMES),
    ("once", "return months.count(month) != 1", EACH),
]
NAMED = {
    "sign": {"average": "def average(values):\n    return -sum(values) / len(values)"},
    "too_few_digits": {"centre": "def centre(values):\n    return round(sum(values) / len(values))"},
    None: {"centre": "def centre(values):\n    return len(values) * 3 - 4"},  # 2 and 5, for 1.5 and 5.33
}
ARGUMENTS = {"search": "x, values", "distinct": "values", "top": "values, k", "once": "month, months"}
ANSWERS = (
    {name: answers for name, (answers, _) in SLIPS.items()}
    | {f"f{n}": {f: f"def {f}({ARGUMENTS[f]}):\n    {body}"} for n, (f, body, _) in enumerate(FUNCTIONS)}
    | {f"named-{slip}".lower(): answers for slip, answers in NAMED.items()}
    | {"sorted-in-place": {"gaps": "gaps = list(marks).sort()\nprint(gaps)"}}
)


@pytest.fixture(scope="module")
def graded(new_classroom):
    room = new_classroom()
    shutil.copytree(Path(__file__).with_name("basics"), room.root / "source" / "basics")
    (room.root / "riskgrader.toml").write_text('timezone = "Europe/Paris"\n[limits]\ncell_seconds = 1\n')
    room.enrol("s1")
    room.run("release", "basics")
    cases = {name: lambda work, answers=answers: work.solved(**answers) for name, answers in ANSWERS.items()}
    return room, grade_cases(room, cases, "--jobs", "1", assignment="basics")[0]


@pytest.mark.parametrize("case", SLIPS)
def test_a_slip_costs_once_and_nothing_is_earned_without_method(graded, case):
    verdicts = graded[1][case].questions
    assert {name for name, verdict in verdicts.items() if verdict.score != 1} == SLIPS[case][1]


def test_the_student_is_told_which_answer_was_put_right(graded):
    verdict = graded[1]["function"].questions["mean_mark"]
    assert verdict.follow_through
    assert "with `average` put right" in verdict.message


@pytest.mark.parametrize("case", ["crash", "telling"])
def test_no_right_value_reaches_the_student(graded, case):
    room, marks = graded
    data = read_record(room.course, case, "basics").draws["marks"].data["marks"]
    gap = f"{abs(data[1] - sum(data) / len(data)):.7f}"[:-2]
    seen = [(verdict.message, verdict.value) for verdict in marks[case].questions.values()]
    assert gap not in json.dumps([seen, room.notebook("autograded", case, "basics")])
    kept = [path.read_bytes() for path in (room.root / ".runs/basics/further").glob(f"*/{case}")]
    assert kept
    assert not any(b"SAW" in run for run in kept)


def test_regrade_runs_no_code_and_changes_nothing(graded, monkeypatch):
    room, jobs = graded[0], []
    notebooks = {path: path.read_bytes() for path in room.root.glob("autograded/*/basics/*")}
    before = room.export("basics")
    monkeypatch.setattr(Pool, "submit", lambda pool, job: jobs.append(job))
    room.run("regrade", "basics", "--apply", "--jobs", "1")
    assert (jobs, room.export("basics")) == ([], before)
    assert {path: path.read_bytes() for path in notebooks} == notebooks


@pytest.mark.parametrize("number", range(len(FUNCTIONS)))
def test_what_is_said_of_a_wrong_function_is_true(graded, number):
    name, _, truth = FUNCTIONS[number]
    verdict = graded[1][f"f{number}"].questions[name]
    assert (verdict.score, verdict.mistake) == (0, None)
    assert truth in verdict.message


@pytest.mark.parametrize("slip", NAMED)
def test_a_common_slip_is_named_only_on_evidence(graded, slip):
    [name] = NAMED[slip]
    verdict = graded[1][f"named-{slip}".lower()].questions[name]
    assert (verdict.outcome, verdict.mistake) == ("wrong", slip)


def test_none_that_was_assigned_is_not_called_a_blank_or_a_print(graded):
    assert "`gaps` is `None`" in graded[1]["sorted-in-place"].questions["gaps"].message


def test_one_submission_on_its_own_gets_the_same_mark(graded):
    """As on Gradescope."""
    room, marks = graded
    submission = submission_of(room.course, "basics", "working-variable")
    with Pool(1, confined=False) as pool:
        task = TemplatedGrader(room.course, "basics").start(submission, None)
        result, _ = task.carry_out(lambda job: pool.submit(job).result())
    assert result.questions["fourth"].follow_through
    assert sum(verdict.score for verdict in result.questions.values()) == marks["working-variable"].score
