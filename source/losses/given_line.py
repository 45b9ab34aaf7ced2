import numpy as np

import reference
from autograder import Exercise, Near, OneOf

exercise = Exercise()

PREDICTION_ROUNDING = 0.05  # of a prediction copied to three digits


@exercise.data(
    textbook={
        "known_gpa": [3.0, 3.5, 2.5],
        "known_salary": [60, 62, 52],
        "guess_intercept": 20,
        "guess_slope": 12,
    }
)
def draw(rng):
    size = rng.integers(4, 7)
    gpa = rng.choice(np.arange(22, 40), size, replace=False) / 10
    intercept, slope = rng.integers(15, 36), rng.integers(8, 16)
    # Gaps of both signs, so that signed errors and absolute ones differ.
    signs = rng.permutation([1, -1, *rng.choice([1, -1], size - 2)])
    gaps = signs * rng.uniform(0.2, 1, size) * rng.uniform(3, 12)
    return {
        "known_gpa": gpa,
        "known_salary": (intercept + slope * gpa + gaps).round(1),
        "guess_intercept": intercept,
        "guess_slope": slope,
    }


@exercise.derived
def guesses(known_gpa, guess_intercept, guess_slope):
    return reference.line(guess_intercept, guess_slope)(known_gpa)


@exercise.figure()
def proposed_line(ax, labels, known_gpa, known_salary, guess_intercept, guess_slope):
    ends = np.array([2.0, 4.0])
    ax.plot(known_gpa, known_salary, "o", color="C6", label=labels["graduates"])
    ax.plot(ends, reference.line(guess_intercept, guess_slope)(ends), color="C0", label=labels["line"])
    ax.margins(y=0.2)
    ax.legend(loc="upper left", ncols=2, frameon=False)


@exercise.question(points=1, solution="gaps = known_salary - (guess_intercept + guess_slope * known_gpa)")
def gaps(known_salary, guesses):
    return Near(known_salary - guesses, absolute=PREDICTION_ROUNDING)


@gaps.mistake(credit=0.5)
def wrong_sign(known_salary, guesses):
    return Near(guesses - known_salary, absolute=PREDICTION_ROUNDING)


@gaps.mistake(credit=0.25)
def missing_brackets(known_gpa, known_salary, guess_intercept, guess_slope):
    return known_salary - guess_intercept + guess_slope * known_gpa


@exercise.question(points=1.5, solution="risk_l2 = np.mean(gaps**2)")
def risk_l2(gaps):
    return reference.empirical_risk(gaps, 0, "l2")


@risk_l2.mistake()
def square_inside(known_salary, guesses):
    return np.mean(known_salary - guesses**2)


@risk_l2.mistake(credit=0.5)
def sum_for_mean(gaps):
    return np.sum(gaps**2)


@risk_l2.mistake(credit=0.5)
def n_minus_one(gaps):
    return np.sum(gaps**2) / (gaps.size - 1)


@risk_l2.mistake(credit=0.5)
def root_for_square(gaps):
    return np.sqrt(np.mean(gaps**2))


@risk_l2.mistake()
def squared_mean(gaps):
    return np.mean(gaps) ** 2


@risk_l2.mistake(credit=0.25)
def variance_of_gaps(gaps):
    return OneOf(np.var(gaps), np.var(gaps, ddof=1))  # R's `var` and `sd` divide by n − 1


@exercise.question(points=1.5, solution="risk_l1 = np.mean(np.abs(gaps))")
def risk_l1(gaps):
    return reference.empirical_risk(gaps, 0, "l1")


@risk_l1.mistake()
def signed_errors(gaps):
    return OneOf(np.mean(gaps), -np.mean(gaps))


@risk_l1.mistake(credit=0.5)
def sum_for_mean(gaps):
    return np.sum(np.abs(gaps))


@risk_l1.mistake(credit=0.5)
def n_minus_one(gaps):
    return np.sum(np.abs(gaps)) / (gaps.size - 1)


@risk_l1.mistake(credit=0.25)
def median_for_mean(gaps):
    return np.median(np.abs(gaps))


@exercise.question(points=1, solution="root_risk = np.sqrt(risk_l2)")
def root_risk(risk_l2):
    return np.sqrt(risk_l2)


@root_risk.mistake()
def no_root(risk_l2):
    return risk_l2


@root_risk.mistake(credit=0.25)
def roots_first(known_salary, guesses):
    return reference.empirical_risk(known_salary, guesses, "l1")


@root_risk.mistake(credit=0.25)
def deviation_of_gaps(known_salary, guesses):
    return OneOf(*(np.std(known_salary - guesses, ddof=ddof) for ddof in (0, 1)))
