import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score

from autograder import Exercise

exercise = Exercise()

INPUTS = ["gpa", "internship"]
SIZE = 200


@exercise.data()
def draw(rng):
    gpa, internship = rng.uniform(2, 4, SIZE).round(2), rng.integers(0, 11, SIZE)
    salary = (rng.uniform(10, 60) + rng.uniform(5, 25) * gpa + internship + rng.normal(0, 4, SIZE)).round(1)
    salary[rng.choice(SIZE, rng.integers(10, 30), replace=False)] = np.nan
    columns = {
        "field": rng.choice(["arts", "business", "science"], SIZE),
        "gpa": gpa,
        "internship": internship,
        "salary": salary,
        "hired": np.where(gpa + rng.normal(0, 0.5, SIZE) > 3, "yes", "no"),
    }
    return {"graduates": pd.DataFrame(columns)}


@exercise.question(points=1, solution="missing = graduates.isna().sum()")
def missing(graduates):
    return graduates.isna().sum()


@exercise.question(points=1, solution="known = graduates.dropna()")
def known(graduates):
    return graduates.dropna()


@exercise.question(points=1, solution='means = known.groupby("field")[["gpa", "salary"]].mean()')
def means(known):
    return known.groupby("field")[["gpa", "salary"]].mean()


@exercise.question(points=1, solution='correlation = known["gpa"].corr(known["salary"])')
def correlation(known):
    return known["gpa"].corr(known["salary"])


@exercise.question(
    points=2,
    solution="""
    from sklearn.linear_model import LinearRegression

    inputs = known[["gpa", "internship"]]
    plane = LinearRegression().fit(inputs, known["salary"])
    """,
)
def plane(known):
    return LinearRegression().fit(known[INPUTS], known["salary"])


@exercise.question(
    points=2,
    solution="""
    from sklearn.model_selection import cross_val_score

    cv_risk = -cross_val_score(plane, inputs, known["salary"], scoring="neg_mean_squared_error").mean()
    """,
)
def cv_risk(known):
    scores = cross_val_score(
        LinearRegression(), known[INPUTS], known["salary"], scoring="neg_mean_squared_error"
    )
    return -scores.mean()


@exercise.question(
    points=2,
    solution="""
    from sklearn.linear_model import LogisticRegression

    classifier = LogisticRegression().fit(inputs, known["hired"])
    """,
)
def classifier(known):
    return LogisticRegression().fit(known[INPUTS], known["hired"])


@exercise.question(points=1, solution='error_rate = 1 - classifier.score(inputs, known["hired"])')
def error_rate(classifier, known):
    return np.mean(classifier.predict(known[INPUTS]) != known["hired"])
