"""Optimism on one sample: the risk on the graduates who were learnt, and on the next year's."""

import numpy as np

import reference
from autograder import Exercise, Near, OneOf, require

from .. import story

exercise = Exercise()

DEGREES = (1, 3, 5)


@exercise.data()
def draw(rng):
    graduates = story.population(**story.draw_curve(rng))
    (x,), (y,) = story.draw_samples(rng, graduates, 1, 10)
    (new_x,), (new_y,) = story.draw_samples(rng, graduates, 1, 30)
    train, test = risks(polynomials(x, y), new_x, new_y)
    require(test[0] > 1.15 * train[0], "this line is lucky on the new graduates")
    require(np.argmax(test - train) == len(DEGREES) - 1, "the richest space is not the most optimistic")
    return {"train_gpa": x, "train_salary": y, "test_gpa": new_x, "test_salary": new_y}


@exercise.derived
def polynomials(train_gpa, train_salary):
    return [reference.least_squares(train_gpa, train_salary, degree) for degree in DEGREES]


def risks(fits, x, y):
    """Each fit's risk on its own sample, and on this one."""
    return np.array([(fit.risk, reference.empirical_risk(y, fit(x), "l2")) for fit in fits]).T


@exercise.derived
def both_risks(polynomials, test_gpa, test_salary):
    return risks(polynomials, test_gpa, test_salary)


@exercise.figure()
def two_years(ax, labels, train_gpa, train_salary, test_gpa, test_salary):
    ax.plot(train_gpa, train_salary, "o", label=labels["train"])
    ax.plot(test_gpa, test_salary, "x", label=labels["test"])
    ax.legend(**story.LEGEND_ABOVE)


@exercise.question(
    points=1.5,
    solution="""
    first_line = np.polyfit(train_gpa, train_salary, 1)
    train_risk = np.mean((train_salary - np.polyval(first_line, train_gpa)) ** 2)
    """,
)
def train_risk(polynomials):
    return polynomials[0].risk


@train_risk.mistake(credit=0.5)
def sum_for_mean(polynomials):
    return polynomials[0].sse


@train_risk.mistake(credit=0.5)
def root_for_square(polynomials):
    return np.sqrt(polynomials[0].risk)


@train_risk.mistake(credit=0.5)
def divided_by_n_minus_one(polynomials, train_gpa):
    return polynomials[0].sse / (train_gpa.size - 1)


@exercise.question(
    points=1.5, solution="test_risk = np.mean((test_salary - np.polyval(first_line, test_gpa)) ** 2)"
)
def test_risk(both_risks):
    return both_risks[1, 0]


@test_risk.mistake()
def training_for_true(polynomials):
    return polynomials[0].risk


@test_risk.mistake(credit=0.25)
def refitted_on_test(test_gpa, test_salary):
    return reference.least_squares(test_gpa, test_salary).risk


@test_risk.mistake(credit=0.5)
def sum_for_mean(both_risks, test_gpa):
    return both_risks[1, 0] * test_gpa.size


@test_risk.mistake(credit=0.5)
def root_for_square(both_risks):
    return np.sqrt(both_risks[1, 0])


@test_risk.mistake(credit=0.25)
def variance_of_errors(polynomials, test_gpa, test_salary):
    errors = test_salary - polynomials[0](test_gpa)
    variance, corrected = np.var(errors), np.var(errors, ddof=1)
    # R's `var` divides by n − 1, which can make up for the mean that it takes away.
    is_telling = Near(corrected, relative=0.02).is_apart_from(Near(np.mean(errors**2)))
    return OneOf(variance, corrected) if is_telling else variance


@exercise.question(
    points=2,
    solution="""
    gaps_by_degree = []
    for degree in (1, 3, 5):
        fit = np.polyfit(train_gpa, train_salary, degree)
        on_train = np.mean((train_salary - np.polyval(fit, train_gpa)) ** 2)
        on_test = np.mean((test_salary - np.polyval(fit, test_gpa)) ** 2)
        gaps_by_degree.append(on_test - on_train)
    """,
)
def gaps_by_degree(both_risks):
    train, test = both_risks
    # Two risks that were rounded before the subtraction can leave few digits in a small gap.
    return Near(test - train, absolute=0.005 * (test + train))


@gaps_by_degree.mistake(credit=0.5)
def test_risks_alone(both_risks):
    return both_risks[1]


@gaps_by_degree.mistake(credit=0.5)
def root_for_square(both_risks):
    train, test = np.sqrt(both_risks)
    return test - train


@exercise.figure()
def risks_by_degree(ax, labels, both_risks):
    places = np.arange(len(DEGREES))
    ax.bar(places - 0.2, both_risks[0], 0.4, label=labels["train"])
    ax.bar(places + 0.2, both_risks[1], 0.4, label=labels["test"], hatch="//", edgecolor="white")
    ax.set_xticks(places, [str(degree) for degree in DEGREES])
    ax.legend(**story.LEGEND_ABOVE)
