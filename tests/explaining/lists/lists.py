"""An instructor's own exercise: no statistics, no known mistake, and fixed inputs."""

import numpy as np

from autograder import Exercise

exercise = Exercise()
HIDDEN = [(4, [1, 3, 8]), (3, [1, 3, 8]), (9, [2, 5, 6, 7]), (0, [2, 5]), (5, [])]


@exercise.data(
    textbook={"side": 4, "weights": [3.1, 1.2, 7.9, 4.4, 2.7], "prices": [9.5, 2.5, 4.0, 6.5, 1.5]}
)
def draw(rng):
    weights, prices = rng.uniform(1, 9, (2, 5)).round(1)
    return {"side": rng.integers(5, 30), "weights": weights, "prices": prices}


@exercise.question(points=1, solution="area = side**2")
def area(side):
    return side * side


@exercise.question(points=1, solution="totals = [weights.min(), weights.max(), weights.sum()]")
def totals(weights):
    return [min(weights), max(weights), sum(weights)]


@exercise.question(points=1, solution="mean_weight = np.mean(weights)")
def mean_weight(weights):
    return np.mean(weights)


@exercise.function(
    points=1,
    inputs=lambda rng: HIDDEN,
    solution="""
    def rank(value, ordered):
        return sum(entry < value for entry in ordered)
    """,
)
def rank(value, ordered):
    return int(np.searchsorted(ordered, value))
