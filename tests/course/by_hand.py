"""Students who work with a calculator, written without `reference`. `c` copies a value, rounded or not.

Each function takes the data of one exercise, and yields its answers.
"""

import numpy as np

GRID = 2 + (np.arange(4000) + 0.5) / 2000  # midpoints


def fit(x, y):
    slope = np.cov(x, y)[0, 1] / np.var(x, ddof=1)
    return y.mean() - slope * x.mean(), slope


def curve_of(d):
    return d.salary_cap - d.salary_gap * np.exp(-d.growth_rate * (GRID - 2))


def given_line(d, c):
    yield "gaps", (gaps := d.known_salary - c(d.guess_intercept + d.guess_slope * d.known_gpa))
    yield "risk_l2", (risk := c(sum(c(c(gaps) ** 2))) / len(gaps))
    yield "risk_l1", c(sum(abs(c(gaps)))) / len(gaps)
    yield "root_risk", c(risk) ** 0.5


def small_group(d, c):
    salaries = d.group_salaries
    yield "group_l2", (mean := salaries.mean())
    yield "group_l1", (median := np.median(salaries))
    yield "typo_shifts", (c(mean + 9 * max(salaries) / len(salaries)) - c(mean), c(median) - c(median))


def line(d, c):
    x, y = d.gpa, d.salary
    yield "sxy", (sxy := (x - c(x.mean())) @ (y - c(y.mean())))
    yield "sxx", (sxx := sum((x - c(x.mean())) ** 2))
    yield "slope", (slope := c(sxy) / c(sxx))
    yield "intercept", (intercept := c(y.mean()) - c(c(slope) * c(x.mean())))
    yield "predicted_salary", c(intercept) + c(c(slope) * d.target_gpa)
    yield "residuals", (residuals := y - c(c(intercept) + c(slope) * x))
    yield "sse", (sse := sum(c(c(residuals) ** 2)))
    yield "line_risk", c(sse) / len(x)
    yield "constant_risk", np.mean(c((y - c(y.mean())) ** 2))


def any_sample(d, c):
    intercept, slope = c(fit(d.campus_gpa, d.campus_salary))
    yield "mean_point", (d.campus_gpa.mean(), intercept + slope * c(d.campus_gpa.mean()))


def spaces(d, c):
    x, y = d.pilot_gpa, d.pilot_salary
    intercept, slope = c(fit(x, y))
    curved, through_all = (np.polynomial.Polynomial.fit(x, y, degree) for degree in (d.poly_degree, 5))
    yield "space_risks", [np.mean((y - f) ** 2) for f in (c(y.mean()), intercept + slope * x, curved(x))]
    fresh = (intercept + slope * d.fresh_gpa, through_all(d.fresh_gpa))
    yield "fresh_risks", [np.mean((d.fresh_salary - c(f)) ** 2) for f in fresh]


def holdout(d, c):
    intercept, slope = c(fit(d.train_gpa, d.train_salary))
    yield "train_risk", np.mean(c(d.train_salary - c(intercept + slope * d.train_gpa)) ** 2)
    yield "test_risk", np.mean(c(d.test_salary - c(intercept + slope * d.test_gpa)) ** 2)
    fits = [lambda x: intercept + slope * x]
    fits += [np.polynomial.Polynomial.fit(d.train_gpa, d.train_salary, degree) for degree in (3, 5)]
    on_test = [np.mean((d.test_salary - f(d.test_gpa)) ** 2) for f in fits]
    on_train = [np.mean((d.train_salary - f(d.train_gpa)) ** 2) for f in fits]
    yield "gaps_by_degree", c(on_test) - c(on_train)


def simulation(d, c):
    distance = np.mean((d.fixed_intercept + d.fixed_slope * GRID - curve_of(d)) ** 2)
    yield "fixed_true_risk", c(d.noise_sd**2) + c(distance)


def bands(d, c):
    yield "bayes_risk", sum(c(d.p_x * np.minimum(d.p_one, 1 - d.p_one)))


def skewed(d, c):
    yield "l2_rule", (means := d.p_salary @ d.salary_levels)
    variances = [law @ (d.salary_levels - mean) ** 2 for law, mean in zip(d.p_salary, c(means), strict=True)]
    yield "l2_bayes_risk", sum(c(d.p_sector * c(variances)))
    misses = [min(law @ abs(d.salary_levels - level) for level in d.salary_levels) for law in d.p_salary]
    yield "l1_bayes_risk", sum(c(d.p_sector * c(misses)))


def noise(d, c):
    yield "noise_floor", (floor := d.noise_sd**2)
    distance = np.mean((d.fixed_intercept + d.fixed_slope * GRID - curve_of(d)) ** 2)
    yield "line_distance", c(2 * distance) / 2
    yield "line_true_risk", c(floor) + c(distance)


def constant(d, c):
    yield "floor_risk", (floor := sum(c(d.p_x * np.minimum(d.p_one, 1 - d.p_one))))
    ones = c(sum(c(d.p_x * d.p_one)))
    yield "best_constant_risk", (best := min(ones, 1 - ones))
    yield "learnt_constant_risk", (learnt := max(ones, 1 - ones))
    yield "approximation_error", (approximation := c(best) - c(floor))
    yield "estimation_error", (estimation := c(learnt) - c(best))
    yield "excess_risk", c(approximation) + c(estimation)


def polynomials(d, c):
    curve = curve_of(d)
    yield "best_constant", (mean := curve.mean())
    yield "curve_variance", np.mean((curve - c(mean)) ** 2)
    yield "best_line", (best := fit(GRID, curve))
    intercept, slope = c(best)
    yield "best_line_risk", c(d.noise_sd**2) + c(np.mean((intercept + slope * GRID - curve) ** 2))


def validation(d, copy):
    rows = d.graduates.dropna(subset=["salary"])
    gpa, internship, salary = (rows[name].to_numpy() for name in ("gpa", "internship", "salary"))
    risks = []
    for block in np.array_split(np.arange(len(rows)), 5):
        filled = np.nan_to_num(internship, nan=np.nanmean(np.delete(internship, block)))
        design = np.column_stack([np.ones(len(rows)), gpa, filled])
        fit = np.linalg.lstsq(np.delete(design, block, axis=0), np.delete(salary, block), rcond=None)[0]
        risks.append(copy(np.mean((salary - design @ fit)[block] ** 2)))
    yield "cv_risk", np.mean(risks)
