"""Populations, against enumeration, SciPy's laws and adaptive integration, and plain simulation."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, optimize, stats

import reference

GRADUATES = reference.textbook_population()
SKEWED = reference.ContinuousPopulation(lambda x: 20 + 3 * x**2, 1, 4, reference.LogNormalNoise(sigma=0.4))
LOSSES = {"l2": lambda gap: gap**2, "l1": abs, "0-1": lambda gap: gap != 0}
VALUES = [7, -1, 2]

both_laws = pytest.mark.parametrize("population", [GRADUATES, SKEWED], ids=["gaussian", "log-normal"])
laws = (
    st.lists(st.integers(0, 3), min_size=3, max_size=3)
    .filter(any)
    .map(lambda counts: [Fraction(count, sum(counts)) for count in counts])
)


def scipy_law(population, x):
    if population is GRADUATES:
        return stats.norm(70 - 25 * np.exp(-2 * (x - 2)), 4)
    return stats.lognorm(0.4, scale=20 + 3 * x**2)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(laws, st.tuples(laws, laws, laws))
def test_tables_against_enumeration(p_x, table):
    population = reference.DiscretePopulation(p_x, table, VALUES)

    def group_risk(law, c, loss):
        return sum(p * LOSSES[loss](y - c) for p, y in zip(law, VALUES, strict=True))

    def risk(rule, loss):
        return float(sum(p * group_risk(law, c, loss) for p, law, c in zip(p_x, table, rule, strict=True)))

    def minimisers(law, loss):
        least = min(group_risk(law, c, loss) for c in VALUES)
        return sorted(c for c in VALUES if group_risk(law, c, loss) == least)

    for loss in ("l1", "0-1"):
        assert population.bayes_risk(loss) == pytest.approx(
            min(risk(rule, loss) for rule in product(VALUES, repeat=3))
        )
        assert population.risk(population.best_constant(loss), loss) == pytest.approx(
            min(risk([c] * 3, loss) for c in VALUES)
        )
    assert population.bayes_classes() == [tuple(minimisers(law, "0-1")) for law in table]
    medians = [minimisers(law, "l1") for law in table]
    assert population.median_intervals() == [(group[0], group[-1]) for group in medians]
    means = [float(np.dot(law, VALUES)) for law in table]
    assert population.bayes_rule("l2") == pytest.approx(means)
    assert population.bayes_risk("l2") == pytest.approx(risk(means, "l2"))


def test_a_table_is_the_sample_it_counts():
    counts = np.array([[3, 1, 1], [1, 4, 0], [6, 1, 3]])
    x, y = np.repeat([1, 1, 1, 2, 2, 2, 5, 5, 5], counts.ravel()), np.repeat(VALUES * 3, counts.ravel())
    rows = counts.sum(axis=1)
    population = reference.DiscretePopulation(rows / 20, counts / rows[:, None], VALUES, [1, 2, 5])
    assert population.best_polynomial(1, "l2").coefficients == pytest.approx(np.polyfit(x, y, 1)[::-1])
    best = population.best_polynomial(1, "l1")
    assert population.risk(best, "l1") == pytest.approx(reference.least_absolute(x, y).risk)
    x, y = population.sample(40_000, 0)
    frequencies = [np.mean((x == a) & (y == b)) for a, b in product([1, 2, 5], VALUES)]
    assert frequencies == pytest.approx(counts.ravel() / 20, abs=0.01)


@both_laws
def test_conditional_laws_against_scipy(population):
    x = np.array([2.0, 2.7, 4.0])
    law = scipy_law(population, x)
    assert population.bayes_rule("l2")(x) == pytest.approx(law.mean())
    assert population.bayes_rule("l1")(x) == pytest.approx(law.median())
    assert population.conditional_variance(x) == pytest.approx(law.var())
    assert population.conditional_density([-1, 60, 75], x) == pytest.approx(law.pdf([-1, 60, 75]))


@both_laws
@pytest.mark.parametrize("loss", ["l2", "l1"])
def test_risk_against_adaptive_integration(population, loss):
    x = np.linspace(population.low, population.high, 201)
    law, prediction = scipy_law(population, x), 24 + 11 * x

    def both_sides(gap):
        return LOSSES[loss](gap) * (law.pdf(prediction + gap) + law.pdf(prediction - gap))

    conditional = integrate.quad_vec(both_sides, 0, 2000, epsrel=1e-7, points=[30, 100])[0]
    expected = integrate.simpson(conditional, x=x) / (population.high - population.low)
    assert population.risk(reference.line(24, 11), loss) == pytest.approx(expected, rel=1e-6)


def test_l1_risks_with_known_forms():
    assert GRADUATES.bayes_risk("l1") == pytest.approx(4 * np.sqrt(2 / np.pi))
    # Y is positive, and its median curve averages 41.
    assert SKEWED.risk(-5, "l1") == pytest.approx(41 * np.exp(0.08) + 5)


@both_laws
@pytest.mark.parametrize("degree", [0, 1, 2])
def test_no_search_beats_the_best_l1_polynomial(population, degree):
    def risk(beta):
        return population.risk(reference.polynomial(beta), "l1")

    search = optimize.minimize(risk, population.best_polynomial(degree).coefficients)
    best = population.best_polynomial(degree, "l1").coefficients
    assert risk(best) <= search.fun + 1e-12
    assert best == pytest.approx(search.x, abs=0.02)


def test_risk_of_a_staircase():
    neighbours = reference.nearest_neighbours(*GRADUATES.sample(12, 3), k=3)
    x = 2 + (np.arange(100_000) + 0.5) / 50_000
    expected = 16 + np.mean((neighbours(x) - scipy_law(GRADUATES, x).mean()) ** 2)
    assert GRADUATES.risk(neighbours) == pytest.approx(expected, rel=2e-5)


@both_laws
def test_spread_of_a_fixed_line_against_simulation(population):
    x, y = population.sample(1_000_000, 0)
    risks = ((y - 10 - 8 * x) ** 2).reshape(-1, 10).mean(axis=1)
    spread = reference.fixed_risk_spread(population, reference.line(10, 8), 10)
    assert spread.mean == pytest.approx(risks.mean(), abs=4 * spread.standard_error(risks.size))
    assert spread.std == pytest.approx(risks.std(), rel=0.03)


@both_laws
@pytest.mark.parametrize("degree", [0, 1, 3])
def test_simulation_matches_one_fit_at_a_time(population, degree):
    risks = reference.learnt_risks(population, 8, degree, samples=20, seed=5)
    xs, ys = (values.reshape(20, 8) for values in population.sample(160, 5))
    for x, y, empirical, true in zip(xs, ys, risks.empirical_risks, risks.true_risks, strict=True):
        fit = np.polynomial.Polynomial.fit(x, y, degree)
        assert (empirical, true) == pytest.approx((np.mean((y - fit(x)) ** 2), population.risk(fit)))
