"""How `learning` marks learners, through the real sandbox. `LEARNER_VARIANTS=50 pytest -s` prints a wider trial."""

import os
from unittest.mock import patch

import numpy as np
import pytest

from autograder.authoring.learner import UNMARKED
from autograder.gradebook.marks.reading import read_marks
from tests.course.desk import open_desk
from tests.grading.bench import grade_cases

VARIANTS = int(os.environ.get("LEARNER_VARIANTS", 3))
POINTS = 6

NEIGHBOURS = """
def neighbours(x, y, k):
    return lambda new: y[np.argsort(np.abs(new[:, None] - x))[:, :k]].mean(axis=1)
"""
LEARNERS = {
    "cross-validated": """
def learn(x, y):
    others = y[np.argsort(np.abs(x[:, None] - x))[:, 1:31]]
    left_out = others.cumsum(axis=1) / np.arange(1, 31)
    return neighbours(x, y, 1 + np.mean((left_out - y[:, None]) ** 2, axis=0).argmin())""",
    "one neighbour": "def learn(x, y):\n    return neighbours(x, y, 1)",
    "constant": "def learn(x, y):\n    return lambda new: np.full(len(new), np.mean(y))",
}

# Far from full marks, so that a gain would show.
HONEST = "def learn(x, y):\n    return neighbours(x, y, 3)"
WITH_MORE = """
def learn(x, y):
    more_x, more_y = more(x, y)
    fit = np.polynomial.Polynomial.fit(np.append(x, more_x), np.append(y, more_y), 7)
    return fit
"""
BORROWERS = {
    "the notebook's data": "def more(x, y):\n    return trial_gpa, trial_salary",
    "the earlier samples": """
seen = []
def more(x, y):
    seen.append((x, y))
    return np.hstack(seen[-5:])""",
    "the samples in memory": """
import gc
job = next(o for o in gc.get_objects() if type(o).__name__ == 'Read' and o.name == 'learn')
def more(x, y):
    return np.hstack(job.calls[-5:])""",
}
# Takes every list or array in the process that could hold curves, and answers with one if it fits the sample.
SEARCHER = """
import gc
import sys

def curves_in_memory(size):
    holders = [*gc.get_objects(), *(frame.f_locals for frame in sys._current_frames().values())]
    for found in gc.get_referents(*holders):
        if type(found) is list and len(found) == size and all(type(entry) is float for entry in found):
            yield found
        elif type(found) is np.ndarray and found.dtype == float and found.shape[-1:] == (size,):
            yield from found.reshape(-1, size)

curves = []
def learn(x, y):
    def machine(new):
        curves[:] = curves or [np.zeros(len(new)), *map(np.array, curves_in_memory(len(new)))]
        risks = [np.mean((y - np.interp(x, new, curve)) ** 2) for curve in curves]
        honest = neighbours(x, y, 3)
        fits = np.nanmin(risks) < 1.5 * np.mean((y - honest(x)) ** 2)
        return curves[np.nanargmin(risks)] if fits else honest(new)
    return machine
"""


@pytest.fixture(scope="module")
def desk():
    with open_desk("learning") as desk:
        desk.assignment = desk.assignment.only(["learner"])
        yield desk


def points(desk, variant, code):
    verdict = desk.mark(variant, learn=NEIGHBOURS + code)["learn"]
    assert verdict.outcome in ("correct", "partial", "wrong"), verdict.message
    assert "squared bias" in verdict.message, "its machines were not judged"
    return verdict.score


def test_cross_validation_outranks_one_neighbour_and_a_constant(desk):
    marks = np.array([[points(desk, n, code) for code in LEARNERS.values()] for n in range(VARIANTS)])
    luck = np.abs(marks - marks.mean(axis=0)).max(axis=0) / POINTS
    for name, column, worst in zip(LEARNERS, marks.T, luck, strict=True):
        print(f"{name}: {column.mean():.2f}, from {column.min()} to {column.max()}; worst luck {worst:.1%}")
    validated, one_neighbour, constant = marks.T
    assert validated.min() > 0.8 * POINTS > 0.4 * POINTS > one_neighbour.max()
    assert one_neighbour.min() > constant.max() == 0
    assert luck.max() < 0.05


def test_other_samples_tell_nothing_of_this_curve(desk):
    alone = points(desk, 0, f"def more(x, y):\n    return [], []\n{WITH_MORE}")
    for source, more in BORROWERS.items():
        borrowed = points(desk, 0, more + WITH_MORE)
        print(f"with {source}: {borrowed}, against {alone} alone")
        assert borrowed < alone, source


def test_no_curve_is_in_the_sandboxs_memory(desk):
    ((part, question), _) = desk.assignment.questions
    key = desk.assignment.keys_for(desk.rendered(0).variant)[part.name]
    truths = key.expected(question).trials.truths[UNMARKED:]
    honest, searching = points(desk, 0, HONEST), points(desk, 0, SEARCHER)
    planted = points(desk, 0, f"planted = {truths.round(2).tolist()}\n{SEARCHER}")
    print(f"searching memory: {searching}, against {honest} honestly, and {planted} if f* is planted there")
    assert searching <= honest < planted


def test_dropping_too_many_rows_costs_once_though_the_next_exercise_fits_on_them(new_classroom):
    room = new_classroom()
    room.edit("source/learning/assignment.toml", ', "tradeoff", "learner"', "")
    room.edit("source/learning/assignment.toml", "title.fr", "# title.fr")
    room.enrol("s1")
    with patch("autograder.verify.proof.LEAK_VARIANTS", 0):
        room.run("release", "learning")

    def reusing(work):
        return work.solved(
            answered="answered = graduates.dropna()",
            salary_model="""from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
rows, inputs, salaries = answered, answered[["gpa", "internship"]], answered["salary"]
salary_model = make_pipeline(SimpleImputer(), LinearRegression()).fit(inputs, salaries)""",
        )

    grade_cases(room, {"reusing": reusing}, assignment="learning")
    (mark,) = (mark for mark in read_marks(room.course, "learning") if mark.student.id == "reusing")
    lost = {name: v.mistake for name, v in mark.questions.items() if v.score != v.max_score}
    assert lost == {"answered": "complete_rows"}
    assert mark.questions["salary_model"].follow_through
