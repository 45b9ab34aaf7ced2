import numpy as np

from autograder import Choice, Exercise

exercise = Exercise()


@exercise.data()
def draw(rng):
    return {"marks": rng.uniform(4, 19, 7).round(2)}


@exercise.question(points=1, solution="mean_mark = np.mean(marks)")
def mean_mark(marks):
    return marks.mean()


@exercise.question(points=1, solution="gaps = marks - mean_mark")
def gaps(marks, mean_mark):
    return marks - mean_mark


@exercise.question(points=1, solution="squares = gaps**2\nvariance = np.mean(squares)")
def variance(gaps):
    return np.mean(gaps**2)


@exercise.question(points=1, solution="fourth = np.mean(gaps**4)")
def fourth(marks):
    return np.mean((marks - marks.mean()) ** 4)


@exercise.question(points=1, solution="first_gap = marks[0] - np.mean(marks)")
def first_gap(marks):
    return marks[0] - marks.mean()


@exercise.question(points=1, solution="both = [np.mean(marks), np.var(marks)]")
def both(marks):
    return [marks.mean(), marks.var()]


@exercise.question(points=1, solution='trend = "down"')
def trend():
    return Choice("down", among=["down", "up"])
