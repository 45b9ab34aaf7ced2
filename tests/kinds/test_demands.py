"""Calls and loops that a question requires or forbids, and solutions that are kept as functions."""

import math
import statistics as stats

import pytest

import reference
from autograder.authoring.demands import Demands
from autograder.authoring.solution import solution_text

# Each is a notebook's cells, and whether `it` comes from what is named.
CASES = [
    ("np.polyfit", ["it = np.polyfit(x, y, 1)[0]"], True),
    ("np.polyfit", ["import numpy as n", "it = n.polyfit(x, y, 1)"], True),
    ("np.polyfit", ["from numpy import polyfit as fit", "b = fit(x, y, 1)", "it = b[0]"], True),
    ("np.polyfit", ["from numpy import *\nit = polyfit(x, y, 1)"], True),
    ("np.polyfit", ["lib = np\nfit = lib.polyfit\nit = fit(x, y, 1)"], True),
    ("np.polyfit", ["it = getattr(np, 'polyfit')(x, y, 1)"], True),
    ("polyfit", ["def it(x):\n    return helper(x)", "helper = lambda x: np.polyfit(x, x, 1)"], True),
    ("polyfit", ["%matplotlib inline\nit = []\nit.append(np.polyfit(x, y, 1))"], True),
    ("polyfit", ["it = sxy / sxx\nprint(np.polyfit(x, y, 1), it)"], False),
    ("polyfit", ["it = np.polyfit(x, y, 1)", "it = sxy / sxx"], False),
    ("polyfit", ["def polyfit(x):\n    return x\nit = polyfit(x)"], False),
    ("polyfit", ["earlier = np.polyfit(x, y, 1)", "it = 2 * earlier"], False),
    ("polyfit", ["b = np.polyfit(x, y, 1)\ndef it(b):\n    return b  # no polyfit"], False),
    ("np.mean", ["import statistics\nit = statistics.mean(x)"], False),
    ("mean", ["it = table.groupby('a').agg('mean')"], True),
    ("sum", ["it = sum(x)"], True),
    (
        "sklearn",
        ["from sklearn.linear_model import Ridge\nmodel = Ridge()\nmodel.fit(x, y)\nit = model.coef_"],
        True,
    ),
    ("sklearn", ["from sklearn.linear_model import Ridge\nit = x @ y"], False),
    ("loop", ["it = 0\nfor value in x:\n    it += value"], True),
    ("loop", ["it = sum(v for v in x)"], True),
    ("loop", ["def fill(out):\n    while not out:\n        out.append(1)", "it = []\nfill(it)"], True),
    ("loop", ["it = x.sum()\nfor value in x:\n    print(value, it)"], False),
    ("loop", ["for value in x:\n    plt.plot(value)", "it = np.sum(x)"], False),
]


@pytest.mark.parametrize(("call", "cells", "used"), CASES)
def test_only_the_code_behind_the_answer_counts(call, cells, used):
    assert bool(Demands([], [call], ["earlier"]).breach(cells, "it")) == used
    assert bool(Demands([call], [], ["earlier"]).breach(cells, "it")) != used


def test_a_doubt_goes_to_the_student():
    assert Demands(["scatter"], [], []).breach(["plt.scatter(x, y)\nit = plt.gca()"], "it") is None
    looking = [
        "def show(values):\n    for value in values:\n        print(value)",
        "it = x / 2\nshow(it)\nit.mean()",
    ]
    assert Demands([], ["loop", "mean"], []).breach(looking, "it") is None


SCALE = 2


def doubled(value):
    return SCALE * value


def spread(values, *, offset):
    return doubled(math.sqrt(stats.variance(values))) + offset


def test_a_function_brings_what_it_uses_and_takes_the_questions_name():
    cell = {"offset": 1}
    exec(solution_text(spread, "width", is_function=True), cell)
    assert cell["width"]([1, 3, 5]) == 5
    assert "pytest" not in cell


def test_a_solution_that_students_could_not_run_is_refused():
    def with_our_library(x, y):
        return reference.sxy(x, y)

    def with_two_ends(x):
        if x:
            return 1
        return 2

    with pytest.raises(ValueError, match="uses reference, which students do not have"):
        solution_text(with_our_library, "it", is_function=False)
    with pytest.raises(ValueError, match="only its last line may return"):
        solution_text(with_two_ends, "it", is_function=False)
