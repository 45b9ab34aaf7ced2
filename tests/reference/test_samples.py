"""Minimisers on a sample, against exact fractions and brute force. Small integers make ties common."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import reference

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
samples = st.lists(st.tuples(st.integers(20, 30), st.integers(-6, 6)), min_size=4, max_size=8).map(
    lambda rows: ([Fraction(x, 10) for x, _ in rows], [Fraction(y) for _, y in rows])
)


def close(value):
    return pytest.approx(np.array(value, dtype=float), rel=1e-8, abs=1e-8)


def exact_least_squares(design, y):
    design = np.array(design, dtype=object)
    system = design.T @ np.column_stack([design, y])
    for i in range(len(system)):
        pivot = system[i] / system[i, i]
        system = system - np.outer(system[:, i], pivot)
        system[i] = pivot
    return system[:, -1]


@seeded
@given(samples, st.integers(1, 3), st.booleans())
def test_least_squares_solves_the_normal_equations(sample, degree, intercept):
    x, y = sample
    assume(len(set(x)) > degree)
    design = [[point**j for j in range(0 if intercept else 1, degree + 1)] for point in x]
    beta = exact_least_squares(design, y)
    fit = reference.least_squares(x, y, degree, intercept)
    assert fit.coefficients == close(beta)
    assert fit.residuals == close(np.array(y) - np.array(design) @ beta)


@pytest.mark.parametrize("intercept", [True, False])
def test_several_variables(intercept):
    rng = np.random.default_rng(0)
    x, y = rng.integers(1, 50, (9, 3)), rng.integers(0, 99, 9).tolist()
    design = [[Fraction(value) for value in [1] * intercept + row] for row in x.tolist()]
    beta = exact_least_squares(design, y)
    fit = reference.least_squares(x, y, intercept=intercept)
    assert fit.coefficients == close(beta)
    assert fit(x[0]) == close(np.array(design[0]) @ beta)


@seeded
@given(st.lists(st.integers(-5, 5), min_size=1, max_size=10))
def test_medians_and_modes_are_all_the_minimisers(y):
    risks = {c: sum(abs(value - c) for value in y) for c in range(-6, 7)}
    medians = [c for c, risk in risks.items() if risk == min(risks.values())]
    interval = reference.median_interval(y)
    assert interval == (medians[0], medians[-1])
    assert [interval.nearest(c) for c in (-9, np.median(y), 9)] == [medians[0], np.median(y), medians[-1]]
    assert reference.best_constant(y, "l1") == np.median(y)
    assert list(reference.modes(y)) == sorted({c for c in y if y.count(c) == max(map(y.count, y))})


@seeded
@given(samples)
def test_least_absolute_finds_every_corner(sample):
    x, y = sample
    assume(len(set(x)) > 1)
    risks = {}
    for (x1, y1), (x2, y2) in combinations(zip(x, y, strict=True), 2):
        if x1 != x2:
            slope = (y2 - y1) / (x2 - x1)
            gaps = [abs(v - y1 - slope * (u - x1)) for u, v in zip(x, y, strict=True)]
            risks[y1 - slope * x1, slope] = sum(gaps) / len(x)
    least = min(risks.values())
    corners = sorted(beta for beta, risk in risks.items() if risk == least)
    found = sorted(fit.coefficients.round(9).tolist() for fit in reference.least_absolute_lines(x, y))
    assert np.array(found) == close(corners)
    assert reference.least_absolute(x, y).risk == close(least)
    # Repeating the sample changes no risk, and is long enough to need the linear programme.
    assert reference.least_absolute(x * 16, y * 16).risk == close(least)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_least_absolute_ignores_an_outlier_in_any_unit(unit):
    x = np.arange(12.0)
    y = 1 + 2 * x + 3 * x**2 + 500 * (x == 5)
    assert reference.least_absolute(x, y * unit, degree=2).coefficients / unit == close([1, 2, 3])


@seeded
@given(samples, st.integers(0, 30))
def test_descent_follows_the_update_rule(sample, steps):
    x, y = (np.array(values, dtype=float) for values in sample)
    path = [np.array([1.0, -2.0])]
    for _ in range(steps + 1):
        residuals = y - path[-1][0] - path[-1][1] * x
        gradient = -2 * np.array([residuals.mean(), (x * residuals).mean()])
        path.append(path[-1] - 0.05 * gradient)
    assert reference.descent_path(x, y, 0.05, steps, (1, -2)) == close(path[:-1])
    assert reference.gradient_descent(x, y, 0.05, steps, (1, -2)).coefficients == close(path[-2])
    assert reference.risk_gradient(x, y, *path[-2]) == close(gradient)


def test_descent_diverges_just_past_the_stable_rate():
    x, y = [1, 2, 4], [3, 5, 9]
    rate = reference.largest_stable_rate(x)
    assert reference.gradient_descent(x, y, 0.99 * rate, 10**5).coefficients == close([1, 2])
    with pytest.raises(ValueError, match=r"^learning_rate"):
        reference.gradient_descent(x, y, 1.01 * rate, 10**5)


@seeded
@given(samples, st.integers(1, 4), st.integers(38, 62))
def test_neighbours_against_every_nearest_set(sample, k, twentieths):
    (x, y), point = sample, Fraction(twentieths, 20)
    totals = {chosen: sum(abs(x[i] - point) for i in chosen) for chosen in combinations(range(len(x)), k)}
    least = min(totals.values())
    means = [sum(y[i] for i in chosen) / k for chosen, total in totals.items() if total == least]
    neighbours = reference.nearest_neighbours(x, y, k)
    assert neighbours(point) == close(means[0])
    assert neighbours.is_tied(point) is (len(means) > 1)
    assert neighbours.possible_predictions(point) == close(sorted(set(means)))


def test_neighbours_in_the_plane():
    neighbours = reference.nearest_neighbours([[3, 4], [0, 6], [5, 0]], [10, 20, 40], 1)
    assert neighbours([[0, 0], [0, 7]]).tolist() == [10, 20]
    assert neighbours.possible_predictions([0, 0]) == (10, 40)
