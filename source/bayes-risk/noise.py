"""R* under additive noise, and R(f) = R* + E[(f − f*)²] by integration, by simulation and by proof."""

import numpy as np

import reference
from autograder import Exercise, Simulated

from .. import story

exercise = Exercise()
exercise.derived(story.population)
exercise.derived(story.guess)
exercise.given("functions", f"{story.CURVE_CODE}\n{story.LINE_CODE}")

DRAWS = 100_000


@exercise.data(textbook=story.TEXTBOOK_CURVE | story.TEXTBOOK_LINE)
def draw(rng):
    curve = story.draw_curve(rng)
    return curve | story.draw_line(rng, curve)


@exercise.figure()
def densities(ax, labels, population, guess, noise_sd):
    x = np.linspace(story.LOW, story.HIGH, 100)
    ax.plot(x, population.curve(x), label=labels["curve"])
    ax.plot(x, guess(x), "--", label=labels["line"])
    for gpa in (2.2, 2.7, 3.2, 3.7):
        y = population.curve(gpa) + noise_sd * np.linspace(-3, 3, 60)
        bulge = 0.5 * noise_sd * population.conditional_density(y, gpa)
        bell = ax.fill_betweenx(y, gpa, gpa + bulge, color="C2", alpha=0.35)
    bell.set_label(labels["density"])
    ax.legend(**story.LEGEND_ABOVE)


@exercise.question(points=0.5, solution="noise_floor = noise_sd**2")
def noise_floor(population):
    return population.bayes_risk("l2")


@noise_floor.mistake(credit=0.25)
def sigma_for_variance(noise_sd):
    return noise_sd


@exercise.question(
    points=1.5,
    solution="""
    from scipy.integrate import quad

    line_distance = quad(lambda x: (fixed_line(x) - f_star(x)) ** 2, 2, 4)[0] / 2
    """,
)
def line_distance(population, guess):
    return story.distance(population, guess)


@line_distance.mistake(credit=0.5)
def no_density(population, guess):
    return story.WIDTH * story.distance(population, guess)


@line_distance.mistake(credit=0.5)
def root_for_square(population, guess):
    return np.sqrt(story.distance(population, guess))


exercise.written("identity_proof", points=3)


@exercise.question(points=1, solution="line_true_risk = noise_floor + line_distance")
def line_true_risk(noise_floor, line_distance):
    return noise_floor + line_distance


@line_true_risk.mistake(credit=0.5)
def sigma_for_variance(noise_sd, line_distance):
    return noise_sd + line_distance


@line_true_risk.mistake()
def noise_left_out(line_distance):
    return line_distance


def three_means(population, guess):
    risk, floor = (reference.fixed_risk_spread(population, f, DRAWS) for f in (guess, population.curve))
    distance = risk.mean - floor.mean
    variance = population.expectation(lambda x: (guess(x) - population.curve(x)) ** 4) - distance**2
    return Simulated([risk.mean, floor.mean, distance], [risk.std, floor.std, np.sqrt(variance / DRAWS)])


@exercise.question(
    points=1,
    solution="""
    rng = np.random.default_rng(0)
    x = rng.uniform(2, 4, 100_000)
    y = f_star(x) + rng.normal(0, noise_sd, x.size)
    simulated_terms = [
        np.mean((y - fixed_line(x)) ** 2),
        np.mean((y - f_star(x)) ** 2),
        np.mean((fixed_line(x) - f_star(x)) ** 2),
    ]
    """,
)
def simulated_terms(population, guess):
    return three_means(population, guess)


@simulated_terms.mistake(credit=0.5)
def variance_for_sigma(salary_cap, salary_gap, growth_rate, noise_sd, guess):
    return three_means(story.population(salary_cap, salary_gap, growth_rate, noise_sd**2), guess)
