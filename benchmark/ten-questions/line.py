import numpy as np

import reference
from autograder import Exercise, Near

exercise = Exercise()


@exercise.data(textbook={"gpa": [2.4, 2.8, 3.0, 3.3, 3.6, 3.9], "salary": [52, 55, 60, 58, 66, 69]})
def draw(rng):
    gpa = rng.uniform(2, 4, 30).round(2)
    noise = rng.normal(0, 4, 30)
    return {"gpa": gpa, "salary": (rng.uniform(10, 60) + rng.uniform(5, 25) * gpa + noise).round(1)}


@exercise.question(points=1, solution="centre = salary.mean()")
def centre(salary):
    return np.mean(salary)


@exercise.question(points=1, solution="spread = np.mean((salary - centre) ** 2)")
def spread(salary):
    return np.var(salary)


@exercise.question(points=2, solution="slope = np.polyfit(gpa, salary, 1)[0]")
def slope(gpa, salary):
    return reference.least_squares(gpa, salary).slope


@slope.mistake(credit=0.25)
def swapped_axes(gpa, salary):
    return reference.least_squares(salary, gpa).slope


@exercise.question(points=1, solution="intercept = centre - slope * gpa.mean()")
def intercept(gpa, salary, slope):
    return salary.mean() - slope * gpa.mean()


@exercise.question(points=1, solution="prediction = intercept + slope * 3.5")
def prediction(slope, intercept):
    return intercept + slope * 3.5


@exercise.question(points=1, solution="residuals = salary - (intercept + slope * gpa)")
def residuals(gpa, salary, slope, intercept):
    return Near(salary - intercept - slope * gpa, absolute=0.01)


@exercise.question(points=1, solution="sse = np.sum(residuals**2)")
def sse(residuals):
    return np.sum(residuals**2)


@exercise.question(points=1, solution="line_risk = sse / len(gpa)")
def line_risk(sse, gpa):
    return sse / len(gpa)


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


@exercise.question(points=1, solution="explained = 1 - line_risk / spread")
def explained(line_risk, spread):
    return 1 - line_risk / spread
