import numpy as np

import reference
from autograder import Exercise, Lambda, Near, OneOf, Position, require

from .skewed import draw_skewed, medians, unsorted_medians

exercise = Exercise()


SCAN_STEP = 0.5
EXAMPLE = {"y": [50.0, 54.0, 61.0, 70.0, 90.0], "constants": [45.0, 55.0, 65.0, 75.0]}


@exercise.data(textbook={"incomes": [52, 55, 58, 60, 66, 69, 250], "scan_step": SCAN_STEP})
def draw(rng):
    incomes = draw_skewed(rng, rng.integers(7, 14))
    mean = Near(incomes.mean(), absolute=SCAN_STEP)
    require(medians(incomes, absolute=SCAN_STEP).is_apart_from(mean), "the two losses' scans can agree")
    return {"incomes": incomes, "scan_step": SCAN_STEP}


@exercise.derived
def scanned(incomes, scan_step):
    return np.arange(incomes.min(), incomes.max() + scan_step, scan_step)


@exercise.derived
def example():
    return EXAMPLE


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


def scans(rng, incomes, scanned):
    def loss(formula):
        return Lambda(f"lambda y, prediction: {formula}")

    # The notebook shows the first call, so its loss is the answer to no question.
    lopsided = loss("np.where(prediction > y, 3 * (prediction - y), y - prediction)")
    yield lopsided, *map(np.array, EXAMPLE.values())
    yield loss("(y - prediction) ** 2"), incomes.astype(float), scanned.copy()
    yield loss("np.abs(y - prediction)"), incomes.astype(float), scanned.copy()
    # With so few constants, and so uneven, an optimiser or a formula lands between them.
    constants = np.sort(rng.choice(np.arange(40.0, 100.0), 9, replace=False))
    yield loss("np.abs(y - prediction) ** 3"), rng.uniform(45, 80, 6).round(1), constants


def risks_of(loss, y, constants):
    return loss(y, constants[:, None]).mean(axis=1)


def lowest(risks):
    """Under the absolute loss, the constants between two middle salaries all tie."""
    return np.flatnonzero(np.isclose(risks, risks.min(), rtol=1e-9))


def winners(risks, constants):
    return OneOf(*constants[lowest(risks)])


@exercise.function(
    points=2,
    inputs=scans,
    solution="""
    def best_by_scan(loss, y, constants):
        risks = [np.mean(loss(y, np.full(len(y), c))) for c in constants]
        return constants[np.argmin(risks)]


    tried = np.arange(incomes.min(), incomes.max() + scan_step, scan_step)
    print(best_by_scan(l2_loss, incomes, tried), best_by_scan(l1_loss, incomes, tried))
    """,
)
def best_by_scan(loss, y, constants):
    return winners(risks_of(loss, y, constants), constants)


@best_by_scan.mistake(credit=0.5)
def risk_for_constant(loss, y, constants):
    return risks_of(loss, y, constants).min()


@best_by_scan.mistake(credit=0.5)
def position_for_constant(loss, y, constants):
    return OneOf(*map(Position, lowest(risks_of(loss, y, constants))))


@best_by_scan.mistake()
def last_constant(loss, y, constants):
    return constants[-1]


@best_by_scan.mistake(credit=0.25)
def loss_ignored(loss, y, constants):
    return winners(reference.constant_risks(y, constants, "l2"), constants)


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
