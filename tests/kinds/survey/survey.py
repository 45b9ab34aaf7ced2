"""One question of each kind, on an invented table."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import sympy as sp
from sklearn.linear_model import LinearRegression

import reference
from autograder import Checked, Exact, Exercise, Plot

exercise = Exercise()
TOWNS = ["Albi", "Brest", "Caen"]


@exercise.data()
def draw(rng):
    hours = rng.uniform(0, 10, 24).round(1)
    score = (40 + rng.uniform(2, 5) * hours + rng.normal(0, 4, 24)).round(1)
    score[rng.choice(24, 4, replace=False)] = np.nan
    town = rng.permutation(TOWNS * 8)
    return {
        "people": pd.DataFrame(
            {"town": town, "hours": hours, "score": score, "age": rng.integers(18, 60, 24)}
        )
    }


@exercise.question(1, "known = people.dropna()")
def known(people):
    return people.dropna()


@known.mistake(credit=0.5)
def filled(people):
    return people.fillna(0)


@exercise.question(1, "means = known.groupby('town')['score'].mean()")
def means(known):
    return known.groupby("town")["score"].mean()


means.require("groupby")


@exercise.question(1, "best = means.idxmax()")
def best(means):
    return means.idxmax()


@exercise.question(1, "years = people['age'].sum()")
def years(people):
    return Exact(people["age"].sum())


years.forbid("loop")


def fit(known):
    # Columns are chosen by name.
    return LinearRegression().fit(known[["hours"]], known["score"])


@exercise.question(1, fit)
def line(known):
    return LinearRegression().fit(known[["hours"]], known["score"])


@line.mistake()
def with_age(known):
    return LinearRegression().fit(known[["hours", "age"]], known["score"])


@exercise.question(1, "at_five = line.predict(pd.DataFrame({'hours': [5]}))[0]")
def at_five(line):
    return line.intercept_ + 5 * line.coef_[0]


@exercise.question(2, "picture = people.plot.scatter('hours', 'age')")
def picture(people):
    plt.scatter(people["hours"], people["age"])
    return Plot(plt.gca(), labels={"x": "hours"})


@exercise.question(
    1, "import sympy as sp\nb, s = sp.symbols('b s')\nshrunk = sp.solve(sp.diff((b - 1)**2 + s * b**2, b), b)"
)
def shrunk():
    return 1 / (1 + sp.Symbol("s", positive=True))


@exercise.question(2, "around = (people['age'].min(), people['age'].max())")
def around(people):
    def check(ends):
        if ends[0] == 13:
            raise RuntimeError("the author's slip")
        inside = people["age"].between(ends[0] - 0.5, ends[1] + 0.5).mean()
        return inside, {"en": f"It holds {inside:.0%} of them.", "fr": f"Il en contient {inside:.0%}."}

    return Checked((people["age"].min(), people["age"].max()), check)


def tables(rng):
    for size in (2, 0, 9):
        yield (pd.DataFrame({"town": rng.choice(TOWNS, size), "age": rng.integers(18, 60, size)}),)


@exercise.function(1, tables, "def pairs(table):\n    return list(zip(table['town'], table['age']))")
def pairs(table):
    return [(row.town, row.age) for row in table.itertuples()]


def polynomial_by_leaving_one_out(x, y):
    def error(degree):
        basis = np.linalg.qr(np.vander(2 * x - 1, degree + 1))[0]
        return np.mean(((y - basis @ (basis.T @ y)) / (1 - (basis**2).sum(axis=1))) ** 2)

    return np.polynomial.Polynomial.fit(x, y, min(range(3, 7), key=error))


def constant(x, y):
    return lambda new: np.full(len(new), y.mean())


@exercise.learner(
    4, polynomial_by_leaving_one_out, size=80, full_marks=polynomial_by_leaving_one_out, no_marks=constant
)
def learn(rng):
    height, pace, phase = rng.uniform(2, 3), rng.uniform(5, 8), rng.uniform(0, 2 * np.pi)
    noise = reference.GaussianNoise(variance=1)
    return reference.ContinuousPopulation(lambda x: height * np.sin(pace * x + phase), 0, 1, noise)


@learn.mistake()
def memorises(x, y):
    return reference.nearest_neighbours(x, y, 1)
