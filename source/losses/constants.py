import numpy as np

import reference
from autograder import Exercise, Near, OneOf

from .skewed import draw_skewed, medians, unsorted_medians

exercise = Exercise()


@exercise.data(textbook={"incomes": [52, 55, 58, 60, 66, 69, 250], "scan_step": 0.5})
def draw(rng):
    return {"incomes": draw_skewed(rng, rng.integers(7, 14)), "scan_step": 0.5}


@exercise.derived
def scanned(incomes, scan_step):
    return np.arange(incomes.min(), incomes.max() + scan_step, scan_step)


def winner(incomes, scanned, loss):
    """Of the grid that is asked for. Another grid may land anywhere within a step of a minimiser."""
    return scanned[reference.constant_risks(incomes, scanned, loss).argmin()]


@exercise.question(points=1.5, solution="best_l2 = incomes.mean()")
def best_l2(incomes):
    return reference.best_constant(incomes, "l2")


@best_l2.mistake(credit=0.25)
def median_for_mean(incomes):
    return medians(incomes)


@best_l2.mistake(credit=0.25)
def sum_for_mean(incomes):
    return incomes.sum()


@best_l2.mistake(credit=0.5)
def n_minus_one(incomes):
    return incomes.sum() / (incomes.size - 1)


@best_l2.mistake(credit=0.25)
def risk_for_constant(incomes):
    return incomes.var()


@exercise.question(points=1.5, solution="best_l1 = np.median(incomes)")
def best_l1(incomes):
    return medians(incomes)


@best_l1.mistake(credit=0.25)
def mean_for_median(incomes):
    return reference.best_constant(incomes, "l2")


@best_l1.mistake(credit=0.5)
def unsorted_median(incomes):
    return unsorted_medians(incomes)


@exercise.question(
    points=1,
    solution="""
    constants = np.arange(incomes.min(), incomes.max() + scan_step, scan_step)
    risks = np.mean((incomes - constants[:, None]) ** 2, axis=1)
    scan_l2 = constants[np.argmin(risks)]
    """,
)
def scan_l2(incomes, scanned, scan_step):
    mean = reference.best_constant(incomes, "l2")
    return OneOf(winner(incomes, scanned, "l2"), Near(mean, absolute=scan_step))


@scan_l2.mistake(credit=0.5)
def risk_for_constant(incomes):
    return incomes.var()


@scan_l2.mistake()
def square_inside(incomes):
    return Near(incomes.max(), absolute=1)


@exercise.question(
    points=1,
    solution="""
    constants = np.arange(incomes.min(), incomes.max() + scan_step, scan_step)
    risks = np.mean(np.abs(incomes - constants[:, None]), axis=1)
    scan_l1 = constants[np.argmin(risks)]
    """,
)
def scan_l1(incomes, scanned, scan_step):
    return OneOf(winner(incomes, scanned, "l1"), medians(incomes, absolute=scan_step))


@scan_l1.mistake(credit=0.5)
def risk_for_constant(incomes, scanned):
    return reference.constant_risks(incomes, scanned, "l1").min()


@scan_l1.mistake()
def signed_errors(incomes):
    return Near(incomes.max(), absolute=1)


@scan_l1.mistake(credit=0.25)
def mean_for_median(incomes, scan_step):
    return Near(reference.best_constant(incomes, "l2"), absolute=scan_step)


@exercise.figure(panels=(1, 2))
def risk_curves(ax, labels, incomes, best_l2, best_l1):
    constants = np.linspace(0.8 * incomes.min(), 1.5 * best_l2, 200)
    for panel, loss in zip(ax, ("l2", "l1"), strict=True):
        panel.plot(constants, reference.constant_risks(incomes, constants, loss), color="C0")
        panel.axvline(best_l2, color="C1", linestyle="--", label=labels["mean"])
        panel.axvline(best_l1, color="C2", linestyle=":", linewidth=2, label=labels["median"])
        panel.set_title(labels[loss])
        panel.locator_params(nbins=5)
    ax[1].legend(loc="lower right", framealpha=1)
