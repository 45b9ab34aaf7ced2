"""A first look at a table with missing values.

Commands such as `status` load every assignment, so this one imports its slow libraries only where it uses them.
"""

import numpy as np

from autograder import Exercise, Plot

from .. import story

exercise = Exercise()

SIZE = 150
FIELDS = ["arts", "business", "engineering", "science"]


@exercise.data()
def draw(rng):
    import pandas as pd

    curve = story.draw_curve(rng)
    (gpa,), (salary,) = story.draw_samples(rng, story.population(**curve), 1, SIZE)
    field, internship = rng.integers(len(FIELDS), size=SIZE), rng.integers(0, 11, SIZE).astype(float)
    premiums = rng.uniform([-1, -0.3, 0.3, -0.3], [-0.3, 0.5, 1, 0.5])
    salary += curve["noise_sd"] * (premiums[field] + rng.uniform(0.2, 0.3) * (internship - 5))
    salary[rng.choice(SIZE, rng.integers(10, 25), replace=False)] = np.nan
    internship[rng.choice(SIZE, rng.integers(25, 40), replace=False)] = np.nan
    columns = {
        "field": np.take(FIELDS, field),
        "gpa": gpa,
        "internship": internship,
        "salary": salary.round(1),
    }
    return {"graduates": pd.DataFrame(columns)}


@exercise.question(points=1, solution="missing_counts = graduates.isna().sum()")
def missing_counts(graduates):
    return len(graduates) - graduates.count()


@missing_counts.mistake(credit=0.25)
def known_for_missing(graduates):
    return graduates.count()


@missing_counts.mistake(credit=0.5)
def shares_for_counts(graduates):
    return graduates.isna().mean()


@exercise.question(points=1, solution='answered = graduates.dropna(subset=["salary"])')
def answered(graduates):
    return graduates[graduates["salary"].notna()]


@answered.mistake(credit=0.25)
def complete_rows(graduates):
    return graduates.dropna()


@answered.mistake()
def nothing_dropped(graduates):
    return graduates


@exercise.question(points=1, solution='field_means = answered.groupby("field")["salary"].mean()')
def field_means(answered):
    salaries = answered.groupby("field")["salary"]
    return salaries.sum() / salaries.count()


@field_means.mistake(credit=0.25)
def median_for_mean(answered):
    return answered.groupby("field")["salary"].median()


@field_means.mistake(credit=0.25)
def missing_as_zero(graduates):
    return graduates.fillna(0).groupby("field")["salary"].mean()


@exercise.question(
    points=1,
    solution="""
    cloud, ax = plt.subplots()
    ax.scatter(answered["gpa"], answered["salary"])
    ax.set_xlabel("GPA")
    ax.set_ylabel("k$")
    """,
)
def cloud(answered):
    from matplotlib.figure import Figure

    ax = Figure().add_subplot(xlabel="GPA", ylabel="Salary")
    ax.scatter(answered["gpa"], answered["salary"])
    return Plot(ax, labels={"x": "", "y": ""})
