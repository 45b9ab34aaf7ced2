"""The figures of the two chapters, to the digits given for them."""

import numpy as np
import pytest

import reference

GPA = [2.4, 2.8, 3.0, 3.3, 3.6, 3.9]
SALARY = [52, 55, 60, 58, 66, 69]
GRADUATES = reference.textbook_population()
BANDS = reference.DiscretePopulation.binary([0.3, 0.5, 0.2], [0.2, 0.45, 0.8])


def printed(value):
    return pytest.approx(value, abs=5e-7)


def test_risks_of_a_given_line():
    y, predictions = [60, 62, 52], reference.line(20, 12)([3.0, 3.5, 2.5])
    assert reference.l2_loss(y, predictions).tolist() == [16, 0, 4]
    assert reference.l1_loss(y, predictions).tolist() == [4, 0, 2]
    assert reference.zero_one_loss(y, predictions).tolist() == [1, 0, 1]
    assert reference.empirical_risk(y, predictions) == printed(6.666667)
    assert reference.empirical_risk(y, predictions) ** 0.5 == printed(2.581989)
    assert reference.empirical_risk(y, predictions, "l1") == 2


@pytest.mark.parametrize(
    ("y", "mean", "median"),
    [([52, 55, 58, 60, 66, 69, 250], 87.142857, 60), ([48, 50, 51, 53, 120], 64.4, 51)],
)
def test_best_constants_by_formula_and_by_scan(y, mean, median):
    scan = np.linspace(40, 130, 9001)
    for loss, best in (("l2", mean), ("l1", median)):
        assert reference.best_constant(y, loss) == printed(best)
        assert scan[reference.constant_risks(y, scan, loss).argmin()] == pytest.approx(best, abs=0.005)


def test_least_squares_line():
    fit = reference.least_squares(GPA, SALARY)
    assert (reference.sxy(GPA, SALARY), reference.sxx(GPA)) == printed((16.9, 1.493333))
    assert (fit.intercept, fit.slope, fit(3.5)) == printed((24.162946, 11.316964, 63.772321))
    assert (fit.sse, fit.risk, fit(19 / 6)) == printed((18.743304, 3.123884, 60))
    assert fit.residuals == pytest.approx([0.68, -0.85, 1.89, -3.51, 1.10, 0.70], abs=0.005)
    assert reference.gradient_descent(GPA, SALARY, 0.05, 20_000).coefficients == printed(
        [24.162946, 11.316964]
    )


def test_the_other_spaces():
    constant, quintic = (reference.least_squares(GPA, SALARY, degree) for degree in (0, 5))
    assert (constant.sse, constant.risk, constant.slope, constant.parameters) == printed((210, 35, 0, 1))
    assert (quintic.risk, quintic.parameters) == printed((0, 6))
    assert reference.nearest_neighbours(GPA, SALARY, 1).risk == 0
    assert reference.nearest_neighbours(GPA, SALARY, 6).sse == printed(210)


def test_fixed_line_on_the_population():
    f, f_star = reference.line(24, 11), GRADUATES.bayes_rule()
    assert GRADUATES.risk(f) == printed(71.380816)
    assert GRADUATES.bayes_risk() == printed(16)
    assert GRADUATES.expectation(lambda x: (f(x) - f_star(x)) ** 2) == printed(55.380816)


def test_learnt_line_is_optimistic():
    risks = reference.learnt_risks(GRADUATES, 10, samples=100_000)
    for spread, mean, error in ((risks.empirical, 18.47, 0.21), (risks.true, 30.90, 0.23)):
        assert spread.mean == pytest.approx(mean, abs=error)
        assert spread.standard_error(2000) == pytest.approx(error, abs=0.015)
    assert risks.optimism.mean == pytest.approx(30.90 - 18.47, abs=0.3)
    assert risks.estimation.mean == pytest.approx(30.90 - 23.85, abs=0.23)


def test_bayes_rules_from_tables():
    schools = reference.DiscretePopulation.binary([0.6, 0.4], [0.9, 0.3])
    assert (BANDS.bayes_rule("0-1").tolist(), BANDS.bayes_risk("0-1")) == ([0, 0, 1], printed(0.325))
    assert (schools.bayes_rule("0-1").tolist(), schools.bayes_risk("0-1")) == ([1, 0], printed(0.18))


def test_excess_risk_of_a_constant_classifier():
    split = reference.decompose(BANDS, 1, degree=0, loss="0-1")
    assert (split.best_risk, split.learnt_risk) == printed((0.445, 0.555))
    assert (split.excess, split.approximation, split.estimation) == printed((0.23, 0.12, 0.11))


def test_approximation_error_by_degree():
    errors = [reference.approximation_error(GRADUATES, degree, "l2") for degree in range(5)]
    assert errors[:3] == printed([40.454097, 7.849224, 0.763207])
    assert errors[3:] == pytest.approx([0.0439398, 0.00166258], rel=3e-6)


def test_best_constant_and_line_of_the_population():
    best = GRADUATES.best_polynomial(1)
    assert GRADUATES.best_constant() == printed(63.864473)
    assert (*best.coefficients, GRADUATES.risk(best)) == printed((34.194091, 9.890127, 23.849224))
