"""A pipeline, its training risk and its cross-validated risk. The checks use NumPy, and the solutions scikit-learn."""

from functools import partial

import numpy as np

import reference
from autograder import Model, Near, Sequel, require

from . import survey

exercise = Sequel(survey)

INPUTS = ["gpa", "internship"]
DEGREES = (1, 3, 8)
FOLDS = 5


def plane(rows, inputs=INPUTS, filler=None):
    """Least squares, where a missing value stands for `filler`, or else for the mean of these rows."""
    fillers = [np.nanmean(rows[name]) for name in inputs] if filler is None else filler

    def design(table):
        x = np.column_stack([table[name] for name in inputs]).astype(float)
        return np.column_stack([np.ones(len(x)), np.where(np.isnan(x), fillers, x)])

    coefficients = np.linalg.lstsq(design(rows), rows["salary"], rcond=None)[0]
    return lambda table: design(table) @ coefficients


def polynomial(rows, degree):
    fit = np.polynomial.Polynomial.fit(rows["gpa"], rows["salary"], degree)
    return lambda table: fit(table["gpa"])


def risk(machine, rows):
    return reference.empirical_risk(rows["salary"], machine(rows), "l2")


def r_squared(machine, rows):
    return 1 - risk(machine, rows) / rows["salary"].var()


def by_fold(learn, rows, measure=risk):
    """Consecutive blocks, of which the first are the longer ones, as in scikit-learn."""
    blocks = np.array_split(np.arange(len(rows)), FOLDS)
    return np.array([measure(learn(np.delete(rows, block)), rows[block]) for block in blocks])


def by_degree(rows, measure=risk):
    return np.array([by_fold(partial(polynomial, degree=d), rows, measure).mean() for d in DEGREES])


def mean_of_losses(value):
    """Rounding its terms, then itself, moves it by 1% at most. So scikit-learn need not fit again to find out."""
    return Near(value, relative=0.01, replay=False)


@exercise.derived
def rows(graduates):
    """As a NumPy array with named columns, which is many times quicker to slice."""
    return np.asarray(graduates[[*INPUTS, "salary"]].dropna(subset=["salary"]).to_records(index=False))


@exercise.derived
def fold_risks(rows):
    risks = by_fold(plane, rows)
    require(risks.mean() > risk(plane(rows), rows), "cross-validation flatters this model")
    return risks


@exercise.derived
def training_risks(rows):
    return np.array([risk(polynomial(rows, degree), rows) for degree in DEGREES])


@exercise.question(
    points=2,
    solution="""
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LinearRegression
    from sklearn.pipeline import make_pipeline

    rows = graduates[graduates["salary"].notna()]
    inputs, salaries = rows[["gpa", "internship"]], rows["salary"]
    salary_model = make_pipeline(SimpleImputer(strategy="mean"), LinearRegression()).fit(inputs, salaries)
    """,
)
def salary_model(graduates, rows):
    return Model(plane(rows), graduates[INPUTS])


@salary_model.mistake(credit=0.5)
def missing_as_zero(rows):
    return plane(rows, filler=0)


@salary_model.mistake(credit=0.5)
def complete_rows(rows):
    return plane(rows[~np.isnan(rows["internship"])])


@salary_model.mistake(credit=0.25)
def gpa_alone(rows):
    return plane(rows, ["gpa"])


@exercise.question(points=1, solution="seen_risk = np.mean((salaries - salary_model.predict(inputs)) ** 2)")
def seen_risk(rows):
    return mean_of_losses(risk(plane(rows), rows))


@seen_risk.mistake(credit=0.25)
def score_for_risk(rows):
    return r_squared(plane(rows), rows)


@seen_risk.mistake(credit=0.5)
def root_for_square(rows):
    return np.sqrt(risk(plane(rows), rows))


@seen_risk.mistake(credit=0.5)
def sum_for_mean(rows):
    return risk(plane(rows), rows) * len(rows)


@exercise.question(
    points=1.5,
    solution="""
    from sklearn.model_selection import cross_val_score

    scores = cross_val_score(salary_model, inputs, salaries, cv=5, scoring="neg_mean_squared_error")
    cv_risk = -scores.mean()
    """,
)
def cv_risk(fold_risks):
    return mean_of_losses(fold_risks.mean())


@cv_risk.mistake(credit=0.5)
def sign_kept(fold_risks):
    return -fold_risks.mean()


@cv_risk.mistake()
def training_for_true(rows):
    return risk(plane(rows), rows)


@cv_risk.mistake(credit=0.5)
def score_for_risk(rows):
    return by_fold(plane, rows, r_squared).mean()


@cv_risk.mistake(credit=0.5)
def sum_for_mean(fold_risks):
    return fold_risks.sum()


@exercise.question(
    points=1.5,
    solution="""
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    degree_risks = []
    for degree in (1, 3, 8):
        curve = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
        scores = cross_val_score(curve, rows[["gpa"]], salaries, cv=5, scoring="neg_mean_squared_error")
        degree_risks.append(-scores.mean())
    """,
)
def degree_risks(rows):
    risks = by_degree(rows)
    require(np.argmin(risks) == 1, "cross-validation does not choose the middle degree")
    return mean_of_losses(risks)


@degree_risks.mistake(credit=0.5)
def sign_kept(rows):
    return -by_degree(rows)


@degree_risks.mistake(credit=0.25)
def training_for_true(training_risks):
    return training_risks


@degree_risks.mistake(credit=0.5)
def score_for_risk(rows):
    return by_degree(rows, r_squared)
