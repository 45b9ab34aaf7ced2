import reference
from autograder import Exercise, Near

from .graduates import TEXTBOOK_GPA, TEXTBOOK_SALARY, draw_gpa, draw_salary

exercise = Exercise()


@exercise.data(textbook={"campus_gpa": TEXTBOOK_GPA, "campus_salary": TEXTBOOK_SALARY})
def draw(rng):
    gpa = draw_gpa(rng, rng.integers(6, 11))
    return {"campus_gpa": gpa, "campus_salary": draw_salary(rng, gpa)}


def samples(rng, campus_gpa, campus_salary):
    yield campus_gpa.copy(), campus_salary.astype(float)
    for size, sign in ((4, 1), (11, -1), (40, 1)):
        x = rng.uniform(-2, 8, size).round(2)
        yield x, (rng.uniform(-30, 30) + sign * rng.uniform(2, 9) * x + rng.normal(0, 3, size)).round(2)


def coefficients(intercept, slope):
    """Either can fall near 0 on the hidden samples."""
    return Near([intercept, slope], absolute=0.005)


@exercise.function(
    points=2,
    inputs=samples,
    solution="""
    def fit_line(x, y):
        centred = x - np.mean(x)
        b1 = np.sum(centred * (y - np.mean(y))) / np.sum(centred**2)
        return np.mean(y) - b1 * np.mean(x), b1
    """,
)
def fit_line(x, y):
    return coefficients(*reference.least_squares(x, y).coefficients)


@fit_line.mistake(credit=0.5)
def polyfit_order(x, y):
    return coefficients(*reference.least_squares(x, y).coefficients[::-1])


@fit_line.mistake(credit=0.25)
def swapped_axes(x, y):
    return coefficients(*reference.least_squares(y, x).coefficients)


@fit_line.mistake(credit=0.25)
def through_origin(x, y):
    return coefficients(0, reference.least_squares(x, y, intercept=False).slope)


@fit_line.mistake(credit=0.5)
def mixed_divisors(x, y):
    slope = reference.least_squares(x, y).slope * x.size / (x.size - 1)
    return coefficients(y.mean() - slope * x.mean(), slope)


@exercise.question(
    points=0.5,
    solution="""
    b1, b0 = np.polyfit(campus_gpa, campus_salary, 1)
    mean_point = (campus_gpa.mean(), b0 + b1 * campus_gpa.mean())
    """,
)
def mean_point(campus_gpa, campus_salary):
    centre = campus_gpa.mean()
    return Near([centre, reference.least_squares(campus_gpa, campus_salary)(centre)], absolute=[0, 0.3])


@mean_point.mistake(credit=0.5)
def polyfit_order(campus_gpa, campus_salary):
    fit = reference.least_squares(campus_gpa, campus_salary)
    return campus_gpa.mean(), fit.slope + fit.intercept * campus_gpa.mean()
