"""The student's own learner, marked by its excess over R*. No template may describe the family of curves."""

import numpy as np

import reference
from autograder import Exercise

from .. import story

exercise = Exercise()

SIZE = 100


def draw_university(rng):
    """A trend, a slow wave and a quicker one: no line, and no polynomial of low degree, comes near."""
    level, rise = rng.uniform(55, 70), rng.uniform(2, 6)
    heights, paces = rng.uniform([5, 1.5], [7, 3]), rng.uniform([3, 6], [5.5, 9])
    phases = rng.uniform(0, 2 * np.pi, 2)
    return reference.ContinuousPopulation(
        lambda x: level + rise * (x - 3) + np.sin(np.multiply.outer(x, paces) + phases) @ heights,
        story.LOW,
        story.HIGH,
        reference.GaussianNoise(variance=rng.uniform(3, 4) ** 2),
    )


@exercise.data()
def draw(rng):
    gpa, salary = draw_university(rng).sample(SIZE, rng)
    return {"trial_gpa": gpa.round(2), "trial_salary": salary.round(1)}


@exercise.figure()
def one_university(ax, labels, trial_gpa, trial_salary):
    ax.plot(trial_gpa, trial_salary, "o")


def weighted_neighbours(x, y):
    def weights(new, width):
        return np.exp(-0.5 * ((new[:, None] - x) / width) ** 2) + 1e-300

    def left_out_risk(width):
        others = weights(x, width)
        np.fill_diagonal(others, 0)
        return np.mean((y - others @ y / others.sum(axis=1)) ** 2)

    best_width = min(np.geomspace(0.04, 0.4, 8), key=left_out_risk)

    def machine(new):
        near = weights(new, best_width)
        return near @ y / near.sum(axis=1)

    return machine


def constant(x, y):
    return lambda new: np.full(len(new), y.mean())


@exercise.learner(
    points=6, solution=weighted_neighbours, size=SIZE, full_marks=weighted_neighbours, no_marks=constant
)
def learn(rng):
    return draw_university(rng)


@learn.mistake()
def memorises(x, y):
    return lambda new: y[np.abs(new[:, None] - x).argmin(axis=1)]


@learn.mistake()
def straight_line(x, y):
    return np.poly1d(np.polyfit(x, y, 1))


exercise.written("advice", points=2)
