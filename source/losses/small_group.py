import numpy as np

import reference
from autograder import Between, Exercise, Near

from .skewed import draw_skewed, medians, unsorted_medians

exercise = Exercise()

EXTRA_ZERO = 10


@exercise.data(textbook={"group_salaries": [48, 50, 51, 53, 120]})
def draw(rng):
    return {"group_salaries": draw_skewed(rng, rng.integers(5, 8))}


@exercise.question(points=1, solution="group_l2 = group_salaries.mean()")
def group_l2(group_salaries):
    return reference.best_constant(group_salaries, "l2")


@group_l2.mistake(credit=0.25)
def median_for_mean(group_salaries):
    return medians(group_salaries)


@group_l2.mistake(credit=0.25)
def sum_for_mean(group_salaries):
    return group_salaries.sum()


@exercise.question(points=1, solution="group_l1 = np.median(group_salaries)")
def group_l1(group_salaries):
    return medians(group_salaries)


@group_l1.mistake(credit=0.25)
def mean_for_median(group_salaries):
    return reference.best_constant(group_salaries, "l2")


@group_l1.mistake(credit=0.5)
def unsorted_median(group_salaries):
    return unsorted_medians(group_salaries)


@exercise.derived
def mistyped(group_salaries):
    highest = np.arange(group_salaries.size) == group_salaries.argmax()
    return np.where(highest, EXTRA_ZERO * group_salaries, group_salaries)


def best_constants(salaries):
    return np.array([reference.best_constant(salaries, loss) for loss in ("l2", "l1")])


@exercise.question(
    points=1,
    solution="""
    with_typo = group_salaries.copy()
    with_typo[with_typo.argmax()] *= 10
    typo_shifts = (
        with_typo.mean() - group_salaries.mean(),
        np.median(with_typo) - np.median(group_salaries),
    )
    """,
)
def typo_shifts(group_salaries, mistyped):
    before, after = best_constants(group_salaries), best_constants(mistyped)
    # Each margin is what the two constants lose when they are copied to three digits.
    return Near(after - before, absolute=0.005 * (after + before))


@typo_shifts.mistake(credit=0.5)
def values_for_shifts(group_salaries, mistyped):
    low, high = reference.median_interval(group_salaries)
    return Between([mistyped.mean(), low], [mistyped.mean(), high])


@typo_shifts.mistake(credit=0.25)
def swapped_losses(group_salaries, mistyped):
    return Near((best_constants(mistyped) - best_constants(group_salaries))[::-1], absolute=1e-6)


exercise.written("which_figure", points=2)
