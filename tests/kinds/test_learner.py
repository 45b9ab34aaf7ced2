"""The mark of a learner, against what theory gives."""

import numpy as np
import pytest

import reference
from autograder.authoring.form import conform, reader_of
from autograder.authoring.learner import UNMARKED, Learner, Learning, log_excesses, predictions_by
from autograder.model.plain_data import read_with

NOISE = reference.GaussianNoise(variance=4)


def lines(rng):
    slope = rng.uniform(4, 9)
    return reference.ContinuousPopulation(lambda x: slope * x, 0, 1, NOISE)


def polynomial(degree):
    return lambda x, y: np.poly1d(np.polyfit(x, y, degree))


def trials_of(draw, seed=0, samples=120, no_marks=0):
    return Learning(50, polynomial(1), polynomial(no_marks), samples).trials(draw, {}, (seed, 0))


@pytest.fixture(scope="module")
def right():
    return Learner(trials_of(lines))


def judged(right, learn):
    read = reader_of(right.forms)
    sent = (read_with(read, learn(*call)) for call in right.trials.calls)
    faults, answer = zip(*map(conform, sent, right.forms), strict=True)
    return next(filter(None, faults), list(answer))


def test_the_excess_of_least_squares_is_two_parameters_worth_of_noise(right):
    assert np.exp(right.trials.good).mean() == pytest.approx(2 * 4 / 50, rel=0.25)


def test_the_excess_of_a_machine_with_steps_is_the_exact_one():
    population = lines(np.random.default_rng(0))
    calls = tuple(population.sample(50, seed) for seed in range(20))
    neighbour = lambda x, y: reference.nearest_neighbours(x, y, 1)  # noqa: E731
    exact = [population.risk(neighbour(*call)) - 4 for call in calls]
    machines = predictions_by(neighbour, calls, population.nodes.tolist())
    ours = log_excesses(machines, population.conditional_mean(population.nodes), population.weights)
    assert np.exp(ours.mean()) == pytest.approx(np.exp(np.log(exact).mean()), rel=0.01)


def test_the_mark_falls_as_the_excess_grows(right):
    shares = [right.share(judged(right, polynomial(degree))) for degree in (1, 2, 5, 0)]
    assert shares[0] == 1 > shares[1] > shares[2] > shares[3] == 0


def test_luck_moves_a_mark_by_under_five_per_cent():
    learners = [Learner(trials_of(lines, seed)) for seed in range(1, 5)]
    shares = np.array([each.share(judged(each, polynomial(4))) for each in learners])
    assert 0.3 < shares.mean() < 0.8
    assert np.abs(shares - shares.mean()).max() < 0.05


def test_the_risk_splits_into_noise_bias_and_variance(right):
    """A machine that ignores its sample has no variance, and predicting 0 has a squared bias of slope² / 3."""
    slope = right.trials.truths[0][-1] / right.trials.nodes[-1]
    said = right.remark(judged(right, lambda x, y: lambda new: 0), "en")
    assert f"noise R* (4), its squared bias ({slope**2 / 3:.3g}) and its variance (0)" in said


def test_one_sample_that_gives_nan_costs_little(right):
    unlucky = right.trials.calls[UNMARKED][0]
    answer = judged(right, lambda x, y: (lambda new: new * np.nan) if x is unlucky else polynomial(1)(x, y))
    assert right.share(answer) > 0.95
    assert "NaN or an infinite value: 1." in right.remark(answer, "en")
    assert right.share(judged(right, lambda x, y: lambda new: new * np.nan)) == 0


def test_what_is_no_machine_is_refused(right):
    class Anything:
        def __eq__(self, other):
            return True

    assert judged(right, lambda x, y: Anything()) == "type"
    assert judged(right, lambda x, y: lambda new: Anything()) == "cannot-predict"
    assert judged(right, lambda x, y: lambda new: np.zeros(100_000)) == "shape"
    assert judged(right, lambda x, y: lambda new: y) == "shape"


def test_the_author_cannot_reuse_one_curve_nor_set_close_baselines():
    with pytest.raises(ValueError, match=r"draw a new f\*"):
        trials_of(lambda rng: reference.textbook_population(), samples=20)
    with pytest.raises(ValueError, match="at least 2 times"):
        trials_of(lines, samples=20, no_marks=1)
