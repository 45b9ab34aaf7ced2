"""Refusals of bad input, and the cost of importing the package."""

import subprocess
import sys

import numpy as np
import pytest

import reference as ref

X, Y = [1, 2, 3], [2, 4, 7]
GRADUATES = ref.textbook_population()
TABLE = ref.DiscretePopulation.binary([0.5, 0.5], [0.1, 0.6])
NOISE = ref.LogNormalNoise(sigma=1)


@pytest.mark.parametrize(
    ("parameter", "call"),
    [
        ("x", lambda: ref.least_squares([], [])),
        ("x", lambda: ref.least_squares([1, np.nan, 3], Y)),
        ("x", lambda: ref.least_squares([[1, 2], [3], [4, 5]], Y)),
        ("x", lambda: ref.least_squares([1j, 2, 3], Y)),
        ("x", lambda: ref.least_squares([0.1] * 3, Y)),
        ("x", lambda: ref.least_squares([[1, 2], [2, 4], [3, 6]], Y)),
        ("x", lambda: ref.least_squares(X, Y, 3)),
        ("x", lambda: ref.least_squares([[1, 2], [2, 1], [3, 6]], Y)([1, 2, 3])),
        ("x", lambda: ref.least_absolute([2, 2, 2], Y)),
        ("x", lambda: ref.least_absolute_lines(range(201), range(201))),
        ("x", lambda: ref.nearest_neighbours([1] * 40, range(40), 20).possible_predictions(1)),
        ("y", lambda: ref.least_squares(X, [1, 2])),
        ("y", lambda: ref.best_constant(["high", "low"])),
        ("degree", lambda: ref.least_squares(X, Y, 1.5)),
        ("degree", lambda: ref.least_squares(X, Y, 10**9)),
        ("degree", lambda: ref.least_squares(X, Y, 0, intercept=False)),
        ("degree", lambda: TABLE.best_polynomial(1, "0-1")),
        ("slope", lambda: ref.least_squares(X, Y, 2).slope),
        ("loss", lambda: ref.best_constant(Y, "huber")),
        ("loss", lambda: GRADUATES.bayes_risk("0-1")),
        ("prediction", lambda: ref.l2_loss(Y, [1, 2])),
        ("predictions", lambda: ref.empirical_risk(Y, [[1], [2], [3]])),
        ("weights", lambda: ref.median_interval(Y, [1, -1, 1])),
        ("k", lambda: ref.nearest_neighbours(X, Y, 4)),
        ("learning_rate", lambda: ref.gradient_descent(X, Y, 0, 5)),
        ("steps", lambda: ref.gradient_descent(X, Y, 0.1, -1)),
        ("p_x", lambda: ref.DiscretePopulation.binary([0.5, 0.6], [0.1, 0.2])),
        ("p_one", lambda: ref.DiscretePopulation.binary([0.5, 0.5], [0.1, 1.2])),
        ("p_y_given_x", lambda: ref.DiscretePopulation([0.5, 0.5], [0.5, 0.5])),
        ("y_values", lambda: ref.DiscretePopulation([1], [[0.5, 0.5]], [3, 3])),
        ("f", lambda: TABLE.risk([0, 1, 1], "0-1")),
        ("f", lambda: GRADUATES.risk([24, 11])),
        ("high", lambda: ref.ContinuousPopulation(np.exp, 2, 2, NOISE)),
        ("curve", lambda: ref.ContinuousPopulation(np.sin, 0, 6, NOISE)),
        ("noise", lambda: ref.ContinuousPopulation(np.exp, 0, 1, 16)),
        ("variance", lambda: ref.GaussianNoise(variance=-1)),
        ("seed", lambda: GRADUATES.sample(5, None)),
        ("n", lambda: ref.learnt_risks(GRADUATES, 1)),
    ],
)
def test_bad_input_names_its_parameter(parameter, call):
    with pytest.raises(ValueError, match=f"^{parameter} "):
        call()


def test_common_calls_do_not_import_scipy():
    script = (
        "import sys, reference\n"
        "reference.textbook_population().risk(reference.least_absolute([1, 2, 3], [2, 4, 7]))\n"
        "print('scipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
