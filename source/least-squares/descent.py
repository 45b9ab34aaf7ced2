import numpy as np

import reference
from autograder import Exercise, Minimiser, Near

from .graduates import TEXTBOOK_GPA, TEXTBOOK_SALARY, draw_gpa, draw_salary

exercise = Exercise()

STEPS_SHOWN = 3
EXAMPLE = {"x": [0.0, 1.0, 2.0], "y": [1.0, 4.0, 8.0], "rate": 0.1, "tolerance": 2.0}


@exercise.data(
    textbook={
        "survey_gpa": TEXTBOOK_GPA,
        "survey_salary": TEXTBOOK_SALARY,
        "learning_rate": 0.08,
        "n_steps": 15,
    }
)
def draw(rng):
    gpa = draw_gpa(rng, rng.integers(8, 13))
    salary = draw_salary(rng, gpa)
    # One very high earner parts the L1 line from the L2 line. A middling GPA keeps the slope believable.
    salary[np.argsort(gpa)[gpa.size // 2]] += rng.integers(45, 90)
    return {
        "survey_gpa": gpa,
        "survey_salary": salary.round(1),
        # Later, or at a lower rate, one step more or less would move the line by less than the tolerance.
        "learning_rate": rng.integers(6, 9) / 100,
        "n_steps": rng.integers(12, 31),
    }


@exercise.derived
def bottom(survey_gpa, survey_salary):
    return reference.least_squares(survey_gpa, survey_salary)


@exercise.derived
def visited(survey_gpa, survey_salary, learning_rate, n_steps):
    """The line after 0, 1, 2… steps, and one step further than is asked."""
    return reference.descent_path(survey_gpa, survey_salary, learning_rate, n_steps + 1)


@exercise.derived
def best_absolute(survey_gpa, survey_salary):
    return reference.least_absolute(survey_gpa, survey_salary).coefficients


@exercise.derived
def example():
    return EXAMPLE


@exercise.figure()
def risk_bowl(ax, labels, survey_gpa, survey_salary, bottom, visited):
    level = survey_salary.mean()
    # The excess risk is var(x) Δslope² + Δheight², where the height is taken at the mean GPA.
    angles = np.append(np.linspace(0, 2 * np.pi, 400), np.nan)  # one line, broken after each ellipse
    radii = level * np.array([0.03, 0.08, 0.2, 0.4, 0.7, 1])
    tilts = np.outer(radii, np.cos(angles)).ravel() / survey_gpa.std()
    shifts = np.outer(radii, np.sin(angles)).ravel() - tilts * survey_gpa.mean()
    ax.plot(
        bottom.intercept + shifts, bottom.slope + tilts, color="C0", linewidth=0.9, label=labels["contours"]
    )
    ax.set(xlim=(-0.15 * level, 1.3 * level), ylim=(-0.15 * level, 0.6 * level))
    ax.plot(*visited[: STEPS_SHOWN + 1].T, "o-", color="C1", markersize=4, label=labels["path"])
    ax.legend(loc="upper right", framealpha=1)


@exercise.question(
    points=1,
    solution="""
    b0, b1 = 0.0, 0.0
    n = len(survey_gpa)
    for _ in range(n_steps):
        r = survey_salary - (b0 + b1 * survey_gpa)
        b0 += learning_rate * 2 / n * r.sum()
        b1 += learning_rate * 2 / n * (r @ survey_gpa)
    early_line = (b0, b1)
    """,
)
def early_line(visited, n_steps):
    return visited[n_steps]


@early_line.mistake(credit=0.5)
def no_factor_two(survey_gpa, survey_salary, learning_rate, n_steps):
    return reference.gradient_descent(survey_gpa, survey_salary, learning_rate / 2, n_steps).coefficients


@early_line.mistake(credit=0.5)
def slope_first(early_line):
    return early_line[::-1]


@early_line.mistake()
def final_line(bottom):
    return bottom.coefficients


@early_line.mistake(credit=0.75)
def one_step_short(visited, n_steps):
    return visited[n_steps - 1]


@early_line.mistake(credit=0.75)
def one_step_more(visited, n_steps):
    return visited[n_steps + 1]


def descents(rng, survey_gpa, survey_salary):
    yield np.array(EXAMPLE["x"]), np.array(EXAMPLE["y"]), EXAMPLE["rate"], EXAMPLE["tolerance"]
    # A loose tolerance stops the descent well before the least-squares line.
    for size, sign, rate in ((5, 1, 0.1), (12, -1, 0.2)):
        x = rng.uniform(-1, 2, size).round(2)
        y = sign * (rng.uniform(4, 9) + rng.uniform(2, 6) * x) + rng.normal(0, 1, size)
        yield x, y.round(2), rate, 1.0
    yield survey_gpa - survey_gpa.mean(), survey_salary.astype(float), 0.5, 1e-4


def stopping_point(x, y, rate, tolerance, further_steps=0):
    design = np.vander(x, 2, increasing=True)
    curvature, pull = 2 / x.size * design.T @ design, 2 / x.size * design.T @ y
    line = np.zeros(2)
    while np.abs(gradient := curvature @ line - pull).max() >= tolerance:
        line -= rate * gradient
    for _ in range(further_steps):
        line -= rate * (curvature @ line - pull)
    return line


def pair(line):
    """Either coefficient can fall near 0 on the hidden samples."""
    return Near(line, absolute=0.005)


@exercise.function(
    points=1,
    inputs=descents,
    solution="""
    def descend(x, y, rate, tolerance):
        b0, b1 = 0.0, 0.0
        for _ in range(10_000):
            r = y - (b0 + b1 * x)
            d0, d1 = -2 * np.mean(r), -2 * np.mean(r * x)
            if abs(d0) < tolerance and abs(d1) < tolerance:
                break
            b0, b1 = b0 - rate * d0, b1 - rate * d1
        return b0, b1


    height, b1 = descend(survey_gpa - survey_gpa.mean(), survey_salary, 0.5, 1e-4)
    print(height - b1 * survey_gpa.mean(), b1)
    """,
)
def descend(x, y, rate, tolerance):
    return pair(stopping_point(x, y, rate, tolerance))


@descend.mistake()
def final_line(x, y, rate, tolerance):
    return pair(reference.least_squares(x, y).coefficients)


@descend.mistake(credit=0.75)
def one_step_more(x, y, rate, tolerance):
    return pair(stopping_point(x, y, rate, tolerance, further_steps=1))


@descend.mistake(credit=0.5)
def slope_first(x, y, rate, tolerance):
    return pair(stopping_point(x, y, rate, tolerance)[::-1])


@exercise.question(
    points=1,
    solution="""
    from itertools import combinations

    candidates = []
    for (x1, y1), (x2, y2) in combinations(zip(survey_gpa, survey_salary), 2):
        b1 = (y2 - y1) / (x2 - x1)
        candidates.append((y1 - b1 * x1, b1))
    risks = [np.abs(survey_salary - a - b * survey_gpa).mean() for a, b in candidates]
    l1_line = candidates[np.argmin(risks)]
    """,
)
def l1_line(survey_gpa, survey_salary, best_absolute):
    return Minimiser(
        best_absolute, "lambda b: np.abs(y - b[0] - b[1] * x).mean()", x=survey_gpa, y=survey_salary
    )


@l1_line.mistake()
def squared_loss(bottom):
    return bottom.coefficients


@l1_line.mistake(credit=0.5)
def slope_first(survey_gpa, survey_salary, best_absolute):
    return Minimiser(
        best_absolute[::-1], "lambda b: np.abs(y - b[1] - b[0] * x).mean()", x=survey_gpa, y=survey_salary
    )
