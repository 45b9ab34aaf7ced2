"""Split the excess risk of a constant classifier that was learnt from an unlucky sample."""

import numpy as np

import reference
from autograder import Exercise

from .. import story

exercise = Exercise()

SIZE = 20


@exercise.data(
    textbook=story.TEXTBOOK_BANDS
    | {"survey_labels": [1, 0, 1, 1, 0, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1]}
)
def draw(rng):
    # The classes are close enough for a sample of 20 to get the majority wrong, and far enough for it to matter.
    bands = story.draw_bands(rng)
    while not 0.03 < abs(bands["p_x"] @ bands["p_one"] - 0.5) < 0.17:
        bands = story.draw_bands(rng)
    rarer = int(bands["p_x"] @ bands["p_one"] < 0.5)
    labels = np.where(np.arange(SIZE) < rng.integers(11, 14), rarer, 1 - rarer)
    return bands | {"survey_labels": rng.permutation(labels)}


@exercise.derived
def graduates(p_x, p_one):
    return reference.DiscretePopulation.binary(p_x, p_one)


@exercise.derived
def majority(survey_labels):
    return reference.best_constant(survey_labels, "0-1")


@exercise.derived
def split(graduates, majority):
    return reference.decompose(graduates, majority, 0, "0-1")


@exercise.question(points=1, solution="floor_risk = np.sum(p_x * np.minimum(p_one, 1 - p_one))")
def floor_risk(split):
    return split.bayes_risk


@floor_risk.mistake(credit=0.25)
def unweighted(p_one):
    return np.minimum(p_one, 1 - p_one).mean()


@floor_risk.mistake(credit=0.5)
def accuracy_for_error(split):
    return 1 - split.bayes_risk


@exercise.question(
    points=1,
    solution="""
    share_of_ones = np.sum(p_x * p_one)
    best_constant_risk = min(share_of_ones, 1 - share_of_ones)
    """,
)
def best_constant_risk(split):
    return split.best_risk


@best_constant_risk.mistake(credit=0.25)
def unweighted(p_one):
    return min(p_one.mean(), 1 - p_one.mean())


@best_constant_risk.mistake(credit=0.5)
def accuracy_for_error(split):
    return 1 - split.best_risk


@exercise.question(
    points=1,
    solution="""
    learnt_class = int(survey_labels.mean() > 0.5)
    learnt_constant_risk = 1 - share_of_ones if learnt_class == 1 else share_of_ones
    """,
)
def learnt_constant_risk(best_constant_risk):
    return 1 - best_constant_risk  # the sample always picks the other constant


@learnt_constant_risk.mistake()
def training_for_true(survey_labels, majority):
    return np.mean(survey_labels != majority)


@learnt_constant_risk.mistake(credit=0.25)
def accuracy_for_error(split):
    return 1 - split.learnt_risk


@exercise.question(points=1, solution="approximation_error = best_constant_risk - floor_risk")
def approximation_error(best_constant_risk, floor_risk):
    return best_constant_risk - floor_risk


@approximation_error.mistake(credit=0.25)
def floor_left_in(best_constant_risk):
    return best_constant_risk


@approximation_error.mistake(credit=0.25)
def errors_swapped(split):
    return split.estimation


@exercise.question(points=1, solution="estimation_error = learnt_constant_risk - best_constant_risk")
def estimation_error(learnt_constant_risk, best_constant_risk):
    return learnt_constant_risk - best_constant_risk


@estimation_error.mistake(credit=0.25)
def errors_swapped(split):
    return split.approximation


@estimation_error.mistake(credit=0.25)
def whole_excess(split):
    return split.excess


@exercise.question(points=0.5, solution="excess_risk = approximation_error + estimation_error")
def excess_risk(approximation_error, estimation_error):
    return approximation_error + estimation_error


@excess_risk.mistake()
def floor_left_in(split):
    return split.learnt_risk


@exercise.figure()
def stack(ax, labels, split):
    machines, bottom = [labels["bayes"], labels["best"], labels["learnt"]], 0
    layers = (
        ("floor", split.bayes_risk, "C5", ""),
        ("approximation", split.approximation, "C4", "//"),
        ("estimation", split.estimation, "C3", ".."),
    )
    for first, (name, height, colour, hatch) in enumerate(layers):
        style = {"color": colour, "hatch": hatch, "edgecolor": "white", "label": labels[name]}
        ax.bar(machines[first:], height, 0.6, bottom, **style)
        bottom += height
    ax.set_ylim(0, 1.08 * bottom)
    ax.legend(**story.LEGEND_ABOVE)
