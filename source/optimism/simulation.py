"""Across many samples, a fixed line's empirical risk is unbiased and a learnt line's is optimistic."""

import numpy as np

import reference
from autograder import Exercise, Near, Simulated

from .. import story

exercise = Exercise()
exercise.derived(story.population)
exercise.derived(story.guess)
exercise.given("functions", "\n".join([story.CURVE_CODE, story.LINE_CODE, story.SAMPLER_CODE]))

SIZE = 10

# Each is a mean and a standard deviation across samples. The textbook's were calibrated on millions.
TEXTBOOK_SPREADS = {"_train": [18.4665, 9.43], "_true": [30.9054, 10.17], "_gap": [12.4389, 14.39]}


@exercise.data(textbook=story.TEXTBOOK_CURVE | story.TEXTBOOK_LINE | TEXTBOOK_SPREADS)
def draw(rng):
    curve = story.draw_curve(rng)
    risks = reference.learnt_risks(story.population(**curve), SIZE, samples=story.CALIBRATION, seed=rng)
    spreads = {"_train": risks.empirical, "_true": risks.true, "_gap": risks.optimism}
    return curve | story.draw_line(rng, curve) | spreads


@exercise.derived
def fixed_spread(population, guess):
    return reference.fixed_risk_spread(population, guess, SIZE)


@exercise.derived
def misfit(fixed_spread, noise_sd):
    return fixed_spread.mean - noise_sd**2


@exercise.derived
def best_risk(population):
    return population.risk(population.best_polynomial(1))


@exercise.question(
    points=1.5,
    solution="""
    from scipy.integrate import quad

    distance = quad(lambda x: (fixed_line(x) - f_star(x)) ** 2 / 2, 2, 4)[0]
    fixed_true_risk = noise_sd**2 + distance
    """,
)
def fixed_true_risk(fixed_spread):
    return fixed_spread.mean


@fixed_true_risk.mistake(credit=0.5)
def no_density(misfit, noise_sd):
    return noise_sd**2 + story.WIDTH * misfit


@fixed_true_risk.mistake(credit=0.5)
def sigma_for_variance(misfit, noise_sd):
    return noise_sd + misfit


@fixed_true_risk.mistake(credit=0.25)
def noise_left_out(misfit):
    return misfit


@exercise.question(
    points=1.5,
    solution="""
    rng = np.random.default_rng(0)
    samples = [draw_graduates(10, rng) for _ in range(2000)]
    fixed_mean_risk = np.mean([(y - fixed_line(x)) ** 2 for x, y in samples])
    """,
)
def fixed_mean_risk(fixed_spread):
    return Simulated(fixed_spread.mean, fixed_spread.standard_error(story.REPEATS))


@fixed_mean_risk.mistake(credit=0.5)
def sum_for_mean(fixed_spread):
    return Simulated(SIZE * fixed_spread.mean, SIZE * fixed_spread.standard_error(story.REPEATS))


@fixed_mean_risk.mistake(credit=0.25)
def line_refitted(_train):
    return story.simulated(*_train)


@exercise.question(
    points=2,
    solution="""
    lines = [np.polyfit(x, y, 1) for x, y in samples]
    residuals = [y - b0 - b1 * x for (x, y), (b1, b0) in zip(samples, lines)]
    learnt_train_risk = np.mean(np.square(residuals))
    """,
)
def learnt_train_risk(_train):
    return story.simulated(*_train)


@learnt_train_risk.mistake(credit=0.5)
def sum_for_mean(_train):
    return story.simulated(*(SIZE * _train))


@learnt_train_risk.mistake()
def true_for_training(_true):
    return story.simulated(*_true, true_risk=_true[0])


@exercise.question(
    points=2,
    solution="""
    grid = np.linspace(2, 4, 10_000)
    curve = f_star(grid)
    distances = [np.mean((b0 + b1 * grid - curve) ** 2) for b1, b0 in lines]
    learnt_true_risk = noise_sd**2 + np.mean(distances)
    """,
)
def learnt_true_risk(_true):
    return story.simulated(*_true, true_risk=_true[0])


@learnt_true_risk.mistake()
def training_for_true(_train):
    return story.simulated(*_train)


@learnt_true_risk.mistake(credit=0.5)
def noise_left_out(_true, _train, noise_sd):
    distance, training = story.simulated(_true[0] - noise_sd**2, _true[1]), story.simulated(*_train)
    return distance if distance.is_apart_from(training) else None


@learnt_true_risk.mistake(credit=0.25)
def best_line_for_learnt(best_risk):
    return best_risk


@exercise.question(points=1, solution="mean_optimism = learnt_true_risk - learnt_train_risk")
def mean_optimism(learnt_true_risk, learnt_train_risk, _gap, _true):
    return story.simulated(learnt_true_risk - learnt_train_risk, _gap[1], true_risk=_true[0])


@exercise.figure()
def risk_histograms(ax, labels, population, best_risk):
    risks = reference.learnt_risks(population, SIZE, samples=story.REPEATS)
    bins = np.linspace(0, 3 * best_risk, 46)
    ax.hist(risks.empirical_risks, bins, histtype="stepfilled", alpha=0.6, label=labels["train"])
    ax.hist(risks.true_risks, bins, histtype="step", linewidth=2, label=labels["true"])
    ax.axvline(best_risk, color="C6", linestyle="--", label=labels["best"])
    ax.legend(**story.LEGEND_ABOVE)


def batches(rng, population):
    for count, size, degree in ((2, 5, 1), (2, 10, 3), (3, 12, 4)):
        yield *story.draw_samples(rng, population, count, size), degree


def mean_risks(gpas, salaries, degree, population):
    fits = [reference.least_squares(x, y, degree) for x, y in zip(gpas, salaries, strict=True)]
    return np.mean([(fit.risk, population.risk(fit)) for fit in fits], axis=0)


@exercise.function(
    points=2,
    inputs=batches,
    solution="""
    def average_risks(gpas, salaries, degree):
        grid = np.linspace(2, 4, 10_000)
        train, true = [], []
        for x, y in zip(gpas, salaries):
            fit = np.polyfit(x, y, degree)
            train.append(np.mean((y - np.polyval(fit, x)) ** 2))
            gaps = np.polyval(fit, grid) - f_star(grid)
            true.append(noise_sd**2 + np.mean(gaps**2))
        return np.mean(train), np.mean(true)


    gpas, salaries = draw_graduates((50, 10), rng)
    for degree in (1, 2, 3):
        print(degree, np.round(average_risks(gpas, salaries, degree), 1))
    """,
)
def average_risks(gpas, salaries, degree, *, population):
    return Near(mean_risks(gpas, salaries, degree, population), relative=story.INTEGRAL_TOLERANCE)


@average_risks.mistake(credit=0.25)
def training_for_true(gpas, salaries, degree, *, population):
    train, _ = mean_risks(gpas, salaries, degree, population)
    return [train, train]


@average_risks.mistake(credit=0.5)
def noise_left_out(gpas, salaries, degree, *, population, noise_sd):
    train, true = mean_risks(gpas, salaries, degree, population)
    return Near([train, true - noise_sd**2], relative=story.INTEGRAL_TOLERANCE)


@average_risks.mistake(credit=0.5)
def sum_for_mean(gpas, salaries, degree, *, population):
    train, true = mean_risks(gpas, salaries, degree, population)
    return Near([train * gpas.shape[1], true], relative=story.INTEGRAL_TOLERANCE)
