"""The graduates of chapter 3, with each student's own numbers: a table of GPA bands, and a salary curve."""

import numpy as np

import reference
from autograder import Simulated

TEXTBOOK_BANDS = {"p_x": [0.3, 0.5, 0.2], "p_one": [0.2, 0.45, 0.8], "_edges": [2, 3, 3.5, 4]}
TEXTBOOK_CURVE = {"salary_cap": 70, "salary_gap": 25, "growth_rate": 2, "noise_sd": 4}
TEXTBOOK_LINE = {"fixed_intercept": 24, "fixed_slope": 11}

LOW, HIGH = 2, 4
WIDTH = HIGH - LOW  # an integral that leaves out the density is this many times too large

REPEATS = 2_000  # samples in a student's simulation
TEST_SIZE = 50_000  # the smallest test sample that may stand for the population
CALIBRATION = 30_000  # samples in our own simulation
INTEGRAL_TOLERANCE = 0.02  # for polynomials, whose errors peak at the ends, where a grid is least exact

LEGEND_ABOVE = {"loc": "lower center", "bbox_to_anchor": (0.5, 0.99), "ncols": 5, "frameon": False}

CURVE_CODE = """
def f_star(x):
    return salary_cap - salary_gap * np.exp(-growth_rate * (x - 2))
"""
LINE_CODE = """
def fixed_line(x):
    return fixed_intercept + fixed_slope * x
"""
SAMPLER_CODE = """
def draw_graduates(size, rng):
    gpa = rng.uniform(2, 4, size)
    return gpa, f_star(gpa) + rng.normal(0, noise_sd, size)
"""


def draw_shares(rng, weights, least=5):
    """Whole percentages that sum to 1, roughly in proportion to `weights`."""
    spare = 100 - least * len(weights)
    return (least + rng.multinomial(spare, rng.dirichlet(weights))) / 100


def draw_bands(rng):
    """High salaries grow likelier with the GPA, and are the majority in the upper bands alone."""
    count = rng.integers(4, 6)
    lower = rng.integers(1, count)
    unlikely = rng.choice(np.arange(4, 47), lower, replace=False)
    likely = rng.choice(np.arange(54, 96), count - lower, replace=False)
    return {
        "p_x": draw_shares(rng, [3] * count),
        "p_one": np.sort([*unlikely, *likely]) / 100,
        "_edges": np.linspace(LOW, HIGH, count + 1).round(1),
    }


def draw_curve(rng):
    # One scale for the curve and the noise spreads risks over a factor of 20, far wider than any band.
    scale = np.exp(rng.uniform(np.log(0.45), np.log(2)))
    gap = round(scale * rng.uniform(20, 30))
    return {
        "salary_cap": gap + rng.integers(38, 56),
        "salary_gap": gap,
        "growth_rate": round(rng.uniform(1.4, 2.8), 1),
        "noise_sd": round(scale * rng.uniform(3.4, 5), 1),
    }


def draw_line(rng, curve):
    """A colleague's guess: plausible, and clearly not the best line."""
    best = population(**curve).best_polynomial(1)
    slope = round(best.slope * rng.uniform(0.6, 1.4), 1)
    shift = rng.choice([-1, 1]) * rng.uniform(0.6, 2) * curve["noise_sd"]
    return {"fixed_intercept": round(best(3) + shift - 3 * slope), "fixed_slope": slope}


def draw_samples(rng, population, count, size):
    """One sample per row. The GPAs cover the range, so that no polynomial is too wild to integrate."""
    x = (LOW + WIDTH * (np.arange(size) + rng.random((count, size))) / size).round(2)
    x = rng.permuted(x, axis=1)
    return x, population.noise.draw(population.curve(x), rng).round(1)


def population(salary_cap, salary_gap, growth_rate, noise_sd):
    return reference.ContinuousPopulation(
        lambda x: salary_cap - salary_gap * np.exp(-growth_rate * (x - LOW)),
        LOW,
        HIGH,
        reference.GaussianNoise(variance=noise_sd**2),
    )


def guess(fixed_intercept, fixed_slope):
    return reference.line(fixed_intercept, fixed_slope)


def distance(population, f):
    """E[(f(X) − f*(X))²]."""
    return population.expectation(lambda x: (f(x) - population.curve(x)) ** 2)


def simulated(mean, std, true_risk=0):
    """The band of a mean over REPEATS samples, of which each may hold a `true_risk` taken on a test sample."""
    # A squared Gaussian error deviates by √2 times its mean; a line's misfit to the curve raises that to 1.6.
    test_variance = (1.6 * np.asarray(true_risk)) ** 2 / TEST_SIZE
    return Simulated(mean, np.sqrt(np.square(std) * (1 / REPEATS + 1 / CALIBRATION) + test_variance))
