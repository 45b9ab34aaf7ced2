import numpy as np

import reference
from autograder import Between, Choice, Exercise, Near

exercise = Exercise()


@exercise.data(textbook={"gpa": [2.4, 2.8, 3.0, 3.3, 3.6, 3.9], "salary": [52, 55, 60, 58, 66, 69]})
def draw(rng):
    gpa = rng.uniform(2, 4, 8).round(2)
    return {
        "gpa": gpa,
        "salary": (rng.uniform(10, 60) + rng.uniform(5, 25) * gpa + rng.normal(0, 4, 8)).round(1),
    }


@exercise.question(points=2, solution="slope = np.polyfit(gpa, salary, 1)[0]")
def slope(gpa, salary):
    return reference.least_squares(gpa, salary).slope


@slope.mistake(credit=0.25)
def swapped_axes(gpa, salary):
    return reference.least_squares(salary, gpa).slope


@exercise.question(points=1, solution="intercept = salary.mean() - slope * gpa.mean()")
def intercept(gpa, salary, slope):
    return salary.mean() - slope * gpa.mean()


@exercise.question(points=1, solution="residuals = salary - (intercept + slope * gpa)")
def residuals(gpa, salary, slope, intercept):
    return Near(salary - intercept - slope * gpa, absolute=0.01)


@exercise.question(points=2, solution="line_risk = np.mean(residuals**2)")
def line_risk(residuals):
    return np.mean(residuals**2)


@line_risk.mistake(credit=0.5)
def sum_for_mean(residuals):
    return np.sum(residuals**2)


@exercise.question(points=1, solution="middle = np.median(salary)")
def middle(salary):
    interval = reference.median_interval(salary)
    return Between(interval.low, interval.high)


def samples(rng):
    for size in (4, 9, 20):
        x = rng.uniform(0, 5, size).round(2)
        yield x, (3 + 2 * x + rng.normal(0, 1, size)).round(2)


@exercise.function(
    points=3,
    inputs=samples,
    solution="""
    def fit_line(x, y):
        b1, b0 = np.polyfit(x, y, 1)
        return b0, b1
    """,
)
def fit_line(x, y):
    return reference.least_squares(x, y).coefficients


@fit_line.mistake(credit=0.5)
def polyfit_order(x, y):
    return reference.least_squares(x, y).coefficients[::-1]


@exercise.question(points=1, solution='richer = "down"')
def richer():
    return Choice("down", among=["down", "same", "up"])


exercise.written("why", points=4)
