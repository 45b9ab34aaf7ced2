import numpy as np

import reference
from autograder import Exercise, Near

from .graduates import TEXTBOOK_GPA, TEXTBOOK_SALARY, draw_gpa, draw_salary

exercise = Exercise()

# Coefficients copied to three digits are each off by up to 0.05, and a GPA is at most 4.
LINE_ROUNDING = 0.05 + 0.05 * 4


@exercise.data(textbook={"gpa": TEXTBOOK_GPA, "salary": TEXTBOOK_SALARY, "target_gpa": 3.5})
def draw(rng):
    gpa = draw_gpa(rng, rng.integers(8, 14))
    return {"gpa": gpa, "salary": draw_salary(rng, gpa), "target_gpa": round(rng.uniform(2.3, 3.9), 1)}


@exercise.derived
def best_fit(gpa, salary):
    return reference.least_squares(gpa, salary)


@exercise.derived
def reverse_fit(gpa, salary):
    return reference.least_squares(salary, gpa)


@exercise.question(points=0.5, solution="sxy = np.sum((gpa - gpa.mean()) * (salary - salary.mean()))")
def sxy(gpa, salary):
    return reference.sxy(gpa, salary)


@sxy.mistake(credit=0.5)
def covariance(gpa, salary):
    return reference.sxy(gpa, salary) / gpa.size


@sxy.mistake(credit=0.5)
def sample_covariance(gpa, salary):
    return reference.sxy(gpa, salary) / (gpa.size - 1)


@sxy.mistake()
def not_centred(gpa, salary):
    return gpa @ salary


@exercise.question(points=0.5, solution="sxx = np.sum((gpa - gpa.mean()) ** 2)")
def sxx(gpa):
    return reference.sxx(gpa)


@sxx.mistake(credit=0.5)
def variance(gpa):
    return reference.sxx(gpa) / gpa.size


@sxx.mistake(credit=0.5)
def sample_variance(gpa):
    return reference.sxx(gpa) / (gpa.size - 1)


@exercise.question(points=2, solution="slope = sxy / sxx")
def slope(sxy, sxx):
    return sxy / sxx


@slope.mistake(credit=0.25)
def swapped_axes(reverse_fit):
    return reverse_fit.slope


@slope.mistake(credit=0.25)
def through_origin(gpa, salary):
    return reference.least_squares(gpa, salary, intercept=False).slope


@slope.mistake(credit=0.5)
def polyfit_order(best_fit):
    return best_fit.intercept


@slope.mistake(credit=0.5)
def mixed_divisors(gpa, best_fit):
    return best_fit.slope * gpa.size / (gpa.size - 1)


@exercise.question(points=1, solution="intercept = salary.mean() - slope * gpa.mean()")
def intercept(gpa, salary, slope):
    return salary.mean() - slope * gpa.mean()


@intercept.mistake(credit=0.5)
def polyfit_order(best_fit):
    return best_fit.slope


@intercept.mistake(credit=0.25)
def swapped_axes(reverse_fit):
    return reverse_fit.intercept


@intercept.mistake()
def through_origin():
    return Near(0, absolute=1e-6)


@intercept.mistake(credit=0.25)
def added_term(gpa, salary, slope):
    return salary.mean() + slope * gpa.mean()


@exercise.question(points=0.5, solution="predicted_salary = intercept + slope * target_gpa")
def predicted_salary(intercept, slope, target_gpa):
    return Near(reference.line(intercept, slope)(target_gpa), absolute=LINE_ROUNDING)


@predicted_salary.mistake()
def no_intercept(slope, target_gpa):
    return slope * target_gpa


@exercise.question(points=1, solution="residuals = salary - (intercept + slope * gpa)")
def residuals(gpa, salary, intercept, slope):
    return Near(salary - reference.line(intercept, slope)(gpa), absolute=LINE_ROUNDING)


@residuals.mistake(credit=0.5)
def wrong_sign(gpa, salary, intercept, slope):
    return Near(reference.line(intercept, slope)(gpa) - salary, absolute=LINE_ROUNDING)


@residuals.mistake(credit=0.25)
def missing_brackets(gpa, salary, intercept, slope):
    return salary - intercept + slope * gpa


@exercise.question(points=1, solution="sse = np.sum(residuals**2)")
def sse(residuals):
    return residuals @ residuals


@sse.mistake(credit=0.5)
def mean_for_sum(residuals):
    return np.mean(residuals**2)


@sse.mistake()
def square_inside(salary, residuals):
    return np.sum(salary - (salary - residuals) ** 2)


@sse.mistake()
def signed_errors():
    return Near(0, absolute=1e-6)


@exercise.question(points=1, solution="line_risk = sse / len(gpa)")
def line_risk(gpa, sse):
    return sse / gpa.size


@line_risk.mistake(credit=0.25)
def sum_for_mean(sse):
    return sse


@line_risk.mistake(credit=0.5)
def n_minus_one(gpa, sse):
    return sse / (gpa.size - 1)


@line_risk.mistake(credit=0.5)
def n_minus_two(gpa, sse):
    return sse / (gpa.size - 2)


@line_risk.mistake(credit=0.5)
def root_for_square(gpa, sse):
    return np.sqrt(sse / gpa.size)


@exercise.question(points=1, solution="constant_risk = np.mean((salary - salary.mean()) ** 2)")
def constant_risk(salary):
    return reference.empirical_risk(salary, reference.best_constant(salary))


@constant_risk.mistake(credit=0.5)
def sum_for_mean(salary):
    return reference.sxx(salary)


@constant_risk.mistake(credit=0.5)
def n_minus_one(salary):
    return salary.var(ddof=1)


@constant_risk.mistake(credit=0.5)
def root_for_square(salary):
    return salary.std()


@constant_risk.mistake(credit=0.25)
def median_for_mean(salary):
    return reference.empirical_risk(salary, np.median(salary))


@exercise.figure()
def residual_plot(ax, labels, gpa, salary, intercept, slope):
    line = reference.line(intercept, slope)
    ends = np.array([gpa.min() - 0.1, gpa.max() + 0.1])
    ax.plot(gpa, salary, "o", color="C6", zorder=3, label=labels["graduates"])
    ax.plot(ends, line(ends), color="C0", label=labels["line"])
    ax.vlines(gpa, line(gpa), salary, color="C1", label=labels["residuals"])
    ax.plot(ends, [salary.mean()] * 2, "--", color="C2", label=labels["constant"])
    ax.margins(y=0.25)
    ax.legend(loc="upper left", ncols=4, frameon=False, columnspacing=1.2)
