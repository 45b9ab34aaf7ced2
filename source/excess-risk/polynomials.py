"""Among polynomials, the approximation error falls with the degree and the estimation error with n."""

import numpy as np

import reference
from autograder import Exercise, Near

from .. import story

exercise = Exercise()
exercise.derived(story.population)
exercise.given("functions", f"{story.CURVE_CODE}\n{story.SAMPLER_CODE}")

DEGREES = range(5)
SIZES = (10, 20, 50)

# The mean and standard deviation of a learnt line's true risk at each size, from millions of samples.
TEXTBOOK_SPREADS = {"_true": [[30.905, 26.859, 24.961], [10.17, 3.53, 1.19]]}


@exercise.data(textbook=story.TEXTBOOK_CURVE | TEXTBOOK_SPREADS)
def draw(rng):
    curve = story.draw_curve(rng)
    graduates = story.population(**curve)
    spreads = [reference.learnt_risks(graduates, n, samples=story.CALIBRATION, seed=rng).true for n in SIZES]
    return curve | {"_true": np.transpose(spreads)}


@exercise.derived
def projections(population):
    return [population.best_polynomial(degree) for degree in DEGREES]


@exercise.derived
def distances(population, projections):
    return np.array([story.distance(population, best) for best in projections])


@exercise.question(
    points=1,
    solution="""
    grid = np.linspace(2, 4, 10_000)
    curve = f_star(grid)
    best_constant = curve.mean()
    """,
)
def best_constant(projections):
    return projections[0].intercept


@best_constant.mistake(credit=0.5)
def no_density(projections):
    return story.WIDTH * projections[0].intercept


@best_constant.mistake(credit=0.25)
def median_for_mean(population):
    return population.curve((story.LOW + story.HIGH) / 2)


@exercise.question(points=1, solution="curve_variance = np.mean((curve - best_constant) ** 2)")
def curve_variance(population, best_constant):
    return story.distance(population, lambda x: best_constant)


@curve_variance.mistake(credit=0.5)
def no_density(distances):
    return story.WIDTH * distances[0]


@curve_variance.mistake(credit=0.25)
def noise_included(distances, noise_sd):
    return distances[0] + noise_sd**2


@curve_variance.mistake(credit=0.5)
def root_for_square(distances):
    return np.sqrt(distances[0])


@exercise.question(points=1.5, solution="best_line = np.polyfit(grid, curve, 1)[::-1]")
def best_line(projections):
    return Near(projections[1].coefficients, absolute=[0.2, 0])  # the intercept can be near 0


@best_line.mistake(credit=0.5)
def polyfit_order(projections):
    return Near(projections[1].coefficients[::-1], absolute=[0, 0.2])


@exercise.question(
    points=1,
    solution="""
    def line_risk(b0, b1):
        return noise_sd**2 + np.mean((b0 + b1 * grid - curve) ** 2)


    best_line_risk = line_risk(*best_line)
    """,
)
def best_line_risk(population, best_line):
    return population.risk(reference.polynomial(best_line))


@best_line_risk.mistake(credit=0.25)
def noise_left_out(distances):
    return distances[1]


@best_line_risk.mistake(credit=0.5)
def sigma_for_variance(distances, noise_sd):
    return noise_sd + distances[1]


@best_line_risk.mistake(credit=0.5)
def no_density(distances, noise_sd):
    return noise_sd**2 + story.WIDTH * distances[1]


def small_errors(values):
    return Near(values, relative=story.INTEGRAL_TOLERANCE, absolute=0.001)


@exercise.question(
    points=2,
    solution="""
    errors_by_degree = []
    for degree in range(5):
        best = np.polyval(np.polyfit(grid, curve, degree), grid)
        errors_by_degree.append(np.mean((best - curve) ** 2))
    """,
)
def errors_by_degree(distances):
    return small_errors(distances)


@errors_by_degree.mistake(credit=0.5)
def floor_left_in(distances, noise_sd):
    return small_errors(distances + noise_sd**2)


@errors_by_degree.mistake(credit=0.5)
def no_density(distances):
    return small_errors(story.WIDTH * distances)


@errors_by_degree.mistake(credit=0.5)
def root_for_square(distances):
    return small_errors(np.sqrt(distances))


@exercise.figure()
def approximations(ax, labels, population, projections):
    x = np.linspace(story.LOW, story.HIGH, 100)
    ax.plot(x, population.curve(x), color="C6", alpha=0.25, linewidth=7, label=labels["curve"])
    for degree, style in enumerate((":", "--", "-.", "-")):
        ax.plot(x, projections[degree](x), style, color=f"C{degree}", label=f"{labels['degree']} {degree}")
    ax.legend(**story.LEGEND_ABOVE)


exercise.written("why_variance", points=1)


def over_samples(_true, baseline):
    means, deviations = _true
    return story.simulated(means - baseline, deviations, true_risk=means)


@exercise.question(
    points=2,
    solution="""
    rng = np.random.default_rng(0)
    errors_by_size = []
    for n in (10, 20, 50):
        x, y = draw_graduates((2000, n), rng)
        centred = x - x.mean(axis=1, keepdims=True)
        slopes = np.sum(centred * y, axis=1) / np.sum(centred**2, axis=1)
        intercepts = y.mean(axis=1) - slopes * x.mean(axis=1)
        risks = [line_risk(b0, b1) for b0, b1 in zip(intercepts, slopes)]
        errors_by_size.append(np.mean(risks) - best_line_risk)
    """,
)
def errors_by_size(_true, best_line_risk):
    return over_samples(_true, best_line_risk)


@errors_by_size.mistake(credit=0.5)
def whole_excess(_true, noise_sd):
    return over_samples(_true, noise_sd**2)


@errors_by_size.mistake(credit=0.5)
def whole_risk(_true):
    return over_samples(_true, 0)


@errors_by_size.mistake()
def errors_swapped(distances):
    return np.full(len(SIZES), distances[1])


def batches(rng, population):
    for count, size, degree in ((2, 5, 1), (2, 10, 2), (2, 12, 4)):
        yield *story.draw_samples(rng, population, count, size), degree


def mean_distance(gpas, salaries, degree, population):
    fits = (reference.least_squares(x, y, degree) for x, y in zip(gpas, salaries, strict=True))
    return np.mean([story.distance(population, fit) for fit in fits])


def estimation(value, distances, degree):
    # The approximation error that is subtracted is itself only asked for within the tolerance.
    tolerance = story.INTEGRAL_TOLERANCE
    return Near(value, absolute=tolerance * (abs(value) + distances[degree]))


@exercise.function(
    points=2,
    inputs=batches,
    solution="""
    def mean_estimation_error(gpas, salaries, degree):
        grid = np.linspace(2, 4, 10_000)
        curve = f_star(grid)

        def risk_of_fit(x, y):
            fit = np.polyfit(x, y, degree)
            return noise_sd**2 + np.mean((np.polyval(fit, grid) - curve) ** 2)

        learnt = [risk_of_fit(x, y) for x, y in zip(gpas, salaries)]
        return np.mean(learnt) - risk_of_fit(grid, curve)


    gpas, salaries = draw_graduates((50, 20), rng)
    for degree in (1, 2, 3, 4):
        print(degree, round(mean_estimation_error(gpas, salaries, degree), 1))
    """,
)
def mean_estimation_error(gpas, salaries, degree, *, population, distances):
    return estimation(
        mean_distance(gpas, salaries, degree, population) - distances[degree], distances, degree
    )


@mean_estimation_error.mistake(credit=0.5)
def whole_excess(gpas, salaries, degree, *, population, distances):
    return estimation(mean_distance(gpas, salaries, degree, population), distances, degree)


@mean_estimation_error.mistake(credit=0.25)
def training_for_true(gpas, salaries, degree, *, distances, noise_sd):
    training = np.mean(
        [reference.least_squares(x, y, degree).risk for x, y in zip(gpas, salaries, strict=True)]
    )
    return estimation(training - noise_sd**2 - distances[degree], distances, degree)


@mean_estimation_error.mistake()
def errors_swapped(gpas, salaries, degree, *, distances):
    return small_errors(distances[degree])


@exercise.figure()
def estimation_curves(ax, labels, population):
    for degree, marker in zip(DEGREES[1:], "os^D", strict=True):
        runs = [reference.learnt_risks(population, n, degree, samples=400) for n in SIZES]
        medians = [np.median(run.true_risks) - run.best_risk for run in runs]
        ax.plot(SIZES, medians, marker=marker, color=f"C{degree}", label=f"{labels['degree']} {degree}")
    ax.set(xticks=SIZES, ylim=(0, None))
    ax.legend(**story.LEGEND_ABOVE)
